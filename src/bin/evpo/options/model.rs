//! Which model, and what to change in it.

use std::path::PathBuf;

use evpo::{BUILTINS, Builtin, LoadOptions, Model, Result};
use itertools::Itertools;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ModelArgs {
    /// A built-in model (t-maze, invisible-goal, noisy-grid, tiger), a file, or - for standard input
    // An `Option`, so that a command may lift the requirement with `mut_arg`.
    #[arg(value_name = "MODEL", required = true, value_hint = clap::ValueHint::FilePath)]
    pub model: Option<PathBuf>,

    /// Set a built-in model's parameter; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting, long_help = parameter_help())]
    #[arg(help_heading = "Model")]
    set: Vec<(String, String)>,

    /// Use this discount, from 0 to 1, in place of the model's
    #[arg(long, value_name = "X", allow_negative_numbers = true, help_heading = "Model")]
    discount: Option<String>,

    /// Take V_0 from the vectors of an .alpha file
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    terminal_values: Option<PathBuf>,

    /// Take numbers as written, and refuse probabilities that do not sum to exactly 1
    #[arg(long, help_heading = "Model")]
    strict: bool,
}

impl ModelArgs {
    /// The model, with every change made.
    pub fn load(&self) -> Result<Model> {
        let source = self.model.as_ref().ok_or_else(|| evpo::Error::new("no MODEL was given"))?;
        let mut model = evpo::load(source, &LoadOptions { set: self.set.clone(), strict: self.strict })?;
        if let Some(discount) = &self.discount {
            model = model.with_discount(discount.as_str()).map_err(|error| error.in_file("--discount"))?;
        }
        match &self.terminal_values {
            Some(file) => evpo::read_terminal_values(&model, file),
            None => Ok(model),
        }
    }
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as sigma=1/2")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn parameter_help() -> String {
    let line =
        |model: &Builtin| format!("{}: {}", model.name, model.parameters.iter().map(|(name, ..)| name).join(", "));
    format!("Set a built-in model's parameter; repeatable\n\n{}", BUILTINS.iter().map(line).join("\n"))
}
