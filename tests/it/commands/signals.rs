//! What signals leave behind. Each test waits for an event, and never for a set time.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, unless_it_hangs};

fn start(folder: &Folder, script: &str) -> Child {
    folder.script(script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

fn wait_until(mut has_happened: impl FnMut() -> bool) {
    while !has_happened() {
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_signal_that_ends_the_process_leaves_no_draft() {
    unless_it_hangs(|| {
        // Millions of entries take far longer to write than a signal takes to arrive.
        let model = "states: 50000 actions: 1 observations: 150 T: * identity O: * : * : * 0.006 O: * : * : 0 0.106";
        let folder = Folder::new().with("m", model);
        let files = || std::fs::read_dir(folder.path(".")).unwrap().count();
        let mut child = start(&folder, "exec evpo export m -o out.json");
        wait_until(|| files() == 2);
        send(&child, Signal::TERM);
        assert_eq!((child.wait().unwrap().code(), files()), (Some(130), 1));
    });
}

#[test]
fn repeated_signals_leave_no_program_running() {
    unless_it_hangs(|| {
        let folder = Folder::new();
        let mut child = start(&folder, "exec evpo audit tiger --exec 'read -r question; touch asked; sleep 1000'");
        wait_until(|| folder.path("asked").exists());
        wait_until(|| {
            send(&child, Signal::TERM);
            child.try_wait().unwrap().is_some()
        });
        // The program shares standard error, so that ends only when the program has.
        child.stderr.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
        std::assert_matches!(child.wait().unwrap().code(), Some(130 | 3));
    });
}

#[test]
fn a_hang_up_stays_ignored_as_under_nohup() {
    unless_it_hangs(|| {
        let folder = Folder::new();
        // The rows do not fit in the pipe, so the work cannot end before the signal.
        let mut child = start(&folder, "trap '' HUP; exec evpo enumerate t-maze -H 300 --format json");
        let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
        rows.next().unwrap().unwrap();
        send(&child, Signal::HUP);
        assert!(rows.last().unwrap().unwrap().contains(r#""horizon":1,"#));
        assert_eq!(child.wait().unwrap().code(), Some(0));
    });
}
