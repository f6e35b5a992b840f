//! Seeded maps with costs, bridges, zones and links, edited at random.

use std::sync::LazyLock;

use fastrand::Rng;
use navgrid::{glam::IVec2, *};

use crate::model::*;

pub const SIDE: i32 = 72;
/// Within this many cells along each axis, the fast mode is exact.
const SHORT_RANGE: i32 = 40;

/// `NAVGRID_SEEDS` runs more than CI does.
pub fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("NAVGRID_SEEDS").map_or(default, |count| count.parse().unwrap())
}

pub fn change(model: &mut Model, random: &mut Rng) {
    let (x, z, id) = (random.i32(-4..SIDE), random.i32(-4..SIDE), random.u64(..6));
    let mut paint = |size: IVec2, floors: &dyn Fn(i32) -> Vec<(i32, usize)>| {
        for (across, down) in
            (0..size.x).flat_map(|across| (0..size.y).map(move |down| (across, down)))
        {
            model.columns.insert((x + across, z + down), floors(across));
        }
    };
    let (size, area) =
        (IVec2::new(random.i32(1..16), random.i32(1..16)), random.usize(..AREAS.len()));
    match random.u32(..11) {
        0 => paint(size, &|_| Vec::new()),
        1 => paint(IVec2::new(4 * size.x, 1), &|_| Vec::new()),
        2 => paint(IVec2::new(1, 5 * size.y), &|_| Vec::new()),
        3 | 4 => paint(size, &|_| vec![(0, area)]),
        5 => paint(size, &|across| vec![(3 * (across % 3), area)]),
        6 => paint(IVec2::new(26, size.y / 3 + 1), &|across| {
            vec![(0, 0), ((across + 1).min(26 - across).min(8) * 3, area)]
        }),
        7 => {
            let center = point((x, z, [0, 24][random.usize(..2)]));
            model
                .zones
                .insert(id, (center, size.x as f32 + 0.13, [0.25, 2.0, 10.0][random.usize(..3)]));
        }
        8 => {
            let nodes = model.nodes();
            let [from, to] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            model.links.insert(id, (from, to, random.bool(), [0.0, 3.0, 60.0][random.usize(..3)]));
        }
        9 => (0..40).for_each(|_| {
            drop(model.columns.remove(&(x + random.i32(0..16), z + random.i32(0..16))))
        }),
        _ => drop((model.zones.remove(&id), model.links.remove(&id))),
    }
}

/// A map, and a grid that came to it through many edits.
fn edited(random: &mut Rng) -> (Model, Grid) {
    let mut model = Model::flat(IVec2::splat(SIDE), |_, _| true);
    model.profile = match random.u32(..6) {
        0 => Profile::default().with_directions(Directions::Four),
        1 => Profile::default()
            .with_straight_cost(2.0)
            .with_diagonal_cost([1.5, 2.0, 3.0, 5.0][random.usize(..4)]),
        _ => Profile::default(),
    };
    let mut grid = model.grid();
    for _ in 0..20 {
        let old = model.clone();
        (0..random.u32(1..6)).for_each(|_| change(&mut model, random));
        let edit = model.applied_to(&grid, &old);
        grid = if random.bool() { edit.commit() } else { edit.into_work().finish() }.grid;
    }
    (model, grid)
}

/// Each seed's map and grid, and its generator as they left it. The edits take most of the time,
/// so the tests share them.
fn cases() -> impl Iterator<Item = (u64, Rng, &'static Model, &'static Grid)> {
    static CASES: LazyLock<Vec<((Model, Grid), Rng)>> = LazyLock::new(|| {
        seeds(40).map(Rng::with_seed).map(|mut random| (edited(&mut random), random)).collect()
    });
    (0..).zip(&*CASES).map(|(seed, ((model, grid), random))| (seed, random.clone(), model, grid))
}

#[test]
fn exact_search_is_optimal_and_all_modes_agree_on_what_can_be_reached() {
    let (mut found, mut unreachable, mut linked) = (0, 0, 0);
    let mut fast_ratios = Vec::new();
    for (seed, mut random, model, grid) in cases() {
        let nodes = model.nodes();
        for _ in 0..2 {
            let start = nodes[random.usize(..nodes.len())];
            let costs = model.dijkstra(start);
            for _ in 0..40 {
                let goal = nodes[random.usize(..nodes.len())];
                let case = format!("seed {seed}, {start:?} to {goal:?}");
                let [exact, smooth, fast] = [
                    (SearchMode::Exact, false),
                    (SearchMode::Exact, true),
                    (SearchMode::Fast, false),
                ]
                .map(|(mode, smooth)| {
                    grid.default_view().search(&query(start, goal, mode, smooth))
                });
                let Some(best) = costs.get(&goal).map(|cost| *cost as f32) else {
                    for report in [exact, smooth, fast] {
                        assert_eq!(
                            (report.result, report.expanded),
                            (Err(PathError::NoPath), 0),
                            "{case}"
                        );
                    }
                    unreachable += 1;
                    continue;
                };
                let [exact, smooth, fast] =
                    [exact, smooth, fast].map(|report| report.result.expect(&case));
                assert!(
                    (exact.cost() - best).abs() < 1e-3 + best * 1e-5,
                    "{case}: {} is not {best}",
                    exact.cost()
                );
                assert!(smooth.cost() < best + 1e-2 && fast.cost() > best - 1e-2, "{case}");
                let is_far = (start.0 - goal.0).abs().max((start.1 - goal.1).abs()) > SHORT_RANGE;
                // A poorly chosen portal can add a tile's width, however cheap the best path is.
                let worst =
                    if is_far { 1.2 * best + 32.0 * model.profile.straight_cost } else { best };
                assert!(fast.cost() < worst + 1e-2, "{case}: {} against {best}", fast.cost());
                fast_ratios.extend((is_far && best > 0.0).then(|| fast.cost() / best));
                for path in [&exact, &smooth, &fast] {
                    assert!(grid.default_view().is_path_open(path), "{case}");
                    assert_eq!((path.start(), path.end()), (point(start), point(goal)), "{case}");
                }
                (found, linked) = (found + 1, linked + usize::from(!exact.links().is_empty()));
            }
        }
    }
    assert!(found > 1000 && unreachable > 100 && linked > 100, "{found}, {unreachable}, {linked}");

    // Over 200 seeds, the mean is 1.028 and the 99th percentile 1.18.
    fast_ratios.sort_by(f32::total_cmp);
    let count = fast_ratios.len();
    let (mean, high) =
        (fast_ratios.iter().sum::<f32>() / count as f32, fast_ratios[count * 99 / 100]);
    assert!(count > 1000 && mean < 1.036 && high < 1.21, "{count}, {mean}, {high}");
}

