//! Keeps one mesh for each patch of the grid, and rebuilds those that change, off the main thread.

use bevy::{platform::collections::HashMap, prelude::*, tasks::futures_lite::future::yield_now};
use navgrid::{Bounds, GridView, NavFilter, Patch, RegionId};

use super::{
    canvas::Canvas,
    cell_mesh::{Paint, coarse_mesh, floor_mesh, outline_mesh},
    field::DrawnField,
    options::{FloorColors, HeightSlice, NavGridDebug, view_of},
    path_test::PathTest,
    spaces::Shown,
};
use crate::{
    grid::{access::GridRef, nav_grid::NavGrid},
    job::Job,
    space::Space,
};

/// Patches handed to the renderer in one frame.
const BATCH: usize = 48;
/// More boxes than this in a frame are a new level, whose patches are new anyway.
const MOST_RESCANS: usize = 256;

#[derive(Clone, PartialEq)]
struct Style {
    profile: String,
    filter: NavFilter,
    paint: Option<Paint>,
    coarse_graph: bool,
    slice: Option<HeightSlice>,
}

struct DrawnPatch {
    patch: Patch,
    /// The number of the style that it was drawn in.
    style: u64,
    entities: Vec<Entity>,
}

type Built = Vec<(Patch, u64, Vec<Mesh>)>;

#[derive(Resource, Default)]
pub struct Drawn {
    grids: HashMap<Space, Floors>,
    /// That of the chosen grid.
    paint: Option<Paint>,
}

impl Drawn {
    pub fn paint(&self) -> Option<Paint> {
        self.paint
    }
}

#[derive(Default)]
struct Floors {
    style: Option<Style>,
    style_number: u64,
    /// That of the grid that `due` was worked out for.
    stamp: Option<(u64, u64)>,
    shown: HashMap<u64, DrawnPatch>,
    due: Vec<Patch>,
    /// The rescans since. Refused floors may change there while walkable ones do not.
    rescanned: Vec<Bounds>,
    /// The grid that those belong to.
    grid: Option<NavGrid>,
    job: Option<Job<Built>>,
}

impl Floors {
    fn paint(&self) -> Option<Paint> {
        self.style.as_ref()?.paint
    }

    fn find_due(&mut self, view: &GridView, commands: &mut Commands) {
        let minds_regions = self.paint().is_some_and(Paint::shows_regions);
        let (mut gone, rescanned) =
            (std::mem::take(&mut self.shown), std::mem::take(&mut self.rescanned));
        for patch in view.patches().filter(|_| self.style.is_some()) {
            let (old, Bounds { min, max }) = (gone.remove(&patch.id()), patch.bounds());
            let column = Bounds::new(min.with_y(f32::MIN), max.with_y(f32::MAX));
            let is_current = old.as_ref().is_some_and(|old| {
                old.style == self.style_number
                    && !rescanned.iter().any(|bounds| bounds.intersects(column))
                    && if minds_regions {
                        old.patch == patch
                    } else {
                        old.patch.has_same_cells(&patch)
                    }
            });
            self.shown.extend(old.map(|old| (patch.id(), old)));
            self.due.extend((!is_current).then_some(patch));
        }
        gone.into_values().for_each(|old| old.despawn(commands));
    }

    fn start_batch(&mut self, inline: bool) {
        let (Some(style), Some(grid), number) =
            (self.style.clone(), self.grid.clone(), self.style_number)
        else {
            return;
        };
        let batch = self.due.split_off(self.due.len().saturating_sub(BATCH));
        self.job = Some(Job::start(inline, async move {
            let (view, mut built) =
                (view_of(&grid, Some(&style.profile), &style.filter), Built::new());
            for patch in batch {
                let floors =
                    style.paint.and_then(|paint| floor_mesh(&view, &patch, paint, style.slice));
                let outline = style.paint.and_then(|_| outline_mesh(&view, &patch, style.slice));
                let graph =
                    style.coarse_graph.then(|| coarse_mesh(&view, &patch, style.slice)).flatten();
                built.push((
                    patch,
                    number,
                    floors.into_iter().chain(outline).chain(graph).collect(),
                ));
                yield_now().await;
            }
            built
        }));
    }
}

impl DrawnPatch {
    fn despawn(self, commands: &mut Commands) {
        self.entities.into_iter().for_each(|entity| commands.entity(entity).try_despawn());
    }
}

