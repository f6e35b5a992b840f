//! Finds the space that a point of the world lies on.

use bevy::prelude::*;

use super::access::{GridRef, Grids};
use crate::{
    placement::Placements,
    space::{Space, frames::Frames, membership::Spaces},
};

/// Metres from a space's floor within which a point is on it, whatever else is there.
const ON_IT: f32 = 0.1;

/// A point in the coordinates of a space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub space: Space,
    pub point: Vec3,
}

/// A point of the world, as it lay in each space that may have ground there. So it stays with that
/// ground while the grids are scanned. The realm's own is last.
#[derive(Clone, Debug)]
pub struct Pin(Vec<Place>);

pub enum Pinned {
    /// A grid that may hold it is not ready.
    Pending,
    /// With the way from it to the nearest floor.
    On(Place, Vec3),
    /// No floor is near, or only the realm's can be.
    Open,
}

fn may_hold(grid: GridRef, point: Vec3) -> bool {
    let search = &grid.settings.grid.search;
    let margin = search.snap_horizontal.max(search.snap_vertical);
    match grid.state.extent {
        Some(extent) => extent.grown(margin).contains(point),
        None => !grid.grid.is_ready() && !grid.state.readiness.is_empty,
    }
}

impl Pin {
    /// For a point that the game has given, going by where it last saw the spaces.
    pub fn new(point: Vec3, realm: Space, frames: &Frames, grids: &Grids) -> Self {
        Self::at(point, realm, frames, grids, Frames::shown)
    }

    fn at(
        point: Vec3,
        realm: Space,
        frames: &Frames,
        grids: &Grids,
        pose: fn(&Frames, Space) -> Isometry3d,
    ) -> Self {
        let place = |space| Place {
            space,
            point: if space == Space::WORLD {
                point
            } else {
                pose(frames, space).inverse() * point
            },
        };
        let within = frames.iter().filter(|(space, frame)| frame.realm == realm && *space != realm);
        let within = within
            .map(|(space, _)| place(space))
            .filter(|place| grids.get(place.space).is_some_and(|grid| may_hold(grid, place.point)));
        Self(within.chain([place(realm)]).collect())
    }

    /// Where it lay in `space` if that may hold it, and else in the realm.
    pub fn or_in(&self, space: Space) -> Place {
        self.0
            .iter()
            .find(|place| place.space == space)
            .or(self.0.last())
            .copied()
            .unwrap_or_default()
    }

    /// Whether only the realm can hold it.
    pub fn is_plain(&self) -> bool {
        self.0.len() == 1
    }

    /// The space whose floor is nearest.
    pub fn resolve(&mut self, grids: &Grids, profile: Option<&str>) -> Pinned {
        let realm = self.0.last().map(|place| place.space);
        self.0.retain(|place| {
            Some(place.space) == realm
                || grids.get(place.space).is_some_and(|grid| may_hold(grid, place.point))
        });
        let (mut best, mut is_pending) = (None::<(Place, Vec3)>, false);
        for (place, grid) in
            self.0.iter().filter_map(|place| Some((*place, grids.get(place.space)?)))
        {
            if !grid.grid.is_ready() {
                is_pending |= !grid.state.readiness.is_empty;
                continue;
            }
            let view = grid
                .grid
                .snapshot()
                .view_or_default(profile)
                .unwrap_or(grid.grid.snapshot().default_view());
            let Some(way) = view.nearest_point(place.point).map(|floor| floor - place.point) else {
                continue;
            };
            if best.is_none_or(|best| way.length() < best.1.length() - 0.01) {
                best = Some((place, way));
            }
        }
        match best {
            Some((place, way))
                if !is_pending || way.length() < ON_IT && Some(place.space) != realm =>
            {
                Pinned::On(place, way)
            }
            _ if is_pending && !self.is_plain() => Pinned::Pending,
            _ => Pinned::Open,
        }
    }
}

/// The feet of something that is no agent, `height` under its origin. Unless it is said to be in a
/// space, it is in the one that it stands on, or while it is in the air in the one that it `last` did.
pub fn place_of(
    entity: Entity,
    height: f32,
    last: Option<Space>,
    spaces: &Spaces,
    placements: &Placements,
    grids: &Grids,
) -> Option<Place> {
    let (origin, frames, mut space) =
        (placements.of(entity)?.translation(), &spaces.frames, spaces.of(entity));
    if frames.is_in_use() && frames.realm(space) == space {
        let mut pin = Pin::at(origin - Vec3::Y * height, space, frames, grids, Frames::pose);
        space = match pin.is_plain() {
            true => space,
            false if let Pinned::On(place, _) = pin.resolve(grids, None) => place.space,
            false => pin.or_in(last.unwrap_or(space)).space,
        };
    }
    let origin = if space == Space::WORLD {
        origin
    } else {
        frames.place(space, placements.line(entity)).translation()
    };
    Some(Place { space, point: frames.projection.to_grid(origin - Vec3::Y * height) })
}
