//! Random overlapping statements, against dense tables that are overwritten cell by cell.

use std::collections::HashMap;
use std::fmt::Write;

use evpo::{Action, Index, Rational, State};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;

use super::{dense, number, read, rewards, seeded};

const ACTIONS: usize = 2;
const STATES: usize = 3;
const OBSERVATIONS: usize = 2;

/// Indices that are cut down to each axis, where `None` is `*`; how many axes are left out; and numbers to use.
type Statement = ([Option<usize>; 4], usize, Vec<usize>);

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let pattern = prop::array::uniform4(prop::option::weighted(0.6, 0..6usize));
    prop::collection::vec(
        (pattern, prop::sample::select(&[0, 0, 0, 1, 2][..]), prop::collection::vec(0..4usize, STATES * STATES)),
        0..12,
    )
}

#[derive(Default)]
struct Dense {
    text: String,
    cells: HashMap<(char, Vec<usize>), Rational>,
}

impl Dense {
    /// Writes one statement, whose `numbers` range over the axes that `pattern` leaves out.
    fn state(&mut self, table: char, sizes: &[usize], pattern: &[Option<usize>], numbers: &[Rational]) {
        let pattern = pattern.iter().zip(sizes).map(|(index, size)| index.map(|index| index % size)).collect_vec();
        let head = pattern.iter().map(|index| index.map_or("*".to_owned(), |index| index.to_string())).join(" : ");
        let count = sizes[pattern.len()..].iter().product();
        writeln!(self.text, "{table}: {head} {}", numbers[..count].iter().join(" ")).unwrap();
        for (at, cell) in sizes.iter().map(|size| 0..*size).multi_cartesian_product().enumerate() {
            if pattern.iter().zip(&cell).all(|(index, value)| index.is_none_or(|index| index == *value)) {
                self.cells.insert((table, cell), numbers[at % count].clone());
            }
        }
    }

    fn get(&self, table: char, cell: &[usize]) -> Rational {
        self.cells.get(&(table, cell.to_vec())).cloned().unwrap_or_default()
    }

    /// Writes the statements, and then tops up the first cell of each row so that the row sums to 1.
    fn chances(&mut self, table: char, width: usize, statements: &[Statement]) {
        let sizes = [ACTIONS, STATES, width];
        for (pattern, omitted, numbers) in statements {
            let numbers = numbers.iter().map(|eighths| number(&format!("{eighths}/8"))).collect_vec();
            self.state(table, &sizes, &pattern[..3 - omitted], &numbers);
        }
        for (action, state) in iproduct!(0..ACTIONS, 0..STATES) {
            let others: Rational = (1..width).map(|column| self.get(table, &[action, state, column])).sum();
            self.state(table, &sizes, &[Some(action), Some(state), Some(0)], &[number("1") - others]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_last_statement_to_cover_a_cell_wins(moves in statements(), sights in statements(), payoffs in statements()) {
        let mut file = Dense::default();
        file.chances('T', STATES, &moves);
        file.chances('O', OBSERVATIONS, &sights);
        for (pattern, omitted, numbers) in &payoffs {
            let numbers = numbers.iter().map(|at| number(["0", "1", "-2.5", "7"][*at])).collect_vec();
            file.state('R', &[ACTIONS, STATES, STATES, OBSERVATIONS], &pattern[..4 - omitted], &numbers);
        }
        let model = read(format!("states: {STATES} actions: {ACTIONS} observations: {OBSERVATIONS}\n{}", file.text));
        let mut folded = Vec::new();
        for (a, s) in iproduct!(0..ACTIONS, 0..STATES) {
            let row = |table, width| (0..width).map(|column| file.get(table, &[a, s, column])).join(" ");
            prop_assert_eq!(dense(model.transition(State::new(s), Action::new(a)), STATES), row('T', STATES));
            prop_assert_eq!(dense(model.emission(Action::new(a), State::new(s)), OBSERVATIONS), row('O', OBSERVATIONS));
            let term = |(next, o)| file.get('T', &[a, s, next]) * file.get('O', &[a, next, o]) * file.get('R', &[a, s, next, o]);
            folded.push(iproduct!(0..STATES, 0..OBSERVATIONS).map(term).sum::<Rational>());
        }
        prop_assert_eq!(rewards(&model), folded.iter().join(" "));
    }
}
