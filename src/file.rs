//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::{Error, Result};
use crate::leftovers::{Leftover, Listing};
use crate::model::Model;

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

impl Model {
    /// Refuses to let `path` be written if it is, under any name, a file that this model was read from.
    pub fn admits_output(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let Some(output) = identify(path) else { return Ok(()) };
        if self.origin.files.iter().filter_map(|input| identify(input)).all(|input| input != output) {
            return Ok(());
        }
        Err(Error::new(format!("{} is an input of the model, so it was not overwritten", path.display()))
            .with_help("write to another file"))
    }
}

/// `None` for anything but a regular file, since opening a pipe may block.
fn identify(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Lets `fill` write the file at `path`, which changes only if `fill` succeeds.
///
/// A link is followed, and a replaced file keeps its permissions. A pipe, a device, a descriptor such as `/dev/fd/3`,
/// and the file behind standard output or standard error are written through.
pub fn write_file<T>(path: impl AsRef<Path>, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<T>) -> Result<T> {
    let path = path.as_ref();
    let name_file = |error: io::Error| Error::new(format!("cannot write {}: {}", path.display(), error.kind()));
    let fill = |file: &File| -> Result<T> {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let result = fill(&mut out)?;
        out.flush().map_err(name_file)?;
        Ok(result)
    };
    let mut streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
    // The stream's own handle shares its place in the file, so neither writer overwrites the other.
    if let Some(stream) = identify(path).and_then(|output| streams.find(|stream| *stream == output)) {
        return fill(stream.as_file());
    }
    let existing = fs::metadata(path).ok();
    let is_regular = existing.as_ref().is_none_or(fs::Metadata::is_file);
    let Some(target) = destination(path).map_err(name_file)?.filter(|_| is_regular) else {
        return fill(&File::options().append(true).open(path).map_err(name_file)?);
    };
    // Renaming would replace a file that its owner has protected.
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(name_file(ErrorKind::PermissionDenied.into()));
    }
    let folder = target.parent().unwrap_or(Path::new("."));
    // Made as any new file is, so that it has the usual permissions rather than a temporary file's.
    let make = || tempfile::Builder::new().prefix(".evpo-").make_in(folder, |path| File::create_new(path));
    let (draft, _listing) = Listing::of(make, |draft| Leftover::Draft(draft.path().into())).map_err(name_file)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions()).map_err(name_file)?;
    }
    let result = fill(draft.as_file())?;
    draft.as_file().sync_data().map_err(name_file)?;
    draft.persist(&target).map_err(|failure| name_file(failure.error))?;
    Ok(result)
}

/// Where `path` leads once its links are followed, even if nothing is there yet. `None` if it names a descriptor.
fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    let (mut path, descriptors) = (std::path::absolute(path)?, fs::canonicalize("/dev/fd").ok());
    for _ in 0..MOST_LINKS {
        let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
        if Some(&folder) == descriptors.as_ref() {
            return Ok(None);
        }
        let Ok(link) = fs::read_link(&path) else { return Ok(Some(path)) };
        path = folder.join(link);
    }
    Err(ErrorKind::TooManyLinks.into())
}
