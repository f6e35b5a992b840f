//! Small maps on which searches are known to go wrong.

use navgrid::{glam::IVec2, *};

use crate::model::*;

const MODES: [SearchMode; 3] = [SearchMode::Exact, SearchMode::Fast, SearchMode::Auto];

#[test]
fn diagonal_steps_do_not_leak_through_a_diagonal_wall() {
    // The larger one is beyond the range at which the fast mode searches exactly.
    for side in [12, 120] {
        let grid = Model::flat(IVec2::splat(side), |x, z| x != z).grid();
        let (from, to) = ((1, side - 3, 0), (side - 3, 1, 0));
        for mode in MODES {
            assert_eq!(grid.find_path(&query(from, to, mode, true)), Err(PathError::NoPath));
        }
        assert!(!grid.default_view().line_of_sight(point(from), point(to)));
        assert_eq!(
            grid.default_view().separation(point(from), point(to)).unwrap().barrier,
            Barrier::Gap
        );
    }
}

#[test]
fn fast_and_exact_search_agree_across_awkward_tiles() {
    let model = Model::flat(IVec2::new(137, 153), |x, z| {
        let has_a_door_at_a_tile_corner = x == 63 && z != 31;
        let splits_a_tile = z == 80 && x > 63 && x != 136;
        let seals_a_corner = (x == 20 && z >= 120) || (z == 120 && x <= 20);
        !(has_a_door_at_a_tile_corner || splits_a_tile || seals_a_corner)
    });
    let (grid, nodes, mut random) = (model.grid(), model.nodes(), fastrand::Rng::with_seed(21));
    let mut unreachable = 0;
    for round in 0..1000 {
        let [from, to] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
        let to = if round % 10 == 0 { (136, 152, 0) } else { to };
        match [(SearchMode::Exact, false), (SearchMode::Fast, true)]
            .map(|(mode, smooth)| grid.find_path(&query(from, to, mode, smooth)))
        {
            [Ok(exact), Ok(fast)] => {
                assert!(fast.length() <= 1.1 * exact.length(), "{fast:?} against {exact:?}")
            }
            [Err(PathError::NoPath), Err(PathError::NoPath)] => unreachable += 1,
            other => panic!("{other:?}"),
        }
    }
    assert!((20..200).contains(&unreachable), "{unreachable}");
}

#[test]
fn four_directions_keep_to_the_axes() {
    let mut model = Model::flat(IVec2::splat(100), |x, z| x != 50 || z > 90);
    model.profile.directions = Directions::Four;
    for mode in MODES {
        let path = model.grid().find_path(&query((0, 0, 0), (99, 3, 0), mode, false)).unwrap();
        assert!(path.points().windows(2).all(|leg| leg[0].x == leg[1].x || leg[0].z == leg[1].z));
        assert!(mode != SearchMode::Exact || path.length() == 99.0 + 91.0 + 88.0);
    }
}

#[test]
fn a_search_at_its_limit_fails_or_leads_part_of_the_way() {
    let grid =
        Model::flat(IVec2::new(400, 20), |x, z| x % 4 != 3 || z == [0, 19][x as usize / 4 % 2])
            .grid();
    for mode in MODES {
        let whole = query((0, 0, 0), (398, 0, 0), mode, true);
        assert!(!grid.find_path(&whole).unwrap().is_partial());
        let limited = whole.with_max_expanded(20);
        assert_eq!(grid.find_path(&limited), Err(PathError::LimitReached));
        let part = grid.find_path(&limited.with_partial(true)).unwrap();
        assert!(
            part.is_partial() && (5.0..300.0).contains(&part.end().x),
            "{mode:?}: {}",
            part.end()
        );
    }
}

#[test]
fn the_read_api_is_enough_for_a_search_of_ones_own() {
    let mut model = Model::flat(IVec2::splat(40), |x, z| x != 20 || z > 30);
    model.zones.insert(0, (point((10, 20, 0)), 6.13, 3.0));
    model.links.insert(0, ((5, 35, 0), (35, 35, 0), false, 2.0));
    let grid = model.grid();
    let view = grid.default_view();
    let mut costs =
        std::collections::HashMap::from([(view.cell_at(point((0, 0, 0))).unwrap(), 0.0_f32)]);
    let mut open: std::collections::VecDeque<Cell> = costs.keys().copied().collect();
    while let Some(cell) = open.pop_front() {
        for (next, step) in view.neighbors(cell) {
            if costs.get(&next).is_none_or(|known| costs[&cell] + step < known - 1e-4) {
                costs.insert(next, costs[&cell] + step);
                open.push_back(next);
            }
        }
    }
    for (node, cost) in model.dijkstra((0, 0, 0)) {
        assert!(
            (costs[&view.cell_at(point(node)).unwrap()] - cost as f32).abs() < 1e-2,
            "{node:?}"
        );
    }
}

#[test]
fn a_tower_of_ten_storeys_has_the_best_paths_through_edits_of_any_of_them() {
    let (mut model, mut random) = (Model::default(), fastrand::Rng::with_seed(4));
    for (x, z) in (0..70).flat_map(|x| (0..5).map(move |z| (x, z))) {
        // The last row is stairs, which start and end on a storey.
        let rise = if z == 4 { 3 * (x - 40).clamp(0, 10) } else { 0 };
        model.columns.insert((x, z), (0..10).map(|storey| (30 * storey + rise, 0)).collect());
    }
    let (mut grid, mut found) = (model.grid(), 0);
    for round in 0..24 {
        let (before, first, height) = (model.clone(), random.i32(0..66), 30 * random.i32(0..10));
        let center = point((first, 2, height));
        match round % 4 {
            0 => _ = model.zones.insert(random.u64(..3), (center, 2.2, 4.0)),
            1 => _ = model.zones.insert(random.u64(..3), (center, 1.2, 0.5)),
            _ => {
                for column in (first..first + 4).flat_map(|x| (0..3).map(move |z| (x, z))) {
                    model.columns.get_mut(&column).unwrap().retain(|floor| floor.0 != height);
                }
            }
        }
        grid = model.applied_to(&grid, &before).commit().grid;
        let nodes = model.nodes();
        let from = nodes[random.usize(..nodes.len())];
        let best = model.dijkstra(from);
        for to in (0..10).map(|_| nodes[random.usize(..nodes.len())]) {
            let [exact, fast] = [SearchMode::Exact, SearchMode::Fast]
                .map(|mode| grid.find_path(&query(from, to, mode, false)).ok());
            assert_eq!(
                [exact.is_some(), fast.is_some()],
                [best.contains_key(&to); 2],
                "{from:?} to {to:?}"
            );
            if let Some(exact) = exact {
                assert!((f64::from(exact.cost()) - best[&to]).abs() < 0.01, "{from:?} to {to:?}");
                found += 1;
            }
        }
    }
    assert!(found > 200);
}
