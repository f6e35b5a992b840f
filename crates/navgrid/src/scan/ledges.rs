//! Finds where a body can leave a tile's floors through the air.
//!
//! Only ways that lead down or are level are looked for. A climb is a drop taken backwards.

use std::{f32::consts::FRAC_PI_4, sync::Arc};

use glam::{IVec2, Vec2};
use smallvec::{SmallVec, smallvec};

use super::{
    geometry::{Geometry, Neighborhood},
    leap::{Lane, Leap},
    surroundings::{Spot, Surroundings},
};
use crate::{
    floors::layers::{Floors, pass},
    lattice::{
        bits::{bits_of, row_bits},
        bounds::Bounds,
        coords::{ROW, TILE_BITS, layer_of, local_of},
        direction::{STEPS, STRAIGHT_MOVES, direction_of, directions_in},
        rect::CellRect,
        tile_table::TileTable,
    },
    settings::{grid::GridSettings, profile::Profile},
    trig,
};

/// The most cells that a walk may go out of its way, and still make a link needless.
const MOST_DETOUR: i32 = 12;
/// Of the 20 cells round a floor, so many are lacking at a corner that juts out.
const AT_A_CORNER: usize = 12;
/// Of the 28 cells that lie four from a floor, at most so many are ground at the end of a walkway.
const ON_A_WALKWAY: usize = 6;
/// A level way is found from both ends, and kept from the one that looks this way. Few ledges are
/// square to it.
const ONWARD: Vec2 = Vec2::new(0.924, 0.383);

/// The most cells between the ends of a profile's links.
fn longest(body: &Profile, cell_size: f32) -> i32 {
    ((4.0 * body.radius + body.widest_leap()) / cell_size) as i32 + 10
}

/// The columns each way that a tile's links depend on, if any profile has links found for it.
pub fn leap_margin(settings: &GridSettings) -> Option<i32> {
    let leaping = settings.profiles.iter().filter(|body| body.leaps());
    let longest = leaping.map(|body| longest(body, settings.cell_size)).max()?;
    Some(longest + MOST_DETOUR.max(settings.rim()) + 2)
}

fn is_rim(passes: u8) -> bool {
    passes & (pass::WALKABLE | pass::NUDGED) == pass::WALKABLE
        && passes & STRAIGHT_MOVES != STRAIGHT_MOVES
}

/// A floor at the edge of the walkable ground, and the way off it.
struct Brink {
    spot: Spot,
    heading: Vec2,
    is_corner: bool,
}

struct Ledges<'a> {
    around: Surroundings<'a>,
    body: &'a Profile,
    cell_size: f32,
}

/// The lanes that start in one tile, for one profile.
pub fn find_lanes(
    geometry: &dyn Geometry,
    settings: &GridSettings,
    floors: &TileTable<Arc<Floors>>,
    tile: IVec2,
    profile: usize,
) -> Vec<Lane> {
    let (Some(own), Some(margin)) = (floors.get(tile), leap_margin(settings)) else {
        return Vec::new();
    };
    let (body, cell_size) = (&settings.profiles[profile], settings.cell_size);
    if !own.passes(profile).values().iter().copied().any(is_rim) {
        return Vec::new();
    }
    let around = Surroundings::new(floors, tile, margin, settings, profile);
    let ledges = Ledges { around, body, cell_size };
    let brinks = ledges.brinks(own, tile);
    let leaps = Vec::from_iter(brinks.iter().flat_map(|brink| ledges.leaps_from(brink)));
    // Most lead through walls. Unless one does not, the shapes round them are not worth gathering.
    let first = leaps.iter().position(|leap| leap.opening(geometry, body, cell_size).is_some());
    let leaps = &leaps[first.unwrap_or(leaps.len())..];
    let ends = leaps.iter().flat_map(|leap| [leap.from, leap.to].map(|end| end.feet(cell_size)));
    let Some(mut bounds) = Bounds::of_points(ends) else { return Vec::new() };
    bounds.max.y += body.height + body.climb + 2.0;
    let neighborhood = Neighborhood { bounds: bounds.grown(cell_size), reach: body.radius + 0.6 };
    let narrowed = geometry.narrowed(&neighborhood);
    let geometry = narrowed.as_deref().unwrap_or(geometry);

    let (mut lanes, mut settled) = (Vec::new(), Vec::<Leap>::new());
    for &leap in leaps {
        if settled.iter().rev().any(|other| ledges.is_beside(&leap, other)) {
            continue;
        }
        let Some(open) = leap.opening(geometry, body, cell_size) else { continue };
        let mut tries = std::iter::successors(Some(leap), |leap| ledges.further_out(leap)).take(3);
        let Some((leap, lane)) =
            tries.find_map(|leap| Some((leap, leap.lane(geometry, body, cell_size, open)?)))
        else {
            continue;
        };
        let detour = (lane.arc.from.distance(lane.arc.to) + Lane::EFFORT) / (2.0 * cell_size);
        let is_needless =
            ledges.around.is_short_walk(leap.from, leap.to, MOST_DETOUR.min(detour as i32));
        lanes.extend((!is_needless).then_some(lane));
        settled.push(leap);
    }
    lanes
}

