//! Where the pointer is, and whose its clicks are.

use bevy::{
    camera::RenderTarget,
    ecs::system::SystemParam,
    input::mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseWheel},
    prelude::*,
    window::PrimaryWindow,
};
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};

use super::state::InspectorTab;
use crate::{
    debug::options::NavGridDebug,
    grid::nav_grid::NavGrid,
    space::{Space, frames::Frames, parts::Own},
};

/// Metres that the pointer reaches into the level.
const REACH: f32 = 20_000.0;

#[derive(Resource, Default)]
pub struct Picking {
    /// The page that has been drawn since the last frame began.
    pub shown: Option<InspectorTab>,
    /// Where it was drawn, in the window's logical pixels, if in a panel that is no egui window.
    pub panel: Option<egui::Rect>,
    /// The page that the player sees in this frame.
    pub tab: Option<InspectorTab>,
    /// The page that takes this frame's pointer.
    pub tool: Option<InspectorTab>,
    /// Whether it was clicked on the level.
    pub clicked: bool,
    is_over_panel: bool,
}

/// Where the mouse points in the level. It needs [`NavGridInspectorPlugin`](crate::NavGridInspectorPlugin).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// fn send(mut targets: Query<&mut NavTarget>, mouse: Res<ButtonInput<MouseButton>>, pointer: NavPointer) {
///     if mouse.just_pressed(MouseButton::Left) && let Some(point) = pointer.point() {
///         targets.iter_mut().for_each(|mut target| *target = NavTarget::point(point));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(send);
/// ```
#[derive(SystemParam)]
pub struct NavPointer<'w, 's> {
    windows: Query<'w, 's, &'static Window, With<PrimaryWindow>>,
    cameras: Query<
        'w,
        's,
        (&'static Camera, &'static RenderTarget, &'static GlobalTransform, Has<Camera2d>),
        Or<(With<Camera2d>, With<Camera3d>)>,
    >,
    grid: Option<Res<'w, NavGrid>>,
    spaces: Query<'w, 's, &'static Own<NavGrid>>,
    frames: Option<Res<'w, Frames>>,
    options: Option<Res<'w, NavGridDebug>>,
    picking: Option<Res<'w, Picking>>,
}

impl NavPointer<'_, '_> {
    /// The ray from the camera through the pointer, unless that is over an egui window.
    pub fn ray(&self) -> Option<Ray3d> {
        let is_over_panel = self.picking.as_ref().is_some_and(|picking| picking.is_over_panel);
        let cursor = self.windows.single().ok()?.cursor_position().filter(|_| !is_over_panel)?;
        let under_cursor = self.cameras.iter().filter(|(camera, target, _, is_2d)| {
            camera.is_active
                && *is_2d == self.is_in_plane()
                && matches!(target, RenderTarget::Window(_))
                && camera.logical_viewport_rect().is_some_and(|rect| rect.contains(cursor))
        });
        let (camera, _, transform, _) = under_cursor.max_by_key(|(camera, ..)| camera.order)?;
        camera.viewport_to_world(transform, cursor).ok()
    }

    /// Where that ray first meets the scanned level or a space, in the world. It passes through
    /// whatever is above the view's slice. In a plane it is the point there, floor or not, with z at 0.
    pub fn point(&self) -> Option<Vec3> {
        let (ray, frames) = (self.ray()?, self.frames.as_ref()?);
        let spaces = [Space::WORLD].into_iter().chain(frames.iter().map(|(space, _)| space));
        let shown = spaces.filter(|space| frames.realm(*space) == frames.realm(self.chosen()));
        let hits = shown.filter_map(|space| Some(frames.shown(space) * self.point_in(space)?));
        hits.min_by(|a, b| a.distance(ray.origin).total_cmp(&b.distance(ray.origin)))
    }

    fn is_in_plane(&self) -> bool {
        self.frames.as_ref().is_some_and(|frames| frames.projection.plane().is_some())
    }

    fn chosen(&self) -> Space {
        Space(
            self.options
                .as_ref()
                .and_then(|options| options.space)
                .filter(|space| self.spaces.contains(*space)),
        )
    }

