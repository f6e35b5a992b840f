//! The coarse graph of one tile: its floor as polygons, and the portals between them.
//!
//! A polygon is a stack of rows of nodes of one cost, in which every edge and quad is open. Each
//! row and each column meets it in one stretch. So a shortest way across it never turns back along
//! either axis, and bends only at notches.

use glam::{I8Vec2, IVec2, IVec4, UVec4};

use super::{grouped::Grouped, stack::Cut};
use crate::{
    floors::packed::Packed,
    lattice::{
        coords::{TILE_SIDE, layer_of, local_of, node_of},
        direction::{Direction, FIRST_DIAGONAL, SOUTH, STEPS, WEST},
    },
};

#[derive(Clone, Debug)]
pub struct Polygon {
    pub cost: f32,
    /// The part of the tile that can be reached from it without leaving the tile.
    pub piece: u32,
}

/// A straight stretch of a polygon's rim from which each node can step into one other polygon,
/// with open quads between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal {
    /// Its ends, the lesser first, in half cells from the tile's first centre. It lies halfway
    /// between its two rows of nodes. A byte for each coordinate.
    ends: u32,
    /// The layers of the near nodes at those ends.
    layers: [u16; 2],
    /// The polygon that it leads into.
    pub far: u32,
    direction: u8,
    pub changes_cost: bool,
    /// Whether the only way on from there is back.
    pub is_dead_end: bool,
}

impl Portal {
    pub fn new(nodes: [u32; 2], direction: Direction, far: u32, changes_cost: bool) -> Self {
        let end = |node: u32| (2 * local_of(node) + STEPS[direction]).as_i8vec2();
        let (first, last) = (end(nodes[0]), end(nodes[1]));
        Self {
            ends: u32::from_le_bytes([first.x, first.y, last.x, last.y].map(i8::cast_unsigned)),
            layers: [layer_of(nodes[0]) as u16, layer_of(nodes[1]) as u16],
            far,
            direction: direction as u8,
            changes_cost,
            is_dead_end: false,
        }
    }

    /// One of its two ends.
    #[inline]
    pub fn end(&self, end: usize) -> IVec2 {
        let bytes = self.ends >> (16 * end);
        I8Vec2::new(bytes as i8, (bytes >> 8) as i8).into()
    }

    /// One coordinate of four portals at once: x and z of the first end, and then of the last.
    #[inline(always)]
    pub fn coordinates([a, b, c, d]: [&Self; 4], nth: u32) -> IVec4 {
        (UVec4::new(a.ends, b.ends, c.ends, d.ends) << (24 - 8 * nth)).as_ivec4() >> 24
    }

    #[inline]
    pub fn direction(&self) -> Direction {
        usize::from(self.direction) % FIRST_DIAGONAL
    }

    #[inline]
    pub fn leaves_tile(&self) -> bool {
        let is_on_rim = |place: i32| (place + 1) % (2 * TILE_SIDE) == 0;
        is_on_rim(self.end(0).x) | is_on_rim(self.end(0).y)
    }

    /// Which of its ends is on a walker's left.
    #[inline]
    pub fn left_end(&self) -> usize {
        usize::from(matches!(self.direction(), SOUTH | WEST))
    }

    /// The near node at one of its ends.
    #[inline]
    pub fn node(&self, end: usize) -> u32 {
        node_of((self.end(end) - STEPS[self.direction()]) >> 1, self.layers[end].into())
    }
}

/// A straight stretch of a polygon's rim from which each node can step out of the tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BorderEdge {
    /// Its first and last node, going towards +x or +z.
    pub ends: [u32; 2],
    pub polygon: u32,
    /// Which of that side's gaps it is in. Both tiles number them alike.
    pub opening: u32,
}

/// A corner that juts into a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Notch {
    pub node: u32,
    /// The signs along x and z of the quadrant that is outside.
    pub outside: I8Vec2,
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub polygon_of: Packed<u32>,
    pub polygons: Box<[Polygon]>,
    /// By polygon, to others of this tile.
    pub portals: Grouped<Portal>,
    /// By polygon.
    pub notches: Grouped<Notch>,
    /// By side of the tile, in order along each opening.
    pub borders: Grouped<BorderEdge>,
    pub piece_count: u32,
    /// The start of each stretch of layers, if its floors have bands.
    pub cuts: Box<[Cut]>,
}

impl Mesh {
    #[inline]
    pub fn piece_of(&self, node: u32) -> u32 {
        match self.piece_count {
            1 => 0,
            _ => self.polygons[self.polygon_of.get(node) as usize].piece,
        }
    }

    pub(super) fn label_pieces(&mut self) {
        let (mut stack, mut is_labelled) = (Vec::new(), vec![false; self.polygons.len()]);
        for seed in 0..self.polygons.len() {
            if is_labelled[seed] {
                continue;
            }
            stack.push(seed);
            while let Some(polygon) = stack.pop() {
                if !std::mem::replace(&mut is_labelled[polygon], true) {
                    self.polygons[polygon].piece = self.piece_count;
                    stack.extend(
                        self.portals.of(polygon as u32).iter().map(|portal| portal.far as usize),
                    );
                }
            }
            self.piece_count += 1;
        }
    }

    /// Peels off the polygons that have one way on left and no border.
    pub(super) fn mark_dead_ends(&mut self) {
        let mut is_kept = vec![false; self.polygons.len()];
        self.borders.items.iter().for_each(|edge| is_kept[edge.polygon as usize] = true);
        let mut stack: Vec<u32> = (0..self.polygons.len() as u32).collect();
        while let Some(polygon) = stack.pop() {
            let mut ways_on = self
                .portals
                .of(polygon)
                .iter()
                .filter(|portal| !portal.is_dead_end)
                .map(|portal| portal.far);
            if !is_kept[polygon as usize]
                && let (Some(neighbor), None) = (ways_on.next(), ways_on.next())
            {
                is_kept[polygon as usize] = true;
                let range = self.portals.range(neighbor);
                self.portals.items[range]
                    .iter_mut()
                    .for_each(|portal| portal.is_dead_end |= portal.far == polygon);
                stack.push(neighbor);
            }
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.polygon_of.heap_bytes()
            + size_of_val(&*self.polygons)
            + self.portals.heap_bytes()
            + self.notches.heap_bytes()
            + self.borders.heap_bytes()
            + size_of_val(&*self.cuts)
    }
}
