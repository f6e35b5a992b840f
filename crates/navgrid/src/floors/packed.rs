//! A value for each node of a tile, stored once for each run of nodes that agree.

use std::ops::Range;

use crate::lattice::{
    bits::{bits_of, row_bits},
    coords::{ROW, TILE_BITS},
};

/// Where the values of one row of nodes change.
#[derive(Clone, Copy, Debug)]
pub struct RowIndex {
    /// A bit for each node that starts a run.
    starts: u32,
    /// The run that is in force before the first of them.
    before: u32,
}

#[derive(Clone, Debug)]
pub enum Packed<T> {
    Uniform(T),
    Runs { rows: Box<[RowIndex]>, values: Box<[T]> },
}

/// The nodes of a row whose values are not those at the start of `others`.
#[inline(always)]
fn differing<T: PartialEq>(row: &[T; ROW], others: &[T]) -> u32 {
    let others = &others[..ROW];
    row_bits(|x| row[x] != others[x])
}

impl<T: Default> Default for Packed<T> {
    fn default() -> Self {
        Self::Uniform(T::default())
    }
}

impl<T: Copy + PartialEq + Default> Packed<T> {
    /// Packs whole rows of `values`. `read` has a bit for each node of a row whose value matters.
    pub fn new(values: &[T], read: impl IntoIterator<Item = u32, IntoIter: Clone>) -> Self {
        let read = read.into_iter();
        let mut read_rows =
            values.as_chunks::<ROW>().0.iter().zip(read.clone()).filter(|row| row.1 != 0);
        let Some((row, bits)) = read_rows.clone().next() else { return Self::default() };
        let first = row[bits.trailing_zeros() as usize];
        // Most tables have one value.
        if read_rows.all(|(row, read)| row_bits(|x| row[x] != first) & read == 0) {
            return Self::Uniform(first);
        }
        // Within a stretch that is read, only a node that differs from the one before can start a run.
        let starts = |((nth, row), read): ((usize, &[T; ROW]), u32)| {
            let changes = match (nth * ROW).checked_sub(1) {
                _ if read == 0 => 0,
                Some(start) => differing(row, &values[start..]),
                None => row_bits(|x| row[x] != row[x.saturating_sub(1)]),
            };
            read & (!(read << 1) | changes)
        };
        let rows = values.as_chunks::<ROW>().0;
        Self::from_starts(rows.iter().enumerate().zip(read).map(starts), |row, x| rows[row][x])
    }

    /// Packs a table whose value can change only at the `starts` of each row. It is read only there.
    #[inline(always)]
    pub fn from_starts(
        starts: impl Iterator<Item = u32>,
        value_at: impl Fn(usize, usize) -> T,
    ) -> Self {
        let (mut rows, mut runs) =
            (Vec::with_capacity(starts.size_hint().0), Vec::<T>::with_capacity(4 * ROW));
        for (row, starts) in starts.enumerate() {
            let mut index = RowIndex { starts: 0, before: runs.len().saturating_sub(1) as u32 };
            for x in bits_of(starts) {
                let value = value_at(row, x);
                if runs.last() != Some(&value) {
                    index.starts |= u32::from(!runs.is_empty()) << x;
                    runs.push(value);
                }
            }
            rows.push(index);
        }
        Self::of_runs(rows, runs)
    }

    /// A table of so many rows in which only some nodes are read. They come in order.
    pub fn sparse(rows: usize, entries: impl IntoIterator<Item = (u32, T)>) -> Self {
        let (mut index, mut runs) = (Vec::new(), Vec::<T>::new());
        let empty_row =
            |runs: &[T]| RowIndex { starts: 0, before: runs.len().saturating_sub(1) as u32 };
        for (node, value) in entries {
            let row = (node >> TILE_BITS) as usize;
            index.resize(row + 1, empty_row(&runs));
            if runs.last() != Some(&value) {
                index[row].starts |= u32::from(!runs.is_empty()) << (node % u32::BITS);
                runs.push(value);
            }
        }
        if runs.len() > 1 {
            index.resize(rows, empty_row(&runs));
        }
        Self::of_runs(index, runs)
    }