#[test]
fn a_smoothed_fast_path_is_open_and_nearly_as_cheap_as_the_best() {
    let mut ratios = Vec::new();
    for seed in seeds(24) {
        let random = &mut Rng::with_seed(seed);
        let (model, grid) = edited(random);
        let nodes = model.nodes();
        for _ in 0..100 {
            let [start, goal] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            let Ok(best) = grid.find_path(&query(start, goal, SearchMode::Exact, false)) else {
                continue;
            };
            let fast = grid.find_path(&query(start, goal, SearchMode::Fast, true)).unwrap();
            assert!(grid.default_view().is_path_open(&fast), "seed {seed}, {start:?} to {goal:?}");
            ratios.extend((best.cost() > 0.0).then(|| fast.cost() / best.cost()));
        }
    }
    ratios.sort_by(f32::total_cmp);
    let (mean, high) =
        (ratios.iter().sum::<f32>() / ratios.len() as f32, ratios[ratios.len() * 99 / 100]);
    assert!(ratios.len() > 1000 && mean < 0.99 && high < 1.12, "{mean}, {high}");
}

/// Round and slanting walls give the polygons notches, at which no cell is read to check a line.
#[test]
fn fast_paths_among_round_and_slanting_walls_are_open() {
    for seed in seeds(12) {
        let random = &mut Rng::with_seed(seed);
        let mut place = || IVec2::new(random.i32(0..100), random.i32(0..100)).as_vec2();
        let walls: Vec<_> = (0..24)
            .map(|nth| (place(), (place() - 50.0) * 0.1 * (nth % 5) as f32, (nth % 7) as f32 + 0.6))
            .collect();
        let model = Model::flat(IVec2::splat(100), |x, z| {
            walls.iter().all(|&(start, along, radius)| {
                let point = IVec2::new(x, z).as_vec2() - start;
                point.distance(
                    along * (point.dot(along) / (along.length_squared() + 1e-6)).clamp(0.0, 1.0),
                ) > radius
            })
        });
        let (grid, nodes) = (model.grid(), model.nodes());
        for nth in 0..300 {
            let [start, goal] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            let Ok(best) = grid.find_path(&query(start, goal, SearchMode::Exact, false)) else {
                continue;
            };
            let fast = grid.find_path(&query(start, goal, SearchMode::Fast, nth % 3 > 0)).unwrap();
            let case = format!(
                "seed {seed}, {start:?} to {goal:?}: {} against {}",
                fast.cost(),
                best.cost()
            );
            assert!(
                grid.default_view().is_path_open(&fast) && fast.cost() <= 1.2 * best.cost(),
                "{case}"
            );
        }
    }
}

#[test]
fn an_edited_grid_and_a_fresh_one_give_identical_paths() {
    for (seed, mut random, model, grid) in cases() {
        let (fresh, nodes) = (model.grid(), model.nodes());
        for round in 0..100 {
            let [start, goal] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            let query = query(
                start,
                goal,
                [SearchMode::Exact, SearchMode::Fast][round % 2],
                round % 3 != 0,
            )
            .with_partial(round % 5 == 0);
            let answer = |grid: &Grid| {
                grid.find_path(&query)
                    .map(|path| (path.points().to_vec(), path.links().to_vec(), path.cost()))
            };
            assert_eq!(answer(grid), answer(&fresh), "seed {seed}, {query:?}");
        }
    }
}

#[test]
fn a_partial_path_ends_at_the_nearest_reachable_floor() {
    let mut partial = 0;
    for (seed, mut random, model, grid) in cases() {
        let nodes = model.nodes();
        let start = nodes[random.usize(..nodes.len())];
        let costs = model.dijkstra(start);
        for goal in nodes.into_iter().filter(|node| !costs.contains_key(node)).step_by(17).take(10)
        {
            let path = grid
                .find_path(&query(start, goal, SearchMode::Auto, true).with_partial(true))
                .unwrap();
            let nearest = costs
                .keys()
                .map(|node| point(*node).distance(point(goal)))
                .fold(f32::MAX, f32::min);
            assert!(
                path.is_partial() && (path.end().distance(point(goal)) - nearest).abs() < 1e-3,
                "seed {seed}, {goal:?}"
            );
            partial += 1;
        }
    }
    assert!(partial > 20, "{partial}");
}
