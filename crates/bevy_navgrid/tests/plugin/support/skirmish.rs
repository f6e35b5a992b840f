//! A game for peers to play. It uses every feature, and its inputs follow from a seed and the tick.

use std::{collections::BTreeMap, hash::BuildHasher, time::Duration};

use bevy::{
    ecs::{entity_disabling::Disabled, schedule::ScheduleLabel},
    platform::hash::FixedHasher,
};
use fastrand::Rng;

use super::*;

pub const HERTZ: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terrain {
    Tiles,
    #[cfg(any(feature = "rapier", feature = "avian"))]
    Colliders,
}

/// What all peers call an entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(pub u64);

/// The game's own state, apart from its entities' places.
#[derive(Resource, Clone, Debug)]
pub struct Script {
    pub seed: u64,
    pub terrain: Terrain,
    pub agents: u64,
    pub tick: u64,
    /// A hash of every event so far, in order.
    pub story: u64,
    /// Completes a spawn, and despawns so that it can be undone.
    pub on_spawn: fn(&mut EntityWorldMut),
    pub despawn: fn(&mut World, Entity),
}

/// What was seen at the end of a tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub places: Vec<(u64, Transform, NavAgentState)>,
    pub story: u64,
    pub checksum: u64,
}

/// By tick, each time that it was played.
#[derive(Resource, Default)]
pub struct Film(pub BTreeMap<u64, Vec<(Frame, NavSnapshot)>>);

const GATES: u64 = 1000;
const FERRY: u64 = 1010;
const SET: u64 = 1020;
const PLAYER: u64 = 1030;
const ASKERS: u64 = 1100;
const FIXTURES: u64 = 1200;
/// And the tick in which it was made.
const BUILT: u64 = 2000;

impl Script {
    pub fn new(seed: u64, terrain: Terrain, agents: u64) -> Self {
        let despawn = |world: &mut World, entity: Entity| {
            _ = world.entity_mut(entity).remove::<(NavAgent, CostZone, NavLink)>().insert(Disabled)
        };
        Self { seed, terrain, agents, tick: 0, story: 0, on_spawn: |_| {}, despawn }
    }

    /// The budgets are small, so that scans and searches are under way in most ticks.
    pub fn plugin(&self, schedule: impl ScheduleLabel) -> NavGridPlugin {
        let execution = Execution::default().with_tiles_per_frame(2).with_nodes_per_frame(600);
        let mut settings = settings_with(0.5, [Profile::default()]).with_execution(execution);
        settings.grid.areas.insert("mud".into(), 2.0.into());
        let plugin = match self.terrain {
            Terrain::Tiles => NavGridPlugin::tile_map(settings),
            #[allow(unreachable_patterns, reason = "without an engine there are only tiles")]
            _ => NavGridPlugin::new(settings),
        };
        plugin.in_lockstep(schedule)
    }

    pub fn install(self, app: &mut App, schedule: impl ScheduleLabel) {
        let phases = (play.before(NavGridSystems::Agents), record.after(NavGridSystems::Report));
        app.insert_resource(self).init_resource::<Film>().add_systems(schedule, phases);
    }
}

pub fn filters() -> [NavFilter; 4] {
    let (none, red) = (NavFilter::default(), NavFilter::default().with_key("red"));
    [none.clone(), red.clone(), none.with_area_cost("mud", 9.0), red.with_area_cost("mud", 1.0)]
}

pub fn numbered(world: &mut World) -> BTreeMap<u64, Entity> {
    world
        .query::<(&Number, Entity)>()
        .iter(world)
        .map(|(number, entity)| (number.0, entity))
        .collect()
}

fn spawn(world: &mut World, number: u64, parts: impl Bundle) -> Entity {
    let on_spawn = world.resource::<Script>().on_spawn;
    let mut entity = world.spawn((Number(number), parts));
    on_spawn(&mut entity);
    entity.id()
}

/// The mainland is 24 m square, with a wall at x = 12. The island lies beyond x = 32.
fn somewhere(random: &mut Rng) -> Vec3 {
    let (x, z) = (random.f32(), random.f32());
    if random.u8(..5) == 0 {
        at(33.0 + 6.0 * x, 9.0 + 6.0 * z)
    } else {
        at(1.0 + 22.0 * x, 1.0 + 22.0 * z)
    }
}

