//! Moves and turns each agent.

use std::{
    f32::consts::{FRAC_PI_2, PI},
    ops::DerefMut,
};

use bevy::prelude::*;
use navgrid::{Crowd, Projection, Situation, WalkState};

use super::{
    components::{Movement, NavAgent},
    crowd::AgentCrowd,
    motion::NavMotion,
    plane,
    routine::Routine,
    threads::for_each_agent,
    whereabouts::Leg,
};
use crate::{
    backend::contract::{BodySize, Character, ControllerOrder},
    clock::Delta,
    grid::access::{GridRef, Grids},
    space::{Space, parts::Each},
};

pub(super) fn step(
    mut agents: Query<(&mut Character, &NavAgent, &mut NavMotion, &mut Transform)>,
    crowds: Each<AgentCrowd>,
    grids: Grids,
    delta: Delta,
) {
    let (Some(world), seconds) = (crowds.get(Space::WORLD), delta.seconds()) else { return };
    for_each_agent(
        &mut agents,
        #[inline(always)]
        |(character, agent, motion, transform)| {
            let motion = motion.into_inner();
            // One that looks at its neighbours needs all of its cruise.
            motion.prefetch_ahead(7);
            match &mut *motion.routine {
                Some(routine) if routine.is_in_world => {
                    cruise(routine, motion.walker.step_cruising(world), transform, seconds, None)
                }
                _ => step_anywhere((character, agent, motion, transform), &crowds, &grids, seconds),
            }
        },
    );
}

#[inline(never)]
fn step_anywhere(
    (character, agent, motion, transform): (
        Mut<Character>,
        &NavAgent,
        &mut NavMotion,
        Mut<Transform>,
    ),
    crowds: &Each<AgentCrowd>,
    grids: &Grids,
    seconds: f32,
) {
    let (Some(of), Some(crowd)) = (grids.get(motion.space), crowds.get(motion.space)) else {
        return;
    };
    let Some(aboard) = motion.aboard() else {
        return match (&mut *motion.routine, &motion.in_plane) {
            (Some(routine), Some(known)) => cruise(
                routine,
                motion.walker.step_cruising(crowd),
                transform,
                seconds,
                Some(&known.projection),
            ),
            _ => walk((character, agent, motion, transform), crowd, of),
        };
    };
    let mut local = aboard.local;
    match &mut *motion.routine {
        Some(routine) => {
            cruise(routine, motion.walker.step_cruising(crowd), &mut local, seconds, None)
        }
        None => walk((character, agent, motion, &mut local), crowd, of),
    }
    if let Some(aboard) = motion.whereabouts.as_mut().and_then(|known| known.aboard.as_mut()) {
        aboard.local = local;
    }
}

#[inline(always)]
fn cruise(
    routine: &mut Routine,
    feet: Vec3,
    mut transform: impl DerefMut<Target = Transform>,
    seconds: f32,
    plane: Option<&Projection>,
) {
    let mut translation =
        plane.map_or(feet, |plane| plane.to_game(feet)) + Vec3::Y * routine.origin_height;
    let mut way = translation - routine.translation;
    if let Some(by) = plane.and_then(Projection::inward) {
        (translation.z, way) = (transform.translation.z, by.vector(way));
    }
    if way.xz() == Vec2::ZERO {
        return;
    }
    (transform.translation, routine.translation) = (translation, translation);
    let least = routine.least_speed * seconds;
    if way.xz().length_squared() > least * least {
        let turned = turn(transform.rotation, (way.xz(), plane), None, routine.turn_rate * seconds);
        transform.rotation = turned.unwrap_or(transform.rotation);
    }
}

