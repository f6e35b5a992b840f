//! Frees a body that is to back out, and is hooked between others and the notches of a wall.
//!
//! A way from cell to cell is too coarse for that, so it searches the room around it in steps of a few
//! centimetres. If that has no way out, it cuts across the notches, as far as the real wall allows. Failing
//! that, it goes where it leaves the others room, and waits for them to try.

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::{neighbors::scatter, refuge::RefugeSearch};
use crate::{
    agent::{
        escape::Terrain,
        navigator::{ROUNDING, TICK},
    },
    graph::cell_point::CellPoint,
    lattice::direction::STEPS,
};

/// The steps that it searches each way, and their length in body sizes.
const STEPS_EACH_WAY: i32 = 14;
const STEP: f32 = 0.1;
const SIDE: usize = 2 * STEPS_EACH_WAY as usize + 1;
/// The body sizes along its heading at which it is out.
const OUT: f32 = 0.8;
/// The share of its speed that it takes.
const PACE: f32 = 0.4;
/// The radii of room that are all it looks for, and how much luck counts beside that.
const AMPLE: f32 = 0.5;
const LUCK: f32 = 0.3;
/// About the seconds for which it then waits.
const REST: f32 = 0.8;
/// The most seconds that it spends on the way.
const LONGEST: f32 = 3.0;

#[derive(Clone, Debug)]
pub struct Wriggle {
    /// Last point first.
    way: Vec<Vec2>,
    /// The metres between them.
    step: f32,
    seconds_left: f32,
    /// Whether the way leaves tested space.
    pub cuts_notches: bool,
    /// Whether it gets out, and does not just make room.
    pub leads_out: bool,
}

/// A place that the search has got to.
#[derive(Clone, Copy)]
struct Place<'g> {
    steps: IVec2,
    on_grid: CellPoint<'g>,
    point: Vec2,
    /// The index of the place before it.
    from: usize,
}

impl Wriggle {
    /// For one who is to get away along `heading`. `None` if it is best where it is.
    pub fn plan(search: &RefugeSearch, heading: Vec2) -> Option<Box<Self>> {
        let (me, size) = (search.near.me, search.now.body_size());
        let (view, step) = (&search.now.view, STEP * size);
        let start = view.position(search.here).xz();
        // It has to end in tested space, or it would go straight back there.
        let is_out = |place: &Place| {
            (place.point - start).dot(heading) > OUT * size
                && view.position(place.on_grid).xz().distance(place.point) < step / 4.0
        };
        let within = places_in_reach(search, start, is_out, |from, aim| {
            let on_grid = view.slide(from.on_grid, view.in_units(aim - from.point));
            Some((on_grid, view.position(on_grid).xz()))
                .filter(|to| to.1.distance(aim) < 0.9 * step)
        });
        let leads_out = |places: &Vec<Place>| places.last().is_some_and(is_out);
        let across = (!leads_out(&within)).then(|| {
            let terrain = Terrain::around(view, me.feet);
            places_in_reach(search, me.position(), is_out, |from, aim| {
                (room_at(search, aim) > -ROUNDING)
                    .then(|| Some((terrain.footing_beside(from.on_grid, aim)?, aim)))?
            })
        });
        let across = across.filter(leads_out);
        let (cuts_notches, places) = (across.is_some(), across.unwrap_or(within));
        let shift = |index: usize| places[index].point - places[0].point;
        let out = leads_out(&places).then(|| places.len() - 1);
        let luck = scatter(me.feet.x.to_bits() ^ me.rank.urgency.to_bits());
        let worth = |index: usize| {
            room_at(search, places[index].point).min(AMPLE * me.radius)
                + LUCK * shift(index).dot(luck)
        };
        let roomiest = || (0..places.len()).max_by(|a, b| worth(*a).total_cmp(&worth(*b)));
        let back = std::iter::successors(out.or_else(roomiest), |index| Some(places[*index].from));
        let way: Vec<Vec2> =
            back.take_while(|index| *index != 0).map(|index| places[index].point).collect();
        let speed = PACE * search.now.gait.speed;
        let rest = if out.is_some() { TICK } else { REST * (1.0 + luck.x / 2.0) };
        let seconds_left = rest + ((way.len() + 1) as f32 * 1.5 * step / speed).min(LONGEST);
        (!way.is_empty()).then(|| {
            Box::new(Self { way, step, seconds_left, cuts_notches, leads_out: out.is_some() })
        })
    }

