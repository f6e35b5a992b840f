//! Cuts a tile's floor into the polygons of its [`Mesh`], in one sweep down its rows.

use std::ops::Range;

use glam::{I8Vec2, IVec2};

use super::{
    cell_ref::CellRef,
    grouped::Grouped,
    mesh::{BorderEdge, Mesh, Notch, Polygon, Portal},
    outline::Outline,
    tile::{Tile, flag, open_rows},
};
use crate::{
    floors::{
        bands::{nodes_of, rows_of},
        packed::Packed,
    },
    lattice::{
        bits::row_bits,
        coords::{ROW, TILE_SIDE, layer_of, local_of, node_of},
        direction::{
            Direction, EAST, FIRST_DIAGONAL, NORTH, NORTH_EAST, NORTH_WEST, SOUTH, STEPS, WEST,
            direction_of, opposite,
        },
    },
};

/// The most cells in an edge of the tile that may be a change of cost.
const MIXED_BORDER_CELLS: usize = 5;
const NONE: u32 = u32::MAX;
/// The sign of x towards each side of a polygon.
const OUTWARD: [i32; 2] = [-1, 1];

/// A polygon under construction.
struct Draft {
    cost: f32,
    /// The row that may extend it.
    next_row: i32,
    sides: [Outline; 2],
    /// Its latest portal to the east within the tile.
    east_portal: u32,
}

/// A stretch of a run that is joined to one polygon in the row before.
#[derive(Clone, Copy)]
struct Contact {
    ends: [u32; 2],
    polygon: u32,
}

struct Partition<'t> {
    tile: &'t Tile,
    layers: Range<u32>,
    /// From the first of those layers on.
    polygons: Vec<u32>,
    /// For each row of those, the nodes at which a stretch of one polygon starts.
    starts: Vec<u32>,
    drafts: Vec<Draft>,
    /// In pairs that face each other. Each of these lists gives its items' owners.
    portals: Vec<(u32, Portal)>,
    borders: Vec<(u32, BorderEdge)>,
    notches: Vec<(u32, Notch)>,
    /// The run at hand, as ranges of nodes: it may pass from layer to layer.
    run: Vec<Range<u32>>,
    contacts: Vec<Contact>,
}

/// The mesh of some layers, which no move within the tile leaves. Its `polygon_of` starts with them.
pub fn partition(tile: &Tile, layers: Range<u32>) -> Mesh {
    let (nodes, first_row) = (nodes_of(&layers), rows_of(&layers).start);
    let open: Vec<u32> = open_rows(&tile.words[nodes.clone()]).collect();
    let mut partition = Partition {
        tile,
        layers,
        polygons: vec![NONE; nodes.len()],
        starts: vec![0; open.len()],
        drafts: Vec::with_capacity(16),
        portals: Vec::with_capacity(32),
        borders: Vec::with_capacity(16),
        notches: Vec::with_capacity(32),
        run: Vec::new(),
        contacts: Vec::new(),
    };
    let mut east_ends = Vec::new();
    for z in 0..ROW {
        for row in (z..open.len()).step_by(ROW) {
            let mut left = open[row];
            while left != 0 {
                let first = ((first_row + row) * ROW) as u32 + left.trailing_zeros();
                let stretch = partition.stretch_from(first);
                left &= u32::MAX << ((stretch.end - 1) % ROW as u32) << 1;
                if !partition.runs_on(first, WEST) {
                    east_ends.push(partition.place_run(stretch));
                }
            }
        }
        east_ends.drain(..).for_each(|node| partition.add_east_portal(node));
    }
    for side in [EAST, SOUTH, WEST, NORTH] {
        partition.add_border(side);
    }
    partition.finish()
}

/// A route crosses a change of cost at one place of one portal. So there is a portal every so many
/// cells along it: the fewer, the more a poor place would cost.
fn portal_spacing(near: f32, far: f32) -> i32 {
    if near == far {
        TILE_SIDE
    } else {
        ((10.0 * near.min(far) / (near - far).abs()) as i32).clamp(3, 8)
    }
}

fn x_of(node: u32) -> i32 {
    local_of(node).x
}

