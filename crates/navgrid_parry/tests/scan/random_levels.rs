//! Seeded levels, each with a body and a cell size of its own.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use fastrand::Rng;
use navgrid::{glam::Vec3, *};
use navgrid_parry::{ParryGeometry, Solid, parry3d::math::Pose};

use crate::{level::*, oracle::*};

/// The fast mode's cost over the best. Measured: 1.19 at worst over 40 seeds, and 1.32 over 400.
const FAST_WORST: f64 = 1.35;
/// Measured: 1.039 over 40 seeds, and 1.035 over 400.
const FAST_MEAN: f64 = 1.045;

fn pick(random: &mut Rng, cells: &[CellInfo]) -> CellInfo {
    cells[random.usize(..cells.len())]
}

#[test]
fn paths_are_walkable_and_smoothing_never_costs_more() {
    let (mut found, mut climbing, mut shortened) = (0, 0, 0);
    // In each of these, an end snaps to a cell's very rim in a narrow passage.
    let on_a_rim = [109, 237, 1119, 1269, 1429, 4454].map(case);
    for (seed, mut random, settings) in cases(40).chain(on_a_rim) {
        let solids = cluttered(&mut random);
        let (grid, oracle) = (scan(&settings, &solids), Walkable::new(&settings, &solids));
        let cells = cells(&grid);
        for round in 0..16 {
            // Off the centres, so that snapping is tested too.
            let [start, goal] = [(); 2].map(|()| {
                let aside = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5);
                pick(&mut random, &cells).position + aside * settings.cell_size
            });
            let query = PathQuery::new(start, goal)
                .with_mode([SearchMode::Exact, SearchMode::Fast][round % 2]);
            let case = format!("seed {seed}, {start} to {goal}");
            let [rough, smooth] = match [false, true]
                .map(|smooth| grid.find_path(&query.clone().with_smooth(smooth)))
            {
                [Ok(rough), Ok(smooth)] => [rough, smooth],
                [Err(PathError::NoPath), Err(PathError::NoPath)] => continue,
                other => panic!("{case}: {other:?}"),
            };
            for path in [&rough, &smooth] {
                assert_eq!(oracle.check(path.points()), Ok(()), "{case}");
                assert!(grid.default_view().is_path_open(path), "{case}");
            }
            assert!(smooth.cost() <= rough.cost() + 1e-3, "{case}");
            found += 1;
            climbing += usize::from(
                smooth
                    .points()
                    .iter()
                    .any(|point| (point.y - start.y).abs() > settings.profiles[0].step),
            );
            shortened += usize::from(smooth.cost() < 0.98 * rough.cost());
        }
    }
    assert!(found > 300 && climbing > 50 && shortened > 200, "{found}, {climbing}, {shortened}");
}

/// Paths mostly keep to easy ground, so the steps at rims and on rises are checked one by one.
#[test]
fn steps_at_rims_and_on_rises_are_walkable() {
    let (mut at_rims, mut rising) = (0, 0);
    for (seed, mut random, settings) in cases(30) {
        let solids = cluttered(&mut random);
        let (grid, oracle) = (scan(&settings, &solids), Walkable::new(&settings, &solids));
        let view = grid.default_view();
        for from in cells(&grid) {
            let is_rim = view.neighbors(from.cell).count() < 8;
            for (next, _) in view.neighbors(from.cell) {
                let (from, to) = (from.position, view.cell_info(next).unwrap().position);
                let rises = to.y - from.y > 0.12;
                if is_rim || rises {
                    assert_eq!(oracle.check(&[from, to]), Ok(()), "seed {seed}, {from} to {to}");
                    (at_rims, rising) =
                        (at_rims + usize::from(is_rim), rising + usize::from(rises));
                }
            }
        }
    }
    assert!(at_rims > 50_000 && rising > 5000, "{at_rims}, {rising}");
}

#[test]
fn a_cell_near_a_wall_is_walkable_just_if_the_body_fits() {
    let (mut just_clear, mut just_short) = (0, 0);
    for (seed, mut random, settings) in cases(30) {
        let walls: Vec<_> = (0..10).map(|_| wall(&mut random)).collect();
        let grid = scan(&settings, &[&walls[..], &[floor()]].concat());
        let (radius, cell_size) = (settings.profiles[0].radius, settings.cell_size);
        let room_at = |feet: Vec3| {
            let distances = walls
                .iter()
                .map(|wall| wall.shape.distance_to_point(&wall.pose, feet + Vec3::Y, true));
            distances.fold(f32::MAX, f32::min) - radius
        };
        // Well inside the floor's own edge.
        let last = ((HALF_SIDE - 2.0) / cell_size) as i32;
        for (x, z) in (-last..last).flat_map(|x| (-last..last).map(move |z| (x, z))) {
            let feet = Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * cell_size;
            let room = room_at(feet);
            if room.abs() > 0.005 {
                let view = grid.default_view();
                let place = view.cell_at(feet).map(|cell| view.cell_info(cell).unwrap().position);
                // In a narrow passage the body stands elsewhere in the cell.
                if let Some(place) = place.filter(|place| place.distance(feet) > 1e-4) {
                    assert!(room_at(place) > -0.005, "seed {seed}, {place}");
                    continue;
                }
                let is_walkable = place.is_some();
                assert_eq!(is_walkable, room > 0.0, "seed {seed}, {feet}, {room} to spare");
                just_clear += usize::from((0.0..0.05).contains(&room));
                just_short += usize::from((-0.05..0.0).contains(&room));
            }
        }
    }
    assert!(just_clear > 1000 && just_short > 1000, "{just_clear}, {just_short}");
}

