//! Moves a walker's feet, without leaving tested space.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    escape::Terrain,
    foothold::{Foothold, HOVER},
    navigator::{Ground, Intent, Navigator, Step, TICK},
    situation::Situation,
    steering::{Course, SWING, Wish, wish_for},
};
use crate::{
    graph::cell_point::{CellPoint, ONE},
    scan::arc::GRAVITY,
};

/// Seconds in which a body that is off the ground is brought back to it.
const SETTLING: f32 = 0.1;

impl Navigator {
    /// The height of the ground that it stands on. Physics may hold the feet a little off it.
    #[inline]
    pub fn floor_height(&self) -> f32 {
        match &self.ground {
            Ground::On(foothold) => foothold.floor_height(),
            _ => self.feet.y,
        }
    }

    #[inline]
    pub fn top_speed(&self, now: &Situation) -> f32 {
        let speeds = &now.view.grid.settings.area_speeds;
        match (!speeds.is_empty()).then(|| self.here(now)).flatten() {
            Some(CellPoint { cell, .. }) => {
                now.gait.speed * now.view.grid.settings.speed_in(cell.area())
            }
            None => now.gait.speed,
        }
    }

    /// How it would go in this frame if it were alone.
    #[inline]
    pub fn wish(&mut self, now: &Situation) -> Wish {
        let (feet, top_speed) = (self.feet.xz(), self.top_speed(now));
        if let Some(heading) =
            self.stop().and_then(|stop| stop.way_back).filter(|_| self.intent != Intent::Stand)
        {
            self.has_strayed = true;
            return Wish { heading, speed: top_speed / 2.0, reach: top_speed * TICK };
        }
        match (self.intent, &mut self.corridor) {
            (Intent::Follow(to_stop), Some(corridor)) => {
                // One that is among others may be kept from the very point.
                let near = if self.hindrance.is_some() { now.view.cell_size / 16.0 } else { 1e-3 };
                while corridor.corner().xz().distance_squared(feet) < near * near
                    && corridor.corner_after().is_some_and(|after| after.link.is_none())
                {
                    corridor.pass_corner();
                }
                let course = Course {
                    to_corner: corridor.corner().xz() - feet,
                    heading_after: corridor.heading_after(),
                    to_stop,
                    goal_velocity: self.goal.and_then(|watch| watch.velocity()),
                };
                wish_for(&course, &now.gait, top_speed, now.seconds)
            }
            (Intent::Coast, _) => {
                let (heading, speed) =
                    (self.velocity.xz().normalize_or_zero(), self.velocity.xz().length());
                Wish { heading, speed: speed.min(top_speed), reach: speed }
            }
            _ => Wish::default(),
        }
    }

    #[inline]
    pub fn stand(&mut self, wish: Wish, seconds: f32) -> Vec3 {
        self.velocity = Vec3::ZERO;
        self.step = Some(Step { feet: self.feet, seconds, wish });
        self.feet
    }

    /// Where `velocity` takes the feet in this frame, sliding along walls.
    #[inline]
    pub fn slide(&self, now: &Situation, velocity: Vec2) -> Option<(Foothold, Vec2)> {
        let (view, feet) = (&now.view, self.feet.xz());
        let aim = feet + velocity * now.seconds;
        if let Ground::On(foothold) = &self.ground
            && self.is_clear_to(aim)
        {
            return Some((foothold.moved_to(view, aim), aim));
        }
        let here = self.here(now)?;
        let delta = view.delta_to(here, Vec3::new(aim.x, 0.0, aim.y));
        let end = view.slide(here, delta);
        // The feet keep their own bits, or a step shorter than the grid's unit would be lost.
        if end.fixed() - here.fixed() == delta {
            return Some((Foothold::at(view, end), aim));
        }
        let end = view.round_jamb(end, delta);
        // Feet that are beside tested space walk back into it, and do not jump.
        // In a narrow passage that is across their way, so it is at a pace of its own.
        let own_pace = if end.cell.passage().is_some() { now.gait.speed / 2.0 } else { 0.0 };
        let (least, speed) = (2.0 * view.cell_size / ONE as f32, velocity.length().max(own_pace));
        let (mut towards, heading) = (view.position(end).xz(), velocity.normalize_or_zero());
        if own_pace > 0.0 && (towards - feet).dot(heading) < (aim - feet).length() / 2.0 {
            towards = view.past_notch(end, feet, heading).unwrap_or(towards);
        }
        let flat = feet.move_towards(towards, speed * now.seconds + least);
        Some((Foothold::at(view, end), flat))
    }

