//! The `T`, `O` and `R` statements of a `.pomdp` file.

use itertools::iproduct;

use super::lexer::{Lexer, TableName};
use super::preamble::Preamble;
use crate::error::{Error, Result};
use crate::formats::layers::{Axis, ChanceLayers, Ledger, RewardLayers, Role, fold_rewards};
use crate::model::{
    Action, Belief, Distribution, Index, Names, Observation, Row, RowRule, Sense, SharedList, State, Tables, limits,
    row_subject,
};
use crate::number::Literal;

/// The tables as read so far.
pub(super) struct Statements {
    states: Names<State>,
    actions: Names<Action>,
    observations: Names<Observation>,
    /// Whether the file declares no observations, so that the state reached is what is seen.
    is_mdp: bool,
    transitions: ChanceLayers<State>,
    emissions: ChanceLayers<Observation>,
    rewards: RewardLayers,
    /// The start that `reset` copied, once one has.
    pub reset: Option<Belief>,
    ledger: Ledger,
}

impl Statements {
    /// Takes the names out of `preamble`.
    pub fn new(preamble: &mut Preamble, mut rule: RowRule) -> Result<Self> {
        let missing = |list| Error::new(format!("`{list}:` is missing")).with_help("give it before the first table");
        let states = preamble.states.take().ok_or_else(|| missing("states"))?;
        let actions = preamble.actions.take().ok_or_else(|| missing("actions"))?;
        limits::check_rows(states.count(), actions.count())?;
        let is_mdp = preamble.observations.is_none();
        let state_names = || Names::new(states.names().map(String::from).collect());
        let observations = preamble.observations.take().map_or_else(state_names, Ok)?;
        rule.reserve(states.count(), actions.count(), observations.count())?;
        let axes = [
            Axis::whole(Role::Action, actions.count()),
            Axis::whole(Role::State, states.count()),
            Axis::whole(Role::Next, states.count()),
            Axis::whole(Role::Observation, observations.count()),
        ];
        Ok(Self {
            transitions: ChanceLayers::new(axes[..2].into(), states.count())?,
            emissions: ChanceLayers::new(axes[..2].into(), observations.count())?,
            rewards: RewardLayers::new(axes.into())?,
            states,
            actions,
            observations,
            is_mdp,
            reset: None,
            ledger: Ledger::new(rule),
        })
    }

    /// Reads one statement, from just after its keyword.
    pub fn read(&mut self, table: TableName, lexer: &mut Lexer, preamble: &Preamble) -> Result<()> {
        let place = lexer.place();
        let action = lexer.index(&self.actions)?;
        let state = if lexer.take(b':') { Some(lexer.index(&self.states)?) } else { None };
        let head = Head { action, state, place, states: self.states.count() };
        match table {
            TableName::Transitions if lexer.take_word("reset") => self.read_reset(&head, preamble),
            TableName::Transitions => head.read_chances(lexer, &self.states, &mut self.transitions, &mut self.ledger),
            TableName::Observations if self.is_mdp => Err(Error::new("`O` is used, but no observations are declared")
                .with_help("add `observations:` before the first table")),
            TableName::Observations => {
                head.read_chances(lexer, &self.observations, &mut self.emissions, &mut self.ledger)
            }
            TableName::Rewards => self.read_rewards(&head, lexer),
        }
    }

    fn read_reset(&mut self, head: &Head, preamble: &Preamble) -> Result<()> {
        let start = self.reset.take().map_or_else(|| self.start(preamble), Ok)?;
        let row: Vec<_> = start.masses().map(|(state, mass)| (state.position() as u32, mass.into())).collect();
        self.reset = Some(start);
        self.transitions.set_row(&[head.action, head.state.flatten()], &row, head.place, &mut self.ledger)
    }

    fn start(&mut self, preamble: &Preamble) -> Result<Belief> {
        let given = preamble.start(&self.states, &mut self.ledger.rule)?;
        Ok(given.or_else(|| Belief::uniform(self.states.iter())).expect("a model has a state"))
    }

    fn read_rewards(&mut self, head: &Head, lexer: &mut Lexer) -> Result<()> {
        let mut pattern = [head.action, head.state.flatten(), None, None];
        let mut given = 1 + usize::from(head.state.is_some());
        if given == 2 && lexer.take(b':') {
            (pattern[2], given) = (lexer.index(&self.states)?, 3);
            // In an MDP, a lone number after a third colon is the value.
            if !(self.is_mdp && lexer.at_last_word()) && lexer.take(b':') {
                (pattern[3], given) = (lexer.index(&self.observations)?, 4);
            }
        }
        let (states, observations) = (self.states.count(), self.observations.count());
        // The numbers run along the last axis, and in a matrix down the one before it.
        let (last, width) = if self.is_mdp { (2, states) } else { (3, observations) };
        let height = match last + 1 - given.min(last + 1) {
            0 => return self.rewards.set(&pattern, lexer.value()?, &mut self.ledger),
            1 => None,
            2 => Some(states),
            _ => return Err(lexer.expected("a colon and a state after the action of `R`")),
        };
        self.rewards.set(&pattern, Literal::ZERO, &mut self.ledger)?;
        read_rows(lexer, height, width, |at, row, _| {
            pattern[last - 1] = at.or(pattern[last - 1]);
            row.iter().try_for_each(|(column, number)| {
                pattern[last] = Some(*column);
                self.rewards.set(&pattern, number.clone(), &mut self.ledger)
            })
        })
    }