/// Whether `way`, which ends at the frame's origin, leads from a floor up to a landing at `top`.
fn climb(settings: &GridSettings, frame: Pose, way: &[Solid], top: f32) -> Result<(), PathError> {
    let ends = [
        block(frame, [-9.0, -1.0, -2.0], [0.0, 0.0, 2.0]),
        block(frame, [0.0, 0.0, -2.0], [4.0, top, 2.0]),
    ];
    let [start, goal] =
        [Vec3::X * -7.7, Vec3::new(2.0, top, 0.0)].map(|end| frame.transform_point(end));
    scan(settings, &[way, &ends].concat()).default_view().check(&PathQuery::new(start, goal))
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

/// Checks that each flood fill is one whole region, and counts them.
fn count_regions(grid: &Grid, seed: u64) -> usize {
    let (view, mut seen, mut labels) = (grid.default_view(), HashSet::new(), HashSet::new());
    for first in cells(grid) {
        if !seen.insert(first.cell) {
            continue;
        }
        assert!(labels.insert(first.region), "seed {seed}: {first:?} shares a label");
        let mut open = vec![first.cell];
        while let Some(cell) = open.pop() {
            assert_eq!(view.cell_info(cell).unwrap().region, first.region, "seed {seed}, {cell:?}");
            open.extend(
                view.neighbors(cell).map(|(next, _)| next).filter(|next| seen.insert(*next)),
            );
        }
    }
    labels.len()
}

#[test]
fn regions_are_what_a_flood_fill_finds() {
    let regions: usize = cases(30)
        .map(|(seed, mut random, settings)| {
            count_regions(&scan(&settings, &cluttered(&mut random)), seed) - 1
        })
        .sum();
    assert!(regions > 100, "{regions}");
}

#[test]
fn exact_search_is_optimal_and_fast_search_is_near_it() {
    let (mut unreachable, mut ratios) = (0, Vec::new());
    for (seed, mut random, settings) in cases(40) {
        let grid = scan(&settings, &cluttered(&mut random));
        let cells = cells(&grid);
        let start = pick(&mut random, &cells);
        let costs = dijkstra(grid.default_view(), start.cell);
        for _ in 0..60 {
            let goal = pick(&mut random, &cells);
            let case = format!("seed {seed}, {} to {}", start.position, goal.position);
            let [exact, fast] = [SearchMode::Exact, SearchMode::Fast].map(|mode| {
                let query = PathQuery::new(start.position, goal.position)
                    .with_mode(mode)
                    .with_smooth(false);
                grid.find_path(&query).map(|path| f64::from(path.cost()))
            });
            let Some(&best) = costs.get(&goal.cell) else {
                assert_eq!([exact, fast], [const { Err(PathError::NoPath) }; 2], "{case}");
                unreachable += 1;
                continue;
            };
            let (exact, fast) = (exact.expect(&case), fast.expect(&case));
            assert!((exact - best).abs() < 1e-3, "{case}: {exact} is not {best}");
            assert!(
                (best - 1e-3..=FAST_WORST * best + 1e-3).contains(&fast),
                "{case}: {fast} against {best}"
            );
            // Nearer goals are searched for exactly, and would flatter the mean.
            if (goal.cell.column() - start.cell.column()).abs().max_element() > 40 {
                ratios.push(fast / best);
            }
        }
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    assert!(ratios.len() > 300 && unreachable > 100, "{}, {unreachable}", ratios.len());
    assert!(mean < FAST_MEAN, "{mean}");
}

/// Each cell's place and cost, and the steps from it.
fn contents(grid: &Grid) -> HashMap<Cell, (Vec3, f32, Vec<(Cell, f32)>)> {
    let steps = |cell: Cell| grid.default_view().neighbors(cell).collect();
    cells(grid)
        .into_iter()
        .map(|info| (info.cell, (info.position, info.cost, steps(info.cell))))
        .collect()
}

fn survey_of(grid: &Grid) -> Survey {
    let mut survey = Survey::new(grid);
    let area = Claim::Area(Bounds::around(Vec3::ZERO, Vec3::splat(HALF_SIDE)));
    survey.claim(ClaimId(0), area).unwrap();
    survey
}

fn update(survey: &mut Survey, grid: &Grid, geometry: &ParryGeometry) -> Update {
    let mut edit = grid.edit();
    survey.plan(&mut edit, Arc::new(geometry.clone()));
    edit.commit()
}

#[test]
fn the_legs_that_changes_touch_tell_whether_a_whole_path_is_open() {
    let (mut kept, mut cut) = (0, 0);
    for (seed, mut random, settings) in cases(15) {
        let (solids, empty) = (cluttered(&mut random), Grid::new(settings).unwrap());
        let (mut geometry, mut survey) = (geometry(&solids), survey_of(&empty));
        let (mut grid, mut changes) =
            (update(&mut survey, &empty, &geometry).grid, ChangeLog::default());
        let mut paths = Vec::new();
        for _ in 0..12 {
            let cells = cells(&grid);
            for smooth in [true, false].repeat(10) {
                let [start, goal] = [(); 2].map(|()| pick(&mut random, &cells).position);
                paths.extend(grid.find_path(&PathQuery::new(start, goal).with_smooth(smooth)));
            }
            let id = ColliderId(random.u64(1..solids.len() as u64 + 4));
            geometry.remove(id).into_iter().for_each(|bounds| survey.touch(bounds));
            survey.touch(geometry.insert(id, prop(&mut random).remove(0)).unwrap());
            let (since, next) = (grid.revision(), update(&mut survey, &grid, &geometry));
            changes.record_span(since..next.grid.revision(), &next.changed);
            grid = next.grid;
            paths.retain(|path| {
                let view = grid.default_view();
                let is_open = view.is_path_open(path);
                for since in [since, path.revision()] {
                    assert_eq!(
                        view.is_path_still_open(path, &changes, since),
                        is_open,
                        "seed {seed}"
                    );
                }
                (kept, cut) = (kept + u32::from(is_open), cut + u32::from(!is_open));
                is_open
            });
        }
    }
    assert!(kept > 5000 && cut > 300, "{kept}, {cut}");
}

/// Has each of the `cases` edited, on a level of so many storeys.
fn assert_rescans_equal_fresh_scans(case_count: u64, storeys: u32) {
    let raised = |storey: u32, mut solid: Solid| {
        solid.pose.translation.y += 3.5 * storey as f32;
        solid
    };
    let (mut changed, mut partial) = (0, 0);
    for (seed, mut random, settings) in cases(case_count) {
        let mut solids = Vec::new();
        for storey in 0..storeys {
            solids.extend(cluttered(&mut random).into_iter().map(|solid| raised(storey, solid)));
        }
        let empty = Grid::new(settings).unwrap();
        let (mut geometry, mut survey) = (geometry(&solids), survey_of(&empty));
        let whole = update(&mut survey, &empty, &geometry);
        let mut grid = whole.grid;
        for _ in 0..12 {
            // Adds, replaces or removes anything but the ground.
            let id = ColliderId(random.u64(1..solids.len() as u64 + 4));
            geometry.remove(id).into_iter().for_each(|bounds| survey.touch(bounds));
            if random.u32(..4) != 0 {
                let solid = raised(random.u32(..storeys), prop(&mut random).remove(0));
                survey.touch(geometry.insert(id, solid).unwrap());
            }
            let next = update(&mut survey, &grid, &geometry);
            changed += usize::from(!next.changed.is_empty());
            partial += usize::from((1..whole.columns_cast / 2).contains(&next.columns_cast));
            grid = next.grid;
        }
        let fresh = update(&mut survey_of(&empty), &empty, &geometry).grid;
        let (kept, expected) = (contents(&grid), contents(&fresh));
        assert_eq!(kept.len(), expected.len(), "seed {seed}");
        for (cell, contents) in &expected {
            assert_eq!(kept.get(cell), Some(contents), "seed {seed}, {cell:?}");
        }
        count_regions(&grid, seed);
        let cells = cells(&fresh);
        for _ in 0..20 {
            let [start, goal] = [(); 2].map(|()| pick(&mut random, &cells).position);
            let query = PathQuery::new(start, goal).with_mode(SearchMode::Fast);
            let answer = |grid: &Grid| grid.find_path(&query).map(|path| path.points().to_vec());
            assert_eq!(answer(&grid), answer(&fresh), "seed {seed}, {query:?}");
        }
    }
    assert!(changed.min(partial) as u64 * 15 > 100 * case_count, "{changed}, {partial}");
}

#[test]
fn a_rescan_after_edits_equals_a_fresh_scan() {
    assert_rescans_equal_fresh_scans(15, 1);
}

#[test]
fn a_rescan_of_a_few_storeys_of_a_tower_equals_a_fresh_scan() {
    assert_rescans_equal_fresh_scans(4, 14);
}
