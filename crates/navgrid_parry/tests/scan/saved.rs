//! Grids in files: as the whole level, as a cache, and spoilt.
//!
//! `NAVGRID_FUZZ_SECONDS=600` makes the fuzzing a long run.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fastrand::Rng;
use navgrid::{glam::*, *};
use navgrid_parry::{
    Solid,
    parry3d::{math::Pose, shape::SharedShape},
};

use crate::level::*;

const FIXTURE: &[u8] = include_bytes!("../fixtures/grid_v1.navgrid");

fn bytes_of(grid: &Grid) -> Vec<u8> {
    let mut bytes = Vec::new();
    grid.save(&mut bytes).unwrap();
    bytes
}

fn with_leaps(mut settings: GridSettings) -> GridSettings {
    let athlete = settings.profiles[0].clone().with_drop(3.0).with_jump(1.5).with_climb(1.0);
    settings.profiles.push(Profile::new("second").with_radius(0.3));
    settings.profiles[0] = athlete;
    settings
}

fn with_overlay(grid: &Grid) -> Grid {
    let mut edit = grid.edit();
    edit.set_zone(ZoneId(1), Zone::new(Vec3::X * 3.0, Footprint::Circle(2.0), 5.0)).unwrap();
    edit.set_zone(
        ZoneId(2),
        Zone::new(Vec3::Z * 5.0, Footprint::Rectangle(Vec2::new(3.0, 1.0)), Cost::Impassable)
            .with_yaw(1.0)
            .unless_key("blue"),
    )
    .unwrap();
    edit.set_link(
        LinkId(3),
        Link::one_way(Vec3::new(-7.0, 0.0, -7.0), Vec3::new(7.0, 0.0, 7.0))
            .with_cost(1.0)
            .with_width(2.0),
    )
    .unwrap();
    edit.set_gate(
        GateId(4),
        Gate::new(Panel::new(Vec3::new(-3.0, 1.0, 0.0), Vec3::new(4.0, 2.0, 0.1))).with_key("red"),
    )
    .unwrap();
    edit.commit().grid
}

/// Cells, moves, links and some paths, for every profile.
#[track_caller]
fn assert_same(a: &Grid, b: &Grid, random: &mut Rng) {
    assert_eq!(a.settings(), b.settings());
    for body in &a.settings().profiles {
        let [a, b] = [a, b].map(|grid| grid.view(&body.name).unwrap());
        let list = |view: GridView| {
            view.cells_in(Bounds::EVERYWHERE)
                .map(|cell| {
                    (
                        cell.position,
                        cell.cost,
                        cell.area,
                        view.neighbors(cell.cell).collect::<Vec<_>>(),
                    )
                })
                .collect::<Vec<_>>()
        };
        let cells = list(a);
        assert!(
            cells == list(b)
                && a.found_links_in(Bounds::EVERYWHERE).eq(b.found_links_in(Bounds::EVERYWHERE))
        );
        for mode in [SearchMode::Fast, SearchMode::Exact]
            .into_iter()
            .cycle()
            .take(20)
            .filter(|_| !cells.is_empty())
        {
            let [start, goal] = [(); 2].map(|()| cells[random.usize(..cells.len())].0);
            let query = PathQuery::new(start, goal).with_mode(mode);
            let [a, b] = [a, b].map(|view| {
                view.find_path(&query).map(|path| {
                    (
                        path.points().to_vec(),
                        path.cost(),
                        path.links().to_vec(),
                        path.gates().to_vec(),
                    )
                })
            });
            assert_eq!(a, b, "{query:?}");
        }
    }
}

fn scan_with(
    saved: &[u8],
    settings: &GridSettings,
    solids: &[Solid],
) -> Result<Update, InputError> {
    let (grid, geometry) = (Grid::new(settings.clone())?, geometry(solids));
    let (mut survey, mut edit) = (Survey::new(&grid), grid.edit());
    survey.use_saved(SavedGrid::read(saved).unwrap(), settings)?;
    for (id, bounds) in (0..).zip(geometry.extents()) {
        survey.claim(ClaimId(id), Claim::Ground(bounds))?;
    }
    survey.plan(&mut edit, Arc::new(geometry));
    Ok(edit.commit())
}

