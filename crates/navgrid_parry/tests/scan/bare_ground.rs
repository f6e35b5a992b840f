//! The rays that a scan is spared are those that would have found nothing.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use navgrid::{glam::Vec3, *};
use navgrid_parry::{
    ParryGeometry, Solid,
    parry3d::{math::Pose, shape::SharedShape},
};

use crate::level::*;

/// Checks each promise of a geometry against its own rays, and counts the rays that those spare.
struct Audited<'a>(Box<dyn Geometry + 'a>, &'a Spared);

type Spared = Mutex<u32>;

struct Level(ParryGeometry, Spared);

impl Geometry for Level {
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
        self.0.cast_down(ray, surfaces);
    }

    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        self.0.obstruction(probe)
    }

    fn extents(&self) -> Vec<Bounds> {
        self.0.extents()
    }

    fn narrowed(&self, neighborhood: &Neighborhood) -> Option<Box<dyn Geometry + '_>> {
        Some(Box::new(Audited(self.0.narrowed(neighborhood)?, &self.1)))
    }
}

impl Geometry for Audited<'_> {
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
        self.0.cast_down(ray, surfaces);
    }

    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        self.0.obstruction(probe)
    }

    fn bare_share(
        &self,
        ends @ [from, to]: &[DownRay; 2],
        is_ground: &dyn Fn(Vec3) -> bool,
    ) -> f32 {
        let (bare, mut surfaces) = (self.0.bare_share(ends, is_ground), Vec::new());
        for share in (0..=28).map(|nth| nth as f32 / 28.0).take_while(|share| *share < bare) {
            let ray = DownRay::new(from.position + (to.position - from.position) * share);
            let rise = (to.top - from.top) * share;
            self.0.cast_down(&ray, &mut surfaces);
            let mut ground = surfaces.drain(..).filter(|surface| is_ground(surface.normal));
            let heights = from.bottom + rise..=from.top + rise;
            assert_eq!(ground.find(|surface| heights.contains(&surface.height)), None, "{ends:?}");
            *self.1.lock().unwrap() += 1;
        }
        bare
    }
}

/// Triangles of any size and tilt, which overlap and leave gaps of every shape.
fn shards(random: &mut Rng, place: Vec3) -> Solid {
    let mut any = |size: Vec3| Vec3::from_array([(); 3].map(|()| random.f32() - 0.5)) * size;
    let shard = |_| {
        let center = any(Vec3::new(10.0, 0.8, 10.0));
        [(); 3].map(|()| center + any(Vec3::new(2.5, 0.4, 2.5)))
    };
    let corners = (0..300).flat_map(shard).collect();
    let triangles = (0..300).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]).collect();
    Solid::new(SharedShape::trimesh(corners, triangles).unwrap(), Pose::from_translation(place))
}

#[test]
fn no_ground_lies_short_of_a_bare_share_however_far_from_the_origin() {
    for (seed, mut random, settings) in cases(6) {
        let place = Vec3::new(1.0, 0.1, -1.0) * [0.0, 300.0, 20_000.0][seed as usize % 3];
        let level = Arc::new(Level(geometry(&[shards(&mut random, place)]), 0.into()));
        Grid::scan(settings, level.clone()).unwrap();
        let spared = *level.1.lock().unwrap();
        assert!(spared > 5000, "seed {seed}: {spared}");
    }
}
