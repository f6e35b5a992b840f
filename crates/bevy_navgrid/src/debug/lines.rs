//! What lies over the floors, drawn as gizmos in each frame.

use std::{collections::VecDeque, f32::consts::FRAC_PI_2};

use bevy::prelude::*;
use navgrid::{Bounds, Cost, Footprint, GridView, Key, LinkState};

use super::{
    options::{HeightSlice, NavGridDebug},
    palette,
    path_test::{PathTest, run_path_test},
    reveal::PathReveal,
    spaces::Shown,
};
use crate::{
    backend::obstacle_boxes,
    clock::Clock,
    grid::nav_grid::NavGrid,
    platform::{docks::Docks, gangway::Side},
    requests::components::NavPath,
    space::Space,
};

/// Lines are drawn this far above the ground.
pub const RAISE: Vec3 = Vec3::new(0.0, 0.1, 0.0);
const FLASH_SECONDS: f64 = 0.6;
const MOST_FLASHES: usize = 512;
const MOST_NODES: usize = 8192;
const MOST_ARCS: usize = 4096;

#[derive(Default, Reflect, GizmoConfigGroup)]
pub struct NavGizmos;

/// Dark and wider, under lines that may lie on a floor of their own colour.
#[derive(Default, Reflect, GizmoConfigGroup)]
struct Casings;

pub fn when(is_on: fn(&NavGridDebug) -> bool) -> impl Fn(Res<NavGridDebug>) -> bool {
    move |options| options.enabled && is_on(&options)
}

fn in_each_space<G: GizmoConfigGroup>(
    draw: fn(&mut Gizmos<G>, &NavGridDebug, &NavGrid),
) -> impl Fn(Gizmos<G>, Shown) {
    move |mut gizmos, shown| {
        shown.draw_each(&mut gizmos, |gizmos, of| draw(gizmos, &shown.options, of.grid))
    }
}

pub fn install(app: &mut App) {
    let layers = (
        follow_slice.run_if(resource_changed::<NavGridDebug>),
        (in_each_space(draw_casings), in_each_space(draw_links::<NavGizmos>))
            .run_if(when(|options| options.links)),
        in_each_space(draw_zones).run_if(when(|options| options.zones)),
        in_each_space(draw_gates).run_if(when(|options| options.gates)),
        draw_obstacles.run_if(when(|options| options.obstacles)),
        (draw_rescans, in_each_space(draw_holds)).run_if(when(|options| options.rescans)),
        draw_gangways.run_if(when(|options| options.links)),
        draw_chosen_query.run_if(when(|options| options.selected.is_some())),
        draw_reveals.run_if(any_with_component::<PathReveal>),
    );
    app.init_gizmo_group::<Casings>()
        .init_gizmo_group::<NavGizmos>()
        .add_systems(PostUpdate, layers.chain().after(run_path_test));
}

fn follow_slice(mut store: ResMut<GizmoConfigStore>, options: Res<NavGridDebug>) {
    let (config, _) = store.config_mut::<NavGizmos>();
    (config.depth_bias, config.line.width) =
        (if options.slice.is_some() { -1.0 } else { -0.002 }, 2.5);
    let (config, _) = store.config_mut::<Casings>();
    (config.depth_bias, config.line.width) =
        (if options.slice.is_some() { -0.9 } else { -0.001 }, 5.5);
}

pub fn upright(center: Vec3) -> Isometry3d {
    Isometry3d::new(center, Quat::from_rotation_x(FRAC_PI_2))
}

fn draw_box(gizmos: &mut Gizmos<NavGizmos>, bounds: Bounds, color: Color) {
    gizmos.cube(Transform::from_translation(bounds.center()).with_scale(bounds.size()), color);
}

/// Marks a point on the ground.
pub fn pin(gizmos: &mut Gizmos<NavGizmos>, point: Vec3, color: Color) {
    gizmos.line(point, point + Vec3::Y * 1.5, color);
    gizmos.sphere(point + Vec3::Y * 1.7, 0.2, color).resolution(12);
    gizmos.circle(upright(point + RAISE), 0.25, color).resolution(12);
}

/// A route's corners, with points between them that keep it above stairs.
pub fn draped(
    view: GridView,
    corners: impl IntoIterator<Item = Vec3>,
) -> impl Iterator<Item = Vec3> {
    const MOST_POINTS: f32 = 256.0;
    let mut last = None;
    corners.into_iter().flat_map(move |to| {
        let from: Vec3 = last.replace(to).unwrap_or(to);
        let cells = if (to.y - from.y).abs() > 0.05 {
            from.xz().distance(to.xz()) / view.cell_size()
        } else {
            0.0
        };
        let count = cells.clamp(1.0, MOST_POINTS).ceil();
        (1..=count as u32).map(move |nth| {
            let along = |nth: f32| from.lerp(to, (nth / count).min(1.0));
            let point = along(nth as f32);
            // The tread beside it may be the higher one.
            let near = [-1.0, 0.0, 1.0]
                .into_iter()
                .filter(|_| (nth as f32) < count)
                .map(|by| along(nth as f32 + by));
            let floors = near.filter_map(|near| {
                view.ground_height_below(near + Vec3::Y * view.profile().height / 2.0)
            });
            point.with_y(floors.fold(point.y, f32::max))
        })
    })
}

