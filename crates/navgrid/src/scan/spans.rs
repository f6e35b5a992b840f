//! The ground that one profile could stand on if it had no width, and how it joins up.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::{footing::Footing, geometry::ColliderId, refusal::Refusal};
use crate::{
    floors::{layers::pass, nudge::Nudge},
    lattice::{
        direction::{Direction, opposite, turned},
        rect::CellRect,
    },
    settings::area::Area,
};

pub const NO_SPAN: u32 = u32::MAX;

/// One floor of one column.
#[derive(Clone, Copy)]
pub struct Span {
    pub column: IVec2,
    pub height: f32,
    /// The rise for each metre along x and z.
    pub gradient: Vec2,
    pub area: Area,
    /// The axis along which this floor bridges a crack, if it is not real ground.
    pub bridges: Option<u8>,
    /// Whether its ray fell into a crack.
    pub is_fill: bool,
    /// The joined floor in each straight direction.
    pub next: [u32; 4],
    /// The ground towards +x and +z.
    pub footing: [Footing; 2],
    pub refusal: Option<Refusal>,
    pub culprit: Option<ColliderId>,
    /// How far the underside of a squat body is raised to clear the ground that it stands on.
    pub lift: f32,
    pub pass: u8,
    /// Whether the body's own probe fits at the centre, if that has been tried.
    pub fits: Option<bool>,
    /// Whether the body is known to fit all over the quad towards +x and +z.
    pub is_in_the_open: bool,
    pub is_near_drop: bool,
    pub nudge: Option<Nudge>,
}

impl Span {
    pub fn new(column: IVec2, height: f32, gradient: Vec2, area: Area) -> Self {
        Self {
            column,
            height,
            gradient,
            area,
            bridges: None,
            is_fill: false,
            next: [NO_SPAN; 4],
            footing: [Footing::Broken; 2],
            refusal: None,
            culprit: None,
            lift: 0.0,
            pass: 0,
            fits: None,
            is_in_the_open: false,
            is_near_drop: false,
            nudge: None,
        }
    }

    pub fn refuse(&mut self, refusal: Refusal, culprit: Option<ColliderId>) {
        if self.refusal.is_none() {
            (self.refusal, self.culprit) = (Some(refusal), culprit);
        }
    }
}

pub struct SpanField {
    pub cells: CellRect,
    pub starts: Vec<u32>,
    /// Column by column, lowest first.
    pub spans: Vec<Span>,
}

/// Of one column's `spans`, the nearest to `height` within `reach`, from a guess at its layer.
/// Columns side by side mostly have like storeys.
#[inline]
fn nearest_from(
    all: &[Span],
    spans: Range<usize>,
    layer: usize,
    height: f32,
    reach: f32,
) -> Option<usize> {
    let mut above = spans.end.min(spans.start + layer);
    while above > spans.start && all[above - 1].height >= height {
        above -= 1;
    }
    while above < spans.end && all[above].height < height {
        above += 1;
    }
    let (mut best, mut least) = (None, reach);
    let first = above.saturating_sub(1).max(spans.start);
    for (index, span) in (first..).zip(&all[first..spans.end.min(above + 1)]) {
        let gap = (span.height - height).abs();
        if gap <= least {
            (best, least) = (Some(index), gap);
        }
    }
    best
}

impl SpanField {
    /// `fill` adds a column's spans, lowest first.
    pub fn new(cells: CellRect, mut fill: impl FnMut(IVec2, &mut Vec<Span>)) -> Self {
        let count = cells.area() as usize;
        let (mut starts, mut spans) =
            (Vec::with_capacity(count + 1), Vec::with_capacity(2 * count));
        starts.push(0);
        for z in cells.min.y..cells.max.y + 1 {
            for x in cells.min.x..cells.max.x + 1 {
                fill(IVec2::new(x, z), &mut spans);
                starts.push(spans.len() as u32);
            }
        }
        Self { cells, starts, spans }
    }

