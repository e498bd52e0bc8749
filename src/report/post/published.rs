//! The values that the post prints, model-transcribed from its heat maps, beside the exact ones.

use itertools::{Itertools, chain, izip};

use crate::model::{Action, Index};
use crate::number::{Exact, Value, to_float};
use crate::output::{Cell, Table, phrase};
use crate::report::prose::prose;
use crate::report::study::{Run, epistemic, pragmatic};
use crate::solver::Blind;

/// One row of the post's three heat maps.
pub struct Printed {
    t: usize,
    /// Q, Q^∞ and EQPO of up, right, down, left and stay, in tenths.
    tenths: [[i8; 5]; 3],
}

pub const T_MAZE: [Printed; 3] = [
    Printed { t: 0, tenths: [[41, -19, 45, -14, 41], [0, -45, -1, -44, 0], [41, 27, 45, 30, 41]] },
    Printed { t: 4, tenths: [[90, 80, 70, 70, 80], [90, 80, 70, 70, 80], [0; 5]] },
    Printed { t: 8, tenths: [[100, 100, 90, 90, 100], [100, 100, 90, 90, 100], [0; 5]] },
];

pub const INVISIBLE_GOAL: [Printed; 3] = [
    Printed { t: 0, tenths: [[24, 23, 17, 17, 17], [12, 15, 10, 10, 10], [12, 8, 7, 7, 7]] },
    Printed { t: 4, tenths: [[29, 42, 24, 22, 29], [28, 35, 24, 21, 28], [1, 7, 0, 1, 1]] },
    Printed { t: 8, tenths: [[70, 80, 90, 70, 80], [70, 80, 90, 70, 80], [0; 5]] },
];

/// The later rows follow readings that the post does not give.
pub const NOISY_GRID: [Printed; 1] =
    [Printed { t: 0, tenths: [[26, 27, 15, 15, 18], [23, 22, 12, 12, 14], [3, 4, 3, 3, 3]] }];

impl Printed {
    pub fn epistemic(&self, action: Action) -> Value {
        from_tenths(self.tenths[2][action.position()])
    }

    /// For each action, its three values as (printed in tenths, true).
    fn pairs<'r>(&self, run: &'r Run) -> impl Iterator<Item = (Action, [(i8, &'r Value); 3])> {
        let [q, q_forever, eqpo] = self.tenths;
        izip!(&run.trace.steps[self.t].solution.actions, q, q_forever, eqpo).map(|(action, q, q_forever, eqpo)| {
            (action.action, [(q, &action.q), (q_forever, pragmatic(action)), (eqpo, epistemic(action))])
        })
    }
}

fn from_tenths(tenths: i8) -> Value {
    Value::point(Exact::from_parts(tenths.into(), 10u8.into()))
}

/// The printed values are rounded, so an error is never exact.
fn error_cell(error: Value) -> Cell {
    let [lower, upper] = [&error.lower, &error.upper].map(|bound| (bound * Exact::from(100)).round());
    if lower == upper {
        Cell::Approximate(to_float(&Exact::from_parts(lower, 100u8.into())))
    } else {
        Cell::Brief(error)
    }
}

pub fn table(printed: &[Printed], run: &Run) -> Table {
    let columns = [Cell::Symbol("Q", Blind::NEVER), prose!("Q^∞"), prose!("EQPO^∞")]
        .map(|name: Cell| [phrase!["post ", name.clone()], name.clone(), phrase![name, " error"]]);
    let mut table = Table::new(chain!(["t", "action"].map(Cell::from), columns.into_iter().flatten()));
    for row in printed {
        for (action, pairs) in row.pairs(run) {
            let cells = pairs.map(|(tenths, value)| {
                let error = error_cell(from_tenths(tenths).minus(value));
                [Cell::Approximate(f64::from(tenths) / 10.0), Cell::Brief(value.clone()), error]
            });
            table.push(chain!([row.t.into(), run.model.actions().name(action).into()], cells.into_iter().flatten()));
        }
    }
    table.note("The post's values are model-transcribed from its figures. An error is its value less the true one.");
    table
}

/// The largest distance between a printed value and the true one.
pub fn worst_error(printed: &[Printed], run: &Run) -> Cell {
    let pairs = printed.iter().flat_map(|row| row.pairs(run)).flat_map(|(_, pairs)| pairs);
    error_cell(Value::greatest(&pairs.map(|(tenths, value)| from_tenths(tenths).distance(value)).collect_vec()))
}
