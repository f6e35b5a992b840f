//! What a walker does while it is off the grid.

use glam::{Vec3, Vec3Swizzles};

use super::{
    escape::Terrain,
    foothold::{CLEAR_SHARE, Foothold},
    navigator::{Ground, Intent, Navigator},
    situation::Situation,
    state::Input,
};
use crate::graph::view::GraphView;

/// Seconds with no floor in reach after which a walker is stuck, and between looks for one.
const PATIENCE: f32 = 1.0;
/// Seconds for which a body that was seen to fall is left to fall on.
const FALLING: f32 = 0.1;
/// Metres from the end of the way at which it is back on the grid.
const NEAR_ENOUGH: f32 = 0.03;
/// How many snap distances away a walker that the game has put down looks for a floor.
const SNAPS: [f32; 2] = [1.0, 4.0];

#[derive(Clone, Debug, Default)]
pub struct Recovery {
    /// Whether the grid changed under it. Otherwise the game moved it, and may have meant to.
    is_uprooted: bool,
    /// The walkable point from which it was pushed.
    came_from: Option<Vec3>,
    /// The points to go by, last first.
    pub way: Vec<Vec3>,
    /// Whether it is inside a collider.
    pub is_covered: bool,
    is_unloaded: bool,
    /// Where its latest way ended. That may lead through a tile that has no floor to walk on.
    exit: Option<Vec3>,
    /// The metres that it fell in the latest frame, and the seconds for which it counts as falling.
    pub fell: f32,
    falling_for: f32,
    /// Seconds since it found that there was no way.
    lost_for: f32,
    /// The revision and the feet of the latest search, and the seconds since.
    searched: Option<(u64, Vec3, f32)>,
}

impl Recovery {
    pub fn uprooted() -> Box<Self> {
        Box::new(Self { is_uprooted: true, ..Self::default() })
    }

    pub fn pushed(came_from: Option<Vec3>) -> Box<Self> {
        Box::new(Self { came_from, ..Self::default() })
    }

    /// The ground, now that the grid has changed or the body is not where it was `meant` to be.
    pub fn moved(mut self: Box<Self>, view: &GraphView, meant: Vec3, feet: Vec3) -> Ground {
        let is_astray = meant.xz().distance(feet.xz()) > CLEAR_SHARE * view.profile().radius;
        let is_in_air = || Terrain::around(view, feet).landing(view.profile().step).is_none();
        if feet.y < meant.y - 1e-4 && is_in_air() {
            (self.fell, self.falling_for, self.searched) = (meant.y - feet.y, FALLING, None);
            self.way.clear();
        } else if is_astray || self.way.first().is_some_and(|end| view.locate(*end).is_none()) {
            (self.way, self.searched) = (Vec::new(), None);
        }
        // What drove it off may have gone.
        if self.is_uprooted && view.locate(feet).is_some() {
            self.way.clear();
        }
        // A body that is partly under a crate has a floor beside it, and has yet to step there.
        let is_out = |at: &_| {
            !self.is_uprooted || view.position(*at).xz().distance(feet.xz()) <= NEAR_ENOUGH
        };
        match self.way.is_empty().then(|| view.footing(feet)).flatten().filter(is_out) {
            Some(at) => Ground::On(Foothold::at(view, at)),
            None => Ground::Off(self),
        }
    }

