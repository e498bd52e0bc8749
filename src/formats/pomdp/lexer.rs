//! Splits a `.pomdp` file into words, colons and numbers, in one pass and without copying.

use crate::error::{Error, Result, excerpt};
use crate::formats::text::line_at;
use crate::model::{Index, Names};
use crate::number::{Literal, parse_literal};

/// What begins a statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Setting(Setting),
    Table(TableName),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Discount,
    Values,
    States,
    Actions,
    Observations,
    Start,
    StartInclude,
    StartExclude,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TableName {
    Transitions,
    Observations,
    Rewards,
}

pub(super) const KEYWORDS: [(&str, Keyword); 9] = [
    ("T", Keyword::Table(TableName::Transitions)),
    ("O", Keyword::Table(TableName::Observations)),
    ("R", Keyword::Table(TableName::Rewards)),
    ("discount", Keyword::Setting(Setting::Discount)),
    ("values", Keyword::Setting(Setting::Values)),
    ("states", Keyword::Setting(Setting::States)),
    ("actions", Keyword::Setting(Setting::Actions)),
    ("observations", Keyword::Setting(Setting::Observations)),
    ("start", Keyword::Setting(Setting::Start)),
];

fn keyword_named(word: &str) -> Option<Keyword> {
    KEYWORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, keyword)| *keyword)
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | b':' | b'#' | b'*')
}

fn is_sign(word: &str) -> bool {
    matches!(word, "-" | "+" | "−")
}

