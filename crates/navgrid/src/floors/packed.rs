/// A value for each node of a tile, stored once where all the nodes that matter agree.
#[derive(Clone, Debug)]
pub enum Packed<T> {
    Uniform(T),
    Dense(Box<[T]>),
}

impl<T: Copy + PartialEq + Default> Packed<T> {
    /// Packs one entry a node. `None` marks a node whose value is never read.
    pub fn new(values: impl Iterator<Item = Option<T>> + Clone) -> Self {
        let mut present = values.clone().flatten();
        let first = present.next().unwrap_or_default();
        if present.all(|value| value == first) {
            Self::Uniform(first)
        } else {
            Self::Dense(values.map(|value| value.unwrap_or(first)).collect())
        }
    }

    #[inline]
    pub fn get(&self, node: u32) -> T {
        match self {
            Self::Uniform(value) => *value,
            Self::Dense(values) => values[node as usize],
        }
    }

    #[inline]
    pub fn uniform(&self) -> Option<T> {
        match self {
            Self::Uniform(value) => Some(*value),
            Self::Dense(_) => None,
        }
    }

    pub fn values(&self) -> &[T] {
        match self {
            Self::Uniform(value) => std::slice::from_ref(value),
            Self::Dense(values) => values,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Dense(values) => size_of_val(&**values),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_agree_are_stored_once() {
        let packed = Packed::new([None, Some(7), None, Some(7)].into_iter());
        assert_eq!((packed.uniform(), packed.get(3), packed.heap_bytes()), (Some(7), 7, 0));
    }

    #[test]
    fn unread_nodes_add_no_value_of_their_own() {
        let packed = Packed::new([None, Some(7), None, Some(9)].into_iter());
        assert_eq!((packed.uniform(), packed.values()), (None, &[7, 7, 7, 9][..]));
    }
}
