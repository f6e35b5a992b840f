//! The part of a path that a walker still has before it.

use std::collections::VecDeque;

use glam::{Vec3, Vec3Swizzles};

use crate::{
    graph::{cell_point::CellPoint, links::LinkId, view::GraphView},
    path::result::Path,
};

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub point: Vec3,
    /// The link that leads here from the corner before.
    pub link: Option<LinkId>,
    /// Metres from here to the end.
    left: f32,
}

/// What lies at the end of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// A floor within the goal's range.
    InRange,
    /// The goal's own point, or the floor that stands in for it.
    Point,
    /// The nearest floor to a goal that cannot be reached.
    Nearest,
    /// Something that has come to block the way.
    Cut,
}

#[derive(Clone, Debug)]
pub struct Route {
    /// Never empty: the last corner stays, so that a walker who is pushed away can return.
    corners: VecDeque<Corner>,
    /// Copies of the first two, which are read in every frame and would each time miss the cache.
    corner: Corner,
    corner_after: Option<Corner>,
    /// Where the present leg began.
    from: Vec3,
    pub ending: Ending,
    /// The goal that the end serves.
    pub goal: Vec3,
}

impl Route {
    pub fn new(path: &Path, ending: Ending, goal: Vec3) -> Self {
        let corners = path.corners().map(|(index, link)| Corner {
            point: path.points()[index],
            link,
            left: 0.0,
        });
        let corners: VecDeque<Corner> = corners.collect();
        let mut route = Self {
            corner: corners[0],
            corner_after: None,
            corners,
            from: path.start(),
            ending,
            goal,
        };
        route.measure();
        if route.corner_after().is_some_and(|second| second.link.is_none()) {
            route.pass_corner();
        }
        route
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.corners.iter().map(|corner| corner.point)
    }

    pub fn corner(&self) -> Vec3 {
        self.corner.point
    }

    pub fn corner_after(&self) -> Option<&Corner> {
        self.corner_after.as_ref()
    }

    pub fn end(&self) -> Vec3 {
        self.corners[self.corners.len() - 1].point
    }

    pub fn remaining(&self, feet: Vec3) -> f32 {
        feet.distance(self.corner()) + self.corner.left
    }

    pub fn pass_corner(&mut self) {
        if self.corners.len() > 1 {
            self.from = self.corner();
            self.corners.pop_front();
            self.copy_front();
        }
    }

    fn copy_front(&mut self) {
        (self.corner, self.corner_after) = (self.corners[0], self.corners.get(1).copied());
    }

    fn measure(&mut self) {
        let (mut left, mut after) = (0.0, self.end());
        for corner in self.corners.iter_mut().rev() {
            left += corner.point.distance(after);
            (corner.left, after) = (left, corner.point);
        }
        self.copy_front();
    }

