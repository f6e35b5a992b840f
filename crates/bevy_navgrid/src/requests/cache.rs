//! Answers to recent queries, kept for one revision of the grid.

use std::collections::VecDeque;

use bevy::platform::collections::HashMap;
use navgrid::{Path, PathError, PathQuery};

/// The ends' bits. The rest of a query is compared when its ends match.
type Key = [u32; 6];

#[derive(Clone, Default)]
pub struct Cache {
    revision: u64,
    answers: HashMap<Key, (PathQuery, Result<Path, PathError>)>,
    oldest_first: VecDeque<Key>,
}

fn key_of(query: &PathQuery) -> Key {
    let (start, goal) = (query.start, query.goal);
    [start.x, start.y, start.z, goal.x, goal.y, goal.z].map(f32::to_bits)
}

impl Cache {
    pub fn get(&self, revision: u64, query: &PathQuery) -> Option<Result<Path, PathError>> {
        let (asked, answer) = self.answers.get(&key_of(query))?;
        (revision == self.revision && asked == query).then(|| answer.clone())
    }

    pub fn insert(
        &mut self,
        revision: u64,
        query: PathQuery,
        answer: &Result<Path, PathError>,
        capacity: usize,
    ) {
        if revision > self.revision {
            self.revision = revision;
            self.answers.clear();
            self.oldest_first.clear();
        }
        // A game's own volume may change without becoming another.
        if revision < self.revision || query.has_volumes() {
            return;
        }
        let key = key_of(&query);
        if self.answers.insert(key, (query, answer.clone())).is_none() {
            self.oldest_first.push_back(key);
        }
        for key in self.oldest_first.drain(..self.oldest_first.len().saturating_sub(capacity)) {
            self.answers.remove(&key);
        }
    }
}
