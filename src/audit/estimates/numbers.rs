//! Numbers as spreadsheets write them: with a decimal point or a decimal comma, but one of the two throughout.

use std::borrow::Cow;

use crate::error::{Error, Result, excerpt};
use crate::number::{Exact, Literal, parse_literal};

const SIGNS: [char; 3] = ['-', '+', '−'];

/// Reads the numbers of one file.
#[derive(Default)]
pub(super) struct Numbers {
    /// The first cells with a decimal point, and with a comma that can only be decimal.
    point: Option<String>,
    comma: Option<String>,
    /// The first cell such as `1,234`, whose comma may separate thousands, and its line.
    doubtful: Option<(String, usize)>,
}

impl Numbers {
    pub fn read(&mut self, cell: &str, line: usize) -> Result<Literal> {
        if let Some(percent) = cell.strip_suffix('%').filter(|percent| !percent.ends_with('%')) {
            return Ok(match self.read(percent.trim_end(), line)? {
                Literal::Decimal { digits, places: places @ ..250 } => Literal::Decimal { digits, places: places + 2 },
                other => (other.exact() / Exact::from(100)).into(),
            });
        }
        let plain = ungrouped(cell);
        let text = match plain.split_once(',') {
            Some((whole, decimals)) if !plain.contains('.') && !decimals.contains(',') => {
                if plain == cell && is_grouped(cell, &[',']) && !whole.trim_start_matches(SIGNS).starts_with('0') {
                    self.doubtful.get_or_insert_with(|| (excerpt(cell), line));
                } else {
                    self.comma.get_or_insert_with(|| excerpt(cell));
                }
                Cow::Owned(plain.replace(',', "."))
            }
            _ => {
                if plain.contains('.') {
                    self.point.get_or_insert_with(|| excerpt(cell));
                }
                plain
            }
        };
        let number = parse_literal(text.trim())?;
        if let (Some(point), Some(comma)) = (&self.point, &self.comma) {
            return Err(Error::new(format!("`{point}` has a decimal point, but `{comma}` has a decimal comma"))
                .with_help("use one of the two throughout"));
        }
        Ok(number)
    }

    /// Refuses a doubtful comma, unless other numbers or the `semicolons` between cells show it to be decimal.
    pub fn finish(self, semicolons: bool) -> Result<()> {
        let decimal = self.comma.is_some() || (semicolons && self.point.is_none());
        match self.doubtful.filter(|_| !decimal) {
            Some((cell, line)) => Err(Error::new(format!("the comma in `{cell}` may mark decimals or thousands"))
                .with_help("write decimal points, and no thousands separators")
                .at_line(line)),
            None => Ok(()),
        }
    }
}

/// Whether `text` is a whole number with one of `separators` before each three digits.
fn is_grouped(text: &str, separators: &[char]) -> bool {
    let mut groups = text.trim_start_matches(SIGNS).split(separators);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && digits(first))
        && groups.all(|group| group.len() == 3 && digits(group))
}

/// `cell` without the thousands separators that cannot be decimal marks: spaces, or one mark before the other.
fn ungrouped(cell: &str) -> Cow<'_, str> {
    let (whole, decimals) = cell.split_at(cell.rfind(['.', ',']).unwrap_or(cell.len()));
    let separators = [' ', '\u{a0}', '\u{202f}', '\'', if decimals.starts_with('.') { ',' } else { '.' }];
    if whole.contains(separators) && is_grouped(whole, &separators) {
        return (whole.replace(separators, "") + decimals).into();
    }
    cell.into()
}
