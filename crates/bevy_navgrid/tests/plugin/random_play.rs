//! Does to agents what games do, at random. The judge sees only positions, events and physics.
//!
//! `NAVGRID_PLAY_SEEDS=0..100 NAVGRID_PLAY_FRAMES=1000000` makes it a long run, in agent-frames.

use bevy::ecs::{entity::EntityHashMap, schedule::SingleThreadedExecutor};
use fastrand::Rng;

use crate::{
    saving::{load, save},
    support::*,
};

const AGENTS: usize = 18;
const STOREY: f32 = 3.0;
/// Seconds for which an agent with a target may stand without saying why.
const SILENCE: f32 = 6.0;

/// What is there for good. Crates and doors are not.
#[derive(Component)]
struct Built;

struct Watched {
    entity: Entity,
    way: Way,
    feet: Vec3,
    was_on_link: bool,
    /// Where it has lingered, and for how many seconds.
    lingering: (Vec3, f32),
    last_event: Option<Seen>,
}

struct Play {
    game: Game,
    random: Rng,
    agents: Vec<Watched>,
    prey: Entity,
    platforms: Vec<Entity>,
    clutter: Vec<Entity>,
    /// Where clutter was cleared in this frame, which the grid has yet to learn.
    cleared: Option<Vec3>,
    level: QueryState<(&'static Collider, &'static GlobalTransform), With<Built>>,
    events_read: usize,
    arrivals: u32,
    seconds: f32,
    last_frame: f32,
}

/// Three storeys, joined by a stair, a ramp and a ladder. The two lower have a wall with doors.
fn build(game: &mut Game, random: &mut Rng) {
    game.spawn(floor(28.0));
    game.spawn(slab(Vec3::new(6.0, STOREY, 0.0), Vec2::new(16.0, 20.0)));
    game.spawn(slab(Vec3::new(10.0, 2.0 * STOREY, -6.0), Vec2::new(8.0, 8.0)));
    game.stairs(Vec3::new(-2.0, STOREY, 6.0 + random.f32()), 0.2, 0.3, 2.0 + random.f32());
    game.spawn(ramp(Vec3::new(-1.0, STOREY, -8.0), Vec3::new(6.0, 2.0 * STOREY, -8.0), 2.5));
    game.spawn(NavLink::two_way(at(-2.7, -3.0), Vec3::new(-1.3, STOREY, -3.0)));
    for (y, x, ends) in [(0.0, 3.0, [-14.0, 14.0]), (STOREY, 8.0, [-10.0, 10.0])] {
        let doors = [-4.0, 4.0].map(|z| (z + random.f32(), 0.65 + 0.4 * random.f32()));
        let edges = [
            ends[0],
            doors[0].0 - doors[0].1,
            doors[0].0 + doors[0].1,
            doors[1].0 - doors[1].1,
            doors[1].0 + doors[1].1,
            ends[1],
        ];
        for span in edges.chunks(2) {
            let (collider, transform) = wall(x, span[0], span[1]);
            game.spawn((collider, transform.with_translation(transform.translation + Vec3::Y * y)));
        }
    }
}

/// A lift beside the first storey, and a ferry from that to a roof which has no other way.
fn add_platforms(game: &mut Game, random: &mut Rng) -> Vec<Entity> {
    vessels(game);
    let side = 2.2 + random.f32();
    let stops = [0.05, STOREY].map(|y| Vec3::new(-2.0 - side / 2.0 - 0.2 * random.f32(), y, 1.0));
    let lift = NavPlatform::with_stops(stops).with_wait(0.0).with_speed(4.0).with_patience(3.0);
    let lift = game.deck(stops[0], Vec2::splat(side), (lift, Lift::default()));
    game.spawn(slab(Vec3::new(-11.5, STOREY, -7.0), Vec2::new(5.0, 12.0)));
    let stops = [-3.55, -7.45].map(|x| Vec3::new(x, STOREY, -7.0));
    let table = Timetable { rest: 2.0 + 2.0 * random.f32(), to: 0, rested: 0.0 };
    vec![
        lift,
        game.deck(
            stops[0],
            Vec2::splat(3.0),
            (NavPlatform::with_stops(stops).with_speed(3.0), table),
        ),
    ]
}

