//! The maps, levels and replays that the table is measured on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use crate::{
    level::{Mesh, read_queries},
    map::Map,
    scenario::{Command, Query, Scenario},
};

pub const QUERIES_A_MAP: usize = 200;
/// Smaller maps say little about a search.
const LEAST_CELLS: i32 = 100 * 100;

pub struct MapCase {
    pub name: String,
    pub map: Map,
    pub queries: Vec<Query>,
}

pub struct LevelCase {
    pub name: String,
    pub mesh: Mesh,
    pub queries: Vec<[Vec3; 2]>,
}

#[derive(Default)]
pub struct Data {
    pub maps: Vec<MapCase>,
    pub levels: Vec<LevelCase>,
    pub replays: Vec<(Map, Scenario)>,
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files: Vec<PathBuf> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|file| file.extension().is_some_and(|own| own == extension))
        .collect();
    ensure!(!files.is_empty(), "{} has no .{extension} file", folder.display());
    files.sort();
    Ok(files)
}

fn name_of(file: &Path) -> String {
    file.file_prefix().unwrap_or_default().display().to_string()
}

impl Data {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut data = Self::default();
        for file in files(&folder.join("grids"), "scen")? {
            let (map, commands) =
                (Map::read(&file.with_extension(""))?, Scenario::read_static(&file)?.commands);
            let evenly = commands.iter().step_by(commands.len().div_ceil(QUERIES_A_MAP).max(1));
            let queries = evenly
                .filter_map(
                    |command| if let Command::Query(query) = command { Some(*query) } else { None },
                )
                .collect();
            data.maps.extend((map.size.element_product() >= LEAST_CELLS).then(|| MapCase {
                name: name_of(&file),
                map,
                queries,
            }));
        }
        for file in files(&folder.join("levels"), "queries")? {
            data.levels.push(LevelCase {
                name: name_of(&file),
                mesh: Mesh::read(&file.with_extension("obj"), 1.0)?,
                queries: read_queries(&file)?,
            });
        }
        for file in files(&folder.join("replays"), "scen")? {
            data.replays.push(Scenario::read_replay(&file)?);
        }
        Ok(data)
    }
}
