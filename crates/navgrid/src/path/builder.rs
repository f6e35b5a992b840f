//! Turns waypoints into points that follow the ground.

use glam::Vec3;

use super::{
    result::{Path, PathLink},
    waypoint::Waypoint,
};
use crate::{
    graph::{cell_point::CellPoint, ground_trace::Sample, view::GraphView},
    search::frontier::NONE,
};

/// Buffers for a path under construction, so that the result is allocated once, at its size.
#[derive(Default)]
pub struct PathBuilder {
    points: Vec<Vec3>,
    between: Vec<u32>,
    /// The ground under one leg.
    ground: Vec<Sample>,
}

impl PathBuilder {
    pub fn path(&mut self, view: &GraphView, route: &[Waypoint], partial: bool) -> Path {
        self.points.clear();
        self.between.clear();
        let (mut links, mut last) = (Vec::new(), None);
        for waypoint in route {
            let cell_point = waypoint.cell_point(view.graph);
            let point = view.position(cell_point);
            match last.replace((cell_point, point)) {
                Some(_) if waypoint.hop != NONE => {
                    let hop = view.graph.links.hop_into(waypoint.key, waypoint.hop);
                    links.push(PathLink {
                        point: self.points.len() - 1,
                        id: hop.id,
                        kind: hop.kind,
                    });
                }
                Some(from) if !view.graph.is_flat() => {
                    self.follow_ground(view, from, (cell_point, point))
                }
                _ => {}
            }
            self.points.push(point);
        }
        Path {
            gates: view.gates_along(&self.points, &links),
            goal_index: None,
            points: self.points.clone(),
            between: self.between.clone(),
            links,
            cost: (route.iter().map(|waypoint| f64::from(waypoint.cost)).sum::<f64>()
                * f64::from(view.cell_size)) as f32,
            partial,
            revision: view.revision(),
        }
    }

    /// Adds the points between two corners at which the slope changes.
    fn follow_ground<'g>(
        &mut self,
        view: &GraphView<'g>,
        (from, start): (CellPoint<'g>, Vec3),
        (to, end): (CellPoint<'g>, Vec3),
    ) {
        self.ground.clear();
        view.graph
            .trace_heights(from, to.fixed() - from.fixed(), |sample| self.ground.push(sample));
        if self.ground.is_empty() {
            return;
        }
        self.ground.push(Sample { share: 1.0, height: end.y });
        let bends = keep_bends(&mut self.ground, start.y, view.profile().height_tolerance());
        let first = self.points.len() as u32;
        self.between.extend(first..first + bends.len() as u32);
        self.points.extend(
            bends.iter().map(|bend| (start + (end - start) * bend.share).with_y(bend.height)),
        );
    }
}

/// Those samples, short of the last, between which straight lines from a `first` height on pass within
/// `tolerance` of all.
fn keep_bends(samples: &mut [Sample], first: f32, tolerance: f32) -> &[Sample] {
    let mut last = Sample { share: 0.0, height: first };
    let (mut anchor, mut kept) = (last, 0);
    // The slopes from the anchor that pass near enough to every height since.
    let (mut least, mut most) = (f32::MIN, f32::MAX);
    for index in 0..samples.len() {
        let sample = samples[index];
        if sample.share <= last.share {
            continue;
        }
        let (mut span, mut rise) = (sample.share - anchor.share, sample.height - anchor.height);
        if (rise < least * span) | (rise > most * span) {
            samples[kept] = last;
            (anchor, kept, least, most) = (last, kept + 1, f32::MIN, f32::MAX);
            (span, rise) = (sample.share - anchor.share, sample.height - anchor.height);
        }
        let per_share = span.recip();
        let (low, high) = ((rise - tolerance) * per_share, (rise + tolerance) * per_share);
        (least, most) =
            (if low > least { low } else { least }, if high < most { high } else { most });
        last = sample;
    }
    &samples[..kept]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Link, LinkId, SearchMode, fixtures::*};

    #[test]
    fn points_are_added_only_where_the_slope_changes() {
        let grid = map(&["000123444"]);
        let path =
            PathBuilder::default().path(&view(&grid), &route(&grid, &[(0, 0), (8, 0)]), false);
        assert_eq!(path.points, [at(0, 0), at(2, 0), at(6, 0).with_y(1.0), at(8, 0).with_y(1.0)]);
        assert_eq!((path.between, path.cost), (vec![1, 2], 8.0));
    }

    #[test]
    fn a_reused_builder_keeps_nothing_of_the_last_path() {
        let (grid, mut builder) = (map(&["000123444"]), PathBuilder::default());
        builder.path(&view(&grid), &route(&grid, &[(0, 0), (8, 0)]), false);
        let path = builder.path(&view(&grid), &route(&grid, &[(0, 0), (2, 0)]), true);
        assert_eq!(
            (path.points, path.between, path.partial),
            (vec![at(0, 0), at(2, 0)], vec![], true)
        );
    }

    #[test]
    fn a_link_is_numbered_after_the_points_that_follow_the_ground() {
        let link = Link::one_way(at(4, 0).with_y(0.5), at(8, 0)).with_cost(7.0);
        let grid = with_links(&map(&["00012###00"]), [link]);
        let path = unsmoothed(&grid, at(0, 0), at(9, 0), SearchMode::Exact);
        assert_eq!(
            (path.links, path.cost),
            (vec![PathLink { point: 2, id: LinkId(0), kind: crate::LinkKind::Placed }], 12.0)
        );
    }
}
