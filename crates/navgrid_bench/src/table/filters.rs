//! Filters, and questions by walking distance, on a level of rooms with doors.

use std::hint::black_box;

use anyhow::{Result, ensure};
use fastrand::Rng;
use navgrid::{Area, Gate, GateId, Grid, GridView, NavFilter, Panel, PathQuery, glam::Vec3};

use super::{
    Report,
    scaling::{Site, cuboid, versus},
};
use crate::measure::{best_time, best_times, time_each, timed, weighed};

/// Metres across a room.
const ROOM: f32 = 12.0;
const KEYS: u64 = 20;

/// So many rooms each way, with a door in every inner wall and a swamp in the first room. Of the
/// doors nearest to that, 200 are gates: gate `n` needs key `n % 20`.
fn rooms(count: i32) -> Result<Site> {
    let (side, mut walls, mut doors) = (count as f32 * ROOM, Vec::new(), Vec::new());
    for (line, room, turned) in (1..count)
        .flat_map(|line| (0..count).flat_map(move |room| [(line, room, false), (line, room, true)]))
    {
        let place = |along: f32, y: f32, across: f32| {
            if turned { Vec3::new(along, y, across) } else { Vec3::new(across, y, along) }
        };
        let (across, middle) =
            (line as f32 * ROOM - side / 2.0, (room as f32 + 0.5) * ROOM - side / 2.0);
        for offset in [-3.4, 3.4] {
            walls.push(cuboid(place(middle + offset, 1.25, across), place(5.2, 2.5, 0.2)));
        }
        doors.push((
            line.max(room + 1),
            Panel::new(place(middle, 1.1, across), place(1.6, 2.2, 0.1)),
        ));
    }
    let swamp =
        cuboid(Vec3::new(6.0 - side / 2.0, 0.0, 6.0 - side / 2.0), Vec3::new(3.0, 0.01, 3.0));
    let mut site =
        Site::new(side, walls.into_iter().chain([swamp.with_area(Area::named("swamp"))]))?;
    doors.sort_by_key(|door| door.0);
    let mut edit = site.grid.edit();
    for (id, (_, doorway)) in (0..200).zip(doors) {
        edit.set_gate(GateId(id), Gate::new(doorway).with_key(&(id % KEYS).to_string()))?;
    }
    site.grid = edit.commit().grid;
    Ok(site)
}

fn holding(keys: impl IntoIterator<Item = u64>) -> NavFilter {
    keys.into_iter().fold(NavFilter::default(), |filter, key| filter.with_key(key.to_string()))
}

fn points(view: &GridView, count: usize, random: &mut Rng) -> Vec<Vec3> {
    let half = view.bounds().map_or(0.0, |bounds| bounds.size().x / 2.0);
    let guesses = std::iter::repeat_with(|| {
        Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 2.0 * half
    });
    guesses
        .filter_map(|guess| Some(view.cell_info(view.cell_at(guess)?)?.position))
        .take(count)
        .collect()
}

/// A copy of the grid that has met no filter.
fn unfiltered(grid: &Grid) -> Grid {
    grid.forget_unused_filters();
    grid.forget_unused_filters();
    grid.edit().commit().grid
}

/// The least seconds of a filter's first use, and the bytes that it adds.
fn first_use(grid: &Grid, filter: &NavFilter) -> (f64, f64) {
    let mut grid = grid.clone();
    let rounds = (0..20).map(|_| {
        grid = unfiltered(&grid);
        let ((_, seconds), bytes) =
            weighed(|| timed(|| grid.default_view().with_filter(filter).is_ok()));

        (seconds, bytes)
    });
    rounds.fold((f64::MAX, 0.0), |best, round| (best.0.min(round.0), round.1))
}

