//! The iterator behind `Model.enumerate`. A thread solves a little ahead of the reader, in batches.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use evpo::{Belief, Blind, Limits, Monitor, Solver, Stop};
use pyo3::prelude::*;

use crate::convert::{LimitReached, OrRaise, word};
use crate::running::{STACK, receive};
use crate::solution::{Context, Solution};

const BATCH_ROWS: usize = 256;
const BATCH_TIME: Duration = Duration::from_millis(20);

enum Message {
    Rows(Vec<Solution>),
    End(evpo::Result<Option<Stop>>),
}

#[pyclass(module = "evpo")]
pub struct Enumeration {
    ready: std::vec::IntoIter<Solution>,
    /// The mutex only makes the class shareable, as Python requires.
    messages: Mutex<Receiver<Message>>,
    monitor: Monitor,
}

impl Enumeration {
    pub fn start(
        context: Arc<Context>,
        start: Belief,
        horizon: usize,
        blind: Vec<Blind>,
        limits: Limits,
    ) -> PyResult<Self> {
        let ((sender, messages), monitor) = (sync_channel(2), limits.monitor.clone());
        std::thread::Builder::new().stack_size(STACK).spawn(move || {
            let outcome = produce(&context, &start, horizon, &blind, &limits, &sender);
            sender.send(Message::End(outcome)).is_ok()
        })?;
        Ok(Self { ready: Vec::new().into_iter(), messages: Mutex::new(messages), monitor })
    }
}

fn produce(
    context: &Arc<Context>,
    start: &Belief,
    horizon: usize,
    blind: &[Blind],
    limits: &Limits,
    sender: &SyncSender<Message>,
) -> evpo::Result<Option<Stop>> {
    let solver = Solver::new(&context.model, limits);
    let mut walk = solver.enumerate(start, horizon, blind)?;
    let (mut rows, mut since) = (Vec::new(), Instant::now());
    // A send fails only once the iterator is gone, and that has interrupted the walk.
    for row in &mut walk {
        let (reached, solution) = row?;
        rows.push(Solution { context: context.clone(), solution, history: Some(reached.history), case: reached.case });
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
        while self.ready.len() == 0 {
            let messages = self.messages.get_mut().or_raise()?;
            let message = py.check_signals().and_then(|()| py.detach(move || receive(messages)));
            match message.inspect_err(|_| self.monitor.interrupt())? {
                Some(Message::Rows(rows)) => self.ready = rows.into_iter(),
                Some(Message::End(outcome)) => {
                    let stopped =
                        |stop| LimitReached::new_err(format!("a limit left the enumeration unfinished: {stop}"));
                    return word(outcome.or_raise()?).map_or(Ok(None), |stop| Err(stopped(stop)));
                }
                None => return Ok(None),
            }
        }
        Ok(self.ready.next())
    }
}

impl Drop for Enumeration {
    fn drop(&mut self) {
        self.monitor.interrupt();
    }
}