    fn of_runs(rows: Vec<RowIndex>, runs: Vec<T>) -> Self {
        match runs.first() {
            Some(first) if runs.iter().any(|value| value != first) => {
                Self::Runs { rows: rows.into(), values: runs[..].into() }
            }
            only => Self::Uniform(only.copied().unwrap_or_default()),
        }
    }

    /// Some rows of each of several tables, one after another, with their values mapped.
    pub fn joined<'a>(
        parts: impl IntoIterator<Item = (&'a Self, Range<usize>, impl Fn(T) -> T)>,
    ) -> Self
    where
        T: 'a,
    {
        let (mut rows, mut runs) = (Vec::new(), Vec::new());
        for (part, taken, map) in parts.into_iter().filter(|part| !part.1.is_empty()) {
            let (before, mut kept) = (runs.len() as u32, 0..1);
            match part {
                Self::Uniform(_) => rows.extend(taken.map(|_| RowIndex { starts: 0, before })),
                Self::Runs { rows: own, .. } => {
                    let (first, last) = (own[taken.start].before, own[taken.end - 1]);
                    rows.extend(
                        own[taken]
                            .iter()
                            .map(|row| RowIndex { before: row.before - first + before, ..*row }),
                    );
                    kept = first as usize..(last.before + last.starts.count_ones()) as usize + 1;
                }
            }
            runs.extend(part.values()[kept].iter().map(|value| map(*value)));
        }
        Self::of_runs(rows, runs)
    }

    /// This table of so many rows in `all`, with those of a `part` in place of some.
    pub fn spliced(&self, all: usize, rows: Range<usize>, part: &Self) -> Self {
        let parts = [(self, 0..rows.start), (part, 0..rows.len()), (self, rows.end..all)];
        Self::joined(parts.map(|(table, rows)| (table, rows, |value| value)))
    }

    #[inline]
    pub fn get(&self, node: u32) -> T {
        match self {
            Self::Uniform(value) => *value,
            Self::Runs { rows, values } => {
                let RowIndex { starts, before } = rows[(node >> TILE_BITS) as usize];
                values[(before + (starts << (!node % u32::BITS)).count_ones()) as usize]
            }
        }
    }

    /// The values of the nodes from `row * ROW` on.
    #[inline]
    pub fn row(&self, row: usize) -> [T; ROW] {
        let (RowIndex { starts, before }, values) = match self {
            Self::Uniform(value) => return [*value; ROW],
            Self::Runs { rows, values } => (rows[row], values),
        };
        let mut run = before as usize;
        if starts == 0 {
            return [values[run]; ROW];
        }
        // A few runs are quicker to write whole, each over the end of the last.
        if starts.count_ones() as usize * size_of::<T>() <= 12 {
            let mut row = [values[run]; 2 * ROW];
            for (x, value) in bits_of(starts).zip(&values[run + 1..]) {
                row[x..x + ROW].fill(*value);
            }
            return row.as_chunks().0[0];
        }
        std::array::from_fn(|x| {
            run += (starts >> x & 1) as usize;
            values[run]
        })
    }

    /// The nodes of a row whose values pass a test.
    #[inline]
    pub fn row_where(&self, row: usize, test: impl Fn(T) -> bool) -> u32 {
        let (starts, values) = self.runs_in(row);
        let all_if = |value: &T| u32::from(test(*value)).wrapping_neg();
        let runs = bits_of(starts).zip(&values[1..]);
        runs.fold(all_if(&values[0]), |bits, (x, value)| {
            bits & !(u32::MAX << x) | all_if(value) << x
        })
    }

    /// The nodes of a row whose values are not those of an `other` table.
    #[inline]
    pub fn row_unlike(&self, other: &Self, row: usize) -> u32 {
        let (own, theirs) = (self.runs_in(row), other.runs_in(row));
        let (mut runs, mut bits) = ([0, 0], 0);
        for x in bits_of(own.0 | theirs.0 | 1) {
            runs = [runs[0] + (own.0 >> x & 1) as usize, runs[1] + (theirs.0 >> x & 1) as usize];
            let differs = u32::from(own.1[runs[0]] != theirs.1[runs[1]]).wrapping_neg();
            bits = bits & !(u32::MAX << x) | differs << x;
        }
        bits
    }