#[test]
fn a_loaded_grid_gives_the_same_paths_and_the_same_file() {
    for (seed, mut random, settings) in cases(12) {
        println!("seed {seed}");
        let grid = with_overlay(&scan(&with_leaps(settings), &cluttered(&mut random)));
        let bytes = bytes_of(&grid);
        let loaded = Grid::load(&bytes[..]).unwrap();
        assert_same(&grid, &loaded, &mut random);
        assert!(bytes_of(&loaded) == bytes);
        let dearer = |grid: &Grid| {
            let mut edit = grid.edit();
            edit.set_settings(grid.settings().clone().with_area("road", 9.0)).unwrap();
            edit.commit().grid
        };
        assert_same(&dearer(&grid), &dearer(&loaded), &mut random);
        assert!(
            loaded.edit().set_cell(IVec2::ZERO, None).is_err()
                && loaded.edit().set_settings(GridSettings::default().with_cell_size(3.0)).is_err()
        );
    }
}

#[test]
fn a_tower_with_holes_in_its_storeys_comes_back() {
    let (mut random, mut solids) = (Rng::with_seed(1), Vec::new());
    for storey in 0..12 {
        for mut solid in [floor(), wall(&mut random), wall(&mut random)] {
            solid.pose.translation.y += 4.5 * storey as f32;
            solids.push(solid);
        }
    }
    let grid = scan(&GridSettings::default(), &solids);
    let loaded = Grid::load(&bytes_of(&grid)[..]).unwrap();
    assert!(cells(&grid).len() > 12 * 3000);
    assert_same(&grid, &loaded, &mut random);
}

#[test]
fn a_tile_map_comes_back_as_one() {
    let (mut edit, mut random) =
        (Grid::new(GridSettings::default().with_cell_size(1.0)).unwrap().edit(), Rng::with_seed(1));
    for _ in 0..4000 {
        let floors = [
            Floor::at(0.1 * random.f32()).with_area(Area::named("sand")),
            Floor::at(-3e6),
            Floor::at(5.0),
        ];
        edit.set_column(
            IVec2::new(random.i32(-40..40), random.i32(-20..20)),
            &floors[..random.usize(1..=3)],
        )
        .unwrap();
    }
    let grid = edit.commit().grid;
    let built_on = |grid: &Grid| {
        let mut edit = grid.edit();
        (-40..40).for_each(|x| edit.set_cell(IVec2::new(x, 0), Floor::at(0.0)).unwrap());
        edit.commit().grid
    };
    assert_same(
        &built_on(&grid),
        &built_on(&Grid::load(&bytes_of(&grid)[..]).unwrap()),
        &mut random,
    );
    assert_eq!(
        Grid::load(&bytes_of(&Grid::default())[..]).unwrap().default_view().walkable_cells(),
        0
    );
}

#[test]
fn as_a_cache_it_gives_a_fresh_scans_grid_whatever_has_changed() {
    for (seed, mut random, settings) in cases(16) {
        println!("seed {seed}");
        let settings = if seed % 2 == 0 { with_leaps(settings) } else { settings };
        let mut solids = cluttered(&mut random);
        solids.push(block(Pose::translation(60.0, 0.0, 0.0), [-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]));
        let bytes = bytes_of(&scan(&settings, &solids));
        random.shuffle(&mut solids);
        let same = scan_with(&bytes, &settings, &solids).unwrap();
        assert!(same.tiles_loaded > 0 && same.tiles_stale == 0);
        assert_same(&same.grid, &scan(&settings, &solids), &mut random);

        let near: Vec<usize> =
            (0..solids.len()).filter(|index| solids[*index].pose.translation.x < 50.0).collect();
        let index = near[random.usize(..near.len())];
        match seed % 5 {
            0 => solids[index].pose.translation.x += 0.3,
            1 => solids[index].area = Area::named("water"),
            2 => solids[index].shape = SharedShape::cone(2.0, 1.5),
            3 => _ = solids.remove(index),
            _ => solids.extend(prop(&mut random)),
        }
        let changed = scan_with(&bytes, &settings, &solids).unwrap();
        assert!(changed.tiles_loaded > 0 && changed.tiles_stale > 0);
        assert_same(&changed.grid, &scan(&settings, &solids), &mut random);
        let error = scan_with(&bytes, &settings.clone().with_cell_size(0.4), &solids).unwrap_err();
        assert_eq!(error.field, "settings");
    }
}

