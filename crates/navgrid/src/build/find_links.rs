//! Keeps the found links in step with an edit's floors and geometry.

use std::sync::Arc;

use glam::IVec2;

use super::edit::GridEdit;
use crate::{
    graph::{found_links::FoundLink, vary::in_order},
    lattice::bounds::Bounds,
    scan::ledges::leap_margin,
};

impl GridEdit {
    /// The tiles whose links have to be looked for again, once the floors are known.
    pub(super) fn tiles_to_link(&self) -> Vec<IVec2> {
        let (old, new) = (&self.base.0, &self.next);
        let Some(margin) = leap_margin(&new.settings).filter(|_| new.geometry.is_some()) else {
            return Vec::new();
        };
        // A zone changes no floor.
        let refloored = self.changed.iter().filter(|(tile, _)| {
            self.rebuilt
                || old.floors.get(**tile).map(Arc::as_ptr)
                    != new.floors.get(**tile).map(Arc::as_ptr)
        });
        let mut tiles = Vec::new();
        for columns in refloored.map(|(_, window)| &window.columns).chain(&self.touched) {
            let near = columns.grown(margin).tiles();
            tiles.extend(new.floors.within(near).into_iter().map(|(tile, _)| tile));
            tiles.extend(new.found_links.within(near).into_iter().map(|(tile, _)| tile));
        }
        in_order(tiles)
    }

    pub(super) fn find_links(&self, tile: IVec2) -> Option<Arc<[FoundLink]>> {
        let saved = self.saved.as_ref().and_then(|saved| saved.current_links(tile, &self.next));
        saved.unwrap_or_else(|| self.next.find_links(tile))
    }

    pub(super) fn keep_links(&mut self, tile: IVec2, links: Option<Arc<[FoundLink]>>) {
        let known = self.next.found_links.get(tile).cloned();
        let [old, new] = [&known, &links].map(|links| links.as_deref().unwrap_or_default());
        let changed = (old.iter().filter(|link| !new.contains(link)))
            .chain(new.iter().filter(|link| !old.contains(link)));
        self.edited_links.extend(changed.clone().map(|link| link.id));
        if let Some(bounds) = changed.map(FoundLink::bounds).reduce(Bounds::union) {
            self.changed_boxes.push(bounds.grown(self.next.settings.cell_size));
            self.next.found_links.set(tile, links);
        }
    }
}
