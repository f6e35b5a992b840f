//! All about one agent, with its fields to edit.

use bevy::prelude::*;
use bevy_egui::egui;
use navgrid::{Avoidance, PathQuery, WhenUnreachable};

use super::{
    pick::{Sending, choose},
    reason::{is_in_trouble, name_of_state, sentence},
};
use crate::{
    agent::{
        components::NavAgent,
        goal::{Goal, NavTarget},
        motion::{NavAgentState, NavMotion},
        patrol::NavPatrol,
        target::TargetBodies,
    },
    clock::Lockstep,
    debug::{
        history::{History, feet_of, neighbors},
        screen::unit_of,
    },
    grid::{nav_grid::NavGrid, pin::Place},
    inspector::{
        filter::edit_filter,
        form::{Form, edit_point, show_error},
        probe::name_of,
        state::{InspectorTab, LookAtAgent, NavGridInspector},
        view::{edit_options, pick_profile},
    },
    space::{frames::Frames, parts::part_of},
};

const MOST_EVENTS: usize = 8;

pub fn show(world: &mut World, ui: &mut egui::Ui, entity: Entity) {
    ui.horizontal(|ui| {
        if ui.button("Back to the list").clicked() {
            choose(world, None);
        }
        ui.strong(name_of(world, entity));
    });
    ui.horizontal(|ui| {
        if ui
            .button("Look at it")
            .on_hover_text("Triggers `LookAtAgent`, for the game's camera.")
            .clicked()
        {
            world.trigger(LookAtAgent::new(entity));
        }
        why_button(world, ui, entity);
    });
    ui.separator();
    show_motion(world, ui, entity);
    ui.separator();
    // An order from here would reach one peer alone.
    ui.add_enabled_ui(!world.contains_resource::<Lockstep>(), |ui| {
        edit_target(world, ui, entity);
        edit_fields(world, ui, entity);
    });
    egui::CollapsingHeader::new("Events")
        .default_open(true)
        .show(ui, |ui| show_events(world, ui, entity));
    egui::CollapsingHeader::new("Neighbours")
        .default_open(true)
        .show(ui, |ui| show_neighbors(world, ui, entity));
}

fn show_motion(world: &World, ui: &mut egui::Ui, entity: Entity) -> Option<()> {
    let (agent, state, motion) = (
        world.get::<NavAgent>(entity)?,
        *world.get::<NavAgentState>(entity)?,
        world.get::<NavMotion>(entity)?,
    );
    let text =
        format!("{}: {}.", name_of_state(state), sentence(world, entity, agent, state, motion));
    if is_in_trouble(world, entity, state, motion) {
        show_error(ui, text)
    } else {
        _ = ui.strong(text)
    }
    let projection = &world.resource::<Frames>().projection;
    // The walker's own, which it keeps through a pause.
    for (name, velocity) in
        [("Velocity", motion.walker.velocity()), ("Wanted", motion.walker.wanted_velocity())]
    {
        let Vec3 { x, y, z } = projection.outward().map_or(velocity, |by| by.vector(velocity));
        let speed = projection.to_game(velocity.length());
        ui.label(format!("{name}: {speed:.2}{}/s ({x:.1}, {y:.1}, {z:.1})", unit_of(projection)));
    }
    Some(())
}

fn edit_target(world: &mut World, ui: &mut egui::Ui, entity: Entity) {
    let old = world.get::<NavTarget>(entity).copied();
    let mut target = old;
    match target.as_mut().map(|target| &mut target.goal) {
        Some(Goal::Point(point)) => edit_point(ui, "Target", point),
        Some(Goal::Entity(other)) => _ = ui.label(format!("It chases {}.", name_of(world, *other))),
        Some(Goal::AwayFrom(other)) => {
            _ = ui.label(format!("It flees from {}.", name_of(world, *other)))
        }
        Some(Goal::NearestOf(set)) => {
            let chosen = world.get::<NavMotion>(entity).and_then(NavMotion::chosen_goal);
            let chosen = chosen.map_or("none yet".into(), |goal| name_of(world, goal));
            ui.label(format!("It goes to the nearest of {}: {chosen}.", name_of(world, *set)));
        }
        None if let Some(patrol) = world.get::<NavPatrol>(entity) => {
            ui.label(format!(
                "It patrols, at point {} of {}.",
                patrol.index.saturating_add(1),
                patrol.points.len()
            ));
        }
        None => {}
    }
    ui.horizontal(|ui| {
        let is_sending = &mut world.resource_mut::<Sending>().0;
        let label = if *is_sending { "Now click a goal" } else { "Send it somewhere" };
        *is_sending ^= ui.add(egui::Button::new(label).selected(*is_sending)).clicked();
        target.take_if(|_| ui.button("Drop the target").clicked());
        if let Some(NavTarget { range, .. }) = &mut target {
            ui.add(
                egui::DragValue::new(range)
                    .range(0.0..=f32::MAX)
                    .clamp_existing_to_range(false)
                    .speed(0.05)
                    .prefix("within "),
            );
        }
    });
    // As text, since a NaN would never equal itself.
    if format!("{target:?}") != format!("{old:?}")
        && let Ok(mut agent) = world.get_entity_mut(entity)
    {
        _ = if let Some(target) = target {
            agent.insert(target)
        } else {
            agent.remove::<NavTarget>()
        };
    }
}

