//! Finds where two regions that are not joined come closest.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::barrier::Barrier;
use crate::{
    graph::{cell_ref::CellRef, reach::Reach, view::GraphView},
    lattice::direction::{STEPS, STRAIGHT_MOVES, directions_in},
    query::cells::CellInfo,
    scan::geometry::ColliderId,
};

/// Places at which the barrier is looked into.
const MOST_TRIES: usize = 192;

/// Where the ground that a start can reach comes closest to a goal's region, and what lies between.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The cell on the start's side.
    pub near: CellInfo,
    /// The cell on the goal's side.
    pub far: CellInfo,
    /// What separates them.
    pub barrier: Barrier,
    /// The collider to blame, where one is.
    pub culprit: Option<ColliderId>,
}

type Rim<'g> = Vec<(Vec3, CellRef<'g>)>;

impl<'g> GraphView<'g> {
    pub fn separation(&self, from: Vec3, to: Vec3) -> Option<Separation> {
        let (start, goal) = (self.snap(from)?.cell, self.snap(to)?.cell);
        let (reach, goal_region) = (Reach::from(self.graph, start), self.graph.region(goal));
        if reach.has_region(goal_region) {
            return None;
        }
        if let Some(locked) = self.separation_by_lock(start, goal, &reach) {
            return Some(locked);
        }
        let near_rim = self.rim_of(|region| reach.has_region(region));
        let far_rim = self.rim_of(|region| region == goal_region);
        let mut tried: Vec<Separation> = Vec::new();
        for (_, near, far) in self.closest_pairs(&near_rim, &far_rim) {
            let (near, far) = (CellInfo::of(self, near), CellInfo::of(self, far));
            let is_apart =
                |a: CellInfo, b: CellInfo| a.position.distance(b.position) > 1.5 * self.cell_size;
            if tried.iter().all(|other| is_apart(other.far, far) || is_apart(other.near, near)) {
                let (barrier, culprit) = self.barrier_between(near.position, far.position);
                tried.push(Separation { near, far, barrier, culprit });
            }
            if tried.len() == MOST_TRIES {
                break;
            }
        }
        // Rounded, so that the closer of two places that are much alike is taken.
        tried.into_iter().min_by_key(|cell| (cell.barrier.severity() * 10.0) as u32)
    }

    /// The cells at the edges of some regions, sorted by x.
    fn rim_of(&self, is_wanted: impl Fn(u64) -> bool) -> Rim<'g> {
        let slots = self
            .graph
            .slots
            .iter()
            .filter(|(_, slot)| slot.regions.iter().any(|region| is_wanted(*region)));
        let cells = slots.flat_map(|(_, slot)| {
            let nodes = slot
                .tile
                .open_nodes()
                .filter(|node| is_wanted(slot.regions[slot.tile.mesh.piece_of(*node) as usize]));
            nodes.map(|node| CellRef { tile: &slot.tile, node })
        });
        let mut rim: Rim = cells
            .filter(|cell| cell.moves() & STRAIGHT_MOVES != STRAIGHT_MOVES)
            .map(|cell| (self.center(cell), cell))
            .collect();
        rim.sort_unstable_by_key(|(_, cell)| (cell.column().x, cell.key().rank()));
        rim
    }

    /// Each far cell that is about as close as the closest, with the nearest near cell and with the
    /// one straight ahead of it: the foot of a ramp is further from its head than its sides are.
    /// Closest first.
    fn closest_pairs(
        &self,
        near_rim: &Rim<'g>,
        far_rim: &Rim<'g>,
    ) -> Vec<(f32, CellRef<'g>, CellRef<'g>)> {
        let (mut pairs, mut limit) = (Vec::new(), f32::INFINITY);
        for &(position, far) in far_rim {
            let first = near_rim.partition_point(|near| near.0.x < position.x - limit);
            let last = near_rim.partition_point(|near| near.0.x <= position.x + limit);
            let outward = directions_in(!far.moves())
                .map(|direction| STEPS[direction])
                .sum::<IVec2>()
                .as_vec2()
                .normalize_or_zero();
            for toll_aside in [0.0, 3.0] {
                let score = |near: Vec3| {
                    near.distance(position)
                        + toll_aside * outward.perp_dot((near - position).xz()).abs()
                };
                if let Some((point, near)) =
                    near_rim[first..last].iter().min_by(|a, b| score(a.0).total_cmp(&score(b.0)))
                {
                    let distance = point.distance(position);
                    limit = limit.min(1.5 * distance + 2.0 * self.cell_size);
                    pairs.push((distance, *near, far));
                }
            }
        }
        pairs.retain(|pair| pair.0 <= limit);
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bounds, Link, fixtures::*};

    #[test]
    fn the_lowest_step_along_a_cliff_is_picked() {
        let grid = map(&["0044", "0044", "0033", "0044"]);
        let found = view(&grid).separation(at(3, 0).with_y(1.0), at(0, 0)).unwrap();
        assert_eq!((found.near.position, found.far.position), (at(2, 2).with_y(0.75), at(1, 2)));
        assert_eq!(found.barrier, Barrier::Step { height: 0.75, limit: 0.4 });
    }

    #[test]
    fn a_narrow_door_is_blamed_and_not_the_wall_beside_it() {
        let wall = |from, to| Bounds::new(Vec3::new(2.0, 0.0, from), Vec3::new(2.25, 3.0, to));
        let grid = Boxes(vec![GROUND, wall(-4.0, 1.0), wall(1.6, 4.0)]).scan();
        let found = view(&grid).separation(Vec3::ZERO, Vec3::X * 4.0).unwrap();
        assert_eq!(found.barrier, Barrier::Narrow { radius: 0.4 });
        assert!((1.0..1.6).contains(&found.near.position.z), "{found:?}");
    }

    #[test]
    fn a_one_way_link_leaves_only_the_way_back_separated() {
        let grid = with_links(&map(&[".#."]), [Link::one_way(at(0, 0), at(2, 0))]);
        assert_eq!(view(&grid).separation(at(0, 0), at(2, 0)), None);
        assert_eq!(view(&grid).separation(at(2, 0), at(0, 0)).unwrap().barrier, Barrier::Gap);
    }
}