impl Play {
    fn new(seed: u64, has_platforms: bool) -> Self {
        let (mut game, mut random) = (Game::empty(settings()), Rng::with_seed(seed));
        build(&mut game, &mut random);
        let platforms =
            if has_platforms { add_platforms(&mut game, &mut random) } else { Vec::new() };
        let world = game.world_mut();
        let pieces: Vec<Entity> =
            world.query_filtered::<Entity, With<Collider>>().iter(world).collect();
        pieces.into_iter().for_each(|piece| _ = game.entity(piece).insert(Built));
        game.register_type::<Transform>();
        // Waking threads would take most of a long run's time.
        for (_, schedule) in game.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let prey =
            game.settle().spawn((NavAvoid::default(), Transform::from_translation(at(-8.0, -5.0))));
        let level = game.world_mut().query_filtered();
        let mut play = Self {
            game,
            random,
            agents: Vec::new(),
            prey,
            platforms,
            clutter: Vec::new(),
            cleared: None,
            level,
            events_read: 0,
            arrivals: 0,
            seconds: 0.0,
            last_frame: 0.0,
        };
        for way in WAYS.into_iter().cycle().take(AGENTS) {
            let feet = play.free_place();
            let entity = play.game.body(way, feet);
            play.game.get_mut::<NavAgent>(entity).speed = 2.0 + 3.0 * play.random.f32();
            play.agents.push(Watched {
                entity,
                way,
                feet,
                was_on_link: false,
                lingering: (feet, 0.0),
                last_event: None,
            });
        }
        play
    }

    /// Whether a line meets what is built, as it stands now. Avian's own queries see a lift a step late.
    fn meets(&mut self, from: Vec3, to: Vec3) -> bool {
        let mut built = self.level.iter(self.game.world());
        from != to
            && built.any(|(collider, place)| {
                let back = place.to_isometry().inverse();
                let (origin, way) = (back * from, back.rotation * (to - from));
                let ray = parry::query::Ray::new(origin.to_array().into(), way.to_array().into());
                shape_of(collider).intersects_local_ray(&ray, 1.0)
            })
    }

    fn has_room(&mut self, feet: Vec3) -> bool {
        let around = (0..8).map(|nth| Quat::from_rotation_y(nth as f32 * 0.785) * Vec3::X * 0.7);
        let stops = self
            .platforms
            .iter()
            .flat_map(|platform| &self.game.get::<NavPlatform>(*platform).stops);
        let is_in_the_way = stops
            .into_iter()
            .any(|stop| (feet - *stop).abs().cmplt(Vec3::new(2.4, 1.0, 2.4)).all());
        !is_in_the_way
            && around.into_iter().all(|aside| {
                self.meets(feet + aside + Vec3::Y * 0.05, feet + aside - Vec3::Y * 0.05)
                    && !self.meets(feet + Vec3::Y * 0.1, feet + aside + Vec3::Y * 0.1)
                    && !self.meets(feet + aside + Vec3::Y * 0.05, feet + aside + Vec3::Y * 2.0)
            })
    }

    fn place(&mut self) -> Vec3 {
        loop {
            let flat = at(self.random.f32() - 0.5, self.random.f32() - 0.5) * 28.0;
            let mut place = flat.with_y(STOREY * self.random.u8(..3) as f32);
            // Three in four lie on the ground, which would leave the platforms idle.
            if !self.platforms.is_empty() && self.random.u8(..4) > 0 {
                place.y = STOREY;
            }
            if self.has_room(place) {
                return place;
            }
        }
    }

    fn free_place(&mut self) -> Vec3 {
        loop {
            let place = self.place();
            let others =
                self.agents.iter().map(|agent| agent.feet).chain([self.game.position(self.prey)]);
            if others.into_iter().all(|feet| feet.distance(place) > 1.2) {
                return place;
            }
        }
    }

    fn carry(&mut self, index: usize, feet: Vec3) {
        let agent = &mut self.agents[index];
        self.game.put(agent.entity, feet);
        (agent.feet, agent.lingering) = (feet, (feet, 0.0));
    }

