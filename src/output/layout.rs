//! Lays a table out in each format, a row at a time.

use std::io::{self, Write};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{Cell, Table, TableFormat};

const ROUNDED: &str = "≈ marks an exact value rounded for display; JSON and CSV (--format json) have the fraction.";
const ENCLOSED: &str = "[a, b] is a true enclosure: the value is not known exactly, but lies between a and b.";
/// One longer cell sticks out, rather than widen its whole column.
const WIDEST: usize = 100;

impl Table {
    /// Writes the whole table.
    pub fn write(&self, format: TableFormat, out: impl Write) -> io::Result<()> {
        TableStream::begin(self, format, out)?.finish([])
    }

    /// The whole table as a string.
    pub fn render(&self, format: TableFormat) -> String {
        let mut bytes = Vec::new();
        self.write(format, &mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("cells are text")
    }
}

/// A [`Table`] that is being written. End it with [`finish`](Self::finish).
pub struct TableStream<'t, W: Write> {
    table: &'t Table,
    format: TableFormat,
    out: W,
    columns: Vec<Column>,
    /// The cell that CSV adds to the next row, if it has a provenance column.
    last_cell: Option<Cell>,
    any_rounded: bool,
    any_enclosed: bool,
}

struct Column {
    width: usize,
    numeric: bool,
    /// The share of the line that LaTeX wraps the column to.
    wrapped: Option<f64>,
}

impl<'t, W: Write> TableStream<'t, W> {
    pub(super) fn begin(table: &'t Table, format: TableFormat, out: W) -> io::Result<Self> {
        let aligned = matches!(format, TableFormat::Text | TableFormat::Markdown);
        let column = |(at, heading): (usize, &Cell)| {
            let cells = table.rows.iter().filter_map(|row| row.get(at));
            let widths = cells.clone().chain([heading]).filter(|_| aligned).map(|cell| cell.render(format).width());
            Column {
                width: widths.max().unwrap_or(0).min(WIDEST),
                numeric: cells.clone().any(Cell::is_number),
                wrapped: table.wrapping.get(at).copied().flatten(),
            }
        };
        let columns = table.headings.iter().enumerate().map(column).collect();
        let mut stream = Self { table, format, out, columns, last_cell: None, any_rounded: false, any_enclosed: false };
        stream.head()?;
        table.rows.iter().try_for_each(|row| stream.row(row))?;
        Ok(stream)
    }

    fn head(&mut self) -> io::Result<()> {
        let table = self.table;
        let title = |format| table.title.as_ref().map(|title| title.render(format));
        match self.format {
            TableFormat::Text => {
                title(self.format).map_or(Ok(()), |title| writeln!(self.out, "{title}\n"))?;
                self.cells(&table.headings, "th")
            }
            TableFormat::Csv => {
                self.last_cell = (!table.provenance.is_empty()).then(|| "provenance".into());
                self.cells(&table.headings, "th")?;
                self.last_cell = self.last_cell.as_ref().map(|_| table.provenance.join("; ").into());
                Ok(())
            }
            TableFormat::Markdown => {
                title(self.format).map_or(Ok(()), |title| writeln!(self.out, "**{title}**\n"))?;
                self.cells(&table.headings, "th")?;
                let rule = |c: &Column| "-".repeat(c.width + 1) + if c.numeric { ":" } else { "-" };
                writeln!(self.out, "|{}|", self.columns.iter().map(rule).join("|"))
            }
            TableFormat::Latex => {
                let provenance = table.provenance.iter().map(|line| Cell::from(line.as_str()));
                for comment in table.title.iter().cloned().chain(provenance) {
                    writeln!(self.out, "% {}", comment.render(TableFormat::Text))?;
                }
                let align = |column: &Column| match column.wrapped {
                    Some(share) => format!("p{{{share}\\linewidth}}"),
                    None => if column.numeric { "r" } else { "l" }.to_owned(),
                };
                let alignment: String = self.columns.iter().map(align).collect();
                writeln!(self.out, "\\begin{{tabular}}{{{alignment}}}\n\\toprule")?;
                self.cells(&table.headings, "th")?;
                writeln!(self.out, "\\midrule")
            }
            TableFormat::Html => {
                writeln!(self.out, "<table>")?;
                title(self.format).map_or(Ok(()), |title| writeln!(self.out, "<caption>{title}</caption>"))?;
                writeln!(self.out, "<thead>")?;
                self.cells(&table.headings, "th")?;
                writeln!(self.out, "</thead>\n<tbody>")
            }
        }
    }

