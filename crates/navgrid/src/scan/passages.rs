//! Opens passages that are too narrow for the lattice, by nudging the cells along their middle.
//!
//! Sounding a cell takes dozens of probes, so cells beside a lone wall are first ruled out from
//! their neighbours. Every test depends on the geometry alone, and so not on the window.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    clearance::{Body, SNUG},
    filter::SpanFilter,
    geometry::BodyProbe,
    midline::Sounder,
    spans::SpanField,
};
use crate::{
    floors::nudge::Nudge,
    lattice::{
        bit_plane::BitPlane,
        direction::{Direction, opposite, turned},
        rect::CellRect,
    },
};

/// Cells from a centre to its corners, and a little more.
const HALF_DIAGONAL: f32 = 0.72;
/// With a radius of more cells than this, no point fits in a cell whose neighbour is in a wall.
const SHUT_BY_NEIGHBOR: f32 = 1.59;
/// Where the ground is looked at along an edge.
const SHARES: [f32; 4] = [0.25, 0.5, 0.75, 1.0];

/// Answers where the body fits, probing each span once at most.
struct Rooms<'a> {
    filter: &'a SpanFilter<'a>,
    body: &'a Body,
    ground: &'a mut SpanField,
    is_wide: bool,
}

impl Rooms<'_> {
    #[inline]
    fn beside(&self, index: Option<usize>, direction: Direction) -> Option<usize> {
        self.ground.next(index?, direction)
    }

    #[inline]
    fn is_shut(&self, index: usize) -> bool {
        self.is_wide && self.ground.joins.at_ledge.has(index)
    }

    fn probe(&self, index: usize, radius: f32) -> bool {
        let probe = self.body.standing.across(&[self.ground.feet(index)]);
        radius <= 0.0 || self.filter.geometry.obstruction(&BodyProbe { radius, ..probe }).is_none()
    }

    #[inline]
    fn fits(&mut self, index: Option<usize>) -> bool {
        let Some(index) = index else { return false };
        if !self.ground.fits.has(index) && !self.ground.misfits.has(index) {
            self.ground.note_fit(index, self.probe(index, self.body.standing.radius));
        }
        self.ground.fits.has(index)
    }

    /// The spans of `columns` that may be in a passage, as far as that shows without a probe.
    fn suspects(&self, columns: CellRect) -> BitPlane {
        let (ground, mut suspects) = (&*self.ground, self.ground.present_in(columns));
        for (word, bits) in suspects.0.iter_mut().enumerate().filter(|(_, bits)| **bits != 0) {
            let has_three_more = |axis: usize| {
                let (joined, stride) =
                    (&ground.joins.in_layer[axis], ground.strides()[axis] as isize);
                let goes_on = |from: isize, to: isize| {
                    joined.beside(word, from.min(to) * stride)
                        & ground.fits.beside(word, to * stride)
                };
                goes_on(0, 1) & goes_on(1, 2) & goes_on(2, 3)
                    | goes_on(0, -1) & goes_on(-1, -2) & goes_on(-2, -3)
            };
            let (refused, shut) = (
                ground.refused.word(word),
                if self.is_wide { ground.joins.at_ledge.word(word) } else { 0 },
            );
            *bits &= !ground.near_drop.word(word)
                & !(refused & shut)
                & (refused | !(has_three_more(0) & has_three_more(1)));
        }
        suspects
    }

    /// False if the body fits nowhere in the cell.
    fn may_fit(&self, index: usize) -> bool {
        let radius = self.body.standing.radius - HALF_DIAGONAL * self.filter.settings.cell_size;
        !self.is_shut(index) && self.probe(index, radius)
    }

    /// Whether, along some axis, the body fits no more than three centres in a row.
    #[inline]
    fn is_pinched(&mut self, index: usize) -> bool {
        (0..2).any(|axis| {
            let mut room = 2;
            [axis, opposite(axis)].into_iter().all(|direction| {
                let mut at = Some(index);
                for reach in 1..=3 {
                    at = self.beside(at, direction);
                    // The third may be in the outermost ring, where cracks are not known.
                    if reach == 3 && at.is_none_or(|at| self.ground.fills.has(at)) {
                        return false;
                    }
                    if !self.fits(at) {
                        return true;
                    }
                    if room == 0 {
                        return false;
                    }
                    room -= 1;
                }
                false
            })
        })
    }

    /// Whether a refused cell only borders roomy ground, so that no way needs it.
    fn is_fringe(&mut self, index: usize) -> bool {
        // The eight neighbours in turn, the straight ones at even places.
        let step = |rooms: &Self, from: Option<usize>, place: usize| {
            let (first, second) = (place / 2, turned(place / 2, 1));
            let round = |a, b| rooms.beside(rooms.beside(from, a), b);
            match place % 2 {
                0 => rooms.beside(from, first),
                _ => round(first, second).or_else(|| round(second, first)),
            }
        };
        let ring: [_; 8] = std::array::from_fn(|place| step(self, Some(index), place));
        let open = ring.map(|at| at.is_some_and(|at| !self.is_shut(at)) && self.fits(at));
        let (before, after) =
            (|place: usize| open[(place + 7) % 8], |place: usize| open[(place + 1) % 8]);
        let runs = (0..8).filter(|place| open[*place] && !before(*place)).count();
        runs == 1
            && (0..8).any(|place| {
                open[place]
                    && before(place)
                    && after(place)
                    && self.fits(step(self, ring[place], place))
            })
            && (0..8).step_by(2).all(|place| {
                open[place]
                    || before(place)
                    || after(place)
                    || ring[place].is_none_or(|at| !self.may_fit(at))
            })
    }
}

