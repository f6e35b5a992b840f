//! Keeps the labels of connected regions right through edits, with local work where it can.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::profile_graph::Graph;
use crate::lattice::direction::{STEPS, opposite};

/// A connected part of one tile.
type Piece = (IVec2, u32);

/// Labels the `changed` tiles of `graph`, and whatever they joined or split since `old`.
/// Returns the tiles whose labels may have changed.
pub fn relabel(graph: &mut Graph, old: &Graph, changed: &[IVec2]) -> FxHashSet<IVec2> {
    let is_changed: FxHashSet<IVec2> = changed.iter().copied().collect();
    let is_kept = |piece: &Piece| !is_changed.contains(&piece.0);
    let (clusters, mut relabelled) = (find_clusters(graph, changed), is_changed.clone());

    for cluster in &clusters {
        let inherited = cluster
            .iter()
            .filter(|piece| is_kept(piece))
            .map(|piece| label_of(graph, *piece))
            .min();
        let label = inherited.unwrap_or_else(|| fresh_label(graph));
        for piece in cluster.iter().filter(|piece| !is_kept(piece)) {
            set_label(graph, *piece, label);
        }
    }
    // Where regions met, the oldest label spreads: it most likely covers the most already.
    for cluster in &clusters {
        if let Some(label) = cluster.iter().map(|piece| label_of(graph, *piece)).min() {
            flood(graph, cluster, label, &mut relabelled);
        }
    }

    let cluster_of: FxHashMap<Piece, usize> = (clusters.iter().enumerate())
        .flat_map(|(index, cluster)| cluster.iter().map(move |piece| (*piece, index)))
        .collect();
    let first_fresh = graph.next_region;
    for mut before in find_clusters(old, changed) {
        before.retain(is_kept);
        if before.windows(2).all(|pair| cluster_of.get(&pair[0]) == cluster_of.get(&pair[1])) {
            continue;
        }
        // These were joined through the changed tiles, and may now be apart.
        for piece in before {
            if label_of(graph, piece) < first_fresh {
                let label = fresh_label(graph);
                flood(graph, &[piece], label, &mut relabelled);
            }
        }
    }
    relabelled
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

        // An opening is all one piece on each side, and both tiles list the same openings.
        let [near, far] = [(tile, side), (other, opposite(side))].map(|(tile, side)| {
            let openings =
                tile.mesh.borders.of(side as u32).chunk_by(|a, b| a.opening == b.opening);
            openings.map(move |opening| {
                (tile.coord, tile.mesh.polygons[opening[0].polygon as usize].piece)
            })
        });
        for pair in near.zip(far) {
            if last.replace(pair) != Some(pair) {
                visit(pair.0, pair.1);
            }
        }
    }
}

fn flood(graph: &mut Graph, seeds: &[Piece], label: u64, relabelled: &mut FxHashSet<IVec2>) {
    let mut stack = seeds.to_vec();
    while let Some(piece) = stack.pop() {
        if label_of(graph, piece) != label {
            set_label(graph, piece, label);
            relabelled.insert(piece.0);
            for_each_seam(graph, piece.0, |near, far| stack.extend((near == piece).then_some(far)));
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
