//! Rapier and Avian side by side.

use crate::support::{avian::physics as avian_physics, *};

#[test]
#[cfg(any(feature = "rapier", not(feature = "avian")))]
fn with_avian_in_the_app_the_default_plugin_says_which_line_to_change() {
    let mut game = Game::with_plugins((NavGridPlugin::default(), avian_physics()));
    game.step();
    game.assert_warned(None, &["Avian is in the app", "`NavGridPlugin::avian(settings)`"]);
    let names_feature = game.log().warnings[0].text.contains(r#"features = ["avian"]"#);
    assert_eq!(names_feature, !cfg!(feature = "avian"));
}

#[test]
#[cfg(feature = "avian")]
fn with_rapier_in_the_app_the_avian_plugin_says_which_line_to_change() {
    let rapier = bevy_rapier3d::plugin::RapierPhysicsPlugin::<()>::default();
    let mut game = Game::with_plugins((NavGridPlugin::avian(settings()), rapier));
    game.step();
    game.assert_warned(None, &["Rapier is in the app", "`NavGridPlugin::new(settings)`"]);
}

#[test]
fn a_tile_map_beside_an_engine_is_no_mistake() {
    let mut game = Game::with_plugins((NavGridPlugin::tile_map(settings()), avian_physics()));
    game.run(3);
    assert_eq!(game.log().warnings, []);
}

#[cfg(all(feature = "rapier", feature = "avian"))]
mod same_level {
    use std::f32::consts::TAU;

    use avian3d::prelude::Collider as Avian;
    use bevy_rapier3d::prelude::Collider as Rapier;
    use fastrand::Rng;

    use super::*;
    use crate::random_levels::{between, place};

    /// One shape, as each engine's own constructors make it.
    fn shape(nth: usize, random: &mut Rng) -> (Rapier, Avian) {
        let [x, y, z] = [(); 3].map(|()| between(random, 0.3, 1.5));
        let cloud = Vec::from_iter((0..10).map(|_| place(random).with_y(random.f32() * 9.0) / 6.0));
        match nth % 10 {
            0 => (Rapier::cuboid(x, y, z), Avian::cuboid(2.0 * x, 2.0 * y, 2.0 * z)),
            1 => (Rapier::ball(x), Avian::sphere(x)),
            2 => (Rapier::capsule_y(y, x), Avian::capsule(x, 2.0 * y)),
            3 => (Rapier::cylinder(y, x), Avian::cylinder(x, 2.0 * y)),
            4 => (Rapier::cone(y, x), Avian::cone(x, 2.0 * y)),
            5 => (Rapier::convex_hull(&cloud).unwrap(), Avian::convex_hull(cloud).unwrap()),
            6 => {
                let (points, faces) = parry::transformation::convex_hull(&cloud);
                let ours = Avian::trimesh(points.clone(), faces.clone());
                (Rapier::trimesh(points, faces).unwrap(), ours)
            }
            7 => {
                let heights = Vec::from_iter((0..25).map(|_| random.f32()));
                let (rows, size) = (heights.chunks(5).map(Vec::from), Vec3::new(5.0, y, 5.0));
                let ours = Avian::heightfield(rows.collect(), size);
                (Rapier::heightfield(heights, 5, 5, size), ours)
            }
            8 => (
                Rapier::voxels_from_points(Vec3::splat(0.35), &cloud),
                Avian::voxels_from_points(Vec3::splat(0.35), &cloud),
            ),
            _ => {
                let (parts, turn) =
                    ([0, 1].map(|nth| shape(nth, random)), Quat::from_rotation_z(x));
                let placed = parts.into_iter().zip([Vec3::X, Vec3::NEG_X]);
                let (theirs, ours) =
                    placed.map(|((a, b), at)| ((at, turn, a), (at, turn, b))).unzip();
                (Rapier::compound(theirs), Avian::compound(ours))
            }
        }
    }

    #[test]
    fn gives_the_same_cells_under_each_engine() {
        for seed in crate::random_levels::seeds(12) {
            let (random, mut rapier) = (&mut Rng::with_seed(seed), Game::new());
            let mut avian = Game::with_plugins((avian_physics(), NavGridPlugin::avian(settings())));
            avian.spawn((Avian::cuboid(20.0, 0.2, 20.0), Transform::from_xyz(0.0, -0.1, 0.0)));
            for nth in 0..20 {
                let ((theirs, ours), tilt) = (shape(nth, random), random.f32() * 0.6);
                let scale = [Vec3::ONE, Vec3::splat(1.3), Vec3::new(1.4, 0.7, 1.1)];
                let transform = Transform {
                    translation: place(random).with_y(between(random, -0.5, 1.5)),
                    rotation: Quat::from_euler(EulerRot::YXZ, random.f32() * TAU, tilt, 0.0),
                    scale: scale[random.usize(..3)],
                };
                let area = NavArea::new(["road", "swamp"][nth % 2]);
                rapier.spawn((theirs, transform, area.clone()));
                avian.spawn((ours, transform, area, avian3d::prelude::RigidBody::Static));
            }
            let [theirs, ours] = [rapier, avian].map(|mut game| {
                game.run(5);
                game.settle().cells()
            });
            let differs = |(a, b): &(&CellInfo, &CellInfo)| {
                (a.cell, a.area) != (b.cell, b.area) || a.position.distance(b.position) > 1e-3
            };
            assert_eq!(theirs.iter().zip(&ours).find(differs), None, "seed {seed}");
            assert!(ours.len() == theirs.len() && ours.len() > 2000, "seed {seed}");
        }
    }
}