    /// For feet that are beside tested space, while someone bars the way back into it: a slide that
    /// keeps them as far off as they are.
    #[cold]
    pub fn slide_beside(&self, now: &Situation, velocity: Vec2) -> Option<(Foothold, Vec2)> {
        let (view, here) = (&now.view, self.here(now)?);
        let off = self.feet.xz() - view.position(here).xz();
        if off.length() <= view.cell_size / 256.0 {
            return None;
        }
        let end = view.slide(here, view.in_units(velocity * now.seconds));
        let feet = view.position(end) + off.extend(0.0).xzy();
        let is_allowed = Terrain::around(view, self.feet).allows_move_beside(end, feet);
        is_allowed.then(|| (Foothold::at(view, end), feet.xz()))
    }

    /// A step that may end beside tested space, where the level has room for that.
    #[cold]
    pub fn cut_notch(&self, now: &Situation, velocity: Vec2) -> Option<(Foothold, Vec2)> {
        let aim = self.feet.xz() + velocity * now.seconds;
        let at = Terrain::around(&now.view, self.feet).footing_beside(self.here(now)?, aim)?;
        Some((Foothold::at(&now.view, at), aim))
    }

    /// Passes the corner that this step gets to, if the body cannot turn there at once and there is
    /// room to swing wide. It then goes on in a curve.
    pub fn swings_wide(&mut self, now: &Situation, velocity: Vec2) -> bool {
        let (view, speed) = (&now.view, velocity.length());
        let Some(here) = self.here(now) else { return false };
        let Some(corridor) = self.corridor.as_mut().filter(|_| speed * now.seconds < SWING) else {
            return false;
        };
        // A corner of a wall is rounded in two or three short legs, which make one curve.
        let corner = corridor.corner();
        let far = corridor
            .walked_points()
            .enumerate()
            .take(4)
            .find(|(_, point)| point.distance(corner) > 4.0 * SWING);
        let Some((passed, far)) = far else { return false };
        let (heading, overshoot) = (
            (far - corner).xz().normalize_or_zero(),
            view.in_units(velocity / speed * 2.0 * SWING),
        );
        let swings = velocity.distance(heading * speed) > now.gait.acceleration * now.seconds
            && view.graph.trace(here, overshoot).is_some()
            && view.walk_straight(view.slide(here, overshoot), far).is_ok();
        if swings {
            (0..passed).for_each(|_| corridor.pass_corner());
            self.has_strayed = true;
        }
        swings
    }

    /// Whether a step of `metres` gets to the next corner.
    #[inline]
    pub fn gets_to_corner(&self, metres: f32) -> bool {
        self.corridor.as_ref().is_some_and(|way| {
            way.corner().xz().distance_squared(self.feet.xz()) <= metres * metres
        })
    }

    /// Where the feet are after `metres` along the corridor, round as many corners as that takes.
    pub fn round_corners(&mut self, now: &Situation, mut metres: f32) -> Option<(Foothold, Vec2)> {
        let (view, mut at) = (&now.view, self.here(now)?);
        while let Some(corridor) = &mut self.corridor {
            let whole = view.delta_to(at, corridor.corner());
            let way = view.in_metres(whole);
            let spare = metres - way.length();
            let delta =
                if spare >= 0.0 { whole } else { view.in_units(way.clamp_length_max(metres)) };
            let aim = at.fixed() + delta;
            at = view.slide(at, delta);
            let is_blocked = view.in_metres(aim - at.fixed()).length() > view.cell_size / 16.0;
            self.has_strayed |= is_blocked;
            if is_blocked || spare < 0.0 || corridor.heading_after().is_none() {
                break;
            }
            corridor.pass_corner();
            metres = spare;
        }
        Some((Foothold::at(view, at), view.position(at).xz()))
    }

