//! Drops, jumps and climbs that the scan finds.

use std::sync::Arc;

use navgrid::{
    LinkKind::{Climb, Jump},
    glam::{Quat, Vec3, Vec3Swizzles},
    *,
};
use navgrid_parry::{
    Solid,
    parry3d::{
        math::Pose,
        query::{Ray, intersection_test},
        shape::Capsule,
    },
};

use crate::{level::*, oracle::dijkstra};

fn athlete() -> GridSettings {
    GridSettings::default()
        .with_profiles([Profile::default().with_drop(3.0).with_jump(2.0).with_climb(1.2)])
}

/// Two roofs 6 m wide. The first ends at x = 0, and the second is `gap` further and `fall` lower.
fn roofs(frame: Pose, gap: f32, fall: f32) -> Vec<Solid> {
    vec![
        block(frame, [-4.0, -9.0, -3.0], [0.0, 0.0, 3.0]),
        block(frame, [gap, -9.0, -3.0], [gap + 4.0, -fall, 3.0]),
    ]
}

fn ends(frame: Pose, gap: f32, fall: f32) -> [Vec3; 2] {
    [Vec3::X * -3.0, Vec3::new(gap + 3.0, -fall, 0.0)].map(|end| frame.transform_point(end))
}

/// The kinds of link on the way there, and on the way back.
fn kinds(view: GridView, [start, goal]: [Vec3; 2]) -> [Option<Vec<LinkKind>>; 2] {
    [[start, goal], [goal, start]].map(|[from, to]| {
        let path = view.find_path(&PathQuery::new(from, to)).ok()?;
        Some(path.links().iter().map(|link| link.kind).collect())
    })
}

fn links(grid: &Grid) -> Vec<FoundLink> {
    grid.default_view().found_links_in(Bounds::EVERYWHERE).cloned().collect()
}

fn with_reaches(settings: GridSettings, random: &mut fastrand::Rng) -> GridSettings {
    let [drop, jump, climb] = [5.0, 3.5, 2.0].map(|most| between(random, -0.5, most).max(0.0));
    let body = settings.profiles[0].clone().with_drop(drop).with_jump(jump).with_climb(climb);
    settings.with_profiles([body])
}

#[test]
fn gaps_and_ledges_are_crossed_just_if_they_are_within_reach() {
    let drop = Some(LinkKind::Drop);
    let table = [
        (0.6, 0.0, [Some(Jump); 2]),
        (1.97, 0.0, [Some(Jump); 2]),
        (2.15, 0.0, [None; 2]),
        (1.9, 1.1, [Some(Jump); 2]),
        (1.9, 2.9, [Some(Jump), None]),
        (1.5, 3.1, [None; 2]),
        (0.0, 0.6, [drop, Some(Climb)]),
        (0.0, 1.2, [drop, Some(Climb)]),
        (0.0, 1.3, [drop, None]),
        (0.0, 3.0, [drop, None]),
        (0.0, 3.1, [None; 2]),
    ];
    for (seed, mut random, own) in cases(12) {
        let (frame, settings) =
            (frame(&mut random, 20.0), athlete().with_cell_size(own.cell_size.min(0.33)));
        for (gap, fall, expected) in table {
            let grid = scan(&settings, &roofs(frame, gap, fall));
            let found = kinds(grid.default_view(), ends(frame, gap, fall));
            assert_eq!(
                found,
                expected.map(|kind| kind.map(|kind| vec![kind])),
                "seed {seed}, {gap} across, {fall} down"
            );
        }
    }
}

