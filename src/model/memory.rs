//! How much memory the process may use.

use std::cell::Cell;
use std::sync::LazyLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, Result};

thread_local! {
    /// The limit that [`within_memory`] has set on this thread.
    static READING_LIMIT: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Runs `read`, during which a model or a file that would take more than `bytes` is refused before it does.
///
/// Whatever takes under 32 MiB is always read. `None` leaves only the memory that is available as a limit.
pub fn within_memory<T>(bytes: Option<u64>, read: impl FnOnce() -> T) -> T {
    let outer = READING_LIMIT.replace(bytes);
    let result = read();
    READING_LIMIT.set(outer);
    result
}

/// Refuses input that would take more `bytes` than may be used. Small inputs are spared the system calls.
pub(crate) fn check_memory(bytes: usize) -> Result<()> {
    const SMALL: usize = 32 << 20;
    static AVAILABLE: LazyLock<u64> = LazyLock::new(available_memory);
    if bytes <= SMALL {
        return Ok(());
    }
    match READING_LIMIT.get() {
        Some(limit) if bytes as u64 > limit => Err(Error::new(format!(
            "reading this would take {} MiB or more, which is past the memory limit",
            bytes >> 20
        ))
        .with_help("raise the memory limit")),
        _ if bytes as u64 > *AVAILABLE => Err(Error::new(format!(
            "the rows and non-zero entries are past the limit for the {} MiB of memory available",
            *AVAILABLE >> 20
        ))),
        _ => Ok(()),
    }
}

/// The limit on the process's own cgroup and those above it, as a batch system or a container sets.
fn own_cgroup_limit(system: &mut System) -> Option<u64> {
    let process = sysinfo::get_current_pid().ok()?;
    let details = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, details);
    Some(system.process(process)?.cgroup_limits()?.total_memory)
}

/// The least of the free memory, the cgroups' limits and the process's own limits, in bytes.
pub(crate) fn available_memory() -> u64 {
    let machine = System::new().map_or([None; 3], |mut system| {
        system.refresh_memory();
        let root = system.cgroup_limits().map(|limits| limits.total_memory);
        [own_cgroup_limit(&mut system), root, Some(system.available_memory())]
    });
    #[cfg(unix)]
    let caps = {
        use rustix::process::{Resource, getrlimit};
        // These cap addresses, of which the program, its threads and the allocator reserve more than they fill.
        let usable = |cap: u64| cap.saturating_sub(256 << 20).max(cap / 8);
        [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current.map(usable))
    };
    #[cfg(not(unix))]
    let caps = [None];
    caps.into_iter().chain(machine).flatten().filter(|bytes| *bytes > 0).min().unwrap_or(1 << 32)
}
