//! Questions by walking distance, held to the same Dijkstra.

use std::collections::{HashMap, HashSet};

use navgrid::{
    glam::{IVec2, Vec3},
    *,
};

use crate::{locked_maps::*, model::*, random_maps::change};

#[test]
fn random_paths_to_any_goal_lead_to_the_nearest() {
    let (mut found, mut not_the_closest) = (0, 0);
    for (seed, model, view, nodes, mut random) in walkers() {
        let start = any(&nodes, &mut random);
        let costs = model.dijkstra(start);
        for count in [1, 2, 3, 5, 9, 30, 100, 500] {
            let (goals, range) = (
                Vec::from_iter((0..count).map(|_| any(&nodes, &mut random))),
                [0.0, 0.0, 3.2][random.usize(..3)],
            );
            let case =
                format!("seed {seed}, {:?}, {start:?} to {count} within {range}", view.filter());
            let cost_of = |goal: &Node| {
                let around = (-3..=3).flat_map(|x| (-3..=3).map(move |z| (goal.0 + x, goal.1 + z)));
                let floors = around.flat_map(|(x, z)| {
                    model
                        .columns
                        .get(&(x, z))
                        .into_iter()
                        .flatten()
                        .map(move |floor| (x, z, floor.0))
                });
                floors
                    .filter(|node| point(*node).distance(point(*goal)) <= range)
                    .filter_map(|node| costs.get(&node).copied())
                    .reduce(f64::min)
            };
            let query =
                PathQuery::to_any(point(start), goals.iter().copied().map(point)).with_range(range);
            let exact =
                view.find_path(&query.clone().with_mode(SearchMode::Exact).with_smooth(false));
            let Some(best) = goals.iter().filter_map(cost_of).reduce(f64::min) else {
                assert_eq!(
                    (exact, view.check(&query)),
                    (Err(PathError::NoPath), Err(PathError::NoPath)),
                    "{case}"
                );
                assert!(view.find_path(&query.with_partial(true)).unwrap().is_partial(), "{case}");
                continue;
            };
            let (exact, fast) = (
                exact.expect(&case),
                view.find_path(&query.with_mode(SearchMode::Fast)).expect(&case),
            );
            assert!(is_close(exact.cost(), best), "{case}: {} is not {best}", exact.cost());
            assert!(
                f64::from(fast.cost()) < 1.2 * best + 32.0 && view.is_path_open(&fast),
                "{case}"
            );
            for path in [&exact, &fast] {
                assert!(
                    path.end().distance(point(goals[path.goal_index().unwrap()])) <= range,
                    "{case}"
                );
            }
            let gap = |goal: &Node| point(*goal).distance(point(start));
            not_the_closest += usize::from(
                goals.iter().any(|goal| gap(goal) + 1.0 < gap(&goals[exact.goal_index().unwrap()])),
            );
            found += 1;
        }
    }
    assert!(found > 300 && not_the_closest > 50, "{found}, {not_the_closest}");
}

/// The cost to each of the sources from every floor that leads there.
fn costs_to(model: &Model, sources: &[Node]) -> Vec<HashMap<Node, f64>> {
    let reversed = model.reversed();
    let is_open = |source: &Node| model.multiplier(*source).is_some();
    sources
        .iter()
        .map(|source| if is_open(source) { reversed.dijkstra(*source) } else { HashMap::new() })
        .collect()
}

fn least(costs: &[HashMap<Node, f64>], node: &Node, bound: f32) -> Option<f64> {
    costs
        .iter()
        .filter_map(|costs| costs.get(node).copied())
        .reduce(f64::min)
        .filter(|cost| *cost <= bound.into())
}

