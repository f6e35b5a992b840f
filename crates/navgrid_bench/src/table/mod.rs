//! The table of `docs/performance.md`.

mod chart;
mod data;
mod filters;
mod generated;
mod growth;
mod leaps;
mod levels;
mod maps;
#[cfg(feature = "rivals")]
mod rivals;
mod saved;
mod scaling;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use self::data::Data;
#[cfg(feature = "engine")]
pub use self::scaling::growth_row;
use crate::detour::Driver;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Maps,
    Weighted,
    Levels,
    Leaps,
    Saved,
    Replay,
    Scaling,
    Links,
    Storeys,
    Ranges,
    Filters,
    Questions,
    Bursts,
    Spaces,
    Terrain,
    Crowd,
    Rollback,
    Still,
    View,
}

#[derive(Args)]
pub struct Options {
    /// A folder with `grids`, `levels` and `replays` in it. Without one, maps and levels are generated.
    data: Option<PathBuf>,
    /// Measures only these parts.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Runs Recast and Detour on the levels too. That needs `c++` and the package `librecast-dev`.
    #[arg(long)]
    detour: bool,
    /// Draws the speed-ups on the maps into this SVG file.
    #[arg(long)]
    chart: Option<PathBuf>,
}

/// The rows of the table, and the smaller tables that follow it.
#[derive(Default)]
pub struct Report {
    details: Vec<String>,
}

impl Report {
    /// Rows are printed as they are measured.
    pub fn figure(&mut self, work: &str, measured: String) {
        println!("| {work} | {measured} |");
    }

    pub fn detail(&mut self, header: &[&str], rows: &[Vec<String>]) {
        let lines = [header.join(" | "), vec!["---"; header.len()].join(" | ")]
            .into_iter()
            .chain(rows.iter().map(|row| row.join(" | ")));
        self.details.push(lines.map(|line| format!("| {line} |\n")).collect());
    }
}

pub fn run(options: &Options) -> Result<()> {
    let is_wanted = |part: &Part| options.only.is_empty() || options.only.contains(part);
    let data = match &options.data {
        Some(folder) => Data::read(folder)?,
        None if [Part::Maps, Part::Weighted, Part::Levels, Part::Leaps, Part::Replay]
            .iter()
            .any(is_wanted) =>
        {
            generated::data()?
        }
        None => Data::default(),
    };
    let (report, detour) =
        (&mut Report::default(), options.detour.then(Driver::compile).transpose()?);
    println!("| Work | Measured |\n| --- | --- |");
    for part in Part::value_variants().iter().filter(|part| is_wanted(part)) {
        match part {
            Part::Maps => maps::plain(&data, options.chart.as_deref(), report)?,
            Part::Weighted => maps::weighted(&data, report)?,
            Part::Levels => levels::run(&data, detour.as_ref(), report)?,
            Part::Replay => maps::replay(&data, report)?,
            Part::Scaling => scaling::run(report)?,
            Part::Links => growth::links(report)?,
            Part::Storeys => growth::storeys(report)?,
            Part::Ranges => growth::ranges(report)?,
            Part::Leaps => leaps::run(&data, report)?,
            Part::Saved => saved::run(&data, report)?,
            Part::Filters => filters::filters(report)?,
            Part::Questions => filters::questions(report)?,
            #[cfg(feature = "engine")]
            Part::Bursts => crate::engine::bursts(report),
            #[cfg(feature = "engine")]
            Part::Spaces => crate::engine::fleets(report),
            Part::Terrain => scaling::terrain(report)?,
            #[cfg(feature = "engine")]
            Part::Crowd => crate::engine::crowds(report),
            #[cfg(feature = "engine")]
            Part::Rollback => crate::engine::rollback(report),
            #[cfg(feature = "engine")]
            Part::Still => crate::engine::still_level(report),
            #[cfg(feature = "view")]
            Part::View => crate::engine::debug_view(report),
            #[cfg(not(feature = "view"))]
            Part::View => report.figure("the debug view", "needs the `view` feature".into()),
            #[cfg(not(feature = "engine"))]
            Part::Bursts | Part::Spaces | Part::Crowd | Part::Rollback | Part::Still => {
                report.figure("a part that runs Bevy", "needs the `engine` feature".into())
            }
        }
    }
    report.details.iter().for_each(|detail| print!("\n{detail}"));
    Ok(())
}
