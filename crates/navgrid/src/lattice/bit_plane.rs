//! One bit for each of many places, so that a rule is applied to 64 of them at once.

/// The places in one word.
pub const WORD: usize = u64::BITS as usize;

/// Places before its start and past its end read as clear.
#[derive(Clone, Default)]
pub struct BitPlane(pub Vec<u64>);

impl BitPlane {
    pub fn clear(words: usize) -> Self {
        Self(vec![0; words])
    }

    #[inline(always)]
    pub fn from_fn(words: usize, word: impl FnMut(usize) -> u64) -> Self {
        Self((0..words).map(word).collect())
    }

    #[inline(always)]
    pub fn word(&self, word: usize) -> u64 {
        self.0.get(word).copied().unwrap_or(0)
    }

    /// The bits of the places that lie `offset` after those of a word.
    #[inline(always)]
    pub fn beside(&self, word: usize, offset: isize) -> u64 {
        let first = word.wrapping_add_signed(offset >> WORD.ilog2());
        let pair =
            u128::from(self.word(first.wrapping_add(1))) << WORD | u128::from(self.word(first));
        (pair >> (offset as usize % WORD)) as u64
    }

    #[inline(always)]
    pub fn has(&self, place: usize) -> bool {
        self.word(place / WORD) >> (place % WORD) & 1 != 0
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize) {
        self.set_if(place, true);
    }

    #[inline(always)]
    pub fn set_if(&mut self, place: usize, holds: bool) {
        self.0[place / WORD] |= u64::from(holds) << (place % WORD);
    }

    #[inline]
    pub fn unset(&mut self, place: usize) {
        self.0[place / WORD] &= !(1 << (place % WORD));
    }

    /// Sets `count` places from `first` on.
    #[inline]
    pub fn set_run(&mut self, mut first: usize, mut count: usize) {
        while count > 0 {
            let taken = count.min(WORD - first % WORD);
            self.0[first / WORD] |= u64::MAX >> (WORD - taken) << (first % WORD);
            (first, count) = (first + taken, count - taken);
        }
    }

    /// The places that are set, in order.
    #[inline]
    pub fn places(&self) -> impl Iterator<Item = usize> {
        (0..).zip(&self.0).flat_map(|(word, bits)| places_in(word, *bits))
    }
}

/// The places of the bits that are set in one word.
#[inline(always)]
pub fn places_in(word: usize, bits: u64) -> impl Iterator<Item = usize> {
    super::bits::bits_of(bits).map(move |place| word * WORD + place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_crosses_words() {
        let mut plane = BitPlane::clear(4);
        plane.set_run(60, 140);
        assert!(plane.places().eq(60..200));
    }

    #[test]
    fn a_word_at_any_offset_has_the_bits_of_its_places() {
        let mut random = fastrand::Rng::with_seed(1);
        let plane = BitPlane::from_fn(3, |_| random.u64(..));
        for (word, offset) in (0..3).flat_map(|word| (-200..200).map(move |offset| (word, offset)))
        {
            let has = |bit: usize| plane.has((word * WORD + bit).wrapping_add_signed(offset));
            let expected = (0..WORD).fold(0, |bits, bit| bits | u64::from(has(bit)) << bit);
            assert_eq!(plane.beside(word, offset), expected, "{word}, {offset}");
        }
    }
}
