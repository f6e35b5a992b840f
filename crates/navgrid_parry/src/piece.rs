//! The convex pieces of a solid that lie in some box.

use glam::{IVec3, Vec3};
use navgrid::Bounds;
use smallvec::SmallVec;

use super::{
    form::{Form, Kind, Plane, aabb_of, placed},
    parry3d::{
        math::Pose,
        shape::{HeightField, Shape, Voxels},
    },
    solid::Entry,
};

pub enum Convex<'a> {
    /// In world space. The normal is zero if it has no area.
    Triangle {
        corners: [Vec3; 3],
        normal: Vec3,
    },
    Cuboid {
        pose: Pose,
        local: Bounds,
    },
    Hull {
        pose: Pose,
        planes: &'a [Plane],
        shape: &'a dyn Shape,
    },
    Curved {
        pose: Pose,
        shape: &'a dyn Shape,
    },
    HalfSpace {
        point: Vec3,
        normal: Vec3,
    },
}

pub struct Piece<'a> {
    pub convex: Convex<'a>,
    pub bounds: Bounds,
    pub owner: &'a Entry,
}

impl Entry {
    /// Adds the pieces that may overlap `within`.
    pub fn gather<'a>(&'a self, within: Bounds, pieces: &mut Vec<Piece<'a>>) {
        // Rounding must not lose a piece that only touches the box.
        let within = within.intersects(self.bounds.grown(0.01)).then(|| {
            Bounds::new(within.min.max(self.bounds.min), within.max.min(self.bounds.max))
                .grown(0.02)
        });
        if let Some(within) = within {
            Gatherer { owner: self, within, pieces }.gather(&self.form, &self.solid.pose);
        }
    }
}

struct Gatherer<'a, 'p> {
    owner: &'a Entry,
    within: Bounds,
    pieces: &'p mut Vec<Piece<'a>>,
}

impl<'a> Gatherer<'a, '_> {
    fn gather(&mut self, form: &'a Form, pose: &Pose) {
        let (shape, pose) = (&*form.shape.0, *pose);
        let local = placed(self.within, &pose.inverse());
        let convex = match &form.kind {
            Kind::Cuboid => Convex::Cuboid { pose, local: form.local },
            Kind::Hull(planes) => Convex::Hull { pose, planes, shape },
            Kind::Curved => Convex::Curved { pose, shape },
            Kind::HalfSpace(normal) => {
                Convex::HalfSpace { point: pose.translation, normal: pose.rotation * *normal }
            }
            Kind::Triangle(corners) => {
                return self.triangle(&pose, *corners, |normal| normal.y < 0.0);
            }
            Kind::Mesh { flipped } => {
                let Some(mesh) = shape.as_trimesh() else { return };
                let found: SmallVec<[u32; 16]> =
                    mesh.bvh().intersect_aabb(&aabb_of(local)).collect();
                // Fetched in a loop of their own, so that the cache misses overlap.
                let triangles: SmallVec<[[u32; 3]; 16]> =
                    found.iter().map(|at| mesh.indices()[*at as usize]).collect();
                self.pieces.reserve(triangles.len());
                for [a, b, c] in triangles {
                    let vertex = |at: u32| mesh.vertices()[at as usize];
                    self.triangle(&pose, [vertex(a), vertex(b), vertex(c)], |_| *flipped);
                }
                return;
            }
            Kind::Polyline => {
                let Some(line) = shape.as_polyline() else { return };
                for segment in
                    line.bvh().intersect_aabb(&aabb_of(local)).map(|index| line.segment(index))
                {
                    self.triangle(&pose, [segment.a, segment.b, segment.b], |_| false);
                }
                return;
            }
            Kind::HeightField => {
                return shape
                    .as_heightfield()
                    .into_iter()
                    .for_each(|field| self.field(field, &pose, local));
            }
            Kind::Voxels { signs } => {
                return shape
                    .as_voxels()
                    .into_iter()
                    .for_each(|voxels| self.voxels(voxels, *signs, &pose, local));
            }
            Kind::Parts(tree, parts) => {
                for (offset, part) in
                    tree.intersect_aabb(&aabb_of(local)).map(|index| &parts[index as usize])
                {
                    self.gather(part, &(pose * *offset));
                }
                return;
            }
        };
        self.add(convex, form.bounds_at(&pose));
    }

    #[inline(always)]
    fn add(&mut self, convex: Convex<'a>, bounds: Bounds) {
        if bounds.intersects(self.within) {
            self.pieces.push(Piece { convex, bounds, owner: self.owner });
        }
    }

    #[inline(always)]
    fn triangle(&mut self, pose: &Pose, corners: [Vec3; 3], flips: impl FnOnce(Vec3) -> bool) {
        // A level's mesh is seldom turned.
        let is_turned = pose.rotation != Pose::IDENTITY.rotation;
        let placed = |at: usize| {
            if is_turned {
                pose.transform_point(corners[at])
            } else {
                corners[at] + pose.translation
            }
        };
        let (a, b, c) = (placed(0), placed(1), placed(2));
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        let (corners, normal) =
            if flips(normal) { ([a, c, b], -normal) } else { ([a, b, c], normal) };
        self.add(
            Convex::Triangle { corners, normal },
            Bounds::new(a.min(b).min(c), a.max(b).max(c)),
        );
    }

    /// Parry's own range query fails on a mirrored heightfield.
    fn field(&mut self, field: &HeightField, pose: &Pose, local: Bounds) {
        let (rows, columns) = field.num_cells_ij();
        let span = |axis: usize, count: usize| {
            let cell = |at: f32| {
                (((at / field.scale()[axis] + 0.5) * count as f32) as usize)
                    .min(count.saturating_sub(1))
            };
            let (a, b) = (cell(local.min[axis]), cell(local.max[axis]));
            a.min(b)..=a.max(b)
        };
        for row in span(2, rows) {
            for column in span(0, columns) {
                for triangle in
                    <[_; 2]>::from(field.triangles_at(row, column)).into_iter().flatten()
                {
                    self.triangle(pose, *triangle.vertices(), |normal| normal.y < 0.0);
                }
            }
        }
    }

    /// Each stack of voxels becomes one cuboid.
    fn voxels(&mut self, voxels: &Voxels, signs: Vec3, pose: &Pose, local: Bounds) {
        let size = voxels.voxel_size() * signs;
        let key = |point: Vec3| {
            (point / size).floor().clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3()
        };
        let (a, b) = (key(local.min), key(local.max));
        let filled = voxels
            .voxels_in_range(a.min(b) - 1, a.max(b) + 2)
            .filter(|voxel| !voxel.state.is_empty());
        let mut keys: Vec<IVec3> = filled.map(|voxel| voxel.grid_coords).collect();
        keys.sort_unstable_by_key(|key| (key.x, key.z, key.y));
        for stack in keys.chunk_by(|below, above| *below + IVec3::Y == *above) {
            let (a, b) = (stack[0].as_vec3() * size, (stack[stack.len() - 1] + 1).as_vec3() * size);
            let local = Bounds::new(a.min(b), a.max(b));
            self.add(Convex::Cuboid { pose: *pose, local }, placed(local, pose));
        }
    }
}

/// The six faces of a box.
pub fn faces_of(local: Bounds) -> [Plane; 6] {
    std::array::from_fn(|face| match Vec3::AXES[face % 3] {
        normal if face < 3 => Plane { normal, offset: local.max[face] },
        normal => Plane { normal: -normal, offset: -local.min[face - 3] },
    })
}