#[test]
fn random_fields_have_every_cost_and_lead_to_their_sources() {
    let mut checked = 0;
    for (seed, model, view, nodes, mut random) in walkers() {
        let (sources, bound) = (
            [(); 2].map(|()| any(&nodes, &mut random)),
            [9.137, 30.137, f32::INFINITY][random.usize(..3)],
        );
        let (costs, field) =
            (costs_to(model, &sources), view.distance_field(&sources.map(point), bound).unwrap());
        let mut count = 0;
        for node in &nodes {
            let (case, best) = (format!("seed {seed}, {node:?}"), least(&costs, node, bound));
            assert_eq!(field.cost_at(point(*node)).is_some(), best.is_some(), "{case}");
            let Some(best) = best else { continue };
            assert!(is_close(field.cost_at(point(*node)).unwrap(), best), "{case}");
            assert!(
                is_close(best as f32, costs[field.nearest_source(point(*node)).unwrap()][node]),
                "{case}"
            );
            count += 1;
        }
        assert!(
            field.cells().len() == count && field.cells().is_sorted_by_key(|spot| spot.cost),
            "seed {seed}"
        );
        checked += count;

        let ends: HashSet<Node> = model.links.values().flat_map(|link| [link.0, link.1]).collect();
        let mut at = field.cells().next_back().unwrap().position;
        // A straight way may clip a cell that is just beyond the bound.
        let field = view.distance_field(&sources.map(point), f32::INFINITY).unwrap();
        for stride in 0.. {
            let spot =
                field.spot_at(at).unwrap_or_else(|| panic!("seed {seed}: the field leads to {at}"));
            if spot.cost == 0.0 || ends.contains(&node_at(spot.position)) {
                break;
            }
            at += field.direction_at(at).unwrap() * 0.1;
            let (x, z, height) = node_at(at);
            let floors = model.columns.get(&(x, z)).into_iter().flatten().map(|floor| floor.0);
            let floors = floors.filter(|floor| model.multiplier((x, z, *floor)).is_some());
            at.y =
                floors.min_by_key(|floor| floor.abs_diff(height)).unwrap_or(height) as f32 / 10.0;
            assert!(stride < 10_000, "seed {seed}: the field goes round in circles at {at}");
        }
    }
    assert!(checked > 20_000, "{checked}");
}

#[test]
fn random_edits_leave_a_field_fresh_only_if_it_is_still_right() {
    let (mut fresh, mut stale) = (0, 0);
    for Case { seed, walkers, grid } in cases() {
        let (mut model, mut grid, random) =
            (walkers[2].clone(), grid.clone(), &mut fastrand::Rng::with_seed(*seed));
        for _ in 0..10 {
            let source = [point(any(&model.nodes(), random))];
            let field_of = |grid: &Grid, model: &Model| {
                grid.default_view()
                    .with_filter(model.filter())
                    .unwrap()
                    .distance_field(&source, 14.137)
            };
            let (field, old) = (field_of(&grid, &model).unwrap(), model.clone());
            if random.bool() {
                change(&mut model, random)
            } else {
                change_locks(&mut model, random)
            }
            grid = model.applied_to(&grid, &old).commit().grid;
            if field.is_stale(&grid.default_view().with_filter(model.filter()).unwrap()) {
                stale += 1;
                continue;
            }
            let costs = costs_to(&model, &[node_at(source[0])]);
            let count = model.nodes().iter().filter_map(|node| least(&costs, node, 14.137)).count();
            let is_right = |spot: Spot| {
                least(&costs, &node_at(spot.position), 14.137)
                    .is_some_and(|best| is_close(spot.cost, best))
            };
            assert!(field.cells().len() == count && field.cells().all(is_right), "seed {seed}");
            fresh += 1;
        }
    }
    assert!(fresh > 80 && stale > 10, "{fresh}, {stale}");
}

#[test]
fn random_best_spots_and_points_are_within_the_walk() {
    for (seed, model, view, nodes, mut random) in walkers() {
        let (start, lure) = (any(&nodes, &mut random), point(any(&nodes, &mut random)));
        let mut costs = model.dijkstra(start);
        costs.retain(|_, cost| *cost <= 20.137);
        let score = |position: Vec3, cost: f32| {
            (position.x as i32 % 2 == 0).then(|| -position.distance(lure) - cost / 4.0)
        };
        let best = costs
            .iter()
            .filter_map(|(node, cost)| score(point(*node), *cost as f32))
            .reduce(f32::max);
        let spot =
            view.best_spot(point(start), 20.137, |spot| score(spot.position, spot.cost)).unwrap();
        assert_eq!(spot.is_some(), best.is_some(), "seed {seed}");
        assert!(
            spot.zip(best)
                .is_none_or(
                    |(spot, best)| (score(spot.position, spot.cost).unwrap() - best).abs() < 1e-3
                ),
            "seed {seed}"
        );
        assert!(
            costs.contains_key(&node_at(
                view.random_point_by_walk(point(start), 20.137, seed).unwrap()
            )),
            "seed {seed}"
        );
    }
}

#[test]
fn a_random_point_is_as_likely_as_any_other() {
    let grid = Model::flat(IVec2::new(20, 3), |_, z| z != 1).grid();
    let mut counts = [0; 5];
    for seed in 0..2000 {
        let found = grid.default_view().random_point_by_walk(point((0, 0, 0)), 4.5, seed).unwrap();
        assert_eq!(found.z, 0.5);
        counts[found.x as usize] += 1;
    }
    assert!(counts.iter().all(|count| (340..460).contains(count)), "{counts:?}");
}

