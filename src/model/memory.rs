//! How much memory the process may use.

use sysinfo::System;

/// The least of the free memory, the container's limit and the process's own limits, in bytes.
pub(crate) fn available_memory() -> u64 {
    let machine = System::new().map_or([None; 2], |mut system| {
        system.refresh_memory();
        [system.cgroup_limits().map(|limits| limits.total_memory), Some(system.available_memory())]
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