    pub fn row(&mut self, row: &[Cell]) -> io::Result<()> {
        self.notice_inexact(row);
        self.cells(row, "td")
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn notice_inexact(&mut self, cells: &[Cell]) {
        if self.format != TableFormat::Csv {
            let any = |test| cells.iter().any(|cell| cell.any_value(test));
            self.any_rounded =
                self.any_rounded || any(|value, room| value.is_exact() && room.in_full(&value.lower).is_none());
            self.any_enclosed = self.any_enclosed || any(|value, _| !value.is_exact());
        }
    }

    fn cells(&mut self, row: &[Cell], html_tag: &str) -> io::Result<()> {
        let format = self.format;
        let (open, between, close) = match format {
            TableFormat::Text => ("", "  ", ""),
            TableFormat::Csv => return self.record(row),
            TableFormat::Markdown => ("| ", " | ", " |"),
            // `\raggedright` takes over `\\`.
            TableFormat::Latex if !self.table.wrapping.is_empty() => ("", " & ", " \\tabularnewline\\addlinespace"),
            TableFormat::Latex => ("", " & ", " \\\\"),
            TableFormat::Html => ("<tr>", "", "</tr>"),
        };
        let (mut line, mut text) = (open.to_owned(), String::new());
        for (at, column) in self.columns.iter().enumerate() {
            line.push_str(if at == 0 { "" } else { between });
            text.clear();
            row.get(at).unwrap_or(&Cell::Empty).push_to(&mut text, format);
            match format {
                TableFormat::Latex => line.extend([column.wrapped.map_or("", |_| "\\raggedright "), &text]),
                TableFormat::Html => {
                    let class = if column.numeric { " class=\"number\"" } else { "" };
                    line.extend(["<", html_tag, class, ">", &text, "</", html_tag, ">"]);
                }
                _ => {
                    let padding = &*" ".repeat(column.width.saturating_sub(text.width()));
                    line.extend(if column.numeric { [padding, &text] } else { [&text, padding] });
                }
            }
        }
        let line = if format == TableFormat::Text { line.trim_end() } else { &line };
        writeln!(self.out, "{line}{close}")
    }

    /// Some spreadsheets split on semicolons and tabs, and would start a formula there. So a semicolon is quoted, as
    /// the comment mark is anywhere in a field, and a tab becomes a space.
    fn record(&mut self, row: &[Cell]) -> io::Result<()> {
        let last = self.last_cell.as_mut().map(|cell| std::mem::replace(cell, Cell::Empty));
        let cells = row.iter().chain(std::iter::repeat(&Cell::Empty)).take(self.columns.len()).chain(&last);
        // The writer flushes when it ends, which must not reach `out` at every row.
        let mut writer = csv::WriterBuilder::new().comment(Some(b';')).from_writer(Vec::new());
        writer.write_record(cells.map(|cell| cell.render(TableFormat::Csv).replace('\t', " ")))?;
        self.out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }

    /// Ends the table with its notes, any `late_notes`, a key to the inexact numbers, and the provenance.
    pub fn finish(mut self, late_notes: impl IntoIterator<Item = Cell>) -> io::Result<()> {
        let (table, format) = (self.table, self.format);
        let notes: Vec<Cell> = table.notes.iter().cloned().chain(late_notes).collect();
        self.notice_inexact(&notes);
        let key = [(self.any_rounded, ROUNDED), (self.any_enclosed, ENCLOSED)];
        let key = key.into_iter().filter_map(|(needed, line)| needed.then_some(line));
        let render = |line: &str| Cell::from(line).render(format);
        let notes = notes.iter().map(|note| note.render(format));
        let provenance = table.provenance.iter().map(|line| render(line));
        let out = &mut self.out;
        match format {
            TableFormat::Csv => Ok(()),
            TableFormat::Text => [notes.chain(key.map(render)).join("\n"), { provenance }.join("\n")]
                .iter()
                .filter(|paragraph| !paragraph.is_empty())
                .try_for_each(|paragraph| writeln!(out, "\n{paragraph}")),
            TableFormat::Markdown => notes.chain(key.map(render)).chain(provenance).try_for_each(|line| {
                let guard = if line.starts_with(['-', '+', '=']) { "\\" } else { "" };
                writeln!(out, "\n{guard}{line}")
            }),
            TableFormat::Latex => {
                writeln!(out, "\\bottomrule\n\\end{{tabular}}")?;
                { notes }.try_for_each(|note| writeln!(out, "\\par{{\\footnotesize {note}\\par}}"))?;
                { key }.try_for_each(|line| writeln!(out, "% {line}"))
            }
            TableFormat::Html => {
                writeln!(out, "</tbody>\n</table>")?;
                notes.chain(key.map(render)).try_for_each(|note| writeln!(out, "<p class=\"note\">{note}</p>"))?;
                { provenance }.try_for_each(|line| writeln!(out, "<p class=\"provenance\">{line}</p>"))
            }
        }
    }
}
