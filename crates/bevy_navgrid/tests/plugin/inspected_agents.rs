//! The inspector's page of agents, driven by clicks.

use egui_kittest::kittest::Queryable;

use crate::{inspector::*, support::*};

fn agents_desk(build: impl FnOnce(&mut Game)) -> Desk {
    desk(NavGridInspector::default().with_tab(InspectorTab::Agents), build)
}

fn named(desk: &mut Desk, name: &'static str, from: Vec3, to: Vec3) -> Entity {
    let agent = desk.state_mut().agent(from, to);
    desk.state_mut().entity(agent).insert(Name::new(name));
    agent
}

#[derive(Resource)]
struct LookedAt(Entity);

#[test]
fn an_agent_is_picked_by_its_state_and_then_read_edited_and_stopped() {
    let mut desk = agents_desk(|game| {
        game.add_observer(|look: On<LookAtAgent>, mut commands: Commands| {
            commands.insert_resource(LookedAt(look.entity))
        });
    });
    let (runner, sitter) =
        (named(&mut desk, "Runner", A, B), named(&mut desk, "Sitter", A + Vec3::Z, A + Vec3::Z));
    desk.run_steps(5);
    click(&mut desk, "Arrived (1)");
    assert!(desk.query_by_label_contains("Runner").is_none());
    click(&mut desk, &format!("Sitter ({sitter})"));
    desk.get_by_label("Arrived: it is within range of its target.");
    desk.get_by_label_contains("s ago it arrived");

    // It is among the neighbours.
    click(&mut desk, &format!("Runner ({runner})"));
    desk.run_steps(20);
    desk.get_by_label_contains(" m to go.");
    desk.get_by_label("Velocity: 3.00 m/s (3.0, 0.0, 0.0)");
    click(&mut desk, "Look at it");
    assert_eq!(desk.state().world().resource::<LookedAt>().0, runner);
    click(&mut desk, "Fields");
    desk.run_steps(10);
    enter(&mut desk, "Speed", "1.5");
    assert_eq!(desk.state().get::<NavAgent>(runner).speed, 1.5);
    desk.get_by_label_contains("Wanted: 1.50 m/s");
    click(&mut desk, "Drop the target");
    desk.get_by_label("Idle: it has no target.");
}

#[test]
fn a_pause_holds_every_kind_of_agent_and_a_step_is_one_frame() {
    let mut desk = agents_desk(|_| {});
    let agents = [Movement::Transform, Movement::Velocity].map(|movement| {
        let lane = Vec3::Z * 4.0 * f32::from(movement == Movement::Velocity);
        let agent = desk.state_mut().agent(A + lane, B + lane);
        desk.state_mut().get_mut::<NavAgent>(agent).movement = movement;
        if movement == Movement::Velocity {
            desk.state_mut().entity(agent).insert(Driven);
        }
        agent
    });
    let places = |desk: &Desk| agents.map(|agent| desk.state().position(agent));
    desk.run_steps(40);
    click(&mut desk, "Pause all agents");
    let paused = places(&desk);
    desk.run_steps(20);
    assert_eq!(places(&desk), paused);
    click(&mut desk, "Step");
    desk.run_steps(5);
    for (now, before) in places(&desk).into_iter().zip(paused) {
        assert_near(now.distance(before), 3.0 / 60.0, 1e-3);
    }
    click(&mut desk, "Pause all agents");
    desk.state_mut()
        .run_until(600, |game| agents.iter().all(|agent| game.events(*agent) == [Seen::Arrived]));
}

#[test]
fn one_in_a_queue_is_told_the_door_and_how_many_are_ahead() {
    let mut desk = agents_desk(|game| {
        let gate = vault(game);
        game.entity(gate).insert(NavGate::default().with_patience(100.0));
    });
    let queue = [2.0, 3.5, 5.0, 6.5].map(|metres| desk.state_mut().agent(at(-metres, 0.0), B));
    desk.state_mut().run(240);
    let game = desk.state_mut();
    let last = queue
        .into_iter()
        .max_by(|a, b| game.position(*a).length().total_cmp(&game.position(*b).length()));
    game.world_mut().resource_mut::<NavGridDebug>().agent = last;
    desk.run_steps(2);
    desk.get_by_label_contains("it waits its turn at Vault door");
    desk.get_by_label_contains(", 3 ahead.");
}

