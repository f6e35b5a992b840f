//! Judges a crowd from its positions alone.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles};
use navgrid::WalkState;

use super::{
    scene::Scene,
    simulation::{Actor, HEIGHT, Simulation},
};

/// Metres a second below which a body has no heading, and is at rest.
const STILL: f32 = 0.02;
/// Seconds for which all have to be at rest to end a run.
const REST: f32 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct Figures {
    /// When the last body first arrived, if all did.
    pub last_arrival: Option<f32>,
    /// When the last body stopped, if all did.
    pub at_rest: Option<f32>,
    /// How many are not at their goals in the end. In a gathering, one may have been jostled out by
    /// its own width.
    pub strays: usize,
    /// One less the distance between two centres over the sum of their radii.
    pub deepest_overlap: f32,
    /// The share of agent-frames with an overlap of more than a tenth.
    pub overlapping: f32,
    /// Turns of more than a right angle in one frame, for each body.
    pub reversals: f32,
    /// Whole turns that the body which turned most made in one direction.
    pub most_spins: f32,
    /// The least distance from a body's axis to a wall, in radii.
    pub least_clearance: f32,
    /// Each frame's positions, in the scene's own frame.
    pub tracks: Vec<Vec<Vec3>>,
}

fn has_arrived(scene: &Scene, actor: &Actor, slack: f32) -> bool {
    let Some(goal) = &actor.goal else { return true };
    let distance = goal
        .volume
        .as_ref()
        .map_or(goal.goal.distance(actor.feet), |volume| volume.distance(actor.feet));
    match scene.near_enough {
        Some(metres) => distance <= metres + slack,
        None => actor.walker.state() == WalkState::Arrived && distance <= goal.range + 0.3,
    }
}

/// One less the distance between two centres over the sum of their radii, if they may overlap at all.
pub fn overlap(one: &Actor, other: &Actor) -> Option<f32> {
    let (apart, radii) = (one.feet - other.feet, one.body.radius + other.body.radius);
    (apart.x.abs() < radii && apart.y.abs() < HEIGHT).then(|| 1.0 - apart.xz().length() / radii)
}

/// Each body's deepest overlap.
fn overlaps(actors: &[Actor]) -> Vec<f32> {
    let mut deepest = vec![0.0_f32; actors.len()];
    for (a, one) in actors.iter().enumerate() {
        for (b, other) in actors[..a].iter().enumerate() {
            if let Some(overlap) = overlap(one, other) {
                (deepest[a], deepest[b]) = (deepest[a].max(overlap), deepest[b].max(overlap));
            }
        }
    }
    deepest
}

/// Zero for a body with no box under it.
fn clearance(scene: &Scene, feet: Vec3, radius: f32) -> f32 {
    let gap = |bounds: &navgrid::Bounds| bounds.nearest(feet).xz().distance(feet.xz());
    let is_held =
        scene.boxes.iter().any(|bounds| gap(bounds) < 1e-3 && (bounds.max.y - feet.y).abs() < 0.41);
    let walls = scene
        .boxes
        .iter()
        .filter(|bounds| bounds.max.y > feet.y + 0.8 && bounds.min.y < feet.y + HEIGHT);
    if is_held { walls.map(gap).fold(radius, f32::min) / radius } else { 0.0 }
}

/// Runs until all are at rest, or for `limit` seconds.
pub fn run(scene: &Scene, hertz: f32, limit: f32) -> Result<(Figures, Simulation)> {
    go_on(scene, Simulation::of(scene)?, hertz, limit)
}

/// Like [`run`], from wherever a simulation of the scene has got to.
pub fn go_on(
    scene: &Scene,
    mut simulation: Simulation,
    hertz: f32,
    limit: f32,
) -> Result<(Figures, Simulation)> {
    let count = scene.bodies.len();
    let mut figures = Figures { least_clearance: 1.0, ..Figures::default() };
    let (mut arrived, mut shifts, mut turns) =
        (vec![false; count], vec![Vec2::ZERO; count], vec![0.0_f32; count]);
    let (mut overlapping, mut reversals, mut last_move) = (0, 0, 0.0);
    for frame in 1..=(limit * hertz) as u32 {
        let (now, before): (f32, Vec<Vec3>) =
            (frame as f32 / hertz, simulation.actors.iter().map(|actor| actor.feet).collect());
        simulation.step(1.0 / hertz)?;
        let actors = &simulation.actors;
        for (index, (actor, overlap)) in actors.iter().zip(overlaps(actors)).enumerate() {
            figures.deepest_overlap = figures.deepest_overlap.max(overlap);
            overlapping += u32::from(overlap > 0.1);
            arrived[index] |= has_arrived(scene, actor, 0.0);
            let shift = actor.feet - before[index];
            last_move = if shift.length() * hertz > STILL { now } else { last_move };
            let shift = if shift.xz().length() * hertz > STILL { shift.xz() } else { Vec2::ZERO };
            let last = std::mem::replace(&mut shifts[index], shift);
            reversals += u32::from(last.dot(shift) < 0.0);
            turns[index] += if last.length().min(shift.length()) * hertz > 0.5 {
                last.angle_to(shift)
            } else {
                0.0
            };
            if actor.walker.crossing().is_none() {
                figures.least_clearance = figures.least_clearance.min(clearance(
                    scene,
                    scene.unplaced(actor.feet),
                    actor.body.radius,
                ));
            }
        }
        figures.tracks.push(actors.iter().map(|actor| scene.unplaced(actor.feet)).collect());
        figures.last_arrival =
            figures.last_arrival.or(arrived.iter().all(|has| *has).then_some(now));
        figures.at_rest = (now - last_move >= REST).then_some(last_move);
        if figures.at_rest.is_some()
            && (figures.last_arrival.is_some() || now - last_move >= 4.0 * REST)
        {
            break;
        }
    }
    figures.overlapping = overlapping as f32 / (figures.tracks.len() * count) as f32;
    figures.strays = simulation
        .actors
        .iter()
        .filter(|actor| !has_arrived(scene, actor, 2.0 * actor.body.radius))
        .count();
    figures.reversals = reversals as f32 / count as f32;
    figures.most_spins =
        turns.iter().map(|turn| turn.abs()).fold(0.0, f32::max) / std::f32::consts::TAU;
    Ok((figures, simulation))
}
