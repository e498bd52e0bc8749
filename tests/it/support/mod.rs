//! Runs the binary as a user would.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

/// Runs `command` with `input` on its standard input.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A run that refuses its options never reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
    let stderr = text(output.stderr);
    let code = output.status.code().unwrap_or_else(|| panic!("evpo was killed ({}): {stderr}", output.status));
    Run { code, stdout: text(output.stdout), stderr }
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

    /// Runs `evpo LINE` in the folder.
    pub fn evpo(&self, line: &str) -> Run {
        run(command(line).current_dir(self.0.path()), "")
    }
}