#[test]
fn one_who_merges_with_others_before_a_door_is_told_so() {
    let mut desk = agents_desk(|game| game.divide(&[(0.0, 1.4)]));
    let row = [-1.0, 0.0, 1.0].map(|z| desk.state_mut().agent(at(-4.0, z), at(8.0, 2.0 * z)));
    desk.state_mut().run_until(120, |game| game.position(row[1]).x > -2.5);
    desk.state_mut().world_mut().resource_mut::<NavGridDebug>().agent = Some(row[0]);
    desk.run_steps(2);
    desk.get_by_label_contains("it takes its turn at a narrow place");
    desk.state_mut().run_until(300, |game| game.position(row[0]).x > 2.0);
    desk.run_steps(2);
    assert!(desk.query_by_label_contains("narrow place").is_none());
}

#[test]
fn one_whose_side_draws_back_for_a_crowd_is_told_so() {
    let mut desk = agents_desk(|game| {
        // A hall 2.2 m wide, with two bends.
        for side in [-1.0, 1.0] {
            game.spawn(standing(at(0.0, side * 7.1), Vec3::new(8.0, 2.5, 5.8)));
            game.spawn(standing(at(side * 2.55, side * 1.1), Vec3::new(2.9, 2.5, 6.2)));
        }
    });
    let places = (0..28).map(|nth| at(5.2 + 1.1 * (nth / 7) as f32, 1.1 * (nth % 7 - 3) as f32));
    let agents = Vec::from_iter(
        places.flat_map(|place| [place, -place]).map(|from| desk.state_mut().agent(from, -from)),
    );
    let mut ebbing = agents.iter().cycle().take(240).filter(|agent| {
        desk.state_mut().run(8);
        desk.state_mut().world_mut().resource_mut::<NavGridDebug>().agent = Some(**agent);
        desk.run_steps(2);
        desk.query_by_label_contains("draw back, to let a crowd by").is_some()
    });
    assert!(ebbing.next().is_some());
}

#[test]
fn an_agent_that_turns_back_from_a_jam_says_so() {
    let mut desk = agents_desk(lay_catwalk);
    let climber = desk.state_mut().agent(at(-8.0, 0.0), at(10.0, -2.0));
    // Any sooner, and the climber would wait below for its turn.
    desk.state_mut().run_until(600, |game| game.position(climber).x > -5.0);
    desk.state_mut().agent(Vec3::new(4.0, 2.5, 0.0), at(-10.0, 2.0));
    desk.state_mut().world_mut().resource_mut::<NavGridDebug>().agent = Some(climber);
    assert!((0..60).any(|_| {
        desk.state_mut().run(15);
        desk.run_steps(2);
        desk.query_by_label_contains("given up on a jam").is_some()
    }));
}

#[test]
fn an_agent_that_is_crammed_into_a_closet_says_so() {
    let mut desk = agents_desk(|game| {
        for side in [-1.0, 1.0] {
            game.spawn(standing(at(0.0, side * 1.35), Vec3::new(3.7, 2.5, 1.0)));
            game.spawn(standing(at(0.95, side * 0.85), Vec3::new(0.2, 2.5, 0.4)));
        }
        game.spawn(standing(at(-1.35, 0.0), Vec3::new(1.0, 2.5, 3.7)));
    });
    let places = (0..12).map(|nth| at((nth / 3) as f32 - 1.5, (nth % 3 - 1) as f32));
    let agents = Vec::from_iter(
        places.map(|place| desk.state_mut().agent(place * 0.25, place * 1.2 + Vec3::X * 6.0)),
    );
    assert!(agents.iter().cycle().take(90).any(|agent| {
        desk.state_mut().run(8);
        desk.state_mut().world_mut().resource_mut::<NavGridDebug>().agent = Some(*agent);
        desk.run_steps(2);
        desk.query_by_label_contains("no room to part").is_some()
    }));
}
