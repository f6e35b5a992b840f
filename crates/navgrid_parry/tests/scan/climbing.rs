//! Ramps and stairs, at any angle and offset.

use navgrid::{glam::Vec3, *};
use navgrid_parry::{Solid, parry3d::math::Pose};

use crate::{level::*, oracle::*};

/// Whether `way`, which ends at the frame's origin, leads from a floor up to a landing at `top`.
/// A path that does must be walkable.
fn climb(settings: &GridSettings, frame: Pose, way: &[Solid], top: f32) -> Result<(), PathError> {
    let ends = [
        block(frame, [-9.0, -1.0, -2.0], [0.0, 0.0, 2.0]),
        block(frame, [0.0, 0.0, -2.0], [4.0, top, 2.0]),
    ];
    let [start, goal] =
        [Vec3::X * -7.7, Vec3::new(2.0, top, 0.0)].map(|end| frame.transform_point(end));
    let solids = [way, &ends].concat();
    let (grid, oracle) = (scan(settings, &solids), Walkable::new(settings, &solids));
    for smooth in [false, true] {
        let path = grid.find_path(&PathQuery::new(start, goal).with_smooth(smooth))?;
        assert_eq!(oracle.check(path.points()), Ok(()), "{:?}, {frame:?}", settings.profiles[0]);
    }
    Ok(())
}

/// The least width at which ramps and stairs are promised to connect.
fn promised_width(settings: &GridSettings) -> f32 {
    2.0 * settings.profiles[0].radius + 4.0 * settings.cell_size
}

#[test]
fn ramps_and_deep_stairs_connect_just_if_they_are_within_the_limits() {
    for (seed, mut random, settings) in cases(40) {
        let (frame, body) = (frame(&mut random, 1.0), &settings.profiles[0]);
        let (width, tread) = (promised_width(&settings), 2.0 * body.radius.max(settings.cell_size));
        for (share, expected) in [(0.9, Ok(())), (1.15, Err(PathError::NoPath))] {
            let case = format!("seed {seed}, at {share} of the limit");
            let ramp = [ramp(frame, 2.0, share * body.slope, width)];
            assert_eq!(climb(&settings, frame, &ramp, 2.0), expected, "ramp, {case}");
            let riser = share * body.step;
            let stairs = stairs(frame, riser, tread, width);
            assert_eq!(climb(&settings, frame, &stairs, 4.0 * riser), expected, "stairs, {case}");
        }
    }
}

/// Risers of 0.18 m and treads of 0.28 m, which climb at 33°.
fn assert_climbs_house_stairs(body: Profile) {
    for (seed, mut random, settings) in cases(30) {
        let (frame, settings) = (frame(&mut random, 1.0), settings.with_profiles([body.clone()]));
        let stairs = stairs(frame, 0.18, 0.28, promised_width(&settings));
        assert_eq!(climb(&settings, frame, &stairs, 0.72), Ok(()), "seed {seed}");
    }
}

#[test]
fn the_default_body_climbs_house_stairs() {
    assert_climbs_house_stairs(Profile::default());
}

#[test]
fn a_wide_body_with_a_low_step_climbs_house_stairs() {
    assert_climbs_house_stairs(Profile::default().with_radius(0.6).with_step(0.2));
}

/// Twelve stairs of 0.28 m, up to the frame's origin, and the height of the last.
fn flight(frame: Pose, riser: f32, width: f32) -> (Vec<Solid>, f32) {
    let stair = |nth: f32| {
        block(frame, [(nth - 13.0) * 0.28, 0.0, -width / 2.0], [0.0, nth * riser, width / 2.0])
    };
    ((1..=12).map(|nth| stair(nth as f32)).collect(), 12.0 * riser)
}

/// Square to the lattice, one refused row of cells cuts the whole flight.
#[test]
fn wide_bodies_climb_a_long_flight_askew_or_square_to_the_lattice() {
    for (seed, mut random, settings) in cases(60) {
        let radius = [0.5, 0.6, between(&mut random, 0.4, 1.3)][seed as usize % 3];
        let body = Profile::default().with_height((2.0 * radius + 0.25).max(1.8));
        let settings = settings.with_profiles([body.with_radius(radius).with_step(0.2)]);
        for frame in placements(frame(&mut random, 1.0)) {
            let (stairs, top) = flight(frame, 0.18, promised_width(&settings));
            assert_eq!(climb(&settings, frame, &stairs, top), Ok(()), "seed {seed}");
        }
    }
}

#[test]
fn a_wide_body_does_not_climb_risers_over_its_step() {
    for (seed, mut random, settings) in cases(20) {
        let settings = settings.with_profiles([Profile::default().with_radius(0.6).with_step(0.2)]);
        let frame = frame(&mut random, 1.0);
        let (stairs, top) = flight(frame, 0.23, promised_width(&settings));
        assert_eq!(climb(&settings, frame, &stairs, top), Err(PathError::NoPath), "seed {seed}");
    }
}

/// At 45° with a step of 0.15, a capsule clears the ramp from the ground up to a radius of 0.74,
/// and from a step above it up to 1.48.
#[test]
fn a_wide_body_climbs_a_steep_ramp_only_if_some_height_clears_its_capsule() {
    for (seed, mut random, _) in cases(20) {
        let frame = frame(&mut random, 1.0);
        for (radius, degrees, expected) in
            [(0.85, 45.0, Ok(())), (1.5, 35.0, Ok(())), (1.5, 45.0, Err(PathError::NoPath))]
        {
            let body = Profile::default().with_radius(radius).with_step(0.15).with_height(3.5);
            let settings = GridSettings::default().with_profiles([body]);
            let ramp = [ramp(frame, 2.0, degrees, promised_width(&settings))];
            assert_eq!(
                climb(&settings, frame, &ramp, 2.0),
                expected,
                "seed {seed}, {radius} at {degrees}°"
            );
        }
    }
}

#[test]
fn a_raised_path_does_not_cross_a_thin_rail_on_the_stairs() {
    for (seed, mut random, settings) in cases(30) {
        let settings = settings.with_profiles([Profile::default().with_radius(0.6).with_step(0.2)]);
        let frame = frame(&mut random, 1.0);
        let (mut solids, top) = flight(frame, 0.18, promised_width(&settings));
        // On the nosing of the seventh stair, which it makes 0.33 m high.
        solids.push(block(frame, [-1.68, 1.26, -3.0], [-1.67, 1.41, 3.0]));
        assert_eq!(climb(&settings, frame, &solids, top), Err(PathError::NoPath), "seed {seed}");
    }
}
