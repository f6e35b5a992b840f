//! The ground that one profile could stand on if it had no width, and how it joins up.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::{Refusal, footing::Footing};
use crate::{
    Area, ColliderId,
    grid::{
        floors::pass,
        lattice::{CellRect, Direction, STEPS, opposite},
    },
};

pub const NONE: u32 = u32::MAX;

/// One floor of one column.
#[derive(Clone, Copy)]
pub struct Tread {
    pub column: IVec2,
    pub height: f32,
    /// The rise for each metre along x and z.
    pub gradient: Vec2,
    pub area: Area,
    /// The axis along which this floor bridges a crack, if it is not real ground.
    pub bridges: Option<u8>,
    /// The joined floor in each straight direction.
    pub next: [u32; 4],
    /// The ground towards +x and +z.
    pub footing: [Footing; 2],
    pub refusal: Option<Refusal>,
    pub culprit: Option<ColliderId>,
    /// How far the underside of a squat body is raised to clear the ground that it stands on.
    pub lift: f32,
    pub pass: u8,
}

impl Tread {
    pub fn new(column: IVec2, height: f32, gradient: Vec2, area: Area) -> Self {
        Self {
            column,
            height,
            gradient,
            area,
            bridges: None,
            next: [NONE; 4],
            footing: [Footing::Broken; 2],
            refusal: None,
            culprit: None,
            lift: 0.0,
            pass: 0,
        }
    }

    pub fn refuse(&mut self, refusal: Refusal, culprit: Option<ColliderId>) {
        if self.refusal.is_none() {
            (self.refusal, self.culprit) = (Some(refusal), culprit);
        }
    }
}

pub struct Ground {
    pub cells: CellRect,
    starts: Vec<u32>,
    /// Column by column, lowest first.
    pub treads: Vec<Tread>,
}

impl Ground {
    /// `fill` adds a column's treads, lowest first.
    pub fn new(cells: CellRect, mut fill: impl FnMut(IVec2, &mut Vec<Tread>)) -> Self {
        let count = cells.area() as usize;
        let (mut starts, mut treads) = (Vec::with_capacity(count + 1), Vec::with_capacity(count));
        starts.push(0);
        for column in cells.cells() {
            fill(column, &mut treads);
            starts.push(treads.len() as u32);
        }
        Self { cells, starts, treads }
    }

    #[inline]
    pub fn column(&self, column: IVec2) -> Range<usize> {
        if !self.cells.contains(column) {
            return 0..0;
        }
        let index = self.cells.index(column);
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// The tread of a column that is nearest to `height`, if it is within `reach`.
    #[inline]
    pub fn nearest(&self, column: IVec2, height: f32, reach: f32) -> Option<usize> {
        let (mut best, mut least) = (None, reach);
        for index in self.column(column) {
            let gap = (self.treads[index].height - height).abs();
            if gap <= least {
                (best, least) = (Some(index), gap);
            }
        }
        best
    }

    /// Joins each tread to its neighbours towards +x and +z, where there is footing between.
    pub fn join(
        &mut self,
        cell_size: f32,
        max_rise: f32,
        footing: impl Fn(&Tread, &Tread, usize) -> Footing,
    ) {
        for from in 0..self.treads.len() {
            for (axis, step) in STEPS[..2].iter().enumerate() {
                let near = &self.treads[from];
                // Follow the slope, or a low body would take the floor beneath a ramp for the ramp.
                let ahead = near.height + near.gradient[axis] * cell_size;
                let Some(to) = self.nearest(near.column + step, ahead, f32::INFINITY) else {
                    continue;
                };
                let far = &self.treads[to];
                let behind = far.height - far.gradient[axis] * cell_size;
                let mutual = self.nearest(near.column, behind, f32::INFINITY) == Some(from);
                if !mutual || (far.height - near.height).abs() > max_rise {
                    continue;
                }
                let footing = footing(near, far, axis);
                if footing != Footing::Broken {
                    (self.treads[from].next[axis], self.treads[from].footing[axis]) =
                        (to as u32, footing);
                    self.treads[to].next[opposite(axis)] = from as u32;
                }
            }
        }
    }

    /// Visits the treads up to `reach` columns away along each axis that are joined to `from` by
    /// two straight runs. Such a route stays between its ends, so no window edge can cut it.
    pub fn spread(&self, from: usize, reach: i32, mut visit: impl FnMut(usize)) {
        let run = |start: usize, direction: Direction| {
            let next = move |at: &usize| {
                Some(self.treads[*at].next[direction])
                    .filter(|next| *next != NONE)
                    .map(|next| next as usize)
            };
            std::iter::successors(next(&start), next).take(reach as usize)
        };
        visit(from);
        for direction in 0..4 {
            for turn in run(from, direction) {
                visit(turn);
                run(turn, (direction + 1) & 3)
                    .chain(run(turn, (direction + 3) & 3))
                    .for_each(&mut visit);
            }
        }
    }

    /// The broken edges of the treads in `columns`, each as a tread and a direction.
    pub fn brinks(&self, columns: CellRect) -> Vec<(usize, Direction)> {
        let mut brinks = Vec::new();
        for (index, tread) in self.treads.iter().enumerate() {
            if tread.next.contains(&NONE) && columns.contains(tread.column) {
                brinks.extend(
                    (0..4)
                        .filter(|direction| tread.next[*direction] == NONE)
                        .map(|direction| (index, direction)),
                );
            }
        }
        brinks
    }

    /// Sets the passes of the treads in `window`. `fits` judges an edge's or a quad's treads.
    pub fn set_passes(&mut self, window: CellRect, fits: impl Fn(&[&Tread]) -> bool) {
        let judged = CellRect { min: window.min - 1, max: window.max };
        for index in 0..self.treads.len() {
            let tread = &self.treads[index];
            if tread.refusal.is_some() || !judged.contains(tread.column) {
                continue;
            }
            let open = |from: &Tread, axis: usize| {
                let to = self.treads.get(from.next[axis] as usize)?;
                (from.footing[axis] >= Footing::Seam && to.refusal.is_none()).then_some(to)
            };
            let beside = [open(tread, 0), open(tread, 1)];
            let edges = beside.map(|to| to.is_some_and(|to| fits(&[tread, to])));
            let quad = match beside {
                [Some(east), Some(south)]
                    if edges == [true; 2] && east.next[1] == south.next[0] =>
                {
                    let sides =
                        [tread.footing[0], tread.footing[1], east.footing[1], south.footing[0]];
                    open(east, 1).is_some_and(|far| {
                        sides == [Footing::Firm; 4] && fits(&[tread, east, south, far])
                    })
                }
                _ => false,
            };
            let next = tread.next;
            self.treads[index].pass |= pass::WALKABLE | if quad { pass::QUAD } else { 0 };
            for axis in (0..2).filter(|axis| edges[*axis]) {
                self.treads[index].pass |= 1 << axis;
                self.treads[next[axis] as usize].pass |= 1 << opposite(axis);
            }
        }
    }
}
