//! What the agents have done in the last few seconds, and where they were held up.

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};

use super::options::NavGridDebug;
use crate::{
    agent::{
        components::NavAgent,
        events::{
            AgentHeldBack, AgentStuck, Arrived, GateAbandoned, GatePassed, GateReached,
            GoalUnreachable, LinkCrossed, LinkReached, PatrolPointReached, TargetLost,
        },
        motion::{NavAgentState, NavMotion},
    },
    grid::pin::Place,
    platform::components::PlatformReached,
    space::{Space, frames::Frames},
};

/// Seconds between two notes of where everyone is, and how many of those are kept.
const PERIOD: f64 = 0.25;
const NOTES: usize = 24;
/// Seconds for which an event is kept, and the most that are.
const EVENTS: (f64, usize) = (30.0, 1 << 14);
/// Metres across the squares in which jams are counted.
pub const SQUARE: f32 = 2.0;
/// The share of a square's count that is left at the next note.
const FADE: f32 = 0.8;
/// The held-up bodies in a square that make the slightest jam, and the worst.
const JAM: (f32, f32) = (1.5, 4.0);

/// Something that an agent has reported.
#[cfg_attr(not(feature = "inspector"), expect(dead_code, reason = "the inspector reads it"))]
pub struct Happening {
    pub seconds: f64,
    pub agent: Entity,
    /// Such as "reached", which the name of `other` follows.
    pub words: &'static str,
    pub other: Option<Entity>,
}

#[derive(Resource, Default)]
pub struct History {
    /// The game time that it has seen. It stands still while the agents are paused.
    pub seconds: f64,
    noted_at: f64,
    /// The oldest is first.
    places: VecDeque<EntityHashMap<Place>>,
    pub events: VecDeque<Happening>,
    /// For each square: how many have lately been held up there, and the height of the last.
    jams: HashMap<(Space, IVec3), (f32, f32)>,
}

impl History {
    /// Where an agent has been since it came into a space, the latest first.
    pub fn track(&self, agent: Entity, space: Space) -> impl Iterator<Item = Vec3> {
        let places = self.places.iter().rev().map_while(move |all| all.get(&agent));
        places.take_while(move |place| place.space == space).map(|place| place.point)
    }

    /// The middle of each jammed square, and how bad that is from 0 to 1.
    pub fn jams(&self) -> impl Iterator<Item = (Place, f32)> {
        self.jams.iter().filter(|(_, (count, _))| *count >= JAM.0).map(
            |(&(space, square), &(count, height))| {
                let point = ((square.as_vec3() + 0.5) * SQUARE).with_y(height);
                (Place { space, point }, (count - JAM.0) / (JAM.1 - JAM.0))
            },
        )
    }
}

/// The taking of notes.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Noting;

pub fn install(app: &mut App) {
    fn note<E: EntityEvent>(app: &mut App, words: &'static str, other: fn(&E) -> Option<Entity>) {
        app.add_observer(
            move |event: On<E>, mut history: ResMut<History>, options: Res<NavGridDebug>| {
                if options.enabled {
                    let (seconds, agent, other) =
                        (history.seconds, event.event_target(), other(&event));
                    history.events.push_back(Happening { seconds, agent, words, other });
                }
            },
        );
    }
    app.init_resource::<History>().add_systems(Last, take_notes.in_set(Noting));
    note::<Arrived>(app, "arrived", |_| None);
    note::<GoalUnreachable>(app, "found no way", |_| None);
    note::<AgentStuck>(app, "got stuck", |_| None);
    note::<AgentHeldBack>(app, "was held back by", |event| Some(event.by));
    note::<PatrolPointReached>(app, "reached a point of its patrol", |_| None);
    note::<TargetLost>(app, "lost its target", |_| None);
    note::<LinkReached>(app, "reached a link", |_| None);
    note::<LinkCrossed>(app, "crossed a link", |_| None);
    note::<GateReached>(app, "reached", |event| Some(event.gate));
    note::<GatePassed>(app, "passed", |event| Some(event.gate));
    note::<GateAbandoned>(app, "gave up", |event| Some(event.gate));
    note::<PlatformReached>(app, "began to wait for", |event| Some(event.platform));
}

/// On its grid.
pub fn feet_of(
    agent: &NavAgent,
    motion: &NavMotion,
    transform: &GlobalTransform,
    frames: &Frames,
) -> Vec3 {
    let origin = motion.aboard().map_or(transform.translation(), |aboard| aboard.local.translation);
    frames.projection.to_grid(origin - Vec3::Y * agent.origin_height)
}

/// The agents within a few metres of one, nearest first, each with its feet.
pub fn neighbors(
    own: Entity,
    place: Place,
    all: impl Iterator<Item = (Entity, Place)>,
) -> Vec<(Entity, Vec3)> {
    const REACH: Vec3 = Vec3::new(3.0, 1.5, 3.0);
    let near = all.filter(|(other, at)| {
        *other != own
            && at.space == place.space
            && ((at.point - place.point) / REACH).length() < 1.0
    });
    let mut near = Vec::from_iter(near.map(|(other, at)| (other, at.point)));
    near.sort_by(|a, b| a.1.distance(place.point).total_cmp(&b.1.distance(place.point)));
    near.truncate(8);
    near
}

fn take_notes(
    mut history: ResMut<History>,
    agents: Query<(Entity, &NavAgent, &NavAgentState, &NavMotion, &GlobalTransform)>,
    options: Res<NavGridDebug>,
    frames: Res<Frames>,
    time: Res<Time>,
) {
    if !options.enabled {
        if options.is_changed() {
            *history = default();
        }
        return;
    }
    let History { seconds, noted_at, places, events, jams } = &mut *history;
    *seconds += time.delta_secs_f64();
    while events.len() > EVENTS.1
        || events.front().is_some_and(|oldest| *seconds - oldest.seconds > EVENTS.0)
    {
        events.pop_front();
    }
    if *seconds - *noted_at < PERIOD {
        return;
    }
    *noted_at = *seconds;
    jams.values_mut().for_each(|jam| jam.0 *= FADE);
    jams.retain(|_, jam| jam.0 > 0.1);
    let mut note =
        if places.len() == NOTES { places.pop_front() } else { None }.unwrap_or_default();
    note.clear();
    for (entity, agent, state, motion, transform) in &agents {
        let (space, point) = (motion.space, feet_of(agent, motion, transform, &frames));
        note.insert(entity, Place { space, point });
        let is_slow =
            motion.walker.velocity().length() < 0.4 * motion.walker.wanted_velocity().length();
        if matches!(state, NavAgentState::Stuck | NavAgentState::HeldBack)
            || is_slow && *state == NavAgentState::Moving
        {
            let jam = jams
                .entry((space, ((point + Vec3::Y * 0.5) / SQUARE).floor().as_ivec3()))
                .or_default();
            *jam = (jam.0 + 1.0 - FADE, point.y);
        }
    }
    places.push_back(note);
}
