//! The links along a corridor.

use glam::Vec3;

use super::{Corner, Corridor};
use crate::graph::{cell_point::CellPoint, links::LinkId, view::GraphView};

impl Corridor {
    /// The links ahead with their ends: up to the `last`, and for as long as each is within a walk of `metres`
    /// from the one before.
    pub fn chain(
        &self,
        metres: f32,
        last: Option<LinkId>,
    ) -> impl Iterator<Item = (LinkId, Vec3, Vec3)> {
        let sure = last.and_then(|last| self.corners.iter().position(|to| to.link == Some(last)));
        let legs = self.corners.iter().zip(self.corners.iter().skip(1)).enumerate();
        let near = legs.scan(0.0, move |walked, (nth, (from, to))| {
            *walked = if to.link.is_some() { 0.0 } else { *walked + from.point.distance(to.point) };
            (*walked <= metres || Some(nth) < sure)
                .then_some(to.link.map(|link| (link, from.point, to.point)))
        });
        near.flatten()
    }

    /// The last link before the first place that `has_room`, on the way `from` a point to its next corner and on.
    /// It looks every `stride` metres, and at walks of up to the `most`.
    pub fn end_of_narrow_way(
        &self,
        mut from: Vec3,
        stride: f32,
        most: f32,
        has_room: impl Fn(Vec3) -> bool,
    ) -> Option<LinkId> {
        let (mut last, mut walked) = (None, 0.0);
        for corner in &self.corners {
            let (start, end) = (std::mem::replace(&mut from, corner.point), corner.point);
            if corner.link.is_some() {
                (last, walked) = (corner.link, 0.0);
                continue;
            }
            walked += start.distance(end);
            let mut places = (0..(start.distance(end) / stride).ceil() as u32)
                .map(|nth| start.move_towards(end, nth as f32 * stride));
            if walked > most || places.any(&has_room) {
                break;
            }
        }
        last
    }

    /// The first link ahead, with its start and the metres to that.
    pub fn next_link(&self, feet: Vec3) -> Option<(LinkId, Vec3, f32)> {
        let mut legs = self.corners.iter().zip(self.corners.iter().skip(1));
        legs.find_map(|(from, to)| Some((to.link?, from.point, self.remaining(feet) - from.left)))
    }

    /// Takes another lane of the link that starts at the next corner, if there is a straight way to
    /// its start, and from its end to the old one's or to the corner after that.
    pub fn change_lane<'g>(
        &mut self,
        view: &GraphView<'g>,
        here: CellPoint<'g>,
        [from, to]: [Vec3; 2],
    ) -> bool {
        let landing = view.locate(to).filter(|_| view.walk_straight(here, from).is_ok());
        let leads_to = |nth: &usize| {
            let corner = self.corners.get(*nth).filter(|corner| *nth == 1 || corner.link.is_none());
            landing
                .zip(corner)
                .is_some_and(|(landing, corner)| view.walk_straight(landing, corner.point).is_ok())
        };
        let (Some(rejoined), Some(link)) =
            ([2, 1].into_iter().find(leads_to), self.corner_after.and_then(|after| after.link))
        else {
            return false;
        };
        self.corners.drain(..rejoined);
        self.corners[0].link = None;
        self.corners.push_front(Corner { point: to, link: Some(link), left: 0.0 });
        self.corners.push_front(Corner { point: from, link: None, left: 0.0 });
        self.from = view.position(here);
        self.measure();
        true
    }

    pub fn map_links(&mut self, map: &mut dyn FnMut(LinkId) -> LinkId) {
        self.corners.iter_mut().for_each(|corner| corner.link = corner.link.map(&mut *map));
        self.copy_front();
    }
}
