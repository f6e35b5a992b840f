//! Clicks on the level while the page of agents shows: to choose one, or to send it somewhere.

use bevy::prelude::*;

use crate::{
    agent::{components::NavAgent, goal::NavTarget, motion::NavMotion},
    debug::{history::feet_of, spaces::Shown},
    inspector::{
        pointer::{GameInput, NavPointer, Picking},
        state::InspectorTab,
        view::edit_options,
    },
};

/// The angle by which a click may miss a body, in radians.
const SLACK: f32 = 0.006;

/// Whether the next click sends the chosen agent.
#[derive(Resource, Default)]
pub struct Sending(pub bool);

/// How far along a ray it passes an upright body, if it passes within `radius` of its axis.
fn hit(ray: Ray3d, [feet, head]: [Vec3; 2], radius: f32) -> Option<f32> {
    let along_axis = (0..=8).map(|nth| feet.lerp(head, nth as f32 / 8.0) - ray.origin);
    let passes = along_axis
        .map(|offset| (offset.dot(*ray.direction), offset.reject_from(*ray.direction).length()));
    passes
        .filter(|(far, miss)| *far > 0.0 && *miss <= radius + SLACK * far)
        .map(|pass| pass.0)
        .reduce(f32::min)
}

/// Any other click is left to the game.
pub fn take_click(
    mut commands: Commands,
    mut sending: ResMut<Sending>,
    input: Option<GameInput>,
    agents: Query<(Entity, &NavAgent, &NavMotion, &GlobalTransform)>,
    (picking, pointer, shown): (Res<Picking>, NavPointer, Shown),
) {
    sending.0 &= picking.tab == Some(InspectorTab::Agents);
    let input =
        input.filter(|input| picking.tab == Some(InspectorTab::Agents) && input.is_clicked());
    let Some((mut input, ray)) = input.zip(pointer.ray()) else { return };
    if let Some((agent, point)) =
        shown.options.agent.filter(|_| sending.0).and_then(|agent| Some((agent, pointer.point()?)))
    {
        commands.entity(agent).try_insert(NavTarget::point(point));
        sending.0 = false;
        return input.take(MouseButton::Left);
    }
    let projection = &shown.frames.projection;
    let hits = agents.iter().filter(|agent| shown.has(agent.2.space)).filter_map(
        |(entity, agent, motion, transform)| {
            let view = shown
                .grids
                .get(motion.space)?
                .grid
                .snapshot()
                .view_or_default(agent.profile.as_deref())
                .ok()?;
            let (feet, body) = (feet_of(agent, motion, transform, &shown.frames), view.profile());
            if projection.plane().is_some() {
                let miss = projection.to_grid(pointer.point()?).distance(feet);
                return (miss <= 1.5 * body.radius).then_some((entity, miss));
            }
            let axis = [feet, feet + Vec3::Y * body.height]
                .map(|end| shown.frames.shown(motion.space) * end);
            Some((entity, hit(ray, axis, body.radius)?))
        },
    );
    if let Some((agent, _)) = hits.min_by(|a, b| a.1.total_cmp(&b.1)) {
        commands.queue(move |world: &mut World| choose(world, Some(agent)));
        input.take(MouseButton::Left);
    }
}

pub fn choose(world: &mut World, agent: Option<Entity>) {
    world.insert_resource(Sending(false));
    edit_options(world, |options, _| {
        (options.agent, options.enabled) = (agent, options.enabled || agent.is_some())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_hits_a_body_at_any_height_and_none_beside_or_behind_it() {
        let body = [Vec3::ZERO, Vec3::Y * 1.8];
        let at = |target: Vec3| {
            hit(
                Ray3d::new(
                    Vec3::new(0.0, 10.0, 10.0),
                    Dir3::new(target - Vec3::new(0.0, 10.0, 10.0)).unwrap(),
                ),
                body,
                0.4,
            )
        };
        assert!([0.0, 0.7, 1.8].iter().all(|height| at(Vec3::new(0.3, *height, 0.0)).is_some()));
        assert_eq!(
            [at(Vec3::new(0.7, 1.0, 0.0)), at(Vec3::Y * 3.0), at(Vec3::new(0.0, 20.0, 20.0))],
            [None; 3]
        );
    }
}
