//! Where a result came from.

use itertools::Itertools;

use crate::model::{Model, Repairs, Sense};
use crate::number::Value;

/// What a reader needs in order to cite a result and to get it again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Provenance {
    pub(crate) evpo_version: &'static str,
    pub(crate) model: String,
    pub(crate) parameters: Vec<(String, String)>,
    pub(crate) model_hash: String,
    pub(crate) sense: Sense,
    pub(crate) discount: Value,
    pub(crate) repairs: Repairs,
    pub(crate) notes: Vec<String>,
    /// The command that gives the result.
    pub command: Option<String>,
}

impl Provenance {
    /// The provenance of a result about `model`.
    pub fn of(model: &Model) -> Self {
        Self {
            evpo_version: env!("CARGO_PKG_VERSION"),
            model: model.name().to_owned(),
            parameters: model.parameters().to_vec(),
            model_hash: model.hash().to_owned(),
            sense: model.sense(),
            discount: Value::point(model.exact_discount().clone()),
            repairs: model.repairs().clone(),
            notes: model.notes().to_vec(),
            command: None,
        }
    }

    /// The model's name, with the parameters that were set.
    pub(crate) fn subject(&self) -> String {
        if self.parameters.is_empty() {
            return self.model.clone();
        }
        let parameters = self.parameters.iter().map(|(name, value)| format!("{name}={value}")).join(", ");
        format!("{} ({parameters})", self.model)
    }
}