/// A position in the text. It always rests on a token or at the end.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// Where the last token taken began.
    last: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Self { text, at: 0, last: 0 };
        lexer.advance(0);
        lexer
    }

    /// Where the next token begins.
    pub fn place(&self) -> usize {
        self.at
    }

    pub fn line(&self, place: usize) -> usize {
        line_at(self.text, place)
    }

    /// Puts `error` at the last token taken.
    pub fn locate(&self, error: Error) -> Error {
        error.or_line(|| self.line(self.last))
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Takes a token of `length` bytes, and the space and comments after it.
    #[inline]
    fn advance(&mut self, length: usize) {
        let bytes = self.text.as_bytes();
        let mut at = self.at + length;
        while let Some(&byte) = bytes.get(at) {
            at += match byte {
                b' ' | b'\t'..=b'\r' => 1,
                b'#' => memchr::memchr2(b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at),
                0x80.. if self.wide_space(at) > 0 => self.wide_space(at),
                _ => break,
            };
        }
        (self.last, self.at) = (self.at, at);
    }

    /// The length of the space outside ASCII that begins at `at`, or 0. Joined files have byte-order marks inside.
    #[cold]
    fn wide_space(&self, at: usize) -> usize {
        let first = self.text.get(at..).and_then(|rest| rest.chars().next());
        first.filter(|c| c.is_whitespace() || *c == '\u{feff}').map_or(0, char::len_utf8)
    }

    /// The next word, without taking it. It is empty at a colon, a star or the end.
    #[inline]
    pub fn peek(&self) -> &'a str {
        let ends = |(at, byte): (usize, &u8)| ends_word(*byte) || (*byte >= 0x80 && self.wide_space(self.at + at) > 0);
        let length = self.rest().iter().enumerate().position(ends).unwrap_or(self.rest().len());
        &self.text[self.at..self.at + length]
    }

    #[inline]
    fn word(&mut self) -> &'a str {
        let word = self.peek();
        if !word.is_empty() {
            self.advance(word.len());
        }
        word
    }

    /// Takes `mark` if it is next.
    #[inline]
    pub fn take(&mut self, mark: u8) -> bool {
        let found = self.rest().first() == Some(&mark);
        if found {
            self.advance(1);
        }
        found
    }

    /// Takes `word`, in any letter case, if it is next.
    pub fn take_word(&mut self, word: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    /// The error for something other than `wanted` coming next.
    pub fn expected(&self, wanted: &str) -> Error {
        let (found, place) = match (self.peek(), self.rest().first()) {
            (_, None) => ("the end of the file".to_owned(), self.last),
            ("", Some(mark)) => (format!("`{}`", char::from(*mark)), self.at),
            (word, _) => (format!("`{}`", excerpt(word)), self.at),
        };
        Error::new(format!("expected {wanted}, found {found}")).at_line(self.line(place))
    }

    /// Takes the keyword and colon that begin a statement. `None` at the end of the file.
    pub fn keyword(&mut self) -> Result<Option<Keyword>> {
        if self.rest().is_empty() {
            return Ok(None);
        }
        let before = *self;
        let word = self.word();
        let Some(mut keyword) = keyword_named(word) else { return Err(before.not_a_keyword()) };
        if keyword == Keyword::Setting(Setting::Start) {
            if self.take_word("include") {
                keyword = Keyword::Setting(Setting::StartInclude);
            } else if self.take_word("exclude") {
                keyword = Keyword::Setting(Setting::StartExclude);
            }
        }
        if self.take(b':') { Ok(Some(keyword)) } else { Err(self.expected(&format!("a colon after `{word}`"))) }
    }

    fn not_a_keyword(&self) -> Error {
        let (word, line) = (self.peek(), self.line(self.at));
        if word.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Error::new("this is not UTF-8 text")
                .with_help("unpack the file, or save it as UTF-8")
                .at_line(line);
        }
        if parse_literal(word).is_ok() {
            return self.expected("a keyword").with_help("the statement before it has too many numbers");
        }
        if !self.at_statement() && !self.at_foreign_statement() {
            return self.expected("a keyword and its colon").with_help("a title or remark needs `#` before it");
        }
        Error::unknown_name("keyword", word, KEYWORDS.map(|(name, _)| name)).at_line(line)
    }

    /// Whether a statement begins here, or the file ends.
    pub fn at_statement(&self) -> bool {
        let mut ahead = *self;
        let word = ahead.word();
        if word.eq_ignore_ascii_case("start") && !ahead.take_word("include") {
            ahead.take_word("exclude");
        }
        self.rest().is_empty() || (!word.is_empty() && ahead.take(b':'))
    }

    /// Whether the statement has just one word left, after any colon and sign.
    pub fn at_last_word(&self) -> bool {
        let mut ahead = *self;
        ahead.take(b':');
        if is_sign(ahead.word()) {
            ahead.word();
        }
        ahead.at_statement()
    }

    /// Whether another tool's two-word keyword, such as `atom 0:`, begins here.
    fn at_foreign_statement(&self) -> bool {
        let mut ahead = *self;
        ahead.word();
        !ahead.starts_line() && keyword_named(ahead.word()).is_none() && ahead.take(b':')
    }

    fn starts_line(&self) -> bool {
        self.text[self.last..self.at].contains(['\n', '\r'])
    }

    /// The next word of a list, which runs up to the next statement.
    pub fn list_item(&mut self, first: bool) -> Result<Option<&'a str>> {
        let starts_line = !first && self.starts_line();
        if self.at_statement() || (starts_line && self.at_foreign_statement()) {
            return Ok(None);
        }
        let word = self.peek();
        if word.is_empty() {
            return Err(self.expected("a name or a number"));
        }
        // A statement that lacks its colon must not pass for more names.
        if starts_line && matches!(keyword_named(word), Some(Keyword::Setting(_))) && self.lacks_colon() {
            self.advance(word.len());
            return Err(Error::new(format!("expected a colon after `{word}`"))
                .with_help("if it is a name, put it at the end of the line before"));
        }
        Ok(Some(self.word()))
    }

    /// Whether the keyword that comes next begins a statement, and is not just a name like `Start`.
    fn lacks_colon(&self) -> bool {
        const ARGUMENTS: [&str; 7] = ["uniform", "include", "exclude", "reward", "rewards", "cost", "costs"];
        let mut ahead = *self;
        // Other readers reserve only the keywords in lower case.
        let is_reserved = !ahead.word().contains(char::is_uppercase);
        let next = ahead.peek();
        let is_argument = parse_literal(next).is_ok() || ARGUMENTS.iter().any(|word| word.eq_ignore_ascii_case(next));
        !ahead.at_statement() && (is_argument || (is_reserved && !ahead.starts_line()))
    }

    /// Takes a name or position among `names`, or `*` as `None`.
    #[inline]
    pub fn index<I: Index>(&mut self, names: &Names<I>) -> Result<Option<u32>> {
        if self.take(b'*') {
            return Ok(None);
        }
        match self.word() {
            "" => Err(self.expected(&format!("the {} or `*`", I::KIND))),
            word => Ok(Some(names.find(word)?.position() as u32)),
        }
    }

    /// Takes a number. `None` where the next statement begins instead.
    #[inline]
    pub fn number(&mut self) -> Result<Option<Literal>> {
        match Literal::scan(self.rest()) {
            Some((number, length)) if self.rest().get(length).is_none_or(|byte| ends_word(*byte)) => {
                self.advance(length);
                Ok(Some(number))
            }
            _ => self.unusual_number(),
        }
    }

    fn unusual_number(&mut self) -> Result<Option<Literal>> {
        if self.at_statement() {
            return Ok(None);
        }
        match self.word() {
            "" => Err(self.expected("a number")),
            sign if is_sign(sign) => parse_literal(&[sign, self.word()].concat()).map(Some),
            word => parse_literal(word).map(Some),
        }
    }

    /// Takes the one number that ends a statement, which some tools put after a colon.
    #[inline]
    pub fn value(&mut self) -> Result<Literal> {
        self.take(b':');
        self.number()?.ok_or_else(|| Error::new("the statement ends without its number"))
    }
}
