//! A headless game on a manual clock, which writes down every event.
#![allow(dead_code, reason = "builds with fewer features use less of this")]

#[allow(unused_imports, reason = "few tests use it, unless it is the default engine")]
pub mod avian;
#[cfg(any(feature = "rapier", feature = "avian"))]
pub mod bodies;
#[cfg(any(feature = "rapier", feature = "avian"))]
pub mod doors;
#[cfg(any(feature = "rapier", feature = "avian"))]
pub mod level;
#[cfg(any(feature = "rapier", feature = "avian"))]
pub mod oracle;
#[cfg(feature = "rapier")]
pub mod rapier;
#[cfg(any(feature = "rapier", feature = "avian"))]
pub mod shapes;
pub mod skirmish;
#[cfg(any(feature = "rapier", feature = "avian"))]
pub mod vessels;

use std::{collections::HashSet, process::Command, time::Duration};

pub use bevy::prelude::*;
use bevy::{ecs::schedule::SingleThreadedExecutor, time::TimeUpdateStrategy};
pub use bevy_navgrid::{prelude::*, *};
#[cfg(any(feature = "rapier", feature = "avian"))]
pub use {bodies::*, doors::*, level::*, vessels::*};

#[cfg(all(feature = "avian", not(feature = "rapier")))]
pub use self::avian::*;
#[cfg(feature = "rapier")]
pub use self::rapier::*;

pub const A: Vec3 = at(-8.0, 0.0);
pub const B: Vec3 = at(8.0, 0.0);

pub const fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Found,
    Failed(PathError),
    Blocked,
    Arrived,
    Unreachable(PathError),
    Stuck,
    HeldBack(Entity),
    PatrolPoint(usize),
    TargetLost,
    LinkReached { manual: bool },
    LinkCrossed,
    GateReached(Entity),
    GatePassed(Entity, bool),
    GateAbandoned(Entity, bool),
    FieldFound,
    FieldStale,
    Spot(Option<Vec3>),
    PlatformReached(usize),
    Called(usize),
    Stalled,
}

#[derive(Resource, Default)]
pub struct Log {
    pub events: Vec<(Entity, Seen, u32)>,
    pub warnings: Vec<NavWarning>,
    pub changes: Vec<NavGridChanged>,
    pub frame: u32,
}

/// Inline and unhurried, so that a test sees the same frames on every run.
pub fn settings() -> NavGridSettings {
    NavGridSettings::default().with_execution(
        Execution::inline().with_tiles_per_frame(u32::MAX).with_nodes_per_frame(u32::MAX),
    )
}

pub fn settings_with(cell_size: f32, profiles: impl Into<Vec<Profile>>) -> NavGridSettings {
    settings().with_grid(GridSettings::default().with_cell_size(cell_size).with_profiles(profiles))
}

#[derive(Deref, DerefMut)]
pub struct Game(pub App);

