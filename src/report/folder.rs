//! Writes a report into a folder that may hold other files, and checks it later.
//!
//! A manifest lists what evpo wrote, with digests. Nothing outside that list is ever replaced or removed, and nothing
//! that was edited is lost.

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Component, Path};

use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Report;
use super::document::MAIN_FILES;
use crate::error::{Error, Result, excerpt};
use crate::file::write_file;
use crate::model::hexadecimal;

const MANIFEST: &str = "evpo-report.json";
const MANIFEST_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    format_version: u32,
    command: String,
    /// The SHA-256 of each file.
    files: BTreeMap<String, String>,
    /// While a report is being written, the SHA-256 of each earlier file that it has yet to replace.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    replacing: BTreeMap<String, String>,
}

impl Report {
    /// Refuses a folder that no report can be written into, so that a caller can learn it before the slow work.
    pub fn admits(folder: &Path) -> Result<()> {
        let earlier = Manifest::read(folder)?.unwrap_or_default();
        MAIN_FILES.iter().try_for_each(|path| earlier.may_write(folder, path, None))
    }

    /// Writes every file into `folder`. If one would replace a file that evpo did not write, it writes none.
    ///
    /// Returns a note on each file of an earlier report that it moved aside, and one on those that it removed.
    pub fn write(&self, folder: &Path) -> Result<Vec<String>> {
        let earlier = Manifest::read(folder)?.unwrap_or_default();
        self.files().try_for_each(|(path, text)| earlier.may_write(folder, path, Some(text)))?;
        for parent in self.files.keys().filter_map(|path| Path::new(path).parent()).unique() {
            let parent = folder.join(parent);
            fs::create_dir_all(&parent).map_err(|error| Error::from(error).in_file(parent.display()))?;
        }
        let (mut notes, mut removed, mut replacing) = (Vec::new(), 0, BTreeMap::new());
        for (path, recorded) in &earlier.files {
            let (file, new) = (folder.join(path), self.file(path));
            let Some(found) = read(&file)?.filter(|text| Some(text.as_str()) != new).map(|text| digest(&text)) else {
                continue;
            };
            let is_edited = found != *recorded && Some(&found) != earlier.replacing.get(path);
            let in_file = |error| Error::from(error).in_file(file.display());
            match (is_edited, new) {
                (false, Some(_)) => drop(replacing.insert(path.clone(), found)),
                (false, None) => {
                    fs::remove_file(&file).map_err(in_file)?;
                    removed += 1;
                }
                (true, Some(_)) => {
                    let mut names = (1u32..).map(|n| format!("{path}.edited-{n}"));
                    let spare = names.find(|name| !folder.join(name).exists()).unwrap_or_default();
                    fs::rename(&file, folder.join(&spare)).map_err(in_file)?;
                    notes.push(format!("an edited file was moved aside, to {spare}"));
                }
                (true, None) => {}
            }
        }
        // The manifest comes first, with the old digests and the new. So wherever a run is cut short, the next takes
        // none of evpo's files for a user's.
        let files = self.files().map(|(path, text)| (path.to_owned(), digest(text))).collect();
        let manifest = Manifest { format_version: MANIFEST_VERSION, command: self.command.clone(), files, replacing };
        manifest.write(folder)?;
        self.files().try_for_each(|(path, text)| update(&folder.join(path), text))?;
        Manifest { replacing: BTreeMap::new(), ..manifest }.write(folder)?;
        if removed > 0 {
            notes.push(format!("removed {removed} files of the earlier report that this one lacks"));
        }
        Ok(notes)
    }

    /// A line for each way in which `folder` differs from this report. It changes nothing.
    pub fn check(&self, folder: &Path) -> Result<Vec<String>> {
        let mut mismatches = Vec::new();
        for (path, expected) in self.files() {
            match read(&folder.join(path))? {
                Some(found) => mismatches.extend(first_difference(path, &found, expected)),
                None => mismatches.push(format!("{path}: missing")),
            }
        }
        if let Some(Manifest { command, files, .. }) = Manifest::read(folder)? {
            let left = files.into_keys().filter(|path| self.file(path).is_none() && folder.join(path).exists());
            mismatches.extend(left.map(|path| format!("{}: left over from an earlier report", excerpt(&path))));
            if command != self.command && !mismatches.is_empty() {
                mismatches.insert(0, format!("written by another command: {}", command.replace(char::is_control, " ")));
            }
        }
        Ok(mismatches)
    }
}

impl Manifest {
    fn read(folder: &Path) -> Result<Option<Self>> {
        if folder.exists() && !folder.is_dir() {
            return Err(Error::new(format!("{} is not a folder", folder.display())));
        }
        let file = folder.join(MANIFEST);
        let Some(text) = read(&file)? else { return Ok(None) };
        let inside = |path: &String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        match serde_json::from_str::<Self>(&text) {
            Ok(manifest) if manifest.format_version <= MANIFEST_VERSION && manifest.files.keys().all(inside) => {
                Ok(Some(manifest))
            }
            _ => Err(Error::new("this is not a list of report files that this version of evpo can read")
                .in_file(file.display())
                .with_help("remove it with the earlier report's files, or choose another folder")),
        }
    }

    fn write(&self, folder: &Path) -> Result<()> {
        update(&folder.join(MANIFEST), &(serde_json::to_string_pretty(self).map_err(std::io::Error::from)? + "\n"))
    }

    /// A file may be written if it is new, is listed, or already has the `text`.
    fn may_write(&self, folder: &Path, path: &str, text: Option<&str>) -> Result<()> {
        let file = folder.join(path);
        let free = self.files.contains_key(path) || fs::symlink_metadata(&file).is_err();
        if free || (text.is_some() && read(&file)?.as_deref() == text) {
            return Ok(());
        }
        Err(Error::new(format!("{} is in the way: no earlier report lists it, so nothing was written", file.display()))
            .with_help("move it, or choose another folder"))
    }
}

/// A file that is already right keeps its date, so `make` has nothing to redo.
fn update(file: &Path, text: &str) -> Result<()> {
    if read(file)?.as_deref() == Some(text) {
        return Ok(());
    }
    write_file(file, |out| Ok(out.write_all(text.as_bytes())?))
}

/// A file's text, with the line ends that git may have changed put back. `None` if it is not there.
fn read(file: &Path) -> Result<Option<String>> {
    match fs::read(file) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::from(error).in_file(file.display())),
    }
}

fn digest(text: &str) -> String {
    hexadecimal(&Sha256::digest(text))
}

fn first_difference(path: &str, found: &str, expected: &str) -> Option<String> {
    const CONTEXT: usize = 30;
    let differs = |(_, pair): &(usize, EitherOrBoth<&str>)| pair.as_ref().left() != pair.as_ref().right();
    let (line, pair) = (1..).zip(found.split('\n').zip_longest(expected.split('\n'))).find(differs)?;
    let (found, expected) = pair.or("", "");
    let shared = found.chars().zip(expected.chars()).take_while(|(a, b)| a == b).count();
    let part = |line: &str| excerpt(&line.chars().skip(shared.saturating_sub(CONTEXT)).collect::<String>());
    Some(format!("{path}:{line}: has `{}`, but should have `{}`", part(found), part(expected)))
}