pub fn draw_line(
    gizmos: &mut Gizmos<NavGizmos>,
    options: &NavGridDebug,
    points: impl IntoIterator<Item = Vec3>,
    color: Color,
) {
    let mut last = None;
    for point in points {
        if let Some(last) = last
            .replace(point)
            .filter(|last| HeightSlice::holds(options.slice, last.midpoint(point)))
        {
            gizmos.line(last + RAISE, point + RAISE, color);
        }
    }
}

fn draw_casings(gizmos: &mut Gizmos<Casings>, options: &NavGridDebug, grid: &NavGrid) {
    // In 2D they could land on top.
    if grid.projection.plane().is_none() {
        draw_links(gizmos, options, grid);
        let buffer = &mut **gizmos;
        let colors = buffer.list_colors.iter_mut().chain(&mut buffer.strip_colors);
        colors.filter(|color| !color.red.is_nan()).for_each(|color| *color = palette::BLACK.into());
    }
}

fn draw_links<G: GizmoConfigGroup>(gizmos: &mut Gizmos<G>, options: &NavGridDebug, grid: &NavGrid) {
    let view = options.view(grid);
    for (id, link) in grid.snapshot().links() {
        let color = match view.link_state(id) {
            Some(LinkState::Connected) => palette::PURPLE,
            Some(LinkState::Locked) | None => palette::GREY,
            Some(_) => palette::VERMILION,
        };
        let arrow = gizmos.arrow(link.start + RAISE, link.end + RAISE, color).with_tip_length(0.4);
        drop(if link.two_way { arrow.with_double_end() } else { arrow });
        for end in [link.start, link.end] {
            gizmos.circle(upright(end + RAISE), 0.3, color).resolution(12);
            let aside =
                (link.end - link.start).cross(Vec3::Y).normalize_or_zero() * link.width / 2.0;
            gizmos.line(end + RAISE - aside, end + RAISE + aside, color);
        }
    }
    let lanes = view.found_links_in(Bounds::EVERYWHERE).flat_map(|link| {
        let is_open = view.link_state(link.id) == Some(LinkState::Connected);
        link.lanes.iter().map(move |arc| (link, arc, is_open))
    });
    for (link, arc, is_open) in lanes.take(MOST_ARCS) {
        let color = match (is_open, link.back) {
            (false, _) => palette::GREY,
            (true, Some(_)) => palette::PURPLE,
            (true, None) => palette::ORANGE,
        };
        gizmos.linestrip(
            (0..=10).map(|nth| arc.point_at(arc.seconds() * nth as f32 / 10.0) + RAISE),
            color,
        );
    }
}

fn draw_gates(gizmos: &mut Gizmos<NavGizmos>, options: &NavGridDebug, grid: &NavGrid) {
    let view = options.view(grid);
    for (id, gate) in grid.snapshot().gates() {
        let color = match (gate.is_open(), view.may_open(id)) {
            (true, _) => palette::GREEN,
            (false, true) => palette::SKY,
            (false, false) => palette::VERMILION,
        };
        for panel in gate.leaves.iter().chain([&gate.doorway]) {
            let (rotation, scale) = (Quat::from_rotation_y(panel.yaw), panel.size + 0.04);
            gizmos.cube(Transform { translation: panel.center, rotation, scale }, color);
        }
    }
}

fn draw_zones(gizmos: &mut Gizmos<NavGizmos>, options: &NavGridDebug, grid: &NavGrid) {
    for (_, zone) in grid.snapshot().zones() {
        let color = match zone.cost {
            _ if options.filter.keys().any(|name| Some(Key::named(name)) == zone.unless_key) => {
                palette::GREY
            }
            Cost::Impassable => palette::VERMILION,
            _ => palette::YELLOW,
        };
        let half = Vec3::Y * zone.height / 2.0;
        match zone.footprint {
            Footprint::Circle(radius) => {
                for center in [zone.center - half, zone.center + RAISE, zone.center + half] {
                    gizmos.circle(upright(center), radius, color);
                }
            }
            Footprint::Rectangle(size) => {
                let (rotation, scale) =
                    (Quat::from_rotation_y(zone.yaw), Vec3::new(size.x, zone.height, size.y));
                gizmos.cube(Transform { translation: zone.center, rotation, scale }, color);
            }
            _ => draw_box(gizmos, zone.bounds(), color),
        }
    }
}

fn draw_obstacles(mut gizmos: Gizmos<NavGizmos>, shown: Shown, world: &World) {
    shown.draw_each(&mut gizmos, |gizmos, of| {
        for (bounds, blocks) in obstacle_boxes(world, of.space) {
            draw_box(
                gizmos,
                bounds.grown(0.02),
                if blocks { palette::ORANGE } else { palette::GREY },
            );
        }
    });
}

