//! The built-in models.

mod gaussian;
mod grid_world;
mod invisible_goal;
mod noisy_grid;
mod settings;
mod t_maze;
mod tiger;

use settings::Settings;

use crate::error::Result;
use crate::model::Model;

const DEFAULT_HORIZON: usize = 10;

/// A model that [`load`](crate::load) knows by name.
#[derive(Debug)]
pub struct Builtin {
    /// Its name.
    pub name: &'static str,
    /// What it is, in a line.
    pub summary: &'static str,
    /// What can be set, as (name, default, meaning).
    pub parameters: &'static [(&'static str, &'static str, &'static str)],
    make: fn(&Settings) -> Result<Model>,
}

/// Every built-in model.
pub static BUILTINS: [Builtin; 4] = [t_maze::MODEL, invisible_goal::MODEL, noisy_grid::MODEL, tiger::MODEL];

impl Builtin {
    /// The model with these (parameter, value) pairs in place of the defaults.
    pub(crate) fn build(&self, set: &[(String, String)], strict: bool) -> Result<Model> {
        let settings = Settings::new(self, set, strict)?;
        let mut model = (self.make)(&settings)?.with_name(self.name).with_repairs(&settings.repairs());
        model.origin.default_horizon = Some(DEFAULT_HORIZON);
        model.origin.rule.as_written = strict;
        model.origin.parameters = settings.given();
        Ok(model)
    }
}
