//! The view through which all questions are asked.

use std::{borrow::Borrow, fmt};

use crate::{
    build::grid::Grid,
    error::InputError,
    graph::{
        found_links::FoundLink,
        gate::GateId,
        links::{LinkId, LinkState},
        view::GraphView,
        zone::{Zone, ZoneId},
    },
    lattice::{bounds::Bounds, rect::CellRect},
    plane::projection::{Projection, UNPROJECTED},
    search::query::PathQuery,
    settings::{filter::NavFilter, profile::Profile},
};

/// A [`Grid`] as one profile walks it. All questions about floors are asked here.
///
/// Points and lengths are in metres with Y up, unless the view is [projected](Self::projected).
#[derive(Clone, Copy)]
pub struct GridView<'g> {
    pub(crate) inner: GraphView<'g>,
    pub(crate) coming: &'g [(ZoneId, Option<Zone>)],
    pub(crate) projection: &'g Projection,
}

impl<'g> GridView<'g> {
    pub(crate) fn of(inner: GraphView<'g>) -> Self {
        Self { inner, coming: &[], projection: &UNPROJECTED }
    }

    pub(crate) fn in_metres(self) -> Self {
        self.projected(&UNPROJECTED)
    }
}

impl Grid {
    /// The grid as the named profile walks it.
    pub fn view(&self, profile: &str) -> Result<GridView<'_>, InputError> {
        Ok(GridView::of(GraphView::new(&self.0, self.settings().profile_index(profile)?)))
    }

    /// The grid as the first profile walks it.
    pub fn default_view(&self) -> GridView<'_> {
        GridView::of(GraphView::new(&self.0, 0))
    }

    /// The view that a query is answered from: that of its profile and its filter.
    pub fn view_for(&self, query: &PathQuery) -> Result<GridView<'_>, InputError> {
        let view = self.view_or_default(query.profile.as_deref())?;
        query.filter.as_ref().map_or(Ok(view), |filter| view.with_filter(filter))
    }

    /// The view of the named profile, or of the first.
    pub fn view_or_default(&self, profile: Option<&str>) -> Result<GridView<'_>, InputError> {
        profile.map_or(Ok(self.default_view()), |name| self.view(name))
    }
}

impl fmt::Debug for GridView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl<'g> GridView<'g> {
    /// The same view, with zones that are about to be set, or removed with `None`. Only
    /// [`would_block`](Self::would_block) allows for them.
    pub fn with_coming_zones(self, coming: &'g [(ZoneId, Option<Zone>)]) -> Self {
        Self { coming, ..self }
    }

    /// The same view, which takes and gives points and lengths in a game's coordinates. Heights are
    /// then zero, and a `Vec2` is (x, y). A [`Walker`](crate::Walker) goes on working in metres.
    pub fn projected(self, projection: &'g Projection) -> Self {
        Self { projection, ..self }
    }

    /// The same profile's view with this filter, in place of any other. Every question obeys it.
    ///
    /// A filter's first use makes the tiles that it changes, on this thread. Edits then keep it
    /// current, until it is [forgotten](Grid::forget_unused_filters).
    pub fn with_filter(self, filter: impl Borrow<NavFilter>) -> Result<Self, InputError> {
        Ok(Self { inner: self.inner.filtered(filter.borrow())?, ..self })
    }

    /// Like [`with_filter`](Self::with_filter), but `None` where that would take any work. A
    /// [repeatable](Grid::repeatable) grid does the work.
    #[inline]
    pub fn with_prepared_filter(self, filter: &NavFilter) -> Option<Self> {
        let make =
            || self.inner.grid.variants.are_hidden.then(|| self.inner.filtered(filter).ok())?;
        Some(Self { inner: self.inner.if_prepared(filter).or_else(make)?, ..self })
    }

    /// The view's filter.
    pub fn filter(&self) -> &'g NavFilter {
        &self.inner.graph.access.filter
    }

    /// Whether the view's filter may open a gate. False if there is no such gate.
    pub fn may_open(&self, gate: GateId) -> bool {
        self.inner
            .grid
            .gates
            .get(gate)
            .is_some_and(|found| self.inner.graph.access.may_open(gate, found))
    }

    /// The body whose view this is.
    pub fn profile(&self) -> &'g Profile {
        let own = self.inner.profile();
        let projected = self
            .projection
            .settings()
            .and_then(|settings| settings.profiles.iter().find(|body| body.name == own.name));
        projected.unwrap_or(own)
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f32 {
        self.projection.to_game(self.inner.cell_size)
    }

    /// The revision of the grid.
    pub fn revision(&self) -> u64 {
        self.inner.grid.revision
    }

    /// How many cells the profile can stand on.
    pub fn walkable_cells(&self) -> u64 {
        self.inner.graph.open_count
    }

    /// Whether a link works. `None` if there is no such link, or this profile may not use it.
    pub fn link_state(&self, link: LinkId) -> Option<LinkState> {
        let states = self.inner.graph.links.lanes_of(link).map(|(_, lane)| match lane.ends {
            [None, _] => LinkState::NoFloorAtStart,
            [_, None] => LinkState::NoFloorAtEnd,
            _ if lane.is_locked => LinkState::Locked,
            _ => LinkState::Connected,
        });
        states.min_by_key(|state| (*state != LinkState::Connected, *state != LinkState::Locked))
    }

    /// The drops, jumps and climbs that were found for this profile, over or under a box.
    pub fn found_links_in(&self, bounds: Bounds) -> impl Iterator<Item = &'g FoundLink> + use<'g> {
        let GraphView { grid, index, cell_size, .. } = self.inner;
        grid.found_links_near(CellRect::touching(self.projection.to_grid(bounds), cell_size))
            .filter(move |link| link.profile == index)
    }
}