    /// The velocity for a frame of so many `seconds`, unless it is over.
    pub fn velocity(&mut self, feet: Vec2, top_speed: f32, seconds: f32) -> Option<Vec2> {
        self.seconds_left -= seconds;
        while self.way.pop_if(|next| next.distance(feet) < self.step / 2.0).is_some() {}
        let way = self.way.last().map_or(Vec2::ZERO, |next| *next - feet);
        let is_on_way = way.length() < STEPS_EACH_WAY as f32 * self.step;
        (self.seconds_left > 0.0 && is_on_way)
            .then(|| (way / seconds).clamp_length_max(PACE * top_speed))
    }
}

/// The metres by which a point is further from all others than the walker has to be.
fn room_at(search: &RefugeSearch, point: Vec2) -> f32 {
    let me = search.near.me;
    let gaps = search.near.all().iter().map(|other| {
        point.distance(other.body.position()) - me.least_distance(other.body).min(other.distance)
    });
    gaps.fold(f32::MAX, f32::min)
}

/// Where the walker can get to from `start` while the others stay, nearest first, up to a place where it `is_out`.
/// `stride` says where a step from one place towards a point ends.
fn places_in_reach<'g>(
    search: &RefugeSearch<'_, 'g>,
    start: Vec2,
    is_out: impl Fn(&Place) -> bool,
    stride: impl Fn(&Place<'g>, Vec2) -> Option<(CellPoint<'g>, Vec2)>,
) -> Vec<Place<'g>> {
    let step = STEP * search.now.body_size();
    let mut places =
        vec![Place { steps: IVec2::ZERO, on_grid: search.here, point: start, from: 0 }];
    let (mut seen, mut next) = ([[false; SIDE]; SIDE], 0);
    seen[SIDE / 2][SIDE / 2] = true;
    while let Some(&place) = places.get(next) {
        let beside = STEPS.into_iter().map(|way| place.steps + way);
        for steps in beside.filter(|steps| steps.abs().max_element() <= STEPS_EACH_WAY) {
            let [x, z] = (steps + STEPS_EACH_WAY).as_usizevec2().to_array();
            if !seen[x][z]
                && let Some((on_grid, point)) = stride(&place, start + steps.as_vec2() * step)
                && room_at(search, point) > -ROUNDING
            {
                seen[x][z] = true;
                places.push(Place { steps, on_grid, point, from: next });
                if places.last().is_some_and(&is_out) {
                    return places;
                }
            }
        }
        next += 1;
    }
    places
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{ChangeLog, Crowd, Gait, Situation, crowd::neighbors::Neighbors, fixtures::*};

    /// The track of a body that wriggles east from the origin, among others at these places.
    fn track_among(others: &[Vec2]) -> Vec<Vec2> {
        let (grid, changes) = (field(9, 9, |_, _| '.'), ChangeLog::default());
        let now = Situation::new(grid.default_view(), &changes, Gait::default(), 0.02);
        let (mut crowd, start) = (Crowd::default(), at(4, 4));
        for place in [Vec2::ZERO].iter().chain(others) {
            crowd.add_bystander(start + place.extend(0.0).xzy(), Vec3::ZERO, 0.4, 1.8);
        }
        crowd.sort();
        let mut near = Neighbors::none(&crowd, &crowd.members[0]);
        near.find(0, false, 3.0);
        let search = RefugeSearch { now: &now, here: center(&grid, 4, 4), near: &near };
        let (mut wriggle, mut track) = (Wriggle::plan(&search, Vec2::X).unwrap(), vec![Vec2::ZERO]);
        while let Some(&feet) = track.last()
            && let Some(velocity) = wriggle.velocity(start.xz() + feet, 3.0, 0.02)
        {
            track.push(feet + velocity * 0.02);
        }
        let gaps = track.iter().flat_map(|feet| others.iter().map(|other| other.distance(*feet)));
        assert!(gaps.fold(9.0, f32::min) > 0.72, "{track:?}");
        track
    }

    #[test]
    fn it_finds_a_way_out_round_one_who_bars_the_straight_way() {
        let track = track_among(&[Vec2::new(0.7, 0.25), Vec2::new(-0.1, 0.75)]);
        assert!(track[track.len() - 1].x > 0.3, "{track:?}");
    }

    #[test]
    fn with_no_way_out_it_leaves_the_others_room() {
        let ring = (0..6).map(|nth| Vec2::from_angle(nth as f32 * 1.047) * 0.95 - Vec2::X * 0.2);
        let track = track_among(&Vec::from_iter(ring));
        assert!(track[track.len() - 1].distance(Vec2::NEG_X * 0.2) < 0.1, "{track:?}");
    }
}
