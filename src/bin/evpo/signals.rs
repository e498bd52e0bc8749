//! What Ctrl-C, a request to terminate and a hang-up do.

use std::time::{Duration, Instant};

use evpo::Monitor;

/// The exit code of a process that a signal ended.
const KILLED: i32 = 130;
/// `timeout` and some shells deliver one interrupt twice within this time.
const ECHO: Duration = Duration::from_millis(200);

/// From now on a first signal interrupts the `work`, if there is any. Another ends the process, with nothing left over.
pub fn handle(work: Option<Monitor>) {
    let mut first = None;
    let on_signal = move || match &work {
        Some(work) if first.get_or_insert_with(Instant::now).elapsed() <= ECHO => work.interrupt(),
        _ => evpo::frontend::exit_now(KILLED),
    };
    // If no handler can be set, a signal ends the process as usual.
    keeping_nohup(|| drop(ctrlc::set_handler(on_signal)));
}

/// Runs `install`, and then has hang-ups ignored again if they were.
#[cfg(unix)]
fn keeping_nohup(install: impl FnOnce()) {
    // SAFETY: ignoring a signal runs no code of ours.
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let were_ignored = ignore_hang_ups() == libc::SIG_IGN;
    install();
    if were_ignored {
        ignore_hang_ups();
    }
}

#[cfg(not(unix))]
fn keeping_nohup(install: impl FnOnce()) {
    install();
}