    /// Where the runs of a row start, and the values from the run before those on.
    #[inline]
    fn runs_in(&self, row: usize) -> (u32, &[T]) {
        match self {
            Self::Uniform(value) => (0, std::slice::from_ref(value)),
            Self::Runs { rows, values } => (rows[row].starts, &values[rows[row].before as usize..]),
        }
    }

    #[inline]
    pub fn uniform(&self) -> Option<T> {
        match self {
            Self::Uniform(value) => Some(*value),
            Self::Runs { .. } => None,
        }
    }

    /// The value of each run.
    pub fn values(&self) -> &[T] {
        match self {
            Self::Uniform(value) => std::slice::from_ref(value),
            Self::Runs { values, .. } => values,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Runs { rows, values } => size_of_val(&**rows) + size_of_val(&**values),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_agree_are_stored_once() {
        let values: Vec<u8> = (0..64).map(|node| if node % 2 == 1 { 7 } else { node }).collect();
        let packed = Packed::new(&values, [0, 0b1010]);
        assert_eq!((packed.uniform(), packed.get(35), packed.heap_bytes()), (Some(7), 7, 0));
    }

    #[test]
    fn unread_nodes_add_no_value_of_their_own() {
        let values: Vec<u8> = (0..64).collect();
        assert_eq!(Packed::new(&values, [1 << 31, 0b101]).values(), [31, 32, 34]);
    }

    #[test]
    fn rows_that_are_spliced_again_and_again_come_back_and_leave_little_behind() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut values = vec![0_u8; 8 * ROW];
        let mut packed = Packed::new(&values, [!0; 8]);
        for _ in 0..500 {
            let (first, kinds) = (random.usize(..8), random.u8(1..4));
            let rows = first..random.usize(first..=8);
            let part = &mut values[rows.start * ROW..rows.end * ROW];
            part.fill_with(|| 5 + random.u8(..kinds));
            packed = packed.spliced(8, rows, &Packed::new(part, [!0; 8]));
            assert!((0..).zip(&values).all(|(node, value)| packed.get(node) == *value));
            assert!(packed.values().len() <= Packed::new(&values, [!0; 8]).values().len() + 16);
        }
    }

    #[test]
    fn rows_are_tested_and_compared_without_unpacking() {
        let mut random = fastrand::Rng::with_seed(1);
        for rarity in [0, 1, 5, 40] {
            let tables = [rarity, 3]
                .map(|rarity| Vec::from_iter((0..8 * ROW).map(|_| random.u8(..=rarity).min(2))));
            let [one, other] = tables.each_ref().map(|values| Packed::new(values, [!0; 8]));
            for row in 0..8 {
                let [own, theirs] = tables.each_ref().map(|values| &values[row * ROW..]);
                assert_eq!(one.row_where(row, |value| value < 2), row_bits(|x| own[x] < 2));
                assert_eq!(one.row_unlike(&other, row), row_bits(|x| own[x] != theirs[x]));
            }
        }
    }

    #[test]
    fn every_value_that_is_read_comes_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for rarity in [1, 3, 40] {
            let values: Vec<bool> = (0..20 * ROW).map(|_| random.u8(..=rarity) == 0).collect();
            let read: Vec<u32> = (0..20).map(|row| [0, !0, random.u32(..)][row % 3]).collect();
            let packed = Packed::new(&values, read.iter().copied());
            let nodes = (0..values.len()).filter(|node| read[node / ROW] >> (node % ROW) & 1 != 0);
            let sparse = Packed::sparse(20, nodes.clone().map(|node| (node as u32, values[node])));
            for node in nodes {
                assert_eq!(sparse.get(node as u32), values[node]);
                assert_eq!(packed.get(node as u32), values[node]);
                assert_eq!(packed.row(node / ROW)[node % ROW], values[node]);
            }
        }
    }
}
