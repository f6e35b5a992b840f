//! Filters on agents and requests: keys, factions and costs.

use crate::support::*;

fn key(name: &str) -> NavFilter {
    NavFilter::default().with_key(name)
}

/// A red door straight ahead, and an open way round at z = 8.
fn vault(settings: NavGridSettings) -> (Game, Entity) {
    let mut game = Game::with(settings).at_hertz(20.0).with_tidy_doormen();
    game.divide(&[(0.0, 1.4), (8.0, 1.4)]);
    let gate = game.door(NavGate::locked("red"), Vec3::ZERO, 1.4, Opening::Slides);
    game.settle();
    (game, gate)
}

impl Game {
    fn holder(&mut self, filter: NavFilter, from: Vec3, to: Vec3) -> Entity {
        self.spawn((
            NavAgent::default().with_filter(filter),
            Transform::from_translation(from),
            NavTarget::point(to),
        ))
    }

    /// The z at which an agent crosses the wall, on its way to its target.
    fn crosses_at(&mut self, agent: Entity) -> f32 {
        crossing(&self.walk(agent, 3000))
    }
}

#[test]
fn only_a_holder_takes_a_locked_door_on_one_thread_or_many() {
    for settings in [settings(), NavGridSettings::default()] {
        let (mut game, _) = vault(settings);
        for (filter, z) in [(key("blue"), 7.7), (key("red"), 0.0)] {
            let agent = game.holder(filter, A, B);
            assert_near(game.crosses_at(agent), z, 0.4);
            assert_eq!(game.events(agent).len(), if z == 0.0 { 3 } else { 1 });
            game.entity(agent).despawn();
        }
    }
}

#[test]
fn one_without_the_key_passes_while_the_door_stands_open_and_asks_for_nothing() {
    let (mut game, gate) = vault(settings());
    game.entity(gate).insert(Opens);
    game.run(40);
    let agent = game.agent(A, B);
    assert_near(game.crosses_at(agent), 0.0, 0.4);
    assert_eq!(game.events(agent), [Seen::Arrived]);

    game.entity(agent).insert(NavTarget::point(A));
    game.run_until(400, |game| game.position(agent).x < 2.5);
    game.entity(gate).remove::<Opens>();
    let trail = game.walk(agent, 900);
    assert_near(crossing(&trail), 7.7, 0.4);
}

#[test]
fn a_new_cost_for_an_area_soon_turns_an_agent_that_cruises_over_open_ground() {
    let mut game = Game::empty(settings());
    game.spawn(slab(Vec3::ZERO, Vec2::new(60.0, 20.0)));
    game.spawn((slab(Vec3::X * 15.0, Vec2::splat(8.0)), NavArea::new("grass")));
    game.settle();
    for nth in 0..6 {
        let agent = game.holder(default(), at(-28.0, 0.0), at(28.0, 0.0));
        game.run(90 + 17 * nth);
        assert_eq!(game.get::<NavMotion>(agent).corners().count(), 1);
        // No other agent has had this filter, so its graph has yet to be made.
        game.get_mut::<NavAgent>(agent).filter =
            NavFilter::default().with_area_cost("grass", 9.0 + nth as f32);
        game.run_until(30, |game| game.get::<NavMotion>(agent).corners().count() > 1);
        game.entity(agent).despawn();
    }
}

#[test]
fn a_key_gained_or_lost_replans_those_that_it_affects_and_nobody_else() {
    // Each change is made while the agent walks, with how many requests it may cost.
    type Change = fn(&mut Game, Entity, Entity);
    let changes: [(&str, Change, u64, f32); 7] = [
        ("", |game, agent, _| game.get_mut::<NavAgent>(agent).filter = key("red"), 1, 0.0),
        ("", |game, agent, _| game.get_mut::<NavAgent>(agent).filter = key("blue"), 0, 7.7),
        ("red", |game, agent, _| game.get_mut::<NavAgent>(agent).filter = default(), 1, 7.7),
        (
            "red",
            |game, agent, _| game.get_mut::<NavAgent>(agent).filter = key("red").with_key("blue"),
            0,
            0.0,
        ),
        ("red", |game, _, gate| _ = game.entity(gate).insert(NavGate::locked("blue")), 1, 7.7),
        ("blue", |game, _, gate| game.get_mut::<NavGate>(gate).key = Some("blue".into()), 1, 0.0),
        ("green", |game, _, gate| game.get_mut::<NavGate>(gate).key = Some("blue".into()), 0, 7.7),
    ];
    for (nth, (held, change, requests, z)) in changes.into_iter().enumerate() {
        let (mut game, gate) = vault(settings());
        let agent = game.holder(if held.is_empty() { default() } else { key(held) }, A, B);
        // The door would be a shortcut for this one, so any change there might make it ask again.
        let other = game.holder(key("yellow"), at(2.0, -9.0), at(-2.0, -9.0));
        game.run(7);
        let before = game.stats().requests;
        change(&mut game, agent, gate);
        for _ in 0..19 {
            game.step();
            assert!(
                game.velocity(agent).length() > 0.5 && game.velocity(other).length() > 2.0,
                "change {nth}"
            );
        }
        assert_eq!(game.stats().requests - before, requests, "change {nth}");
        game.entity(other).despawn();
        assert_near(game.crosses_at(agent), z, 0.4);
    }
}

