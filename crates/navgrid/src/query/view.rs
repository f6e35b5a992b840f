//! The view through which all questions are asked.

use std::fmt;

use crate::{
    build::grid::Grid,
    error::InputError,
    graph::zone::{Zone, ZoneId},
    graph::{
        links::{LinkId, LinkState},
        view::GraphView,
    },
    settings::profile::Profile,
};

/// A [`Grid`] as one profile walks it. All questions about floors are asked here.
#[derive(Clone, Copy)]
pub struct GridView<'g> {
    pub(crate) inner: GraphView<'g>,
    pub(crate) coming: &'g [(ZoneId, Option<Zone>)],
}

impl<'g> GridView<'g> {
    pub(crate) fn of(inner: GraphView<'g>) -> Self {
        Self { inner, coming: &[] }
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

    /// The body whose view this is.
    pub fn profile(&self) -> &'g Profile {
        self.inner.profile()
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f32 {
        self.inner.cell_size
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
        Some(match self.inner.graph.links.attachments.get(&link)?.ends {
            [None, _] => LinkState::NoFloorAtStart,
            [_, None] => LinkState::NoFloorAtEnd,
            _ => LinkState::Connected,
        })
    }
}
