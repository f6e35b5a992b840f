//! Filters, held to a Dijkstra that knows keys and gates.

use navgrid::{
    glam::{IVec2, Vec3},
    *,
};

use crate::{locked_maps::*, model::*};

#[test]
fn random_filtered_paths_are_optimal_and_list_their_gates() {
    let (mut found, mut gated, mut locked) = (0, 0, 0);
    for (seed, model, view, nodes, mut random) in walkers() {
        assert_eq!(view.walkable_cells(), nodes.len() as u64, "seed {seed}");
        let start = any(&nodes, &mut random);
        let costs = model.dijkstra(start);
        let master = Model { keys: vec!["red", "green", "blue"], ..model.clone() }.dijkstra(start);
        for _ in 0..40 {
            let goal = any(&nodes, &mut random);
            let case = format!("seed {seed}, {:?}, {start:?} to {goal:?}", view.filter());
            let [exact, fast] = [SearchMode::Exact, SearchMode::Fast]
                .map(|mode| view.search(&query(start, goal, mode, false)));
            assert_eq!(
                view.is_reachable(point(start), point(goal)),
                costs.contains_key(&goal),
                "{case}"
            );
            let Some(best) = costs.get(&goal) else {
                assert_eq!(
                    (exact.result, exact.expanded, fast.expanded),
                    (Err(PathError::NoPath), 0, 0),
                    "{case}"
                );
                if master.contains_key(&goal) && random.u32(..4) == 0 {
                    let barrier = view.separation(point(start), point(goal)).unwrap().barrier;
                    let Barrier::Locked(lock) = barrier else { panic!("{case}: {barrier}") };
                    assert_eq!(lock.key, Some(Key::named(model.locks[&lock.on])), "{case}");
                    assert!(!model.keys.contains(&model.locks[&lock.on]), "{case}");
                    locked += 1;
                }
                continue;
            };
            let path = exact.result.expect(&case);
            assert!(is_close(path.cost(), *best), "{case}: {} is not {best}", path.cost());
            assert!(view.is_path_open(&fast.result.expect(&case)), "{case}");
            for gate in path.gates() {
                assert_eq!(gate.is_open, !model.gates[&gate.id.0].2, "{case}");
                assert!(gate.is_open || view.may_open(gate.id), "{case}");
            }
            // A path that is not smoothed leads through the centre of each cell that it is in.
            for (index, &[from, to]) in path.points().array_windows().enumerate() {
                let steps = (to - from).with_y(0.0).abs().max_element().round();
                let is_walked = path.links().iter().all(|link| link.point != index);
                let centers = (0..=steps as u32)
                    .filter(|_| is_walked && steps > 0.0 && from.y == to.y)
                    .map(|step| from.lerp(to, step as f32 / steps));
                for (id, _) in centers
                    .filter(|center| center.x.fract().abs() == 0.5)
                    .flat_map(|center| model.gates_at(node_at(center)))
                {
                    assert!(path.gates().iter().any(|gate| gate.id == id), "{case}: {id:?}");
                    gated += 1;
                }
            }
            found += 1;
        }
    }
    assert!(found > 500 && gated > 100 && locked > 15, "{found}, {gated}, {locked}");
}

#[test]
fn random_filters_give_the_same_paths_whichever_was_used_first_and_whenever() {
    for Case { seed, walkers, grid } in cases() {
        let (fresh, random) = (walkers[0].grid(), &mut fastrand::Rng::with_seed(*seed));
        for model in walkers.iter().rev() {
            let nodes = model.nodes();
            for round in 0..40 {
                let mode = [SearchMode::Exact, SearchMode::Fast][round % 2];
                let query = query(any(&nodes, random), any(&nodes, random), mode, round % 3 != 0)
                    .with_partial(round % 5 == 0);
                let parts = |path: Path| {
                    (
                        path.points().to_vec(),
                        path.links().to_vec(),
                        path.gates().to_vec(),
                        path.cost(),
                    )
                };
                let by_view =
                    fresh.default_view().with_filter(model.filter()).unwrap().find_path(&query);
                let by_query = grid.find_path(&query.with_filter(model.filter()));
                assert_eq!(by_query.map(parts), by_view.map(parts), "seed {seed}, round {round}");
            }
        }
    }
}

/// Two rooms of 10 by 9 with a red gate between them, and the same again further east.
fn vault() -> Grid {
    let mut model = Model::flat(IVec2::new(200, 9), |x, z| x != 10 || z == 4);
    model.gates.insert(7, (IVec2::new(10, 4), IVec2::ONE, true));
    model.locks.insert(Lockable::Gate(GateId(7)), "red");
    model.grid()
}

const WEST: Vec3 = Vec3::new(2.5, 0.0, 4.5);
const EAST: Vec3 = Vec3::new(18.5, 0.0, 4.5);