fn lay_tiles(world: &mut World, space: Option<Entity>, min: Vec2, max: Vec2, floor: Option<Floor>) {
    let (min, max) = ((2.0 * min).as_ivec2(), (2.0 * max).as_ivec2());
    let mut columns = (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |z| IVec2::new(x, z)));
    let mut grids = bevy::ecs::system::SystemState::<NavGridsMut>::new(world);
    let mut grids = grids.get_mut(world).unwrap();
    grids
        .get_mut(space)
        .unwrap()
        .edit(|map| columns.try_for_each(|column| map.set_cell(column, floor)))
        .unwrap();
}

/// A floor of some area, or else a wall.
fn lay(
    world: &mut World,
    number: u64,
    space: Option<Entity>,
    [min, max]: [Vec2; 2],
    area: Option<&'static str>,
) {
    match world.resource::<Script>().terrain {
        Terrain::Tiles => {
            let floor = |name| {
                Floor::at(0.0).with_area(if name == "mud" {
                    Area::named(name)
                } else {
                    Area::PLAIN
                })
            };
            lay_tiles(world, space, min, max, area.map(floor))
        }
        #[cfg(any(feature = "rapier", feature = "avian"))]
        Terrain::Colliders => {
            let (middle, size) = (min.midpoint(max).extend(0.0).xzy(), max - min);
            let mut piece = if area.is_some() {
                slab(middle, size)
            } else {
                standing(middle, size.extend(2.5).xzy())
            };
            // An engine bakes a scale into the shape whenever it next runs.
            if number >= BUILT {
                piece.1.scale = Vec3::splat(1.5);
            }
            let piece = spawn(world, number, piece);
            if let Some(space) = space {
                world.entity_mut(piece).insert(ChildOf(space));
            }
            if area == Some("mud") {
                world.entity_mut(piece).insert(NavArea::new("mud"));
            }
        }
    }
    _ = number;
}

fn set_up(world: &mut World, random: &mut Rng, agents: u64) {
    let stops = NavPlatform::with_stops([at(26.0, 12.0), at(30.0, 12.0)]).with_patience(3.0);
    let ferry = spawn(world, FERRY, (stops, Transform::from_translation(at(26.0, 12.0))));
    let pieces = [
        (None, [0.0, 0.0, 24.0, 24.0], Some("grass")),
        (None, [32.0, 8.0, 40.0, 16.0], Some("grass")),
        (None, [3.0, 8.0, 9.0, 16.0], Some("mud")),
        (Some(ferry), [-2.0, -2.0, 2.0, 2.0], Some("deck")),
        (None, [12.0, 0.0, 12.5, 5.0], None),
        (None, [12.0, 7.0, 12.5, 11.0], None),
        (None, [12.0, 13.0, 12.5, 15.0], None),
        (None, [12.0, 17.0, 12.5, 24.0], None),
    ];
    for (number, (space, [x0, z0, x1, z1], area)) in (FIXTURES..).zip(pieces) {
        lay(world, number, space, [Vec2::new(x0, z0), Vec2::new(x1, z1)], area);
    }
    // The last never opens, so agents give it up.
    let gates = [
        (6.0, NavGate::locked("red")),
        (12.0, NavGate::default()),
        (16.0, NavGate::default().with_patience(0.5)),
    ];
    for (number, (z, gate)) in (GATES..).zip(gates) {
        let gate = gate.with_size(Vec3::new(0.2, 2.2, 2.0)).with_swing(0.0);
        spawn(world, number, (gate, Transform::from_xyz(12.25, 1.1, z)));
    }
    spawn(world, FIXTURES + 20, NavLink::two_way(at(11.0, 21.0), at(13.5, 21.0)));
    spawn(
        world,
        FIXTURES + 21,
        NavLink::one_way(at(2.0, 2.0), at(22.0, 2.0)).with_cost(1.0).with_key("red"),
    );
    let set = spawn(world, SET, Transform::default());
    for number in SET + 1..SET + 4 {
        spawn(world, number, (NavGoalOf(set), Transform::from_translation(somewhere(random))));
    }
    spawn(world, PLAYER, (NavAvoid::default(), Transform::default()));
    (ASKERS..ASKERS + 6).for_each(|number| _ = spawn(world, number, Transform::default()));
    for number in 0..agents {
        // Some start on the very same point, and many share a goal.
        let from = if number % 10 == 0 { at(5.0, 5.0) } else { somewhere(random) };
        let to = if number % 2 == 0 { at(20.0, 20.0) } else { somewhere(random) };
        let (from, to) = if number % 10 == 5 {
            (at(21.0, 10.0 + 4.0 * random.f32()), at(36.0, 12.0))
        } else {
            (from, to)
        };
        let agent = NavAgent::default().with_filter(filters()[random.usize(..3)].clone());
        spawn(
            world,
            number,
            (agent, Transform::from_translation(from), NavTarget::point(to).within(1.0)),
        );
    }
}