impl Game {
    pub fn with_plugins<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        fn note<E: EntityEvent>(app: &mut App, describe: fn(&E) -> Seen) {
            app.add_observer(move |event: On<E>, mut log: ResMut<Log>| {
                let frame = log.frame;
                log.events.push((event.event_target(), describe(&event), frame));
            });
        }
        fn read_messages(
            mut log: ResMut<Log>,
            mut warnings: MessageReader<NavWarning>,
            mut changes: MessageReader<NavGridChanged>,
        ) {
            log.warnings.extend(warnings.read().cloned());
            log.changes.extend(changes.read());
            log.frame += 1;
        }
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin)).add_plugins(plugins);
        app.init_resource::<Log>().add_systems(Last, read_messages);
        note::<PathFound>(&mut app, |_| Seen::Found);
        note::<PathFailed>(&mut app, |event| Seen::Failed(event.error.clone()));
        note::<PathBlocked>(&mut app, |_| Seen::Blocked);
        note::<Arrived>(&mut app, |_| Seen::Arrived);
        note::<GoalUnreachable>(&mut app, |event| Seen::Unreachable(event.error.clone()));
        note::<AgentStuck>(&mut app, |_| Seen::Stuck);
        note::<AgentHeldBack>(&mut app, |event| Seen::HeldBack(event.by));
        note::<PatrolPointReached>(&mut app, |event| Seen::PatrolPoint(event.index));
        note::<TargetLost>(&mut app, |_| Seen::TargetLost);
        note::<LinkReached>(&mut app, |event| Seen::LinkReached { manual: event.manual });
        note::<LinkCrossed>(&mut app, |_| Seen::LinkCrossed);
        note::<GateReached>(&mut app, |event| Seen::GateReached(event.gate));
        note::<GatePassed>(&mut app, |event| Seen::GatePassed(event.gate, event.is_last));
        note::<GateAbandoned>(&mut app, |event| Seen::GateAbandoned(event.gate, event.is_last));
        note::<PlatformReached>(&mut app, |event| Seen::PlatformReached(event.stop));
        note::<PlatformCalled>(&mut app, |event| Seen::Called(event.stop));
        note::<PlatformStalled>(&mut app, |_| Seen::Stalled);
        note::<FieldFound>(&mut app, |_| Seen::FieldFound);
        note::<FieldStale>(&mut app, |_| Seen::FieldStale);
        note::<FieldFailed>(&mut app, |event| Seen::Failed(event.error.clone()));
        note::<SpotFound>(&mut app, |event| Seen::Spot(event.spot.map(|spot| spot.position)));
        note::<SpotFailed>(&mut app, |event| Seen::Failed(event.error.clone()));
        #[cfg(any(feature = "rapier", feature = "avian"))]
        app.add_systems(
            PostUpdate,
            apply_velocities
                .after(NavGridSystems::Agents)
                .before(PHYSICS_BEGINS)
                .before(TransformSystems::Propagate),
        );
        app.finish();
        // Unoptimised, handing systems to threads takes longer than running them.
        if app.world().get_resource::<NavGridSettings>().is_some_and(|all| all.execution.inline) {
            for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
                schedule.set_executor(SingleThreadedExecutor::new());
            }
        }
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_secs(10));
        let mut game = Self(app);
        game.set_frame_time(1.0 / 60.0);
        game
    }

    pub fn set_frame_time(&mut self, seconds: f32) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
    }

    pub fn at_hertz(mut self, hertz: f32) -> Self {
        self.set_frame_time(1.0 / hertz);
        self
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn get<T: Component>(&self, entity: Entity) -> &T {
        self.world().get(entity).unwrap()
    }

    pub fn get_mut<T: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, T> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    pub fn move_to(&mut self, entity: Entity, position: Vec3) {
        self.get_mut::<Transform>(entity).translation = position;
    }

    pub fn state(&self, agent: Entity) -> NavAgentState {
        *self.get(agent)
    }

    pub fn grid(&self) -> &NavGrid {
        self.world().resource()
    }

    pub fn view(&self) -> GridView<'_> {
        self.grid().default_view()
    }

    pub fn status(&self) -> &NavGridStatus {
        self.world().resource()
    }

    pub fn stats(&self) -> &NavGridStats {
        self.world().resource()
    }

    pub fn settings(&mut self) -> Mut<'_, NavGridSettings> {
        self.world_mut().resource_mut()
    }

    pub fn log(&self) -> &Log {
        self.world().resource()
    }

    pub fn events(&self, entity: Entity) -> Vec<Seen> {
        self.log()
            .events
            .iter()
            .filter(|event| event.0 == entity)
            .map(|event| event.1.clone())
            .collect()
    }

    pub fn step(&mut self) {
        self.update();
        if !self.world().resource::<NavGridSettings>().execution.inline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.step());
    }

    /// Returns the frames that it took.
    #[track_caller]
    pub fn run_until(&mut self, most: u32, mut is_done: impl FnMut(&mut Self) -> bool) -> u32 {
        for frame in 1..=most {
            self.step();
            if is_done(self) {
                return frame;
            }
        }
        let world = self.world_mut();
        let mut agents = world.query::<(&NavAgentState, &NavMotion)>();
        for (_, motion) in
            agents.iter(world).filter(|agent| *agent.0 != NavAgentState::Arrived).take(4)
        {
            println!("{motion:.2?}");
        }
        panic!("not done after {most} frames: {:?}, {:?}", self.status(), self.log().warnings);
    }

    #[track_caller]
    pub fn settle(&mut self) -> &mut Self {
        self.run_until(50_000, |game| game.status().settled && game.stats().queue_depth == 0);
        self
    }

    pub fn path(&self, from: Vec3, to: Vec3) -> Result<Path, PathError> {
        self.grid().find_path(&PathQuery::new(from, to))
    }

    pub fn cells(&self) -> Vec<CellInfo> {
        self.view().cells_in(Bounds::EVERYWHERE).collect()
    }

    pub fn regions(&self) -> usize {
        self.cells().iter().map(|cell| cell.region).collect::<HashSet<_>>().len()
    }

    pub fn agent(&mut self, from: Vec3, to: Vec3) -> Entity {
        self.spawn((NavAgent::default(), Transform::from_translation(from), NavTarget::point(to)))
    }

    /// Runs until the agent has arrived, and returns where it was in each frame.
    #[track_caller]
    pub fn walk(&mut self, agent: Entity, most: u32) -> Vec<Vec3> {
        let mut trail = Vec::new();
        for _ in 0..most {
            self.step();
            trail.push(self.position(agent));
            if self.state(agent) == NavAgentState::Arrived {
                return trail;
            }
        }
        panic!(
            "still {:?} at {}: {:.2?}",
            self.state(agent),
            self.position(agent),
            self.get::<NavMotion>(agent)
        );
    }

    /// There is just one warning, and it has all these words.
    #[track_caller]
    pub fn assert_warned(&self, entity: impl Into<Option<Entity>>, words: &[&str]) {
        let [warning] = &self.log().warnings[..] else { panic!("{:#?}", self.log().warnings) };
        assert_eq!(warning.entity, entity.into(), "{warning:?}");
        assert!(words.iter().all(|word| warning.text.contains(word)), "{warning:?}");
    }
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

/// The z at which a line first crosses x = 0.
pub fn crossing(points: &[Vec3]) -> f32 {
    let pair = points
        .windows(2)
        .find(|pair| pair[0].x * pair[1].x <= 0.0 && pair[0].x != pair[1].x)
        .unwrap();
    pair[0].lerp(pair[1], pair[0].x / (pair[0].x - pair[1].x)).z
}

/// Whether this process runs no other test. If it does, this test is run and checked in one of its own.
pub fn is_alone() -> bool {
    const ALONE: &str = "NAVGRID_TEST_ALONE";
    if std::env::var_os(ALONE).is_some() {
        return true;
    }
    let child = Command::new(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(ALONE, "1")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&child.stdout);
    println!("{printed}{}", String::from_utf8_lossy(&child.stderr));
    assert!(child.status.success() && printed.contains(" 1 passed"));
    false
}
