//! Follows the ground's height along a straight line.

use glam::{I64Vec2, Vec2};

use super::{
    cell_point::{CellPoint, ONE},
    profile_graph::Graph,
    quad_walk::QuadWalk,
    tile::flag,
};
use crate::floors::heights::{Heights, height_of};

/// The ground under one point of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Of the line's length.
    pub share: f32,
    pub height: f32,
}

impl Graph {
    /// Adds a sample for each point of an open line at which its slope may change.
    pub fn trace_heights<'g>(
        &'g self,
        from: CellPoint<'g>,
        delta: I64Vec2,
        samples: &mut Vec<Sample>,
    ) {
        if delta == I64Vec2::ZERO {
            return;
        }
        let by_quads = QuadWalk::start(self, from, delta).map(|walk| follow_quads(walk, samples));
        let Some(reached) = by_quads.unwrap_or(Some(0.0)) else { return };
        self.trace_cells(from, delta, |crossing| {
            let bends = crossing.bends().filter(|bend| bend.0 > reached);
            samples.extend(
                bends.map(|(share, point)| Sample { share, height: self.height_on_slope(point) }),
            );
        });
    }
}

/// Turns the places at which a line leaves quads into samples.
#[derive(Clone, Copy)]
struct Sampler {
    /// Cells along a side for each unit of a walk's lead: where that is negative, and where positive.
    per_lead: Vec2,
    /// The share of the line for each cell of progress, counted along both axes.
    per_cell: f32,
}

impl Sampler {
    fn new(walk: &QuadWalk) -> Self {
        let span = walk.span.as_vec2();
        Self {
            per_lead: Vec2::new(-1.0, 1.0) / (span * ONE as f32),
            per_cell: ONE as f32 / span.element_sum(),
        }
    }

    /// The progress to the corner across a walk's quad.
    #[inline(always)]
    fn progress(walk: &QuadWalk) -> f32 {
        2.0 - walk.origin.element_sum() as f32 / ONE as f32
    }

    /// `far` is the height of that corner, and `near` that of the next quad's own.
    #[inline(always)]
    fn sample(self, progress: f32, lead: i64, [far, near]: [f32; 2]) -> Sample {
        let along = (lead as f32 * self.per_lead).max_element();
        Sample { share: (progress - along) * self.per_cell, height: far + (near - far) * along }
    }

    #[inline(always)]
    fn run(self, walk: &mut QuadWalk, samples: &mut Vec<Sample>, height: impl Fn(u32) -> f32) {
        let mut progress = Self::progress(walk);
        walk.run(flag::UNEVEN, flag::UNEVEN, |exit| {
            let heights = [height(exit.nodes[0]), height(exit.nodes[1])];
            samples.push(self.sample(progress, exit.lead, heights));
            progress += 1.0;
        });
    }
}

/// If the line leaves the lattice, returns the share of it at which it does.
#[inline(always)]
fn follow_quads(mut walk: QuadWalk, samples: &mut Vec<Sample>) -> Option<f32> {
    let sampler = Sampler::new(&walk);
    loop {
        if walk.corner.is_level() {
            // Of a level stretch, the two ends say all.
            walk.run(flag::UNEVEN, 0, |_| {});
            if !walk.corner.is_level() || !walk.is_open() {
                samples.push(Sample { share: walk.entered(), height: walk.corner.height() });
            }
        }
        match &walk.corner.tile.floors.heights {
            _ if walk.corner.is_level() => {}
            Heights::Runs(runs) => sampler.run(&mut walk, samples, |node| runs.get(node)),
            &Heights::Parts { lowest, ref parts } => {
                sampler.run(&mut walk, samples, |node| height_of(parts[node as usize], lowest))
            }
        }
        if !walk.is_open() || walk.is_last() {
            return (!walk.is_open()).then(|| walk.entered());
        }
        let (progress, lead) = (Sampler::progress(&walk), walk.lead);
        let far = (!walk.corner.is_level()).then(|| walk.far_corner().height());
        walk.advance();
        if far.is_some() || !walk.corner.is_level() {
            let near = walk.corner.height();
            samples.push(sampler.sample(progress, lead, [far.unwrap_or(near), near]));
        }
    }
}
