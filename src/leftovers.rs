//! What must not outlive the process: drafts of files, and programs under audit.
//!
//! Their owners remove them when they are dropped. A process that exits at once drops nothing, so they are listed here.

use std::path::PathBuf;

use parking_lot::Mutex;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Leftover {
    Draft(PathBuf),
    /// By the id of the process that leads it.
    ProcessGroup(u32),
}

static LISTED: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());

/// Keeps a [`Leftover`] on the list until it is dropped.
pub(crate) struct Listing(Leftover);

impl Listing {
    /// Makes something and lists it, with no moment between at which an exit would miss it.
    pub fn of<T, E>(make: impl FnOnce() -> Result<T, E>, kind: impl FnOnce(&T) -> Leftover) -> Result<(T, Self), E> {
        let mut listed = LISTED.lock();
        let made = make()?;
        let leftover = kind(&made);
        listed.push(leftover.clone());
        Ok((made, Self(leftover)))
    }

    pub fn remove(&self) {
        self.0.remove();
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        LISTED.lock().retain(|listed| *listed != self.0);
    }
}

impl Leftover {
    /// A failure means that it has already gone.
    fn remove(&self) {
        match self {
            Self::Draft(path) => drop(std::fs::remove_file(path)),
            #[cfg(unix)]
            Self::ProcessGroup(leader) => {
                use rustix::process::{Pid, Signal, kill_process_group};
                Pid::from_raw(*leader as i32).inspect(|leader| _ = kill_process_group(*leader, Signal::KILL));
            }
            #[cfg(not(unix))]
            Self::ProcessGroup(_) => {}
        }
    }
}

/// Ends the process at once, but first removes the drafts of unfinished files and ends any program under audit.
pub fn exit_now(code: i32) -> ! {
    let listed = LISTED.lock();
    listed.iter().for_each(Leftover::remove);
    std::process::exit(code)
}
