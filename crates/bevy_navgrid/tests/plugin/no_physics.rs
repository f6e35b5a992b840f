//! Tile maps and a game's own geometry. These also run with the `rapier` feature off.

use std::sync::Arc;

use bevy::ecs::system::RunSystemOnce;
use navgrid::{BodyProbe, ColliderId, DownRay, Surface};

use crate::support::*;

fn tile_map(execution: Execution) -> Game {
    let settings =
        settings_with(1.0, [Profile::default().with_radius(0.0)]).with_execution(execution);
    let mut game = Game::with_plugins(NavGridPlugin::tile_map(settings));
    paint(
        &mut game,
        (0..400).map(|index| IVec2::new(index % 20 - 10, index / 20 - 10)),
        Some(Floor::at(0.0)),
    );
    game
}

fn paint(game: &mut Game, mut columns: impl Iterator<Item = IVec2>, floor: Option<Floor>) {
    game.world_mut()
        .resource_mut::<NavGrid>()
        .edit(|map| columns.try_for_each(|column| map.set_cell(column, floor)))
        .unwrap();
}

fn across(x: i32) -> impl Iterator<Item = IVec2> {
    (-10..10).map(move |z| IVec2::new(x, z))
}

#[test]
fn the_next_query_sees_an_edit_of_a_tile_map() {
    let mut game = tile_map(Execution::default());
    assert_eq!(game.path(A, B).unwrap().cost(), 16.0);
    paint(&mut game, across(0), Some(Floor::at(0.0).with_area(Area::named("swamp"))));
    assert_near(game.path(A, B).unwrap().cost(), 18.0, 1e-3);
    paint(&mut game, across(0), Some(Floor::at(1.0)));
    assert_eq!(game.path(A, B), Err(PathError::NoPath));
}

#[test]
fn a_space_is_a_tile_map_of_its_own_that_carries_its_agents() {
    let mut game = tile_map(Execution::inline());
    let raft = game.spawn((NavSpace::default(), Transform::from_xyz(100.0, 0.0, 0.0)));
    game.step();
    let lay_planks = move |mut grids: NavGridsMut| {
        let mut planks = (-10..10).flat_map(across).filter(|cell| cell.x != 0 || cell.y < -7);
        grids
            .get_mut(raft)
            .unwrap()
            .edit(|map| planks.try_for_each(|cell| map.set_cell(cell, Floor::at(0.0))))
            .unwrap();
    };
    game.world_mut().run_system_once(lay_planks).unwrap();
    let agent = game.spawn((
        NavAgent::default(),
        Transform::from_translation(A),
        ChildOf(raft),
        NavTarget::point(B).in_space(raft),
    ));
    let mut furthest = 0.0_f32;
    game.run_until(1000, |game| {
        game.get_mut::<Transform>(raft).translation.z += 0.2;
        furthest = furthest.min(game.get::<Transform>(agent).translation.z);
        game.state(agent) == NavAgentState::Arrived
    });
    assert!(furthest < -7.0 && game.get::<Transform>(agent).translation.distance(B) < 0.2);
    assert_eq!(game.path(A, B).unwrap().cost(), 16.0);
}

#[test]
fn a_tile_map_serves_requests_and_agents() {
    for execution in [Execution::inline(), Execution::default()] {
        let mut game = tile_map(execution);
        let (asker, agent) = (game.spawn(PathRequest::new(A, B)), game.agent(A, B));
        game.settle();
        paint(&mut game, across(4).skip(2), None);
        assert!(game.walk(agent, 3000).iter().any(|point| point.z < -8.0));
        assert_eq!(game.events(asker), [Seen::Found, Seen::Blocked]);
    }
}

#[test]
fn cells_set_during_an_update_are_not_lost() {
    let mut game = tile_map(Execution::inline().with_tiles_per_frame(1));
    game.settle().spawn(CostZone::circle(9.0, 2.0));
    game.settings().grid.areas.insert("sand".into(), Cost::Times(4.0));
    for x in -7..7 {
        let revision = game.grid().revision();
        paint(&mut game, across(x).take(5), None);
        game.step();
        assert!(
            game.view().walkable_cells() == 400 - 5 * (x + 8) as u64
                && game.grid().revision() > revision
        );
    }
    assert_eq!(game.settle().view().walkable_cells(), 330);
    assert_eq!(
        (game.path(A, B).unwrap().cost(), game.grid().settings().areas["sand"]),
        (32.0, Cost::Times(4.0))
    );
}

#[test]
fn a_bad_cell_is_named_and_the_rest_of_its_batch_stays() {
    let mut game = tile_map(Execution::inline());
    let result = game.world_mut().resource_mut::<NavGrid>().edit(|map| {
        map.set_cell(IVec2::ZERO, None)?;
        map.set_cell(IVec2::ONE, Floor::at(f32::NAN))
    });
    assert_eq!(
        (result.unwrap_err().field.as_str(), game.settle().view().walkable_cells()),
        ("height", 399)
    );
}

/// A plain of 20 by 20 with one round pillar.
struct Pillar(Vec2);

impl Pillar {
    const RADIUS: f32 = 2.0;

    fn bounds(&self) -> Bounds {
        Bounds::around(at(self.0.x, self.0.y), Vec3::splat(Self::RADIUS))
    }
}

