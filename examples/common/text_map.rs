//! Draws the grid and a path in characters.

use bevy::prelude::*;
use bevy_navgrid::{GridView, Path};

/// The level from above, `per_character` metres across to a character and twice that down.
///
/// `#` is blocked, `=` is a raised floor, and `o` is the path from `S` to `G`.
pub fn text_map(view: &GridView, path: Option<&Path>, per_character: f32) -> String {
    let Some(bounds) = bevy_navgrid::Bounds::of_points(
        view.cells_in(bevy_navgrid::Bounds::EVERYWHERE).map(|cell| cell.position),
    ) else {
        return "(no walkable floor)".into();
    };
    let (scale, lowest) = (Vec2::new(1.0, 2.0) * per_character, bounds.min.y);
    let origin = bounds.min.xz() - scale;
    let spot = |point: Vec3| ((point.xz() - origin) / scale).round().as_usizevec2();
    let size = spot(bounds.max) + 2;
    let character = |x: usize, y: usize| match view
        .ground_height(origin + Vec2::new(x as f32, y as f32) * scale)
    {
        None => '#',
        Some(height) if height > lowest + 0.3 => '=',
        Some(_) => ' ',
    };
    let mut rows: Vec<Vec<char>> =
        (0..size.y).map(|y| (0..size.x).map(|x| character(x, y)).collect()).collect();
    let mut mark = |point: Vec3, character: char| {
        let at = spot(point).min(size - 1);
        rows[at.y][at.x] = character;
    };
    if let Some(path) = path {
        for leg in path.points().windows(2) {
            let count = (leg[0].distance(leg[1]) / per_character).ceil().max(1.0);
            (0..count as u32).for_each(|nth| mark(leg[0].lerp(leg[1], nth as f32 / count), 'o'));
        }
        mark(path.start(), 'S');
        mark(path.end(), 'G');
    }
    rows.into_iter().map(String::from_iter).collect::<Vec<_>>().join("\n")
}