    /// Ends the frame with the feet at `flat`, over `end`.
    #[inline]
    pub fn finish_step(
        &mut self,
        now: &Situation,
        (end, flat): (Foothold, Vec2),
        wish: Wish,
    ) -> Vec3 {
        let (before, height) = (self.floor_height(), end.floor_height());
        let velocity = (flat - self.feet.xz()) / now.seconds;
        let mut rise = (height - before) / now.seconds;
        if (self.is_lagging || (self.feet.y - before).abs() > HOVER)
            && let Some(end) = end.resolve(&now.view)
        {
            rise = self.rise_of_body(now, end, velocity, rise);
        }
        self.ground = Ground::On(end);
        self.velocity = Vec3::new(velocity.x, rise, velocity.y);
        let feet = Vec3::new(flat.x, height, flat.y);
        self.step = Some(Step { feet, seconds: now.seconds, wish });
        feet
    }

    /// The upward speed for a body that physics holds up, or holds off the ground. Such a body
    /// meets a step with its rim, well before its middle is there.
    #[cold]
    fn rise_of_body<'g>(
        &self,
        now: &Situation<'g>,
        at: CellPoint<'g>,
        velocity: Vec2,
        with_ground: f32,
    ) -> f32 {
        let (view, speed) = (&now.view, velocity.length());
        let rim = velocity.normalize_or_zero() * (view.profile().radius + view.cell_size / 2.0);
        let (under, ahead) =
            (view.height_at(at), view.height_at(view.slide(at, view.in_units(rim))));
        match (ahead.max(under) - self.feet.y, under - self.feet.y) {
            (gap, _) if gap > 0.01 && self.is_lagging => {
                with_ground.max(speed.min(gap / now.seconds))
            }
            (gap, _) if gap < -HOVER => with_ground + gap / SETTLING.max(now.seconds),
            (_, gap) if gap > HOVER => with_ground + gap / SETTLING.max(now.seconds),
            _ => with_ground,
        }
    }

    /// A step on a link or back to the grid, where no cell is under the feet. It ends `aside`.
    pub fn step_off_grid(&mut self, now: &Situation, metres: f32, aside: Vec3) -> Vec3 {
        let (from, mut wish) = (self.feet, Wish::default());
        let (mut falls, mut feet) = (0.0, from);
        match (&mut self.crossing, &mut self.ground) {
            (Some(crossing), _) if !crossing.handed_over => {
                feet = crossing.advance(from, metres, now.seconds) + aside
            }
            (None, Ground::Off(recovery)) if self.intent == Intent::Recover => {
                let had_way = !recovery.way.is_empty();
                feet = recovery.advance(from, metres, now.view.profile().step) + aside;
                falls = if recovery.fell > 0.0 {
                    recovery.fell / now.seconds + GRAVITY * now.seconds
                } else {
                    0.0
                };
                let way = (feet - from).xz();
                wish = Wish {
                    heading: way.normalize_or_zero(),
                    speed: way.length() / now.seconds,
                    reach: 0.0,
                };
                if had_way && recovery.way.is_empty() {
                    self.ground = Ground::Unknown;
                }
            }
            _ => {}
        }
        if !feet.is_finite() {
            return from;
        }
        self.velocity = (feet - from) / now.seconds - Vec3::Y * falls;
        if self
            .crossing
            .as_ref()
            .is_some_and(|crossing| feet == crossing.to && !crossing.handed_over)
        {
            self.leave_link(true);
            // The haste of a quick link ends with it.
            (self.feet, self.velocity) = (feet, self.velocity.clamp_length_max(now.gait.speed));
        }
        self.step = Some(Step { feet, seconds: now.seconds, wish });
        feet
    }
}