#[test]
fn nobody_jumps_through_a_railing_or_a_window_or_under_a_low_ceiling() {
    for (seed, mut random, _) in cases(6) {
        let frame = frame(&mut random, 20.0);
        let across =
            |x: f32, bottom: f32, top: f32| block(frame, [x, bottom, -4.0], [x + 0.04, top, 4.0]);
        let ceiling = |height: f32| block(frame, [-1.0, height, -4.0], [3.0, height + 0.2, 4.0]);
        let settings = GridSettings::default()
            .with_profiles([Profile::default().with_drop(3.0).with_jump(2.0)]);
        for (what, solids, is_open) in [
            ("a rail", vec![across(-0.1, 0.96, 1.0)], false),
            ("a window", vec![across(-0.1, 0.0, 0.3), across(-0.1, 1.9, 4.0)], false),
            ("a wire", vec![across(0.3, 1.5, 1.52)], false),
            ("a low ceiling", vec![ceiling(1.95)], false),
            ("a high ceiling", vec![ceiling(2.5)], true),
        ] {
            for (gap, fall) in [(1.6, 0.0), (0.0, 2.0)] {
                let grid = scan(&settings, &[roofs(frame, gap, fall), solids.clone()].concat());
                let [there, _] = kinds(grid.default_view(), ends(frame, gap, fall));
                assert_eq!(there.is_some(), is_open, "seed {seed}, {what}, {gap} across");
            }
        }
    }
}

#[test]
fn a_low_wall_is_climbed_over_unless_the_way_round_is_short() {
    for (seed, mut random, _) in cases(8) {
        let frame = frame(&mut random, 20.0);
        for (thickness, height, half_length, is_linked) in [
            (0.05, 1.1, 4.0, true),
            (0.5, 0.7, 4.0, true),
            (0.2, 1.3, 4.0, false),
            (0.2, 1.0, 0.2, false),
        ] {
            let wall = block(frame, [0.0, 0.0, -half_length], [thickness, height, half_length]);
            let grid = scan(&athlete(), &[block(frame, [-4.0, -1.0, -3.0], [4.0, 0.0, 3.0]), wall]);
            let case = format!("seed {seed}, {thickness} by {height} by {half_length}");
            assert_eq!(!links(&grid).is_empty(), is_linked, "{case}");
            let is_climbed = kinds(grid.default_view(), ends(frame, 0.0, 0.0))
                == [Some(vec![Climb]), Some(vec![Climb])];
            assert_eq!(is_climbed, is_linked, "{case}");
        }
    }
}

#[test]
fn awkward_ledges_are_found_wherever_they_lie_on_the_cells() {
    let (body, mut missed) = (athlete().profiles[0].clone(), Vec::new());
    for (seed, mut random, _) in cases(10) {
        let turned = frame(&mut random, 2.0);
        let frame = if seed % 2 == 0 { Pose::from_translation(turned.translation) } else { turned };
        let with = |gap: f32, fall: f32, min: [f32; 3], max: [f32; 3]| {
            (
                [roofs(frame, gap, fall), vec![block(frame, min, max)]].concat(),
                ends(frame, gap, fall),
            )
        };
        let slabs = |near: [[f32; 3]; 2], far: [[f32; 3]; 2]| {
            (
                vec![block(frame, near[0], near[1]), block(frame, far[0], far[1])],
                ends(frame, 1.5, -far[1][1]),
            )
        };
        let pitched = frame * Pose::from_rotation(Quat::from_rotation_z(-40_f32.to_radians()));
        let (mut eave, mut eave_ends) =
            slabs([[-0.1, -0.2, -3.0], [-0.09, -0.1, 3.0]], [[-4.0, -3.0, -3.0], [6.0, -2.0, 3.0]]);
        (eave[0], eave_ends[0]) = (
            block(pitched, [-4.0, -0.2, -3.0], [0.0, 0.0, 3.0]),
            pitched.transform_point(Vec3::X * -2.0),
        );
        let (squat, climber) =
            (body.clone().with_radius(0.8).with_height(1.2), body.clone().with_climb(2.8));
        for (what, body, (solids, ends), is_open) in [
            (
                "balcony",
                &body,
                slabs(
                    [[-4.0, -0.2, -3.0], [0.0, 0.0, 3.0]],
                    [[-4.0, -4.0, -3.0], [6.0, -2.9, 3.0]],
                ),
                true,
            ),
            (
                "walkways",
                &body,
                slabs([[-4.0, -0.2, -0.8], [0.0, 0.0, 0.8]], [[1.5, -0.2, -0.8], [6.0, 0.0, 0.8]]),
                true,
            ),
            ("eave", &body, (eave, eave_ends), true),
            ("squat", &squat, (roofs(frame, 0.0, 2.9), ends(frame, 0.0, 2.9)), true),
            ("kerb", &body, with(0.0, 1.5, [-0.2, 0.0, -3.0], [0.0, 0.38, 3.0]), true),
            ("parapet", &body, with(0.0, 2.9, [-0.2, 0.0, -3.0], [0.0, 1.0, 3.0]), true),
            ("fence", &body, with(0.0, 0.0, [0.0, 0.5, -4.0], [0.1, 1.0, 4.0]), true),
            ("indoors", &climber, with(0.0, 1.0, [-5.0, 2.5, -4.0], [5.0, 3.1, 4.0]), true),
            (
                "void",
                &body.clone().with_jump(0.0),
                with(1.1, 0.0, [-0.2, 0.0, -3.0], [0.0, 0.5, 3.0]),
                false,
            ),
        ] {
            let grid = scan(&GridSettings::default().with_profiles([body.clone()]), &solids);
            missed.extend(
                (grid.default_view().is_reachable(ends[0], ends[1]) != is_open)
                    .then_some((what, seed)),
            );
        }
    }
    assert_eq!(missed, []);
}

