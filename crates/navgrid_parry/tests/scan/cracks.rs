//! Floors with cracks in them, at any angle and offset, and round ones.

use navgrid::{
    glam::{Quat, Vec3, Vec3Swizzles},
    *,
};
use navgrid_parry::{
    Solid,
    parry3d::{
        math::Pose,
        shape::{Cuboid, SharedShape},
    },
};

use crate::{level::*, oracle::*};

/// Walks over a crack that is so many cells wide, in each seed's floor.
fn assert_crossing(cells: f32, expected: Result<(), PathError>) {
    for (seed, mut random, settings) in cases(60) {
        let frame = frame(&mut random, 1.0);
        let solids = [
            block(frame, [-4.0, -1.0, -2.0], [0.0, 0.0, 2.0]),
            block(frame, [cells * settings.cell_size, -1.0, -2.0], [5.0, 0.0, 2.0]),
        ];
        let [start, goal] = [-2.5, 3.0].map(|x| frame.transform_point(Vec3::X * x));
        let walked = (scan(&settings, &solids).find_path(&PathQuery::new(start, goal)))
            .map(|path| Walkable::new(&settings, &solids).check(path.points()));
        assert_eq!(walked, expected.clone().map(Ok), "seed {seed}, {cells} cells wide");
    }
}

#[test]
fn a_crack_of_a_third_of_a_cell_is_bridged_and_one_over_a_cell_and_a_half_is_not() {
    assert_crossing(0.33, Ok(()));
    assert_crossing(1.51, Err(PathError::NoPath));
}

#[test]
fn a_crack_under_half_a_cell_never_cuts_a_floor() {
    assert_crossing(0.49, Ok(()));
}

/// Walks along the frame's x, from 3 m before its origin to 3 m after.
fn assert_straight(settings: &GridSettings, frame: Pose, solids: &[Solid], case: &str) {
    let [start, goal] = [-3.0, 3.0].map(|x| frame.transform_point(Vec3::X * x));
    let path = scan(settings, solids).find_path(&PathQuery::new(start, goal)).expect(case);
    assert_eq!(Walkable::new(settings, solids).check(path.points()), Ok(()), "{case}");
    let length: f32 = path.points().windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum();
    assert!((length - start.xz().distance(goal.xz())).abs() < 1e-3, "{case}: {:?}", path.points());
}

#[test]
fn a_crack_of_12_cm_at_40_degrees_is_crossed_straight() {
    for nth in 0..25 {
        let frame = Pose::from_parts(
            Vec3::X * 0.01 * nth as f32,
            Quat::from_rotation_y(40_f32.to_radians()),
        );
        let solids = [-4.12, 0.0].map(|x| block(frame, [x, -1.0, -2.0], [x + 4.0, 0.0, 2.0]));
        assert_straight(&GridSettings::default(), frame, &solids, &format!("{nth} cm along"));
    }
}

/// A seed's placement, and the same one square to the lattice, where whole rows of rays miss.
fn placements(frame: Pose) -> [Pose; 2] {
    [frame, Pose::from_translation(frame.translation)]
}

#[test]
fn a_bridge_of_planks_is_crossed_straight() {
    for (seed, mut random, _) in cases(40) {
        let tilt = Pose::from_rotation(Quat::from_rotation_z([0.0, 0.3][seed as usize % 2]));
        for frame in placements(frame(&mut random, 1.0)).map(|frame| frame * tilt) {
            let planks: Vec<_> = (-18..18)
                .map(|nth| nth as f32 * 0.23)
                .map(|x| block(frame, [x, -0.05, -1.25], [x + 0.2, 0.0, 1.25]))
                .collect();
            assert_straight(&GridSettings::default(), frame, &planks, &format!("seed {seed}"));
        }
    }
}

#[test]
fn a_deck_whose_cracks_keep_step_with_the_rays_is_crossed_straight() {
    let settings = GridSettings::default();
    let diagonal = 0.25 * std::f32::consts::FRAC_1_SQRT_2;
    let decks = [
        (0.25, 0.0),
        (0.245, 0.0),
        (0.26, 0.0),
        (0.125, 0.0),
        (0.25, 0.5),
        (0.25, 90.0),
        (diagonal, 45.0),
    ];
    for (pitch, degrees) in decks {
        let plank = Cuboid::new(Vec3::new((pitch - 0.03) / 2.0, 0.025, 1.25));
        let (corners, triangles) = plank.to_trimesh();
        let shapes = [
            SharedShape::new(plank),
            SharedShape::convex_hull(&corners).unwrap(),
            SharedShape::trimesh(corners, triangles).unwrap(),
        ];
        for (shift, shape) in (0..24).zip(shapes.iter().cycle()) {
            let turn = Quat::from_rotation_y(f32::to_radians(degrees));
            let frame = Pose::from_parts(turn * Vec3::X * (shift / 3) as f32 * pitch / 8.0, turn);
            let count = (4.5 / pitch) as i32;
            let planks: Vec<_> = (-count..count)
                .map(|nth| Pose::translation(nth as f32 * pitch, -0.025, 0.0))
                .map(|pose| Solid::new(shape.clone(), frame * pose))
                .collect();
            assert_straight(&settings, frame, &planks, &format!("{pitch} m, {degrees}°, {shift}"));
        }
    }
}

#[test]
fn paving_whose_joints_cross_is_one_floor() {
    // In these, most of the rays around some column fall into joints too.
    let awkward = [40, 45, 125, 373, 479, 583, 1443].map(case);
    for (seed, mut random, settings) in cases(30).chain(awkward) {
        let pitch = between(&mut random, 2.0, 4.0) * settings.cell_size;
        let (side, count) = (pitch - 0.49 * settings.cell_size, (4.5 / pitch) as i32 + 1);
        for frame in placements(frame(&mut random, 1.0)) {
            let slabs: Vec<_> = (-count..count)
                .flat_map(|x| (-count / 2..=count / 2).map(move |z| (x, z)))
                .map(|(x, z)| (x as f32 * pitch, (z as f32 - 0.5) * pitch))
                .map(|(x, z)| block(frame, [x, -0.1, z], [x + side, 0.0, z + side]))
                .collect();
            assert_straight(&settings, frame, &slabs, &format!("seed {seed}"));
            let grid = scan(&settings, &slabs);
            let strip = (-60..=60)
                .flat_map(|x| (-10..=10).map(move |z| Vec3::new(x as f32, 0.0, z as f32) / 20.0));
            for point in strip.map(|point| frame.transform_point(point)) {
                let center = ((point / settings.cell_size).floor() + 0.5) * settings.cell_size;
                assert!(
                    grid.default_view().cell_at(center.with_y(0.0)).is_some(),
                    "seed {seed}, {center}"
                );
            }
        }
    }
}

#[test]
fn every_sight_line_on_a_wide_thin_round_floor_is_clear() {
    let discs = [SharedShape::cylinder(0.25, 30.0), SharedShape::round_cylinder(0.1, 30.0, 0.15)];
    for (disc, mut random) in discs.into_iter().zip([1, 2].map(fastrand::Rng::with_seed)) {
        let grid =
            scan(&GridSettings::default(), &[Solid::new(disc, Pose::translation(0.3, -0.25, 0.1))]);
        for _ in 0..200 {
            let [from, to] = [(); 2].map(|()| frame(&mut random, 20.0).translation);
            assert!(grid.default_view().line_of_sight(from, to), "{from} to {to}");
        }
        assert!(
            cells(&grid)
                .iter()
                .all(|cell| cell.position.xz().length() > 29.0 || cell.position.y.abs() < 1e-3)
        );
    }
}
