//! A report's content, and the files that it becomes: a page, Markdown, LaTeX, and each table and figure alone.

use std::collections::BTreeMap;

use itertools::{Itertools, chain};

use super::Report;
use super::macros::Macros;
use super::plot::Drawing;
use super::study::Run;
use crate::budget::Stop;
use crate::information::Provenance;
use crate::output::TableFormat::{self, Csv, Html, Latex, Markdown};
use crate::output::{Cell, Table};

/// The files that every report has.
pub(super) const MAIN_FILES: [&str; 4] = ["index.html", "report.md", "report.tex", "numbers.tex"];
const TABLE_FILES: [(&str, &str, TableFormat); 3] =
    [("tex", "LaTeX", Latex), ("md", "Markdown", Markdown), ("csv", "CSV", Csv)];

/// A LaTeX table with more lines, or a longer one, could not be read once shrunk to a page.
const PAGE_LINES: usize = 80;
const PAGE_LINE_BYTES: usize = 1500;

#[derive(Default)]
pub(super) struct Document {
    title: String,
    command: String,
    /// The blocks of the body so far, in each format. pdflatex cannot read SVG, so LaTeX has no figures.
    html: Vec<String>,
    markdown: Vec<String>,
    latex: Vec<String>,
    /// The provenance of every model that is used.
    sources: Vec<Provenance>,
    files: BTreeMap<String, String>,
}

impl Document {
    pub fn new(title: String, command: &str) -> Self {
        Self { title, command: command.to_owned(), ..Self::default() }
    }

    pub fn heading(&mut self, text: &str) {
        self.html.push(format!("<h2>{}</h2>", plain(text, Html)));
        self.markdown.push(format!("## {}\n", plain(text, Markdown)));
        self.latex.push(format!("\\section*{{{}}}", plain(text, Latex)));
    }

    pub fn paragraph(&mut self, text: impl Into<Cell>) {
        let text = text.into();
        self.html.push(format!("<p>{}</p>", text.render(Html)));
        self.markdown.push(format!("{}\n", text.render(Markdown)));
        self.latex.push(text.render(Latex));
    }

    /// Adds a figure of the `runs`, and the file `figures/NAME.svg`.
    pub fn figure(&mut self, name: &str, runs: &[&Run], drawing: &Drawing, caption: impl Into<Cell>) {
        let (path, caption) = (format!("figures/{name}.svg"), caption.into());
        let svg = drawing.svg(&caption, &self.cite(runs));
        self.html.push(format!(
            "<figure>\n<div class=\"wide\">\n{svg}</div>\n\
             <figcaption>{} <a href=\"{path}\">SVG</a></figcaption>\n</figure>",
            caption.render(Html)
        ));
        self.markdown.push(format!("![{path}]({path})\n\n{}\n", caption.render(Markdown)));
        self.files.insert(path, svg);
    }

    /// Adds a table of the `runs`, and the files `tables/NAME.*`.
    pub fn table(&mut self, name: &str, runs: &[&Run], table: Table, caption: impl Into<Cell>) {
        self.add_table(name, runs, table, caption.into(), false);
    }

    /// As [`table`](Self::table), but the page shows it only when asked.
    pub fn folded_table(&mut self, name: &str, runs: &[&Run], table: Table, caption: impl Into<Cell>) {
        self.add_table(name, runs, table, caption.into(), true);
    }