#[test]
fn the_why_blames_the_air_or_the_ledge_and_not_the_gap_taken_askew() {
    let ceiling = block(Pose::IDENTITY, [-5.0, 2.0, -4.0], [7.0, 2.2, 4.0]);
    let settings = GridSettings::default().with_profiles([Profile::default().with_jump(2.0)]);
    for (fall, why) in
        [(0.0, "no room for the body in the air"), (0.6, "ledge of 0.6 m, drop reaches 0.4")]
    {
        let grid =
            scan(&settings, &[roofs(Pose::IDENTITY, 1.8, fall), vec![ceiling.clone()]].concat());
        let [start, goal] = ends(Pose::IDENTITY, 1.8, fall);
        assert_eq!(grid.default_view().separation(start, goal).unwrap().barrier.to_string(), why);
    }
}

#[test]
fn a_run_of_ledge_is_one_link_with_lanes_a_body_apart() {
    let frame = Pose::translation(3.0, 0.0, 4.0);
    let [link] = &links(&scan(&athlete(), &roofs(frame, 1.5, 0.0)))[..] else { panic!() };
    assert!((5..=6).contains(&link.lanes.len()), "{link:?}");
    for (nth, lane) in link.lanes.iter().enumerate() {
        assert!(link.lanes[..nth].iter().all(|other| other.to.distance(lane.to) > 0.8));
        assert!(lane.from.x < 2.5 && lane.to.x > 5.0, "{lane:?}");
    }
}

#[test]
fn a_roof_leads_both_into_the_alley_and_across_it() {
    let alley = block(Pose::IDENTITY, [0.0, -9.0, -3.0], [1.9, -2.5, 3.0]);
    let grid = scan(&athlete(), &[roofs(Pose::IDENTITY, 1.9, 0.0), vec![alley]].concat());
    let ([start, goal], view) = (ends(Pose::IDENTITY, 1.9, 0.0), grid.default_view());
    let below = Vec3::new(0.95, -2.5, 0.0);
    assert_eq!(kinds(view, [start, goal]), [Some(vec![Jump]), Some(vec![Jump])]);
    assert_eq!(kinds(view, [start, below]), [Some(vec![LinkKind::Drop]), None]);
    // Going as near as it can, it stays where it can get back from.
    let path =
        grid.find_path(&PathQuery::new(start, below.with_y(-30.0)).with_partial(true)).unwrap();
    assert_eq!((path.is_partial(), path.end().y), (true, 0.0));
}

