//! Lifts, ferries and ships, moved as games move them, and a judge who knows only the colliders.

use bevy::ecs::schedule::SingleThreadedExecutor;

use super::*;

pub const STOREY: f32 = 4.0;

/// Goes at once to wherever it was last called.
#[derive(Component, Clone, Default)]
pub struct Lift {
    pub to: Option<usize>,
    pub is_broken: bool,
}

/// Goes from stop to stop whoever calls, and rests so many seconds at each.
#[derive(Component, Clone)]
pub struct Timetable {
    pub rest: f32,
    pub to: usize,
    pub rested: f32,
}

/// Sails along its -Z at this speed, while it turns, rolls and pitches.
#[derive(Component, Clone)]
pub struct Sailing(pub f32);

fn run_lifts(mut lifts: Query<(&mut Transform, &NavPlatform, &Lift)>, time: Res<Time>) {
    for (mut place, platform, lift) in &mut lifts {
        if let Some(stop) = lift.to.filter(|_| !lift.is_broken) {
            place.translation = place
                .translation
                .move_towards(platform.stops[stop], platform.speed * time.delta_secs());
        }
    }
}

fn run_ferries(
    mut ferries: Query<(&mut Transform, &NavPlatform, &mut Timetable)>,
    time: Res<Time>,
) {
    for (mut place, platform, mut table) in &mut ferries {
        place.translation = place
            .translation
            .move_towards(platform.stops[table.to], platform.speed * time.delta_secs());
        table.rested = if place.translation == platform.stops[table.to] {
            table.rested + time.delta_secs()
        } else {
            0.0
        };
        if table.rested > table.rest {
            (table.to, table.rested) = ((table.to + 1) % platform.stops.len(), 0.0);
        }
    }
}

fn sail(mut ships: Query<(&mut Transform, &Sailing)>, time: Res<Time>) {
    let now = time.elapsed_secs();
    for (mut place, speed) in &mut ships {
        place.rotation =
            Quat::from_euler(EulerRot::YXZ, 0.05 * now, 0.1 * (0.7 * now).sin(), 0.3 * now.sin());
        let heading = place.forward().with_y(0.0).normalize();
        place.translation += heading * speed.0 * time.delta_secs();
    }
}

pub fn vessels(app: &mut App) {
    app.add_systems(Update, (run_lifts, run_ferries, sail)).add_observer(
        |call: On<PlatformCalled>, mut lifts: Query<&mut Lift>| {
            lifts.get_mut(call.platform).into_iter().for_each(|mut lift| lift.to = Some(call.stop));
        },
    );
}

pub fn storey(nth: usize, x: f32, z: f32) -> Vec3 {
    Vec3::new(x, STOREY * nth as f32, z)
}

impl Game {
    pub fn harbour() -> Self {
        let mut game = Self::empty(settings());
        vessels(&mut game);
        // Waking threads would take most of the time.
        for (_, schedule) in game.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        game
    }

    /// A space whose origin is the middle of its deck.
    pub fn deck(&mut self, place: Vec3, size: Vec2, parts: impl Bundle) -> Entity {
        self.spawn((
            NavSpace::default(),
            Transform::from_translation(place),
            KINEMATIC,
            children![slab(Vec3::ZERO, size)],
            parts,
        ))
    }

    /// A deck of 8 by 24, with a cabin amidships.
    pub fn ship(&mut self, place: Vec3) -> Entity {
        let ship = self.deck(place, Vec2::new(8.0, 24.0), ());
        self.spawn((standing(Vec3::ZERO, Vec3::new(4.0, 2.5, 4.0)), ChildOf(ship)));
        ship
    }

    /// Ground that goes on under a lift at the origin, and balconies on its +x side. A `walled` car has
    /// a door of 1.2 m there.
    pub fn tower(&mut self, storeys: usize, side: f32, walled: bool) -> Entity {
        self.spawn(floor(30.0));
        for nth in 1..storeys {
            self.spawn(slab(storey(nth, side / 2.0 + 6.05, 0.0), Vec2::splat(12.0)));
        }
        let stops = NavPlatform::with_stops(
            (0..storeys)
                .map(|nth| storey(nth, 0.0, 0.0) + Vec3::Y * if nth == 0 { 0.1 } else { 0.0 }),
        );
        let lift = self.deck(stops.stops[0], Vec2::splat(side), (stops, Lift::default()));
        let (edge, jamb) = (side / 2.0 - 0.05, (side - 1.2) / 2.0);
        let walls = [
            (at(-edge, 0.0), at(0.1, side)),
            (at(0.0, edge), at(side, 0.1)),
            (at(0.0, -edge), at(side, 0.1)),
            (at(edge, 0.6 + jamb / 2.0), at(0.1, jamb)),
            (at(edge, -0.6 - jamb / 2.0), at(0.1, jamb)),
        ];
        for (place, size) in walls.into_iter().filter(|_| walled) {
            self.spawn((standing(place, size.with_y(2.2)), ChildOf(lift)));
        }
        lift
    }