    fn add_table(&mut self, name: &str, runs: &[&Run], table: Table, caption: Cell, folded: bool) {
        let cited = table.clone().titled(caption.clone()).citing(self.cite(runs));
        for (extension, _, format) in TABLE_FILES {
            self.files.insert(format!("tables/{name}.{extension}"), cited.render(format));
        }
        let links = TABLE_FILES.map(|(extension, kind, _)| format!("<a href=\"tables/{name}.{extension}\">{kind}</a>"));
        self.html.push(format!(
            "<details id=\"{name}\"{}>\n<summary>{}</summary>\n<div class=\"wide\">\n{}</div>\n\
             <p class=\"note\">{}</p>\n</details>",
            if folded { "" } else { " open" },
            caption.render(Html),
            table.render(Html),
            links.join(" · ")
        ));
        self.markdown.push(table.titled(caption.clone()).render(Markdown));
        let (caption, file) = (caption.render(Latex), &self.files[&format!("tables/{name}.tex")]);
        let fits = file.lines().count() <= PAGE_LINES && file.lines().all(|line| line.len() <= PAGE_LINE_BYTES);
        self.latex.push(if fits {
            format!("\\reporttable{{{name}}}{{{caption}}}")
        } else {
            format!("\\textbf{{{caption}}} would not fit on a page: see tables/{name}.md.")
        });
    }

    /// Adds the file `tables/NAME.csv` alone.
    pub fn data(&mut self, name: &str, run: &Run, table: Table) {
        let table = table.citing(self.cite(&[run]));
        self.files.insert(format!("tables/{name}.csv"), table.render(Csv));
    }

    /// The lines of provenance for a file about the `runs`.
    fn cite(&mut self, runs: &[&Run]) -> Vec<String> {
        self.sources.extend(runs.iter().map(|run| run.provenance.clone()));
        self.lines(runs.iter().map(|run| &run.provenance))
    }

    /// Those of each of the `sources` once, and then the command.
    fn lines<'p>(&self, sources: impl Iterator<Item = &'p Provenance>) -> Vec<String> {
        let lines = sources.unique_by(|source| source.model.hash()).flat_map(Provenance::lines);
        lines.chain((!self.command.is_empty()).then(|| self.command.clone())).collect()
    }

    /// Ends with a section on the files, which lists the `macros` of the `runs`.
    pub fn finish(mut self, macros: &Macros, runs: &[&Run], stop: Option<Stop>) -> Report {
        self.heading("Using these results");
        self.paragraph(
            "Each table is in the folder tables as LaTeX (booktabs), Markdown and CSV, which has every fraction in \
             full. Each figure is in the folder figures as SVG. The file numbers.tex has a macro for each single \
             number. To learn whether the files still hold, repeat the command below with --check.",
        );
        self.folded_table("numbers", runs, macros.table(), "The macros of numbers.tex");
        let provenance = self.lines(self.sources.iter());
        let texts =
            [self.html(&provenance), self.markdown(&provenance), self.latex(&provenance), macros.latex(&provenance)];
        self.files.extend(MAIN_FILES.map(str::to_owned).into_iter().zip(texts));
        Report { files: self.files, command: self.command, stop }
    }

    fn html(&self, provenance: &[String]) -> String {
        format!(
            include_str!("templates/page.html"),
            title = plain(&self.title, Html),
            style = include_str!("templates/page.css"),
            body = self.html.join("\n"),
            provenance = provenance.iter().map(|line| format!("<p>{}</p>", plain(line, Html))).join("\n"),
        )
    }

    fn markdown(&self, provenance: &[String]) -> String {
        let sources = provenance.iter().map(|line| format!("- {}\n", plain(line, Markdown))).collect();
        chain!([format!("# {}\n", plain(&self.title, Markdown))], self.markdown.iter().cloned(), [sources]).join("\n")
    }

    fn latex(&self, provenance: &[String]) -> String {
        let source = |line: &String| format!("{{\\scriptsize\\raggedright {}\\par}}", plain(line, Latex));
        format!(
            "{}\\begin{{document}}\n{{\\LARGE\\raggedright {}\\par}}\n\
             The figures are in index.html.\n\n{}\n\n{}\n\\end{{document}}\n",
            include_str!("templates/preamble.tex"),
            plain(&self.title, Latex),
            self.latex.join("\n\n"),
            provenance.iter().map(source).join("\n"),
        )
    }
}

fn plain(text: &str, format: TableFormat) -> String {
    Cell::from(text).render(format)
}