#[test]
fn shapes_with_the_same_box_have_different_fingerprints() {
    let corners = [Vec3::NEG_ONE, Vec3::ONE, Vec3::X, Vec3::Z];
    let field = |middle| {
        SharedShape::heightfield(
            navgrid_parry::parry3d::utils::Array2::new(
                3,
                3,
                vec![-1.0, 0.0, 0.0, 0.0, middle, 0.0, 0.0, 0.0, 1.0],
            ),
            Vec3::new(2.0, 1.0, 2.0),
        )
    };
    let voxels = |third| SharedShape::voxels(Vec3::ONE, &[IVec3::NEG_ONE, IVec3::ZERO, third]);
    let shapes = [
        SharedShape::cuboid(1.0, 1.0, 1.0),
        SharedShape::ball(1.0),
        SharedShape::cylinder(1.0, 1.0),
        SharedShape::cone(1.0, 1.0),
        SharedShape::round_cuboid(0.5, 0.5, 0.5, 0.5),
        SharedShape::round_cuboid(0.75, 0.75, 0.75, 0.25),
        SharedShape::convex_hull(&corners).unwrap(),
        SharedShape::trimesh(corners.into(), vec![[0, 1, 2]]).unwrap(),
        SharedShape::trimesh(corners.into(), vec![[0, 1, 3]]).unwrap(),
        SharedShape::compound(vec![(Pose::IDENTITY, SharedShape::ball(1.0))]),
        field(0.0),
        field(0.5),
        voxels(IVec3::NEG_X),
        voxels(IVec3::NEG_Z),
    ];
    let of = |shape: &SharedShape| {
        geometry(&[Solid::new(shape.clone(), Pose::IDENTITY)])
            .fingerprint(Bounds::around(Vec3::ZERO, Vec3::ONE))
            .unwrap()
    };
    assert_eq!(shapes.iter().map(of).collect::<std::collections::HashSet<_>>().len(), shapes.len());
}

/// What the fixture was saved from.
fn yard() -> Grid {
    let frame = Pose::translation(2.0, 0.0, -4.0);
    let solids = [
        floor(),
        ramp(frame, 1.5, 30.0, 2.5).with_area(Area::named("road")),
        block(frame, [0.0, 1.3, -2.0], [4.0, 1.5, 2.0]),
        block(Pose::IDENTITY, [-9.0, 0.0, 2.0], [-6.05, 2.5, 2.2]),
        block(Pose::IDENTITY, [-5.13, 0.0, 2.0], [9.0, 2.5, 2.2]),
    ];
    with_overlay(&scan(&with_leaps(GridSettings::default()), &solids))
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let grid = Grid::load(FIXTURE).unwrap();
    let (view, fresh) = (grid.default_view(), yard());
    assert!(
        grid.zones().eq(fresh.zones())
            && grid.links().eq(fresh.links())
            && grid.gates().eq(fresh.gates())
            && grid.settings() == fresh.settings()
    );
    let facts = (
        view.walkable_cells(),
        grid.view("second").unwrap().walkable_cells(),
        view.found_links_in(Bounds::EVERYWHERE).count(),
    );
    assert_eq!(facts, (3906, 4098, 4));
    let through_the_door = view
        .find_path(&PathQuery::new(Vec3::new(-5.6, 0.0, 4.0), Vec3::new(-5.6, 0.0, 1.0)))
        .unwrap();
    assert!(through_the_door.length() < 3.05);
    assert_eq!(view.ground_height(Vec2::new(4.0, -4.0)), Some(1.5));
}

fn body_of(file: &[u8]) -> Vec<u8> {
    miniz_oxide::inflate::decompress_to_vec(&file[36..]).unwrap()
}

/// A file with this body, and the right sizes and checksum.
fn sealed(body: &[u8]) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec(body, 1);
    let numbers = [body.len() as u64, packed.len() as u64, xxhash_rust::xxh3::xxh3_64(&packed)];
    [&FIXTURE[..12], numbers.map(u64::to_le_bytes).as_flattened(), &packed].concat()
}

