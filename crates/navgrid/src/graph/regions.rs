//! Keeps the labels of connected regions right through edits, with local work where it can.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{profile_graph::Graph, splits::parts_cut_off, tile::Tile};
use crate::lattice::direction::{Direction, FIRST_DIAGONAL, STEPS, opposite};

/// A connected part of one tile.
type Piece = (IVec2, u32);

/// Labels the `changed` tiles of `graph`, and whatever they joined or split since `old`.
/// Returns the tiles whose labels may have changed.
pub fn relabel(graph: &mut Graph, old: &Graph, changed: &[IVec2]) -> FxHashSet<IVec2> {
    let is_changed: FxHashSet<IVec2> = changed.iter().copied().collect();
    if let Some(heirs) =
        changed.iter().map(|coord| heirs(graph, old, *coord)).collect::<Option<Vec<_>>>()
    {
        for (coord, labels) in changed.iter().zip(heirs) {
            let regions = labels
                .into_iter()
                .map(|label| label.unwrap_or_else(|| fresh_label(graph)))
                .collect();
            if let Some(slot) = graph.slots.get_mut(*coord) {
                slot.regions = regions;
            }
        }
        count_pieces(graph, old, &is_changed);
        return is_changed;
    }
    let is_kept = |piece: &Piece| !is_changed.contains(&piece.0);
    let rank = |label: &u64| (Reverse(old.region_sizes.get(label)), *label);
    let (clusters, mut relabelled) = (find_clusters(graph, changed), is_changed.clone());

    for cluster in &clusters {
        let inherited = cluster
            .iter()
            .filter(|piece| is_kept(piece))
            .map(|piece| label_of(graph, *piece))
            .min_by_key(rank);
        let label = inherited.unwrap_or_else(|| fresh_label(graph));
        for piece in cluster.iter().filter(|piece| !is_kept(piece)) {
            set_label(graph, *piece, label);
        }
    }
    // Where regions met, the label of the largest spreads, so the fewest tiles are visited.
    for cluster in &clusters {
        if let Some(label) = cluster.iter().map(|piece| label_of(graph, *piece)).min_by_key(rank) {
            flood(graph, cluster, label, &mut relabelled);
        }
    }

    let cluster_of: FxHashMap<Piece, usize> = (clusters.iter().enumerate())
        .flat_map(|(index, cluster)| cluster.iter().map(move |piece| (*piece, index)))
        .collect();
    let mut suspects: BTreeMap<u64, Vec<Piece>> = BTreeMap::new();
    for mut before in find_clusters(old, changed) {
        before.retain(is_kept);
        if before.windows(2).all(|pair| cluster_of.get(&pair[0]) == cluster_of.get(&pair[1])) {
            continue;
        }
        // These were joined through the changed tiles, and may now be apart.
        for piece in before {
            suspects.entry(label_of(graph, piece)).or_default().push(piece);
        }
    }
    for seeds in suspects.into_values() {
        for part in parts_cut_off(&seeds, |piece, visit| for_each_beside(graph, piece, visit)) {
            let label = fresh_label(graph);
            part.iter().for_each(|piece| set_label(graph, *piece, label));
            relabelled.extend(part.iter().map(|piece| piece.0));
        }
    }
    count_pieces(graph, old, &relabelled);
    relabelled
}

/// The old label of each piece of a tile that reaches its border, if its pieces join the same openings
/// as before. Where all changed tiles are like that, as after most edits, no region has split or merged.
fn heirs(graph: &Graph, old: &Graph, coord: IVec2) -> Option<Vec<Option<u64>>> {
    let (tile, before) = match (graph.tile(coord), old.slots.get(coord)) {
        (None, None) => return Some(Vec::new()),
        (tile, before) => tile.zip(before)?,
    };
    let (mut labels, mut heirs) =
        (vec![None; tile.mesh.piece_count as usize], vec![None; before.regions.len()]);
    let mut origins = vec![None; labels.len()];
    for side in 0..FIRST_DIAGONAL {
        let mut new = pieces_along(tile, side);
        for origin in pieces_along(&before.tile, side) {
            let heir = new.next()?;
            if *heirs[origin as usize].get_or_insert(heir) != heir
                || *origins[heir as usize].get_or_insert(origin) != origin
            {
                return None;
            }
            labels[heir as usize] = Some(before.regions[origin as usize]);
        }
        new.next().is_none().then_some(())?;
    }
    Some(labels)
}

/// The piece at each opening in one side of a tile. The tile across lists the same openings.
fn pieces_along(tile: &Tile, side: Direction) -> impl Iterator<Item = u32> {
    let openings = tile.mesh.borders.of(side as u32).chunk_by(|a, b| a.opening == b.opening);
    openings.map(|opening| tile.mesh.polygons[opening[0].polygon as usize].piece)
}

fn count_pieces(graph: &mut Graph, old: &Graph, relabelled: &FxHashSet<IVec2>) {
    /// Most regions are a table top or a roof, and not worth an entry.
    const LEAST_COUNTED: u32 = 4;
    let mut growth: FxHashMap<u64, i32> = FxHashMap::default();
    for (of, change) in [(old, -1), (&*graph, 1)] {
        let slots = relabelled.iter().filter_map(|coord| of.slots.get(*coord));
        for label in slots.flat_map(|slot| slot.regions.iter()) {
            *growth.entry(*label).or_default() += change;
        }
    }
    for (label, change) in growth.into_iter().filter(|(_, change)| *change != 0) {
        match graph.region_sizes.get(&label).unwrap_or(&0).saturating_add_signed(change) {
            ..LEAST_COUNTED if change > 0 => {}
            ..LEAST_COUNTED => _ = graph.region_sizes.remove_mut(&label),
            size => graph.region_sizes.insert_mut(label, size),
        }
    }
}