    #[inline]
    pub fn column(&self, column: IVec2) -> Range<usize> {
        if !self.cells.contains(column) {
            return 0..0;
        }
        let index = self.cells.index(column);
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// Visits each column that has a next one along an axis, with the spans of both.
    #[inline(always)]
    pub fn for_each_pair(
        cells: CellRect,
        starts: &[u32],
        mut visit: impl FnMut(Range<usize>, Range<usize>, usize),
    ) {
        let (width, count) = ((cells.max.x - cells.min.x + 1) as usize, starts.len() - 1);
        let spans = |index: usize| starts[index] as usize..starts[index + 1] as usize;
        for row in (0..count).step_by(width.max(1)) {
            for index in row..row + width {
                if index + 1 < row + width {
                    visit(spans(index), spans(index + 1), 0);
                }
                if index + width < count {
                    visit(spans(index), spans(index + width), 1);
                }
            }
        }
    }

    /// The span of a column that is nearest to `height`, if it is within `reach`.
    #[inline]
    pub fn nearest(&self, column: IVec2, height: f32, reach: f32) -> Option<usize> {
        let spans = self.column(column);
        let layer = self.spans[spans.clone()].partition_point(|span| span.height < height);
        nearest_from(&self.spans, spans, layer, height, reach)
    }
    /// Joins each span to its neighbours towards +x and +z, where there is footing between.
    pub fn join(
        &mut self,
        cell_size: f32,
        max_rise: f32,
        footing: impl Fn(&Span, &Span, usize) -> Footing,
    ) {
        let spans = &mut self.spans[..];
        Self::for_each_pair(
            self.cells,
            &self.starts,
            #[inline(always)]
            |own, next, axis| {
                for from in own.clone() {
                    let (near, layer) = (&spans[from], from - own.start);
                    let nearest = |column: &Range<usize>, height: f32| match column.len() {
                        1 => Some(column.start),
                        // On level ground the same layer has the very same height.
                        count if layer < count && spans[column.start + layer].height == height => {
                            Some(column.start + layer)
                        }
                        _ => nearest_from(spans, column.clone(), layer, height, f32::INFINITY),
                    };
                    // Follow the slope, or a low body would take the floor beneath a ramp for the ramp.
                    let Some(to) = nearest(&next, near.height + near.gradient[axis] * cell_size)
                    else {
                        return;
                    };
                    let far = &spans[to];
                    if (far.height - near.height).abs() > max_rise
                        || nearest(&own, far.height - far.gradient[axis] * cell_size) != Some(from)
                    {
                        continue;
                    }
                    let footing = footing(near, far, axis);
                    if footing != Footing::Broken {
                        (spans[from].next[axis], spans[from].footing[axis]) = (to as u32, footing);
                        spans[to].next[opposite(axis)] = from as u32;
                    }
                }
            },
        );
    }

    /// Visits the spans up to `reach` columns away along each axis that are joined to `from` by
    /// two straight runs. Such a route stays between its ends, so no window edge can cut it.
    pub fn spread(&self, from: usize, reach: i32, mut visit: impl FnMut(usize)) {
        let run = |start: usize, direction: Direction| {
            let next = move |at: &usize| {
                Some(self.spans[*at].next[direction])
                    .filter(|next| *next != NO_SPAN)
                    .map(|next| next as usize)
            };
            std::iter::successors(next(&start), next).take(reach as usize)
        };
        visit(from);
        for direction in 0..4 {
            for turn in run(from, direction) {
                visit(turn);
                run(turn, turned(direction, 1))
                    .chain(run(turn, turned(direction, 3)))
                    .for_each(&mut visit);
            }
        }
    }

    /// The broken edges of the spans in `columns`, each as a span and a direction.
    pub fn ledges(&self, columns: CellRect) -> Vec<(usize, Direction)> {
        let mut ledges = Vec::new();
        for (index, span) in self.spans.iter().enumerate() {
            if span.next.contains(&NO_SPAN) && columns.contains(span.column) {
                ledges.extend(
                    (0..4)
                        .filter(|direction| span.next[*direction] == NO_SPAN)
                        .map(|direction| (index, direction)),
                );
            }
        }
        ledges
    }

    /// Sets the passes of the spans in `window`. `fits` tests an edge's or a quad's spans.
    pub fn set_passes(&mut self, window: CellRect, fits: impl Fn(&[&Span]) -> bool) {
        let tested = CellRect { min: window.min - 1, max: window.max };
        for index in 0..self.spans.len() {
            let span = &self.spans[index];
            if span.refusal.is_some() || !tested.contains(span.column) {
                continue;
            }
            let open = |from: &Span, axis: usize| {
                let to = self.spans.get(from.next[axis] as usize)?;
                (from.footing[axis] >= Footing::Seam && to.refusal.is_none()).then_some(to)
            };
            let beside = [open(span, 0), open(span, 1)];
            let is_open = |axis: usize| beside[axis].is_some_and(|to| fits(&[span, to]));
            let edges = [is_open(0), is_open(1)];
            let quad = match beside {
                [Some(east), Some(south)]
                    if edges == [true; 2] && east.next[1] == south.next[0] =>
                {
                    let sides =
                        [span.footing[0], span.footing[1], east.footing[1], south.footing[0]];
                    open(east, 1).is_some_and(|far| {
                        sides == [Footing::Firm; 4] && fits(&[span, east, south, far])
                    })
                }
                _ => false,
            };
            let (next, nudged) = (span.next, if span.nudge.is_some() { pass::NUDGED } else { 0 });
            self.spans[index].pass |= pass::WALKABLE | nudged | if quad { pass::QUAD } else { 0 };
            for axis in 0..2 {
                if edges[axis] {
                    self.spans[index].pass |= 1 << axis;
                    self.spans[next[axis] as usize].pass |= 1 << opposite(axis);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::rect;

    /// Level spans at these heights, joined up to a rise of 0.5.
    fn joined(cells: CellRect, heights: impl Fn(i32, i32) -> Vec<f32>) -> SpanField {
        let mut ground = SpanField::new(cells, |column, spans| {
            let span = |height| Span::new(column, height, Vec2::ZERO, Area::PLAIN);
            spans.extend(heights(column.x, column.y).into_iter().map(span));
        });
        ground.join(1.0, 0.5, |_, _, _| Footing::Firm);
        ground
    }

    #[test]
    fn only_spans_that_are_each_others_nearest_join() {
        let ground = joined(rect((0, 0), (1, 0)), |x, _| {
            [vec![0.0, 0.4, 3.0], vec![0.3, 3.6]][x as usize].clone()
        });
        let along = |direction: usize| ground.spans.iter().map(move |span| span.next[direction]);
        assert!(along(0).eq([NO_SPAN, 3, NO_SPAN, NO_SPAN, NO_SPAN]));
        assert!(along(2).eq([NO_SPAN, NO_SPAN, NO_SPAN, 1, NO_SPAN]));
    }

    #[test]
    fn a_ramp_joins_its_own_slope_and_not_the_floor_beneath() {
        let mut ground = SpanField::new(rect((0, 0), (1, 0)), |column, spans| {
            spans.extend((column.x == 1).then(|| Span::new(column, 0.0, Vec2::ZERO, Area::PLAIN)));
            spans.push(Span::new(column, 0.1 + column.x as f32, Vec2::X, Area::PLAIN));
        });
        ground.join(1.0, 1.5, |_, _, _| Footing::Firm);
        assert_eq!(ground.spans[0].next[0], 2);
    }

    #[test]
    fn spreading_stops_at_its_reach_and_at_a_ledge() {
        let ground = joined(rect((0, 0), (6, 0)), |x, _| vec![if x > 4 { 2.0 } else { 0.0 }]);
        let mut visited = Vec::new();
        ground.spread(3, 2, |index| visited.push(index));
        visited.sort_unstable();
        assert_eq!(visited, [1, 2, 3, 4]);
        assert_eq!(ground.ledges(rect((4, 0), (4, 0))), [(4, 0), (4, 1), (4, 3)]);
    }

    #[test]
    fn a_quad_needs_four_firm_sides_and_room_for_the_body() {
        let pass_of = |far_side: Footing, most_spans: usize| {
            let mut ground = joined(rect((0, 0), (1, 1)), |_, _| vec![0.0]);
            ground.spans[2].footing[0] = far_side;
            ground.set_passes(ground.cells, |spans| spans.len() <= most_spans);
            ground.spans[0].pass
        };
        assert_eq!(pass_of(Footing::Firm, 4), pass::WALKABLE | pass::QUAD | 0b11);
        assert_eq!(pass_of(Footing::Seam, 4), pass::WALKABLE | 0b11);
        assert_eq!(pass_of(Footing::Firm, 2), pass::WALKABLE | 0b11);
        assert_eq!(pass_of(Footing::Firm, 1), pass::WALKABLE);
    }
}
