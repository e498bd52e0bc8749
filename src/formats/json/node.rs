//! Walks JSON as text, so that a number keeps its exact digits and an error knows its line.

use std::borrow::Cow;
use std::fmt;

use hashbrown::HashSet;
use serde::Deserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{Error, Result, excerpt};
use crate::formats::text::line_at;
use crate::model::{Index, Names, limits};
use crate::number::{Literal, Number};

/// A well-formed JSON value inside a file.
#[derive(Debug, Clone, Copy)]
pub(in crate::formats) struct Node<'a> {
    file: &'a str,
    text: &'a str,
}

/// The values of a list of fields, where the object has them.
type Fields<'a, const N: usize> = [Option<Node<'a>>; N];

impl<'a> Node<'a> {
    /// Checks the syntax of `text`, which is a part of `file`.
    pub fn parse(file: &'a str, text: &'a str) -> Result<Self> {
        let value: &RawValue = serde_json::from_str(text).map_err(|error| {
            let lines_before =
                text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum::<usize>();
            let offset = Self { file, text }.offset() + lines_before + error.column().saturating_sub(1);
            Error::new(format!("malformed JSON: {error}"))
                .with_help("JSON takes double quotes and decimal points, and no comments or trailing commas")
                .at_line(line_at(file, offset))
        })?;
        Ok(Self { file, text: value.get() })
    }

    fn offset(self) -> usize {
        self.text.as_ptr().addr() - self.file.as_ptr().addr()
    }

    /// Puts `error` at the line where this value begins.
    pub fn locate(self, error: Error) -> Error {
        error.or_line(|| line_at(self.file, self.offset()))
    }

    pub fn excerpt(self) -> String {
        excerpt(self.text.lines().next().unwrap_or_default())
    }

    fn expected(self, wanted: &str) -> Error {
        self.locate(Error::new(format!("expected {wanted}, found `{}`", self.excerpt())))
    }

    fn is_array(self) -> bool {
        self.text.starts_with('[')
    }

    fn borrowed_string(self) -> Result<Cow<'a, str>> {
        match self.text.strip_circumfix('"', '"') {
            Some(plain) if !plain.contains('\\') => Ok(plain.into()),
            _ => serde_json::from_str::<String>(self.text).map(Cow::Owned).map_err(|_| self.expected("a string")),
        }
    }

    pub fn string(self) -> Result<String> {
        self.borrowed_string().map(Cow::into_owned)
    }

    /// A JSON number, or a string such as `"1/3"`.
    pub fn number(self) -> Result<Literal> {
        let number = if self.text.starts_with('"') { self.borrowed_string()?.literal() } else { self.text.literal() };
        number.map_err(|error| self.locate(error))
    }

    /// Visits the members of an object, with their names, or the items of an array.
    pub fn each(self, visit: impl FnMut(Option<&str>, Self) -> Result<()>) -> Result<()> {
        let mut walk = Walk { file: self.file, visit, fault: None };
        let walked = serde_json::Deserializer::from_str(self.text).deserialize_any(&mut walk);
        walked.map_err(|_| walk.fault.unwrap_or_else(|| self.expected("an object or an array")))
    }

    /// An array, with each item as `read` gives it from its position and its value.
    pub fn items<T>(self, mut read: impl FnMut(usize, Self) -> Result<T>) -> Result<Vec<T>> {
        if !self.is_array() {
            return Err(self.expected("an array"));
        }
        let mut items = Vec::new();
        self.each(|_, item| read(items.len(), item).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Visits an object keyed by some of `names`, or an array with an item for each of them.
    pub fn each_of<I: Index>(self, names: &Names<I>, mut visit: impl FnMut(I, Self) -> Result<()>) -> Result<()> {
        let (mut seen, mut length) = (HashSet::new(), 0);
        self.each(|name, value| match name {
            None => {
                length += 1;
                if length <= names.count() { visit(I::new(length - 1), value) } else { Ok(()) }
            }
            Some(name) => match names.find(name)? {
                item if seen.insert(item) => visit(item, value),
                _ => Err(Error::new(format!("the {} `{}` is given twice", I::KIND, excerpt(name)))),
            },
        })?;
        if self.is_array() && length != names.count() {
            let message = format!("the array has {length} items for {} {}s", names.count(), I::KIND);
            return Err(self.locate(Error::new(message)));
        }
        Ok(())
    }

    /// An array of strings, which messages call `kind`s.
    pub fn strings(self, kind: &str) -> Result<Vec<String>> {
        self.items(|at, item| item.string().and_then(|text| limits::check_count_so_far(kind, at + 1).map(|()| text)))
    }

    /// The values of two lists of fields, in any letter case. Any other field is an error.
    pub fn fields<const M: usize, const N: usize>(
        self,
        first: [&str; M],
        second: [&str; N],
    ) -> Result<(Fields<'a, M>, Fields<'a, N>)> {
        if !self.text.starts_with('{') {
            return Err(self.expected("an object"));
        }
        let known = || first.into_iter().chain(second);
        let mut found = ([None; M], [None; N]);
        self.each(|name, value| {
            let name = name.unwrap_or_default();
            let slot =
                known().zip(found.0.iter_mut().chain(&mut found.1)).find(|(field, _)| field.eq_ignore_ascii_case(name));
            match slot {
                None => return Err(Error::unknown_name("field", name, known())),
                Some((field, Some(_))) => return Err(Error::new(format!("the field `{field}` is given twice"))),
                Some((_, slot)) => *slot = Some(value),
            }
            Ok(())
        })?;
        Ok(found)
    }
}

/// Hands each member to `visit`, and keeps its error whole.
struct Walk<'a, F> {
    file: &'a str,
    visit: F,
    fault: Option<Error>,
}

impl<'a, F: FnMut(Option<&str>, Node<'a>) -> Result<()>> Walk<'a, F> {
    fn step<E: de::Error>(&mut self, key: Option<&'a RawValue>, value: &'a RawValue) -> Result<(), E> {
        let node = Node { file: self.file, text: value.get() };
        let name = key.map(|key| Node { text: key.get(), ..node }.borrowed_string()).transpose();
        name.and_then(|name| (self.visit)(name.as_deref(), node)).map_err(|fault| {
            self.fault = Some(node.locate(fault));
            E::custom("stopped")
        })
    }
}

impl<'a, F: FnMut(Option<&str>, Node<'a>) -> Result<()>> Visitor<'a> for &mut Walk<'a, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, value)) = members.next_entry()? {
            self.step(Some(key), value)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(value) = items.next_element()? {
            self.step(None, value)?;
        }
        Ok(())
    }
}
