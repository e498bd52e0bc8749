//! A status line on standard error, for work that runs over a second in a terminal.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use evpo::{Limits, Rational, Value};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

/// Shows the line until it is dropped, so drop it before printing. Away from a terminal it does nothing.
pub struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    /// Shows `activity`, and how much of `limits` has been used.
    ///
    /// From now on Ctrl-C ends the work early and not the process, so read all input first.
    pub fn start(activity: &str, limits: &Limits) -> Self {
        crate::signals::handle(Some(limits.monitor.clone()));
        if !stderr().is_terminal() {
            return Self(None);
        }
        let (sender, receiver) = mpsc::channel();
        let (mut activity, limits, started) = (activity.to_owned(), limits.clone(), Instant::now());
        let show = move || {
            let mut line = None;
            loop {
                match receiver.recv_timeout(Duration::from_millis(100)) {
                    Ok(latest) => activity = latest,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if started.elapsed() >= Duration::from_secs(1) {
                    line.get_or_insert_with(spinner).set_message(status(&activity, started.elapsed(), &limits));
                }
            }
            line.inspect(ProgressBar::finish_and_clear);
        };
        Self(thread::Builder::new().spawn(show).ok().map(|thread| (sender, thread)))
    }

    /// Changes what the line says is being done.
    pub fn set(&self, activity: impl Into<String>) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(activity.into());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is well formed");
    let line = ProgressBar::new_spinner().with_style(style);
    line.enable_steady_tick(Duration::from_millis(100));
    line
}

fn status(activity: &str, elapsed: Duration, limits: &Limits) -> String {
    let allowed = limits.time.map_or_default(|time| format!(" of {}", time.as_secs_f64()));
    let work = match limits.monitor.work_done() {
        0 => String::new(),
        units => format!(", {} units of work", HumanCount(units)),
    };
    let value = limits.monitor.value().and_then(bounds).unwrap_or_default();
    format!("{activity}: {}{allowed} s{value}{work} (Ctrl-C stops)", elapsed.as_secs())
}

/// V's bounds as a table would show them, with more digits as they close.
fn bounds((one, other): (f64, f64)) -> Option<String> {
    // They are rounded floats, so they may meet or cross without V being known.
    let [lower, upper] = [one.min(other), one.max(other).next_up()].map(Rational::from_float);
    Some(format!(", V in {}", Value::new(&lower?, &upper?)?.short_text()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_gain_digits_as_they_close() {
        assert_eq!(bounds((-20.0, 87.1794)).unwrap(), ", V in [-20, 87.18]");
        assert_eq!(bounds((19.371_364_44, 19.371_375_55)).unwrap(), ", V in [19.3713644, 19.3713756]");
        assert_eq!(bounds((0.0, f64::INFINITY)), None);
    }
}
