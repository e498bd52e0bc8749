//! Lines, fields and numbers.

use std::io::{BufRead, Read};

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::Fault::{Malformed, Unproved};
use super::{Result, Room};

/// A file, one line at a time.
pub(super) struct Lines<R> {
    reader: R,
    line: String,
    /// Whether `line` is still to be taken.
    waiting: bool,
    pub number: usize,
    pub room: Room,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R, memory: usize) -> Self {
        Self { reader, line: String::new(), waiting: false, number: 0, room: Room(memory) }
    }

    /// The first field of the next line, or `None` at the end of the file.
    pub fn keyword(&mut self) -> Result<Option<&str>> {
        if !std::mem::replace(&mut self.waiting, true) {
            self.number += 1;
            self.line.clear();
            self.line.shrink_to(1 << 20);
            // A line that is cut off here is refused when it is paid for.
            let longest = if self.number == 1 { 64 } else { self.room.0 / 4 + 1 };
            let read = self.reader.by_ref().take(longest as u64).read_line(&mut self.line);
            let length = read.map_err(|error| Malformed.because(error.to_string()))?;
            Room(self.room.0).spend(1, length.saturating_mul(4))?;
        }
        Ok(self.text().map(|text| text.split(' ').next().unwrap_or(text)))
    }

    fn text(&self) -> Option<&str> {
        self.line.lines().next().map(|text| if self.number == 1 { text.trim_start_matches('\u{feff}') } else { text })
    }

    /// Reads the next line, which must be `keyword` and the fields that `parse` takes.
    pub fn one<T>(&mut self, keyword: &str, parse: impl FnOnce(&mut Fields, &mut Room) -> Result<T>) -> Result<T> {
        match self.keyword()? {
            None => return Err(Malformed.because(format!("the file is cut short: expected `{keyword}`"))),
            Some(found) if found != keyword => return Err(Malformed.because(format!("expected `{keyword}`"))),
            Some(_) => self.waiting = false,
        }
        let mut room = self.room;
        let mut fields = Fields(self.text().and_then(|text| text.split_once(' ')).map(|(_, rest)| rest));
        let parsed = parse(&mut fields, &mut room)?;
        Malformed.unless(fields.is_empty(), "the line has too many fields")?;
        self.room = room;
        Ok(parsed)
    }

    /// Reads `keyword` lines: at least `least`, and as many more as there are.
    pub fn many<T>(
        &mut self,
        keyword: &str,
        least: usize,
        parse: impl Fn(&mut Fields, &mut Room) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while items.len() < least || self.keyword()? == Some(keyword) {
            items.push(self.one(keyword, &parse)?);
        }
        Ok(items)
    }
}

/// The fields of a line that are still to be read.
pub(super) struct Fields<'a>(Option<&'a str>);

impl<'a> Fields<'a> {
    pub fn rest(&mut self) -> Result<&'a str> {
        self.0.take().ok_or_else(|| Malformed.because("the line has too few fields"))
    }

    pub fn next(&mut self) -> Result<&'a str> {
        let rest = self.rest()?;
        let Some((field, rest)) = rest.split_once(' ') else { return Ok(rest) };
        self.0 = Some(rest);
        Ok(field)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The one or more fields that are left.
    pub fn list<T>(&mut self, room: &mut Room, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        let paid = |field: &str| room.spend(1, field.len()).and_then(|_| parse(field));
        let mut items = self.rest()?.split(' ').map(paid).collect::<Result<Vec<_>>>()?;
        // A large model has millions of short rows.
        items.shrink_to_fit();
        Ok(items)
    }
}

fn digits(text: &str) -> Result<&str> {
    let plain = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    Malformed.unless(plain, "expected a whole number").map(|()| text)
}

pub(super) fn count(text: &str) -> Result<usize> {
    digits(text)?.parse().map_err(|_| Malformed.because("a count or position is too large"))
}

/// The position of one of the `limit` things of a `kind`.
pub(super) fn position(text: &str, limit: usize, kind: &str) -> Result<usize> {
    let position = count(text)?;
    if position < limit { Ok(position) } else { Err(Unproved.because(format!("there is no {kind} {position}"))) }
}

fn whole(text: &str) -> Result<UBig> {
    digits(text)?.parse().map_err(|_| Malformed.because("expected a whole number"))
}

pub(super) fn positive(text: &str) -> Result<IBig> {
    let number = whole(text)?;
    Malformed.unless(!number.is_zero(), "a weight, multiplier or denominator must be positive")?;
    Ok(number.into())
}

pub(super) fn signed(text: &str) -> Result<IBig> {
    match text.strip_prefix('-') {
        Some(magnitude) => whole(magnitude).map(|magnitude| -magnitude),
        None => whole(text).map(IBig::from),
    }
}

pub(super) fn fraction(text: &str) -> Result<RBig> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    Ok(RBig::from_parts_signed(signed(numerator)?, positive(denominator)?))
}

pub(super) fn increasing(positions: impl Iterator<Item = usize>) -> Result<()> {
    Malformed.unless(positions.is_sorted_by(|earlier, later| earlier < later), "indices must increase")
}

/// `index:weight` pairs over the `limit` things of a `kind`.
pub(super) fn weights(text: &str, limit: usize, kind: &str, room: &mut Room) -> Result<Vec<(usize, IBig)>> {
    let pairs = Fields(Some(text)).list(room, |field| {
        let (index, weight) = field.split_once(':').ok_or_else(|| Malformed.because("expected `index:weight`"))?;
        Ok((position(index, limit, kind)?, positive(weight)?))
    })?;
    increasing(pairs.iter().map(|(index, _)| *index)).map(|()| pairs)
}
