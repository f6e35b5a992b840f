//! Decides when a walker needs a new path, and asks for it.

pub mod answers;
mod jams;

use glam::Vec3;

use super::{gait::WhenUnreachable, keep_out::KeepOuts, situation::Situation};
use crate::{error::PathError, path::result::Path, search::query::PathQuery};

/// The least seconds between two queries.
const ASK_PERIOD: f32 = 0.1;
/// More useless answers in a row than this take about as long as it takes to be stuck.
const MOST_FUTILE: u8 = 16;
/// Orders that come less than this many seconds apart make a walker restless.
const RESTLESS: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Need {
    #[default]
    Nothing,
    /// A path that is cheaper than the corridor.
    Better,
    /// A path round the keep-outs, if there is one.
    Detour,
    /// A path round them to where it came from.
    WayBack,
    Any,
}

/// All of a goal but its place. A change needs a new query.
pub type Terms = (f32, bool, usize, WhenUnreachable);

pub fn terms_of(now: &Situation, goal: &PathQuery) -> Terms {
    (goal.range, goal.in_sight, now.view.index, now.gait.when_unreachable)
}

/// What is kept of a query that was sent.
#[derive(Clone, Copy, Debug)]
pub struct Asked {
    start: Vec3,
    pub goal: Vec3,
    pub terms: Terms,
    need: Need,
    is_partial: bool,
    has_keep_outs: bool,
}

#[derive(Clone, Debug, Default)]
enum Request {
    #[default]
    None,
    Outgoing(Box<PathQuery>),
    Sent,
    Answered(Box<Result<Path, PathError>>),
}

#[derive(Clone, Debug, Default)]
pub struct Planner {
    /// Why the latest query did not reach the goal.
    failure: Option<Box<PathError>>,
    /// Whether that has yet to be reported.
    has_news: bool,

    request: Request,
    pub asked: Option<Asked>,

    need: Need,
    cooldown: f32,
    /// Seconds for which another order would be one too many.
    restless_for: f32,
    pub is_restless: bool,
    /// Whether the keep-outs have just been found to leave no way.
    is_shut_in: bool,
    /// How many paths in a row could not be walked by the time that they came.
    futile_answers: u8,
    pub keep_outs: KeepOuts,
    /// Where to withdraw to if there is no way round the jam among those, and the most metres that one may add.
    way_back: Option<Vec3>,
    longest_bypass: f32,
    /// Whether its next query is for the way there, though a push has cut its corridor meanwhile.
    is_turning_back: bool,
    /// The seconds that it has left to get there, once it is on its way. Meanwhile it asks for no other path.
    withdraws_for: f32,
}

impl Planner {
    pub fn failure(&self) -> Option<&PathError> {
        self.failure.as_deref()
    }

    #[inline]
    pub fn take_news(&mut self) -> Option<PathError> {
        std::mem::take(&mut self.has_news).then(|| self.failure().cloned()).flatten()
    }

    #[inline]
    pub fn take_query(&mut self) -> Option<PathQuery> {
        if !self.has_query() {
            return None;
        }
        match std::mem::replace(&mut self.request, Request::Sent) {
            Request::Outgoing(query) => Some(*query),
            _ => None,
        }
    }

    #[inline]
    pub fn is_waiting(&self) -> bool {
        matches!(self.request, Request::Outgoing(_) | Request::Sent)
    }

    #[inline]
    pub fn has_query(&self) -> bool {
        matches!(self.request, Request::Outgoing(_))
    }

    /// Whether a path is on its way, or is about to be asked for.
    pub fn is_replanning(&self) -> bool {
        self.is_waiting()
            || self.has_answer()
            || self.need == Need::Any && self.cooldown <= ASK_PERIOD
    }

    pub fn has_new_order(&self) -> bool {
        self.restless_for > 0.0
    }

    pub fn asks_in_vain(&self) -> bool {
        self.futile_answers > MOST_FUTILE
    }

    pub fn is_shut_in(&self) -> bool {
        self.is_shut_in && !self.keep_outs.is_empty()
    }

    #[inline]
    pub fn has_answer(&self) -> bool {
        matches!(self.request, Request::Answered(_))
    }

    /// Whether it has nothing to ask, and waits for nothing.
    #[inline]
    pub fn is_content(&self) -> bool {
        self.need == Need::Nothing && matches!(self.request, Request::None)
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.is_content() && !self.is_timed()
    }

