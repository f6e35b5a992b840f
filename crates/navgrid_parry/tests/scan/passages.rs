//! Doors and corridors that the body only just fits.

use navgrid::{
    glam::{Vec3, Vec3Swizzles},
    *,
};
use navgrid_parry::{
    Solid,
    parry3d::{math::Pose, shape::SharedShape},
};

use crate::{level::*, oracle::*};

/// A floor with a passage along x. The walls overhang the floor, so the only way is between them.
fn passage(frame: Pose, length: f32, width: f32, height: f32) -> Vec<Solid> {
    let half = length / 2.0;
    vec![
        block(frame, [-half - 2.5, -1.0, -3.0], [half + 2.5, 0.0, 3.0]),
        block(frame, [-half, 0.0, width / 2.0], [half, height, 4.0]),
        block(frame, [-half, 0.0, -4.0], [half, height, -width / 2.0]),
    ]
}

fn as_mesh(solid: &Solid) -> Solid {
    let (corners, triangles) = solid.shape.as_cuboid().unwrap().to_trimesh();
    Solid::new(SharedShape::trimesh(corners, triangles).unwrap(), solid.pose)
}

/// A thin wall, or the mouth of a passage, can lie between two centres that a slim body fits.
fn is_slim(settings: &GridSettings) -> bool {
    settings.profiles[0].radius < settings.cell_size
}

fn width_with(settings: &GridSettings, spare_cells: f32) -> f32 {
    2.0 * settings.profiles[0].radius + spare_cells * settings.cell_size
}

/// The smoothed path, if there is one, after the oracle has checked it in every mode.
fn walk(
    settings: &GridSettings,
    solids: &[Solid],
    [start, goal]: [Vec3; 2],
    case: &str,
) -> Option<Path> {
    let (grid, oracle) = (scan(settings, solids), Walkable::new(settings, solids));
    let modes = [(SearchMode::Exact, false), (SearchMode::Fast, false), (SearchMode::Fast, true)];
    let [.., smoothed] = modes.map(|(mode, smooth)| {
        let path = grid
            .find_path(&PathQuery::new(start, goal).with_mode(mode).with_smooth(smooth))
            .ok()?;
        assert_eq!(oracle.check(path.points()), Ok(()), "{case}");
        assert!(grid.default_view().is_path_open(&path), "{case}");
        Some(path)
    });
    smoothed
}

#[test]
fn a_passage_is_open_at_any_angle_unless_the_body_cannot_fit() {
    let (mut slim, mut shut) = (0, 0);
    for (seed, mut random, settings) in cases(300) {
        let settings = if seed % 2 == 0 { GridSettings::default() } else { settings };
        let (mut frame, radius) = (frame(&mut random, 1.0), settings.profiles[0].radius);
        if seed % 5 == 0 {
            frame.rotation =
                glam::Quat::from_rotation_y((seed / 5 % 8) as f32 * std::f32::consts::FRAC_PI_4);
        }
        let length = [0.01, 0.1, 0.3, 3.0][random.usize(..4)];
        let promised = width_with(&settings, if is_slim(&settings) { 1.5 } else { 0.4 });
        let wider = promised + random.f32() * 2.0 * settings.cell_size;
        for (width, is_open) in [
            (width_with(&settings, 0.4), None),
            (promised, Some(true)),
            (wider, Some(true)),
            (1.68 * radius, Some(false)),
        ] {
            let mut solids = passage(frame, length, width, 4.0);
            if seed % 3 == 0 {
                solids = solids.iter().map(as_mesh).collect();
            }
            let ends = [-1.0, 1.0].map(|side| {
                frame.transform_point(Vec3::new(side * (length / 2.0 + 1.2), 0.0, 1.0))
            });
            let case = format!(
                "seed {seed}, {length} long, {width} wide, radius {radius}, cell {}",
                settings.cell_size
            );
            let is_walked = || walk(&settings, &solids, ends, &case).is_some();
            match is_open {
                Some(is_open) => assert_eq!(is_walked(), is_open, "{case}"),
                None if is_slim(&settings) => {
                    (slim, shut) = (slim + 1, shut + u32::from(!is_walked()))
                }
                None => {}
            }
        }
    }
    println!("{shut} of {slim} of the tightest passages are shut to slim bodies");
    assert!(slim > 20 && 15 * shut < slim, "{shut} of {slim}");
}

#[test]
fn a_narrow_corridor_is_walked_straight_down_its_middle() {
    let settings = GridSettings::default();
    for (seed, mut random, _) in cases(40) {
        let (frame, width) = (frame(&mut random, 1.0), [0.9, 1.0, 1.1, 1.2][seed as usize % 4]);
        let ends = [-8.0, 8.0].map(|x| frame.transform_point(Vec3::X * x));
        let case = format!("seed {seed}, {width} wide");
        let path = walk(&settings, &passage(frame, 18.0, width, 3.0), ends, &case).unwrap();
        let legs: Vec<_> = path
            .points()
            .windows(2)
            .map(|leg| (leg[1] - leg[0]).xz())
            .filter(|leg| leg.length() > 0.3)
            .collect();
        let turning: f32 = legs.windows(2).map(|pair| pair[0].angle_to(pair[1]).abs()).sum();
        let case = format!("{case}: {:?}", path.points());
        assert!(
            path.length() < 16.3 && path.points().len() <= 6 && turning.to_degrees() < 10.0,
            "{case}"
        );
    }
}

#[test]
fn a_tight_corridor_is_open_round_a_bend_and_into_a_side_door() {
    let settings = GridSettings::default();
    for (seed, mut random, _) in cases(60) {
        let frame = frame(&mut random, 1.0);
        let solids = [
            block(frame, [-6.0, -1.0, -1.0], [3.0, 0.0, 6.0]),
            block(frame, [-7.0, 0.0, -2.0], [4.0, 3.0, -0.45]),
            block(frame, [-7.0, 0.0, 0.45], [-0.45, 3.0, [0.55, 7.0][seed as usize % 2]]),
            match seed % 2 {
                0 => block(frame, [0.45, 0.0, 0.45], [4.0, 3.0, 0.55]),
                _ => block(frame, [0.45, 0.0, -1.0], [4.0, 3.0, 7.0]),
            },
        ];
        let ends = [Vec3::X * -4.0, Vec3::Z * 4.0].map(|end| frame.transform_point(end));
        let case = format!("seed {seed}");
        assert!(walk(&settings, &solids, ends, &case).is_some(), "{case}");
    }
}

#[test]
fn a_gap_between_low_walls_is_shut_to_a_body_that_is_wider() {
    let settings = GridSettings::default();
    for (seed, mut random, _) in cases(30) {
        let frame = frame(&mut random, 1.0);
        let ends = [-2.7, 2.7].map(|x| frame.transform_point(Vec3::X * x));
        let is_open = |width| {
            walk(&settings, &passage(frame, 3.0, width, 0.7), ends, &format!("seed {seed}"))
                .is_some()
        };
        assert!(is_open(0.9) && !is_open(0.6), "seed {seed}");
    }
}
