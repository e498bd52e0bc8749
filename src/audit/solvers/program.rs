//! Asks a running program, one JSON line each way.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use crate::audit::{Answer, Policy, Question};
use crate::error::{Error, Result, excerpt};
use crate::information::Object;

const LONGEST_ANSWER: u64 = 64 << 20;
const POLL: Duration = Duration::from_millis(20);
/// How long the program has to finish once its input is closed.
const GRACE: Duration = Duration::from_millis(500);

/// A solver in another process. Dropping this ends that process and, on Unix, all that it started.
pub struct Program {
    child: Child,
    command: String,
    timeout: Option<Duration>,
    questions: Option<Sender<Vec<u8>>>,
    replies: Receiver<Reply>,
    spoke_unasked: bool,
}

enum Reply {
    Line { text: String, more_waiting: bool },
    TooLong,
    Closed,
}

impl Program {
    /// Starts `command` in the system's shell. It has `timeout` for each answer, and keeps our standard error.
    pub fn start(command: &str, timeout: Option<Duration>) -> Result<Self> {
        let mut child = (shell(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
            .map_err(|error| Error::new(format!("cannot start `{}`: {error}", excerpt(command))))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both streams are piped");
        let ((questions, asked), (reply, replies)) = (channel(), channel());
        let (command, questions) = (excerpt(command), Some(questions));
        let program = Self { child, command, timeout, questions, replies, spoke_unasked: false };
        // Either pipe can block for ever, so only this thread touches them.
        std::thread::Builder::new().spawn(move || converse(input, output, &asked, &reply))?;
        Ok(program)
    }

    fn reply(&mut self, question: &Question) -> Result<String> {
        let asked = Instant::now();
        loop {
            match self.replies.recv_timeout(POLL) {
                Ok(Reply::Line { text, more_waiting }) => {
                    self.spoke_unasked |= more_waiting;
                    return Ok(text);
                }
                Ok(Reply::TooLong) => return Err(self.fault("wrote over 64 MB without an answer")),
                Ok(Reply::Closed) | Err(RecvTimeoutError::Disconnected) => {
                    let ending = self.exit_status().map_or("closed its output".into(), |how| format!("ended ({how})"));
                    return Err(self
                        .fault(&format!("{ending} without answering"))
                        .with_help("it must keep running, and print one line for each line that it reads"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if question.expired().is_some() || self.timeout.is_some_and(|timeout| asked.elapsed() >= timeout) {
                return Err(self
                    .fault(&format!("gave no answer in {:.1} s", asked.elapsed().as_secs_f64()))
                    .with_help(
                        "it must end each answer with a newline and flush its output; if it is slow, allow more time",
                    ));
            }
        }
    }

    fn fault(&self, what: &str) -> Error {
        Error::new(format!("the program `{}` {what}", self.command))
    }

    /// How the program ended, if it does so within the grace period.
    fn exit_status(&mut self) -> Option<std::process::ExitStatus> {
        let since = Instant::now();
        while since.elapsed() < GRACE {
            match self.child.try_wait() {
                Ok(None) => std::thread::sleep(Duration::from_millis(1)),
                ended => return ended.ok()?,
            }
        }
        None
    }
}

impl Policy for Program {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let mut line = serde_json::to_vec(&Wire(question)).map_err(|error| Error::new(error.to_string()))?;
        line.push(b'\n');
        // A failure to send means that the conversation is over, which the reply reports.
        self.questions.iter().for_each(|questions| drop(questions.send(std::mem::take(&mut line))));
        Answer::from_json(question.model, &self.reply(question)?)
    }

    fn notes(&mut self) -> Vec<String> {
        let warning = "The program printed more lines than it was asked for, so its answers may be out of step.";
        self.spoke_unasked.then(|| warning.to_owned()).into_iter().collect()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.questions = None;
        self.exit_status();
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("sh");
    // Its own process group, so that whatever it starts can be ended with it.
    shell.args(["-c", command]).process_group(0);
    shell
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.arg("/C").raw_arg(command);
    shell
}

/// Writes each question and reads its reply, until there are no more questions.
fn converse(mut input: ChildStdin, output: ChildStdout, questions: &Receiver<Vec<u8>>, replies: &Sender<Reply>) {
    let mut output = BufReader::new(output);
    for question in questions {
        // A program that has stopped reading may still have printed something worth reporting.
        let _ = input.write_all(&question);
        if replies.send(read_reply(&mut output)).is_err() {
            return;
        }
    }
}

/// The next line that is not blank.
fn read_reply(output: &mut BufReader<ChildStdout>) -> Reply {
    let (mut line, mut limited) = (Vec::new(), output.take(LONGEST_ANSWER));
    while line.trim_ascii().is_empty() {
        line.clear();
        let read = limited.read_until(b'\n', &mut line);
        if limited.limit() == 0 {
            return Reply::TooLong;
        }
        if !matches!(read, Ok(1..)) {
            return Reply::Closed;
        }
    }
    let more_waiting = !output.buffer().trim_ascii().is_empty();
    Reply::Line { text: String::from_utf8_lossy(&line).into_owned(), more_waiting }
}

/// A question as the program reads it.
struct Wire<'a>(&'a Question<'a>);

impl Serialize for Wire<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Question { model, belief, steps_left, .. } = *self.0;
        let (states, history) = (model.states(), self.0.history());
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("belief", &Object(states.names().zip(self.0.probabilities())))?;
        fields.serialize_entry("steps_left", &steps_left)?;
        fields.serialize_entry("history", &history.names(model).collect::<Vec<_>>())?;
        fields.serialize_entry("exact_belief", &belief.json(model))?;
        fields.serialize_entry("actions", &model.actions().names().collect::<Vec<_>>())?;
        fields.end()
    }
}