    /// Whether time that passes would change anything in it.
    #[inline]
    pub fn is_timed(&self) -> bool {
        self.cooldown > 0.0
            || self.withdraws()
            || self.has_new_order()
            || !self.keep_outs.is_empty()
    }

    pub fn deliver(&mut self, answer: Result<Path, PathError>) {
        if self.is_waiting() {
            self.request = Request::Answered(Box::new(answer));
        }
    }

    pub fn want(&mut self, need: Need) {
        if need > self.need {
            self.need = need;
        }
    }

    /// Called when the corridor is cut. An answer that was optional is now needed.
    pub fn want_any(&mut self) {
        let is_open = !matches!(self.request, Request::None);
        match self
            .asked
            .as_mut()
            .filter(|asked| is_open && !asked.has_keep_outs && asked.need != Need::WayBack)
        {
            Some(asked) => asked.need = Need::Any,
            None => self.need = Need::Any,
        }
    }

    /// Forgets the query under way, whose answer is of no more use.
    pub fn restart(&mut self) {
        let is_restless = self.restless_for > 0.0 && self.failure.is_none();
        *self = Self {
            need: if is_restless { Need::Better } else { Need::Any },
            is_restless,
            restless_for: RESTLESS,
            asked: self.asked,

            ..Self::default()
        };
    }

    /// Forgets the query under way, and asks it again.
    pub fn ask_again(&mut self) {
        (self.request, self.cooldown) = (Request::None, 0.0);
        self.want(Need::Any);
    }

    pub fn fail(&mut self, error: PathError) {
        self.has_news |= self.failure.replace(Box::new(error)).is_none();
    }

    pub fn pass_time(&mut self, seconds: f32) {
        self.cooldown = (self.cooldown - seconds).max(0.0);
        self.restless_for = (self.restless_for - seconds).max(0.0);
        if self.is_restless && self.restless_for == 0.0 {
            self.is_restless = false;
            self.want(Need::Better);
        }
        self.keep_outs.age(seconds);
        if self.withdraws() {
            self.withdraws_for -= seconds;
            if !self.withdraws() {
                self.ask_after(0.0);
            }
        }
    }

    /// Sends a query if one is needed and it is time, and says whether it did.
    pub fn ask(&mut self, now: &Situation, start: Vec3, goal: &PathQuery) -> bool {
        if self.need == Need::Nothing
            || !matches!(self.request, Request::None)
            || self.cooldown > 0.0
        {
            return false;
        }
        let goes_back = std::mem::take(&mut self.is_turning_back) || self.withdraws();
        let (need, query) = match std::mem::take(&mut self.need) {
            Need::Better if self.withdraws() => return false,
            need => match self.way_back.filter(|_| goes_back) {
                Some(back) => (Need::WayBack, self.query_back(now, start, back)),
                None => (need, self.query_on(now, start, goal, need)),
            },
        };
        self.asked = Some(Asked {
            start,
            goal: goal.goal,
            terms: terms_of(now, goal),
            need,
            is_partial: query.partial,
            has_keep_outs: query.keep_out.is_some(),
        });
        let filter =
            Some(&now.view.graph.access.filter).filter(|filter| !filter.is_empty()).cloned();
        let query = PathQuery { filter, ..query }.with_profile(&now.view.profile().name);
        self.request = Request::Outgoing(Box::new(query));
        self.cooldown = ASK_PERIOD;
        true
    }

    fn query_on(&self, now: &Situation, start: Vec3, goal: &PathQuery, need: Need) -> PathQuery {
        let has_keep_outs =
            !self.keep_outs.is_empty() && (need == Need::Detour || !self.is_shut_in);
        // A goal with no floor is blocked, not cut off, so it is approached whatever the gait says.
        let partial = !has_keep_outs
            && (now.gait.when_unreachable == WhenUnreachable::Approach
                || self.failure() == Some(&PathError::InvalidGoal));
        let keep_out = has_keep_outs.then(|| self.keep_outs.zones(&now.view));
        PathQuery { start, partial, keep_out, ..goal.clone() }
    }

    /// Called at the end of a corridor that has not led to an arrival.
    pub fn ran_out(&mut self, feet: Vec3) {
        let has_moved = self.asked.is_some_and(|asked| asked.start.distance(feet) > 0.5);
        let goes_on = match self.failure() {
            None => true,
            Some(PathError::LimitReached) => has_moved,
            Some(_) => false,
        };
        if goes_on {
            self.want_any();
        }
    }
}