fn style_of(
    options: &NavGridDebug,
    view: &GridView,
    sides: Option<[[RegionId; 2]; 2]>,
    shows_field: bool,
) -> Option<Style> {
    let paint = || match options.colors {
        _ if let Some(sides) = sides => Paint::Sides(sides),
        FloorColors::Walkability => Paint::Walkability,
        FloorColors::Cost => Paint::Cost,
        FloorColors::Region => Paint::Region,
        FloorColors::Height => {
            let whole = view.bounds().map(|bounds| HeightSlice::new(bounds.min.y, bounds.max.y));
            let HeightSlice { bottom, top } =
                options.slice.or(whole).unwrap_or(HeightSlice::new(0.0, 1.0));
            // Whole metres, so that a small change does not recolour everything.
            Paint::Height { lowest: bottom.floor(), highest: top.ceil().max(bottom.floor() + 1.0) }
        }
    };
    (options.enabled && (options.floors || options.coarse_graph)).then(|| Style {
        profile: view.profile().name.clone(),
        filter: view.filter().clone(),
        paint: (options.floors && !shows_field).then(paint),
        coarse_graph: options.coarse_graph,
        slice: options.slice.filter(|slice| slice.bottom.is_finite() && slice.top.is_finite()),
    })
}

pub(super) fn update_floors(
    mut drawn: ResMut<Drawn>,
    mut canvas: Canvas,
    shown: Shown,
    path_test: Res<PathTest>,
    field: Res<DrawnField>,
) {
    let (Drawn { grids, paint }, options, chosen) =
        (&mut *drawn, &shown.options, shown.chosen().space);
    if grids.values().all(|floors| floors.style.is_none()) && !options.is_changed() {
        return;
    }
    let gone = grids.extract_if(|space, _| shown.grids.get(*space).is_none() || !shown.has(*space));
    gone.flat_map(|(_, floors)| floors.shown.into_values())
        .for_each(|old| old.despawn(&mut canvas.commands));
    for of in shown.all() {
        let (floors, view) = (grids.entry(of.space).or_default(), options.view(of.grid));
        if options.is_changed()
            || path_test.is_changed()
            || field.is_changed()
            || floors.stamp != Some(of.stamp())
        {
            let style = style_of(
                options,
                &view,
                path_test.sides().filter(|_| of.space == chosen && options.sides),
                field.greatest_cost.is_some(),
            );
            if style != floors.style {
                (floors.style, floors.stamp, floors.job, floors.due) =
                    (style, None, None, Vec::new());
                floors.style_number += 1;
            }
        }
        redraw(floors, of, &view, &mut canvas);
    }
    *paint = grids.get(&chosen).and_then(Floors::paint);
}

fn redraw(
    drawn: &mut Floors,
    of @ GridRef { space, grid, settings, .. }: GridRef,
    view: &GridView,
    canvas: &mut Canvas,
) {
    if drawn.paint() == Some(Paint::Walkability)
        && drawn.stamp.is_some_and(|stamp| stamp != of.stamp())
    {
        let is_new = |bounds: &&Bounds| !drawn.rescanned.contains(bounds);
        drawn
            .rescanned
            .extend(Vec::from_iter(of.state.scanned.iter().take(MOST_RESCANS).filter(is_new)));
    }
    let mut budget = settings.execution.tiles_per_frame;
    if let Some(built) = drawn.job.as_mut().and_then(|job| job.poll(&mut budget)) {
        drawn.job = None;
        let sees_through = drawn.style.as_ref().is_some_and(|style| style.slice.is_some());
        for (patch, style, parts) in built {
            let place = (space, patch.bounds().center());
            let spawn = |mesh| canvas.show("Navigation cells", mesh, place, sees_through);
            let entities = parts.into_iter().map(spawn).collect();
            if let Some(old) = drawn.shown.insert(patch.id(), DrawnPatch { patch, style, entities })
            {
                old.despawn(&mut canvas.commands);
            }
        }
    }
    // A round is finished before the next begins, so that a restless level cannot starve any patch.
    if drawn.job.is_none() && drawn.due.is_empty() && drawn.stamp != Some(of.stamp()) {
        drawn.stamp = Some(of.stamp());
        drawn.find_due(view, &mut canvas.commands);
        drawn.grid = Some(grid.clone());
    }
    if drawn.job.is_none() && drawn.due.is_empty() {
        drawn.grid = None;
    } else if drawn.job.is_none() {
        drawn.start_batch(settings.execution.is_inline());
    }
}
