//! The body of a file: a preface, and then one record for each tile.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    envelope::check_nodes,
    floors::FloorLists,
    overlay::{FoundRecord, GateRecord, LinkRecord, ZoneRecord},
};
use crate::{
    build::saved_grid::{Contents, SavedTile},
    error::{GridFileError, InputError},
    graph::{found_links::FoundLink, gate::GateId, links::LinkId, zone::ZoneId},
    lattice::{
        bounds::Bounds,
        coords::{MAX_COLUMN, TILE_AREA, TILE_SIDE},
        rect::CellRect,
        tile_table::TileTable,
    },
    settings::grid::GridSettings,
};

#[derive(Serialize, Deserialize)]
struct Preface {
    /// In RON, so that later settings can be left out, as in a settings file.
    settings: String,
    clip: Option<[Vec3; 2]>,
    zones: Vec<(u64, ZoneRecord)>,
    links: Vec<(u64, LinkRecord)>,
    gates: Vec<(u64, GateRecord)>,
    /// For a profile and the end of a link: the floor that it has there.
    landings: Vec<(u8, Vec3, Option<Vec3>)>,
    tiles: u64,
}

#[derive(Serialize, Deserialize)]
struct TileRecord {
    coord: IVec2,
    fingerprint: Option<[u8; 8]>,
    floors: FloorLists,
    links: Vec<FoundRecord>,
}

fn damaged(cause: impl std::fmt::Display) -> GridFileError {
    GridFileError::Damaged(cause.to_string())
}

pub fn nodes_of(contents: &Contents) -> u64 {
    contents.tiles.iter().map(|(_, tile)| tile.floors.nodes() as u64).sum()
}

pub fn encode(contents: &Contents) -> Result<Vec<u8>, GridFileError> {
    let mut tiles: Vec<_> = contents.tiles.iter().collect();
    tiles.sort_unstable_by_key(|(coord, _)| (coord.y, coord.x));
    let preface = Preface {
        settings: ron::to_string(&contents.settings).map_err(damaged)?,
        clip: contents.clip.map(|clip| [clip.min, clip.max]),
        zones: contents.zones.iter().map(|(id, zone)| (id.0, ZoneRecord::of(zone))).collect(),
        links: contents.links.iter().map(|(id, link)| (id.0, LinkRecord::of(link))).collect(),
        gates: contents.gates.iter().map(|(id, gate)| (id.0, GateRecord::of(gate))).collect(),
        landings: contents
            .landings
            .iter()
            .map(|((profile, end), floor)| (*profile, end.map(f32::from_bits).into(), *floor))
            .collect(),
        tiles: tiles.len() as u64,
    };
    let mut body = postcard::to_allocvec(&preface).map_err(damaged)?;
    for (coord, SavedTile { floors, links, fingerprint }) in tiles {
        let record = TileRecord {
            coord,
            fingerprint: fingerprint.map(u64::to_le_bytes),
            floors: FloorLists::of(floors, contents.settings.profiles.len()),
            links: links.iter().flat_map(|links| links.iter()).map(FoundRecord::of).collect(),
        };
        body = postcard::to_extend(&record, body).map_err(damaged)?;
    }
    Ok(body)
}

fn take<T: DeserializeOwned>(body: &mut &[u8]) -> Result<T, GridFileError> {
    let (record, rest) = postcard::take_from_bytes(body)
        .map_err(|error| damaged(format_args!("a record cannot be read ({error})")))?;
    *body = rest;
    Ok(record)
}

fn tile_of(
    TileRecord { coord, fingerprint, floors, links }: TileRecord,
    settings: &GridSettings,
) -> Result<SavedTile, InputError> {
    let most = MAX_COLUMN / TILE_SIDE + 1;
    coord
        .to_array()
        .iter()
        .try_for_each(|axis| InputError::check_range("tile", *axis, -most, most))?;
    let links: Arc<[FoundLink]> =
        links.into_iter().map(|link| link.into_link(coord, settings)).collect::<Result<_, _>>()?;
    if !links.is_sorted_by(|a, b| a.id < b.id) {
        return Err(InputError::new("links", "are not in order"));
    }
    Ok(SavedTile {
        floors: floors.to_floors(settings)?.into(),
        links: (!links.is_empty()).then_some(links),
        fingerprint: fingerprint.map(u64::from_le_bytes),
    })
}

pub fn decode(mut body: &[u8], file_bytes: u64) -> Result<Contents, GridFileError> {
    let preface: Preface = take(&mut body)?;
    let settings: GridSettings = ron::from_str(&preface.settings)
        .map_err(|error| damaged(format_args!("its settings cannot be read ({error})")))?;
    settings.validate().map_err(|error| damaged(error.inside("settings")))?;
    check_nodes(preface.tiles.saturating_mul(TILE_AREA as u64), file_bytes)?;
    let (mut tiles, mut nodes) = (TileTable::default(), 0);
    for _ in 0..preface.tiles {
        let record: TileRecord = take(&mut body)?;
        let coord = record.coord;
        nodes += record.floors.nodes();
        check_nodes(nodes, file_bytes)?;
        if tiles.set(coord, Some(tile_of(record, &settings).map_err(damaged)?)).is_some() {
            return Err(damaged(format_args!(
                "the tile at {} is in it twice",
                CellRect::of_tile(coord).min
            )));
        }
    }
    if !body.is_empty() {
        return Err(damaged("it goes on after its last tile"));
    }
    let zones = preface.zones.into_iter().map(|(id, zone)| Ok((ZoneId(id), zone.to_zone()?)));
    let links =
        preface.links.into_iter().map(|(id, link)| Ok((LinkId(id), link.into_link(&settings)?)));
    let gates = preface.gates.into_iter().map(|(id, gate)| Ok((GateId(id), gate.into_gate()?)));
    Ok(Contents {
        zones: zones.collect::<Result<_, InputError>>().map_err(damaged)?,
        links: links.collect::<Result<_, InputError>>().map_err(damaged)?,
        gates: gates.collect::<Result<_, InputError>>().map_err(damaged)?,
        landings: Arc::new(
            preface
                .landings
                .into_iter()
                .map(|(profile, end, floor)| ((profile, end.to_array().map(f32::to_bits)), floor))
                .collect(),
        ),
        clip: preface.clip.map(|[min, max]| Bounds { min, max }),
        settings,
        tiles,
    })
}
