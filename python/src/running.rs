//! Runs long work without the GIL, and stops it on Ctrl-C.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use evpo::Monitor;
use pyo3::prelude::*;

use crate::errors::or_raise_by_kind;

/// As on a process's main thread.
pub const STACK: usize = 8 << 20;

/// Python handles signals only on its main thread, so `work` gets another while this one listens.
pub fn interruptible<T: Send>(
    py: Python,
    monitor: &Monitor,
    work: impl FnOnce() -> evpo::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let (done, outcome) = channel();
            std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || done.send(work()).is_ok())?;
            result(&outcome).inspect_err(|_| monitor.interrupt())
        })
    })
}

/// For work that cannot be asked to stop and changes nothing. Ctrl-C leaves it to finish unseen.
pub fn abandonable<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> evpo::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (done, outcome) = channel();
    std::thread::Builder::new().stack_size(STACK).spawn(move || done.send(work()).is_ok())?;
    py.detach(move || result(&outcome))
}

fn result<T>(outcome: &Receiver<evpo::Result<T>>) -> PyResult<T> {
    or_raise_by_kind(receive(outcome)?.unwrap_or_else(|| Err(worker_failed())))
}

/// A worker that ends without a word has panicked.
pub fn worker_failed() -> evpo::Error {
    evpo::Error::internal("the worker thread failed")
}

/// The next message, or `None` if there will be none. It must be called without the GIL.
pub fn receive<T>(messages: &Receiver<T>) -> PyResult<Option<T>> {
    loop {
        match messages.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            message => return Ok(message.ok()),
        }
    }
}
