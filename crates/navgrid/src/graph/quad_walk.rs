//! Takes a straight line from quad to quad of the lattice.

use std::hint::select_unpredictable;

use glam::{I64Vec2, IVec2, Vec2, Vec2Swizzles};

use super::{
    cell_point::{CellPoint, ONE},
    cell_ref::CellRef,
    profile_graph::Graph,
    tile::flag,
};
use crate::lattice::{
    coords::{TILE_AREA, TILE_SIDE, layer_of, local_of, node_of},
    direction::{Direction, direction_of, opposite},
};

/// Where the diagonal is among a walk's directions, after the two axes.
pub const BOTH_AXES: usize = 2;
const CELL: i64 = ONE as i64;

/// A line in one quad of its way. Coordinates are mirrored so that it runs towards +x and +z.
pub struct QuadWalk<'g> {
    graph: &'g Graph,
    /// The quad's corner that the line leaves behind.
    pub corner: CellRef<'g>,
    /// The real directions of mirrored x and z, and of both.
    pub directions: [Direction; 3],
    /// The line's start, from that corner.
    pub origin: I64Vec2,
    pub span: I64Vec2,
    /// Negative if the line leaves the quad along x, positive if along z, and zero if at its corner.
    pub lead: i64,
    /// How many sides of quads it has still to cross.
    left: i64,
    /// The way to the far corner, which is zero along an axis on whose edges the line lies.
    heading: IVec2,
    sign: IVec2,
    /// The bits of a corner's word that say whether the line may cross its quad, and their value if so.
    minded: u16,
    needed: u16,
}

/// A quad that a run leaves.
#[derive(Clone, Copy)]
pub struct Exit {
    /// The node across it, and that of the next quad's corner. The line passes between the two.
    pub nodes: [u32; 2],
    pub lead: i64,
}

impl<'g> QuadWalk<'g> {
    /// `delta` is not zero. The error is the last floor before the line leaves the lattice.
    #[inline(always)]
    pub fn start(
        graph: &'g Graph,
        from: CellPoint<'g>,
        delta: I64Vec2,
    ) -> Result<Self, CellRef<'g>> {
        // A line along an axis needs the quads on the side that it lies on, or only the edges.
        let heading = IVec2::select(
            delta.cmpeq(I64Vec2::ZERO),
            from.offset.signum(),
            delta.signum().as_ivec2(),
        );
        let needed = 1_u16 << direction_of(heading);
        let sign = IVec2::select(heading.cmplt(IVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        let directions = [sign.with_y(0), sign.with_x(0), sign].map(direction_of);
        let (mut corner, mut origin) = (from.cell, (from.offset * sign).as_i64vec2());
        for axis in 0..BOTH_AXES {
            if origin[axis] < 0 {
                corner = graph.try_step(corner, opposite(directions[axis])).ok_or(corner)?;
                origin[axis] += CELL;
            }
        }
        let span = delta.abs();
        Ok(Self {
            graph,
            corner,
            directions,
            origin,
            span,
            lead: (CELL - origin).perp_dot(span),
            left: ((origin + span - 1).max(I64Vec2::ZERO) / CELL).element_sum(),
            heading,
            sign,
            // An edge into a passage does not run from centre to centre.
            minded: if heading.x * heading.y == 0 { needed | flag::PASSAGE } else { needed },
            needed,
        })
    }

    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.corner.word() & self.minded == self.needed
    }

    #[inline(always)]
    pub fn is_last(&self) -> bool {
        self.left <= 0
    }

    /// The shares of the line at which it reaches `cells` from the corner, along each axis.
    #[inline]
    pub fn reaches(&self, cells: f32) -> Vec2 {
        let shares = (cells * ONE as f32 - self.origin.as_vec2()) / self.span.as_vec2();
        // A line along an axis has either always been there or never gets there.
        Vec2::select(shares.is_nan_mask(), Vec2::NEG_INFINITY, shares)
    }