fn walk(
    (mut character, agent, motion, mut transform): (
        Mut<Character>,
        &NavAgent,
        &mut NavMotion,
        impl DerefMut<Target = Transform>,
    ),
    crowd: &Crowd,
    of: GridRef,
) {
    let is_aboard = motion.aboard().is_some();
    let (leg, is_unsteady) =
        (motion.leg(), motion.aboard().is_some_and(|aboard| !aboard.is_steady()));
    let NavMotion { walker, frame: Some(frame), orders, journey, routine, in_plane, .. } = motion
    else {
        return;
    };
    let Some(view) = agent.view(of.grid.snapshot(), walker.filter()) else { return };
    // A controller would hold the body at a link's ledge, or inside what has landed on it.
    let mut passes_over_controller =
        walker.crossing().is_some() || walker.is_covered() || is_unsteady;
    let feet = if let Some(Leg::Stride { velocity, .. }) = leg {
        passes_over_controller = true;
        frame.feet + velocity * frame.seconds
    } else {
        walker.step(&Situation::new(view, &of.state.history, frame.gait, frame.seconds), crowd)
    };
    if agent.movement == Movement::Velocity || frame.seconds == 0.0 {
        return;
    }
    let (way, parent) = (feet - frame.feet, frame.parent.as_deref());
    let faces_target = walker.state() == WalkState::Arrived
        && orders.latest.is_some_and(|order| order.target.facing);
    let plane = in_plane.as_ref().map(|known| &known.projection);
    let speed = plane.map_or(agent.speed, |plane| plane.to_grid(agent.speed));
    let least_speed = if agent.facing { 0.05 * speed } else { f32::INFINITY };
    let heading = match journey {
        Some([_, goal]) if faces_target => Some((*goal - feet).xz()),
        _ => Some(way.xz()).filter(|way| way.length() > least_speed * frame.seconds),
    };
    let turned = heading.and_then(|heading| {
        turn(transform.rotation, (heading, plane), parent, agent.turn_rate * frame.seconds)
    });
    if let Some(turned) = turned {
        transform.rotation = turned;
    }
    let origin = plane.map_or(feet, |plane| plane.to_game(feet)) + Vec3::Y * agent.origin_height;
    let local = parent.map_or(origin, |parent| parent.affine().inverse().transform_point3(origin));
    let local = if plane.is_some() { local.with_z(transform.translation.z) } else { local };
    if !local.is_finite() {
        return;
    }
    let has_controller = agent.movement == Movement::Auto && character.controller.is_some();
    if has_controller {
        if !passes_over_controller {
            let body = view.profile();
            character.order = Some(ControllerOrder {
                feet: frame.feet,
                way,
                origin,
                local,
                seconds: frame.seconds,
                clearance: view
                    .ground_height_below(frame.feet)
                    .filter(|_| !walker.is_off_grid())
                    .map(|floor| frame.feet.y - floor),
                body: BodySize {
                    radius: body.radius,
                    height: body.height,
                    step: body.step,
                    slope: body.slope,
                },
                is_promised: !walker.is_off_grid(),
            });
            return;
        }
        character.fall_speed = 0.0;
    }
    if way != Vec3::ZERO {
        transform.translation = local;
    }
    let is_turning_to_target = faces_target && turned.is_some();
    if orders.is_settled() && !is_turning_to_target && !has_controller {
        **routine = frame.plain_orders.map(|orders| Routine {
            translation: transform.translation,
            origin_height: agent.origin_height,
            turn_rate: agent.turn_rate,
            least_speed,
            orders,
            is_in_world: !is_aboard && plane.is_none(),
        });
    }
}

