//! Writes settings as commented RON, without ever leaving half a file.

use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    path::Path,
};

use ron::ser::PrettyConfig;

use super::{
    file::{RonError, RonReader},
    help::help_for,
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
    /// lost, is first copied to the same name plus `.bak`.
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
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        old => old?,
    };
    let settings = RonReader::default().parse::<NavGridSettings>("", &old);
    if settings.is_ok_and(|settings| settings.to_ron().as_bytes() == old) {
        return Ok(());
    }
    replace(&path.with_added_extension("bak"), &old)
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any file is, since a temporary one could be read by its owner only.
    let mut draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Ok(old) = fs::metadata(path) {
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
