//! The eight directions between neighbouring columns.

use glam::IVec2;

/// East is +x, and south is +z. Direction `4 + n` is the diagonal between `n` and the next.
pub type Direction = usize;

/// The straight directions come first, and then as many diagonals.
pub const FIRST_DIAGONAL: Direction = 4;
pub const EAST: Direction = 0;
pub const SOUTH: Direction = 1;
pub const WEST: Direction = 2;
pub const NORTH: Direction = 3;
pub const SOUTH_EAST: Direction = 4;
pub const SOUTH_WEST: Direction = 5;
pub const NORTH_WEST: Direction = 6;
pub const NORTH_EAST: Direction = 7;
/// A bit for each direction.
pub const ALL_MOVES: u8 = 0xff;
pub const STRAIGHT_MOVES: u8 = 0x0f;

pub const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

pub const fn opposite(direction: Direction) -> Direction {
    direction ^ 2
}

/// The direction with the signs of `delta`, which is not zero.
#[inline]
pub fn direction_of(delta: IVec2) -> Direction {
    const BY_SIGNS: [Direction; 9] =
        [NORTH_WEST, NORTH, NORTH_EAST, WEST, EAST, EAST, SOUTH_WEST, SOUTH, SOUTH_EAST];
    BY_SIGNS[(delta.y.signum() * 3 + delta.x.signum() + 4) as usize]
}

/// The directions whose bits are set.
#[inline]
pub fn directions_in(mut bits: u8) -> impl Iterator<Item = Direction> {
    std::iter::from_fn(move || {
        let direction = (bits != 0).then(|| bits.trailing_zeros() as usize & 7)?;
        bits &= bits - 1;
        Some(direction)
    })
}

/// The straight direction that is so many quarter turns on from a straight or diagonal one.
pub const fn turned(direction: Direction, quarters: usize) -> Direction {
    (direction + quarters) % FIRST_DIAGONAL
}

/// The diagonal between a straight direction and the next.
pub const fn diagonal_after(direction: Direction) -> Direction {
    FIRST_DIAGONAL + direction
}

pub const fn move_bit(direction: Direction) -> u8 {
    1 << direction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delta_of_any_length_gives_the_direction_of_its_signs() {
        for (direction, step) in STEPS.into_iter().enumerate() {
            assert_eq!(direction_of(step * IVec2::new(7, 2)), direction);
            assert_eq!(STEPS[opposite(direction)], -step);
        }
    }

    #[test]
    fn a_diagonal_is_the_sum_of_the_directions_beside_it() {
        for side in [EAST, SOUTH, WEST, NORTH] {
            let diagonal = diagonal_after(side);
            assert_eq!(STEPS[turned(side, 1)], STEPS[side].perp());
            assert_eq!(STEPS[diagonal], STEPS[side] + STEPS[side].perp());
            assert_eq!(turned(diagonal, 0), side);
        }
    }

    #[test]
    fn set_bits_are_listed_in_order() {
        assert_eq!(directions_in(0b1000_0101).collect::<Vec<_>>(), [EAST, WEST, NORTH_EAST]);
        assert_eq!(directions_in(0).count(), 0);
    }
}