pub fn filters(report: &mut Report) -> Result<()> {
    let (mut site, random) = (rooms(11)?, &mut Rng::with_seed(1));
    // The plain level has the same doors with no locks, so both give the same paths.
    let mut edit = site.grid.edit();
    for (id, gate) in site.grid.gates() {
        edit.set_gate(id, Gate::new(gate.doorway))?;
    }
    let unlocked = edit.commit().grid;
    let ends = points(&unlocked.default_view(), 400, random);
    let plain: Vec<_> = ends.chunks(2).map(|ends| PathQuery::new(ends[0], ends[1])).collect();
    let filtered: Vec<_> =
        plain.iter().map(|query| query.clone().with_filter(holding(0..KEYS))).collect();
    let cost = |grid: &Grid, queries: &[PathQuery]| {
        queries.iter().flat_map(|query| grid.find_path(query)).map(|path| path.cost()).sum::<f32>()
    };
    ensure!(cost(&unlocked, &plain) == cost(&site.grid, &filtered), "the paths differ");
    let [small, large] = best_times([&mut || _ = black_box(cost(&unlocked, &plain)), &mut || {
        _ = black_box(cost(&site.grid, &filtered))
    }])
    .map(|seconds| seconds / 200.0);
    report.figure(
        "a warm filtered query against a plain one, through 200 gates",
        versus(small, large, 1),
    );

    let larger = rooms(35)?;
    let frog = NavFilter::default().with_area_cost("swamp", 1.0);
    for (what, small, large) in [
        (
            "a filter's first use, 100 gates against 10",
            (&site, holding([0])),
            (&site, holding(0..10)),
        ),
        (
            "the same for 10 gates, on ten times the ground",
            (&site, holding([0])),
            (&larger, holding([0])),
        ),
        ("the same for one patch of swamp", (&site, frog.clone()), (&larger, frog)),
    ] {
        let [small, large] = [small, large].map(|(site, filter)| first_use(&site.grid, &filter));
        report.figure(
            what,
            format!(
                "{}; {:.0} and {:.0} kB",
                versus(small.0, large.0, 0),
                large.1 / 1e3,
                small.1 / 1e3
            ),
        );
    }

    site.grid = unfiltered(&site.grid);
    let costs_of = |site: &mut Site| -> Result<[f64; 2]> {
        let crate_move = site.time_move(Vec3::ONE, [1.5, 2.5].map(|x| Vec3::new(x, 0.5, 2.0)));
        let shut = site
            .grid
            .gate(GateId(101))
            .cloned()
            .into_iter()
            .flat_map(|gate| [gate.clone().opened(), gate])
            .collect::<Vec<_>>();
        let swing = time_each(&Vec::from_iter(&shut), |gate| {
            let mut edit = site.grid.edit();
            edit.set_gate(GateId(101), gate.clone()).map(|()| site.grid = edit.commit().grid)
        });
        Ok([crate_move, swing])
    };
    let alone = costs_of(&mut site)?;
    let many: Vec<NavFilter> = (0..64)
        .map(|nth| holding((0..KEYS).filter(|key| key % 2 == 0 || nth >> (key / 2 % 6) & 1 != 0)))
        .collect();
    let (made, seconds) =
        timed(|| many.iter().all(|filter| site.grid.default_view().with_filter(filter).is_ok()));
    ensure!(made && site.grid.live_filters().count() == 64, "the filters are not 64");
    let memory = site.grid.memory_use();
    report.figure(
        "64 filters that each open about 150 of the 200 gates",
        format!(
            "made in {:.0} ms; {:.1} MB beside the grid's {:.1}",
            seconds * 1e3,
            memory.filters as f64 / 1e6,
            (memory.total() - memory.filters) as f64 / 1e6
        ),
    );
    let in_turn: Vec<_> = plain
        .iter()
        .zip(many.iter().cycle())
        .map(|(query, filter)| query.clone().with_filter(filter.clone()))
        .collect();
    let has_no_detour = |query: &PathQuery| {
        let cost = |grid: &Grid, query: &PathQuery| grid.find_path(query).map(|path| path.cost());
        cost(&site.grid, query) == cost(&unlocked, &PathQuery::new(query.start, query.goal))
    };
    let in_turn: Vec<_> = in_turn.into_iter().filter(has_no_detour).collect();
    let same: Vec<_> =
        in_turn.iter().map(|query| PathQuery::new(query.start, query.goal)).collect();
    let [small, large] = best_times([&mut || _ = black_box(cost(&unlocked, &same)), &mut || {
        _ = black_box(cost(&site.grid, &in_turn))
    }])
    .map(|seconds| seconds / same.len() as f64);
    report.figure(
        "a query by each of them in turn against a plain one, where the path is the same",
        versus(small, large, 1),
    );
    let with_filters = costs_of(&mut site)?;
    report
        .figure("moving a 1 m crate, with them against none", versus(alone[0], with_filters[0], 0));
    report.figure(
        "opening or shutting a locked gate, the same",
        versus(alone[1], with_filters[1], 0),
    );
    Ok(())
}

pub fn questions(report: &mut Report) -> Result<()> {
    let (sites, master, random) =
        ([rooms(11)?, rooms(35)?], holding(0..KEYS), &mut Rng::with_seed(2));
    let views = [
        sites[0].grid.default_view().with_filter(&master)?,
        sites[1].grid.default_view().with_filter(&master)?,
    ];
    for (view, rooms) in views.iter().zip([121, 1225]) {
        let all = PathQuery::to_any(Vec3::ZERO, points(view, 500, random));
        let (mut to_any, mut to_winner) = (Vec::new(), Vec::new());
        for start in points(view, 500, random) {
            let mut query = all.clone();
            query.start = start;
            to_winner.push(PathQuery::new(start, view.find_path(&query)?.end()));
            to_any.push(query);
        }
        let search = |queries: &[PathQuery]| {
            queries.iter().for_each(|query| _ = black_box(view.find_path(query)))
        };
        let [small, large] = best_times([&mut || search(&to_winner), &mut || search(&to_any)])
            .map(|seconds| seconds / 500.0);
        report.figure(
            &format!("the nearest of 500 in {rooms} rooms, against one search to the winner"),
            versus(small, large, 1),
        );
    }
    let field = |view: &GridView, bound: f32| -> Result<(f64, usize)> {
        let cells = view.distance_field(&[Vec3::ZERO], bound)?.cells().len();
        Ok((best_time(|| view.distance_field(&[Vec3::ZERO], bound)), cells))
    };
    let (near, far, on_more) =
        (field(&views[0], 15.0)?, field(&views[0], 50.0)?, field(&views[1], 15.0)?);
    report.figure("a field of 15 m, on ten times the ground", versus(near.0, on_more.0, 0));
    report.figure(
        &format!(
            "a field of 50 m against 15 m, with {:.1}× the cells",
            far.1 as f64 / near.1 as f64
        ),
        versus(near.0, far.0, 1),
    );
    let flight = PathQuery::away_from(Vec3::X * 2.0, Vec3::ZERO, 12.0);
    let seconds = best_time(|| views[0].find_path(&flight));
    report.figure("a flight of 12 m, with the threat's flood", format!("{:.1} ms", seconds * 1e3));
    Ok(())
}