#[test]
fn a_zone_spares_its_faction_and_a_link_needs_its_key() {
    let mut game = Game::new().at_hertz(20.0);
    game.spawn((
        CostZone::rectangle(Vec2::new(1.0, 30.0), Cost::Impassable).unless_key("blue team"),
        Transform::default(),
    ));
    let link = game.spawn(NavLink::two_way(at(-2.0, 6.0), at(2.0, 6.0)).with_key("climber"));
    let [blue, climber, neither] = [("blue team", -4.0), ("climber", 0.0), ("red team", 4.0)]
        .map(|(name, z)| game.holder(key(name), at(-8.0, z), at(8.0, z)));
    game.run(200);
    assert_eq!(game.events(blue), [Seen::Arrived]);
    assert_eq!(
        game.events(climber),
        [Seen::LinkReached { manual: false }, Seen::LinkCrossed, Seen::Arrived]
    );
    assert_eq!(game.events(neither), [Seen::Unreachable(PathError::NoPath)]);
    assert_eq!(game.get::<NavLinkStatus>(link).state, Some(LinkState::Connected));

    game.get_mut::<NavAgent>(neither).filter = key("blue team");
    game.walk(neither, 300);
}

#[test]
fn an_agent_has_its_own_costs_and_keeps_them_through_a_rebuild() {
    let mut game = Game::new().at_hertz(20.0);
    game.spawn((slab(Vec3::Y * 0.01, Vec2::new(6.0, 8.0)), NavArea::new("swamp")));
    let frog = game.holder(NavFilter::default().with_area_cost("swamp", 1.0), A, B);
    assert_near(game.crosses_at(frog), 0.0, 0.1);
    game.entity(frog).insert(NavTarget::point(A));
    game.settings().grid.cell_size = 0.2;
    assert_near(game.crosses_at(frog), 0.0, 0.1);
    game.entity(frog).insert(NavTarget::point(B));
    game.run(3);
    game.get_mut::<NavAgent>(frog).filter = default();
    assert!(game.crosses_at(frog).abs() > 3.9);
}

#[test]
fn a_held_path_is_blocked_by_its_own_filter() {
    let (mut game, gate) = vault(settings());
    let [red, both, plain] = [key("red"), key("red").with_key("blue"), default()]
        .map(|filter| game.spawn(PathRequest::new(A, B).with_filter(filter)));
    game.settle();
    assert_eq!(
        [red, both, plain].map(|holder| game.get::<NavPath>(holder).gates().len()),
        [1, 1, 0]
    );
    game.get_mut::<NavGate>(gate).key = Some("blue".into());
    game.settle();
    assert_eq!(
        [red, both, plain].map(|holder| game.get::<NavPath>(holder).is_blocked()),
        [true, false, false]
    );
}

#[test]
fn a_filter_is_dropped_once_nobody_has_it() {
    let (mut game, _) = vault(settings());
    game.set_frame_time(0.5);
    let sleeper = game.spawn(NavAgent::default().with_filter(key("red")));
    game.run(2);
    game.put(sleeper, A);
    game.grid().find_path(&PathQuery::new(A, B).with_filter(key("blue"))).unwrap();
    game.run(30);
    assert_eq!(
        Vec::from_iter(game.grid().snapshot().live_filters().map(|live| live.1)),
        [key("red")]
    );
    game.entity(sleeper).despawn();
    game.run(30);
    assert_eq!(game.grid().snapshot().memory_use().filters, 0);
}

#[test]
fn an_agent_whose_filter_cannot_be_used_says_why() {
    let mut game = Game::new().at_hertz(20.0);
    let agent = game.holder(NavFilter::default().with_area_cost("lava", 2.0), A, B);
    game.settle().run(3);
    game.assert_warned(agent, &["stands still", "`filter.area_costs.lava` is not listed"]);
    assert_eq!(game.state(agent), NavAgentState::Unreachable);
}
