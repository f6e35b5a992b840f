use std::sync::Arc;

use glam::IVec2;

use super::{coord_map::CoordMap, rect::CellRect};

const BLOCK_BITS: u32 = 4;
const BLOCK_SIDE: i32 = 1 << BLOCK_BITS;
type Block<T> = [Option<T>; 1 << (2 * BLOCK_BITS)];

/// A sparse map of tiles whose clones share blocks, so an edit copies only the blocks it touches.
#[derive(Clone)]
pub struct TileTable<T> {
    blocks: CoordMap<Arc<Block<T>>, 4>,
    len: usize,
}

impl<T> Default for TileTable<T> {
    fn default() -> Self {
        Self { blocks: CoordMap::default(), len: 0 }
    }
}

#[inline]
fn tiles_of(block: IVec2) -> CellRect {
    CellRect { min: block << BLOCK_BITS, max: (block << BLOCK_BITS) + (BLOCK_SIDE - 1) }
}

#[inline]
fn slot_of(tile: IVec2) -> usize {
    let local = tile & (BLOCK_SIDE - 1);
    (local.y << BLOCK_BITS | local.x) as usize
}

impl<T: Clone> TileTable<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, tile: IVec2) -> Option<&T> {
        self.blocks.get(tile >> BLOCK_BITS)?[slot_of(tile)].as_ref()
    }

    pub fn get_mut(&mut self, tile: IVec2) -> Option<&mut T> {
        Arc::make_mut(self.blocks.get_mut(tile >> BLOCK_BITS)?)[slot_of(tile)].as_mut()
    }

    /// Puts `value` at `tile`, or clears it, and returns what was there.
    pub fn set(&mut self, tile: IVec2, value: Option<T>) -> Option<T> {
        let (key, adding) = (tile >> BLOCK_BITS, value.is_some());
        if !adding {
            self.get(tile)?;
        }
        let block = self.blocks.get_or_insert_with(key, || Arc::new([const { None }; _]));
        let block = Arc::make_mut(block);
        let old = std::mem::replace(&mut block[slot_of(tile)], value);
        if !adding && block.iter().all(Option::is_none) {
            self.blocks.remove(key);
        }
        self.len = self.len + usize::from(adding) - usize::from(old.is_some());
        old
    }

    /// Every tile, in no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (IVec2, &T)> {
        self.blocks.iter().flat_map(|(key, block)| {
            block.iter().enumerate().filter_map(move |(slot, value)| {
                let local = IVec2::new(slot as i32 & (BLOCK_SIDE - 1), slot as i32 >> BLOCK_BITS);
                Some(((key << BLOCK_BITS) + local, value.as_ref()?))
            })
        })
    }

    /// The tiles in `rect`, row by row, however vast it is.
    pub fn within<'t>(&'t self, rect: CellRect) -> Vec<(IVec2, &'t T)> {
        if rect.area() <= (BLOCK_SIDE * BLOCK_SIDE) as u64 {
            let mut found = Vec::with_capacity(rect.area() as usize);
            found.extend(rect.cells().filter_map(|tile| Some((tile, self.get(tile)?))));
            return found;
        }
        let mut found = Vec::new();
        let mut gather = |key: IVec2, block: &'t Block<T>| {
            found.extend(
                tiles_of(key)
                    .intersection(rect)
                    .cells()
                    .filter_map(|tile| Some((tile, block[slot_of(tile)].as_ref()?))),
            );
        };
        let keys = CellRect { min: rect.min >> BLOCK_BITS, max: rect.max >> BLOCK_BITS };
        if keys.area() <= self.blocks.len() as u64 {
            keys.cells().for_each(|key| {
                self.blocks.get(key).into_iter().for_each(|block| gather(key, block))
            });
        } else {
            self.blocks.iter().for_each(|(key, block)| gather(key, block));
        }
        found.sort_unstable_by_key(|(tile, _)| (tile.y, tile.x));
        found
    }

    /// The bytes and the tiles of each block that `other` does not share.
    pub fn blocks_not_in<'t>(
        &'t self,
        other: &'t Self,
    ) -> impl Iterator<Item = (usize, impl Iterator<Item = (IVec2, &'t T)>)> {
        let is_own = |(key, block): &(IVec2, &Arc<Block<T>>)| {
            other.blocks.get(*key).is_none_or(|other| !Arc::ptr_eq(block, other))
        };
        self.blocks.iter().filter(is_own).map(|(key, block)| {
            let tiles = tiles_of(key)
                .cells()
                .filter_map(|tile| Some((tile, block[slot_of(tile)].as_ref()?)));
            (size_of::<Block<T>>(), tiles)
        })
    }

    pub fn heap_bytes(&self) -> usize {
        self.blocks.len() * size_of::<Block<T>>()
    }
}

impl<T> TileTable<Arc<T>> {
    /// The tiles that the two tables do not share, in no fixed order.
    pub fn differences(&self, other: &Self) -> Vec<IVec2> {
        let only_there = other.blocks.iter().filter(|(key, _)| self.blocks.get(*key).is_none());
        let is_shared = |key: IVec2| {
            self.blocks.get(key).map(Arc::as_ptr) == other.blocks.get(key).map(Arc::as_ptr)
        };
        (self.blocks.iter().chain(only_there))
            .filter(|(key, _)| !is_shared(*key))
            .flat_map(|(key, _)| tiles_of(key).cells())
            .filter(|tile| self.get(*tile).map(Arc::as_ptr) != other.get(*tile).map(Arc::as_ptr))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::rect;

    fn table(tiles: &[(i32, i32)]) -> TileTable<usize> {
        let mut table = TileTable::default();
        for (index, tile) in tiles.iter().enumerate() {
            table.set((*tile).into(), Some(index));
        }
        table
    }

    #[test]
    fn setting_returns_the_old_value_and_keeps_the_count() {
        let mut table = table(&[(-1, 0), (15, 0)]);
        assert_eq!((table.set(IVec2::NEG_X, Some(7)), table.len()), (Some(0), 2));
        assert_eq!((table.set(IVec2::ZERO, None), table.len()), (None, 2));
        assert_eq!((table.set(IVec2::NEG_X, None), table.len()), (Some(7), 1));
        assert_eq!(table.blocks.len(), 1);
    }

    #[test]
    fn an_edit_copies_only_its_own_block() {
        let old = table(&[(0, 0), (16, 0)]);
        let mut new = old.clone();
        *new.get_mut(IVec2::ZERO).unwrap() = 9;
        assert_eq!((old.get(IVec2::ZERO), new.get(IVec2::ZERO)), (Some(&0), Some(&9)));
        assert!(Arc::ptr_eq(old.blocks.get(IVec2::X).unwrap(), new.blocks.get(IVec2::X).unwrap()));
    }

    #[test]
    fn small_and_vast_rectangles_both_list_row_by_row() {
        let table = table(&[(0, 0), (-1, 0), (0, -1), (-1, -1), (40, 0)]);
        for rect in [rect((-1, -1), (0, 0)), rect((-100_000, -100_000), (39, 100_000))] {
            assert!(table.within(rect).into_iter().map(|(_, index)| *index).eq([3, 2, 1, 0]));
        }
    }
}
