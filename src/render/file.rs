//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;

use crate::error::Result;

/// Lets `fill` write the file at `path`, which changes only if `fill` succeeds.
///
/// A link is followed, and a replaced file keeps its permissions. A pipe or a device is written to directly.
pub fn write_file<T>(path: impl AsRef<Path>, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<T>) -> Result<T> {
    let path = path.as_ref();
    let name_file =
        |error: std::io::Error| crate::Error::new(format!("cannot write {}: {}", path.display(), error.kind()));
    let fill = |file: &File| -> Result<T> {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let result = fill(&mut out)?;
        out.flush().map_err(name_file)?;
        Ok(result)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&File::create(path).map_err(name_file)?);
    }
    // Renaming would replace a file that its owner has protected.
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(name_file(ErrorKind::PermissionDenied.into()));
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().unwrap_or(Path::new("."));
    // Made as any new file is, so that it has the usual permissions rather than a temporary file's.
    let draft = tempfile::Builder::new().prefix(".evpo-").make_in(folder, |path| File::create_new(path));
    let draft = draft.map_err(name_file)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions()).map_err(name_file)?;
    }
    let result = fill(draft.as_file())?;
    draft.as_file().sync_data().map_err(name_file)?;
    draft.persist(&target).map_err(|failure| name_file(failure.error))?;
    Ok(result)
}
