//! A plain description of a map, with the rules of walking written out again.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, HashMap},
};

use navgrid::{
    glam::{IVec2, Vec3, Vec3Swizzles},
    *,
};

pub const AREAS: [(&str, f32); 5] =
    [("grass", 1.0), ("road", 0.8), ("sand", 1.5), ("swamp", 3.0), ("water", f32::INFINITY)];

/// A column, and a height in tenths of a metre.
pub type Node = (i32, i32, i32);

#[derive(Clone, Default)]
pub struct Model {
    pub profile: Profile,
    /// Each floor's height in tenths and its index in `AREAS`, lowest first.
    pub columns: BTreeMap<(i32, i32), Vec<(i32, usize)>>,
    /// A centre, a radius and a multiplier.
    pub zones: BTreeMap<u64, (Vec3, f32, f32)>,
    /// The ends, whether it leads both ways, and its cost.
    pub links: BTreeMap<u64, (Node, Node, bool, f32)>,
    /// The first column and the size of each gate on the ground, and whether it is shut.
    pub gates: BTreeMap<u64, (IVec2, IVec2, bool)>,
    /// The key of each gate, zone and link that has one.
    pub locks: BTreeMap<Lockable, &'static str>,
    /// Whoever walks: their keys, and their own multipliers by index in `AREAS`.
    pub keys: Vec<&'static str>,
    pub costs: BTreeMap<usize, f32>,
}

pub fn point((x, z, height): Node) -> Vec3 {
    Vec3::new(x as f32 + 0.5, height as f32 / 10.0, z as f32 + 0.5)
}

impl Model {
    pub fn flat(size: IVec2, is_open: impl Fn(i32, i32) -> bool) -> Self {
        let cells = (0..size.x).flat_map(|x| (0..size.y).map(move |z| (x, z)));
        Self {
            columns: cells
                .filter(|(x, z)| is_open(*x, *z))
                .map(|cell| (cell, vec![(0, 0)]))
                .collect(),
            ..Self::default()
        }
    }

    pub fn grid(&self) -> Grid {
        let search = SearchSettings::default().with_snap_horizontal(0.0).with_snap_vertical(0.05);
        let settings = GridSettings::default()
            .with_cell_size(1.0)
            .with_profiles([self.profile.clone().with_radius(0.0)])
            .with_search(search);
        self.applied_to(&Grid::new(settings).unwrap(), &Self::default()).into_work().finish().grid
    }

    /// The edit that makes a grid of `old` into one of this.
    pub fn applied_to(&self, grid: &Grid, old: &Self) -> GridEdit {
        let mut edit = grid.edit();
        for cell in self
            .columns
            .keys()
            .chain(old.columns.keys())
            .filter(|cell| self.columns.get(cell) != old.columns.get(cell))
        {
            let floor = |&(height, area): &(i32, usize)| {
                Floor::at(height as f32 / 10.0).with_area(Area::named(AREAS[area].0))
            };
            let floors: Vec<Floor> =
                self.columns.get(cell).into_iter().flatten().map(floor).collect();
            edit.set_column((*cell).into(), &floors).unwrap();
        }
        old.zones
            .keys()
            .filter(|id| !self.zones.contains_key(id))
            .for_each(|id| edit.remove_zone(ZoneId(*id)));
        old.links
            .keys()
            .filter(|id| !self.links.contains_key(id))
            .for_each(|id| edit.remove_link(LinkId(*id)));
        let key_of = |lockable| self.locks.get(&lockable).map(|name| Key::named(name));
        for (id, (center, radius, cost)) in &self.zones {
            let cost = if cost.is_finite() { Cost::Times(*cost) } else { Cost::Impassable };
            let mut zone = Zone::new(*center, Footprint::Circle(*radius), cost);
            zone.unless_key = key_of(Lockable::Zone(ZoneId(*id)));
            edit.set_zone(ZoneId(*id), zone).unwrap();
        }
        for (id, (from, to, two_way, cost)) in &self.links {
            let link = if *two_way { Link::two_way } else { Link::one_way };
            let mut link = link(point(*from), point(*to)).with_cost(*cost);
            link.key = key_of(Lockable::Link(LinkId(*id)));
            edit.set_link(LinkId(*id), link).unwrap();
        }
        old.gates
            .keys()
            .filter(|id| !self.gates.contains_key(id))
            .for_each(|id| edit.remove_gate(GateId(*id)));
        for (id, (first, size, is_shut)) in &self.gates {
            let (middle, size) = (first.as_vec2() + size.as_vec2() / 2.0, size.as_vec2() - 0.8);
            let mut gate =
                Gate::new(Panel::new(middle.extend(1.125).xzy(), size.extend(2.25).xzy()));
            gate.key = key_of(Lockable::Gate(GateId(*id)));
            edit.set_gate(GateId(*id), if *is_shut { gate } else { gate.opened() }).unwrap();
        }
        edit
    }

    pub fn filter(&self) -> NavFilter {
        let filter =
            self.keys.iter().fold(NavFilter::default(), |filter, key| filter.with_key(*key));
        self.costs.iter().fold(filter, |filter, (area, cost)| {
            filter.with_area_cost(
                AREAS[*area].0,
                if cost.is_finite() { Cost::Times(*cost) } else { Cost::Impassable },
            )
        })
    }

