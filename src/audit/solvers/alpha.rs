//! Acts on alpha vectors: the best dot product wins, and the first in the file among equals.

use std::path::Path;

use super::sarsop;
use super::stages::Stages;
use super::vectors::AlphaVectorSet;
use crate::audit::{Answer, Policy, Question, Values};
use crate::error::{Error, Result, excerpt};
use crate::model::{Model, Sense};

/// A policy given by alpha vectors, from pomdp-solve or SARSOP.
pub struct AlphaVectors {
    sets: Sets,
    notes: Vec<String>,
    past_last_stage: bool,
}

enum Sets {
    Lone(AlphaVectorSet),
    /// For 1, 2, … steps left.
    Staged(Vec<AlphaVectorSet>),
    /// For each value of the fully observed variables, or one set over all the states.
    Sarsop(Vec<AlphaVectorSet>),
}

impl AlphaVectors {
    /// Reads pomdp-solve's `.alpha` file, with its per-stage files if they lie beside it.
    pub fn read(model: &Model, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (sets, notes) = match Stages::ending_in(path, "alpha")? {
            Some(stages) => {
                let sets = (1..=stages.count).map(|stage| AlphaVectorSet::read(model, &stages.file("alpha", stage)));
                (Sets::Staged(sets.collect::<Result<_>>()?), vec![stages.note("alpha")])
            }
            None => (Sets::Lone(AlphaVectorSet::read(model, path)?), Vec::new()),
        };
        Ok(Self { sets, notes, past_last_stage: false })
    }

    /// Reads SARSOP's `.policy` file.
    pub fn read_sarsop(model: &Model, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if model.sense() == Sense::Cost {
            let message = "SARSOP maximises even where a model has costs, so its policy is for another model";
            let help = "give SARSOP the file from `evpo export --rounded`, and audit against that file";
            return Err(Error::new(message).with_help(help));
        }
        let sets = sarsop::read(model, path).map_err(|error| error.in_file(path.display()))?;
        Ok(Self { sets: Sets::Sarsop(sets), notes: Vec::new(), past_last_stage: false })
    }
}

impl Policy for AlphaVectors {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let Question { model, belief, steps_left, .. } = *question;
        let set = match &self.sets {
            Sets::Lone(set) => set,
            Sets::Staged(sets) => &sets[steps_left.min(sets.len()) - 1],
            Sets::Sarsop(sets) if sets.len() == 1 => &sets[0],
            Sets::Sarsop(sets) => match &model.start_cases(belief)[..] {
                [_] => &sets[model.visible_part(belief.weights()[0].0)],
                _ => return Err(Error::new("the belief leaves a fully observed variable uncertain")),
            },
        };
        let (best, product) = set.best(belief).ok_or_else(|| {
            let state = excerpt(model.states().name(belief.weights()[0].0));
            Error::new(format!("the policy has no vector for the fully observed part of state `{state}`"))
        })?;
        let answer = Answer::action(set.action(best));
        Ok(match &self.sets {
            Sets::Staged(sets) if Stages::are_outrun(sets.len(), question.horizon()) => {
                self.past_last_stage = true;
                answer
            }
            Sets::Sarsop(_) => answer.with_exact_v(product),
            // pomdp-solve writes costs negated.
            _ => answer.with_exact_v(model.sense().gain(product)),
        })
    }

    fn values(&self) -> Values {
        match self.sets {
            Sets::Lone(_) => Values::Unstated,
            Sets::Staged(_) => Values::Finite,
            Sets::Sarsop(_) => Values::Infinite,
        }
    }

    fn notes(&mut self) -> Vec<String> {
        let past = "With more steps left than there are stages, the last stage acts and its values are not checked.";
        self.notes.iter().cloned().chain(std::mem::take(&mut self.past_last_stage).then(|| past.to_owned())).collect()
    }
}
