//! Lists of queries, with or without edits between them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::IVec2;

use crate::map::{Map, read_text};

pub type Query = [IVec2; 2];

pub enum Command {
    Query(Query),
    Paste { patch: usize, at: IVec2 },
}

#[derive(Default)]
pub struct Scenario {
    pub patches: Vec<Map>,
    pub commands: Vec<Command>,
}

/// The words of each line that has any, with the line's number.
pub fn lines_of(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    (1..)
        .zip(text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()))
        .filter(|(_, words)| !words.is_empty())
}

/// The `N` numbers that start at word `first` of a line.
pub fn numbers<T: std::str::FromStr, const N: usize>(
    file: &Path,
    (line, words): &(usize, Vec<&str>),
    first: usize,
) -> Result<[T; N]> {
    let parsed: Vec<T> =
        words.iter().skip(first).take(N).map_while(|word| word.parse().ok()).collect();
    parsed.try_into().ok().with_context(|| {
        format!("{}:{line}: expected {N} numbers from word {}", file.display(), first + 1)
    })
}

fn query([start_x, start_y, goal_x, goal_y]: [i32; 4]) -> Command {
    Command::Query([IVec2::new(start_x, start_y), IVec2::new(goal_x, goal_y)])
}

impl Scenario {
    pub fn read_static(file: &Path) -> Result<Self> {
        let text = read_text(file)?;
        let commands = lines_of(&text).skip(1).map(|line| numbers(file, &line, 4).map(query));
        Ok(Self { patches: Vec::new(), commands: commands.collect::<Result<_>>()? })
    }

    /// The scenario, and the open map that it starts from.
    pub fn read_replay(file: &Path) -> Result<(Map, Self)> {
        let text = read_text(file)?;
        let lines: Vec<_> = lines_of(&text).collect();
        ensure!(
            lines.len() >= 6 && lines[4].1.len() == 2,
            "{} needs six header lines",
            file.display()
        );
        let ([height], [width]): ([u16; 1], [u16; 1]) =
            (numbers(file, &lines[1], 1)?, numbers(file, &lines[2], 1)?);
        let patch_file = file.with_file_name(lines[4].1[1]);
        let patch_text = read_text(&patch_file)?;
        let (mut words, mut scenario, mut ids) =
            (patch_text.split_whitespace().skip(4), Self::default(), Vec::new());
        while let Some(id) = words.nth(1) {
            ids.push(id.parse::<i32>().ok());
            scenario.patches.push(
                Map::parse(&mut words)
                    .with_context(|| format!("in patch {id} of {}", patch_file.display()))?,
            );
        }
        for line in &lines[6..] {
            scenario.commands.push(match line.1[0] {
                "Q" => query(numbers(file, line, 2)?),
                "P" => {
                    let [id, x, y] = numbers(file, line, 2)?;
                    let patch = ids.iter().position(|known| *known == Some(id));
                    Command::Paste {
                        patch: patch.with_context(|| {
                            format!("{}:{}: no patch {id}", file.display(), line.0)
                        })?,
                        at: IVec2::new(x, y),
                    }
                }
                other => bail!("{}:{}: unknown command `{other}`", file.display(), line.0),
            });
        }
        Ok((Map::from_fn(IVec2::new(width.into(), height.into()), |_| true), scenario))
    }
}
