//! The resource through which a game asks its questions.

use std::io::{Read, Write};

use bevy::prelude::*;
use navgrid::{
    Bounds, Cost, Grid, GridFileError, GridSettings, GridView, InputError, NavPlane, Path,
    PathError, PathQuery, Projection, SavedGrid, Update, Zone, ZoneId,
};

use super::holds::Holds;
use super::tile_edit::{TileChange, TileEdit};

/// The navigation grid as it is now. The resource is the world's, and [`NavGrids`](crate::NavGrids) has
/// those of spaces.
///
/// It is cheap to clone, and a clone is a snapshot that can be searched in the game's own tasks. To put
/// a clone back restores the cells of a tile map. A scanned grid goes on following the world.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// fn think(grid: Res<NavGrid>) {
///     let (from, to) = (Vec3::ZERO, Vec3::X * 8.0);
///     if let Ok(path) = grid.find_path(&PathQuery::new(from, to)) {
///         info!("{} m to go", path.length());
///     }
///     let ogre_can_follow = grid.view("ogre").is_ok_and(|view| view.is_reachable(from, to));
/// }
/// # bevy::ecs::system::assert_is_system(think);
/// ```
#[derive(Resource, Reflect, Clone, Debug)]
#[reflect(opaque, Resource)]
#[type_path = "bevy_navgrid::grid"]
pub struct NavGrid {
    pub(crate) grid: Grid,
    pub(crate) ready: bool,
    pub(crate) is_tile_map: bool,
    /// What the game has asked for since the plugin last looked.
    pub(crate) rescans: Vec<Bounds>,
    pub(crate) edited: Vec<Bounds>,
    /// The revision that the plugin last saw here. A clone that was put back has an older one.
    pub(crate) basis: u64,
    /// Zones that block, or did, whose changes are still on their way into the grid. Sorted.
    pub(crate) coming_zones: Vec<(ZoneId, Option<Zone>)>,
    pub(crate) holds: Holds,
    /// What it was loaded from and the edits since, until the plugin has seen it.
    pub(crate) loaded: Option<(SavedGrid, Vec<TileChange>)>,
    pub(crate) projection: Projection,
}

impl NavGrid {
    pub(crate) fn empty(settings: &GridSettings, is_tile_map: bool) -> Self {
        Self {
            grid: Grid::new(settings.clone()).unwrap_or_default(),
            ready: false,
            is_tile_map,
            rescans: Vec::new(),
            edited: Vec::new(),
            basis: 0,
            coming_zones: Vec::new(),
            holds: default(),
            loaded: None,
            projection: default(),
        }
    }

    pub(crate) fn repeatable_if(self, is_lockstep: bool) -> Self {
        Self { grid: if is_lockstep { self.grid.repeatable() } else { self.grid }, ..self }
    }

    /// Whether the level has been scanned. Until then, views show only a part of it or none.
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// A number that grows with every change.
    pub fn revision(&self) -> u64 {
        self.grid.revision()
    }

    /// The settings that this grid was built with, which lag behind while it is rebuilt.
    pub fn settings(&self) -> &GridSettings {
        self.projection.settings().unwrap_or(self.grid.settings())
    }

    /// Searches now, on this thread. A [`PathRequest`](crate::PathRequest) searches on another.
    pub fn find_path(&self, query: &PathQuery) -> Result<Path, PathError> {
        match self.projection.inward() {
            Some(by) => self.projection.to_game(self.find_in_metres(&by.map(query.clone()))),
            None => self.find_in_metres(query),
        }
    }

    fn find_in_metres(&self, query: &PathQuery) -> Result<Path, PathError> {
        if !self.ready || self.holds.meet(&[query.start, query.goal]) {
            return Err(PathError::NotReady);
        }
        let answer = self.grid.find_path(query);
        if self.holds.put_in_doubt(&self.grid, query, &answer) {
            Err(PathError::NotReady)
        } else {
            answer
        }
    }

