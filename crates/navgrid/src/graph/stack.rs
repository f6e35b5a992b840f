//! Puts the meshes of a tile's [stretches](super::sections::stretches) of layers on top of one another.

use std::ops::Range;

use super::{
    grouped::Grouped,
    mesh::{BorderEdge, Mesh, Polygon, Portal},
};
use crate::{
    floors::{bands::rows_of, packed::Packed},
    lattice::{
        coords::{TILE_AREA, layer_of},
        direction::FIRST_DIAGONAL,
    },
};

/// Where a stretch starts or ends in its mesh.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cut {
    layer: u32,
    polygon: u32,
    piece: u32,
}

/// Some whole stretches of a mesh.
pub struct Part<'a> {
    mesh: &'a Mesh,
    /// The layer with which the mesh's `polygon_of` starts.
    base: u32,
    start: Cut,
    end: Cut,
}

impl<'a> Part<'a> {
    /// All of a mesh that was made for these layers alone.
    pub fn whole(mesh: &'a Mesh, layers: &Range<u32>) -> Self {
        let end =
            Cut { layer: layers.end, polygon: mesh.polygons.len() as u32, piece: mesh.piece_count };
        Self { mesh, base: layers.start, start: Cut { layer: layers.start, ..Cut::default() }, end }
    }

    /// What a tile's mesh has below some layers and above them, of so many in all.
    pub fn outside(mesh: &'a Mesh, layers: &Range<u32>, all: u32) -> [Self; 2] {
        let Self { start, end, .. } = Self::whole(mesh, &(0..all));
        let cut_at =
            |layer: u32| mesh.cuts.iter().copied().find(|cut| cut.layer == layer).unwrap_or(end);
        [(start, cut_at(layers.start)), (cut_at(layers.end), end)].map(|(start, end)| Self {
            mesh,
            base: 0,
            start,
            end,
        })
    }

    fn polygons(&self) -> Range<u32> {
        self.start.polygon..self.end.polygon
    }
}

/// The mesh of parts that follow one another, from the tile's first layer to its last.
pub fn stack(parts: &[Part]) -> Mesh {
    let (mut polygons, mut cuts, mut piece_count) = (Vec::new(), Vec::new(), 0);
    // Each part with what is added to the numbers of its polygons.
    let mut moved = Vec::with_capacity(parts.len());
    for part in parts.iter().filter(|part| part.start.layer < part.end.layer) {
        let Part { mesh, start, end, .. } = *part;
        let shift = (polygons.len() as u32).wrapping_sub(start.polygon);
        let piece_of = |piece: u32| piece - start.piece + piece_count;
        let inner =
            mesh.cuts.iter().filter(|cut| (start.layer + 1..end.layer).contains(&cut.layer));
        cuts.extend([start].iter().chain(inner).map(|cut| Cut {
            layer: cut.layer,
            polygon: cut.polygon.wrapping_add(shift),
            piece: piece_of(cut.piece),
        }));
        let own = &mesh.polygons[start.polygon as usize..end.polygon as usize];
        polygons.extend(
            own.iter().map(|polygon| Polygon { piece: piece_of(polygon.piece), ..*polygon }),
        );
        piece_count = piece_of(end.piece);
        moved.push((part, shift));
    }
    let moved = moved.iter().copied();
    Mesh {
        polygon_of: Packed::joined(moved.clone().map(|(part, shift)| {
            let rows = rows_of(&(part.start.layer - part.base..part.end.layer - part.base));
            (&part.mesh.polygon_of, rows, move |polygon: u32| polygon.wrapping_add(shift))
        })),
        portals: Grouped::joined(moved.clone().map(|(part, shift)| {
            let renumbered = move |mut portal: Portal| {
                portal.far = portal.far.wrapping_add(shift);
                portal
            };
            (&part.mesh.portals, part.polygons(), renumbered)
        })),
        notches: Grouped::joined(
            moved.clone().map(|(part, _)| (&part.mesh.notches, part.polygons(), |notch| notch)),
        ),
        borders: merged_borders(moved),
        polygons: polygons.into(),
        cuts: cuts.into(),
        piece_count,
    }
}

/// Each side's openings in the order of where they start, and then of their height.
fn merged_borders<'a>(
    parts: impl Iterator<Item = (&'a Part<'a>, u32)> + Clone,
) -> Grouped<BorderEdge> {
    let (mut edges, mut openings) = (Vec::new(), Vec::new());
    for side in 0..FIRST_DIAGONAL as u32 {
        for (part, shift) in parts.clone() {
            let all = part.mesh.borders.of(side).chunk_by(|a, b| a.opening == b.opening);
            let own = all.filter(|opening| part.polygons().contains(&opening[0].polygon));
            openings.extend(own.map(|opening| (opening, shift)));
        }
        openings.sort_by_key(|(edges, _)| {
            (edges[0].ends[0] % TILE_AREA as u32, layer_of(edges[0].ends[0]))
        });
        for (opening, (own, shift)) in (0..).zip(openings.drain(..)) {
            let renumbered = |edge: &BorderEdge| BorderEdge {
                polygon: edge.polygon.wrapping_add(shift),
                opening,
                ..*edge
            };
            edges.extend(own.iter().map(|edge| (side, renumbered(edge))));
        }
    }
    Grouped::new(FIRST_DIAGONAL, &edges)
}
