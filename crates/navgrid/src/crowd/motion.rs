//! Carries out a walker's intent among others, without leaving tested space.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    avoid::{HORIZON, Neighbors},
    neighbors::{Crowd, Member},
};
use crate::{
    agent::{
        gait::Avoidance,
        walker::{Intent, Situation, WalkState, Walker},
    },
    graph::cell_point::CellPoint,
};

/// Seconds for which a settled walker rests on after those before it have gone.
const LINGER: f32 = 0.5;

impl Walker {
    /// Adds the walker to this frame's crowd.
    pub fn join(&mut self, now: &Situation, crowd: &mut Crowd) {
        self.member = None;
        if now.gait.avoidance == Avoidance::Off || !self.feet.is_finite() || self.crossing.is_some()
        {
            return;
        }
        let body = now.view.profile();
        let gives_way =
            now.gait.avoidance == Avoidance::Yield && now.gait.speed > 0.0 && self.here.is_some();
        let has_settled =
            self.settled > 0.0 || matches!(self.state, WalkState::Arrived | WalkState::Unreachable);
        self.member = gives_way.then_some(crowd.members.len() as u32);
        crowd.members.push(Member {
            feet: self.feet,
            velocity: self.velocity.xz(),
            radius: body.radius,
            height: body.height,
            sight: (now.gait.speed * HORIZON).clamp(body.radius.min(6.0), 6.0),
            yielding: if gives_way { 1.0 } else { 0.0 },
            firmness: self.progress.firmness(),
            goal: self.resting_place(),
            has_settled,
        });
    }

    /// The point that it and others with its goal gather around.
    fn resting_place(&self) -> Option<Vec3> {
        let nearest = self.planner.route.as_ref().filter(|_| self.planner.failure().is_some());
        nearest.map(|route| route.end()).or(self.goal)
    }

    /// Where its feet should be after this frame.
    pub fn step(&mut self, now: &Situation, crowd: &Crowd) -> Vec3 {
        if now.seconds == 0.0 {
            return self.feet;
        }
        let here = self
            .here
            .and_then(|(key, offset)| Some(CellPoint::nearest(now.view.graph.find(key)?, offset)));
        let feet = match (self.intent, here) {
            _ if self.crossing.is_some() => self.cross(now),
            (Intent::Recover(floor), _) => {
                self.wanted = (floor - self.feet).xz().normalize_or_zero() * now.gait.speed;
                self.feet.move_towards(floor, now.gait.speed * now.seconds)
            }
            (_, Some(here)) => self.walk(now, here, crowd),
            (_, None) => self.feet,
        };
        if feet.is_finite() {
            self.velocity = (feet - self.feet) / now.seconds;
            self.last_step = Some((feet, now.seconds));
        }
        feet
    }

    fn cross(&mut self, now: &Situation) -> Vec3 {
        self.wanted = Vec2::ZERO;
        let Some(crossing) = self.crossing.as_mut().filter(|crossing| !crossing.handed_over) else {
            return self.feet;
        };
        let feet = crossing.advance(self.feet, now.gait.speed * now.seconds);
        if feet == crossing.to {
            self.finish_link();
        }
        feet
    }

    fn walk<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>, crowd: &Crowd) -> Vec3 {
        let (view, gait) = (&now.view, &now.gait);
        self.wanted = self.wanted_velocity(now, here);
        let neighbors = self.member.and_then(|own| Neighbors::of(crowd, own));
        self.mingle(now, neighbors.as_ref());
        let avoiding = neighbors.map(|near| near.avoid(self.wanted, gait.speed, now.seconds));
        let end = match avoiding.filter(|chosen| chosen.distance_squared(self.wanted) > 1e-4) {
            Some(chosen) => {
                let fastest = self.velocity.xz().length() + gait.acceleration * now.seconds;
                self.strayed = true;
                view.slide(here, view.in_units(chosen.clamp_length_max(fastest) * now.seconds))
            }
            None if self.wanted == Vec2::ZERO => return self.feet,
            None => self.follow_route(now, here, self.wanted.length() * now.seconds),
        };
        // Feet that are beside tested space walk back into it, and do not jump.
        let (start, end) = (view.position(here), view.position(end));
        if start.xz().distance_squared(self.feet.xz()) < 1e-4 {
            return end;
        }
        let way = (end - self.feet).xz().clamp_length_max(gait.speed * now.seconds);
        (self.feet + Vec3::new(way.x, 0.0, way.y)).with_y(end.y)
    }

    fn wanted_velocity<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>) -> Vec2 {
        let (Intent::Follow(metres), Some(route)) = (self.intent, &mut self.planner.route) else {
            return Vec2::ZERO;
        };
        let way_to = |point: Vec3| now.view.in_metres(now.view.delta_to(here, point));
        while way_to(route.corner()).length_squared() < 1e-6
            && route.corner_after().is_some_and(|after| after.link.is_none())
        {
            route.pass_corner();
        }
        let way = way_to(route.corner());
        let heading = way.normalize_or_zero();
        // A turn costs speed: half of it at a right angle, and all of it in turning back.
        let kept = (self.wanted.length() + self.wanted.dot(heading)) / 2.0;
        let stop_in = match route.corner_after() {
            Some(after) if after.link.is_none() => metres,
            _ => metres.min(way.length()),
        };
        let speed = (kept + now.gait.acceleration * now.seconds)
            .min(now.gait.speed)
            .min((2.0 * now.gait.acceleration * metres).sqrt())
            .min(stop_in / now.seconds);
        heading * speed
    }

    /// Goes `metres` along the route, round as many corners as that takes.
    fn follow_route<'g>(
        &mut self,
        now: &Situation<'g>,
        mut at: CellPoint<'g>,
        mut metres: f32,
    ) -> CellPoint<'g> {
        let (view, Some(route)) = (&now.view, &mut self.planner.route) else { return at };
        loop {
            let whole = view.delta_to(at, route.corner());
            let way = view.in_metres(whole);
            let spare = metres - way.length();
            let delta =
                if spare >= 0.0 { whole } else { view.in_units(way.clamp_length_max(metres)) };
            let aim = at.fixed() + delta;
            at = view.slide(at, delta);
            if view.in_metres(aim - at.fixed()).length() > view.cell_size / 16.0 {
                self.strayed = true;
                return at;
            }
            if spare < 0.0 || route.corner_after().is_none_or(|after| after.link.is_some()) {
                return at;
            }
            route.pass_corner();
            metres = spare;
        }
    }

    /// Notes who is near, and comes to rest if those who share its goal have filled the way to it.
    fn mingle(&mut self, now: &Situation, neighbors: Option<&Neighbors>) {
        let size = now.body_size();
        self.is_hemmed_in = neighbors.is_some_and(|near| near.least_gap() < size);
        let has_given_up = self.progress.is_crawling() || self.announced.is_some();
        let gap = if self.settled > 0.0 { 2.0 * size } else { size / 2.0 };
        let settles = (self.settled > 0.0 || has_given_up)
            && (neighbors.zip(self.resting_place()))
                .is_some_and(|(near, goal)| near.has_one_settled_before(goal, gap));
        self.settled = if settles { LINGER } else { (self.settled - now.seconds).max(0.0) };
    }
}
