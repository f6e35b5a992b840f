//! A program written against release 0.1. Never edit it: if it fails, the library has broken one.

mod tool {
    use bevy_navgrid::navgrid::{
        ChangeLog, Cost, Crowd, Floor, Footprint, Gait, Grid, GridSettings, Link, LinkId,
        PathError, PathQuery, SearchMode, Situation, WalkEvent, WalkState, Walker, Zone, ZoneId,
        glam::{IVec2, Vec3},
    };

    type Outcome = Result<(), Box<dyn std::error::Error>>;

    const WEST: Vec3 = Vec3::new(1.5, 0.0, 4.5);
    const EAST: Vec3 = Vec3::new(18.5, 0.0, 4.5);

    fn hall() -> Result<Grid, Box<dyn std::error::Error>> {
        let mut edit = Grid::new(GridSettings::default().with_cell_size(1.0))?.edit();
        for x in 0..20 {
            for z in 0..9 {
                edit.set_cell(IVec2::new(x, z), Floor::at(0.0))?;
            }
        }
        Ok(edit.commit().grid)
    }

    #[test]
    fn a_tool_edits_a_grid_and_asks_it() -> Outcome {
        let (open, query) = (hall()?, PathQuery::new(WEST, EAST).with_mode(SearchMode::Exact));
        let path = open.find_path(&query)?;
        assert_eq!((path.points(), path.length()), (&[WEST, EAST][..], 17.0));
        let view = open.default_view();
        assert!(view.line_of_sight(WEST, EAST) && view.is_reachable(WEST, EAST));
        assert_eq!(view.neighbors(view.cell_at(WEST).ok_or("no cell")?).count(), 8);

        let mut edit = open.edit();
        let wall = Zone::new(WEST.midpoint(EAST), Footprint::Circle(6.0), Cost::Impassable);
        edit.set_zone(ZoneId(0), wall)?;
        let shut = edit.commit().grid;
        assert_eq!(shut.find_path(&query), Err(PathError::NoPath));
        assert!(shut.find_path(&query.clone().with_partial(true))?.is_partial());
        assert!(!shut.default_view().is_path_open(&path) && view.is_path_open(&path));

        let mut edit = shut.edit();
        edit.set_link(LinkId(7), Link::one_way(WEST + Vec3::X, EAST - Vec3::X))?;
        assert_eq!(edit.into_work().finish().grid.find_path(&query)?.links()[0].id, LinkId(7));
        Ok(())
    }

    #[test]
    fn a_server_walks_two_bodies_past_each_other_and_round_a_third() -> Outcome {
        let (grid, changes, mut crowd) = (hall()?, ChangeLog::default(), Crowd::default());
        let mut bodies = [(WEST, EAST), (EAST, WEST)]
            .map(|(feet, goal)| (Walker::default(), feet, PathQuery::new(feet, goal)));
        let (bystander, mut arrivals) = (Vec3::new(5.0, 0.0, 4.6), 0);
        for _ in 0..900 {
            let gait = Gait::default().with_speed(4.0);
            let now = Situation::new(grid.default_view(), &changes, gait, 1.0 / 60.0);
            crowd.clear();
            crowd.add_bystander(bystander, Vec3::ZERO, 0.4, 1.8);
            for (walker, feet, goal) in &mut bodies {
                walker.think(&now, *feet, Some(goal));
                if let Some(query) = walker.take_query() {
                    walker.deliver(grid.find_path(&query));
                }
                walker.join(&now, &mut crowd);
            }
            crowd.sort();
            for (walker, feet, _) in &mut bodies {
                *feet = walker.step(&now, &crowd);
                arrivals += walker.take_events().filter(|it| *it == WalkEvent::Arrived).count();
                assert!(feet.distance(bystander) > 0.7);
            }
            assert!(bodies[0].1.distance(bodies[1].1) > 0.7);
        }
        assert_eq!(arrivals, 2);
        for (walker, feet, goal) in &bodies {
            assert_eq!((walker.state(), walker.failure()), (WalkState::Arrived, None));
            assert!(feet.distance(goal.goal) < 0.3);
        }
        Ok(())
    }
}

#[cfg(feature = "rapier")]
mod game {
    use std::time::Duration;

    use bevy::{prelude::*, time::TimeUpdateStrategy};
    use bevy_navgrid::prelude::*;
    use bevy_rapier3d::prelude::*;

    const WEST: Vec3 = Vec3::new(-8.0, 0.0, 0.0);
    const EAST: Vec3 = Vec3::new(8.0, 0.0, 0.0);

    #[derive(Resource, Default)]
    struct Heard(Vec<&'static str>);

    fn set_up(mut commands: Commands) {
        commands.spawn((Collider::cuboid(10.0, 0.1, 10.0), Transform::from_xyz(0.0, -0.1, 0.0)));
        commands.spawn((
            Collider::cuboid(1.0, 1.0, 1.0),
            Transform::from_xyz(0.0, 1.0, 0.0),
            RigidBody::KinematicPositionBased,
            DynamicObstacle::default(),
        ));
        commands.spawn((CostZone::circle(2.0, 3.0), Transform::from_xyz(0.0, 0.0, 3.0)));
        commands.spawn(PathRequest::new(WEST, EAST).with_priority(Priority::High)).observe(
            |found: On<PathFound>, paths: Query<&NavPath>, mut heard: ResMut<Heard>| {
                let path = paths.get(found.entity).unwrap();
                assert!(path.length() > 16.0 && path.points().iter().all(|point| point.z < 0.5));
                heard.0.push("found");
            },
        );
        commands.spawn(PathRequest::new(WEST, EAST * 5.0).with_profile("ogre")).observe(
            |failed: On<PathFailed>, mut heard: ResMut<Heard>| {
                assert!(!failed.error.to_string().is_empty());
                heard.0.push("failed");
            },
        );
        let agent = NavAgent::default().with_speed(4.0);
        commands
            .spawn((agent, Transform::from_translation(WEST), NavTarget::point(EAST)))
            .observe(|_: On<Arrived>, mut heard: ResMut<Heard>| heard.0.push("arrived"));
    }

    #[test]
    fn a_game_scans_its_level_asks_for_paths_and_walks_an_agent() {
        let ogre = Profile::new("ogre").with_radius(1.0).with_height(3.0);
        let settings = NavGridSettings::default()
            .with_grid(GridSettings::default().with_profiles([Profile::default(), ogre]))
            .with_execution(Execution::inline());
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin))
            .add_plugins(RapierPhysicsPlugin::<NoUserData>::default())
            .add_plugins(NavGridPlugin::new(settings))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
            .init_resource::<Heard>()
            .add_systems(Startup, set_up)
            .finish();
        for _ in 0..450 {
            app.update();
        }

        let world = app.world_mut();
        world.resource_mut::<Heard>().0.sort_unstable();
        assert_eq!(world.resource::<Heard>().0, ["arrived", "failed", "found"]);
        let (state, body) = world.query::<(&NavAgentState, &Transform)>().single(world).unwrap();
        assert!(*state == NavAgentState::Arrived && body.translation.distance(EAST) < 0.3);
        assert!(world.resource::<NavGridStatus>().settled);
        let view = world.resource::<NavGrid>().view("ogre").unwrap();
        assert!(view.is_reachable(WEST, EAST) && !view.line_of_sight(WEST, EAST));
    }
}
