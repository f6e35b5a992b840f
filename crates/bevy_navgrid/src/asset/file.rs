//! Reads RON files, with errors that name the file, the line and the field.

use std::{fmt, fs::File, io::Read, path::Path};

use navgrid::{InputError, setters};
use ron::{Options, extensions::Extensions};
use serde::{Deserialize, de::DeserializeOwned};

use super::advice::advice_for;
use super::locate::line_of;
use crate::settings::NavGridSettings;

/// A struct that is kept in a RON file, with its format's number in a field named `version`.
///
/// Derive `Deserialize` with `#[serde(default, deny_unknown_fields)]`, so that a missing field takes
/// its default and a misspelt one is an error.
pub trait RonFile: DeserializeOwned {
    /// The newest version that this build reads.
    const VERSION: u32;

    /// Finds the first value that cannot be used. Its field's path leads to the line.
    fn check(&self) -> Result<(), InputError>;
}

impl RonFile for NavGridSettings {
    const VERSION: u32 = Self::FORMAT;

    fn check(&self) -> Result<(), InputError> {
        self.validate()
    }
}

/// Why a file could not be read or saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RonError {
    /// The file's name.
    pub file: String,
    /// The line at fault, from 1, if one is.
    pub line: Option<usize>,
    /// The path of the field at fault, such as `grid.profiles[1].radius`, if one is.
    pub field: Option<String>,
    /// What is wrong.
    pub problem: String,
}

impl RonError {
    pub(super) fn of(file: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self { file: file.to_string(), line: None, field: None, problem: problem.to_string() }
    }
}

impl fmt::Display for RonError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let field = self.field.as_ref().map(|field| format!("`{field}` ")).unwrap_or_default();
        write!(f, "{}{line}: {field}{}", self.file, self.problem)
    }
}

impl std::error::Error for RonError {}

/// Reads [`RonFile`]s within limits.
///
/// ```
/// # use bevy_navgrid::{NavGridSettings, RonReader};
/// let text = "(grid: (\n cell_size: -1))";
/// let error = RonReader::default().parse::<NavGridSettings>("nav.ron", text.as_bytes()).unwrap_err();
/// assert_eq!(error.to_string(), "nav.ron:2: `grid.cell_size` is -1, but must be from 0.01 to 1000");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RonReader {
    /// The largest file that is read, in bytes. 16 MiB by default.
    pub max_bytes: u64,
    /// How deeply values may nest. 64 by default.
    pub max_depth: usize,
}

impl Default for RonReader {
    fn default() -> Self {
        Self { max_bytes: 16 << 20, max_depth: 64 }
    }
}

impl RonReader {
    setters! { with_max_bytes(max_bytes: u64), with_max_depth(max_depth: usize) }

    /// Reads a file from the disk, now.
    pub fn read<T: RonFile>(&self, path: impl AsRef<Path>) -> Result<T, RonError> {
        let (name, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(self.max_bytes.saturating_add(1)).read_to_end(&mut bytes))
            .map_err(|error| RonError::of(&name, format!("cannot be read: {error}")))?;
        self.parse(&name, &bytes)
    }

    /// Reads the contents of a file. `name` is for errors.
    pub fn parse<T: RonFile>(&self, name: &str, bytes: &[u8]) -> Result<T, RonError> {
        let text = self.decode(name, bytes)?;
        let options = Options::default()
            .with_recursion_limit(self.max_depth)
            .with_default_extension(Extensions::IMPLICIT_SOME);
        let refuse = |error: InputError| RonError {
            line: line_of(&options, text, &error.field),
            field: Some(error.field),
            ..RonError::of(name, error.problem)
        };
        // First, since a newer file has fields that would pass for misspelt.
        check_version(&options, text, T::VERSION).map_err(refuse)?;
        let value: T = self.deserialize(&options, name, text)?;
        value.check().map_err(refuse)?;
        Ok(value)
    }

    fn decode<'a>(&self, name: &str, bytes: &'a [u8]) -> Result<&'a str, RonError> {
        if bytes.len() as u64 > self.max_bytes {
            return Err(RonError::of(
                name,
                format!("is larger than {} bytes; raise `RonReader::max_bytes`", self.max_bytes),
            ));
        }
        let text = str::from_utf8(bytes).map_err(|error| RonError {
            line: Some(bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count()),
            ..RonError::of(name, "is not UTF-8 text; save it with that encoding")
        })?;
        Ok(text.trim_start_matches('\u{feff}'))
    }

    fn deserialize<T: RonFile>(
        &self,
        options: &Options,
        name: &str,
        text: &str,
    ) -> Result<T, RonError> {
        let refuse = |error: ron::error::SpannedError, field: Option<String>| {
            let problem = match error.code {
                ron::Error::ExceededRecursionLimit => {
                    format!("nests deeper than {}; raise `RonReader::max_depth`", self.max_depth)
                }
                code => advice_for(&code, text, error.span.end.line, field.as_deref()),
            };
            RonError { line: Some(error.span.end.line), field, ..RonError::of(name, problem) }
        };
        let mut reader = ron::Deserializer::from_str_with_options(text, options)
            .map_err(|error| refuse(error, None))?;
        let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
            let field = error.path().to_string().trim_end_matches(['.', '?']).to_owned();
            refuse(
                reader.span_error(error.into_inner()),
                Some(field).filter(|field| !field.is_empty()),
            )
        })?;
        reader.end().map_err(|error| refuse(reader.span_error(error), None))?;
        Ok(value)
    }
}

fn check_version(options: &Options, text: &str, newest: u32) -> Result<(), InputError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    // Through a `Value`, so that the struct may be written with any name.
    let version = options
        .from_str::<ron::Value>(text)
        .ok()
        .and_then(|value| value.into_rust::<Versioned>().ok());
    match version.map_or(1, |file| file.version) {
        0 => Err(InputError::new("version", "is 0, but versions start at 1")),
        version if version > newest => Err(InputError::new(
            "version",
            format!(
                "is {version}, but this build reads up to {newest}; update it to open the file"
            ),
        )),
        _ => Ok(()),
    }
}
