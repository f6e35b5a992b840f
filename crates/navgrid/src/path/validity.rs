//! Checks a path against a grid that may be newer.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::result::Path;
use crate::graph::{cell_point::CellPoint, ground_trace::Sample, view::GraphView};

impl<'g> GraphView<'g> {
    /// Whether a path, perhaps from an older grid, can still be walked from end to end.
    pub fn is_path_open(&self, path: &Path) -> bool {
        self.are_legs_open(path, |_| true)
    }

    /// The same for its links, and for those other legs that are in doubt, as seen from above.
    pub fn are_legs_open(&self, path: &Path, is_in_doubt: impl Fn([Vec2; 2]) -> bool) -> bool {
        let (mut first, mut located) = (0, None);
        path.corners().all(|(index, link)| {
            let points = &path.points[std::mem::replace(&mut first, index)..=index];
            let (start, end, from) = (points[0], path.points[index], located.take());
            if link.is_none() && !is_in_doubt([start.xz(), end.xz()]) {
                return true;
            }
            located = self.locate(end);
            let Some(to) = located else { return false };
            index == 0
                || from.or_else(|| self.locate(start)).is_some_and(|from| {
                    self.leg_cost(from, to, link).is_some()
                        && (link.is_some() || self.lies_on_ground(from, to, points))
                })
        })
    }

    /// Whether the ground along an open line is within a step of the `points` that lie on it.
    fn lies_on_ground(&self, from: CellPoint<'g>, to: CellPoint<'g>, points: &[Vec3]) -> bool {
        let (start, end) = (points[0].xz(), points[points.len() - 1].xz());
        let share_of =
            |point: Vec3| (point.xz() - start).dot(end - start) / start.distance_squared(end);
        let (mut ahead, mut is_near) = (points, true);
        if !self.graph.is_flat() || points.iter().any(|point| point.y != 0.0) {
            self.graph.trace_heights(
                from,
                to.fixed() - from.fixed(),
                |Sample { share, height: ground }| {
                    while ahead.len() > 2 && share_of(ahead[1]) < share {
                        ahead = &ahead[1..];
                    }
                    let (before, after) = (share_of(ahead[0]), share_of(ahead[1]));
                    // NaN where rounding has put two points on one place.
                    let part = (share - before) / (after - before);
                    let height = ahead[0].y + (ahead[1].y - ahead[0].y) * part.clamp(0.0, 1.0);
                    is_near &= share <= 0.0
                        || height.is_nan()
                        || (ground - height).abs()
                            <= self.profile().step + self.profile().height_tolerance() + 0.01;
                },
            );
        }
        is_near
    }
}

#[cfg(test)]
mod tests {
    use crate::{Link, SearchMode, fixtures::*};

    #[test]
    fn a_path_closes_when_its_own_ground_goes_and_not_when_it_gets_dearer() {
        let path = unsmoothed(&map(&[".....", "....."]), at(0, 0), at(4, 0), SearchMode::Exact);
        let is_open = |rows: &[&str]| view(&map(rows)).is_path_open(&path);
        assert!(is_open(&["..~..", "#####"]));
        assert!(!is_open(&["..#..", "....."]) && !is_open(&["....#", "....."]));
    }

    #[test]
    fn a_path_closes_when_the_ground_rises_more_than_a_step_above_it() {
        let path = unsmoothed(&map(&["....."]), at(0, 0), at(4, 0), SearchMode::Exact);
        assert!(view(&map(&["01110"])).is_path_open(&path));
        assert!(!view(&map(&["01210"])).is_path_open(&path));
    }

    #[test]
    fn a_path_closes_when_its_link_goes() {
        let bare = map(&["..###.."]);
        let linked = with_links(&bare, [Link::one_way(at(1, 0), at(5, 0))]);
        let path = unsmoothed(&linked, at(0, 0), at(6, 0), SearchMode::Exact);
        assert!(view(&linked).is_path_open(&path) && !view(&bare).is_path_open(&path));
    }
}
