//! A walker that would have to queue for a wide link takes a lane beside its own.

use glam::Vec3;

use super::{link_turns::Claim, neighbors::Crowd};
use crate::agent::{navigator::Navigator, situation::Situation};

/// In a lane's widths: the walk that one body ahead is worth, and the gain that a change is worth.
const ONE_AHEAD: f32 = 2.5;
const WORTH_A_CHANGE: f32 = 0.5;

/// Says whether it has changed its lane.
pub fn choose_lane(now: &Situation, walker: &mut Navigator, crowd: &Crowd, own: &Claim) -> bool {
    let (view, feet, claims) = (&now.view, walker.feet, crowd.claims_on(own.link));
    let is_taken =
        |landing: Vec3| crowd.standing_at(&crowd.members[own.member as usize], landing).is_some();
    if claims.len() < 2 && !is_taken(own.to) {
        return false;
    }
    let width = view.profile().lane_width();
    let wait_at = |[from, to]: [Vec3; 2]| {
        let is_ahead = |claim: &&Claim| {
            let is_nearer = crowd.members[claim.member as usize].feet.distance(claim.from)
                < feet.distance(from);
            claim.member != own.member && claim.is_in_lane([from, to]) && (claim.is_on || is_nearer)
        };
        let ahead = claims.iter().filter(is_ahead).count() + usize::from(is_taken(to));
        feet.distance(from) + ONE_AHEAD * width * ahead as f32
    };
    let best = view
        .lanes_beside(own.link, [own.from, own.to])
        .min_by(|a, b| wait_at(*a).total_cmp(&wait_at(*b)));
    if let Some(lane) =
        best.filter(|lane| wait_at(*lane) + WORTH_A_CHANGE * width < wait_at([own.from, own.to]))
        && let Some(here) = walker.here(now)
        && let Some(corridor) = &mut walker.corridor
    {
        return corridor.change_lane(view, here, lane);
    }
    false
}
