//! Moving AI maps.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::IVec2;

pub fn read_text(file: &Path) -> Result<String> {
    let text =
        std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// A rectangle of open and blocked cells.
#[derive(Clone)]
pub struct Map {
    pub size: IVec2,
    pub open: Vec<bool>,
}

impl Map {
    pub fn from_fn(size: IVec2, open: impl FnMut(IVec2) -> bool) -> Self {
        Self { size, open: cells_of(size).map(open).collect() }
    }

    pub fn read(file: &Path) -> Result<Self> {
        let text = read_text(file)?;
        Self::parse(&mut text.split_whitespace().skip(2))
            .with_context(|| format!("in {}", file.display()))
    }

    /// Reads `height H width W map` and the rows.
    pub fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut number = |name: &str| {
            ensure!(words.next() == Some(name), "expected `{name}`");
            words
                .next()
                .and_then(|word| word.parse::<u16>().ok())
                .with_context(|| format!("`{name}` needs a number"))
        };
        let (height, width) = (usize::from(number("height")?), usize::from(number("width")?));
        ensure!(words.next() == Some("map"), "expected `map`");
        let mut open = Vec::new();
        for row in 0..height {
            let letters = words.next().filter(|letters| letters.len() == width);
            open.extend(
                letters
                    .with_context(|| format!("row {row} must have {width} letters"))?
                    .bytes()
                    .map(|letter| b".GS".contains(&letter)),
            );
        }
        Ok(Self { size: IVec2::new(width as i32, height as i32), open })
    }

    #[inline]
    pub fn index(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO) & cell.cmplt(self.size))
            .all()
            .then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    #[inline]
    pub fn is_open(&self, cell: IVec2) -> bool {
        self.index(cell).is_some_and(|index| self.open[index])
    }

    pub fn cells(&self) -> impl Iterator<Item = (IVec2, bool)> {
        cells_of(self.size).zip(self.open.iter().copied())
    }
}

fn cells_of(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
}