#[test]
fn a_file_that_cannot_be_read_gets_an_error_that_names_the_cause() {
    let with =
        |at: usize, bytes: &[u8]| [&FIXTURE[..at], bytes, &FIXTURE[at + bytes.len()..]].concat();
    let body = body_of(FIXTURE);
    let settings_end = body.iter().position(|byte| *byte == 1).unwrap();
    let cases = [
        (Vec::new(), "cut short"),
        (FIXTURE[..20].to_vec(), "cut short"),
        (FIXTURE[..FIXTURE.len() - 1].to_vec(), "cut short"),
        (b"(version: 1)".to_vec(), "not a saved grid"),
        (b"version https://git-lfs".to_vec(), "not a saved grid"),
        (with(8, &[2]), "has version 2"),
        (with(100, &[!FIXTURE[100]]), "checksum"),
        (with(12, &(1_u64 << 40).to_le_bytes()), "too large"),
        (with(12, &(1_u64 << 29).to_le_bytes()), "too large"),
        (with(20, &u64::MAX.to_le_bytes()), "too large"),
        (sealed(&body[..body.len() - 9]), "record cannot be read"),
        (
            sealed(&[&body[..settings_end], &[0, 0, 0, 0, 0, 255, 255, 255, 255, 15]].concat()),
            "too large",
        ),
    ];
    for (bytes, cause) in cases {
        let error = Grid::load(&bytes[..]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn no_file_makes_the_reader_or_its_grid_panic() {
    let seconds =
        std::env::var("NAVGRID_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (_, mut random, settings) = case(3);
    let bodies = [
        body_of(FIXTURE),
        body_of(&bytes_of(&scan(&with_leaps(settings), &cluttered(&mut random)))),
    ];
    let (end, mut outcomes) = (Instant::now() + Duration::from_secs(seconds), [0, 0]);
    for seed in (0..).take_while(|seed| *seed < 2000 || Instant::now() < end) {
        let mut random = Rng::with_seed(seed);
        let mut body = bodies[random.usize(..2)].clone();
        for _ in 0..[1, 2, 8, 40][random.usize(..4)] {
            // The settings and the overlay are at the start, and few among many floors.
            let within = if random.u8(..5) == 0 { 1200 } else { body.len() };
            let at = random.usize(..within);
            let (other, end) =
                (body[random.usize(..body.len())], (at + random.usize(1..60)).min(body.len()));
            match random.u8(..12) {
                0 => body[at] = random.u8(..),
                1 => _ = body.remove(at),
                2 if body[at].is_ascii_digit() => body[at] = random.digit(10) as u8,
                3 => body[at..end].fill(other),
                4 => body[at..end]
                    .iter_mut()
                    .filter(|byte| **byte >= 0x20)
                    .for_each(|byte| *byte ^= random.u8(..0x20)),
                _ => body[at] ^= 1 << random.u8(..7),
            }
        }
        let file = sealed(&body);
        let outcome = std::panic::catch_unwind(move || {
            Grid::load(&file[..]).map(|grid| ask_everything(&grid, random)).is_ok()
        });
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")))] += 1;
    }
    println!("{outcomes:?} were refused and read");
    assert!(outcomes.iter().all(|count| *count > 200), "{outcomes:?}");
}

fn ask_everything(grid: &Grid, mut random: Rng) {
    for view in grid.settings().profiles.iter().map(|body| grid.view(&body.name).unwrap()) {
        let cells: Vec<_> = view.cells_in(Bounds::EVERYWHERE).collect();
        for mode in [SearchMode::Fast, SearchMode::Exact]
            .into_iter()
            .cycle()
            .take(6)
            .filter(|_| !cells.is_empty())
        {
            let [start, goal] = [(); 2]
                .map(|()| cells[random.usize(..cells.len())].position + Vec3::X * random.f32());
            _ = view
                .find_path(&PathQuery::new(start, goal).with_mode(mode).with_partial(true))
                .map(|path| view.is_path_open(&path));
            _ = (
                view.line_of_sight(start, goal),
                view.explain(start),
                view.distance_field(&[start], 3.0),
            );
        }
    }
}
