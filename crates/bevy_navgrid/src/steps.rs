//! Runs the steps of each phase.
//!
//! A phase is one exclusive system, and each step a schedule of its own. In the game's schedule, every
//! system would cost a hand-over between threads and every step a halt of all others, which together take
//! longer than the work of most frames. A step that the game has no use for is not even looked at.
//!
//! In lockstep the systems are in the game's schedule all the same, so that Bevy can tell the game which of
//! its own have an open order with them.

use bevy::{
    ecs::{
        archetype::Archetypes,
        component::ComponentId,
        schedule::{
            InternedScheduleLabel, InternedSystemSet, ScheduleLabel, SingleThreadedExecutor,
        },
        system::ScheduleSystem,
    },
    platform::collections::HashMap,
    prelude::*,
};

use crate::{
    clock::Lockstep,
    schedule::{NavSchedules, PHASES, Step},
};

/// The schedule that holds each step's systems, and what a step that sleeps waits for.
#[derive(Resource, Default)]
struct Steps {
    homes: HashMap<Step, InternedScheduleLabel>,
    alarms: HashMap<Step, Alarm>,
}

/// Rings for good once any entity has had one of some components.
#[derive(Clone, Default)]
struct Alarm {
    components: Vec<ComponentId>,
    archetypes_seen: usize,
}

impl Alarm {
    fn of(step: Step, steps: &Steps) -> Self {
        steps.alarms.get(&step).cloned().unwrap_or_default()
    }

    fn has_rung(&mut self, archetypes: &Archetypes) -> bool {
        // Bevy never drops an archetype.
        if std::mem::replace(&mut self.archetypes_seen, archetypes.len()) != archetypes.len()
            && self.components.iter().any(|id| archetypes.component_index().contains_key(id))
        {
            self.components.clear();
        }
        self.components.is_empty()
    }
}

pub fn install(app: &mut App, schedules: NavSchedules) {
    let mut all = Steps::default();
    for &(phase, steps) in PHASES {
        let schedule = schedules.of(phase);
        if !app.world().contains_resource::<Lockstep>() {
            // Bevy would take it to be in conflict with every system of the game.
            app.add_systems(schedule, run_steps(steps).in_set(phase).ambiguous_with_all());
            continue;
        }
        all.homes.extend(steps.iter().map(|step| (*step, schedule)));
        for step in steps {
            app.configure_sets(schedule, step.in_set(phase));
        }
        for [step, next] in steps.array_windows() {
            app.configure_sets(schedule, step.before(*next));
        }
    }
    app.insert_resource(all);
}

fn run_steps(steps: &'static [Step]) -> impl FnMut(&mut World) {
    // Made at the first run, when all plugins have added their systems.
    let mut plan: Option<Vec<(InternedScheduleLabel, Alarm)>> = None;
    move |world| {
        let plan = plan.get_or_insert_with(|| {
            let all = world.resource::<Steps>();
            let entry = |step: &Step| Some((*all.homes.get(step)?, Alarm::of(*step, all)));
            steps.iter().filter_map(entry).collect()
        });
        for (schedule, alarm) in plan {
            if alarm.has_rung(world.archetypes()) {
                world.run_schedule(*schedule);
            }
        }
    }
}

fn home_of(app: &mut App, step: Step) -> InternedScheduleLabel {
    if let Some(home) = app.world().resource::<Steps>().homes.get(&step) {
        return *home;
    }
    let (mut schedule, home) = (Schedule::new(step), ScheduleLabel::intern(&step));
    schedule.set_executor(SingleThreadedExecutor::new());
    app.add_schedule(schedule).world_mut().resource_mut::<Steps>().homes.insert(step, home);
    home
}

pub trait AppSteps {
    fn add_to_step<M>(
        &mut self,
        step: Step,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;

    /// Orders sets of a step's systems, or gives them conditions. The step itself is such a set.
    fn configure_step<M>(
        &mut self,
        step: Step,
        sets: impl IntoScheduleConfigs<InternedSystemSet, M>,
    ) -> &mut Self;

    /// Leaves steps out until some entity has had one of these components, or of those of another call.
    fn sleep_until_any<Components: Bundle>(&mut self, steps: &[Step]) -> &mut Self;
}

impl AppSteps for App {
    fn add_to_step<M>(
        &mut self,
        step: Step,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let home = home_of(self, step);
        self.add_systems(home, systems.in_set(step))
    }

    fn configure_step<M>(
        &mut self,
        step: Step,
        sets: impl IntoScheduleConfigs<InternedSystemSet, M>,
    ) -> &mut Self {
        let home = home_of(self, step);
        self.configure_sets(home, sets)
    }

    fn sleep_until_any<Components: Bundle>(&mut self, steps: &[Step]) -> &mut Self {
        let world = self.world_mut();
        let components = world.register_bundle::<Components>().explicit_components().to_vec();
        for &step in steps {
            let mut all = self.world_mut().resource_mut::<Steps>();
            let is_first = !all.alarms.contains_key(&step);
            all.alarms.entry(step).or_default().components.extend(&components);
            if is_first && self.world().contains_resource::<Lockstep>() {
                let mut alarm = None;
                let has_rung = move |all: Res<Steps>, archetypes: &Archetypes| {
                    alarm.get_or_insert_with(|| Alarm::of(step, &all)).has_rung(archetypes)
                };
                self.configure_step(step, step.run_if(has_rung));
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Component)]
    struct Used;

    #[derive(Component)]
    struct Unused;

    #[derive(Resource, Default)]
    struct Runs(u32);

    #[test]
    fn a_step_wakes_within_the_phase_in_which_it_is_first_needed_and_stays_awake() {
        for is_lockstep in [false, true] {
            let mut app = App::new();
            if is_lockstep {
                app.init_resource::<Lockstep>();
            }
            install(&mut app, NavSchedules::all_in(Update));
            let use_once = |mut commands: Commands, mut frame: Local<u32>| {
                *frame += 1;
                if *frame == 3 {
                    commands.spawn(Used).despawn();
                }
            };
            app.init_resource::<Runs>()
                .add_to_step(Step::Paths, use_once)
                .add_to_step(Step::Fields, |mut runs: ResMut<Runs>| runs.0 += 1)
                .sleep_until_any::<Used>(&[Step::Fields])
                .sleep_until_any::<Unused>(&[Step::Fields]);
            let runs = [(); 5].map(|()| {
                app.update();
                app.world().resource::<Runs>().0
            });
            assert_eq!(runs, [0, 0, 1, 2, 3], "lockstep: {is_lockstep}");
        }
    }
}
