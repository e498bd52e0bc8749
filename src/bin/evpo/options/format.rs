//! The form of the output.

use evpo::TableFormat;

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

    /// Whether the format gets pasted into a write-up, and so cites the command.
    pub fn cites_command(&self) -> bool {
        !matches!(self.format, Format::Table | Format::Json)
    }
}