#[test]
fn random_flights_end_out_of_reach_and_never_pass_the_threat() {
    let (mut fled, mut cornered) = (0, 0);
    for (seed, model, view, nodes, mut random) in walkers() {
        let threat = any(&nodes, &mut random);
        let theirs = model.dijkstra(threat);
        let near: Vec<Node> = nodes
            .iter()
            .copied()
            .filter(|node| theirs.get(node).is_some_and(|cost| *cost < 9.0))
            .collect();
        let (start, distance) = (any(&near, &mut random), [12.137, 30.137][random.usize(..2)]);
        let (own, case) =
            (model.dijkstra(start), format!("seed {seed}, {start:?} from {threat:?}"));
        let threat_to = |node: &Node| theirs.get(node).copied().unwrap_or(f64::INFINITY);
        let furthest = own
            .iter()
            .filter(|(node, cost)| **cost < threat_to(node) - 0.01)
            .map(|(node, _)| threat_to(node))
            .fold(0.0, f64::max);
        let query = PathQuery::away_from(point(start), point(threat), distance)
            .with_mode(SearchMode::Exact)
            .with_smooth(false);
        let path = view.find_path(&query.clone().with_partial(true)).expect(&case);
        for corner in path
            .points()
            .iter()
            .map(|corner| node_at(*corner))
            .filter(|node| own.contains_key(node))
        {
            assert!(
                own[&corner] <= threat_to(&corner) + 0.01,
                "{case}: the threat is first at {corner:?}"
            );
        }
        let reached = threat_to(&node_at(path.end()));
        assert_eq!(path.is_partial(), reached < distance.into(), "{case}");
        assert_eq!(
            view.check(&query).err(),
            path.is_partial().then_some(PathError::NoPath),
            "{case}"
        );
        assert!(!path.is_partial() || reached > furthest - 0.01, "{case}: {reached} of {furthest}");
        *if path.is_partial() { &mut cornered } else { &mut fled } += 1;
    }
    assert!(fled > 30 && cornered > 3, "{fled}, {cornered}");
}

#[test]
fn a_flight_passes_a_dead_end_that_is_deep_enough_for_a_way_that_goes_on() {
    // A corridor along z = 0, and from x = 4 a cheap dead end of 14 cells.
    let mut model = Model::flat(IVec2::new(60, 15), |x, z| z == 0 || x == 4);
    (1..15).for_each(|z| drop(model.columns.insert((4, z), vec![(0, 1)])));
    let flight = |model: &Model| {
        model
            .grid()
            .find_path(&PathQuery::away_from(point((3, 0, 0)), point((0, 0, 0)), 12.0))
            .unwrap()
            .end()
    };
    assert_eq!(flight(&model), point((12, 0, 0)));
    model.columns.remove(&(9, 0));
    assert_eq!(flight(&model).x, 4.5);
}

#[test]
fn bad_questions_are_refused_by_name() {
    let (grid, here) = (Model::flat(IVec2::splat(4), |_, _| true).grid(), point((1, 1, 0)));
    let view = grid.default_view();
    let field = |error: PathError| match error {
        PathError::BadInput(error) => error.field,
        other => other.to_string(),
    };
    let of_path = |query: PathQuery| field(view.find_path(&query).unwrap_err());
    assert_eq!(of_path(PathQuery::to_any(here, [])), "goals");
    assert_eq!(of_path(PathQuery::to_any(here, std::iter::repeat(here))), "goals");
    assert_eq!(of_path(PathQuery::to_any(here, [here, Vec3::NAN])), "goals[1]");
    assert_eq!(of_path(PathQuery::away_from(here, here, f32::NAN)), "distance");
    assert_eq!(
        view.find_path(&PathQuery::to_any(here, [Vec3::MAX, Vec3::MIN])),
        Err(PathError::InvalidGoal)
    );
    assert_eq!(field(view.distance_field(&[], 1.0).unwrap_err()), "sources");
    assert_eq!(field(view.distance_field(&[here, Vec3::INFINITY], 1.0).unwrap_err()), "sources[1]");
    assert_eq!(field(view.distance_field(&[here], f32::NAN).unwrap_err()), "max_cost");
    assert_eq!(field(view.best_spot(here, -1.0, |_| 0.0).unwrap_err()), "max_cost");
    assert_eq!(view.random_point_by_walk(here * 99.0, 1.0, 0), Err(PathError::InvalidStart));
}