#[test]
fn zones_filters_and_gates_bear_on_a_found_link() {
    let (grid, ends) =
        (scan(&athlete(), &roofs(Pose::IDENTITY, 1.5, 0.0)), ends(Pose::IDENTITY, 1.5, 0.0));
    let strip =
        |x: f32, cost: Cost| Zone::new(Vec3::X * x, Footprint::Rectangle([0.6, 9.0].into()), cost);
    let edited = |grid: &Grid, change: &dyn Fn(&mut GridEdit)| {
        let mut edit = grid.edit();
        change(&mut edit);
        edit.commit().grid
    };
    let (key, jumps) = (NavFilter::default().with_key("red"), [Some(vec![Jump]), Some(vec![Jump])]);
    for x in [-0.5, 2.0] {
        let zone = strip(x, Cost::Impassable).unless_key("red");
        let zoned = edited(&grid, &|edit| edit.set_zone(ZoneId(0), zone).unwrap());
        assert_eq!(kinds(zoned.default_view(), ends), [None, None]);
        assert_eq!(kinds(zoned.default_view().with_filter(&key).unwrap(), ends), jumps);
    }
    let gate = Gate::new(Panel::new(Vec3::new(0.7, 1.0, 0.0), Vec3::new(0.1, 2.0, 8.0)));
    let gated = edited(&grid, &|edit| edit.set_gate(GateId(0), gate.clone()).unwrap());
    assert_eq!(kinds(gated.default_view(), ends), [None, None]);
    assert_eq!(
        kinds(edited(&gated, &|edit| edit.remove_gate(GateId(0))).default_view(), ends),
        jumps
    );
}

#[test]
fn a_new_reach_needs_no_rescan_and_the_why_gives_its_figures() {
    for (gap, fall, is_up, why) in [
        (2.4, 0.0, false, "gap of 2.4 m, jump reaches 2.0"),
        (0.0, 3.5, false, "ledge of 3.5 m, drop reaches 3.0"),
        (0.0, 1.6, true, "ledge of 1.6 m, climb reaches 1.2"),
    ] {
        let (grid, mut ends) =
            (scan(&athlete(), &roofs(Pose::IDENTITY, gap, fall)), ends(Pose::IDENTITY, gap, fall));
        ends.rotate_left(is_up.into());
        assert_eq!(
            grid.default_view().separation(ends[0], ends[1]).unwrap().barrier.to_string(),
            why
        );
        let with = |grid: &Grid, body: Profile| {
            let mut edit = grid.edit();
            edit.set_settings(GridSettings::default().with_profiles([body])).unwrap();
            edit.commit()
        };
        let further = with(&grid, Profile::default().with_drop(4.0).with_jump(2.5).with_climb(1.7));
        assert!(
            further.columns_cast == 0 && further.grid.default_view().is_reachable(ends[0], ends[1])
        );
        assert_eq!(links(&with(&further.grid, Profile::default()).grid), []);
    }
}

#[test]
fn a_reach_past_its_limit_is_refused_by_name() {
    let body = Profile::default;
    for (body, field) in [
        (body().with_drop(33.0), "drop"),
        (body().with_jump(16.1), "jump"),
        (body().with_climb(f32::NAN), "climb"),
    ] {
        assert!(
            GridSettings::default()
                .with_profiles([body])
                .validate()
                .unwrap_err()
                .field
                .ends_with(field)
        );
    }
}

