//! A program written against release 0.2. Never edit it: if it fails, the library has broken one.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_navgrid::prelude::*;

fn app(navigation: NavGridPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, navigation))
        .insert_resource(Time::<Fixed>::from_hz(20.0))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)));
    app
}

fn run(app: &mut App, seconds: u32) {
    (0..20 * seconds).for_each(|_| app.update());
}

fn state(app: &App, agent: Entity) -> NavAgentState {
    *app.world().get(agent).unwrap()
}

fn place(app: &App, agent: Entity) -> Vec3 {
    app.world().get::<Transform>(agent).unwrap().translation
}

fn tiles(side: f32) -> NavGridPlugin {
    let grid = GridSettings::default().with_cell_size(side);
    NavGridPlugin::tile_map(
        NavGridSettings::default().with_grid(grid).with_execution(Execution::inline()),
    )
}

/// Two halls, with a doorway between them at (10, 4).
fn lay_halls(mut grid: ResMut<NavGrid>) -> Result {
    let cells = (0..180).map(|nth| IVec2::new(nth % 20, nth / 20));
    let mut open = cells.filter(|cell| cell.x != 10 || cell.y == 4);
    Ok(grid.edit(|map| open.try_for_each(|cell| map.set_cell(cell, Floor::at(0.0))))?)
}

fn obey(mut gates: Query<(&mut NavGate, &NavGateStatus)>) {
    for (mut gate, status) in &mut gates {
        gate.open = !status.users.is_empty();
    }
}

#[test]
fn a_keyholder_fetches_from_the_nearest_store_and_a_replay_matches() {
    let mut app = app(tiles(1.0).in_lockstep(FixedUpdate));
    app.add_systems(Startup, lay_halls)
        .add_systems(FixedUpdate, obey.before(NavGridSystems::Agents))
        .finish();
    let world = app.world_mut();
    world.spawn((
        NavGate::locked("red").with_size(Vec3::new(1.0, 2.0, 1.0)),
        Transform::from_xyz(10.5, 1.0, 4.5),
    ));
    let stores = world.spawn_empty().id();
    let [near, _] = [14.5, 18.5]
        .map(|x| world.spawn((Transform::from_xyz(x, 0.0, 4.5), NavGoalOf(stores))).id());
    let keyholder = NavAgent::default().with_filter(NavFilter::default().with_key("red"));
    let keyholder = (keyholder, LockstepId(1), Transform::from_xyz(2.5, 0.0, 4.5));
    let keyholder = world.spawn((keyholder, NavTarget::nearest_of(stores).within(1.0))).id();
    run(&mut app, 2);

    let saved = NavSnapshot::take(app.world());
    run(&mut app, 8);
    let first = NavSnapshot::take(app.world());
    saved.restore(app.world_mut());
    assert_eq!(state(&app, keyholder), NavAgentState::Moving);
    run(&mut app, 8);
    let again = NavSnapshot::take(app.world());
    assert_eq!((again.tick(), again.checksum()), (first.tick(), first.checksum()));
    assert_eq!(state(&app, keyholder), NavAgentState::Arrived);
    assert_eq!(app.world().get::<NavMotion>(keyholder).unwrap().chosen_goal(), Some(near));
    let view = app.world().resource::<NavGrid>().default_view();
    assert!(!view.is_reachable(Vec3::new(2.5, 0.0, 4.5), place(&app, keyholder)));
}

#[test]
fn a_squad_forms_up_in_pixels_while_a_sentry_patrols() {
    let mut app = app(tiles(32.0).with_plane(NavPlane::xy().with_units_per_metre(32.0)));
    app.add_systems(Startup, lay_halls).finish();
    let world = app.world_mut();
    let knight = || NavAgent::default().with_solid(true).with_mass(2.0);
    let squad = [48.0, 112.0, 176.0]
        .map(|y| world.spawn((knight(), Transform::from_xyz(48.0, y, 1.0))).id());
    let posts = [400.0, 560.0].map(|x| Vec3::new(x, 48.0, 0.0));
    let sentry =
        (NavAgent::default(), Transform::from_translation(posts[0]), NavPatrol::once(posts));
    let sentry = world.spawn(sentry).id();
    run(&mut app, 1);
    let goal = Vec3::new(208.0, 112.0, 0.0);
    app.world_mut().commands().queue(OrderGroup::new(squad, goal).with_formation(Formation::Line));
    app.world_mut().flush();
    run(&mut app, 6);

    for knight in squad {
        assert!(
            state(&app, knight) == NavAgentState::Arrived
                && place(&app, knight).distance(goal) < 64.0
        );
    }
    assert!(place(&app, sentry).distance(posts[1]) < 10.0);
}

#[test]
fn a_server_loads_a_saved_grid_and_makes_a_field() -> Result {
    let (mut app, mut file) = (app(tiles(1.0)), Vec::new());
    app.add_systems(Startup, lay_halls).finish();
    run(&mut app, 1);
    app.world().resource::<NavGrid>().save(&mut file)?;

    let grid = bevy_navgrid::navgrid::Grid::load(&file[..])?;
    let [west, east] = [2.5, 18.5].map(|x| Vec3::new(x, 0.0, 4.5));
    assert_eq!(grid.default_view().distance_field(&[east], 30.0)?.cost_at(west), Some(16.0));
    assert_eq!(
        grid.find_path(&PathQuery::to_any(west, [east, west + Vec3::X]))?.goal_index(),
        Some(1)
    );
    Ok(())
}

#[cfg(feature = "rapier")]
#[test]
fn a_runner_jumps_a_gap_while_a_sailor_walks_a_moving_deck() {
    use bevy_rapier3d::prelude::*;

    let grid = GridSettings::default().with_profiles([Profile::default().with_jump(2.0)]);
    let settings = NavGridSettings::default().with_grid(grid).with_execution(Execution::inline());
    let mut app = app(NavGridPlugin::new(settings));
    let sail = |mut ship: Single<&mut Transform, With<NavSpace>>| ship.translation.z += 0.2;
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default())
        .add_systems(Update, sail)
        .finish();
    let (world, slab) = (app.world_mut(), || Collider::cuboid(3.0, 0.5, 2.0));
    for x in [-3.75, 3.75] {
        world.spawn((slab(), Transform::from_xyz(x, -0.5, 0.0)));
    }
    let runner =
        (NavAgent::default(), Transform::from_xyz(-4.0, 0.0, 0.0), NavTarget::point(Vec3::X * 4.0));
    let runner = world.spawn(runner).id();
    let ship =
        world.spawn((slab(), NavSpace::default(), Transform::from_xyz(0.0, -0.5, 20.0))).id();
    let bow = NavTarget::point(Vec3::new(2.0, 0.5, 0.0)).in_space(ship);
    let sailor = world
        .spawn((NavAgent::default(), Transform::from_xyz(-2.0, 0.5, 0.0), ChildOf(ship), bow))
        .id();
    run(&mut app, 6);

    assert_eq!([runner, sailor].map(|agent| state(&app, agent)), [NavAgentState::Arrived; 2]);
    assert!(place(&app, runner).x > 3.7 && place(&app, sailor).x > 1.7);
}
