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
    /// Gives a sample for each point of an open line at which its slope may change.
    #[inline(never)]
    pub fn trace_heights<'g>(
        &'g self,
        from: CellPoint<'g>,
        delta: I64Vec2,
        mut visit: impl FnMut(Sample),
    ) {
        if delta == I64Vec2::ZERO {
            return;
        }
        let by_quads =
            QuadWalk::start(self, from, delta).map(|walk| follow_quads(walk, &mut visit));
        let Some(reached) = by_quads.unwrap_or(Some(0.0)) else { return };
        self.trace_cells(from, delta, |crossing| {
            for (share, point) in crossing.bends().filter(|bend| bend.0 > reached) {
                visit(Sample { share, height: self.height_on_slope(point) });
            }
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
    fn run(self, walk: &mut QuadWalk, visit: &mut impl FnMut(Sample), height: impl Fn(u32) -> f32) {
        let mut progress = Self::progress(walk);
        walk.run(flag::UNEVEN, flag::UNEVEN, |exit| {
            let heights = [height(exit.nodes[0]), height(exit.nodes[1])];
            visit(self.sample(progress, exit.lead, heights));
            progress += if exit.lead == 0 { 2.0 } else { 1.0 };
        });
    }
}

/// If the line leaves the lattice, returns the share of it at which it does.
#[inline(always)]
fn follow_quads(mut walk: QuadWalk, visit: &mut impl FnMut(Sample)) -> Option<f32> {
    let sampler = Sampler::new(&walk);
    loop {
        if walk.corner.is_level() {
            // Of a level stretch, the two ends say all.
            walk.run(flag::UNEVEN, 0, |_| {});
            if !walk.corner.is_level() || !walk.is_open() {
                visit(Sample { share: walk.entered(), height: walk.corner.height() });
            }
        }
        match &walk.corner.tile.floors.heights {
            _ if walk.corner.is_level() => {}
            Heights::Runs(runs) => sampler.run(&mut walk, visit, |node| runs.get(node)),
            &Heights::Parts { lowest, ref parts } => {
                sampler.run(&mut walk, visit, |node| height_of(parts[node as usize], lowest))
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
            visit(sampler.sample(progress, lead, [far.unwrap_or(near), near]));
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{IVec2, Vec3};

    use super::*;
    use crate::{Floor, fixtures::*};

    #[test]
    fn samples_lie_on_the_ground_and_leave_out_only_level_stretches() {
        // Terraces and rough ground across the borders of tiles, with a cellar that shifts their layers.
        let grid = edited(&field(1, 1, |_, _| '.'), |edit| {
            rect((-20, -20), (49, 49)).cells().try_for_each(|column| {
                let rough = fastrand::Rng::with_seed((column.x * 99 + column.y) as u64).u8(..4);
                let height = (column.x / 9) as f32 * 0.2
                    + if (5..15).contains(&column.y) { f32::from(rough) / 32.0 } else { 0.0 };
                let has_cellar = (column - 12).abs().max_element() < 5;
                let floors = [Floor::at(-9.0), Floor::at(height)];
                edit.set_column(column, &floors[usize::from(!has_cellar)..])
            })
        });
        let (view, mut random) = (view(&grid), fastrand::Rng::with_seed(1));
        for line in 0..600 {
            let mut anywhere = || IVec2::new(random.i32(-19..49), random.i32(-19..49));
            let (from, to, offset) = (anywhere(), anywhere(), anywhere() * 40 * (line % 2));
            let from = CellPoint { cell: view.graph.column(from).last().unwrap(), offset };
            let mut delta =
                view.delta_to(from, Vec3::new(to.x as f32 + 0.5, 0.0, to.y as f32 + 0.5));
            delta.y *= i64::from(line % 5 != 0);
            let ground = |share: f32| {
                let part = (delta.as_vec2() * share).round().as_i64vec2();
                view.height_at(view.slide(from, part))
            };
            let mut samples = vec![Sample { share: 0.0, height: ground(0.0) }];
            view.graph.trace_heights(from, delta, |sample| samples.push(sample));
            samples.push(Sample { share: 1.0, height: ground(1.0) });
            let cells = delta.as_vec2().length() / ONE as f32;
            for [before, after] in samples.array_windows() {
                assert!((after.height - ground(after.share)).abs() < 1e-3, "{line}: {after:?}");
                let gap = (after.share - before.share) * cells;
                let is_level = |part: f32| {
                    let share = before.share + (after.share - before.share) * part;
                    (ground(share) - before.height).abs() < 1e-3
                };
                assert!(gap > -1e-3 && (gap < 1.42 || [0.3, 0.6, 1.0].map(is_level) == [true; 3]));
            }
        }
    }
}
