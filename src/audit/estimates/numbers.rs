//! Numbers as spreadsheets write them: with a decimal point or a decimal comma, but one of the two throughout.

use std::borrow::Cow;

use crate::error::{Error, Result, excerpt};
use crate::number::{Exact, parse_exact};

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
    pub fn read(&mut self, cell: &str, line: usize) -> Result<Exact> {
        if let Some(percent) = cell.strip_suffix('%').filter(|percent| !percent.ends_with('%')) {
            return Ok(self.read(percent.trim_end(), line)? / Exact::from(100));
        }
        let text = match cell.split_once(',') {
            Some((whole, decimals)) if !cell.contains('.') && !decimals.contains(',') => {
                let whole = whole.trim_start_matches(['-', '+', '−']);
                if decimals.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
                    self.doubtful.get_or_insert_with(|| (excerpt(cell), line));
                } else {
                    self.comma.get_or_insert_with(|| excerpt(cell));
                }
                Cow::Owned(cell.replace(',', "."))
            }
            _ => {
                if cell.contains('.') {
                    self.point.get_or_insert_with(|| excerpt(cell));
                }
                Cow::Borrowed(cell)
            }
        };
        let number = parse_exact(&text)?;
        if let (Some(point), Some(comma)) = (&self.point, &self.comma) {
            return Err(Error::new(format!("`{point}` has a decimal point, but `{comma}` has a decimal comma"))
                .with_help("use one of the two throughout, and no thousands separators"));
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