fn edit_fields(world: &mut World, ui: &mut egui::Ui, entity: Entity) -> Option<()> {
    let (mut agent, usual) = (world.get::<NavAgent>(entity)?.clone(), NavAgent::default());
    let grid = part_of::<NavGrid>(world, world.get::<NavMotion>(entity)?.space)?;
    let form = &mut Form::new(ui, None);
    form.projection = grid.projection.clone();
    form.group("Fields", "", false, |form| {
        let (unit, [speed, acceleration]) =
            (unit_of(&grid.projection), grid.projection.to_game([usual.speed, usual.acceleration]));
        form.number("speed", &format!("{unit}/s"), 0.0..=4.0 * speed, &mut agent.speed, speed);
        form.number(
            "acceleration",
            "",
            acceleration / 20.0..=5.0 * acceleration,
            &mut agent.acceleration,
            acceleration,
        );
        form.number("turn_rate", "", 0.0..=30.0, &mut agent.turn_rate, usual.turn_rate);
        form.length(
            "arrival_distance",
            0.0..=2.0,
            &mut agent.arrival_distance,
            usual.arrival_distance,
        );
        form.number("mass", "", 0.1..=100.0, &mut agent.mass, usual.mass);
        form.switch("paused", &mut agent.paused, usual.paused);
        form.switch("solid", &mut agent.solid, usual.solid);
        form.switch("facing", &mut agent.facing, usual.facing);
        form.choice(
            "avoidance",
            &[Avoidance::Yield, Avoidance::HoldGround, Avoidance::Off],
            &mut agent.avoidance,
        );
        form.choice(
            "when_unreachable",
            &[WhenUnreachable::Approach, WhenUnreachable::Stay],
            &mut agent.when_unreachable,
        );
        pick_profile(&mut agent.profile, grid, form.ui);
        edit_filter(&mut agent.filter, world, form.ui);
    });
    let mut own = world.get_mut::<NavAgent>(entity)?;
    if format!("{agent:?}") != format!("{:?}", *own) {
        *own = agent;
    }
    Some(())
}

fn show_events(world: &World, ui: &mut egui::Ui, entity: Entity) {
    let history = world.resource::<History>();
    let mut events = history
        .events
        .iter()
        .rev()
        .filter(|event| event.agent == entity)
        .take(MOST_EVENTS)
        .peekable();
    if events.peek().is_none() {
        ui.label("None lately.");
    }
    for event in events {
        let other =
            event.other.map(|other| format!(" {}", name_of(world, other))).unwrap_or_default();
        ui.label(format!("{:.1} s ago it {}{other}", history.seconds - event.seconds, event.words));
    }
}

fn show_neighbors(world: &mut World, ui: &mut egui::Ui, entity: Entity) -> Option<()> {
    let mut agents = world.query::<(Entity, &NavAgent, &NavMotion, &GlobalTransform)>();
    let frames = world.resource::<Frames>();
    let place =
        |(other, agent, motion, transform): (Entity, &NavAgent, &NavMotion, &GlobalTransform)| {
            (other, Place { space: motion.space, point: feet_of(agent, motion, transform, frames) })
        };
    let (_, own) = place(agents.get(world, entity).ok()?);
    let near = neighbors(entity, own, agents.iter(world).map(place));
    let projection = frames.projection.clone();
    if near.is_empty() {
        ui.label("Nobody is near.");
    }
    for (other, feet) in near {
        ui.horizontal(|ui| {
            if ui.button(name_of(world, other)).clicked() {
                choose(world, Some(other));
            }
            let state = world.get(other).copied().map_or("", name_of_state);
            ui.label(format!(
                "{state}, {:.1}{} away",
                projection.to_game(feet.distance(own.point)),
                unit_of(&projection)
            ));
        });
    }
    Some(())
}

pub fn why_button(world: &mut World, ui: &mut egui::Ui, entity: Entity) {
    let Some((agent, motion)) = world.get::<NavAgent>(entity).zip(world.get::<NavMotion>(entity))
    else {
        return;
    };
    if let Some(query) = route_of(world, entity, agent, motion)
        && ui.button("Why?").on_hover_text("Try its route on the Path page").clicked()
    {
        let (profile, filter, space) =
            (agent.profile.clone(), motion.walker.filter().clone(), motion.space);
        edit_options(world, |options, _| {
            (options.enabled, options.selected, options.sides) = (true, Some(query), true);
            (options.profile, options.filter, options.space) = (profile, filter, space.0);
        });
        world.resource_mut::<NavGridInspector>().tab = InspectorTab::Path;
    }
}

/// What the agent asks for, with its target's range, size and sight.
fn route_of(
    world: &World,
    entity: Entity,
    agent: &NavAgent,
    motion: &NavMotion,
) -> Option<PathQuery> {
    let (feet, [_, goal]) =
        (feet_of(agent, motion, world.get(entity)?, world.resource()), motion.journey?);
    let grid = part_of::<NavGrid>(world, motion.space)?.snapshot();
    let view = grid.view_or_default(agent.profile.as_deref()).ok();
    let ordered = motion.orders.latest.zip(view).and_then(|(order, view)| {
        world.resource::<TargetBodies>().query_for(&order.target, agent, &view, world.resource())
    });
    let mut query = ordered.unwrap_or(PathQuery::new(feet, goal));
    query.start = feet;
    Some(world.resource::<Frames>().projection.to_game(query))
}