/// Groups the pieces of `tiles`, and those next to them, by what joins within `tiles`.
fn find_clusters(graph: &Graph, tiles: &[IVec2]) -> Vec<Vec<Piece>> {
    let mut edges: FxHashMap<Piece, Vec<Piece>> = FxHashMap::default();
    let mut seeds = Vec::new();
    for tile in tiles.iter().filter_map(|coord| graph.tile(*coord)) {
        seeds.extend((0..tile.mesh.piece_count).map(|piece| (tile.coord, piece)));
        for_each_seam(graph, tile.coord, |near, far| {
            edges.entry(near).or_default().push(far);
            edges.entry(far).or_default().push(near);
        });
    }
    let (mut seen, mut clusters) = (FxHashSet::default(), Vec::new());
    for seed in seeds {
        if !seen.insert(seed) {
            continue;
        }
        let (mut cluster, mut at) = (vec![seed], 0);
        while let Some(piece) = cluster.get(at) {
            let beside = edges.remove(piece).unwrap_or_default();
            cluster.extend(beside.into_iter().filter(|piece| seen.insert(*piece)));
            at += 1;
        }
        clusters.push(cluster);
    }
    clusters
}

/// Visits the pairs of pieces that meet on the borders of a tile.
fn for_each_seam(graph: &Graph, coord: IVec2, mut visit: impl FnMut(Piece, Piece)) {
    let Some(tile) = graph.tile(coord) else { return };
    for (side, step) in STEPS[..4].iter().enumerate() {
        let Some(other) = graph.tile(coord + step) else { continue };
        let mut last = None;
        for (near, far) in pieces_along(tile, side).zip(pieces_along(other, opposite(side))) {
            let pair = ((coord, near), (other.coord, far));
            if last.replace(pair) != Some(pair) {
                visit(pair.0, pair.1);
            }
        }
    }
}

fn for_each_beside(graph: &Graph, piece: Piece, mut visit: impl FnMut(Piece)) {
    for_each_seam(graph, piece.0, |near, far| {
        if near == piece {
            visit(far);
        }
    });
}

fn flood(graph: &mut Graph, seeds: &[Piece], label: u64, relabelled: &mut FxHashSet<IVec2>) {
    let mut stack = seeds.to_vec();
    while let Some(piece) = stack.pop() {
        if label_of(graph, piece) != label {
            set_label(graph, piece, label);
            relabelled.insert(piece.0);
            for_each_beside(graph, piece, |far| stack.push(far));
        }
    }
}

fn label_of(graph: &Graph, (coord, piece): Piece) -> u64 {
    graph.slots.get(coord).map_or(0, |slot| slot.regions[piece as usize])
}

fn set_label(graph: &mut Graph, (coord, piece): Piece, label: u64) {
    if let Some(slot) = graph.slots.get_mut(coord) {
        Arc::make_mut(&mut slot.regions)[piece as usize] = label;
    }
}

fn fresh_label(graph: &mut Graph) -> u64 {
    graph.next_region += 1;
    graph.next_region - 1
}

#[cfg(test)]
mod tests {
    use crate::{Grid, fixtures::*};

    fn region(grid: &Grid, x: i32, z: i32) -> u64 {
        graph(grid).region(cell(grid, x, z))
    }

    #[test]
    fn a_door_splits_and_joins_tiles_far_from_it() {
        let open = field(160, 1, |_, _| '.');
        let shut = with_floors(&open, 80, 0, &[]);
        assert_ne!(region(&shut, 0, 0), region(&shut, 159, 0));
        assert_eq!(region(&shut, 0, 0), region(&shut, 79, 0));
        assert_eq!(region(&shut, 81, 0), region(&shut, 159, 0));
        for grid in [with_floors(&shut, 80, 0, &[0.0]), open] {
            assert_eq!(region(&grid, 0, 0), region(&grid, 159, 0));
        }
    }

    #[test]
    fn the_larger_side_of_a_door_keeps_its_label() {
        let open = field(640, 1, |_, _| '.');
        for (door, far) in [(80, 639), (560, 0)] {
            let shut = with_floors(&open, door, 0, &[]);
            let opened = with_floors(&shut, door, 0, &[0.0]);
            assert_eq!([&shut, &opened].map(|grid| region(grid, far, 0)), [region(&open, 0, 0); 2]);
        }
    }

    #[test]
    fn a_ring_parts_only_at_the_second_cut() {
        let ring = field(100, 100, |x, z| if x % 99 == 0 || z % 99 == 0 { '.' } else { '#' });
        let once = with_floors(&ring, 50, 0, &[]);
        assert_eq!(region(&once, 49, 0), region(&once, 51, 0));
        let twice = with_floors(&once, 50, 99, &[]);
        assert_ne!(region(&twice, 49, 0), region(&twice, 51, 0));
    }

    #[test]
    fn an_edit_that_parts_nothing_keeps_the_label() {
        let before = field(160, 3, |_, _| '.');
        let after = with_floors(&before, 80, 1, &[]);
        assert_eq!([0, 79, 159].map(|x| region(&after, x, 1)), [region(&before, 0, 0); 3]);
    }
}
