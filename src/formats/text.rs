//! Gets text out of files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::model::check_memory;

/// The largest file, in bytes.
const MAX_FILE: u64 = 256 << 20;

/// The contents of a file, or of standard input for `-`.
pub(crate) fn read_bytes(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let path = path.as_ref();
    let read = || {
        if path == "-" {
            return read_all(io::stdin().lock(), 0);
        }
        let file = File::open(path)?;
        read_all(&file, file.metadata()?.len())
    };
    read().map_err(|error| error.in_file(source_name(path)))
}

fn read_all(source: impl Read, expected: u64) -> Result<Vec<u8>> {
    check_length(expected)?;
    let mut bytes = Vec::with_capacity(expected as usize);
    source.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    check_length(bytes.len() as u64)?;
    Ok(bytes)
}

pub(super) fn check_length(length: u64) -> Result<()> {
    if length > MAX_FILE {
        return Err(Error::new(format!("the file is past the limit of {} MiB", MAX_FILE >> 20)));
    }
    check_memory(length as usize)
}

/// The text of a file, or of standard input for `-`.
pub(crate) fn read_text(path: impl AsRef<Path>) -> Result<String> {
    Ok(decode(&read_bytes(path)?).into_owned())
}

/// UTF-8, unless a byte-order mark says otherwise.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// What messages call `path`.
pub(super) fn source_name(path: &Path) -> Cow<'_, str> {
    if path == "-" { "standard input".into() } else { path.to_string_lossy() }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + line_ends(text.as_bytes(), 0..offset.min(text.len())).count()
}

/// The last byte of each LF, CRLF or CR within `range`.
pub(super) fn line_ends(bytes: &[u8], range: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
    let start = range.start;
    let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[range]).map(move |at| start + at);
    breaks.filter(|at| !bytes[*at..].starts_with(b"\r\n"))
}

/// Each line that holds more than a `#` comment, without that and with its number, whichever way the lines end.
pub(crate) fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = line_ends(text.as_bytes(), 0..text.len()).chain([text.len()]);
    let lines = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
    let uncommented = lines.map(|line| line.split_once('#').map_or(line, |(before, _)| before).trim());
    (1..).zip(uncommented).filter(|(_, line)| !line.is_empty())
}

/// Where `path` leads even if the working folder changes, and for `-` what standard input reads.
pub(super) fn source_file(path: &Path) -> Option<PathBuf> {
    if path == "-" { Some("/dev/stdin".into()) } else { std::path::absolute(path).ok() }
}