    /// Banks at x < -10 and x > 10, and a ferry of 5 by 4 between them.
    pub fn river(&mut self, rest: f32) -> Entity {
        for x in [-18.0, 18.0] {
            self.spawn(slab(at(x, 0.0), Vec2::splat(16.0)));
        }
        let stops = NavPlatform::with_stops([at(-7.4, 0.0), at(7.4, 0.0)]).with_speed(4.0);
        self.deck(
            at(0.0, 0.0),
            Vec2::new(5.0, 4.0),
            (stops, Timetable { rest, to: 1, rested: 0.0 }),
        )
    }

    pub fn space_of(&self, agent: Entity) -> Option<Entity> {
        self.world().get::<InSpace>(agent).map(|space| space.0)
    }

    pub fn platform(&self, platform: Entity) -> &NavPlatformStatus {
        self.get(platform)
    }

    /// Its feet as they are drawn, in the coordinates of a space as that is drawn.
    pub fn feet_on(&self, agent: Entity, space: Entity) -> Vec3 {
        let (_, rotation, translation) =
            self.get::<GlobalTransform>(space).to_scale_rotation_translation();
        rotation.inverse() * (self.get::<GlobalTransform>(agent).translation() - translation)
            - Vec3::Y * self.get::<NavAgent>(agent).origin_height
    }

    pub fn with_grids<T: 'static>(&mut self, read: impl FnOnce(NavGrids) -> T) -> T {
        let mut state = bevy::ecs::system::SystemState::<NavGrids>::new(self.world_mut());
        read(state.get(self.world()).unwrap())
    }

    /// Each stands on something, or astride a gap, and is in no wall and under no deck. It goes by
    /// where things are drawn.
    #[track_caller]
    pub fn assert_safe(&mut self, agents: &[Entity]) {
        let solids = |solids: Query<
            (&Collider, &GlobalTransform),
            (Without<NavAgent>, Without<ColliderDisabled>),
        >|
         -> Vec<_> {
            solids
                .iter()
                .map(|(collider, place)| (collider.clone(), place.compute_transform()))
                .collect()
        };
        let solids = self.world_mut().run_system_cached(solids).unwrap();
        let meets = |from: Vec3, to: Vec3| {
            solids.iter().any(|(collider, place)| {
                collider.intersects_ray(place.translation, place.rotation, from, to - from, 1.0)
            })
        };
        for &agent in agents {
            let feet = self.get::<GlobalTransform>(agent).translation()
                - Vec3::Y * self.get::<NavAgent>(agent).origin_height;
            let around = [Vec3::ZERO, Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z];
            let is_grounded = around.iter().any(|aside| {
                meets(feet + 0.2 * aside + Vec3::Y * 0.35, feet + 0.2 * aside - Vec3::Y * 0.35)
            });
            let is_hit = around
                .iter()
                .any(|aside| meets(feet + Vec3::Y * 0.6, feet + 0.25 * aside + Vec3::Y * 1.5));
            assert!(
                is_grounded && !is_hit,
                "{agent} is {:?} at {feet} in frame {}: grounded {is_grounded}, hit {is_hit}",
                self.state(agent),
                self.log().frame
            );
        }
    }

    /// Runs until all have arrived, and sees that they are safe meanwhile. Returns the seconds.
    #[track_caller]
    pub fn travel(
        &mut self,
        agents: &[Entity],
        most: f32,
        mut watch: impl FnMut(&mut Self),
    ) -> f32 {
        let began = self.world().resource::<Time>().elapsed_secs();
        loop {
            self.step();
            self.assert_safe(agents);
            watch(self);
            let seconds = self.world().resource::<Time>().elapsed_secs() - began;
            let late: Vec<_> = agents
                .iter()
                .filter(|agent| self.state(**agent) != NavAgentState::Arrived)
                .map(|agent| (agent, self.state(*agent), self.feet(*agent)))
                .collect();
            if late.is_empty() {
                return seconds;
            }
            assert!(seconds < most, "after {seconds} s: {late:.2?}, {:?}", self.log().warnings);
        }
    }
}
