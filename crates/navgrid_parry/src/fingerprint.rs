//! A number for each solid that changes with anything that the scan could see of it.

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    form::{Form, Kind},
    parry3d::{math::Pose, shape::TypedShape},
    solid::Entry,
};

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        words.into_iter().for_each(|word| self.0.extend_from_slice(&word.to_le_bytes()));
    }

    fn points(&mut self, points: &[Vec3]) {
        self.words([points.len() as u32]);
        self.words(points.iter().flat_map(Vec3::to_array).map(f32::to_bits));
    }

    fn pose(&mut self, pose: &Pose) {
        self.points(&[pose.translation]);
        self.words(pose.rotation.to_array().map(f32::to_bits));
    }

    fn form(&mut self, form: &Form) {
        self.points(&[form.local.min, form.local.max]);
        match (&form.kind, form.shape.as_typed_shape()) {
            (Kind::Parts(_, parts), _) => {
                for (pose, part) in parts {
                    self.pose(pose);
                    self.form(part);
                }
            }
            (Kind::HalfSpace(normal), _) => self.points(&[*normal]),
            (Kind::Triangle(corners), _) => self.points(corners),
            (kind, TypedShape::TriMesh(mesh)) => {
                self.points(mesh.vertices());
                self.words(
                    mesh.indices().iter().flatten().copied().chain([matches!(
                        kind,
                        Kind::Mesh { flipped: true }
                    )
                    .into()]),
                );
            }
            (_, TypedShape::Polyline(line)) => {
                self.points(line.vertices());
                self.words(line.indices().iter().flatten().copied());
            }
            (_, TypedShape::HeightField(field)) => {
                self.points(&[field.scale()]);
                self.words([field.nrows() as u32]);
                self.words(field.heights().data().iter().map(|height| height.to_bits()));
                self.0.extend(field.cells_statuses().data().iter().map(|status| status.bits()));
            }
            (_, TypedShape::Voxels(voxels)) => {
                let filled = voxels.voxels().filter(|voxel| !voxel.state.is_empty());
                let mut centers: Vec<[u32; 3]> =
                    filled.map(|voxel| voxel.center.to_array().map(f32::to_bits)).collect();
                centers.sort_unstable();
                self.points(&[voxels.voxel_size()]);
                self.words(centers.into_iter().flatten());
            }
            (_, TypedShape::ConvexPolyhedron(hull)) => self.points(hull.points()),
            (_, TypedShape::RoundConvexPolyhedron(round)) => {
                self.points(round.inner_shape.points())
            }
            (Kind::Cuboid, _) => {}
            // The other shapes are convex and have few numbers, all of which show in their outlines.
            _ => {
                let ways = (0..125).map(|nth| {
                    Vec3::new((nth % 5) as f32, (nth / 5 % 5) as f32, (nth / 25) as f32) - 2.1
                });
                let outline = form.shape.as_support_map().map(|shape| {
                    ways.map(|way| shape.local_support_point(way)).collect::<Vec<_>>()
                });
                self.points(&outline.unwrap_or_default());
            }
        }
    }
}

impl Entry {
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let (mut bytes, solid) = (Bytes::default(), &self.solid);
            bytes.pose(&solid.pose);
            bytes.words([solid.area.to_bits(), solid.priority as u32, solid.walkable.into()]);
            bytes.form(&self.form);
            xxh3_64(&bytes.0)
        })
    }
}
