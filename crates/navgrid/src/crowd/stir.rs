//! Where in a crowd anything moves, so that those who sleep elsewhere need not look.

use glam::Vec2;

use super::{contact::COURTESY, neighbors::Crowd};

/// The most bins across that one member marks. One that is wider or faster wakes everyone.
const WIDEST_MARK: i32 = 8;

impl Crowd {
    /// Marks the bins in which a body would have to mind someone.
    pub(super) fn mark_stir(&mut self) {
        let mut astir = std::mem::take(&mut self.astir);
        astir.resize(self.bins.slots(), !self.giants.is_empty());
        for disc in self.members.discs().iter().filter(|disc| disc.stirs) {
            let reach = disc.radius + 1.25 * self.widest_binned + disc.top_speed * COURTESY;
            let (min, max) =
                (self.bins.bin_of(disc.center - reach), self.bins.bin_of(disc.center + reach));
            if (max - min).max_element() >= WIDEST_MARK {
                astir.fill(true);
                break;
            }
            for row in min.y..max.y + 1 {
                (min.x..max.x + 1)
                    .for_each(|x| astir[self.bins.slot_of(min.with_x(x).with_y(row))] = true);
            }
        }
        self.astir = astir;
    }

    /// Whether a body that stands there may have someone to mind.
    #[inline]
    pub(super) fn is_astir_near(&self, position: Vec2) -> bool {
        self.has_stir && self.astir.get(self.bins.slot_at(position)) != Some(&false)
    }
}
