//! The allocator of the command line and of the Python module.

use mimalloc::{MiMalloc, option_set, sys};

/// With the system's allocator, threads that free each other's memory wait on its locks.
#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// Runs on loading, because the first allocation comes before `main`.
#[ctor::ctor(unsafe)]
fn configure() {
    // In KiB. It would reserve 1 GiB at a time, which under a cap on addresses leaves no room for the stack.
    option_set(sys::mi_option_arena_reserve, 64 << 10);
    // Fresh huge pages are slow to come by in a virtual machine, so mimalloc should not ask for them. It must have
    // started by then, or it would forbid them to the whole process and its children.
    // SAFETY: this may be called at any time, and more than once.
    unsafe { sys::mi_process_init() };
    option_set(sys::mi_option_allow_thp, 0);
}
