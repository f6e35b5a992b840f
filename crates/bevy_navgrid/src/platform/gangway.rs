//! Finds where a body can step from one grid to another.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use navgrid::{Grid, GridView, RegionId};

use super::deck::{Brink, Deck, spacing, spread};

/// The widest gap that is stepped over, in metres.
const MOST_GAP: f32 = 0.3;
/// Metres beyond its floor that a deck's walls may take up.
pub const WALL: f32 = 0.3;
/// Metres between two looks at the ground under a lane.
const SAMPLE: f32 = 0.04;
/// Metres of walking from a gangway within which a queue stands.
const QUEUE_REACH: f32 = 9.0;

/// Indexes the pairs below. Each of a pair is in the coordinates of its own side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Deck,
    Shore,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Deck { Self::Shore } else { Self::Deck }
    }

    pub fn of<T>(self, pair: [T; 2]) -> T {
        let [deck, shore] = pair;
        if self == Self::Deck { deck } else { shore }
    }
}

/// A straight way for one body, from walkable ground to walkable ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    pub ends: [Vec3; 2],
    /// The point at which the one ground gives way to the other, at the height of each.
    pub sills: [Vec3; 2],
}

/// The lanes that join one region of a deck to one of a shore, for one body.
#[derive(Debug)]
pub struct Gangway {
    pub profiles: [String; 2],
    pub lanes: Vec<Lane>,
    pub berths: Arc<[Vec3]>,
    regions: [RegionId; 2],
    /// As it was surveyed, so that the queue is the same whenever that is first needed.
    shore: Grid,
    queue: OnceLock<Vec<Vec3>>,
}

impl Lane {
    /// Whether its sills still meet, with the deck at this pose on the shore.
    pub fn holds(&self, pose: Isometry3d, step: f32) -> bool {
        let apart = pose * self.sills[0] - self.sills[1];
        apart.xz().length() <= MOST_GAP && apart.y.abs() <= step + 0.05
    }

    fn find(brink: &Brink, [deck, shore]: &[GridView; 2], pose: Isometry3d) -> Option<Self> {
        let (body, cell) = (shore.profile(), shore.cell_size().max(deck.cell_size()));
        let (start, heading) = (pose * brink.position, pose.rotation * brink.outward);
        let (least, most) =
            (body.radius + cell / 2.0, 2.0 * body.radius + 2.5 * cell + WALL + MOST_GAP);
        let tries = (0..=((most - least) / (cell / 2.0)) as u32)
            .map(|nth| start + heading * (least + nth as f32 * cell / 2.0));
        let rise = 2.0 * body.step;
        let mut floors = tries.filter_map(|point| {
            Some(
                point.with_y(
                    shore
                        .ground_height_below(point + Vec3::Y * body.step)
                        .filter(|floor| point.y - floor <= rise)?,
                ),
            )
        });
        // The second is clear of the very edge of walkable ground.
        let end = floors.by_ref().take(2).last()?;
        let end = shore.nearest_point(end).filter(|near| near.distance(end) < cell)?;

        let back = pose.inverse();
        let count = (start.xz().distance(end.xz()) / SAMPLE).ceil().max(1.0) as u32;
        let along =
            |nth: u32, height: f32| start.lerp(end, nth as f32 / count as f32).with_y(height);
        let (mut height, mut last_aboard) = (start.y, 0);
        while last_aboard < count
            && let point = back * along(last_aboard + 1, height)
            && let Some(floor) = deck.surface_near(point)
        {
            (height, last_aboard) = ((pose * point.with_y(floor)).y, last_aboard + 1);
        }
        let widest = (last_aboard + 1 + (MOST_GAP / SAMPLE) as u32).min(count);
        let (first_ashore, landing) = (last_aboard + 1..=widest)
            .find_map(|nth| Some((nth, shore.surface_near(along(nth, height))?)))?;
        (first_ashore..=count)
            .try_fold(landing, |height, nth| shore.surface_near(along(nth, height)))
            .filter(|last| (last - end.y).abs() < 0.1)?;

        let sill = along(last_aboard, height).midpoint(along(first_ashore, height));
        let over = sill.with_y(height.max(landing));
        let is_clear = [[start, over], [over, end]].iter().all(|&[from, to]| {
            shore.is_way_clear(from, to) && deck.is_way_clear(back * from, back * to)
        });
        is_clear.then(|| Self {
            ends: [brink.position, end],
            sills: [back * sill, sill.with_y(landing)],
        })
    }
}

type Run<'d> = Vec<(&'d Brink, Lane)>;

