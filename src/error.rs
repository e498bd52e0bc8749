//! The one error type: what is wrong, where, and the likely repair.

use std::fmt;

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, a file that could not be read or written, or [a fault in evpo](Self::is_internal). Reaching a limit is a
/// result, not an error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    message: String,
    file: Option<String>,
    line: Option<usize>,
    help: Option<String>,
    is_internal: bool,
}

impl Error {
    /// An error that says `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), file: None, line: None, help: None, is_internal: false }))
    }

    /// An error for the `breach` of something that must always hold.
    pub fn internal(breach: impl fmt::Display) -> Self {
        let mut error = Self::new(format!("internal error: {breach}"));
        error.0.is_internal = true;
        error.with_help("this is a fault in evpo; please report it with the model and the command")
    }

    /// Whether evpo found a fault in its own work, rather than in the input.
    pub fn is_internal(&self) -> bool {
        self.0.is_internal
    }

    /// An error for a mistyped `kind` of name (such as "action"), which suggests the nearest known one.
    pub fn unknown_name<'a>(kind: &str, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const LISTED: usize = 12;
        let known: Vec<&str> = known.into_iter().collect();
        let listed = known.iter().take(LISTED).map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
        let choices = match known.len() {
            0 => "there are none to choose from".to_owned(),
            1..=LISTED => format!("the choices are {listed}"),
            _ => format!("the choices are {listed}, …"),
        };
        Self::new(format!("unknown {kind} `{}`", excerpt(typed))).with_help(choices).suggesting(typed, known)
    }

    /// Offers the `known` name nearest to `typed` as the repair, if any is near.
    pub(crate) fn suggesting<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // Both caps keep the refusal quick on a model with a million long names.
        const LETTERS: usize = 48;
        const NAMES: usize = 50_000;
        let fold = |name: &str| name.chars().take(LETTERS).collect::<String>().to_lowercase();
        let folded = fold(typed);
        let distances = known.into_iter().take(NAMES).map(|name| (strsim::osa_distance(&folded, &fold(name)), name));
        match distances.min_by_key(|(distance, _)| *distance) {
            Some((distance, name)) if distance <= folded.chars().count().div_ceil(2) => {
                self.with_help(format!("did you mean `{}`?", excerpt(name)))
            }
            _ => self,
        }
    }

    /// Adds the likely repair.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Names the file, unless one is already named.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the line, counted from 1, unless one is already named.
    #[must_use]
    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Names the line only if none is named, since finding one means scanning the file.
    pub(crate) fn or_line(mut self, line: impl FnOnce() -> usize) -> Self {
        self.0.line.get_or_insert_with(line);
        self
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // A writer that computes its rows as it goes passes its own errors through.
        error.downcast().unwrap_or_else(|error| Self::new(error.to_string()))
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

/// The start of a user's text, short enough to quote in a message and free of control characters.
pub(crate) fn excerpt(text: &str) -> String {
    excerpt_of(text, 60)
}

/// As [`excerpt`], with up to `length` characters.
pub(crate) fn excerpt_of(text: &str, length: usize) -> String {
    let shown = text.chars().take(length).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    shown.chain(text.chars().nth(length).map(|_| '…')).collect()
}