    fn meddle(&mut self) {
        let index = self.random.usize(..AGENTS);
        let Watched { entity, feet, was_on_link, .. } = self.agents[index];
        let aside = at(self.random.f32() - 0.5, self.random.f32() - 0.5);
        match self.random.u8(..20) {
            0..8 => {
                let target =
                    NavTarget::point(self.place()).within([0.0, 0.0, 2.0][self.random.usize(..3)]);
                self.game.entity(entity).insert(target);
            }
            8 => _ = self.game.entity(entity).insert(NavTarget::entity(self.prey).within(2.0)),
            9 => _ = self.game.entity(entity).remove::<NavTarget>(),
            10 => {
                let place = self.free_place();
                if place.distance(feet) > 3.0 {
                    self.carry(index, place);
                }
            }
            11 if !was_on_link && self.has_room(feet) && self.has_room(feet + aside) => {
                self.carry(index, feet + aside)
            }
            12 => self.game.get_mut::<NavAgent>(entity).paused = self.random.u8(..4) == 0,
            13 => {
                let size = Vec3::new(
                    0.6 + 2.0 * self.random.f32(),
                    0.5 + 1.5 * self.random.f32(),
                    0.6 + 2.0 * self.random.f32(),
                );
                self.clutter.push(self.game.spawn(obstacle(standing(feet + aside, size))));
            }
            14 => {
                let zone = CostZone::circle(0.5 + 1.5 * self.random.f32(), Cost::Impassable);
                self.clutter
                    .push(self.game.spawn((zone, Transform::from_translation(feet + aside))));
            }
            15 => {
                let z = if self.random.bool() { 4.5 } else { -3.5 };
                self.clutter.push(self.game.spawn(obstacle(wall(3.0, z - 1.6, z + 1.6))));
            }
            16 => {
                let clone = self.game.entity(entity).clone_and_spawn_with_opt_out(|cloner| {
                    cloner.deny::<Handles>();
                });
                self.game.entity(entity).despawn();
                self.agents[index].entity = clone;
            }
            17 => {
                let saved = save(&self.game, &[entity]);
                load(&mut self.game, &saved, &mut EntityHashMap::from([(entity, entity)]));
            }
            18 if let Some(&lift) = self.platforms.first() => {
                *self.game.get_mut(lift) =
                    Lift { to: Some(self.random.usize(..2)), is_broken: self.random.u8(..4) == 0 };
            }
            _ => {}
        }
        self.agents[index].lingering.1 = 0.0;
        if self.clutter.len() > 4 {
            let oldest = self.clutter.remove(0);
            self.cleared = Some(self.game.position(oldest));
            self.game.entity(oldest).despawn();
        }
    }

    fn frame(&mut self, seconds: f32) {
        self.seconds += seconds;
        self.game.set_frame_time(seconds);
        self.game.step();
        let news = self.game.log().events[self.events_read..].to_vec();
        for (entity, seen, _) in
            news.into_iter().filter(|news| !matches!(news.1, Seen::Called(_) | Seen::Stalled))
        {
            let agent = self.agents.iter_mut().find(|agent| agent.entity == entity).unwrap();
            agent.last_event = Some(seen.clone());
            if seen == Seen::Arrived {
                self.judge_arrival(entity);
            }
        }
        self.events_read = self.game.log().events.len();
        (0..AGENTS).for_each(|index| self.judge(index, seconds));
        (self.last_frame, self.cleared) = (seconds, None);
    }

    fn judge_arrival(&mut self, entity: Entity) {
        self.arrivals += 1;
        let target = *self.game.get::<NavTarget>(entity);
        let goal = if let Goal::Point(point) = target.goal {
            point
        } else {
            self.game.position(self.prey)
        };
        // A goal that something lies on has a floor that stands in for it.
        let mut things =
            self.clutter.iter().map(|thing| self.game.position(*thing)).chain(self.cleared);
        let is_covered = things.any(|thing| thing.xz().distance(goal.xz()) < 3.0);
        let within = target.range + if is_covered { 2.9 } else { 0.45 };
        let distance = self.game.feet(entity).distance(goal);
        assert!(distance <= within, "{} has arrived {distance} from {goal}", self.describe(entity));
    }

