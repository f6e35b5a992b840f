//! One tile's floors, as lists that pack well.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::{
    error::InputError,
    floors::{
        draft::FloorsDraft,
        layers::{FloorRecord, Floors, pass},
        nudge::Nudge,
    },
    lattice::coords::{ROW, TILE_AREA, layer_of, local_of, node_of},
    settings::{area::Area, grid::GridSettings},
};

/// Heights that are whole numbers of these parts of a metre are written as such.
const PARTS: f32 = 4096.0;
const SAME: i32 = 0;
const ODD: i32 = 1;

/// The floors are listed layer by layer from the lowest, and in each row by row.
#[derive(Default, Serialize, Deserialize)]
pub struct FloorLists {
    /// How many each column has.
    counts: Vec<u16>,
    /// For each floor: `SAME` as the last, the next of `odd_heights`, or how far it is from where the
    /// last two lead, in parts, and plus 2 unless that is negative.
    heights: Vec<i32>,
    odd_heights: Vec<f32>,
    /// Runs of so many floors.
    areas: Vec<(u32, u32)>,
    /// For each profile, and then for each floor.
    passes: Vec<u8>,
    /// For each of those that is nudged.
    nudges: Vec<[i8; 3]>,
}

/// The latest height, and the latest two that were whole parts.
#[derive(Default)]
struct Trend(f32, [i32; 2]);

impl Trend {
    fn expected(&self) -> i32 {
        self.1[1].wrapping_mul(2).wrapping_sub(self.1[0])
    }

    fn note(&mut self, height: f32) {
        self.0 = height;
        if let Some(parts) = in_parts(height) {
            self.1 = [self.1[1], parts];
        }
    }
}

fn in_parts(height: f32) -> Option<i32> {
    let parts = (height * PARTS) as i32;
    (parts.unsigned_abs() < 1 << 24 && (parts as f32 / PARTS).to_bits() == height.to_bits())
        .then_some(parts)
}

fn column_at(index: usize) -> IVec2 {
    IVec2::new((index % ROW) as i32, (index / ROW) as i32)
}

/// The node of each floor, in the order of the lists.
fn nodes(counts: &[u16]) -> Vec<u32> {
    let in_layer = |layer: u16| {
        counts
            .iter()
            .enumerate()
            .filter(move |(_, count)| **count > layer)
            .map(move |(index, _)| node_of(column_at(index), layer.into()))
    };
    (0..counts.iter().copied().max().unwrap_or(0)).flat_map(in_layer).collect()
}

impl FloorLists {
    pub fn of(floors: &Floors, profiles: usize) -> Self {
        let columns: Vec<Vec<u32>> =
            (0..TILE_AREA).map(|index| floors.column(column_at(index)).collect()).collect();
        let counts: Vec<u16> = columns.iter().map(|nodes| nodes.len() as u16).collect();
        // A file goes by rank, even if the tile has bands.
        let own = |node: u32| columns[node as usize % TILE_AREA][layer_of(node) as usize];
        let nodes: Vec<u32> = nodes(&counts).into_iter().map(own).collect();
        let (mut trend, mut lists) = (Trend::default(), Self { counts, ..Self::default() });
        for &node in &nodes {
            let (height, area) = (floors.heights.get(node), floors.areas.get(node).to_bits());
            lists.heights.push(match in_parts(height).map(|parts| parts - trend.expected()) {
                _ if height.to_bits() == trend.0.to_bits() => SAME,
                Some(miss) => {
                    if miss < 0 {
                        miss
                    } else {
                        miss + 2
                    }
                }
                None => {
                    lists.odd_heights.push(height);
                    ODD
                }
            });
            trend.note(height);
            match lists.areas.last_mut() {
                Some((length, last)) if *last == area => *length += 1,
                _ => lists.areas.push((1, area)),
            }
        }
        for (profile, &node) in
            (0..profiles).flat_map(|profile| nodes.iter().map(move |node| (profile, node)))
        {
            let bits = floors.record(node).passes[profile];
            lists.passes.push(bits);
            lists
                .nudges
                .extend((bits & pass::NUDGED != 0).then(|| floors.nudge(node, profile).to_bytes()));
        }
        lists
    }

    /// How many places for floors the tile takes.
    pub fn nodes(&self) -> u64 {
        u64::from(self.counts.iter().copied().max().unwrap_or(0)) * TILE_AREA as u64
    }

    fn heights(&self) -> Result<Vec<f32>, InputError> {
        let (mut trend, mut odd) = (Trend::default(), self.odd_heights.iter());
        let next = |&code: &i32| {
            let height = match code {
                SAME => trend.0,
                ODD => odd.next().copied().unwrap_or(f32::NAN),
                miss => {
                    trend.expected().wrapping_add(if miss < 0 { miss } else { miss - 2 }) as f32
                        / PARTS
                }
            };
            trend.note(height);
            InputError::check_range("height", height, -1e15, 1e15).map(|()| height)
        };
        self.heights.iter().map(next).collect()
    }

    pub fn to_floors(&self, settings: &GridSettings) -> Result<Floors, InputError> {
        let (profiles, count) = (
            settings.profiles.len(),
            self.counts.iter().map(|count| u64::from(*count)).sum::<u64>(),
        );
        let nudged = self.passes.iter().filter(|bits| **bits & pass::NUDGED != 0).count() as u64;
        let in_runs = self.areas.iter().map(|run| u64::from(run.0)).sum();
        let lengths = [self.counts.len(), self.heights.len(), self.passes.len(), self.nudges.len()]
            .map(|length| length as u64);
        if (lengths, in_runs) != ([TILE_AREA as u64, count, count * profiles as u64, nudged], count)
        {
            return Err(InputError::new("floors", "are listed in numbers that do not agree"));
        }
        InputError::check_range(
            "floors",
            self.nodes() / TILE_AREA as u64,
            1,
            settings.max_floors.into(),
        )?;
        let (nodes, heights) = (nodes(&self.counts), self.heights()?);
        let areas = self.areas.iter().flat_map(|&(length, area)| {
            std::iter::repeat_n(Area::from_bits(area), length as usize)
        });
        let (mut draft, mut nudges) = (FloorsDraft::new(profiles), self.nudges.iter());
        for (index, ((&node, &height), area)) in nodes.iter().zip(&heights).zip(areas).enumerate() {
            let mut record = FloorRecord::new(height, area);
            (0..profiles).for_each(|profile| {
                record.passes[profile] |= self.passes[profile * nodes.len() + index]
            });
            if draft.push(local_of(node), &record).is_some_and(|below| below > height) {
                return Err(InputError::new("floors", "of a column are not in order"));
            }
        }
        for (index, _) in
            self.passes.iter().enumerate().filter(|(_, bits)| **bits & pass::NUDGED != 0)
        {
            let (floor, profile) = (index % nodes.len(), index / nodes.len());
            let nudge = nudges.next().copied().map(Nudge::from_bytes).unwrap_or_default();
            draft.add_nudge(local_of(nodes[floor]), heights[floor], profile, nudge);
        }
        draft.freeze().ok_or_else(|| InputError::new("floors", "are missing"))
    }
}