impl Geometry for Pillar {
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
        let height = if ray.position.distance(self.0) < Self::RADIUS { 5.0 } else { 0.0 };
        surfaces.extend(
            (ray.position.abs().max_element() <= 10.0)
                .then(|| Surface::new(height, Vec3::Y).with_underside(-1.0)),
        );
    }

    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        let touches = |feet: &Vec3| {
            feet.y + probe.bottom < 5.0 && feet.xz().distance(self.0) < Self::RADIUS + probe.radius
        };
        probe.feet().iter().any(touches).then_some(ColliderId(7))
    }

    fn extents(&self) -> Vec<Bounds> {
        vec![Bounds::around(Vec3::ZERO, Vec3::splat(10.0))]
    }
}

#[test]
fn a_game_can_scan_its_own_geometry() {
    let (old, new) = (Pillar(Vec2::ZERO), Pillar(Vec2::Y * 6.0));
    let changed = [old.bounds(), new.bounds()];
    let mut game = Game::with_plugins(NavGridPlugin::default().with_geometry(Arc::new(old)));
    let agent = game.agent(A, B);
    assert!(game.walk(agent, 3000).iter().all(|point| point.length() > 2.34));
    game.world_mut().resource_mut::<NavGeometry>().replace(Arc::new(new), changed);
    assert_eq!(game.settle().path(A, B).unwrap().length(), 16.0);
    assert!(game.view().cell_at(at(0.0, 6.0)).is_none());
    assert!(
        game.world_mut()
            .resource_mut::<NavGrid>()
            .edit(|_| Ok(()))
            .unwrap_err()
            .problem
            .contains("tile_map")
    );
}

#[test]
fn a_clone_that_is_put_back_restores_the_cells_and_keeps_the_zones() {
    for (execution, pause) in
        [(Execution::inline(), 0), (Execution::inline(), 3), (Execution::default(), 3)]
    {
        let mut game = tile_map(execution);
        let saved = game.settle().grid().clone();
        paint(&mut game, across(0), None);
        game.spawn(CostZone::rectangle(Vec2::new(2.0, 40.0), 3.0));
        game.run(pause);
        let edited = game.grid().revision();
        *game.world_mut().resource_mut() = saved;
        game.run(pause);
        paint(&mut game, [IVec2::new(5, 5)].into_iter(), None);
        assert_near(game.settle().path(A, B).unwrap().cost(), 20.0, 1e-3);
        assert!(game.view().walkable_cells() == 399 && game.grid().revision() > edited);
        assert!(game.log().changes.is_sorted_by_key(|change| change.revision));
    }
}

#[test]
fn one_edit_is_one_revision_and_one_message() {
    let mut game = tile_map(Execution::inline());
    let (revision, messages) = (game.settle().grid().revision(), game.log().changes.len());
    paint(&mut game, [IVec2::new(5, 5)].into_iter(), None);
    game.settle().run(5);
    assert_eq!((game.grid().revision(), game.log().changes.len()), (revision + 1, messages + 1));
}

#[test]
fn a_map_of_scattered_cells_past_the_limit_is_refused_whole() {
    let mut game = tile_map(Execution::inline());
    let mut scattered = (0..1 << 20).map(|nth| IVec2::new(nth % 1024, nth / 1024) * 512);
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    let error = grid
        .edit(|map| scattered.try_for_each(|column| map.set_cell(column, Floor::at(0.0))))
        .unwrap_err();
    assert_eq!((&*error.field, game.view().walkable_cells()), ("max_columns", 400));
}

#[test]
fn a_few_links_leave_a_search_as_narrow_as_it_was() {
    let mut game = tile_map(Execution::inline());
    let (mut random, side) = (fastrand::Rng::with_seed(3), 0..300);
    let all = side.clone().flat_map(|x| side.clone().map(move |z| IVec2::new(x, z)));
    paint(&mut game, all, Some(Floor::at(0.0)));
    let mut anywhere = || IVec2::new(random.i32(5..295), random.i32(5..295));
    paint(&mut game, (0..800).map(|_| anywhere()), None);
    let query = PathQuery::new(at(2.0, 100.0), at(297.0, 180.0))
        .with_mode(SearchMode::Exact)
        .with_smooth(false);
    let plain = game.settle().view().search(&query).expanded;
    for start in (0..5).map(|_| anywhere().as_vec2()).map(|start| at(start.x + 0.5, start.y + 0.5))
    {
        game.spawn(NavLink::two_way(start, start + at(12.0, 5.0)));
    }
    let linked = game.settle().view().search(&query).expanded;
    assert!(linked <= 3 * plain, "{linked} against {plain}");
}

#[test]
fn a_loaded_map_keeps_its_own_areas_and_an_edit_made_at_once() {
    let cells = GridSettings::default().with_cell_size(1.0);
    let map = |grid| Game::with_plugins(NavGridPlugin::tile_map(settings().with_grid(grid)));
    let (mut saver, mut bytes) =
        (map(cells.clone().with_area("lava", Cost::Impassable)), Vec::new());
    let floor = |x| Floor::at(0.0).with_area(Area::named(if x == 10 { "lava" } else { "grass" }));
    let mut grid = saver.world_mut().resource_mut::<NavGrid>();
    grid.edit(|map| (0..30).try_for_each(|x| map.set_cell(IVec2::new(x, 0), floor(x)))).unwrap();
    saver.settle().grid().save(&mut bytes).unwrap();

    let mut game = map(cells);
    game.insert_resource(NavGrid::load(&bytes[..]).unwrap());
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    grid.edit(|map| map.set_cell(IVec2::new(20, 0), None)).unwrap();
    let view = game.settle().view();
    let ways = [(5.5, 15.5), (12.5, 18.5), (15.5, 25.5)];
    assert_eq!(ways.map(|(a, b)| view.is_reachable(at(a, 0.5), at(b, 0.5))), [false, true, false]);
}
