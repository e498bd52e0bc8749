//! The tables that any model has.

use itertools::{Itertools, chain};

use super::study::{Run, Study};
use crate::output::{Cell, Table, phrase};
use crate::solver::Blind;
use crate::trace::Label;

/// Each action at the first step.
pub(super) fn start(run: &Run) -> Table {
    run.start().action_table(&run.model, "label", |action| Label::of(action).to_string())
}

/// EQPO^k of each action at the first step.
pub(super) fn by_blindness(study: &Study) -> Table {
    let (solution, actions) = (&study.by_blindness, study.run.model.actions());
    let mut table = Table::new(chain!(["quantity"], actions.names()));
    for (at, k) in solution.blind.iter().enumerate() {
        table.push(chain!([Cell::Symbol("EQPO", *k)], solution.actions.iter().map(|action| (&action.eqpo[at]).into())));
    }
    table
}

/// Q of each action at the first belief, at each horizon.
pub(super) fn by_horizon(study: &Study) -> Table {
    let actions = study.run.model.actions();
    let q_of = |name| phrase![Cell::Symbol("Q", Blind::NEVER), "(", name, ")"];
    let mut table = Table::new(chain!(["horizon".into()], actions.names().map(q_of), ["optimal".into()]));
    for solution in &study.by_horizon {
        let proved = solution.optimal().map(|action| actions.name(action).to_owned());
        let possible = solution.possibly_optimal().map(|action| format!("possibly {}", actions.name(action)));
        let values = solution.actions.iter().map(|action| Cell::from(&action.q));
        table.push(chain!([solution.horizon.into()], values, [chain!(proved, possible).join(", ").into()]));
    }
    table
}