    /// Checks every row and folds the rewards.
    pub fn finish(mut self, preamble: &Preamble, lexer: &Lexer) -> Result<(Tables, RowRule)> {
        let start = self.reset.take().map_or_else(|| self.start(preamble), Ok)?;
        let Self { states, actions, observations, mut ledger, .. } = self;
        let transitions = resolve("transition", self.transitions, &states, &actions, lexer, &mut ledger)?;
        let emissions = if self.is_mdp {
            ledger.built.add(transitions.len())?;
            let slots = iproduct!(actions.iter(), 0..states.count() as u32).map(|(_, state)| state);
            SharedList::from_slots(observations.iter().map(Distribution::certain).collect(), slots.collect())
        } else {
            resolve("observation", self.emissions, &states, &actions, lexer, &mut ledger)?
        };
        let (sense, gains, visible) = (preamble.sense.unwrap_or(Sense::Reward), SharedList::new(), Vec::new());
        let mut tables = Tables { states, actions, observations, transitions, emissions, gains, sense, start, visible };
        fold_rewards(&[self.rewards], &mut tables, &mut ledger)?;
        Ok((tables, ledger.rule))
    }
}

/// The start of a statement.
struct Head {
    action: Option<u32>,
    /// `None` before a matrix, and `Some(None)` for `*`.
    state: Option<Option<u32>>,
    place: usize,
    /// The rows in a matrix.
    states: usize,
}

impl Head {
    /// Reads the rest of a `T` or `O` statement.
    fn read_chances<I: Index>(
        &self,
        lexer: &mut Lexer,
        columns: &Names<I>,
        layers: &mut ChanceLayers<I>,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let (pattern, width) = ([self.action, self.state.flatten()], columns.count());
        if self.state.is_some() && lexer.take(b':') {
            return layers.set(&pattern, lexer.index(columns)?, lexer.value()?, self.place, ledger);
        }
        if lexer.take_word("uniform") {
            return layers.set(&pattern, None, Literal::share(width), self.place, ledger);
        }
        if lexer.take_word("identity") {
            if width != self.states {
                return Err(Error::new("`identity` needs as many observations as states"));
            }
            return layers.set_identity(&pattern, Axis::whole(Role::State, width), self.place, ledger);
        }
        let height = self.state.is_none().then_some(self.states);
        read_rows(lexer, height, width, |at, row, place| {
            layers.set_row(&[self.action, at.or(pattern[1])], row, place, ledger)
        })
    }
}

/// Reads a matrix of `height` rows, or one row. `keep` gets each row's position in a matrix, non-zero cells and place.
fn read_rows(
    lexer: &mut Lexer,
    height: Option<usize>,
    width: usize,
    mut keep: impl FnMut(Option<u32>, &Row, usize) -> Result<()>,
) -> Result<()> {
    let (mut row, mut size) = (Vec::new(), limits::Size::default());
    for at in 0..height.unwrap_or(1) {
        let place = lexer.place();
        row.clear();
        for column in 0..width {
            let Some(number) = lexer.number()? else {
                let wanted = height.map_or_else(|| width.to_string(), |height| format!("{height} × {width}"));
                return Err(Error::new(format!("expected {wanted} numbers, found {}", at * width + column)));
            };
            if !number.is_zero() {
                size.add_length(&number)?;
                row.push((column as u32, number));
            }
        }
        keep(height.map(|_| at as u32), &row, place)?;
    }
    Ok(())
}

fn resolve<I: Index>(
    name: &str,
    mut layers: ChanceLayers<I>,
    states: &Names<State>,
    actions: &Names<Action>,
    lexer: &Lexer,
    ledger: &mut Ledger,
) -> Result<SharedList<Distribution<I>>> {
    let mut slots = Vec::with_capacity(states.count() * actions.count());
    for (action, state) in iproduct!(0..actions.count() as u32, 0..states.count() as u32) {
        let subject = || row_subject(name, states, actions, slots.len());
        let slot = layers.resolve([action, state, 0, 0], ledger, subject, |place| lexer.line(place))?;
        ledger.built.add_row(layers.row(slot)).map_err(|error| error.at_line(lexer.line(layers.last_place())))?;
        slots.push(slot);
    }
    Ok(layers.into_table(slots))
}