    /// A tile map's walls have no floor to hit, so there it goes on to the height of the lowest.
    pub(super) fn point_in_chosen(&self) -> Option<Vec3> {
        let space = self.chosen();
        self.point_in(space).or_else(|| {
            let (ray, grid) = self.ray_in(space).filter(|(_, grid)| grid.is_tile_map)?;
            let lowest = grid.default_view().bounds()?.min;
            ray.plane_intersection_point(lowest, InfinitePlane3d::new(Vec3::Y))
        })
    }

    fn ray_in(&self, space: Space) -> Option<(Ray3d, &NavGrid)> {
        let (ray, into) = (self.ray()?, self.frames.as_ref()?.shown(space).inverse());
        let grid: &NavGrid = match space.0 {
            Some(space) => self.spaces.get(space).ok()?,
            None => self.grid.as_ref()?,
        };
        Some((Ray3d::new(into * ray.origin, into * ray.direction), grid))
    }

    fn point_in(&self, space: Space) -> Option<Vec3> {
        let (ray, grid) = self.ray_in(space)?;
        if self.is_in_plane() {
            let point = ray.origin - ray.direction * (ray.origin.z / ray.direction.z);
            return Some(point.with_z(0.0)).filter(|point| point.is_finite());
        }
        let slice = self
            .options
            .as_ref()
            .filter(|options| options.enabled)
            .and_then(|options| options.slice);
        let lid = slice.filter(|slice| ray.origin.y > slice.top).and_then(|slice| {
            ray.intersect_plane(Vec3::Y * (slice.top + 0.01), InfinitePlane3d::new(Vec3::Y))
        });
        grid.default_view().raycast(ray.get_point(lid.unwrap_or(0.0)), ray.get_point(REACH))
    }
}

#[derive(SystemParam)]
pub struct GameInput<'w> {
    buttons: ResMut<'w, ButtonInput<MouseButton>>,
    keys: Option<ResMut<'w, ButtonInput<KeyCode>>>,
    scroll: ResMut<'w, AccumulatedMouseScroll>,
    presses: ResMut<'w, Messages<MouseButtonInput>>,
    wheel: ResMut<'w, Messages<MouseWheel>>,
}

impl GameInput<'_> {
    pub fn is_clicked(&self) -> bool {
        self.buttons.just_pressed(MouseButton::Left)
    }

    pub fn take(&mut self, button: MouseButton) {
        self.buttons.reset(button);
        self.presses.clear();
    }
}

/// Only presses are taken, so a drag that began in the game goes on over a panel.
pub fn take_input(
    mut picking: ResMut<Picking>,
    mut contexts: Query<&mut EguiContext, With<PrimaryEguiContext>>,
    windows: Query<&Window, With<PrimaryWindow>>,
    input: Option<GameInput>,
) {
    let shown = picking.shown.take();
    let context = contexts.single_mut().ok().map(|mut context| context.get_mut().clone());
    let cursor = windows.single().ok().and_then(Window::cursor_position);
    // egui's own answer is a frame old, and a quick click comes in the frame of its move.
    picking.is_over_panel = context.as_ref().zip(cursor).is_some_and(|(context, cursor)| {
        let cursor = egui::pos2(cursor.x, cursor.y) / context.zoom_factor();
        context.layer_id_at(cursor).is_some_and(|layer| layer.order != egui::Order::Background)
            || context.any_popup_open()
    });
    let panel = picking.panel.take();
    picking.is_over_panel |= panel
        .zip(cursor)
        .is_some_and(|(panel, cursor)| panel.contains(egui::pos2(cursor.x, cursor.y)));
    picking.tool = shown.filter(|tab| matches!(tab, InspectorTab::Probe | InspectorTab::Path));
    (picking.tab, picking.clicked) = (shown, false);
    let Some(mut input) = input.filter(|_| shown.is_some()) else { return };
    let is_taken = |button: &MouseButton| {
        picking.is_over_panel || picking.tool.is_some() && *button == MouseButton::Left
    };
    let taken: Vec<MouseButton> =
        input.buttons.get_just_pressed().copied().filter(is_taken).collect();
    picking.clicked = !picking.is_over_panel && !taken.is_empty();
    taken.into_iter().for_each(|button| input.take(button));
    if picking.is_over_panel {
        input.scroll.delta = Vec2::ZERO;
        input.wheel.clear();
    }
    if context.is_some_and(|context| context.text_edit_focused()) {
        input.keys.iter_mut().for_each(|keys| keys.reset_all());
    }
}
