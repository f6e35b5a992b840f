//! What opens a gate, a zone or a link.

use std::fmt;

/// The bytes of its name that a key keeps for messages.
const SHOWN: usize = 31;

/// A key, or a faction's right of way. It is only a name, and needs no entry in the settings.
///
/// It displays as that name, cut short after 31 bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct Key {
    hash: u64,
    start: [u8; SHOWN],
    length: u8,
}

pub type KeyParts = (u64, [u8; SHOWN], u8);

impl Key {
    pub(crate) fn to_parts(self) -> KeyParts {
        (self.hash, self.start, self.length)
    }

    pub(crate) fn from_parts((hash, start, length): KeyParts) -> Self {
        Self { hash, start, length }
    }

    /// The key of this name.
    pub fn named(name: &str) -> Self {
        // A hash (FNV-1a) keeps a key `Copy`, as a zone has to be.
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let (mut start, shown) = ([0; SHOWN], name.floor_char_boundary(SHOWN));
        start[..shown].copy_from_slice(&name.as_bytes()[..shown]);
        let length = u8::try_from(name.len()).unwrap_or(u8::MAX);
        Self { hash: name.bytes().fold(0xcbf2_9ce4_8422_2325, mix), start, length }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let more = if usize::from(self.length) > SHOWN { "…" } else { "" };
        write!(f, "{}{more}", String::from_utf8_lossy(&self.start).trim_end_matches('\0'))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Key({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_shown_in_part_and_compared_whole() {
        let [one, other] = ["1", "2"].map(|end| Key::named(&("é".repeat(20) + end)));
        assert_ne!(one, other);
        assert_eq!(one.to_string(), "é".repeat(15) + "…");
        assert_eq!(Key::named("blue team").to_string(), "blue team");
    }
}
