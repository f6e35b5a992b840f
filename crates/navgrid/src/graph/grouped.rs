//! Lists for many owners, in one allocation.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Grouped<T> {
    /// Where each owner's items start, and where the last end.
    starts: Box<[u32]>,
    pub items: Box<[T]>,
}

impl<T> Default for Grouped<T> {
    fn default() -> Self {
        Self { starts: Box::default(), items: Box::default() }
    }
}

impl<T: Copy> Grouped<T> {
    /// Each owner's items keep their order.
    pub fn new(owners: usize, owned: &[(u32, T)]) -> Self {
        if owned.is_empty() {
            return Self::default();
        }
        let (mut starts, mut total) = (vec![0; owners + 1], 0);
        owned.iter().for_each(|(owner, _)| starts[*owner as usize] += 1);
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items: Box<[T]> = owned.iter().map(|(_, item)| *item).collect();
        for &(owner, item) in owned.iter().rev() {
            starts[owner as usize] -= 1;
            items[starts[owner as usize] as usize] = item;
        }
        Self { starts: starts.into(), items }
    }

    /// Some owners of each of several lists, one after another, with their items mapped.
    pub fn joined<'a>(parts: impl Iterator<Item = (&'a Self, Range<u32>, impl Fn(T) -> T)>) -> Self
    where
        T: 'a,
    {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for (part, owners, map) in parts.filter(|part| !part.1.is_empty()) {
            let own = part.range(owners.start).start..part.range(owners.end - 1).end;
            starts.extend(
                owners.map(|owner| (part.range(owner).end - own.start + items.len()) as u32),
            );
            items.extend(part.items[own].iter().map(|item| map(*item)));
        }
        Self { starts: starts.into(), items: items.into() }
    }

    #[inline]
    pub fn range(&self, owner: u32) -> Range<usize> {
        match self.starts.get(owner as usize..) {
            Some(&[start, end, ..]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    #[inline]
    pub fn of(&self, owner: u32) -> &[T] {
        &self.items[self.range(owner)]
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.items)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_owner_gets_its_own_in_order() {
        let grouped = Grouped::new(3, &[(2, 'a'), (0, 'b'), (2, 'c')]);
        assert_eq!([0, 1, 2].map(|owner| String::from_iter(grouped.of(owner))), ["b", "", "ac"]);
        assert!(Grouped::<char>::new(3, &[]).of(1).is_empty());
    }
}