impl SpanFilter<'_> {
    /// Nudges the spans of `columns` that the middle of a narrow passage crosses.
    pub fn thread_passages(&self, body: &Body, ground: &mut SpanField, columns: CellRect) {
        let cells = self.profile.radius / self.settings.cell_size;
        if cells < HALF_DIAGONAL / 2.0 {
            return;
        }
        let mut rooms = Rooms { filter: self, body, ground, is_wide: cells > SHUT_BY_NEIGHBOR };
        for index in rooms.suspects(columns).places() {
            let is_worth_sounding = match rooms.ground.refused.has(index) {
                _ if rooms.ground.bridge_at(index).is_some() => false,
                false => rooms.is_pinched(index),
                true => !rooms.is_fringe(index) && rooms.may_fit(index),
            };
            if is_worth_sounding && let Some(nudge) = self.sound(rooms.ground, index) {
                rooms.ground.nudge(index, nudge);
            }
        }
    }

    fn sound(&self, ground: &SpanField, index: usize) -> Option<Nudge> {
        let (span, profile, cell_size) =
            (ground.span(index), self.profile, self.settings.cell_size);
        let cells = profile.radius / cell_size;
        // A cylinder, since a capsule would slip over low walls. It is lifted over rising ground.
        let rises = (0..4).filter_map(|direction| {
            Some(ground.heights[ground.next(index, direction)?] - span.height)
        });
        let lift = (rises.fold(0.0, f32::max) * (cells + 1.0)).min(profile.radius);
        let probe = BodyProbe::cylinder(
            Vec3::ZERO,
            profile.step + lift + 1e-3,
            profile.height - 1e-3,
            profile.radius * SNUG,
        );
        let center = ground.feet(index);
        let is_free = |feet: Vec3| self.geometry.obstruction(&probe.across(&[feet])).is_none();
        let at =
            |flat: Vec2| center + Vec3::new(flat.x, span.gradient.dot(flat), flat.y) * cell_size;
        let sounder = Sounder {
            fits: |flat| is_free(at(flat)),
            stride: (1.5 * cells).min(1.0),
            leeway: profile.leeway(cell_size) / cell_size,
        };
        // A cell that is open as it is moves only onto the middle of a straight passage.
        let place =
            if ground.refused.has(index) { sounder.best_place() } else { sounder.midline() }?;
        let expected = at(Nudge::new(place, 0.0).in_cells().xz());
        let ground =
            self.ground_at(expected.xz(), expected.y - profile.step, expected.y + profile.step)?;
        let rise = (ground.height - center.y) / cell_size;
        let nudge = Nudge::new(place, rise);
        (rise.abs() < 1.9 && is_free(center + nudge.in_cells() * cell_size)).then_some(nudge)
    }

    /// Whether the body, with its leeway, gets from one span to the next where either is nudged.
    pub fn fits_along_passage(&self, body: &Body, ground: &SpanField, ends: [usize; 2]) -> bool {
        let (cell_size, step) = (self.settings.cell_size, self.profile.step + 1e-3);
        let [from, to] = ends.map(|span| {
            ground.feet(span) + ground.nudge_at(span).unwrap_or_default().in_cells() * cell_size
        });
        let radius = body.moving.radius + self.profile.leeway(cell_size);
        let climb = |height: f32, share: f32| {
            let point = from.lerp(to, share);
            let ground = self.ground_at(point.xz(), point.y - step, point.y + step)?.height;
            ((ground - height).abs() <= step).then_some(ground)
        };
        self.geometry
            .obstruction(&BodyProbe { radius, ..body.moving.across(&[from, to]) })
            .is_none()
            && SHARES.into_iter().try_fold(from.y, climb).is_some()
    }
}
