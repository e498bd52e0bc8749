//! The JSON form of an audit, which outside scripts rely on.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::findings::{Audit, Decision, ValueError};
use super::place::Place;
use crate::model::Model;

impl Audit {
    /// The JSON object, with the model's names. Whatever the solver does not define is left out.
    pub fn json(&self, model: &Model) -> impl Serialize + use<> {
        let loss = self.decision_loss.as_ref().map(|loss| {
            let worst_at = loss.worst_at().json(model);
            json!({
                "worst": loss.worst, "mean": loss.mean, "beliefs": loss.decisions.len(),
                "suboptimal": loss.suboptimal, "worst_at": worst_at,
            })
        });
        let errors = self.value_errors.iter().map(|error| (error.quantity.to_string(), value_error(error, model)));
        let hints = self.hints.iter().map(|hint| json!({"kind": hint, "message": hint.to_string()}));
        let fields = [
            ("horizon", json!(self.horizon)),
            ("optimal_value", json!(self.optimal_value)),
            ("policy_value", json!(self.policy_value)),
            ("regret", json!(self.regret)),
            ("beliefs_answered", json!(self.beliefs_answered)),
            ("beliefs_audited", json!(self.beliefs_audited)),
            ("partial", json!(self.is_partial)),
            ("decision_loss", json!(loss)),
            ("value_error", Json::Object(errors.collect())),
            ("infinite_horizon", json!(self.infinite_horizon)),
            ("hints", hints.collect()),
            ("notes", json!(self.notes)),
        ];
        let defined = fields.into_iter().filter(|(_, field)| !field.is_null()).chain([("stop", json!(self.stop))]);
        defined.map(|(name, field)| (name.to_owned(), field)).collect::<Map<_, _>>()
    }
}

impl Decision {
    /// The JSON object, with the model's names.
    pub fn json(&self, model: &Model) -> impl Serialize + use<> {
        let name = |action| model.actions().name(action);
        let chosen = self.chosen.masses().map(|(action, chance)| (name(action).to_owned(), json!(chance.to_string())));
        let mut object = place(&self.place, model);
        object["chosen"] = Json::Object(chosen.collect());
        object["best"] = json!(name(self.best));
        object["loss"] = json!(self.loss);
        object
    }
}

fn value_error(error: &ValueError, model: &Model) -> Json {
    let mut worst_at = place(&error.worst_at.place, model);
    worst_at["action"] = json!(error.worst_at.action.map(|action| model.actions().name(action)));
    worst_at["estimate"] = json!(error.worst_at.estimate);
    worst_at["truth"] = json!(error.worst_at.truth);
    json!({"worst": error.worst, "mean": error.mean, "beliefs": error.beliefs, "worst_at": worst_at})
}

fn place(place: &Place, model: &Model) -> Json {
    let history = place.history();
    json!({
        "belief": place.belief.json(model),
        "steps_left": place.steps_left,
        "history": history.as_ref().map(|history| history.names(model).collect::<Vec<_>>()),
        "line": place.line,
    })
}
