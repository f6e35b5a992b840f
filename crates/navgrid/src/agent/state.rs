//! The state machine. `docs/agents.md` draws it.

use super::crossing::LinkCrossing;
use crate::{error::PathError, graph::gate::GateId};

/// What an agent is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WalkState {
    /// It has no goal.
    #[default]
    Idle,
    /// It has nothing to follow until its path comes, or its ground is scanned.
    Waiting,
    /// It follows a route, or makes for the nearest floor.
    Moving,
    /// It is crossing a link.
    OnLink,
    /// It is within range of its goal.
    Arrived,
    /// Others are in its way, or have filled the space around its goal.
    HeldBack,
    /// No route leads to its goal, and it has gone as far as it will.
    Unreachable,
    /// It gets nowhere, though it keeps trying.
    Stuck,
    /// It waits for a gate to open.
    AtGate,
}

/// Names a body in a crowd to its owner. It is only handed back, and bears on no move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BodyId(pub u64);

/// Something that has just happened to a [`Walker`](crate::Walker).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum WalkEvent {
    /// It has come within range, for the first time in this approach.
    Arrived,
    /// It has learnt that it cannot get to its goal.
    Unreachable(PathError),
    /// It has become stuck.
    Stuck,
    /// It is about to cross a link.
    LinkEntered(LinkCrossing),
    /// It has crossed a link.
    LinkLeft(LinkCrossing),
    /// This body has been in its way for about a second.
    HeldBack(BodyId),
    /// It is about to need a gate that it may open, whether or not that is open. It comes again if
    /// the gate shuts before the walker is through.
    GateReached(GateId),
    /// It is through a gate that it reached, and out of its swing or at rest.
    GatePassed(GateId),
    /// It no longer needs a gate that it reached: its way has changed, or the gate did not open.
    GateAbandoned(GateId),
}

/// All that can change a walker's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// It has a new goal, or has been teleported.
    Order,
    NoGoal,
    InRange,
    OutOfRange,
    /// There is a way before it.
    Way,
    /// The way has run out, and another is to come.
    NoWayYet,
    /// The way has run out, and there is no other.
    NoWay,
    Progress,
    /// It makes no progress, because of others.
    Hindered,
    /// It makes no progress, and nobody is to blame.
    NoProgress,
    LinkEntered,
    LinkLeft,
    /// It has come to a gate that is in its way.
    GateShut,
}

impl WalkState {
    pub(crate) fn after(self, input: Input) -> Self {
        use {Input as In, WalkState::*};
        match (self, input) {
            (OnLink, In::LinkLeft) => Waiting,
            (OnLink, _) => OnLink,
            (_, In::NoGoal) => Idle,
            (Idle | Arrived | Unreachable, In::Order) => Waiting,
            (Idle, _) => Idle,
            (_, In::InRange) => Arrived,
            (Arrived, In::OutOfRange) => Waiting,
            (Arrived, _) => Arrived,
            (_, In::NoWay) => Unreachable,
            (_, In::NoWayYet) => Waiting,
            (Waiting | Unreachable, In::Way) | (HeldBack | Stuck | AtGate, In::Progress) => Moving,
            (Moving | HeldBack | Stuck, In::GateShut) => AtGate,
            (Moving | Stuck | AtGate, In::Hindered) => HeldBack,
            (Waiting | Moving | HeldBack | Unreachable | AtGate, In::NoProgress) => Stuck,
            (Moving | HeldBack | Stuck | AtGate, In::LinkEntered) => OnLink,
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Input::*, WalkState::*, *};

    const INPUTS: [Input; 12] = [
        Order,
        NoGoal,
        InRange,
        OutOfRange,
        Way,
        NoWayYet,
        NoWay,
        Progress,
        Hindered,
        NoProgress,
        LinkEntered,
        LinkLeft,
    ];

    fn exits(state: WalkState) -> Vec<Input> {
        INPUTS.into_iter().filter(|input| state.after(*input) != state).collect()
    }

    #[test]
    fn only_an_order_wakes_and_only_the_far_end_ends_a_link() {
        assert_eq!(exits(Idle), [Order]);
        assert_eq!(exits(OnLink), [LinkLeft]);
        assert_eq!(exits(Arrived), [Order, NoGoal, OutOfRange]);
    }

    #[test]
    fn no_state_with_a_goal_is_a_trap() {
        for state in [Waiting, Moving, OnLink, Arrived, HeldBack, Unreachable, Stuck] {
            let walk =
                [LinkLeft, OutOfRange, Way, Progress].into_iter().fold(state, WalkState::after);
            assert_eq!((walk, walk.after(InRange)), (Moving, Arrived), "{state:?}");
        }
    }
}
