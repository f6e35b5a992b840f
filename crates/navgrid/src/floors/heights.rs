//! The heights of a tile's floors: runs where the ground is level, and two bytes a node on hills.

use super::packed::Packed;
use crate::lattice::{bits::bits_of, coords::ROW};

/// Scanned slopes are rounded to this many parts of a metre.
const PARTS: f32 = 4096.0;

/// The height that a scan keeps for sloping ground.
#[inline]
pub fn rounded_height(height: f32) -> f32 {
    /// From here up an `f32` has no finer parts.
    const COARSE: f32 = (1 << 23) as f32 / PARTS;
    if height.abs() < COARSE { (height.abs() + COARSE - COARSE).copysign(height) } else { height }
}

#[derive(Clone, Debug)]
pub enum Heights {
    Runs(Packed<f32>),
    /// Parts of a metre above the lowest.
    Parts {
        lowest: f32,
        parts: Box<[u16]>,
    },
}

impl Heights {
    /// Packs whole rows of heights with no loss, and also returns the lowest and the highest.
    /// `read` has a bit for each node that has a floor.
    pub fn new(heights: &[f32], read: &[u32]) -> (Self, f32, f32) {
        let runs = Packed::new(heights, read.iter().copied());
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for &height in runs.values() {
            lowest = if height < lowest { height } else { lowest };
            highest = if height > highest { height } else { highest };
        }
        let is_worth_trying = runs.heap_bytes() > heights.len() * size_of::<u16>();
        let parts = is_worth_trying.then(|| in_parts(heights, read, lowest)).flatten();
        (parts.map_or(Self::Runs(runs), |parts| Self::Parts { lowest, parts }), lowest, highest)
    }

    #[inline]
    pub fn get(&self, node: u32) -> f32 {
        match self {
            Self::Runs(runs) => runs.get(node),
            Self::Parts { lowest, parts } => height_of(parts[node as usize], *lowest),
        }
    }

    /// The heights of the nodes from `row * ROW` on.
    #[inline]
    pub fn row(&self, row: usize) -> [f32; ROW] {
        match self {
            Self::Runs(runs) => runs.row(row),
            Self::Parts { lowest, parts } => {
                parts.as_chunks().0[row].map(|part| height_of(part, *lowest))
            }
        }
    }

    #[inline]
    pub fn uniform(&self) -> Option<f32> {
        match self {
            Self::Runs(runs) => runs.uniform(),
            Self::Parts { .. } => None,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Runs(runs) => runs.heap_bytes(),
            Self::Parts { parts, .. } => size_of_val(&**parts),
        }
    }
}

#[inline]
pub fn height_of(part: u16, lowest: f32) -> f32 {
    lowest + f32::from(part) / PARTS
}

/// `None` if some height would not come back as it was.
fn in_parts(heights: &[f32], read: &[u32], lowest: f32) -> Option<Box<[u16]>> {
    let parts: Box<[u16]> =
        heights.iter().map(|height| ((height - lowest) * PARTS) as u16).collect();
    let mut nodes =
        (0..).zip(read).flat_map(|(row, read)| bits_of(*read).map(move |x| row * ROW + x));
    nodes.all(|node| height_of(parts[node], lowest) == heights[node]).then_some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bytes that a ramp takes, whose heights must all come back.
    fn bytes(height: impl Fn(f32) -> f32) -> usize {
        let heights: Vec<f32> = (0..4 * ROW).map(|node| height(node as f32)).collect();
        let (packed, lowest, highest) = Heights::new(&heights, &[u32::MAX; 4]);
        assert!((0..).zip(&heights).all(|(node, height)| packed.get(node) == *height));
        assert_eq!(packed.row(2), heights[2 * ROW..3 * ROW]);
        assert_eq!((lowest, highest), (heights[0], heights[4 * ROW - 1]));
        packed.heap_bytes()
    }

    #[test]
    fn a_scanned_slope_takes_two_bytes_a_node() {
        assert_eq!(bytes(|node| rounded_height(node * 0.1 - 7.3)), 256);
    }

    #[test]
    fn heights_that_are_too_fine_or_too_far_apart_are_kept_whole() {
        assert_eq!([bytes(|node| node * 0.1), bytes(|node| node)], [544; 2]);
    }

    #[test]
    fn rounding_moves_a_height_by_an_eighth_of_a_millimetre_at_most() {
        for height in [0.0, -0.3, 1.0001, 2047.9, -5000.3, 1e9] {
            assert!((rounded_height(height) - height).abs() <= 0.5 / PARTS);
            assert_eq!((rounded_height(height) * PARTS).fract(), 0.0);
        }
    }
}
