//! Going back over a link, for one who has met another where neither has room to give way.

use glam::Vec3;

use super::{
    corridor::{Corridor, Ending},
    navigator::Navigator,
    situation::Situation,
};

/// The most body sizes of single file from a link that count as a dead end without it.
pub const LONGEST_CATWALK: f32 = 150.0;
/// Links that are nearer to each other than this many body sizes may have no room between them.
const STEPPING_STONE: f32 = 15.0;
/// The body sizes across which there is room to wait.
const ROOM: f32 = 5.0;
/// The body sizes within which it is back.
const BACK: f32 = 1.0;
/// The least seconds for which it then waits, and up to twice as many.
const WAIT: f32 = 1.5;
/// That doubles each time, so that a slow one gets by in the end.
const MOST_DOUBLINGS: u8 = 3;

/// How a walker came to where it is.
#[derive(Clone, Copy, Debug)]
pub struct WayIn {
    /// The start of the first of its latest links.
    start: Vec3,
    /// The end of the last.
    end: Vec3,
}

impl Navigator {
    /// Where it could withdraw to.
    #[inline]
    pub fn place_to_withdraw(&self, now: &Situation) -> Option<Vec3> {
        let is_near = |way: &WayIn| way.end.distance(self.feet) < LONGEST_CATWALK * now.body_size();
        self.way_in.filter(is_near).map(|way| way.start)
    }

    /// Called as it enters a link with these ends.
    pub fn note_way_in(&mut self, now: &Situation, [from, end]: [Vec3; 2]) {
        let size = now.body_size();
        let has_room = || self.here(now).is_some_and(|here| now.view.is_wide(here, ROOM * size));
        // Links count as one only while they lead further away, or it would withdraw to where it is.
        let goes_on = |way: &WayIn| {
            way.end.distance(from) < STEPPING_STONE * size
                && way.start.distance(end) > way.start.distance(from)
                && !has_room()
        };
        let (chain, withdraws) = (self.way_in.filter(goes_on), self.planner.withdraws());
        let has_got_across = self.way_in.is_some() && chain.is_none() && !withdraws;
        if has_got_across {
            self.approach.withdrawals = 0;
        }
        let start = chain.map_or(from, |way| way.start);
        self.way_in = (!withdraws).then_some(WayIn { start, end });
    }

    /// Once it is back, has it leave the others time to follow before it plans afresh.
    #[inline]
    pub fn end_withdrawal(&mut self, now: &Situation) {
        let is_back = |way: &Corridor| {
            way.ending == Ending::Withdrawal && way.remaining(self.feet) < BACK * now.body_size()
        };
        if self.corridor.as_ref().is_some_and(is_back) {
            self.corridor = None;
            let times = f32::from(1u8 << self.approach.withdrawals);
            self.planner.ask_after(times * WAIT * (1.0 + self.stagger()));
            self.approach.withdrawals = (self.approach.withdrawals + 1).min(MOST_DOUBLINGS);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ChangeLog, Gait, Grid, GridSettings};

    #[test]
    fn its_withdrawals_count_until_it_gets_across() {
        let (grid, changes) = (Grid::new(GridSettings::default()).unwrap(), ChangeLog::default());
        let now = Situation::new(grid.default_view(), &changes, Gait::default(), 0.1);
        let mut walker = Navigator::default();
        walker.approach.withdrawals = 2;
        // A ladder, a stepping stone, and the ladder at the far end.
        let counts = [0.0, 2.0, 20.0].map(|x| {
            walker.note_way_in(&now, [Vec3::X * x, Vec3::X * (x + 1.0)]);
            (walker.approach.withdrawals, walker.way_in.unwrap().start.x)
        });
        assert_eq!(counts, [(2, 0.0), (2, 0.0), (0, 20.0)]);
    }
}