    /// The cost of the rest of the route. If it is blocked, it is cut off there.
    pub fn review<'g>(&mut self, view: &GraphView<'g>, here: CellPoint<'g>) -> Option<f32> {
        let (mut at, mut total) = (here, 0.0);
        for (index, corner) in self.corners.iter().enumerate() {
            match leg(view, at, corner.point, corner.link.filter(|_| index > 0)) {
                Ok((end, cost)) => (at, total) = (end, total + cost),
                Err(last) => {
                    self.corners.truncate(index);
                    let point = view.position(last);
                    self.corners.push_back(Corner { point, link: None, left: 0.0 });
                    self.ending = Ending::Cut;
                    self.measure();
                    return None;
                }
            }
        }
        Some(total)
    }

    /// Whether the next `metres` are sure to be open. It is quick, and errs towards no.
    pub fn is_open_for<'g>(
        &self,
        view: &GraphView<'g>,
        mut at: CellPoint<'g>,
        mut metres: f32,
    ) -> bool {
        for corner in [Some(self.corner), self.corner_after].into_iter().flatten() {
            let whole = view.delta_to(at, corner.point);
            let length = view.in_metres(whole).length();
            if corner.link.is_some() {
                return false;
            }
            if length > metres {
                return view
                    .graph
                    .trace(at, (whole.as_vec2() * (metres / length)).as_i64vec2(), |_| {})
                    .is_some();
            }
            let Some(end) = view.locate(corner.point).filter(|end| view.graph.sees(at, *end))
            else {
                return false;
            };
            (at, metres) = (end, metres - length);
        }
        self.corners.len() <= 2
    }

    /// For a walker that is off its line: skips a corner that it need not touch, or leads it back.
    /// False if the route is out of its sight.
    pub fn rejoin<'g>(&mut self, view: &GraphView<'g>, here: CellPoint<'g>) -> bool {
        let direct = leg(view, here, self.corner(), None);
        if let Some(after) = self.corner_after().filter(|after| after.link.is_none())
            && let Some(beyond) = view.locate(after.point)
            && let Some(cut) = view.leg_cost(here, beyond, None)
        {
            let round = direct
                .and_then(|(corner, cost)| Ok(cost + leg(view, corner, after.point, None)?.1));
            if round.ok().is_none_or(|round| cut <= round * 1.001) {
                self.pass_corner();
                return true;
            }
        }
        if direct.is_ok() {
            return true;
        }
        let (from, span) = (self.from, self.corner() - self.from);
        let share = (view.position(here) - from).xz().dot(span.xz()) / span.xz().length_squared();
        let on_leg = view.locate_near(from).filter(|_| share > 0.0).map(|(start, _)| {
            view.position(view.slide(start, view.in_units(span.xz() * share.min(1.0))))
        });
        let leads_on = |point: &Vec3| {
            (view.walk_straight(here, *point))
                .is_ok_and(|cell_point| view.walk_straight(cell_point, self.corner()).is_ok())
        };
        let Some(point) = on_leg.into_iter().chain([from]).find(leads_on) else { return false };
        let left = self.remaining(point);
        self.corners[0].link = None;
        self.corners.push_front(Corner { point, link: None, left });
        self.copy_front();
        true
    }

    /// Bends the last leg to a new end, or adds a leg. False if neither can be walked.
    pub fn move_end<'g>(&mut self, view: &GraphView<'g>, here: CellPoint<'g>, point: Vec3) -> bool {
        let count = self.corners.len();
        let corner = |index: usize| Some(view.locate_near(self.corners[index].point)?.0);
        let sees_end = |cell_point: Option<CellPoint<'g>>| {
            cell_point.is_some_and(|cell_point| view.walk_straight(cell_point, point).is_ok())
        };
        let bends = match count {
            1 => sees_end(Some(here)),
            _ => self.corners[count - 1].link.is_none() && sees_end(corner(count - 2)),
        };
        if bends {
            self.corners.pop_back();
        } else if !sees_end(corner(count - 1)) {
            return false;
        }
        self.corners.push_back(Corner { point, link: None, left: 0.0 });
        self.measure();
        true
    }
}

/// The end and the cost of one leg, or the cell point at which it is blocked.
fn leg<'g>(
    view: &GraphView<'g>,
    from: CellPoint<'g>,
    to: Vec3,
    link: Option<LinkId>,
) -> Result<(CellPoint<'g>, f32), CellPoint<'g>> {
    let exact = view.locate(to).and_then(|end| Some((end, view.leg_cost(from, end, link)?)));
    if exact.is_some() || link.is_some() {
        return exact.ok_or(from);
    }
    let end = view.walk_straight(from, to)?;
    // The line grazes a corner, so a line from the nearest centre is costed in its place.
    let length = view.graph.metric.line_length(view.in_metres(end.fixed() - from.fixed()));
    let nearby = view.leg_cost(CellPoint::center(from.cell), end, None);
    Ok((end, nearby.unwrap_or(length * from.cell.cost())))
}