fn draw_holds(gizmos: &mut Gizmos<NavGizmos>, _: &NavGridDebug, grid: &NavGrid) {
    const FAR: Bounds = Bounds::new(Vec3::splat(-1e5), Vec3::splat(1e5));
    for Bounds { min, max } in grid.holds.boxes() {
        draw_box(gizmos, Bounds::new(FAR.nearest(min), FAR.nearest(max)), palette::GREY);
    }
}

fn draw_rescans(
    mut gizmos: Gizmos<NavGizmos>,
    mut flashes: Local<VecDeque<(Space, Bounds, f64)>>,
    shown: Shown,
    clock: Res<Clock>,
) {
    for of in shown.all().filter(|_| clock.is_changed()) {
        flashes.extend(
            of.state
                .scanned
                .iter()
                .take(MOST_FLASHES)
                .map(|bounds| (of.space, *bounds, clock.seconds)),
        );
    }
    while flashes.len() > MOST_FLASHES
        || flashes.front().is_some_and(|flash| clock.seconds - flash.2 > FLASH_SECONDS)
    {
        flashes.pop_front();
    }
    for &(space, bounds, since) in &*flashes {
        let color =
            palette::WHITE.with_alpha((1.0 - (clock.seconds - since) / FLASH_SECONDS) as f32);
        shown.draw_in(space, &mut gizmos, |gizmos| {
            draw_box(gizmos, Bounds::new(bounds.min + RAISE, bounds.max + RAISE), color)
        });
    }
}

fn draw_gangways(mut gizmos: Gizmos<NavGizmos>, shown: Shown, docks: Res<Docks>) {
    for (id, dock) in &docks.all {
        let Some(body) = shown.grids.get(id.shore).map(|of| shown.options.view(of.grid).profile())
        else {
            continue;
        };
        let lanes = || {
            dock.gangways
                .iter()
                .filter(|gangway| gangway.profiles[1] == body.name)
                .flat_map(|gangway| &gangway.lanes)
        };
        let pose = shown.frames.between(id.deck, id.shore);
        for side in [Side::Deck, Side::Shore] {
            shown.draw_in(id.space(side), &mut gizmos, |gizmos| {
                for lane in lanes() {
                    let color = if dock.is_open && lane.holds(pose, body.step) {
                        palette::GREEN
                    } else {
                        palette::GREY
                    };
                    draw_line(
                        gizmos,
                        &shown.options,
                        [side.of(lane.ends), side.of(lane.sills)],
                        color,
                    );
                }
            });
        }
    }
}

fn draw_chosen_query(mut gizmos: Gizmos<NavGizmos>, shown: Shown, path_test: Res<PathTest>) {
    let of = shown.chosen();
    shown.draw_in(of.space, &mut gizmos, |gizmos| {
        draw_path_test(gizmos, &shown.options, &path_test, of.grid)
    });
}

fn draw_path_test(
    gizmos: &mut Gizmos<NavGizmos>,
    options: &NavGridDebug,
    path_test: &PathTest,
    grid: &NavGrid,
) {
    let Some(findings) = &path_test.findings else { return };
    pin(gizmos, findings.query.start, palette::SKY);
    pin(gizmos, findings.query.goal, palette::ORANGE);
    if let Ok(path) = &findings.traced.result {
        draw_line(
            gizmos,
            options,
            draped(options.view(grid), path.points().iter().copied()).map(|point| point + RAISE),
            palette::WHITE,
        );
    }
    if let Some(separation) = &findings.separation {
        let (near, far) = (separation.near.position + RAISE, separation.far.position + RAISE);
        gizmos.arrow(near, far, palette::WHITE).with_double_end().with_tip_length(0.25);
        gizmos.sphere(near.midpoint(far), near.distance(far).min(4.0) / 2.0 + 0.6, palette::WHITE);
    }
    let (trace, size) =
        (&findings.traced.trace, Vec2::splat(grid.snapshot().settings().cell_size * 0.7));
    let nodes = trace
        .iter()
        .step_by(trace.len() / MOST_NODES + 1)
        .filter(|node| options.expanded && HeightSlice::holds(options.slice, **node));
    for node in nodes {
        gizmos.rect(upright(*node + RAISE), size, palette::MINT);
    }
}

fn draw_reveals(
    mut gizmos: Gizmos<NavGizmos>,
    shown: Shown,
    reveals: Query<(&PathReveal, &NavPath)>,
) {
    let size = shown.options.reveal.cube_size;
    for (reveal, path) in &reveals {
        let centers = reveal.shown().iter().enumerate().map(|(index, point)| {
            let share = index as f32 / reveal.waypoints.len().max(2) as f32;
            // Round the hue circle through blue and violet, where red and green are not opposed.
            (
                shown.frames.projection.to_grid(*point) + RAISE + Vec3::Y * size / 2.0,
                Color::oklch(0.8, 0.19, 190.0 + 250.0 * share),
            )
        });
        shown.draw_in(path.space, &mut gizmos, |gizmos| {
            for (center, color) in centers.clone() {
                gizmos
                    .cube(Transform::from_translation(center).with_scale(Vec3::splat(size)), color);
            }
            gizmos.linestrip_gradient(centers);
        });
    }
}