/// Lanes that lie side by side.
fn runs<'d>(lanes: impl Iterator<Item = (&'d Brink, Lane)>, cell_size: f32) -> Vec<Run<'d>> {
    let mut runs = Vec::<Run>::new();
    for (brink, lane) in lanes {
        let is_beside = |(last, _): &(&Brink, Lane)| {
            (last.outward, last.region) == (brink.outward, brink.region)
                && last.position.distance(brink.position) < 2.0 * cell_size
        };
        match runs.iter_mut().find(|run| run.last().is_some_and(is_beside)) {
            Some(run) => run.push((brink, lane)),
            None => runs.push(vec![(brink, lane)]),
        }
    }
    runs
}

/// As many as fit abreast, spread evenly. So the one lane of a door runs down its middle.
fn thinned<'d>(run: &Run<'d>, apart: f32) -> impl Iterator<Item = (&'d Brink, Lane)> {
    let last = run.len() - 1;
    let gaps = ((run[0].0.position.distance(run[last].0.position) / apart) as usize).min(last);
    (0..=gaps).map(move |nth| {
        let at = if gaps == 0 { last as f32 / 2.0 } else { (nth * last) as f32 / gaps as f32 };
        let [(brink, near), (_, far)] = [at.floor(), at.ceil()].map(|index| run[index as usize]);
        let between = |near: [Vec3; 2], far: [Vec3; 2]| {
            [0, 1].map(|side| near[side].lerp(far[side], at.fract()))
        };
        // Ashore, only the cells that were found are known to be walkable.
        (
            brink,
            Lane {
                ends: [between(near.ends, far.ends)[0], near.ends[1]],
                sills: between(near.sills, far.sills),
            },
        )
    })
}

impl Gangway {
    /// All of them, with the deck at this pose on the shore.
    pub fn find(deck: &Deck, shore: &Grid, views: [GridView; 2], pose: Isometry3d) -> Vec<Self> {
        let (mut found, apart) = (Vec::<Self>::new(), spacing(views[0].profile()));
        if (pose.rotation * Vec3::Y).y < views[1].profile().slope.to_radians().cos() {
            return found;
        }
        let lanes =
            deck.brinks.iter().filter_map(|brink| Some((brink, Lane::find(brink, &views, pose)?)));
        for (brink, lane) in
            runs(lanes, views[0].cell_size()).iter().flat_map(|run| thinned(run, apart))
        {
            let Some(ashore) =
                views[1].cell_at(lane.ends[1]).and_then(|cell| views[1].cell_info(cell))
            else {
                continue;
            };
            let regions = [brink.region, ashore.region];
            match found.iter_mut().find(|gangway| gangway.regions == regions) {
                Some(gangway) => gangway.lanes.push(lane),
                None => found.push(Self {
                    profiles: views.map(|view| view.profile().name.clone()),
                    lanes: vec![lane],
                    berths: deck.berths.get(&brink.region).cloned().unwrap_or_default(),
                    regions,
                    shore: shore.clone(),
                    queue: OnceLock::new(),
                }),
            }
        }

        found
    }

    pub fn middle(&self) -> Lane {
        self.lanes[self.lanes.len() / 2]
    }

    pub fn nearest(&self, side: Side, point: Vec3) -> Lane {
        let distance = |lane: &&Lane| side.of(lane.ends).distance_squared(point);
        self.lanes
            .iter()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .copied()
            .unwrap_or(self.middle())
    }

    /// Whether one can walk from this to another of the same deck.
    pub fn shares_deck_with(&self, other: &Self) -> bool {
        (&self.profiles, self.regions[0]) == (&other.profiles, other.regions[0])
    }

    /// Places to wait ashore, from the front. They leave room for those who come off.
    pub fn queue(&self) -> &[Vec3] {
        self.queue.get_or_init(|| {
            self.shore.view(&self.profiles[1]).map_or(Vec::new(), |view| self.find_queue(&view))
        })
    }

    fn find_queue(&self, shore: &GridView) -> Vec<Vec3> {
        let (ends, apart): (Vec<Vec3>, _) =
            (self.lanes.iter().map(|lane| lane.ends[1]).collect(), spacing(shore.profile()));
        let Ok(field) = shore.distance_field(&ends, QUEUE_REACH) else { return Vec::new() };
        let middle = self.middle();
        let outward = (middle.ends[1] - middle.sills[1]).xz().normalize_or_zero();
        let is_in_aisle = |point: &Vec3| {
            let offset = (*point - middle.ends[1]).xz();
            offset.dot(outward) > 0.0 && offset.perp_dot(outward).abs() < 1.2 * apart
        };
        let is_joined =
            |cell| shore.cell_info(cell).is_some_and(|cell| cell.region == self.regions[1]);
        let spots = field
            .cells()
            .filter(|spot| spot.cost >= 1.2 * apart && is_joined(spot.cell))
            .map(|spot| spot.position);
        let (aisle, aside): (Vec<_>, Vec<_>) = spots.partition(is_in_aisle);
        spread(aside.into_iter().chain(aisle), 1.15 * apart)
    }
}
