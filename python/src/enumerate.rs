//! The iterator behind `Model.enumerate`. A thread solves a little ahead of the reader, in batches.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use evpo::frontend::Query;
use evpo::{Monitor, Stop};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::convert::word;
use crate::errors::{LimitReached, OrRaise, or_raise_by_kind};
use crate::running::{STACK, receive, worker_failed};
use crate::solution::Solution;

const TASK: &str = "`enumerate`";
const BATCH_ROWS: usize = 256;
const BATCH_TIME: Duration = Duration::from_millis(20);

enum Message {
    Rows(Vec<Solution>),
    End(evpo::Result<Option<Stop>>),
}

#[pyclass(module = "evpo")]
pub struct Enumeration {
    /// Waits for the first read, so that until then the iterator survives a fork.
    query: Option<Arc<Query>>,
    /// `None` before the first read and after the last.
    worker: Option<Worker>,
    ready: std::vec::IntoIter<Solution>,
}

impl Enumeration {
    pub fn new(query: Query) -> PyResult<Self> {
        query.finite_horizon(TASK).or_raise()?;
        Ok(Self { query: Some(Arc::new(query)), worker: None, ready: Vec::new().into_iter() })
    }
}

struct Worker {
    /// The mutex only makes the class shareable, as Python requires.
    messages: Mutex<Receiver<Message>>,
    monitor: Monitor,
    process: u32,
}

impl Worker {
    fn start(query: Arc<Query>) -> PyResult<Self> {
        let ((sender, messages), monitor) = (sync_channel(2), query.limits.monitor.clone());
        std::thread::Builder::new().stack_size(STACK).spawn(move || {
            let outcome = produce(&query, &sender);
            sender.send(Message::End(outcome)).is_ok()
        })?;
        Ok(Self { messages: Mutex::new(messages), monitor, process: std::process::id() })
    }

    /// A fork copies no thread but the one that calls it.
    fn is_lost_to_fork(&self) -> bool {
        self.process != std::process::id()
    }

    fn receive(&mut self, py: Python) -> PyResult<Option<Message>> {
        let messages = self.messages.get_mut().or_raise()?;
        let message = py.check_signals().and_then(|()| py.detach(move || receive(messages)));
        message.inspect_err(|_| self.monitor.interrupt())
    }
}

fn produce(query: &Arc<Query>, sender: &SyncSender<Message>) -> evpo::Result<Option<Stop>> {
    let mut walk = query.solver().enumerate(&query.start, query.finite_horizon(TASK)?, &query.blind)?;
    let (mut rows, mut since) = (Vec::new(), Instant::now());
    // A send fails only once the iterator is gone, and that has interrupted the walk.
    for row in &mut walk {
        let (reached, solution) = row?;
        rows.push(Solution { query: query.clone(), solution, history: Some(reached.history), case: reached.case });
        if rows.len() == BATCH_ROWS || since.elapsed() >= BATCH_TIME {
            let _ = sender.send(Message::Rows(std::mem::take(&mut rows)));
            since = Instant::now();
        }
    }
    let _ = sender.send(Message::Rows(rows));
    Ok(walk.stop().filter(|_| walk.is_cut_short()))
}

#[pymethods]
impl Enumeration {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Solution>> {
        if let Some(query) = self.query.take() {
            self.worker = Some(Worker::start(query)?);
        }
        let Some(worker) = &mut self.worker else { return Ok(None) };
        if worker.is_lost_to_fork() {
            let message = "this enumeration was started before a fork\nhelp: call `enumerate` again in this process";
            return Err(PyRuntimeError::new_err(message));
        }
        while self.ready.len() == 0 {
            match worker.receive(py)? {
                Some(Message::Rows(rows)) => self.ready = rows.into_iter(),
                Some(Message::End(outcome)) => {
                    self.worker = None;
                    let stopped =
                        |stop| LimitReached::new_err(format!("a limit left the enumeration unfinished: {stop}"));
                    return word(or_raise_by_kind(outcome)?).map_or(Ok(None), |stop| Err(stopped(stop)));
                }
                None => return or_raise_by_kind(Err(worker_failed())),
            }
        }
        Ok(self.ready.next())
    }
}

impl Drop for Enumeration {
    fn drop(&mut self) {
        match self.worker.take() {
            // Closing the channel takes a lock, which the lost thread may hold for ever.
            Some(worker) if worker.is_lost_to_fork() => std::mem::forget(worker),
            Some(worker) => worker.monitor.interrupt(),
            None => {}
        }
    }
}
