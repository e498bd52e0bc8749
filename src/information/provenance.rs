//! Where a result came from.

use itertools::Itertools;

use crate::model::{Model, Repairs};

/// What a reader needs in order to cite a result and to get it again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Provenance {
    pub(crate) model: Model,
    /// The model's own, and any to the beliefs that were given.
    pub(crate) repairs: Repairs,
    /// The command that gives the result.
    pub command: Option<String>,
}

impl Provenance {
    pub(crate) const EVPO_VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The provenance of a result about `model`.
    pub fn of(model: &Model) -> Self {
        // Hashed before it is cloned, so that every result shares that work.
        model.hash();
        Self { model: model.clone(), repairs: model.repairs().clone(), command: None }
    }

    /// The model's name, with the parameters that were set.
    pub(crate) fn subject(&self) -> String {
        let parameters = self.model.parameters().iter().map(|(name, value)| format!("{name}={value}")).join(", ");
        let name = self.model.name();
        if parameters.is_empty() { name.to_owned() } else { format!("{name} ({parameters})") }
    }
}
