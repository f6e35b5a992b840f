//! What one body can do on a space's ground: where it may step off, and where it may stand.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use navgrid::{Bounds, GridView, Profile, RegionId};

use crate::{grid::nav_grid::NavGrid, space::Space};

/// A cell at the edge of walkable ground.
#[derive(Clone, Copy)]
pub struct Brink {
    pub position: Vec3,
    pub outward: Vec3,
    pub region: RegionId,
}

pub struct Deck {
    pub brinks: Vec<Brink>,
    /// Places for as many bodies as fit, by region.
    pub berths: HashMap<RegionId, Arc<[Vec3]>>,
    /// Round the centres of its cells.
    pub bounds: Option<Bounds>,
}

/// Metres between the centres of two who stand at ease.
pub fn spacing(body: &Profile) -> f32 {
    2.2 * body.radius.max(0.1)
}

/// Keeps the points that are `spacing` from all that were kept before them.
pub fn spread(points: impl Iterator<Item = Vec3>, spacing: f32) -> Vec<Vec3> {
    let (mut kept, mut bins) = (Vec::new(), HashMap::<IVec2, Vec<Vec3>>::new());
    for point in points {
        let bin = (point.xz() / spacing).floor().as_ivec2();
        let around = (0..9)
            .filter_map(|nth| bins.get(&bin.wrapping_add(IVec2::new(nth % 3 - 1, nth / 3 - 1))));
        if around.flatten().all(|other| other.distance(point) >= spacing) {
            bins.entry(bin).or_default().push(point);
            kept.push(point);
        }
    }
    kept
}

/// Rows and columns from wall to wall, which leaves the widest ways between them.
fn berths(view: &GridView, cells: Vec<Vec3>) -> Vec<Vec3> {
    let apart = 1.1 * spacing(view.profile());
    let Some(bounds) = Bounds::of_points(cells.iter().copied()) else { return cells };
    let gaps = (bounds.size().xz() / apart).floor();
    let pitch = bounds.size().xz() / gaps.max(Vec2::ONE);
    let is_on_rows = |cell: &&Vec3| {
        let offset = cell.xz() - bounds.min.xz();
        let nearest = Vec2::select(
            gaps.cmpeq(Vec2::ZERO),
            bounds.size().xz() / 2.0,
            (offset / pitch).round() * pitch,
        );
        (offset - nearest).abs().max_element() <= 0.51 * view.cell_size()
    };
    let rows =
        spread(cells.iter().filter(is_on_rows).copied(), 2.0 * view.profile().radius.max(0.1));
    if rows.len() > 1 { rows } else { spread(cells.into_iter(), apart) }
}

impl Deck {
    fn of(view: &GridView) -> Self {
        let mut cells: Vec<_> = view.cells_in(Bounds::EVERYWHERE).collect();
        // Row by row, so that the brinks of one edge follow one another.
        cells.sort_by_key(|cell| cell.cell.column().to_array());
        let (mut brinks, mut regions) = (Vec::new(), HashMap::<RegionId, Vec<Vec3>>::new());
        for cell in &cells {
            regions.entry(cell.region).or_default().push(cell.position);
            for way in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y] {
                if view
                    .neighbors(cell.cell)
                    .all(|(other, _)| other.column() != cell.cell.column() + way)
                {
                    let outward = way.as_vec2().extend(0.0).xzy();
                    brinks.push(Brink { position: cell.position, outward, region: cell.region });
                }
            }
        }
        let berths = regions
            .into_iter()
            .map(|(region, cells)| (region, berths(view, cells).into()))
            .collect();
        Self { brinks, berths, bounds: Bounds::of_points(cells.iter().map(|cell| cell.position)) }
    }
}

/// Each is made when it is first needed, and kept until its grid changes.
#[derive(Clone, Default)]
pub struct Decks(HashMap<(Space, String), (u64, Arc<Deck>)>);

impl Decks {
    pub fn get(&mut self, space: Space, view: &GridView) -> Arc<Deck> {
        let key = (space, view.profile().name.clone());
        match self.0.get(&key) {
            Some((revision, deck)) if *revision == view.revision() => deck.clone(),
            _ => self
                .0
                .entry(key)
                .insert((view.revision(), Arc::new(Deck::of(view))))
                .get()
                .1
                .clone(),
        }
    }

    pub fn forget(&mut self, space: Space) {
        self.0.retain(|key, _| key.0 != space);
    }
}

/// The views of two grids for each body that both have: by name, or else as the first of each.
pub fn shared_views<'g>(
    deck: &'g NavGrid,
    shore: &'g NavGrid,
) -> impl Iterator<Item = [GridView<'g>; 2]> {
    shore.settings().profiles.iter().enumerate().filter_map(move |(index, body)| {
        let aboard = deck.view(&body.name).ok().or((index == 0).then(|| deck.default_view()))?;
        Some([aboard, shore.view(&body.name).ok()?])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spread_points_keep_their_distance_and_leave_no_room() {
        let all: Vec<Vec3> = (0..900)
            .map(|nth| Vec3::new((nth % 30) as f32 - 15.0, 0.0, (nth / 30) as f32 - 15.0) * 0.25)
            .collect();
        let kept = spread(all.iter().copied(), 0.88);
        let near = |point: &Vec3| kept.iter().filter(|other| other.distance(*point) < 0.88).count();
        assert!(kept.iter().all(|point| near(point) == 1));
        assert!(all.iter().all(|point| near(point) >= 1));
    }
}
