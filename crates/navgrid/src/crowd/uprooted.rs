//! A walker that something has landed on, on its way back to the grid among others.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::Conduct,
    contact::{allowed_share, keep_apart},
    neighbors::{Crowd, Neighbors},
};
use crate::agent::{
    escape::Terrain,
    navigator::{Ground, Intent, Navigator},
    situation::Situation,
};

/// The least seconds that it loses to the others, and up to twice as many. There may be no room for all,
/// so it then pushes in.
const PATIENCE: f32 = 2.0;

impl Conduct {
    /// If others are in its way: the move that they leave it, and the heading that they must make room for.
    pub fn recover_among_others(
        &mut self,
        now: &Situation,
        walker: &Navigator,
        crowd: &Crowd,
    ) -> Option<(Vec3, Vec2)> {
        let Ground::Off(recovery) = &walker.ground else { return None };
        let own = self
            .member
            .filter(|_| walker.crossing.is_none() && walker.intent == Intent::Recover)?;
        let (me, next) = (crowd.members.get(own as usize)?, *recovery.way.last()?);
        let ahead = (next - walker.feet).clamp_length_max(now.gait.speed * now.seconds);
        let step = ahead.xz();
        let (heading, mut near) = (step.try_normalize()?, Neighbors::none(crowd, me));
        near.find(own, false, me.radius + 2.0 * step.length());
        let share = allowed_share(&near, step);
        if share == 1.0 || self.barred_for > PATIENCE * (1.0 + me.lot) {
            return None;
        }
        let aside =
            Terrain::around(&now.view, walker.feet).step_aside(keep_apart(&near, step), next);
        let shift = aside.map_or(ahead * share, |feet| feet - walker.feet);
        self.barred_for += now.seconds * (1.0 - shift.xz().dot(heading) / step.length());
        Some((shift, heading))
    }
}
