//! The JSON lines that the checkers read.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result, bail};
use navgrid::PathError;
use serde_json::{Value, json};

use crate::solver::Found;

pub struct Answers(BufWriter<File>);

impl Answers {
    pub fn create(file: &Path) -> Result<Self> {
        Ok(Self(BufWriter::new(
            File::create(file).with_context(|| format!("cannot write {}", file.display()))?,
        )))
    }

    pub fn write(
        &mut self,
        query: usize,
        answer: &Result<Found, PathError>,
        seconds: f64,
    ) -> Result<()> {
        let status = match answer {
            Ok(_) => "found",
            Err(PathError::NoPath) => "no_path",
            Err(PathError::InvalidStart) => "invalid_start",
            Err(PathError::InvalidGoal) => "invalid_goal",
            Err(PathError::LimitReached) => "limit",
            Err(other) => bail!("query {query}: {other}"),
        };
        let points: Vec<[f32; 3]> =
            answer.iter().flat_map(Found::points).map(|point| point.to_array()).collect();
        Ok(writeln!(
            self.0,
            "{}",
            json!({ "query": query, "status": status, "points": points, "micros": seconds * 1e6 })
        )?)
    }

    pub fn finish(mut self, summary: &Value) -> Result<()> {
        self.0.flush()?;
        println!("{summary}");
        Ok(())
    }
}
