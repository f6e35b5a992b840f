//! Agents that are saved, cloned or put back to an earlier state.

use bevy::{
    ecs::{entity::EntityHashMap, relationship::RelationshipHookMode},
    reflect::serde::{ReflectDeserializer, ReflectSerializer},
};
use serde::de::DeserializeSeed;

use crate::support::*;

type Saved = Vec<(Entity, Vec<String>)>;

/// Each reflected component as RON, as a scene does it.
pub fn save(game: &Game, entities: &[Entity]) -> Saved {
    let (world, registry) = (game.world(), game.world().resource::<AppTypeRegistry>().read());
    let texts = |entity: &Entity| {
        let components =
            registry.iter_with_data::<ReflectComponent>().filter(|(registration, _)| {
                let path = registration.type_info().type_path();
                path.starts_with("bevy_navgrid") || path == Transform::type_path()
            });
        let values =
            components.filter_map(|(_, component)| component.reflect(world.entity(*entity)));
        let text = |value: &dyn Reflect| {
            ron::to_string(&ReflectSerializer::new(value.as_partial_reflect(), &registry)).unwrap()
        };
        (*entity, values.map(text).collect())
    };
    entities.iter().map(texts).collect()
}

pub fn load(game: &mut Game, saved: &Saved, map: &mut EntityHashMap<Entity>) {
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    for (entity, _) in saved {
        map.entry(*entity).or_insert_with(|| game.spawn(()));
    }
    for (entity, text) in
        saved.iter().flat_map(|(entity, texts)| texts.iter().map(move |text| (entity, text)))
    {
        let value = ReflectDeserializer::new(&registry)
            .deserialize(&mut ron::Deserializer::from_str(text).unwrap())
            .unwrap();
        let component = registry.get_type_data::<ReflectComponent>(
            value.get_represented_type_info().unwrap().type_id(),
        );
        component.unwrap().apply_or_insert_mapped(
            &mut game.entity(map[entity]),
            &*value,
            &registry,
            map,
            RelationshipHookMode::Run,
        );
    }
}

fn game_with_a_wall() -> Game {
    let mut game = Game::new();
    game.divide(&[]);
    game.register_type::<Transform>();
    game
}

#[test]
fn a_world_saved_at_any_moment_walks_on_in_a_new_one() {
    // Waiting for a path, walking, on the link, and arrived.
    for frames in [1, 30, 85, 260] {
        let mut game = game_with_a_wall();
        let link = game.spawn(NavLink::two_way(at(-1.0, 0.0), at(1.0, 0.0)));
        let prey = game.spawn(Transform::from_translation(at(5.0, 0.0)));
        let asker = game.spawn(PathRequest::new(A, B));
        let agent =
            game.settle().sent(Way::Transform, at(-4.0, 0.0), NavTarget::entity(prey).within(1.0));
        let guard = game.spawn((
            NavAgent::default(),
            Transform::from_translation(at(-5.0, 5.0)),
            NavPatrol::once([at(-6.0, 5.0), at(-6.0, 9.0)]),
        ));
        game.run(frames);
        let (mut new, mut map) = (game_with_a_wall(), EntityHashMap::new());
        (0..7).for_each(|_| _ = new.spawn(()));
        load(&mut new, &save(&game, &[link, prey, asker, agent, guard]), &mut map);
        new.run(260);
        let events = |entity: Entity| [game.events(entity), new.events(map[&entity])].concat();
        assert_eq!(
            events(agent),
            [Seen::LinkReached { manual: false }, Seen::LinkCrossed, Seen::Arrived],
            "{frames}"
        );
        assert_eq!(
            events(guard),
            [Seen::PatrolPoint(0), Seen::PatrolPoint(1), Seen::Arrived],
            "{frames}"
        );
        assert_near(new.position(map[&agent]).x, 4.0, 0.15);
        assert_eq!(new.get::<NavPath>(map[&asker]).end(), B);
    }
}

#[test]
fn a_path_that_is_loaded_where_there_is_no_ground_is_blocked() {
    let mut game = Game::new();
    let asker = game.spawn(PathRequest::new(A, B));
    game.settle().entity(asker).remove::<PathRequest>();
    let (mut new, mut map) = (Game::empty(settings()), EntityHashMap::new());
    load(&mut new, &save(&game, &[asker]), &mut map);
    new.spawn(slab(at(60.0, 0.0), Vec2::splat(5.0)));
    assert!(new.settle().get::<NavPath>(map[&asker]).is_blocked());
}

#[test]
fn an_agent_that_is_cloned_or_put_back_while_it_waits_gets_its_path() {
    let mut game = Game::new();
    let agent = game.settle().agent(A, B);
    game.step();
    assert_eq!(game.state(agent), NavAgentState::Waiting);
    let (waiting, clone) =
        (game.get::<NavMotion>(agent).clone(), game.entity(agent).clone_and_spawn());
    game.entity(clone).insert(Transform::from_translation(A + Vec3::Z * 0.9));
    game.run(5);
    game.entity(agent).insert((waiting, Transform::from_translation(A)));
    game.run(60);
    assert!([agent, clone].iter().all(|agent| game.position(*agent).x > -6.0));
}

#[test]
fn a_cloned_squad_follows_its_own_leader() {
    let mut game = Game::new();
    let squad = game.spawn(Transform::default());
    let leader = game.spawn((NavAgent::default(), ChildOf(squad)));
    game.spawn((
        NavAgent::default(),
        Transform::from_xyz(-3.0, 0.0, 0.0),
        NavTarget::entity(leader).within(1.5),
        ChildOf(squad),
    ));
    game.run(10);
    let copy =
        game.entity(squad).clone_and_spawn_with_opt_out(|cloner| _ = cloner.linked_cloning(true));
    game.move_to(copy, at(0.0, 5.0));
    let members = game.get::<Children>(copy).to_vec();
    game.entity(members[0]).insert(NavTarget::point(at(6.0, 5.0)));
    game.run(240);
    assert_eq!(game.get::<NavTarget>(members[1]).goal, Goal::Entity(members[0]));
    assert!(game.position(members[1]).distance(at(6.0, 0.0)) < 1.7);
}

/// Games have this text in their files.
#[test]
fn a_saved_motion_stays_readable() {
    let text = "(walker:(feet:(-4.0,0.0,0.0),velocity:(3.0,0.0,0.0),goal:Some((8.0,0.0,0.0)),\
                has_arrived:false,crossing:None))";
    let motion: NavMotion = ron::from_str(text).unwrap();
    assert_eq!(ron::to_string(&motion).unwrap(), text);
}