impl Ledges<'_> {
    /// Corners come last, so that the sides get lanes that are square to them.
    fn brinks(&self, own: &Floors, tile: IVec2) -> Vec<Brink> {
        let mut brinks = Vec::new();
        // The passes of the last floor in each column, if that was taken.
        let mut taken = [0; ROW];
        for (row, passes) in self.around.passes.iter().enumerate() {
            let above = std::mem::replace(&mut taken, [0; ROW]);
            for x in bits_of(row_bits(|x| is_rim(passes[x]))) {
                let passes = passes[x];
                // Along a straight edge, every other floor will do.
                if row % ROW > 0 && above[x] == passes || x > 0 && taken[x - 1] == passes {
                    continue;
                }
                taken[x] = passes;
                let node = (row * ROW + x) as u32;
                let (column, layer) = ((tile << TILE_BITS) + local_of(node), layer_of(node));
                let spot = Spot { column, layer, height: own.heights.get(node), passes };
                let (headings, is_corner) = self.ways_off(spot);
                brinks.extend(headings.into_iter().map(|heading| Brink {
                    spot,
                    heading,
                    is_corner,
                }));
            }
        }
        brinks.sort_by_key(|brink| brink.is_corner);
        brinks
    }

    fn ways_off(&self, spot: Spot) -> (SmallVec<[Vec2; 4]>, bool) {
        let is_ground = |other: Spot| (other.height - spot.height).abs() <= self.around.rise;
        let lacking = CellRect::single(IVec2::ZERO).grown(2).cells().filter(|offset| {
            offset.length_squared() < 8
                && self.around.highest(spot.column + *offset, is_ground).is_none()
        });
        let (sum, count) =
            lacking.fold((IVec2::ZERO, 0), |(sum, count), offset| (sum + offset, count + 1));
        let (outward, strength) = sum.as_vec2().normalize_and_length();
        let is_strip = strength < 5.0;
        if !is_strip && count < AT_A_CORNER {
            return (smallvec![outward], false);
        }
        // The end of a walkway is all corners, and its way on shows only from further off.
        let ring = CellRect::single(IVec2::ZERO)
            .grown(4)
            .cells()
            .filter(|offset| (16..=20).contains(&offset.length_squared()));
        let ground =
            ring.filter(|offset| self.around.highest(spot.column + *offset, is_ground).is_some());
        let (behind, width) =
            ground.fold((IVec2::ZERO, 0), |(sum, count), offset| (sum + offset, count + 1));
        let turns: &[f32] = if width <= ON_A_WALKWAY { &[0.0, -0.17, 0.17] } else { &[0.0] };
        let ahead = (-behind.as_vec2()).try_normalize();
        let along = turns.iter().filter_map(|turn| Some(trig::unit_at(*turn).rotate(ahead?)));
        let open = directions_in(!spot.passes & STRAIGHT_MOVES)
            .map(|direction| STEPS[direction].as_vec2());
        let sides = [-FRAC_PI_4, FRAC_PI_4].map(|turn| trig::unit_at(turn).rotate(outward));
        let mut headings = SmallVec::<[Vec2; 4]>::new();
        for heading in sides.into_iter().filter(|_| !is_strip).chain(along).chain(open) {
            if headings.iter().all(|known| known.dot(heading) < 0.995) {
                headings.push(heading);
            }
        }
        (headings, true)
    }

    /// The first landing off a brink, and each later one that is higher, as a roof is beyond an alley.
    fn leaps_from(&self, &Brink { spot, heading, .. }: &Brink) -> SmallVec<[Leap; 2]> {
        let (body, cell_size) = (self.body, self.cell_size);
        let stride = heading / heading.abs().max_element();
        let (metres, rise) = (stride.length() * cell_size, body.step + 1e-3);
        let (mut leaps, mut last) = (SmallVec::<[Leap; 2]>::new(), Some(spot));
        let furthest = 2.0 * body.radius + body.widest_leap() + 3.0 * metres;
        let mut is_landing = false;
        for nth in 1..=(furthest / metres) as i32 {
            let column = spot.column + (stride * nth as f32).round().as_ivec2();
            let ground = self.around.below(column, spot.height + rise);
            let goes_on = std::mem::replace(&mut last, ground)
                .zip(ground)
                .is_some_and(|(a, b)| (a.height - b.height).abs() <= rise);
            let Some(landing) = ground.filter(|ground| ground.is_roomy()) else { continue };
            let (fall, out) = (spot.height - landing.height, nth as f32 * metres);
            if out < 2.0 * body.radius - metres / 2.0 {
                // The floor that the brink overhangs, or its own.
                match goes_on && fall <= rise && nth > 1 {
                    true => break,
                    false => continue,
                }
            }
            let is_level = fall <= rise;
            match leaps.last_mut() {
                // It must come down clear of the edge, which may overhang this floor too.
                Some(leap) if goes_on && is_landing => {
                    if out <= 2.0 * body.radius + 1.5 * metres {
                        leap.to = landing;
                    }
                }
                Some(leap) if landing.height <= self.inward(leap.to, heading).height + rise => {
                    is_landing = false
                }
                _ => {
                    is_landing = if is_level {
                        heading.dot(ONWARD) > -0.2
                    } else {
                        fall <= body.deepest_fall() + 0.01
                    };

                    let banks = [spot, landing].map(|bank| bank.feet(cell_size));
                    leaps.extend(is_landing.then_some(Leap {
                        from: spot,
                        to: landing,
                        heading,
                        banks,
                    }));
                }
            }
            if is_level {
                break;
            }
        }
        for Leap { from, to, .. } in &mut leaps {
            (*from, *to) = (self.inward(*from, -heading), self.inward(*to, heading));
        }
        leaps
    }

    /// The same way down with a further landing, for when the body would touch the ledge.
    fn further_out(&self, leap: &Leap) -> Option<Leap> {
        let cells = (0.6 * self.body.radius / self.cell_size).ceil().max(1.0) as u32;
        let to = (0..cells).fold(leap.to, |to, _| self.inward(to, leap.heading));
        (to != leap.to && leap.from.height - to.height > self.body.step)
            .then_some(Leap { to, ..*leap })
    }

    /// A floor further from the edge, if there is one.
    fn inward(&self, spot: Spot, way: Vec2) -> Spot {
        let along = |spot: Spot, axis: IVec2| {
            let next = (axis != IVec2::ZERO).then(|| self.around.step(spot, direction_of(axis)));
            next.flatten().filter(|next| next.is_roomy()).unwrap_or(spot)
        };
        let step = way.round().as_ivec2();
        along(along(spot, step.with_y(0)), step.with_x(0))
    }

    /// Whether two bodies could not take these two ways abreast.
    fn is_beside(&self, one: &Leap, other: &Leap) -> bool {
        let cells = self.body.lane_width() / self.cell_size;
        let is_near =
            |a: Spot, b: Spot| ((a.column - b.column).length_squared() as f32) < cells * cells;
        let is_level = |a: Spot, b: Spot| {
            (a.height - b.height).abs() <= self.body.step + self.body.lane_width() / 2.0
        };
        (is_near(one.from, other.from) || is_near(one.to, other.to))
            && one.heading.dot(other.heading) > 0.5
            && is_level(one.from, other.from)
            && is_level(one.to, other.to)
    }
}
