//! Seeded maps with walls, gates, keyed zones and keyed links, edited while filters are in use.

use std::sync::LazyLock;

use fastrand::Rng;
use navgrid::{glam::IVec2, *};

use crate::{
    model::*,
    random_maps::{SIDE, change, seeds},
};

const KEYS: [&str; 3] = ["red", "green", "blue"];

pub fn change_locks(model: &mut Model, random: &mut Rng) {
    let (id, place) = (random.u64(..8), IVec2::new(random.i32(0..SIDE), random.i32(0..SIDE)));
    let lockable = match random.u32(..8) {
        0 | 1 => {
            // A wall right across, with the gate as its one opening.
            let along = IVec2::AXES[random.usize(..2)];
            for step in (-SIDE..SIDE).filter(|step| !(0..2).contains(step)) {
                model.columns.remove(&(place + along * step).into());
            }
            model.gates.insert(id, (place, IVec2::ONE + along, true));
            Lockable::Gate(GateId(id))
        }
        2 => return model.gates.get_mut(&id).into_iter().for_each(|gate| gate.2 = !gate.2),
        3 => Lockable::Gate(GateId(id)),
        4 => {
            let cost = [f32::INFINITY, 0.5, 4.0][random.usize(..3)];
            model.zones.insert(
                id,
                (point((place.x, place.y, 0)).with_y(0.03), random.u32(1..12) as f32 + 0.13, cost),
            );
            Lockable::Zone(ZoneId(id))
        }
        5 | 6 => {
            let nodes = model.nodes();
            let [from, to] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            model
                .links
                .insert(id, (from, to, random.u32(..3) == 0, [2.0, 30.0][random.usize(..2)]));
            Lockable::Link(LinkId(id))
        }
        _ => return model.gates.retain(|other, _| *other != id),
    };
    match KEYS.get(random.usize(..4)) {
        Some(key) => model.locks.insert(lockable, key),
        None => model.locks.remove(&lockable),
    };
}

pub struct Case {
    pub seed: u64,
    /// One map, as each of several walkers has it. The first has no filter.
    pub walkers: Vec<Model>,
    /// It came to that map through many edits, and met each filter at another of them.
    pub grid: Grid,
}

fn case(seed: u64) -> Case {
    let random = &mut Rng::with_seed(seed);
    let mut model = Model::flat(IVec2::splat(SIDE), |_, _| true);
    let mut walker = |nth: usize| {
        let keys = KEYS.into_iter().filter(|_| nth > 0 && random.bool()).collect();
        let costs = (0..nth.saturating_sub(1)).map(|_| {
            (random.usize(1..AREAS.len()), [0.5, 1.0, 6.0, f32::INFINITY][random.usize(..4)])
        });
        Model { keys, costs: costs.collect(), ..Model::default() }
    };
    let walkers = [0, 1, 2, 3].map(&mut walker);
    let mut grid = model.grid();
    for round in 0..16 {
        if round % 4 == 0 {
            grid.default_view().with_filter(walkers[3 - round / 4].filter()).unwrap();
        }
        let old = model.clone();
        for _ in 0..random.u32(1..5) {
            if random.bool() {
                change(&mut model, random)
            } else {
                change_locks(&mut model, random)
            }
        }
        grid = model.applied_to(&grid, &old).commit().grid;
    }
    let walkers = walkers.map(|Model { keys, costs, .. }| Model { keys, costs, ..model.clone() });
    Case { seed, walkers: walkers.into(), grid }
}

pub fn cases() -> &'static [Case] {
    // In 27, a field is followed from just off a centre, beside a corner.
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| seeds(16).chain([27]).map(case).collect());
    &CASES
}

/// Each walker of each case, with its view, its floors and a generator.
pub fn walkers() -> impl Iterator<Item = (u64, &'static Model, GridView<'static>, Vec<Node>, Rng)> {
    cases().iter().flat_map(|Case { seed, walkers, grid }| {
        (0..).zip(walkers).map(|(nth, model)| {
            let view = grid.default_view().with_filter(model.filter()).unwrap();
            (*seed, model, view, model.nodes(), Rng::with_seed(*seed * 8 + nth))
        })
    })
}

pub fn any(nodes: &[Node], random: &mut Rng) -> Node {
    nodes[random.usize(..nodes.len())]
}

pub fn node_at(position: glam::Vec3) -> Node {
    (position.x.floor() as i32, position.z.floor() as i32, (position.y * 10.0).round() as i32)
}

pub fn is_close(cost: f32, best: f64) -> bool {
    (f64::from(cost) - best).abs() < 1e-3 + best * 1e-4
}
