//! Agents and paths, drawn as gizmos in each frame.

use bevy::prelude::*;

use super::{
    history::{History, SQUARE, feet_of, neighbors},
    lines::{NavGizmos, RAISE, draped, draw_line, upright, when},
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

/// With more agents than this, their routes would be one blanket.
const FEW: usize = 32;
const MOST_TROUBLED: usize = 256;

type Agents<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static NavAgent,
        &'static NavAgentState,
        &'static NavMotion,
        &'static GlobalTransform,
    ),
>;

pub fn install(app: &mut App) {
    let layers = (
        (draw_patrols, draw_paths).run_if(when(|options| options.paths)),
        draw_agents.run_if(when(|options| options.agents)),
        draw_jams.run_if(when(|options| options.jams)),
        draw_chosen.run_if(when(|options| options.agent.is_some())),
    );
    app.add_systems(PostUpdate, layers.chain().after(run_path_test));
}

fn draw_patrols(
    mut gizmos: Gizmos<NavGizmos>,
    shown: Shown,
    patrols: Query<(Entity, &NavPatrol, Option<&NavMotion>)>,
) {
    let shows_all = shown.options.agent.is_none() && patrols.count() <= FEW;
    let patrols =
        patrols.iter().filter(|patrol| shows_all || shown.options.agent == Some(patrol.0));
    for (_, patrol, motion) in
        patrols.filter(|(.., motion)| motion.is_none_or(|motion| shown.has(motion.space)))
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
    agents: Agents,
) {
    for path in &paths {
        let color = match (path.is_blocked(), path.is_partial()) {
            (true, _) => palette::VERMILION,
            (_, true) => palette::YELLOW,
            _ => palette::WHITE,
        };
        let corners = path.points().iter().map(|point| shown.frames.projection.to_grid(*point));
        draw_route(&mut gizmos, &shown, path.space, corners, color);
    }
    let shows_all = shown.options.agent.is_none() && agents.count() <= FEW;
    let is_troubled = |state| matches!(state, NavAgentState::Stuck | NavAgentState::Unreachable);
    let wanted = agents.iter().filter(|(entity, _, state, ..)| {
        (shows_all || is_troubled(**state)) && shown.options.agent != Some(*entity)
    });
    for (_, agent, state, motion, transform) in wanted.take(MOST_TROUBLED) {
        let route = [feet_of(agent, motion, transform, &shown.frames)]
            .into_iter()
            .chain(motion.walker.corners());
        let color = if is_troubled(*state) { palette::VERMILION } else { palette::SKY };
        draw_route(&mut gizmos, &shown, motion.space, route, color);
    }
}

fn draw_route(
    gizmos: &mut Gizmos<NavGizmos>,
    shown: &Shown,
    space: Space,
    corners: impl Iterator<Item = Vec3>,
    color: Color,
) {
    let Some(view) = shown.grids.get(space).map(|of| shown.options.view(of.grid)) else { return };
    shown.draw_in(space, gizmos, |gizmos| {
        draw_line(gizmos, &shown.options, draped(view, corners), color)
    });
}

fn draw_chosen(mut gizmos: Gizmos<NavGizmos>, shown: Shown, agents: Agents, history: Res<History>) {
    let Some((entity, agent, _, motion, transform)) =
        shown.options.agent.and_then(|chosen| agents.get(chosen).ok())
    else {
        return;
    };
    let (space, feet) = (motion.space, feet_of(agent, motion, transform, &shown.frames));
    draw_route(
        &mut gizmos,
        &shown,
        space,
        [feet].into_iter().chain(motion.walker.corners()),
        palette::SKY,
    );
    let all = agents.iter().map(|(other, agent, _, motion, transform)| {
        (
            other,
            Place { space: motion.space, point: feet_of(agent, motion, transform, &shown.frames) },
        )
    });
    let near = neighbors(entity, Place { space, point: feet }, all);
    let body = shown
        .grids
        .get(space)
        .and_then(|of| of.grid.snapshot().view_or_default(agent.profile.as_deref()).ok());
    let (radius, height) =
        body.map_or((0.0, 0.0), |view| (view.profile().radius, view.profile().height));
    shown.draw_in(space, &mut gizmos, |gizmos| {
        draw_line(
            gizmos,
            &shown.options,
            [feet].into_iter().chain(history.track(entity, space)),
            palette::WHITE,
        );
        near.iter().for_each(|(_, other)| {
            draw_line(gizmos, &shown.options, [feet, *other], palette::GREY)
        });
        // Over its head, where a crowd does not hide them.
        let top = feet + Vec3::Y * (height + 0.3);
        for center in [feet + RAISE, top] {
            gizmos.circle(upright(center), radius + 0.25, palette::WHITE);
        }
        for (velocity, color) in [
            (motion.walker.wanted_velocity(), palette::GREEN),
            (motion.walker.velocity(), palette::SKY),
        ] {
            if velocity.length() > 0.01 {
                gizmos.arrow(top, top + velocity, color).with_tip_length(0.3);
            }
        }
    });
}

fn draw_jams(mut gizmos: Gizmos<NavGizmos>, shown: Shown, history: Res<History>) {
    for (Place { space, point }, share) in
        history.jams().filter(|jam| HeightSlice::holds(shown.options.slice, jam.0.point))
    {
        // A box, so that it shows over the heads of those in it.
        let place = Transform::from_translation(point + Vec3::Y * 1.15).with_scale(Vec3::new(
            0.95 * SQUARE,
            2.2,
            0.95 * SQUARE,
        ));
        shown.draw_in(space, &mut gizmos, |gizmos| gizmos.cube(place, palette::of_jam(share)));
    }
}

fn draw_agents(
    mut gizmos: Gizmos<NavGizmos>,
    shown: Shown,
    agents: Agents,
    places: Query<&GlobalTransform>,
) {
    for (_, agent, state, motion, transform) in &agents {
        let (feet, into_space) = (
            feet_of(agent, motion, transform, &shown.frames),
            shown.frames.pose(motion.space).inverse(),
        );
        if !HeightSlice::holds(shown.options.slice, feet) {
            continue;
        }
        let view = shown
            .grids
            .get(motion.space)
            .and_then(|of| of.grid.snapshot().view_or_default(agent.profile.as_deref()).ok());
        let radius = view.map_or(0.0, |view| view.profile().radius);
        let color = palette::of_state(*state);
        shown.draw_in(motion.space, &mut gizmos, |gizmos| {
            gizmos.circle(upright(feet + RAISE), radius.max(0.1) + 0.05, color).resolution(12);
            for (center, radius) in motion.walker.planned_round() {
                gizmos.circle(upright(center + RAISE), radius, palette::VERMILION).resolution(8);
            }
            if let Some(refuge) = motion.walker.refuge() {
                gizmos.line(feet + RAISE, refuge + RAISE, palette::PURPLE);
                gizmos.circle(upright(refuge + RAISE), 0.1, palette::PURPLE).resolution(8);
            }
            if motion.walker.lets_crowd_by() {
                gizmos.circle(upright(feet + RAISE), radius / 2.0, palette::PURPLE).resolution(8);
            }
            if motion.walker.has_turned_back()
                || motion.walker.is_wedged()
                || motion.walker.is_crammed()
            {
                gizmos
                    .circle(upright(feet + RAISE), radius / 4.0, palette::VERMILION)
                    .resolution(8);
            }
            if let Some(middle) = motion.walker.bottleneck() {
                gizmos.line(feet + RAISE, middle + RAISE, palette::ORANGE);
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
