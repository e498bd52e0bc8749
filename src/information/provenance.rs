//! Where a result came from.

use itertools::Itertools;
use serde::Serialize;

use super::json::Object;
use crate::model::{Model, Repairs};
use crate::number::Value;

/// What a reader needs in order to cite a result and to get it again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Provenance {
    pub(crate) evpo_version: &'static str,
    model: String,
    #[serde(serialize_with = "as_object")]
    parameters: Vec<(String, String)>,
    pub(crate) model_hash: String,
    values: &'static str,
    discount: Value,
    pub(crate) repairs: Repairs,
    pub(crate) notes: Vec<String>,
    /// The command that gives the result.
    #[serde(skip_serializing_if = "Option::is_none")]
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
            values: model.sense().name(),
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

fn as_object<S: serde::Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    Object(pairs.iter().map(|(name, value)| (name, value))).serialize(serializer)
}
