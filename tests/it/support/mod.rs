//! Runs the binary as a user would.

use std::ffi::OsStr;
use std::io::{Write, read_to_string};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// Far longer than any test takes, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// The path of a file in tests/inputs.
pub fn input(name: &str) -> String {
    format!("{}/tests/inputs/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The result of `work`, or `None` if it hangs. It is then left running.
fn patiently<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (done, finished) = channel::<()>();
    let thread = std::thread::spawn(move || (work(), drop(done)).0);
    let hangs = finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout);
    (!hangs).then(|| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// Runs `work`, and fails instead of waiting for ever.
pub fn unless_it_hangs<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    patiently(work).expect("the work hangs")
}

/// What a run of `evpo` left behind.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard output, once the exit code is seen to be `code`.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &str {
        assert_eq!(self.code, code, "{self:#?}");
        &self.stdout
    }

    /// Standard output of a run that succeeded.
    #[track_caller]
    pub fn ok(&self) -> &str {
        self.exits(0)
    }

    /// Standard output as JSON, once the exit code is seen to be `code`.
    #[track_caller]
    pub fn json(&self, code: i32) -> serde_json::Value {
        serde_json::from_str(self.exits(code)).expect("the output is JSON")
    }

    /// Checks for a refusal of bad input that says each of `words`, and prints no result.
    #[track_caller]
    pub fn refused(&self, words: &[&str]) {
        assert_eq!(self.exits(2), "");
        for word in words {
            assert!(self.stderr.contains(word), "`{word}` is missing from: {}", self.stderr);
        }
    }
}

/// The binary with the arguments in `line`, split as a shell would.
pub fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evpo"));
    command.args(shlex::split(line).expect("the quotes match"));
    command
}

/// Runs `evpo LINE`.
pub fn evpo(line: &str) -> Run {
    run(&mut command(line), "")
}

/// Runs `command` with `input` on its standard input. One that hangs is ended, and fails the test.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A run that refuses its options never reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
    let texts = patiently(|| {
        let stderr = std::thread::spawn(|| read_to_string(stderr));
        [read_to_string(stdout), stderr.join().unwrap()].map(|text| text.expect("the output is UTF-8"))
    });
    if texts.is_none() {
        child.kill().unwrap();
    }
    let status = child.wait().unwrap();
    let [stdout, stderr] = texts.unwrap_or_else(|| panic!("{command:?} hangs"));
    Run { code: status.code().unwrap_or_else(|| panic!("evpo was killed ({status}): {stderr}")), stdout, stderr }
}

/// A temporary working folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<OsStr>) -> PathBuf {
        self.0.path().join(Path::new(&name))
    }

    /// Adds a file.
    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A shell in the folder that will run `script`, in which `evpo` is the binary.
    #[cfg(unix)]
    pub fn script(&self, script: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_evpo")).parent().unwrap().display();
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(self.0.path());
        shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
        shell
    }

    /// Runs that [`script`](Self::script).
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        run(&mut self.script(script), "")
    }

    /// Runs `evpo LINE` in the folder.
    pub fn evpo(&self, line: &str) -> Run {
        run(command(line).current_dir(self.0.path()), "")
    }
}
