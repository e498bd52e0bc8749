//! Holds the checker to a time limit from outside, so that the trusted code needs no clock.
//!
//! One line can take long, so the checker has a thread of its own. At a limit it is left behind, and ends at its next
//! line, or within a section at its next bound.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crate::budget::{Budget, Limits, Stop};
use crate::checker::{self, Fault, Proved, Rejection};

const POLL: Duration = Duration::from_millis(50);
/// As on a process's main thread.
const STACK: usize = 8 << 20;

/// Counts the bytes that the checker takes, and fails once nobody is watching the count.
struct Watched<R> {
    source: BufReader<R>,
    bytes: Weak<AtomicU64>,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer)
    }
}

impl<R: Read> BufRead for Watched<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.bytes.strong_count() == 0 { Err(io::Error::other("abandoned")) } else { self.source.fill_buf() }
    }

    fn consume(&mut self, length: usize) {
        self.source.consume(length);
        self.bytes.upgrade().inspect(|bytes| _ = bytes.fetch_add(length as u64, Relaxed));
    }
}

/// A rejection that is about no one line.
pub fn of_file(fault: Fault, rule: String) -> Rejection {
    Rejection { fault, line: None, rule }
}

pub fn check_within(path: &Path, limits: &Limits, mut watch: impl FnMut(u64)) -> Result<Proved, Rejection> {
    let budget = Budget::new(limits);
    let memory = usize::try_from(budget.memory_limit()).unwrap_or(usize::MAX);
    let unreadable = |error: io::Error| of_file(Fault::Malformed, error.to_string());
    let source: Box<dyn Read + Send> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let (bytes, (done, outcome)) = (Arc::new(AtomicU64::new(0)), channel());
    let watched = Watched { source: BufReader::with_capacity(1 << 16, source), bytes: Arc::downgrade(&bytes) };
    let watchers = Arc::downgrade(&bytes);
    let check = move || done.send(checker::check_until(watched, memory, &|| watchers.strong_count() == 0)).is_ok();
    std::thread::Builder::new().stack_size(STACK).spawn(check).map_err(unreadable)?;
    loop {
        if let Some(stop) = limits.monitor.stop(budget.deadline) {
            let cause = if stop == Stop::Interrupted { "an interrupt" } else { "the time limit" };
            return Err(of_file(Fault::TooLarge, format!("{cause} ended the check, so nothing is proved")));
        }
        match outcome.recv_timeout(POLL) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) => watch(bytes.load(Relaxed)),
            Err(RecvTimeoutError::Disconnected) => panic!("the checker failed"),
        }
    }
}
