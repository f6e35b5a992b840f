use std::fmt::Display;

use glam::Vec3;
use thiserror::Error;

/// A value that cannot be used, with the field that held it.
#[derive(Clone, Debug, Error, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[error("`{field}` {problem}")]
#[non_exhaustive]
pub struct InputError {
    /// The field's path, such as `profiles[1].radius`.
    pub field: String,
    /// What is wrong and what would be right, worded to follow the field's name.
    pub problem: String,
}

impl InputError {
    /// An error about `field`.
    pub fn new(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { field: field.into(), problem: problem.into() }
    }

    /// The same error, seen from the struct that holds this one as `parent`.
    pub fn inside(self, parent: impl Display) -> Self {
        Self::new(format!("{parent}.{}", self.field), self.problem)
    }

    /// Checks that `value` lies from `least` to `most`, which NaN never does.
    #[inline]
    pub fn check_range<T: PartialOrd + Display>(
        field: &str,
        value: T,
        least: T,
        most: T,
    ) -> Result<(), Self> {
        if value >= least && value <= most {
            return Ok(());
        }
        Err(Self::out_of_range(field, value, least, most))
    }

    /// Apart, since formatting would keep the values out of registers in every check.
    #[cold]
    #[inline(never)]
    fn out_of_range<T: Display>(field: &str, value: T, least: T, most: T) -> Self {
        Self::of_value(field, format_args!("is {value}, but must be from {least} to {most}"))
    }

    /// Checks that `point` is finite.
    #[inline]
    pub fn check_point(field: &str, point: Vec3) -> Result<(), Self> {
        if point.is_finite() {
            return Ok(());
        }
        Err(Self::of_value(field, format_args!("is {point}, but must be finite")))
    }

    #[cold]
    fn of_value(field: &str, problem: std::fmt::Arguments) -> Self {
        Self::new(field, problem.to_string())
    }
}

/// Why a grid was not loaded or saved.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum GridFileError {
    /// The reader or the writer failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is some other kind of file.
    #[error("it is not a saved grid")]
    Foreign,
    /// A later release wrote it.
    #[error(
        "it has version {version}, but this release reads only up to {known}; update, or save it \
         again"
    )]
    #[non_exhaustive]
    Newer {
        /// The file's.
        version: u32,
        /// The latest that can be read.
        known: u32,
    },
    /// Its end is missing.
    #[error("it is cut short: it has {found} bytes, and needs {needed}")]
    #[non_exhaustive]
    Truncated {
        /// The bytes that it has.
        found: u64,
        /// The least that it must have.
        needed: u64,
    },
    /// Its bytes are not those that were written.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// It would take more memory than a file of its size may.
    #[error("it is too large: it claims {claimed} {what}, and may have {most}")]
    #[non_exhaustive]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// How many it claims.
        claimed: u64,
        /// The limit.
        most: u64,
    },
    /// The level has not been scanned yet, so there is nothing to save.
    #[error("the grid is not ready")]
    NotReady,
}

/// Why there is no path.
#[derive(Clone, Debug, Error, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum PathError {
    /// Both ends have a floor, but nothing joins them.
    #[error("no route joins the start to the goal")]
    NoPath,
    /// The start is further from a walkable floor than the snap settings allow.
    #[error("there is no walkable floor near the start")]
    InvalidStart,
    /// The goal is further from a walkable floor than the snap settings allow.
    #[error("there is no walkable floor near the goal")]
    InvalidGoal,
    /// The search expanded as many nodes as it was allowed.
    #[error("the search stopped at its limit of expanded nodes; raise `max_expanded`")]
    LimitReached,
    /// The query holds a value that cannot be used.
    #[error(transparent)]
    BadInput(#[from] InputError),
    /// The level has not been scanned yet.
    #[error("the grid is not ready")]
    NotReady,
    /// A request waited for longer than its timeout.
    #[error("the request waited too long; raise `requests.timeout` if that is expected")]
    TimedOut,
    /// The level changed under a request's answer on every try.
    #[error("the level changed under every answer; raise `requests.max_retries` to try longer")]
    KeptChanging,
    /// Too many requests were waiting already.
    #[error("too many requests are waiting; ask less often or raise `requests.max_waiting`")]
    QueueFull,
}
