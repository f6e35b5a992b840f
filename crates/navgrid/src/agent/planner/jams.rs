//! Paths round a jam, and back from one that there is no way round.

use glam::Vec3;

use super::{Asked, Need, Planner};
use crate::{
    agent::{
        corridor::{Corridor, Ending},
        situation::Situation,
        withdrawal::LONGEST_CATWALK,
    },
    error::PathError,
    graph::cell_point::CellPoint,
    path::result::Path,
    search::query::PathQuery,
};

/// The seconds that a withdrawal may take besides twice its walk. Those behind have to turn too.
const TIME_TO_TURN: f32 = 10.0;

impl Planner {
    #[inline]
    pub fn withdraws(&self) -> bool {
        self.withdraws_for > 0.0
    }

    /// Gives up a jam and a withdrawal, and asks for a path to the goal after some seconds.
    pub fn ask_after(&mut self, seconds: f32) {
        self.keep_outs.forget_jam();
        self.ask_again();
        (self.cooldown, self.withdraws_for, self.is_turning_back) = (seconds, 0.0, false);
    }

    /// Asks for a way round a jam that has been added to the keep-outs, or else for one `back` to a place.
    pub fn avoid_jam(&mut self, metres: f32, back: Option<Vec3>) {
        if !self.withdraws() {
            (self.longest_bypass, self.way_back) = (metres, back);
        }
        self.want(Need::Detour);
    }

    pub(super) fn query_back(&mut self, now: &Situation, start: Vec3, back: Vec3) -> PathQuery {
        // It may have been pushed to where another stood, and must still find the way from there.
        self.keep_outs.free(&now.view, start);
        let keep_out = (!self.keep_outs.is_empty()).then(|| self.keep_outs.zones(&now.view));
        PathQuery { keep_out, ..PathQuery::new(start, back) }
    }

    pub(super) fn take_no_detour(&mut self, asked: Asked) {
        if asked.need == Need::Any {
            self.want(Need::Any);
        }
        if !self.keep_outs.has_jam() {
            self.is_shut_in = true;
        } else if self.way_back.is_some() {
            self.is_turning_back = true;
            self.want(Need::WayBack);
        } else {
            self.keep_outs.forget_jam();
        }
    }

    pub(super) fn consider_way_back<'g>(
        &mut self,
        now: &Situation<'g>,
        here: CellPoint<'g>,
        asked: Asked,
        answer: Result<Path, PathError>,
        corridor: &mut Option<Corridor>,
    ) {
        let is_near = |path: &Path| path.length() < 2.0 * LONGEST_CATWALK * now.body_size();
        let way = answer.ok().filter(is_near).and_then(|path| {
            let mut way = Corridor::new(&path, Ending::Withdrawal, asked.goal);
            way.keep_in_sight(&now.view, here, &self.keep_outs);
            way.review(&now.view, here).map(|_| way)
        });
        match way {
            Some(way) if self.withdraws() => *corridor = Some(way),
            Some(way) => {
                let seconds = way.remaining(asked.start) / now.gait.speed.max(f32::EPSILON);
                (self.withdraws_for, *corridor) = (2.0 * seconds + TIME_TO_TURN, Some(way));
            }
            None => self.ask_after(0.0),
        }
    }
}
