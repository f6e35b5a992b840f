//! Paths, fields and crowds on a tile map and on a saved grid, hashed bit for bit.
//!
//! It has no harness, so that it runs as WebAssembly too: see `.ci/wasm`. A change to search or
//! steering may change the hashes, but they must be the same on every machine.

use fastrand::Rng;
use navgrid::{glam::*, *};
use xxhash_rust::xxh3::Xxh3;

const SAVED: &[u8] = include_bytes!("../../navgrid_parry/tests/fixtures/grid_v1.navgrid");

fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// Rooms, pillars, a ramp and a swamp, with a turned fence, a link and an open gate.
fn tile_map() -> Grid {
    let mut edit = Grid::new(GridSettings::default().with_cell_size(0.5)).unwrap().edit();
    let mut random = Rng::with_seed(1);
    for column in (0..96 * 96).map(|nth| IVec2::new(nth % 96, nth / 96)) {
        let is_wall = column.x % 32 == 31 && column.y % 24 > 7 || random.u32(..150) == 0;
        let area = if (40..50).contains(&column.y) { "swamp" } else { "grass" };
        let floor = Floor::at((column.y - 70).max(0) as f32 * 0.1).with_area(Area::named(area));
        edit.set_cell(column, (!is_wall).then_some(floor)).unwrap();
    }
    let fence =
        Zone::new(at(24.0, 10.0), Footprint::Rectangle(Vec2::new(7.0, 0.3)), Cost::Impassable);
    edit.set_zone(ZoneId(1), fence.with_yaw(0.7)).unwrap();
    edit.set_link(LinkId(2), Link::two_way(at(14.0, 8.0), at(18.0, 8.0))).unwrap();
    let doorway = Panel::new(Vec3::new(15.75, 1.0, 14.0), Vec3::new(4.0, 2.0, 0.2)).with_yaw(1.5);
    edit.set_gate(GateId(3), Gate::new(doorway).opened()).unwrap();
    edit.commit().grid
}

fn add(hash: &mut Xxh3, points: impl IntoIterator<Item = Vec3>) {
    let numbers = points.into_iter().flat_map(|point| point.to_array());
    numbers.for_each(|number| hash.update(&number.to_le_bytes()));
}

fn trips(view: &GridView, count: usize) -> Vec<[Vec3; 2]> {
    let (cells, mut random) =
        (Vec::from_iter(view.cells_in(Bounds::EVERYWHERE)), Rng::with_seed(2));
    let mut place = || {
        let cell = cells[random.u32(..cells.len() as u32) as usize];
        cell.position + at(random.f32() - 0.5, random.f32() - 0.5) * 0.1
    };
    (0..count).map(|_| [place(), place()]).collect()
}

fn questions(view: &GridView) -> u64 {
    let (mut hash, trips, mut found) = (Xxh3::new(), trips(view, 150), 0);
    for (seed, &[from, to]) in (0..).zip(&trips) {
        let plain = PathQuery::new(from, to);
        let queries = [
            plain.clone().with_mode(SearchMode::Exact),
            plain.clone().with_mode(SearchMode::Fast),
            plain.with_range(3.0).with_partial(true),
            PathQuery::to_any(from, trips[..20].iter().map(|trip| trip[1])),
            PathQuery::away_from(from, from + Vec3::X, 5.0),
        ];
        for path in queries.iter().flat_map(|query| view.find_path(query)) {
            add(&mut hash, path.points().iter().copied().chain([Vec3::splat(path.cost())]));
            found += 1;
        }
        add(&mut hash, view.random_point(from, 6.0, seed));
        add(
            &mut hash,
            view.distance_field(&[to], 15.0).ok().and_then(|field| field.direction_at(from)),
        );
    }
    assert!(found > 450);
    hash.digest()
}

fn crowd(view: GridView, count: usize) -> u64 {
    const SECONDS: f32 = 1.0 / 30.0;
    let (changes, mut crowd, mut hash) = (ChangeLog::default(), Crowd::default(), Xxh3::new());
    let (now, mut shared) =
        (Situation::new(view, &changes, Gait::default(), SECONDS), SharedRoutes::default());
    let trips = trips(&view, count);
    // Every other one has the same goal.
    let walker = |(nth, [from, to]): (usize, &[Vec3; 2])| {
        (Walker::default(), *from, PathQuery::new(*from, [*to, trips[0][1]][nth % 2]))
    };
    let mut walkers = Vec::from_iter(trips.iter().enumerate().map(walker));
    for _ in 0..600 {
        crowd.clear();
        for (walker, feet, goal) in &mut walkers {
            walker.think(&now, *feet, Some(goal));
            if let Some(query) = walker.take_query() {
                walker.deliver(view.search_shared(&query, &mut shared).result);
            }
            walker.take_events().for_each(drop);
            walker.join(&now, &mut crowd);
        }
        crowd.sort();
        walkers.iter_mut().for_each(|(walker, feet, _)| *feet = walker.step(&now, &crowd));
        add(&mut hash, walkers.iter().map(|walker| walker.1));
    }
    assert!(
        walkers.iter().filter(|walker| walker.0.state() == WalkState::Arrived).count() > count / 4
    );
    hash.digest()
}

fn main() {
    let (map, saved) = (tile_map(), Grid::load(SAVED).unwrap());
    let (map, saved) = (map.default_view(), saved.default_view());
    let hashes = [questions(&map), questions(&saved), crowd(map, 200), crowd(saved, 30)];
    let expected = [0x053dc3aa84dc0202, 0x240b61025f629452, 0x8149f86152307077, 0x34d94a33edcfd125];
    assert_eq!(hashes, expected, "{hashes:#x?}");
}