    /// The share of the line at which it enters the quad.
    #[inline]
    pub fn entered(&self) -> f32 {
        self.reaches(0.0).max_element().max(0.0)
    }

    /// The corner across the quad, which is open.
    #[inline(always)]
    pub fn far_corner(&self) -> CellRef<'g> {
        self.graph.step(self.corner, self.needed.trailing_zeros() as Direction)
    }

    /// Goes on from a quad that is open, and not the last.
    #[inline(always)]
    pub fn advance(&mut self) {
        // Along x, along z or both, picked without a branch.
        let across = I64Vec2::new((self.lead <= 0).into(), (self.lead >= 0).into());
        let direction = self.directions[(across.x + 2 * across.y - 1) as usize];
        self.corner = self.graph.step(self.corner, direction);
        self.lead += across.perp_dot(self.span) * CELL;
        self.origin -= across * CELL;
        self.left -= across.element_sum();
    }

    /// Goes on over open quads whose corners have, of the `heeded` flags, just the `expected`. It stops
    /// at the rim of the tile or the layer, and at the last quad or the one before.
    #[inline(always)]
    pub fn run(&mut self, heeded: u16, expected: u16, mut leave: impl FnMut(Exit)) {
        const STRIDES: IVec2 = IVec2::new(1, TILE_SIDE);
        const COLUMN_BITS: u32 = TILE_SIDE as u32 - 1;
        let (first, layer) = (local_of(self.corner.node), layer_of(self.corner.node));
        let words: &[u16; TILE_AREA] = &self.corner.tile.words.as_chunks().0[layer as usize];
        // The line ends within one more quad of its last side across the longer axis.
        let sides = ((self.origin + self.span - 1) >> ONE.ilog2()).min(I64Vec2::splat(CELL));
        let is_longer = self.span.cmpge(self.span.yx());
        let furthest = IVec2::select(is_longer, sides.as_ivec2(), IVec2::splat(TILE_SIDE));
        let rim = (first + furthest * self.sign).clamp(IVec2::ZERO, IVec2::splat(TILE_SIDE - 1));

        let (stop, strides) = (node_of(rim, layer), self.sign * STRIDES);
        let (diagonal, leads) = (self.heading.dot(STRIDES), self.span.yx() * CELL);
        let (minded, needed) = (self.minded | heeded | flag::SHIFTS_LAYER, self.needed | expected);
        let (mut node, mut lead) = (self.corner.node, self.lead);
        while (node ^ stop) & COLUMN_BITS != 0
            && (node ^ stop) > COLUMN_BITS
            && words[node as usize % TILE_AREA] & minded == needed
        {
            let far = node.wrapping_add_signed(diagonal);
            if lead == 0 {
                leave(Exit { nodes: [far; 2], lead });
                (node, lead) = (far, leads.x - leads.y);
                continue;
            }
            // The side cannot be predicted, so it is picked without a branch.
            let next =
                node.wrapping_add_signed(select_unpredictable(lead < 0, strides.x, strides.y));
            leave(Exit { nodes: [far, next], lead });
            (node, lead) = (next, lead + select_unpredictable(lead < 0, leads.x, -leads.y));
        }
        let crossed = (local_of(node) - first).abs().as_i64vec2();
        (self.corner.node, self.lead) = (node, lead);
        self.origin -= crossed * CELL;
        self.left -= crossed.element_sum();
    }

    /// The floor that the line ends on, from its last quad.
    #[inline(always)]
    pub fn end(self) -> Result<CellRef<'g>, CellRef<'g>> {
        // A point halfway between two centres belongs to the cell on its positive side.
        let end = (self.origin + self.span).as_ivec2() + (self.sign + 1) / 2;
        (0..BOTH_AXES).filter(|axis| end[*axis] > ONE / 2).try_fold(self.corner, |cell, axis| {
            self.graph.try_step(cell, self.directions[axis]).ok_or(cell)
        })
    }
}