    fn judge(&mut self, index: usize, seconds: f32) {
        let Watched { entity, feet: before, was_on_link, .. } = self.agents[index];
        let (feet, state) = (self.game.feet(entity), self.game.state(entity));
        let is_on_link = state == NavAgentState::OnLink;
        if !is_on_link && !was_on_link {
            let (waist, way) = (Vec3::Y * 0.9, feet - before);
            assert!(
                !self.meets(before + waist, feet + waist),
                "{} went through a wall from {before}",
                self.describe(entity)
            );
            // Rapier makes the first move of a clone a frame late.
            assert!(
                way.length() < 0.45 + 8.0 * (seconds + self.last_frame),
                "{} jumped from {before}",
                self.describe(entity)
            );
            let is_over = |aside: Vec3| {
                self.meets(feet + aside + Vec3::Y * 0.45, feet + aside - Vec3::Y * 0.6)
            };
            let is_grounded = [Vec3::ZERO, Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z]
                .map(|aside| aside * 0.2)
                .into_iter()
                .any(is_over);
            assert!(is_grounded, "{} left the ground from {before}", self.describe(entity));
        }
        let is_sent = self.game.world().get::<NavTarget>(entity).is_some()
            && !self.game.get::<NavAgent>(entity).paused;
        let agent = &mut self.agents[index];
        (agent.feet, agent.was_on_link) = (feet, is_on_link);
        let lingers = is_sent && agent.lingering.0.distance(feet) < 0.2;
        agent.lingering =
            if lingers { (agent.lingering.0, agent.lingering.1 + seconds) } else { (feet, 0.0) };
        let has_told =
            !matches!(state, NavAgentState::Idle | NavAgentState::Moving | NavAgentState::Waiting)
                && agent.last_event.is_some();
        agent.lingering.1 = if has_told { 0.0 } else { agent.lingering.1 };
        assert!(agent.lingering.1 < SILENCE, "{} stands and says nothing", self.describe(entity));
    }

    fn describe(&self, entity: Entity) -> String {
        let agent = self.agents.iter().find(|agent| agent.entity == entity).unwrap();
        let (state, motion) = (self.game.state(entity), self.game.get::<NavMotion>(entity));
        eprintln!("{motion:.2?}");
        format!(
            "after {} s, {:?} {entity}, {state:?} at {},",
            self.seconds,
            agent.way,
            self.game.feet(entity)
        )
    }

    /// Once the level is clear again, everyone gets to a place of its own.
    fn finish(&mut self) {
        for thing in std::mem::take(&mut self.clutter) {
            self.game.entity(thing).despawn();
        }
        self.game.move_to(self.prey, at(100.0, 0.0));
        if let Some(&lift) = self.platforms.first() {
            self.game.get_mut::<Lift>(lift).is_broken = false;
        }
        for (nth, agent) in self.agents.iter().enumerate() {
            self.game.get_mut::<NavAgent>(agent.entity).paused = false;
            let place = at(-12.0 + 2.0 * (nth % 3) as f32, -12.0 + 2.0 * (nth / 3) as f32);
            self.game.entity(agent.entity).insert(NavTarget::point(place));
        }
        let late = |play: &Self| {
            play.agents
                .iter()
                .map(|agent| agent.entity)
                .find(|agent| play.game.state(*agent) != NavAgentState::Arrived)
        };
        for _ in 0..90 * 30 {
            self.frame(1.0 / 30.0);
            if late(self).is_none() {
                return;
            }
        }
        panic!("{} never arrived", self.describe(late(self).unwrap()));
    }
}

#[test]
fn agents_keep_to_their_ground_and_are_never_silent_whatever_the_game_does() {
    play("0..2", false);
}

#[test]
fn so_they_do_with_a_lift_that_breaks_down_and_a_ferry() {
    play("0..1", true);
}

fn play(seeds: &str, has_platforms: bool) {
    let setting = |name: &str, default: &str| std::env::var(name).unwrap_or(default.into());
    let seeds: Vec<u64> = setting("NAVGRID_PLAY_SEEDS", seeds)
        .split("..")
        .map(|seed| seed.parse().unwrap())
        .collect();
    let frames = setting("NAVGRID_PLAY_FRAMES", "30000").parse::<usize>().unwrap() / AGENTS;
    for seed in seeds[0]..seeds[1] {
        println!("seed {seed}");
        let mut play = Play::new(seed, has_platforms);
        for _ in 0..frames {
            if play.random.u8(..12) == 0 {
                play.meddle();
            }
            let stroll = at(-8.0, -5.0) + Quat::from_rotation_y(play.seconds / 3.0) * Vec3::X * 3.0;
            play.game.move_to(play.prey, stroll);
            let seconds = if play.random.u8(..100) == 0 {
                0.2
            } else {
                [1.0 / 144.0, 1.0 / 60.0, 1.0 / 60.0, 1.0 / 20.0][play.random.usize(..4)]
            };
            play.frame(seconds);
        }
        play.finish();
        let rides = play
            .game
            .log()
            .events
            .iter()
            .filter(|event| matches!(event.1, Seen::PlatformReached(_)))
            .count();
        assert!(!has_platforms || rides > frames / 500, "{rides}");
        assert!(play.arrivals as usize > AGENTS + frames / 500, "{}", play.arrivals);
    }
}