    fn search(&mut self, now: &Situation, feet: Vec3) {
        let (view, terrain) = (&now.view, Terrain::around(&now.view, feet));
        let (body, snap) = (view.profile(), &view.grid.settings.search);
        self.searched = Some((view.revision(), feet, 0.0));
        self.is_covered = terrain.is_covered() || self.is_uprooted && terrain.is_touched();
        let has_exit = self.exit.is_some_and(|exit| terrain.has_tile_at(exit));
        self.is_unloaded = self.is_uprooted && !has_exit && terrain.is_unloaded();
        if self.is_unloaded {
            return;
        }
        let standing = terrain.landing(body.step + 0.01);
        let is_level = |point: &Vec3| (point.y - feet.y).abs() <= 2.0 * body.step + 0.01;
        let back = self.came_from.filter(|point| is_level(point) && view.locate(*point).is_some());
        // Lower down, a step that it was over may press on it. It must not drop into anything, though.
        let way_out = |start: Vec3| match start == feet {
            true => terrain.way_out(start),
            false => Some(Terrain::around(view, start))
                .filter(|lower| lower.is_covered_only_as(&terrain))?
                .way_out(start),
        };
        let walk_from = |start: Vec3| way_out(start).map(|way| [way, vec![start]].concat());
        let drop = || walk_from(terrain.landing(SNAPS[1] * snap.snap_vertical)?);
        let nearest = || {
            SNAPS.into_iter().find_map(|times| {
                let aside = (snap.snap_horizontal.max(2.0 * now.body_size()) * times)
                    .min(256.0 * view.cell_size);
                Some(vec![view.position(view.snap_within(
                    feet,
                    aside,
                    snap.snap_vertical * times,
                    true,
                )?)])
            })
        };
        let way = match (standing, back) {
            // Pushed into a wall, the nearest way out may be on its far side.
            (_, Some(back)) if self.is_covered => Some(vec![back]),
            (Some(start), _) => way_out(start).or(back.map(|back| vec![back])),
            // In a tile map, a wall has no floor under it.
            (None, _) if self.is_uprooted && view.grid.geometry.is_none() => terrain.way_out(feet),
            (None, _) => drop().or(back.map(|back| vec![back])),
        };
        let was_placed = !self.is_uprooted && self.came_from.is_none();
        self.way = way.or_else(|| was_placed.then(nearest).flatten()).unwrap_or_default();
        self.exit = self.way.first().copied().or(self.exit);
    }

    /// Where a body is after going `metres` along the way.
    pub fn advance(&mut self, mut feet: Vec3, mut metres: f32, step: f32) -> Vec3 {
        while let Some(&next) = self.way.last() {
            let distance = feet.distance(next);
            feet = feet.move_towards(next, metres);
            // A physical body may rest on an edge a step over the ground, and get no lower.
            let is_over =
                feet.xz().distance(next.xz()) <= NEAR_ENOUGH / 3.0 && feet.y - next.y <= step;
            if distance > metres && !is_over {
                break;
            }
            self.way.pop();
            metres = (metres - distance).max(0.0);
        }
        feet
    }
}

impl Navigator {
    pub fn recover(&mut self, now: &Situation, has_goal: bool) {
        let (feet, Ground::Off(recovery)) = (self.feet, &mut self.ground) else { return };
        recovery.falling_for = (recovery.falling_for - now.seconds).max(0.0);
        if recovery.falling_for > 0.0 {
            recovery.lost_for += now.seconds;
            let is_lost = recovery.lost_for > 3.0 * PATIENCE;
            (self.intent, self.corridor) = (Intent::Recover, None);
            self.planner.ask_again();
            self.feed(Input::OutOfRange);
            return self.feed(if is_lost { Input::NoProgress } else { Input::NoWayYet });
        }
        recovery.fell = 0.0;
        if !has_goal && !recovery.is_uprooted {
            return;
        }
        recovery.searched.iter_mut().for_each(|searched| searched.2 += now.seconds);
        let is_current = recovery.searched.is_some_and(|(revision, from, age)| {
            (revision == now.view.revision() || age < PATIENCE / 4.0) && from.distance(feet) < 1.0
        });
        // A way that gets the body nowhere is looked for again.
        let is_futile = self.progress.stalled > PATIENCE
            && recovery.searched.is_some_and(|searched| searched.2 > 2.0 * PATIENCE);
        // So is an old way out from under something, since others may have kept it waiting while the level changed.
        let is_outdated = recovery.is_uprooted
            && (recovery.searched).is_some_and(|(revision, _, age)| {
                revision != now.view.revision() && age > PATIENCE
            });
        if is_futile || is_outdated || recovery.way.is_empty() && !is_current {
            recovery.search(now, feet);
        }
        let (has_way, is_unloaded) = (!recovery.way.is_empty(), recovery.is_unloaded);
        recovery.lost_for = if has_way { 0.0 } else { recovery.lost_for + now.seconds };
        // The ground under it may be about to be scanned.
        let is_lost = recovery.lost_for > PATIENCE && !is_unloaded;
        (self.intent, self.has_strayed) = (Intent::Recover, true);
        self.feed(Input::OutOfRange);
        if has_way {
            self.feed(Input::Way);
            self.judge_progress(now, 0.0);
        } else {
            self.feed(if is_lost { Input::NoProgress } else { Input::NoWayYet });
        }
    }
}
