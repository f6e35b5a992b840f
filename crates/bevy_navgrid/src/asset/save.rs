//! Writes settings as commented RON, without ever leaving half a file.

use std::{collections::HashSet, fs, io, path::Path};

use ron::ser::PrettyConfig;

use super::{
    file::{RonError, RonReader},
    help::help_for,
    write::replace,
};
use crate::settings::NavGridSettings;

impl NavGridSettings {
    /// The text of a settings file, with a comment on each field.
    pub fn to_ron(&self) -> String {
        let plain = ron::ser::to_string_pretty(self, PrettyConfig::new().new_line("\n"))
            .expect("the settings hold only numbers, strings and plain enums");
        let (mut text, mut explained) = (String::new(), HashSet::new());
        for line in plain.lines() {
            let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
            let field = match rest.split(':').next().unwrap_or_default() {
                "areas" if indent.len() > 8 => "profile.areas",
                field => field,
            };
            if let Some(help) = help_for(field).filter(|_| explained.insert(field)) {
                text += &format!("{indent}// {help}\n");
            }
            text += &format!("{line}\n");
        }
        text
    }

    /// Writes a settings file atomically: if that fails, the old file is whole.
    ///
    /// An old file that was not written by this, and so may hold comments or settings that would be
    /// lost, is first copied to the same name plus `.bak`. In a browser it is a download.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), RonError> {
        let path = path.as_ref();
        let refuse = |problem: &dyn std::fmt::Display| {
            RonError::of(path.display(), format!("was not saved: {problem}"))
        };
        self.validate().map_err(|error| refuse(&error))?;
        // A symbolic link stays one.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        back_up(&path)
            .and_then(|()| replace(&path, self.to_ron().as_bytes()))
            .map_err(|error| refuse(&error))
    }
}

fn back_up(path: &Path) -> io::Result<()> {
    let old = match fs::read(path) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::Unsupported) =>
        {
            return Ok(());
        }
        old => old?,
    };
    let settings = RonReader::default().parse::<NavGridSettings>("", &old);
    if settings.is_ok_and(|settings| settings.to_ron().as_bytes() == old) {
        return Ok(());
    }
    replace(&path.with_added_extension("bak"), &old)
}