fn key(name: impl Into<String>) -> NavFilter {
    NavFilter::default().with_key(name)
}

#[test]
fn every_question_obeys_the_filter() {
    let grid = vault();
    let (plain, red) = (grid.default_view(), grid.default_view().with_filter(key("red")).unwrap());
    let tower = Zone::new(Vec3::new(11.5, 0.0, 4.5), Footprint::Circle(0.2), 1.0);
    let answers = |view: GridView| {
        [
            view.is_reachable(WEST, EAST),
            view.line_of_sight(WEST, EAST),
            (0..50).any(|seed| view.random_point(WEST, 20.0, seed).unwrap().x > 11.0),
            (0..50).any(|seed| view.random_point_by_walk(WEST, 20.0, seed).unwrap().x > 11.0),
            view.would_block(tower, &[WEST], EAST).unwrap(),
            view.distance_field(&[EAST], 99.0).unwrap().cost_at(WEST).is_some(),
            view.explain(Vec3::new(10.5, 0.0, 4.5)).unwrap().refusal != Some(Refusal::Locked),
        ]
    };
    assert_eq!([answers(plain), answers(red)], [[false; 7], [true; 7]]);
    assert_eq!(
        red.find_path(&PathQuery::new(WEST, EAST).with_filter(NavFilter::default())),
        Err(PathError::NoPath)
    );
    assert_eq!(plain.separation(WEST, EAST).unwrap().barrier.to_string(), "locked: needs key red");
    assert_ne!(PathQuery::new(WEST, EAST).with_filter(key("red")), PathQuery::new(WEST, EAST));
}

#[test]
fn nobody_sees_through_a_shut_gate() {
    let (grid, query) = (vault(), PathQuery::new(WEST, EAST).with_range(30.0).with_in_sight(true));
    let red = grid.default_view().with_filter(key("red")).unwrap();
    assert!(red.find_path(&query).unwrap().end().x > 10.4);
    assert!((red.raycast(WEST + Vec3::Y, EAST + Vec3::Y).unwrap().x - 10.4).abs() < 0.01);
    let mut edit = grid.edit();
    edit.set_gate(GateId(7), grid.gate(GateId(7)).unwrap().clone().opened()).unwrap();
    assert_eq!(edit.commit().grid.find_path(&query).unwrap().end(), WEST);
}

#[test]
fn a_filter_shares_the_tiles_that_it_does_not_change_and_is_dropped_when_unused() {
    let grid = vault();
    let (plain, red) = (grid.default_view(), grid.default_view().with_filter(key("red")).unwrap());
    let is_shared = |patch: &Patch| plain.patches().any(|other| other.has_same_cells(patch));
    assert_eq!((red.patches().count(), red.patches().filter(is_shared).count()), (7, 6));
    assert_eq!([(); 2].map(|()| grid.forget_unused_filters()), [0, 1]);
    assert!(grid.memory_use().filters > 0);
    assert_eq!(grid.edit().commit().grid.memory_use().filters, 0);
}

#[test]
fn a_filter_that_is_kept_is_ready_after_the_next_edit() {
    let grid = vault();
    grid.keep_filter(None, &key("red")).unwrap();
    assert!(grid.default_view().with_prepared_filter(&key("red")).is_none());
    let edited = grid.edit().commit().grid;
    assert_eq!(edited.revision(), grid.revision());
    assert!(
        grid.default_view().with_prepared_filter(&key("red")).unwrap().is_reachable(WEST, EAST)
    );
}

#[test]
fn a_filter_that_cannot_be_used_is_refused_by_name() {
    let grid = vault();
    let refusal = |filter: NavFilter| {
        grid.find_path(&PathQuery::new(WEST, EAST).with_filter(filter)).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(key("red").with_area_cost("lava", 2.0)),
        "`filter.area_costs.lava` is not listed in the grid's `areas`"
    );
    assert!(
        refusal(key("red").with_area_cost("swamp", f32::NAN))
            .starts_with("`filter.area_costs.swamp` is NaN")
    );
    let many = (0..=NavFilter::MAX_KEYS)
        .fold(NavFilter::default(), |filter, nth| filter.with_key(nth.to_string()));
    assert_eq!(refusal(many), "`filter.keys` has 257 entries, but may have 256 at most");

    assert!(
        (0..NavFilter::MAX_LIVE)
            .all(|nth| grid.default_view().with_filter(key(nth.to_string())).is_ok())
    );
    assert!(refusal(key("red")).contains("1024 are in use"));
    assert_eq!([(); 2].map(|()| grid.forget_unused_filters()), [0, NavFilter::MAX_LIVE]);
    assert!(grid.find_path(&PathQuery::new(WEST, EAST).with_filter(key("red"))).is_ok());
}
