//! Asks a running program, one JSON line each way.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::audit::{Answer, Policy, Question};
use crate::error::{Error, Result, excerpt};
use crate::leftovers::{Leftover, Listing};

const LONGEST_ANSWER: u64 = 64 << 20;
const POLL: Duration = Duration::from_millis(20);
/// How long the program has to finish once its input is closed.
const GRACE: Duration = Duration::from_millis(500);

/// A solver in another process. Dropping this ends that process and, on Unix, all that it started.
pub struct Program {
    child: Child,
    group: Listing,
    command: String,
    timeout: Option<Duration>,
    questions: Option<Sender<String>>,
    replies: Receiver<Reply>,
    /// Where the last question was, once it has been answered.
    answered: Option<String>,
}

enum Reply {
    Line { text: String, more_waiting: bool },
    TooLong,
}

impl Program {
    /// Starts `command` in the system's shell. It has `timeout` for each answer, and keeps our standard error.
    pub fn start(command: &str, timeout: Option<Duration>) -> Result<Self> {
        let spawn = || shell(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let (mut child, group) = Listing::of(spawn, |child| Leftover::ProcessGroup(child.id()))
            .map_err(|error| Error::new(format!("cannot start `{}`: {error}", excerpt(command))))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both streams are piped");
        let ((questions, asked), (reply, replies)) = (channel::<String>(), sync_channel(1));
        let (command, questions) = (excerpt(command), Some(questions));
        let program = Self { child, group, command, timeout, questions, replies, answered: None };
        // Either pipe can block for ever, so each has a thread.
        std::thread::Builder::new()
            .spawn(move || asked.iter().try_for_each(|line| input.write_all(line.as_bytes())))?;
        let mut output = BufReader::new(output);
        std::thread::Builder::new().spawn(move || {
            std::iter::from_fn(|| read_reply(&mut output)).try_for_each(|line| reply.send(line)).is_ok()
        })?;
        Ok(program)
    }

    /// The next line, and whether another came with it.
    fn reply(&mut self, question: &Question) -> Result<(String, bool)> {
        let asked = Instant::now();
        loop {
            match self.replies.recv_timeout(POLL) {
                Ok(Reply::Line { text, more_waiting }) => return Ok((text, more_waiting)),
                Ok(Reply::TooLong) => return Err(self.fault("wrote over 64 MB without an answer")),
                Err(RecvTimeoutError::Disconnected) => {
                    let ending = self.exit_status().map_or("closed its output".into(), |how| format!("ended ({how})"));
                    let help = "it must keep running, and print one line for each line that it reads";
                    return Err(self.fault(&format!("{ending} without answering")).with_help(help));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if question.expired().is_some() || self.timeout.is_some_and(|timeout| asked.elapsed() >= timeout) {
                let fault = self.fault(&format!("gave no answer in {:.1} s", asked.elapsed().as_secs_f64()));
                let help =
                    "it must end each answer with a newline and flush its output; if it is slow, allow more time";
                return Err(fault.with_help(help));
            }
        }
    }

    /// A spare line would be taken for the next question's answer, and every later answer would be out of step.
    fn out_of_step(&self) -> Error {
        self.fault("has printed more lines than it was asked questions")
            .with_help("it must print one line for each line that it reads, and anything else to standard error")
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
        // A failure to send means that the conversation is over, which the reply reports.
        self.questions.iter().for_each(|questions| drop(questions.send(wire(question))));
        let is_first = self.answered.take().is_none();
        let (text, more_waiting) = self.reply(question)?;
        let answer = Answer::from_json(question.model, &text)?;
        // One short wait finds a program that always says too much at the first question, and not at some later one.
        if more_waiting || (is_first && self.replies.recv_timeout(POLL).is_ok()) {
            return Err(self.out_of_step());
        }
        self.answered = Some(question.place.describe(question.model));
        Ok(answer)
    }

    /// Answers that were out of step leave one over. A last line that is no answer, such as a farewell, does no harm.
    fn finish(&mut self) -> Result<()> {
        self.questions = None;
        let (Some(last), until) = (&self.answered, Instant::now() + GRACE) else { return Ok(()) };
        let mut rest =
            std::iter::from_fn(|| self.replies.recv_timeout(until.checked_duration_since(Instant::now())?).ok());
        if rest.any(|reply| matches!(reply, Reply::Line { text, .. } if text.trim_start().starts_with('{'))) {
            return Err(self.out_of_step().in_file(format!("by the last question, {last}")));
        }
        Ok(())
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.questions = None;
        self.exit_status();
        self.group.remove();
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

/// The next line that is not blank, or `None` at the end.
fn read_reply(output: &mut BufReader<ChildStdout>) -> Option<Reply> {
    let (mut line, mut limited) = (Vec::new(), output.take(LONGEST_ANSWER));
    while line.trim_ascii().is_empty() {
        line.clear();
        let read = limited.read_until(b'\n', &mut line);
        if limited.limit() == 0 {
            return Some(Reply::TooLong);
        }
        if !matches!(read, Ok(1..)) {
            return None;
        }
    }
    let more_waiting = !output.buffer().trim_ascii().is_empty();
    Some(Reply::Line { text: String::from_utf8_lossy_owned(line), more_waiting })
}

/// A question as the program reads it.
fn wire(question: &Question) -> String {
    let Question { model, belief, .. } = *question;
    let floats = model.states().names().zip(question.probabilities());
    let fractions = belief.masses().map(|(state, mass)| (model.states().name(state), mass.to_string()));
    let fields = json!({
        "belief": Json::from_iter(floats),
        "steps_left": question.horizon(),
        "history": question.history().names(model).collect::<Vec<_>>(),
        "exact_belief": Json::from_iter(fractions),
        "actions": Json::from_iter(model.actions().names()),
    });
    format!("{fields}\n")
}