fn move_things(world: &mut World, all: &BTreeMap<u64, Entity>, tick: u64) {
    let mut glide = |number: u64, to: &dyn Fn(EntityRef) -> Option<Vec3>, speed: f32| {
        if let Some(to) = to(world.entity(all[&number])) {
            let mut place = world.get_mut::<Transform>(all[&number]).unwrap();
            let next = place.translation.move_towards(to, speed / HERTZ);
            place.set_if_neq(place.with_translation(next));
        }
    };
    for (number, z) in [(GATES, 6.0), (GATES + 1, 12.0)] {
        let is_wanted = |gate: EntityRef| !gate.get::<NavGateStatus>().unwrap().users.is_empty();
        glide(
            number,
            &|gate| Some(Vec3::new(12.25, if is_wanted(gate) { 3.5 } else { 1.1 }, z)),
            6.0,
        );
    }
    let stop = |ferry: EntityRef| {
        Some(ferry.get::<NavPlatform>()?.stops[ferry.get::<NavPlatformStatus>()?.called_to?])
    };
    // It breaks down for long enough to stall.
    glide(FERRY, &stop, if (150..230).contains(&tick) { 0.0 } else { 3.0 });
    glide(PLAYER, &|_| Some(if tick % 160 < 80 { at(10.0, 20.0) } else { at(2.0, 3.0) }), 3.0);
    glide(SET + 1, &|_| Some(at(20.0, 5.0)), 1.0);
}

fn give_order(world: &mut World, all: &BTreeMap<u64, Entity>, random: &mut Rng) {
    let agents =
        Vec::from_iter(all.values().copied().filter(|one| world.get::<NavAgent>(*one).is_some()));
    let [agent, other] = [(); 2].map(|()| agents[random.usize(..agents.len())]);
    let (here, there, filter) =
        (somewhere(random), somewhere(random), filters()[random.usize(..4)].clone());
    if random.u8(..12) == 0 {
        // As a game would, it lists them in a query's order.
        let rest = random.u64(..6);
        let mut units = world.query_filtered::<(Entity, &Number), With<NavAgent>>();
        let units = units.iter(world).filter(|unit| unit.1.0 % 6 == rest).map(|unit| unit.0);
        return bevy::prelude::Command::apply(OrderGroup::new(Vec::from_iter(units), there), world);
    }
    let (mut asker, kind) = (world.entity_mut(all[&(ASKERS + random.u64(..6))]), random.u8(..16));
    match kind {
        0 => {
            _ = asker.insert(
                PathRequest::new(here, there)
                    .with_filter(filter.clone())
                    .with_refresh(random.bool()),
            )
        }
        1 => {
            _ = asker.insert(
                FieldRequest::new([here], 15.0)
                    .with_filter(filter.clone())
                    .with_refresh(random.bool()),
            )
        }
        2 => _ = asker.insert(SpotRequest::random(here, 12.0, random.u64(..))),
        3 => asker.get_mut::<PathRequest>().iter_mut().for_each(|request| request.set_changed()),
        4 => _ = asker.remove::<PathRequest>(),
        _ => {}
    }
    let mut agent = world.entity_mut(agent);
    match kind {
        5 => _ = agent.insert(NavTarget::entity(other).within(1.5)),
        6 => _ = agent.insert(NavTarget::nearest_of(all[&SET])),
        7 => _ = agent.insert(NavTarget::away_from(all[&PLAYER], 6.0)),
        8 => _ = agent.insert(NavPatrol::looping([here, there])),
        9 => _ = agent.remove::<NavTarget>(),
        10 | 11 => agent.get_mut::<NavAgent>().unwrap().filter = filter,
        12.. => _ = agent.insert(NavTarget::point(there)),
        _ => {}
    }
}