/// The rotation after turning by up to `radians` to face `heading`, if that changes it.
#[inline]
fn turn(
    rotation: Quat,
    (heading, plane): (Vec2, Option<&Projection>),
    parent: Option<&GlobalTransform>,
    radians: f32,
) -> Option<Quat> {
    /// Rotations whose dot product is nearer to one than this are the same to the eye.
    const SAME: f32 = 2e-7;
    /// So are headings within this many radians.
    const NEAR: f32 = 1e-3;
    let is_within =
        |radians| plane.is_none() && parent.is_none() && faces(rotation, heading, radians);
    if is_within(NEAR) {
        return None;
    }
    let length = Some(heading.length()).filter(|length| length.is_normal())?;
    // Halfway between no turn and the quaternion of twice the turn, which needs no trigonometry.
    let half = Vec2::new(-heading.x, length - heading.y).normalize_or(Vec2::X);
    let upright = Quat::from_xyzw(0.0, half.x, 0.0, half.y);
    if is_within(radians) {
        return (upright != rotation).then_some(upright);
    }
    let wanted = plane.and_then(|plane| plane::facing(heading / length, plane)).unwrap_or(upright);
    let wanted = parent.map_or(wanted, |parent| parent.rotation().inverse() * wanted);
    let cosine = dot(rotation, wanted);
    let apart = 1.0 - cosine.abs();
    let turned = match apart {
        ..SAME => return None,
        _ if apart < radians * radians / 10.0 && radians < 3.0 => wanted,
        _ => turn_towards(rotation, wanted, cosine, radians),
    };
    (turned.is_finite() && turned != rotation).then_some(turned)
}

/// True only if a rotation is upright and within `radians` of `heading`. Most are, and this takes no
/// root to find out.
#[inline]
fn faces(rotation: Quat, heading: Vec2, radians: f32) -> bool {
    let [x, y, z, w] = rotation.to_array();
    let forward = Vec2::new(-2.0 * w * y, y * y - w * w);
    (x == 0.0) & (z == 0.0) & (forward.perp_dot(heading).abs() < radians * forward.dot(heading))
}

/// glam's own adds up in an order that depends on the machine.
#[inline]
fn dot(a: Quat, b: Quat) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w
}

/// As `Quat::rotate_towards`, with the same bits on every machine.
fn turn_towards(from: Quat, to: Quat, cosine: f32, radians: f32) -> Quat {
    let (half, (sin, cos)) = (radians.min(PI) / 2.0, libm::sincosf(radians.min(PI) / 2.0));
    if half == FRAC_PI_2 || cosine.abs() >= cos {
        return to;
    }
    let aside = to * cosine.signum() - from * cosine.abs();
    let turned = from * cos + aside * (sin / dot(aside, aside).sqrt());
    turned / dot(turned, turned).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_faces_its_own_forward_alone() {
        for rotation in (0..20).map(|step| Quat::from_rotation_y(step as f32 * 0.7)) {
            let is_faced = |turn| {
                let heading = rotation * Quat::from_rotation_y(turn) * Vec3::NEG_Z;
                faces(rotation, heading.xz() / 20.0, 1e-3)
            };
            assert_eq!([0.0, 0.01, -0.01, PI].map(is_faced), [true, false, false, false]);
        }
    }

    #[test]
    fn it_turns_no_faster_than_it_may_and_then_stays_as_it_is() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            // The half turn is where rounding is worst.
            let yaw = PI + [7.0, 3e-3][random.usize(..2)] * (random.f32() - 0.5);
            let (wanted, radians) = (Quat::from_rotation_y(yaw), 0.05 + random.f32());
            let heading = (wanted * Vec3::NEG_Z).xz() * (0.01 + random.f32());
            let next = |from: &Quat| turn(*from, (heading, None), None, radians);
            let first = Quat::from_rotation_y(7.0 * random.f32());
            let turns = Vec::from_iter(std::iter::successors(Some(first), next).take(99));
            assert!(turns.len() <= 3 + (PI / radians) as usize, "{yaw}: {turns:?}");
            assert!(turns.array_windows().all(|[a, b]| a.angle_between(*b) < radians + 2e-3));
            assert!((turns[turns.len() - 1] * Vec3::Z).distance(wanted * Vec3::Z) < 3e-3);
        }
    }

    #[test]
    fn it_turns_as_glam_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let [from, to] = [(); 2]
                .map(|()| Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize());
            let radians = 4.0 * random.f32();
            let turned = turn_towards(from, to, dot(from, to), radians);
            assert!(
                turned.dot(from.rotate_towards(to, radians)).abs() > 1.0 - 1e-5,
                "{from} {to} {radians}"
            );
        }
    }
}