    /// The grid as the named profile walks it, for all other questions.
    pub fn view(&self, profile: &str) -> Result<GridView<'_>, InputError> {
        Ok(self
            .grid
            .view(profile)?
            .with_coming_zones(&self.coming_zones)
            .projected(&self.projection))
    }

    /// The grid as the first profile walks it.
    pub fn default_view(&self) -> GridView<'_> {
        self.grid.default_view().with_coming_zones(&self.coming_zones).projected(&self.projection)
    }

    /// The column that a point lies in, whether or not it has a floor. On a tile map that is its tile.
    pub fn tile_at(&self, point: Vec3) -> IVec2 {
        (self.projection.to_grid(point).xz() / self.grid.settings().cell_size).floor().as_ivec2()
    }

    /// The middle of a column, at height zero.
    pub fn tile_center(&self, tile: IVec2) -> Vec3 {
        let middle = (tile.as_vec2() + 0.5) * self.grid.settings().cell_size;
        self.projection.to_game(Vec3::new(middle.x, 0.0, middle.y))
    }

    /// Makes a grid that was [loaded](Self::load) answer in a plane, with no app.
    pub fn project(&mut self, plane: NavPlane) -> Result<(), InputError> {
        self.projection = Projection::new(plane, self.grid.settings())?;
        Ok(())
    }

    /// The engine-free grid inside, for its zones, links and memory. It is always in metres, with Y up.
    pub fn snapshot(&self) -> &Grid {
        &self.grid
    }

    /// Writes the grid as it is now. `docs/saved-grids.md` describes the format.
    pub fn save(&self, writer: impl Write) -> Result<(), GridFileError> {
        if self.ready { self.grid.save(writer) } else { Err(GridFileError::NotReady) }
    }

    /// Reads what [`save`](Self::save) wrote. It answers at once, with no app.
    ///
    /// Put in place of the resource, it acts as `NavGridPlugin::with_saved_grid` does.
    pub fn load(reader: impl Read) -> Result<Self, GridFileError> {
        let saved = SavedGrid::read(reader)?;
        let empty = Self::empty(saved.settings(), !saved.is_scanned());
        Ok(Self { grid: saved.to_grid(), ready: true, loaded: Some((saved, Vec::new())), ..empty })
    }

    /// Scans a box again, in the background. Colliders are followed without this.
    pub fn rescan(&mut self, bounds: Bounds) -> Result<(), InputError> {
        if !bounds.is_valid() {
            let problem =
                format!("is {} to {}, but must be finite and in order", bounds.min, bounds.max);
            return Err(InputError::new("bounds", problem));
        }
        self.rescans.push(self.projection.to_grid(bounds));
        Ok(())
    }

    /// Changes the cells of a [tile map](crate::NavGridPlugin::tile_map) in one batch. The next
    /// query sees them. If `change` fails halfway, what it did until then stays, unless it fails
    /// because the map outgrows `max_columns`: such a batch is refused whole.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgrid::prelude::*;
    /// fn lay_road(mut grid: ResMut<NavGrid>) -> Result {
    ///     let road = Floor::at(0.0).with_area(Area::named("road"));
    ///     Ok(grid.edit(|map| (0..20).try_for_each(|x| map.set_cell(IVec2::new(x, 0), road)))?)
    /// }
    /// # App::new().add_systems(Update, lay_road);
    /// ```
    pub fn edit(
        &mut self,
        change: impl FnOnce(&mut TileEdit) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        if !self.is_tile_map {
            return Err(InputError::new(
                "NavGrid",
                "is scanned; use `NavGridPlugin::tile_map` to set cells",
            ));
        }
        let mut batch = TileEdit {
            edit: self.grid.edit(),
            is_flat: self.projection.plane().is_some(),
            log: self.loaded.is_some().then(Vec::new),
        };
        let result = change(&mut batch);
        if result.as_ref().is_err_and(|error| error.field == "max_columns") {
            return result;
        }
        let Update { grid, changed, .. } = batch.edit.commit();
        // The first batch is the whole level, so it can be searched at once.
        self.ready |= self.grid.revision() == 0;
        self.grid = grid;
        self.edited.extend(changed);
        if let Some(((_, since), log)) = self.loaded.as_mut().zip(batch.log) {
            since.extend(log);
        }
        result
    }

    pub(crate) fn expect_zone(&mut self, id: ZoneId, zone: Option<Zone>) {
        let blocks = |zone: Option<&Zone>| zone.is_some_and(|zone| zone.cost == Cost::Impassable);
        match self.coming_zones.binary_search_by_key(&id, |coming| coming.0) {
            Ok(at) => self.coming_zones[at].1 = zone,
            Err(at) if blocks(zone.as_ref()) || blocks(self.grid.zone(id)) => {
                self.coming_zones.insert(at, (id, zone))
            }
            Err(_) => {}
        }
    }
}

/// Cells, costs or links have changed within a box. One update may send several.
#[derive(Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::grid"]
pub struct NavGridChanged {
    /// Holds the change. It is [`Bounds::EVERYWHERE`] after a rebuild.
    pub bounds: Bounds,
    /// The first revision that has it.
    pub revision: u64,
    /// The [`NavSpace`](crate::NavSpace) whose grid it is, or `None` for the world's.
    #[reflect(default)]
    pub space: Option<Entity>,
}
