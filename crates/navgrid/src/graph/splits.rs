//! Finds what an edit has cut off from a region, with work that follows the smaller side.

use std::{collections::VecDeque, hash::Hash};

use rustc_hash::FxHashMap;

struct Flood<T> {
    /// Itself, or a flood that it has met and been merged into.
    leader: usize,
    open: VecDeque<T>,
    closed: Vec<T>,
}

/// The connected parts that hold the `seeds`, all but one. Floods from the seeds take turns, and
/// merge where they meet, so the largest part is never walked to its end.
pub fn parts_cut_off<T: Copy + Eq + Hash>(
    seeds: &[T],
    for_each_beside: impl Fn(T, &mut dyn FnMut(T)),
) -> Vec<Vec<T>> {
    let (mut owners, mut floods) = (FxHashMap::default(), Vec::new());
    for &seed in seeds {
        owners.entry(seed).or_insert_with(|| {
            floods.push(Flood { leader: floods.len(), open: [seed].into(), closed: Vec::new() });
            floods.len() - 1
        });
    }
    let mut turns: VecDeque<usize> = (0..floods.len()).collect();
    let (mut running, mut parts) = (floods.len(), Vec::new());
    while running > 1
        && let Some(turn) = turns.pop_front()
    {
        if floods[turn].leader != turn {
            continue;
        }
        let Some(node) = floods[turn].open.pop_front() else {
            parts.push(std::mem::take(&mut floods[turn].closed));
            running -= 1;
            continue;
        };
        floods[turn].closed.push(node);
        for_each_beside(node, &mut |next| {
            let own = leader_of(&floods, turn);
            let Some(other) = owners.insert(next, own) else {
                return floods[own].open.push_back(next);
            };
            let other = leader_of(&floods, other);
            if other != own {
                merge(&mut floods, own, other);
                running -= 1;
            }
        });
        turns.push_back(turn);
    }
    parts
}

fn leader_of<T>(floods: &[Flood<T>], mut flood: usize) -> usize {
    while floods[flood].leader != flood {
        flood = floods[flood].leader;
    }
    flood
}

fn merge<T>(floods: &mut [Flood<T>], one: usize, other: usize) {
    let size = |flood: usize| floods[flood].open.len() + floods[flood].closed.len();
    let (small, large) = if size(one) < size(other) { (one, other) } else { (other, one) };
    let merged = Flood { leader: large, open: VecDeque::new(), closed: Vec::new() };
    let Flood { open, closed, .. } = std::mem::replace(&mut floods[small], merged);
    floods[large].open.extend(open);
    floods[large].closed.extend(closed);
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// The parts of the numbers under a million, cut after each of `cuts`, and the nodes visited.
    fn parts(cuts: &[u32], seeds: &[u32]) -> (Vec<Vec<u32>>, u32) {
        let visited = Cell::new(0);
        let mut parts = parts_cut_off(seeds, |node, visit| {
            visited.set(visited.get() + 1);
            if node > 0 && !cuts.contains(&(node - 1)) {
                visit(node - 1);
            }
            if node < 999_999 && !cuts.contains(&node) {
                visit(node + 1);
            }
        });
        parts.iter_mut().for_each(|part| part.sort_unstable());
        parts.sort_unstable();
        (parts, visited.get())
    }

    #[test]
    fn only_the_small_sides_are_walked() {
        let (parts, visited) = parts(&[2, 6], &[2, 3, 3, 6, 7]);
        assert_eq!(parts, [vec![0, 1, 2], vec![3, 4, 5, 6]]);
        assert!(visited < 16, "{visited}");
    }

    #[test]
    fn seeds_that_are_still_joined_cut_nothing_off() {
        let (parts, visited) = parts(&[], &[500, 510]);
        assert!(parts.is_empty() && visited < 24, "{parts:?}, {visited}");
    }
}