impl<'t> Partition<'t> {
    fn cell(&self, node: u32) -> CellRef<'t> {
        CellRef { tile: self.tile, node }
    }

    #[inline]
    fn polygon_of(&self, node: u32) -> u32 {
        self.polygons[node as usize - nodes_of(&self.layers).start]
    }

    /// Whether the next node east or west is in the same run.
    #[inline]
    fn runs_on(&self, node: u32, direction: Direction) -> bool {
        let (cell, x) = (self.cell(node), x_of(node) + STEPS[direction].x);
        cell.can_move(direction) && (0..TILE_SIDE).contains(&x) && self.is_alike(cell, direction)
    }

    /// Whether a node may share a polygon with its neighbour. One that is nudged stays alone.
    #[inline]
    fn is_alike(&self, cell: CellRef, direction: Direction) -> bool {
        cell.word() & (flag::MIXED_COST | flag::PASSAGE) == 0 || {
            let next = self.cell(self.tile.beside(cell.node, direction));
            cell.cost() == next.cost() && !cell.is_nudged() && !next.is_nudged()
        }
    }

    /// How many nodes of a row, from `first` on, have of the `minded` bits just the `expected`.
    #[inline(always)]
    fn count_alike(&self, first: u32, minded: u16, expected: u16) -> u32 {
        let row = &self.tile.words.as_chunks::<ROW>().0[first as usize / ROW];
        (row_bits(|x| row[x] & minded == expected) >> (first % ROW as u32)).trailing_ones()
    }

    /// The nodes of a run from `first` on, as far as they are in one layer.
    #[inline]
    fn stretch_from(&self, first: u32) -> Range<u32> {
        const MINDED: u16 = 1 << EAST | flag::MIXED_COST | flag::PASSAGE | flag::SHIFTS_LAYER;
        let (mut last, row_end) = (first, first | (ROW as u32 - 1));
        loop {
            last = row_end.min(last + self.count_alike(last, MINDED, 1 << EAST));
            if !self.runs_on(last, EAST) || self.tile.beside(last, EAST) != last + 1 {
                return first..last + 1;
            }
            last += 1;
        }
    }

    /// Adds the run that starts with `stretch` to a polygon, and returns its last node.
    fn place_run(&mut self, mut stretch: Range<u32>) -> u32 {
        let first = stretch.start;
        self.run.clear();
        let last = loop {
            let last = stretch.end - 1;
            self.run.push(stretch);
            if !self.runs_on(last, EAST) {
                break last;
            }
            stretch = self.stretch_from(self.tile.beside(last, EAST));
        };
        let (reaches, cost, z) =
            ([-x_of(first), x_of(last)], self.cell(first).cost(), local_of(first).y);
        self.find_contacts(z, cost);
        let joined = (self.contacts.iter().copied())
            .filter(|contact| self.may_extend(contact, reaches, z))
            .max_by_key(|contact| x_of(contact.ends[1]) - x_of(contact.ends[0]));
        let polygon = match joined {
            Some(contact) => self.extend(contact, reaches),
            None => {
                self.drafts.push(Draft {
                    cost,
                    next_row: z + 1,
                    sides: reaches.map(Outline::new),
                    east_portal: NONE,
                });
                self.drafts.len() as u32 - 1
            }
        };
        for stretch in &self.run {
            let first = stretch.start as usize - nodes_of(&self.layers).start;
            self.polygons[first..][..stretch.len()].fill(polygon);
            self.starts[first / ROW] |= 1 << (first % ROW);
        }
        for at in 0..self.contacts.len() {
            let Contact { ends, polygon: above } = self.contacts[at];
            if above != polygon {
                self.portals.extend(self.portals_at(ends, NORTH));
            }
        }
        last
    }

    fn find_contacts(&mut self, z: i32, cost: f32) {
        /// A node with these bits of its word goes on with the contact of the node before.
        const PLAIN: u16 = 1 << NORTH_WEST;
        const MINDED: u16 = PLAIN | flag::MIXED_COST | flag::PASSAGE | flag::SHIFTS_LAYER;
        self.contacts.clear();
        for mut nodes in self.run.iter().filter(|_| z > 0).cloned() {
            while let Some(node) = nodes.next() {
                let cell = self.cell(node);
                if !cell.can_move(NORTH) {
                    continue;
                }
                let polygon = self.polygon_of(self.tile.beside(node, NORTH));
                match self.contacts.last_mut() {
                    Some(contact)
                        if contact.polygon == polygon
                            && cell.word() & PLAIN != 0
                            && x_of(node) - x_of(contact.ends[0])
                                < portal_spacing(cost, self.drafts[polygon as usize].cost) =>
                    {
                        contact.ends[1] = node;
                    }
                    _ => self.contacts.push(Contact { ends: [node; 2], polygon }),
                }
                // The floors beyond a plain node have its cost and join each other, so they are one run.
                if !nodes.is_empty() {
                    nodes.start =
                        nodes.end.min(nodes.start + self.count_alike(nodes.start, MINDED, PLAIN));
                }
                if let Some(contact) = self.contacts.last_mut() {
                    contact.ends[1] = nodes.start - 1;
                }
            }
        }
    }

    fn may_extend(&self, contact: &Contact, reaches: [i32; 2], z: i32) -> bool {
        let draft = &self.drafts[contact.polygon as usize];
        let fits = |side: usize| {
            let overlap = reaches[side].min(draft.sides[side].last());
            x_of(contact.ends[side]) * OUTWARD[side] == overlap
                && draft.sides[side].admits(reaches[side])
        };
        draft.next_row == z
            && self.is_alike(self.cell(contact.ends[0]), NORTH)
            && fits(0)
            && fits(1)
    }

    fn extend(&mut self, Contact { ends, polygon }: Contact, reaches: [i32; 2]) -> u32 {
        let draft = &mut self.drafts[polygon as usize];
        draft.next_row += 1;
        for (side, outline) in draft.sides.iter_mut().enumerate() {
            let growth = (reaches[side] - outline.last()).signum();
            if growth != 0 {
                let node =
                    if growth > 0 { ends[side] } else { self.tile.beside(ends[side], NORTH) };
                self.notches.push((
                    polygon,
                    Notch { node, outside: I8Vec2::new(OUTWARD[side] as i8, -growth as i8) },
                ));
            }
            outline.push(reaches[side]);
        }
        polygon
    }

    /// The portal from a stretch of nodes, and the one back.
    fn portals_at(&self, near: [u32; 2], direction: Direction) -> [(u32, Portal); 2] {
        let far = [self.tile.beside(near[0], direction), self.tile.beside(near[1], direction)];
        let (from, to) = (self.polygon_of(near[0]), self.polygon_of(far[0]));
        let changes_cost = self.drafts[from as usize].cost != self.drafts[to as usize].cost;
        [
            (from, Portal::new(near, direction, to, changes_cost)),
            (to, Portal::new(far, opposite(direction), from, changes_cost)),
        ]
    }

    /// Joins the last node of a run to the run beyond it, if there is one.
    fn add_east_portal(&mut self, node: u32) {
        let (cell, local) = (self.cell(node), local_of(node));
        if !cell.can_move(EAST) || local.x == TILE_SIDE - 1 {
            return;
        }
        let (polygon, far) =
            (self.polygon_of(node) as usize, self.polygon_of(self.tile.beside(node, EAST)));
        let latest = self.drafts[polygon].east_portal as usize;
        let goes_on = |portal: &Portal| {
            cell.can_move(NORTH_EAST)
                && portal.far == far
                && local_of(portal.node(1)) == local - IVec2::Y
                && local.y - local_of(portal.node(0)).y
                    < portal_spacing(self.drafts[polygon].cost, self.drafts[far as usize].cost)
        };
        if let Some((_, portal)) = self.portals.get(latest).filter(|(_, portal)| goes_on(portal)) {
            let longer = self.portals_at([portal.node(0), node], EAST);
            self.portals[latest..][..2].copy_from_slice(&longer);
        } else {
            self.drafts[polygon].east_portal = self.portals.len() as u32;
            self.portals.extend(self.portals_at([node; 2], EAST));
        }
    }

    fn add_border(&mut self, side: Direction) {
        let (along, last) = (if STEPS[side].x == 0 { EAST } else { SOUTH }, TILE_SIDE - 1);
        let diagonal = direction_of(STEPS[side] + STEPS[along]);
        let corner = STEPS[side].max(IVec2::ZERO) * last;
        let node_at = |at: usize, layer: u32| node_of(corner + STEPS[along] * at as i32, layer);
        let mut left: Vec<u32> = (self.layers.clone())
            .map(|layer| row_bits(|at| self.cell(node_at(at, layer)).can_move(side)))
            .collect();
        // Edges never cross, so the tile across meets the openings in the same order.
        for opening in 0.. {
            let firsts = self
                .layers
                .clone()
                .zip(&left)
                .map(|(layer, bits)| (bits.trailing_zeros() as usize, layer));
            let Some((start, layer)) = firsts.min().filter(|first| first.0 < ROW) else { return };
            let (mut cell, mut first) = (self.cell(node_at(start, layer)), start);
            let edge_at = |own: &Self, node: u32| BorderEdge {
                ends: [node; 2],
                polygon: own.polygon_of(node),
                opening,
            };
            let mut edge = edge_at(self, cell.node);
            for at in start..ROW {
                left[(layer_of(cell.node) - self.layers.start) as usize] &= !(1 << at);
                let is_long =
                    cell.word() & flag::MIXED_COST != 0 && at - first >= MIXED_BORDER_CELLS;
                if is_long || self.polygon_of(cell.node) != edge.polygon {
                    self.borders.push((side as u32, edge));
                    (edge, first) = (edge_at(self, cell.node), at);
                }
                edge.ends[1] = cell.node;
                if !cell.can_move(diagonal) {
                    break;
                }
                cell.node = self.tile.beside(cell.node, along);
            }
            self.borders.push((side as u32, edge));
        }
    }

    /// The portals, less those at changes of cost that have another to the same polygon beside them.
    fn thinned_portals(&self) -> Vec<(u32, Portal)> {
        let (mut kept, mut middles) = (Vec::with_capacity(self.portals.len()), Vec::new());
        for pair @ [(near, portal), (far, _)] in self.portals.as_chunks().0 {
            if portal.changes_cost {
                let (polygons, middle) =
                    ((near.min(far), near.max(far)), (portal.end(0) + portal.end(1)) / 4);
                let spacing = portal_spacing(
                    self.drafts[*near as usize].cost,
                    self.drafts[*far as usize].cost,
                );
                let is_beside = |other: &(_, IVec2)| {
                    other.0 == polygons && (other.1 - middle).abs().max_element() < spacing
                };
                if middles.iter().rev().take(4 * ROW).any(is_beside) {
                    continue;
                }
                middles.push((polygons, middle));
            }
            kept.extend(pair);
        }
        kept
    }

    fn finish(self) -> Mesh {
        let count = self.drafts.len();
        let mut mesh = Mesh {
            polygon_of: if count == 1 {
                Packed::Uniform(0)
            } else {
                Packed::from_starts(self.starts.iter().copied(), |row, x| {
                    self.polygons[row * ROW + x]
                })
            },
            polygons: self
                .drafts
                .iter()
                .map(|draft| Polygon { cost: draft.cost, piece: 0 })
                .collect(),
            portals: Grouped::new(count, &self.thinned_portals()),
            notches: Grouped::new(count, &self.notches),
            borders: Grouped::new(FIRST_DIAGONAL, &self.borders),
            ..Mesh::default()
        };
        mesh.label_pieces();
        mesh.mark_dead_ends();
        mesh
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, fixtures::*};

    fn mesh(grid: &Grid, coord: IVec2) -> &Mesh {
        &graph(grid).tile(coord).unwrap().mesh
    }

    #[test]
    fn open_floor_is_one_polygon_with_an_edge_on_each_side() {
        let grid = field(70, 70, |_, _| '.');
        let mesh = mesh(&grid, IVec2::ONE);
        assert_eq!(
            (mesh.polygons.len(), mesh.borders.items.len(), mesh.notches.of(0).len()),
            (1, 4, 0)
        );
    }

    #[test]
    fn a_slanting_wall_makes_notches_and_no_more_polygons() {
        let grid = field(8, 4, |x, z| if x <= 2 * z { '.' } else { '#' });
        let mesh = mesh(&grid, IVec2::ZERO);
        let notches: Vec<_> = mesh
            .notches
            .of(0)
            .iter()
            .map(|notch| (local_of(notch.node).into(), notch.outside.to_array()))
            .collect();
        assert_eq!(notches, [((0, 1), [1, -1]), ((2, 2), [1, -1]), ((4, 3), [1, -1])]);
        assert_eq!(mesh.polygons.len(), 1);
    }

    #[test]
    fn only_the_way_into_a_cupboard_is_a_dead_end() {
        let grid = field(40, 12, |x, z| if z == 4 && x != 3 || z > 4 && x > 8 { '#' } else { '.' });
        let (mesh, hall) = (mesh(&grid, IVec2::ZERO), 0);
        assert!(mesh.portals.of(hall).iter().all(|portal| portal.is_dead_end));
        let back = mesh.portals.items.iter().find(|portal| portal.far == hall);
        assert!(back.is_some_and(|portal| !portal.is_dead_end));
    }

    #[test]
    fn a_polygon_follows_its_floor_from_layer_to_layer() {
        let grid = with_floors(&map(&["888", "888"]), 1, 0, &[0.0, 2.0]);
        let mesh = mesh(&grid, IVec2::ZERO);
        assert_eq!((mesh.polygons.len(), mesh.piece_count), (2, 2));
        assert_eq!(mesh.polygon_of.get(node_of(IVec2::X, 1)), mesh.polygon_of.get(0));
    }
}
