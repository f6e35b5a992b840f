//! A row of a tile as one bit a node.

use wide::i8x32;

use super::coords::ROW;

/// One bit a node of a layer, by rows or by columns.
pub type BitRows = [u32; ROW];

/// The bits of the nodes that pass a test.
#[inline(always)]
pub fn row_bits(test: impl Fn(usize) -> bool) -> u32 {
    // Bytes first, which the compiler tests many at a time.
    let mut bytes = [0_i8; ROW];
    (0..ROW).for_each(|x| bytes[x] = -i8::from(test(x)));
    i8x32::new(bytes).move_mask().cast_unsigned()
}

/// For each bit of a row's bytes, the nodes that have it.
#[inline(always)]
pub fn bit_planes(byte: impl Fn(usize) -> u8) -> [u32; 8] {
    let (mut bytes, mut planes) =
        (i8x32::new(std::array::from_fn(|x| byte(x).cast_signed())), [0; 8]);
    for plane in planes.iter_mut().rev() {
        *plane = bytes.move_mask().cast_unsigned();
        bytes += bytes;
    }
    planes
}

/// The places of the bits that are set, lowest first.
#[inline]
pub fn bits_of<Word: Into<u64>>(bits: Word) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let place =
            (bits != 0).then(|| bits.trailing_zeros() as usize % (8 * size_of::<Word>()))?;
        bits &= bits - 1;
        Some(place)
    })
}

/// Turns rows into columns, by swapping ever smaller blocks across the diagonal.
pub fn transposed(mut rows: BitRows) -> BitRows {
    let (mut size, mut mask) = (ROW / 2, u32::MAX >> (ROW / 2));
    while size > 0 {
        for block in rows.chunks_exact_mut(2 * size) {
            let (upper, lower) = block.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> size ^ *lower) & mask;
                *upper ^= differing << size;
                *lower ^= differing;
            }
        }
        size /= 2;
        mask ^= mask << size;
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_keep_their_places() {
        let places = [0, 7, 8, 21, 31];
        assert!(bits_of(row_bits(|x| places.contains(&x))).eq(places));
    }

    #[test]
    fn a_plane_has_one_bit_of_each_byte() {
        let byte = |x: usize| (x * 37) as u8;
        let planes = std::array::from_fn(|bit| row_bits(|x| byte(x) >> bit & 1 != 0));
        assert_eq!(bit_planes(byte), planes);
    }

    #[test]
    fn rows_become_columns() {
        let mut random = fastrand::Rng::with_seed(1);
        let rows: BitRows = std::array::from_fn(|_| random.u32(..));
        assert_eq!(transposed(rows), std::array::from_fn(|x| row_bits(|z| rows[z] >> x & 1 != 0)));
    }
}