fn build_or_raze(
    world: &mut World,
    all: &BTreeMap<u64, Entity>,
    random: &mut Rng,
    script: &Script,
) {
    let (number, place) = (BUILT + script.tick, somewhere(random));
    let (here, lifetime) =
        (Transform::from_translation(place), Duration::from_millis(random.u64(100..2000)));
    match random.u8(..9) {
        0 => {
            _ = spawn(
                world,
                number,
                (
                    here,
                    NavGoalOf(all[&SET]),
                    CostZone::circle(1.0, Cost::Impassable).despawns_after(lifetime),
                ),
            )
        }
        1 => {
            _ = spawn(
                world,
                number,
                (here, CostZone::circle(3.0, 5.0).unless_key("red").expires_after(lifetime)),
            )
        }
        2 => _ = spawn(world, number, NavLink::two_way(place, somewhere(random)).with_cost(8.0)),
        3 => {
            _ = spawn(
                world,
                number,
                (here, NavAgent::default(), NavTarget::point(somewhere(random))),
            )
        }
        4 | 5 => lay(world, number, None, [place.xz().floor(), place.xz().floor() + 1.0], None),
        6 => all
            .get(&random.u64(..script.agents))
            .into_iter()
            .for_each(|agent| (script.despawn)(world, *agent)),
        _ => random
            .choice(Vec::from_iter(all.range(BUILT..)))
            .into_iter()
            .for_each(|(_, built)| (script.despawn)(world, *built)),
    }
}

pub fn play(world: &mut World) {
    world.resource_mut::<Script>().tick += 1;
    let script = world.resource::<Script>().clone();
    let mut random = Rng::with_seed(script.seed << 32 | script.tick);
    if script.tick == 1 {
        set_up(world, &mut random, script.agents);
    }
    let all = numbered(world);
    move_things(world, &all, script.tick);
    (0..random.u8(..3)).for_each(|_| give_order(world, &all, &mut random));
    if script.tick > 30 && random.u8(..4) == 0 {
        build_or_raze(world, &all, &mut random, &script);
    }
    if script.tick == 200 {
        world.resource_mut::<NavGridSettings>().grid.profiles[0].radius = 0.35;
    }
    world.flush();
}

fn record(world: &mut World) {
    let events = std::mem::take(&mut world.resource_mut::<Log>().events);
    let events = Vec::from_iter(events.iter().map(|(entity, seen, _)| {
        (world.get::<Number>(*entity).copied(), std::mem::discriminant(seen))
    }));
    let mut script = world.resource_mut::<Script>();
    script.story = FixedHasher.hash_one((script.story, &events));
    let (tick, story) = (script.tick, script.story);
    let mut agents =
        world.query_filtered::<(&Number, &Transform, &NavAgentState), With<NavAgent>>();
    let mut places =
        Vec::from_iter(agents.iter(world).map(|(number, place, state)| (number.0, *place, *state)));
    places.sort_by_key(|place| place.0);
    let snapshot = NavSnapshot::take(world);
    let frame = Frame { places, story, checksum: snapshot.checksum() };
    world.resource_mut::<Film>().0.entry(tick).or_default().push((frame, snapshot));
}

impl Film {
    /// Every playing of every tick is as the first in `other`.
    #[track_caller]
    pub fn assert_same_as(&self, other: &Self, what: &str) {
        for ((tick, takes), (right, right_snapshot)) in
            self.0.iter().zip(other.0.values().map(|takes| &takes[0]))
        {
            if let Some((nth, (frame, snapshot))) =
                takes.iter().enumerate().find(|(_, take)| take.0 != *right)
            {
                let (own, theirs) = (snapshot.report(), right_snapshot.report());
                let lines =
                    Vec::from_iter(own.lines().zip(theirs.lines()).filter(|(a, b)| a != b).take(6));
                let same_story = frame.story == right.story;
                panic!(
                    "{what}: playing {nth} of tick {tick} differs; same events: {same_story}; \
                     {lines:#?}"
                );
            }
        }
    }

    pub fn has_seen(&self, state: NavAgentState) -> bool {
        self.0.values().any(|takes| takes[0].0.places.iter().any(|place| place.2 == state))
    }
}
