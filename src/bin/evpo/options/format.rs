//! The form of the output.

use evpo::{Provenance, TableFormat};

use crate::output::command_line;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct FormatArgs {
    /// The form of the output; JSON and CSV have every fraction in full
    #[arg(long, value_enum, default_value = "table", ignore_case = true, help_heading = "Output")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Table,
    #[value(alias = "jsonl")]
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
}

impl FormatArgs {
    /// The kind of table asked for, or `None` for JSON.
    pub fn table_format(&self) -> Option<TableFormat> {
        match self.format {
            Format::Table => Some(TableFormat::Text),
            Format::Json => None,
            Format::Csv => Some(TableFormat::Csv),
            Format::Markdown => Some(TableFormat::Markdown),
            Format::Latex => Some(TableFormat::Latex),
        }
    }

    /// Adds the command to `provenance` for the formats that get pasted into a write-up.
    pub fn cite(&self, provenance: Provenance) -> Provenance {
        match self.format {
            Format::Table | Format::Json => provenance,
            Format::Csv | Format::Markdown | Format::Latex => provenance.with_command(command_line()),
        }
    }
}
