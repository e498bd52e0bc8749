//! Results go to standard output, everything else to standard error, and the outcome to the exit code.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::process::ExitCode;

use evpo::{Error, Result, Stop};

/// How a command ended, short of bad input.
#[derive(Debug, Clone, Copy)]
pub enum Exit {
    Done,
    CheckFailed,
    Stopped(Stop),
}

impl From<Option<Stop>> for Exit {
    fn from(stop: Option<Stop>) -> Self {
        stop.filter(|stop| stop.is_limit()).map_or(Self::Done, Self::Stopped)
    }
}

const INTERNAL_ERROR: u8 = 4;

/// A failed assertion on any thread ends the run at once, before a number that it may have touched is printed.
pub fn treat_panics_as_internal_errors() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or_default(|place| format!(", at {place}"));
        let breach = format!("{}{place}", panic.payload_as_str().unwrap_or("a check failed"));
        _ = conclude(Err(Error::internal(breach)));
        evpo::frontend::exit_now(INTERNAL_ERROR.into())
    }));
}

/// Says what went wrong, if anything, and gives the exit code.
pub fn conclude(outcome: Result<Exit>) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(Exit::Done) => 0,
        Ok(Exit::CheckFailed) => 1,
        Err(error) => {
            notice(format_args!("error: {error}"));
            if error.is_internal() { INTERNAL_ERROR } else { 2 }
        }
        Ok(Exit::Stopped(stop)) => {
            let (cause, help) = match stop {
                Stop::TimeLimit => ("the time limit", "\nhelp: raise --time-limit, or give `--time-limit none`"),
                Stop::WorkLimit => ("the work limit", "\nhelp: raise --work-limit"),
                Stop::MemoryLimit => ("the memory limit", "\nhelp: raise --memory-limit"),
                Stop::Interrupted => ("an interrupt", ""),
                Stop::Precision => ("the precision", "\nhelp: give a smaller --precision"),
                Stop::RoundingLimit => ("the rounding of floats", "\nhelp: give a larger --precision"),
            };
            notice(format_args!("stopped by {cause}: finished values are exact, and the rest are enclosures{help}"));
            3
        }
    })
}

/// Standard output, which remembers whether its reader has left.
pub struct Stdout {
    lock: StdoutLock<'static>,
    closed: bool,
}

impl Stdout {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| {
            self.closed = error.kind() == ErrorKind::BrokenPipe;
            io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
        })
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.lock.write(bytes);
        self.watch(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.lock.flush();
        self.watch(result)
    }
}

/// Lets `write` fill standard output. A reader that has left, as `head` does, is no error.
pub fn print<E: Into<Error>>(write: impl FnOnce(&mut BufWriter<Stdout>) -> Result<(), E>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, Stdout { lock: io::stdout().lock(), closed: false });
    let result = write(&mut out).map_err(E::into).and_then(|()| Ok(out.flush()?));
    if out.get_ref().closed { Ok(()) } else { result }
}

/// Writes a line to standard error, if anyone is reading it.
pub fn notice(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// The command as it was typed, less the options that never change a finished result.
pub fn command_line() -> String {
    const LEFT_OUT: [&str; 3] = ["--threads", "--certificate", "--out"];
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut line = "evpo".to_owned();
    while let Some(word) = words.next() {
        if LEFT_OUT.contains(&word.as_str()) {
            words.next();
        } else if word != "--check" && !word.split_once('=').is_some_and(|(option, _)| LEFT_OUT.contains(&option)) {
            line.extend([" ", &shlex::try_quote(&word).unwrap_or_default()]);
        }
    }
    line
}