#[test]
fn random_arcs_touch_nothing_and_paths_over_them_are_the_cheapest() {
    let (mut swept, mut taken) = (0, 0);
    for (seed, mut random, settings) in cases(30) {
        let (settings, solids) = (with_reaches(settings, &mut random), cluttered(&mut random));
        let (grid, body) = (scan(&settings, &solids), &settings.profiles[0]);
        let Profile { radius, height, step, .. } = *body;
        let capsule =
            Capsule::new(Vec3::Y * (radius + 0.05), Vec3::Y * (height - radius), 0.85 * radius);
        for link in links(&grid) {
            for arc in &link.lanes {
                let (case, fall) = (format!("seed {seed}, {arc:?}"), arc.from.y - arc.to.y);
                let hits = |feet: Vec3, capsule: &Capsule| {
                    let pose = Pose::from_translation(feet);
                    solids.iter().any(|solid| {
                        intersection_test(&pose, capsule, &solid.pose, &*solid.shape).unwrap()
                    })
                };
                // A body that stands on a slope is lifted by a step, as on a path, until it has left it.
                let on_slope = [arc.from, arc.to]
                    .map(|end| hits(end, &Capsule { radius: capsule.radius + 0.04, ..capsule }));
                let lifted =
                    Capsule::new(Vec3::Y * (radius + step), capsule.segment.b, capsule.radius);
                for nth in 0..=60 {
                    let seconds = arc.seconds() * nth as f32 / 60.0;
                    let is_lifted = on_slope[0] && seconds < 0.25
                        || on_slope[1] && seconds > arc.seconds() - 0.25;
                    assert!(
                        !hits(arc.point_at(seconds), if is_lifted { &lifted } else { &capsule }),
                        "{case}"
                    );
                }
                for end in [arc.from, arc.to] {
                    let ray = Ray::new(end + Vec3::Y * step, Vec3::NEG_Y);
                    assert!(
                        solids.iter().any(|solid| solid.shape.intersects_ray(
                            &solid.pose,
                            &ray,
                            2.0 * step
                        )),
                        "{case}"
                    );
                }
                assert!(
                    (-step - 0.03..=body.drop.max(body.climb).max(step) + 0.03).contains(&fall),
                    "{case}"
                );
                assert!(link.back.is_none() || fall <= body.climb.max(step) + 0.03, "{case}");
                assert!(
                    arc.from.xz().distance(arc.to.xz())
                        < body.jump + 5.0 * radius + 8.0 * settings.cell_size,
                    "{case}"
                );
                swept += 1;
            }
        }
        let cells = cells(&grid);
        let start = cells[random.usize(..cells.len())];
        let costs = dijkstra(grid.default_view(), start.cell);
        for goal in (0..20).map(|_| cells[random.usize(..cells.len())]) {
            let query = PathQuery::new(start.position, goal.position).with_smooth(false);
            let [exact, fast] = [SearchMode::Exact, SearchMode::Fast]
                .map(|mode| grid.find_path(&query.clone().with_mode(mode)).ok());
            assert_eq!(
                [exact.is_some(), fast.is_some()],
                [costs.contains_key(&goal.cell); 2],
                "seed {seed}"
            );
            if let Some(path) = exact {
                assert!((f64::from(path.cost()) - costs[&goal.cell]).abs() < 0.01, "seed {seed}");
                taken += path.links().len();
            }
        }
    }
    assert!(swept > 500 && taken > 50, "{swept}, {taken}");
}

#[test]
fn random_rescans_find_the_links_of_a_fresh_scan() {
    let mut changes = 0;
    for (seed, mut random, settings) in cases(10) {
        let (empty, solids) =
            (Grid::new(with_reaches(settings, &mut random)).unwrap(), cluttered(&mut random));
        let survey_of = || {
            let mut survey = Survey::new(&empty);
            survey
                .claim(ClaimId(0), Claim::Area(Bounds::around(Vec3::ZERO, Vec3::splat(HALF_SIDE))))
                .unwrap();
            survey
        };
        let (mut geometry, mut survey) = (geometry(&solids), survey_of());
        let update = |survey: &mut Survey, grid: &Grid, geometry: &navgrid_parry::ParryGeometry| {
            let mut edit = grid.edit();
            survey.plan(&mut edit, Arc::new(geometry.clone()));
            edit.commit().grid
        };
        let mut grid = update(&mut survey, &empty, &geometry);
        for _ in 0..8 {
            let id = ColliderId(random.u64(1..solids.len() as u64));
            geometry.remove(id).into_iter().for_each(|bounds| survey.touch(bounds));
            survey.touch(geometry.insert(id, prop(&mut random).remove(0)).unwrap());
            let next = update(&mut survey, &grid, &geometry);
            changes += usize::from(links(&next) != links(&grid));
            grid = next;
        }
        let fresh = update(&mut survey_of(), &empty, &geometry);
        assert_eq!(links(&grid), links(&fresh), "seed {seed}");
        let cells = cells(&fresh);
        for cell in &cells {
            assert!(
                grid.default_view()
                    .neighbors(cell.cell)
                    .eq(fresh.default_view().neighbors(cell.cell)),
                "seed {seed}"
            );
            let [kept, expected] = [&grid, &fresh]
                .map(|grid| grid.default_view().is_reachable(cells[0].position, cell.position));
            assert_eq!(kept, expected, "seed {seed}");
        }
    }
    assert!(changes > 30, "{changes}");
}