    /// `None` if it has no lock.
    fn has_key(&self, lockable: Lockable) -> Option<bool> {
        self.locks.get(&lockable).map(|key| self.keys.contains(key))
    }

    /// The gates whose columns hold a floor that is low enough for their leaves.
    pub fn gates_at(&self, (x, z, height): Node) -> impl Iterator<Item = (GateId, bool)> {
        let holds = move |first: IVec2, size: IVec2| {
            (first.x..first.x + size.x).contains(&x) && (first.y..first.y + size.y).contains(&z)
        };
        let found =
            self.gates.iter().filter(move |(_, gate)| height <= 18 && holds(gate.0, gate.1));
        found.map(|(id, gate)| (GateId(*id), gate.2))
    }

    pub fn nodes(&self) -> Vec<Node> {
        let all = self
            .columns
            .iter()
            .flat_map(|(&(x, z), floors)| floors.iter().map(move |floor| (x, z, floor.0)));
        all.filter(|node| self.multiplier(*node).is_some()).collect()
    }

    /// `None` where nobody can stand.
    pub fn multiplier(&self, node @ (x, z, height): Node) -> Option<f64> {
        let floors = self.columns.get(&(x, z))?;
        let (_, area) = floors.iter().find(|floor| floor.0 == height)?;
        let has_headroom = floors.iter().all(|other| other.0 <= height || other.0 - height >= 18);
        let covers = |&&(center, radius, cost): &&(Vec3, f32, f32)| {
            let (apart, rise) = ((center - point(node)).xz().abs(), point(node).y - center.y);
            match cost.is_finite() {
                true => apart.length() <= radius && rise.abs() <= 1.0,
                false => {
                    (apart - 0.5).max(glam::Vec2::ZERO).length() <= radius
                        && (-2.8..=1.0).contains(&rise)
                }
            }
        };
        let heeded = self
            .zones
            .iter()
            .filter(|(id, _)| self.has_key(Lockable::Zone(ZoneId(**id))) != Some(true));
        let zone = heeded.map(|(_, zone)| zone).filter(covers).map(|zone| zone.2).reduce(f32::max);
        let is_locked = self
            .gates_at(node)
            .any(|(id, is_shut)| is_shut && self.has_key(Lockable::Gate(id)) == Some(false));
        Some(f64::from(self.costs.get(area).unwrap_or(&AREAS[*area].1) * zone.unwrap_or(1.0)))
            .filter(|cost| cost.is_finite() && has_headroom && !is_locked)
    }

    fn beside(&self, (x, z, height): Node, across: i32, down: i32) -> Option<Node> {
        let floors = self
            .columns
            .get(&(x + across, z + down))?
            .iter()
            .map(|floor| (x + across, z + down, floor.0));
        floors
            .filter(|node| (node.2 - height).abs() <= 4)
            .find(|node| self.multiplier(*node).is_some())
    }

    fn ways_from(&self, from: Node) -> Vec<(Node, f64)> {
        let straight = [(1, 0), (-1, 0), (0, 1), (0, -1)]
            .map(|(x, z)| (self.beside(from, x, z), self.profile.straight_cost));
        let diagonal = [(1, 1), (-1, 1), (1, -1), (-1, -1)].map(|(x, z)| {
            let one_way = self.beside(from, x, 0).and_then(|node| self.beside(node, 0, z));
            let other_way = self.beside(from, 0, z).and_then(|node| self.beside(node, x, 0));
            (
                one_way.filter(|_| {
                    one_way == other_way && self.profile.directions == Directions::Eight
                }),
                self.profile.diagonal_cost,
            )
        });
        let steps = straight.into_iter().chain(diagonal).filter_map(|(to, length)| {
            Some((to?, f64::from(length) * (self.multiplier(from)? + self.multiplier(to?)?) / 2.0))
        });
        let usable = self
            .links
            .iter()
            .filter(|(id, _)| self.has_key(Lockable::Link(LinkId(**id))) != Some(false));
        let links = usable.flat_map(|(_, &(start, end, two_way, cost))| {
            [(start == from).then_some(end), (two_way && end == from).then_some(start)]
                .map(|to| Some((to?, f64::from(cost))))
        });
        steps.chain(links.flatten().filter(|(to, _)| self.multiplier(*to).is_some())).collect()
    }

    /// The same map with each link turned round, whose costs from a floor are this one's to it.
    pub fn reversed(&self) -> Self {
        let mut reversed = self.clone();
        reversed.links.values_mut().for_each(|link| std::mem::swap(&mut link.0, &mut link.1));
        reversed
    }

    /// The least cost to everything that can be reached.
    pub fn dijkstra(&self, start: Node) -> HashMap<Node, f64> {
        let (mut costs, mut open) = (HashMap::new(), BinaryHeap::from([Reverse((0_u64, start))]));
        while let Some(Reverse((bits, node))) = open.pop() {
            if costs.contains_key(&node) {
                continue;
            }
            let cost = f64::from_bits(bits);
            costs.insert(node, cost);
            let ways = self.ways_from(node).into_iter().filter(|(to, _)| !costs.contains_key(to));
            open.extend(ways.map(|(to, step)| Reverse(((cost + step).to_bits(), to))));
        }
        costs
    }
}

pub fn query(from: Node, to: Node, mode: SearchMode, smooth: bool) -> PathQuery {
    PathQuery::new(point(from), point(to)).with_mode(mode).with_smooth(smooth)
}
