//! The form of the output.

use evpo::TableFormat;
use evpo::frontend::Format;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct FormatArgs {
    /// The form of the output; JSON and CSV have every fraction in full
    #[arg(long, value_enum, default_value = "table", ignore_case = true, help_heading = "Output")]
    format: Name,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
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
    pub fn get(&self) -> Format {
        match self.format {
            Name::Table => Format::Table(TableFormat::Text),
            Name::Json => Format::Json,
            Name::Csv => Format::Table(TableFormat::Csv),
            Name::Markdown => Format::Table(TableFormat::Markdown),
            Name::Latex => Format::Table(TableFormat::Latex),
        }
    }

    /// Whether the format gets pasted into a write-up, and so cites the command.
    pub fn cites_command(&self) -> bool {
        !matches!(self.format, Name::Table | Name::Json)
    }
}
