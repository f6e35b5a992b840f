//! Agents and paths, drawn as gizmos in each frame.

use bevy::prelude::*;

use super::{
    lines::{NavGizmos, RAISE, draw_line, upright, when},
    options::HeightSlice,
    palette,
    path_test::run_path_test,
    reveal::PathReveal,
    spaces::Shown,
};
use crate::{
    agent::{
        components::NavAgent,
        motion::{NavAgentState, NavMotion},
        patrol::{NavPatrol, PatrolMode},
    },
    grid::pin::Place,
    requests::components::NavPath,
    space::Space,
};

pub fn install(app: &mut App) {
    let layers = (
        (draw_patrols, draw_paths).run_if(when(|options| options.paths)),
        draw_agents.run_if(when(|options| options.agents)),
    );
    app.add_systems(PostUpdate, layers.chain().after(run_path_test));
}

/// On its grid.
fn feet_of(
    agent: &NavAgent,
    motion: &NavMotion,
    transform: &GlobalTransform,
    shown: &Shown,
) -> Vec3 {
    let origin = motion.aboard().map_or(transform.translation(), |aboard| aboard.local.translation);
    shown.frames.projection.to_grid(origin - Vec3::Y * agent.origin_height)
}

fn draw_patrols(
    mut gizmos: Gizmos<NavGizmos>,
    shown: Shown,
    patrols: Query<(&NavPatrol, Option<&NavMotion>)>,
) {
    for (patrol, motion) in
        patrols.iter().filter(|(_, motion)| motion.is_none_or(|motion| shown.has(motion.space)))
    {
        let marks = motion
            .and_then(|motion| motion.whereabouts.as_ref())
            .map_or(&[][..], |known| &known.patrol);
        let place = |(index, point): (usize, &Vec3)| {
            let given = Place { space: Space(patrol.space), point: *point };
            let Place { space, point } = marks.get(index).map_or(given, |mark| {
                mark.place
                    .unwrap_or(mark.pin.or_in(motion.map_or(Space::WORLD, |motion| motion.space)))
            });
            shown.frames.pose(space) * shown.frames.projection.to_grid(point)
        };
        let points = || patrol.points.iter().enumerate().map(place);
        let closing = points().next().filter(|_| patrol.mode == PatrolMode::Looping);
        shown.draw_in_world(&mut gizmos, |gizmos| {
            draw_line(gizmos, &shown.options, points().chain(closing), palette::GREY);
            for point in points().filter(|point| HeightSlice::holds(shown.options.slice, *point)) {
                gizmos.circle(upright(point + RAISE), 0.2, palette::GREY).resolution(8);
            }
        });
    }
}

fn draw_paths(
    mut gizmos: Gizmos<NavGizmos>,
    shown: Shown,
    paths: Query<&NavPath, Without<PathReveal>>,
    agents: Query<(&NavAgent, &NavMotion, &GlobalTransform)>,
) {
    for path in &paths {
        let color = match (path.is_blocked(), path.is_partial()) {
            (true, _) => palette::VERMILION,
            (_, true) => palette::YELLOW,
            _ => palette::WHITE,
        };
        shown.draw_in(path.space, &mut gizmos, |gizmos| {
            draw_line(
                gizmos,
                &shown.options,
                path.points().iter().map(|point| shown.frames.projection.to_grid(*point)),
                color,
            )
        });
    }
    for (agent, motion, transform) in &agents {
        let route =
            [feet_of(agent, motion, transform, &shown)].into_iter().chain(motion.walker.corners());
        shown.draw_in(motion.space, &mut gizmos, |gizmos| {
            draw_line(gizmos, &shown.options, route, palette::SKY)
        });
    }
}

fn draw_agents(
    mut gizmos: Gizmos<NavGizmos>,
    shown: Shown,
    agents: Query<(&NavAgent, &NavAgentState, &NavMotion, &GlobalTransform)>,
    places: Query<&GlobalTransform>,
) {
    for (agent, state, motion, transform) in &agents {
        let (feet, into_space) =
            (feet_of(agent, motion, transform, &shown), shown.frames.pose(motion.space).inverse());
        if !HeightSlice::holds(shown.options.slice, feet) {
            continue;
        }
        let view = shown
            .grids
            .get(motion.space)
            .and_then(|of| of.grid.snapshot().view_or_default(agent.profile.as_deref()).ok());
        let radius = view.map_or(0.0, |view| view.profile().radius);
        let color = palette::STATES
            .iter()
            .find(|entry| entry.0 == *state)
            .map_or(palette::GREY, |entry| entry.2);
        shown.draw_in(motion.space, &mut gizmos, |gizmos| {
            gizmos.circle(upright(feet + RAISE), radius.max(0.1) + 0.05, color).resolution(12);
            for (center, radius) in motion.walker.planned_round() {
                gizmos.circle(upright(center + RAISE), radius, palette::VERMILION).resolution(8);
            }
            if let Some(refuge) = motion.walker.refuge() {
                gizmos.line(feet + RAISE, refuge + RAISE, palette::PURPLE);
                gizmos.circle(upright(refuge + RAISE), 0.1, palette::PURPLE).resolution(8);
            }
            if let Some(other) =
                motion.held_by().or(motion.awaited_gate()).and_then(|other| places.get(other).ok())
            {
                gizmos.line(
                    feet + RAISE,
                    (into_space * shown.frames.projection.to_grid(other.translation()))
                        .with_y(feet.y)
                        + RAISE,
                    palette::YELLOW,
                );
            }
            let velocity = into_space.rotation * motion.velocity();
            let velocity =
                shown.frames.projection.inward().map_or(velocity, |by| by.vector(velocity));
            if velocity.length_squared() > 1e-4 {
                gizmos
                    .arrow(feet + RAISE, feet + RAISE + velocity / 2.0, color)
                    .with_tip_length(0.2);
            }
        });
    }
}
