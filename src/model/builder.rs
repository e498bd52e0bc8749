//! Builds a model entry by entry.

use itertools::Itertools;

use super::{
    Action, Distribution, Index, Key, Model, Names, Observation, RowRule, Sense, SharedList, State, Tables, limits,
};
use crate::error::{Result, excerpt};
use crate::number::{Exact, Literal, Number, within_digits};

/// Builds a [`Model`]. Entries that are not set are zero, and setting one again replaces it.
///
/// Items are given by name, by position or as themselves, and numbers as any [`Number`]. The defaults are rewards, a
/// discount of 1 and a uniform start. Float noise, and rows that miss 1 through rounding, are repaired and recorded.
///
/// ```
/// let mut coin = evpo::ModelBuilder::new(["heads", "tails"], ["look"], ["saw-heads", "saw-tails"])?;
/// for (side, sight) in [("heads", "saw-heads"), ("tails", "saw-tails")] {
///     coin.transition(side, "look", side, 1)?.emission("look", side, sight, 1)?;
/// }
/// coin.reward("heads", "look", 0.85)?.start("heads", "1/3")?.start("tails", "2/3")?;
/// assert_eq!(coin.build()?.states().count(), 2);
/// # Ok::<(), evpo::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ModelBuilder {
    states: Names<State>,
    actions: Names<Action>,
    observations: Names<Observation>,
    transitions: Entries,
    emissions: Entries,
    rewards: Entries,
    transition_rewards: Entries,
    observation_rewards: Entries,
    start: Entries,
    discount: Literal,
    sense: Sense,
    strict: bool,
}

impl ModelBuilder {
    /// Starts a model with these names, in this order.
    pub fn new(
        states: impl IntoIterator<Item: Into<String>>,
        actions: impl IntoIterator<Item: Into<String>>,
        observations: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self> {
        fn names<I: Index>(names: impl IntoIterator<Item: Into<String>>) -> Result<Names<I>> {
            Names::new(names.into_iter().map_into().collect())
        }
        Self::with_names(names(states)?, names(actions)?, names(observations)?)
    }

    /// Starts a model whose states, actions and observations are named `0`, `1`, ….
    pub fn with_counts(states: usize, actions: usize, observations: usize) -> Result<Self> {
        Self::with_names(Names::numbered(states)?, Names::numbered(actions)?, Names::numbered(observations)?)
    }

    fn with_names(states: Names<State>, actions: Names<Action>, observations: Names<Observation>) -> Result<Self> {
        limits::check_rows(states.count(), actions.count())?;
        Ok(Self {
            states,
            actions,
            observations,
            transitions: Entries::default(),
            emissions: Entries::default(),
            rewards: Entries::default(),
            transition_rewards: Entries::default(),
            observation_rewards: Entries::default(),
            start: Entries::default(),
            discount: Literal::ONE,
            sense: Sense::Reward,
            strict: false,
        })
    }

    /// Sets T(`next` | `state`, `action`).
    pub fn transition(
        &mut self,
        state: impl Key<State>,
        action: impl Key<Action>,
        next: impl Key<State>,
        probability: impl Number,
    ) -> Result<&mut Self> {
        self.transitions.set(self.row(state, action)?, next.resolve(&self.states)?, probability)?;
        Ok(self)
    }

    /// Sets Z(`observation` | `action`, `reached`), where `reached` is the state after the action.
    pub fn emission(
        &mut self,
        action: impl Key<Action>,
        reached: impl Key<State>,
        observation: impl Key<Observation>,
        probability: impl Number,
    ) -> Result<&mut Self> {
        self.emissions.set(self.row(reached, action)?, observation.resolve(&self.observations)?, probability)?;
        Ok(self)
    }

    /// Sets the reward, or the cost, of taking `action` in `state`.
    pub fn reward(
        &mut self,
        state: impl Key<State>,
        action: impl Key<Action>,
        value: impl Number,
    ) -> Result<&mut Self> {
        self.rewards.set(self.row(state, action)?, State::new(0), value)?;
        Ok(self)
    }

    /// Sets a further reward for going from `state` to `next` by `action`. Its mean is added to R(state, action).
    pub fn transition_reward(
        &mut self,
        state: impl Key<State>,
        action: impl Key<Action>,
        next: impl Key<State>,
        value: impl Number,
    ) -> Result<&mut Self> {
        self.transition_rewards.set(self.row(state, action)?, next.resolve(&self.states)?, value)?;
        Ok(self)
    }

    /// Sets a further reward for seeing `observation` after any action. Its mean is added to every R(state, action).
    pub fn observation_reward(&mut self, observation: impl Key<Observation>, value: impl Number) -> Result<&mut Self> {
        self.observation_rewards.set(0, observation.resolve(&self.observations)?, value)?;
        Ok(self)
    }

    /// Sets the probability of starting in `state`.
    pub fn start(&mut self, state: impl Key<State>, probability: impl Number) -> Result<&mut Self> {
        self.start.set(0, state.resolve(&self.states)?, probability)?;
        Ok(self)
    }

    /// Sets the discount γ.
    pub fn discount(&mut self, discount: impl Number) -> Result<&mut Self> {
        self.discount = discount.literal()?;
        Ok(self)
    }

    /// Says whether the values are rewards or costs.
    pub fn sense(&mut self, sense: Sense) -> &mut Self {
        self.sense = sense;
        self
    }

    /// Takes numbers as written, and refuses rounded rows instead of repairing them.
    pub fn strict(&mut self, strict: bool) -> &mut Self {
        self.strict = strict;
        self
    }

    /// Checks every row, and makes the model.
    pub fn build(self) -> Result<Model> {
        let Self { states, actions, observations, sense, .. } = self;
        let rows = states.count() * actions.count();
        let mut rule = RowRule::new(self.strict);
        rule.reserve(states.count(), actions.count(), observations.count())?;
        let start = match self.start.into_rows().next() {
            Some(row) if !row.is_empty() => rule.apply(&row, || "the start belief".to_owned())?,
            _ => Distribution::uniform(states.iter()).expect("a model has a state"),
        };
        let subject = |table, at| row_subject(table, &states, &actions, at);
        let transitions = self.transitions.into_table::<State>(rows, &mut rule, |at| subject("transition", at))?;
        let emissions = self.emissions.into_table::<Observation>(rows, &mut rule, |at| subject("observation", at))?;
        let mut gains = SharedList::new();
        let preferences = self.observation_rewards.read_by(&mut rule).into_rows().next().unwrap_or_default();
        let on_arrival =
            (!preferences.is_empty()).then(|| emissions.iter().map(|row| mean(row, &preferences)).collect_vec());
        let rewards =
            self.rewards.read_by(&mut rule).into_rows().zip(self.transition_rewards.read_by(&mut rule).into_rows());
        for (at, (direct, by_next)) in rewards.take(rows).enumerate() {
            let mut value = direct.first().map_or(Exact::ZERO, |(_, value)| value.exact());
            if !by_next.is_empty() {
                value += mean(&transitions[at], &by_next);
            }
            if let Some(on_arrival) = &on_arrival {
                value += transitions[at].expectation(|next| &on_arrival[at - at % states.count() + next.position()]);
            }
            gains.push_shared(sense.gain(within_digits(value)?));
        }
        let visible = Vec::new();
        let tables = Tables { states, actions, observations, transitions, emissions, gains, sense, start, visible };
        Model::new(tables, rule).with_discount(self.discount)
    }

    fn row(&self, state: impl Key<State>, action: impl Key<Action>) -> Result<usize> {
        let (state, action) = (state.resolve(&self.states)?, action.resolve(&self.actions)?);
        Ok(action.position() * self.states.count() + state.position())
    }
}

/// What messages call the row `at` of the `table` of transitions or observations.
pub(crate) fn row_subject(table: &str, states: &Names<State>, actions: &Names<Action>, at: usize) -> String {
    let (action, state) = (Action::new(at / states.count()), State::new(at % states.count()));
    let (action, state) = (excerpt(actions.name(action)), excerpt(states.name(state)));
    format!("the {table} row for action `{action}` and state `{state}`")
}

/// The mean of sorted sparse `values` under `chances`.
fn mean<I: Index>(chances: &Distribution<I>, values: &[(u32, Literal)]) -> Exact {
    let term = |(item, weight): &(I, _)| {
        let found = values.binary_search_by_key(&item.position(), |(at, _)| *at as usize).ok()?;
        Some(values[found].1.exact() * weight)
    };
    chances.weights().iter().filter_map(term).fold(Exact::ZERO, |sum, term| sum + term) / chances.total()
}

/// Assignments to the cells of a table as (row, column, number), in the order made.
#[derive(Debug, Clone, Default)]
struct Entries {
    cells: Vec<(u32, u32, Literal)>,
    size: limits::Size,
}

impl Entries {
    fn set(&mut self, row: usize, column: impl Index, number: impl Number) -> Result<()> {
        let number = number.literal()?;
        self.size.add_literal(&number)?;
        self.cells.push((row as u32, column.position() as u32, number));
        Ok(())
    }

    /// The same cells, as numbers that are in no row of probabilities.
    fn read_by(mut self, rule: &mut RowRule) -> Self {
        self.cells.iter_mut().for_each(|(.., number)| *number = rule.number(number.clone()));
        self
    }

    /// The first `rows` as probabilities. `subject` names one by its position.
    fn into_table<I: Index>(
        self,
        rows: usize,
        rule: &mut RowRule,
        subject: impl Fn(usize) -> String,
    ) -> Result<SharedList<Distribution<I>>> {
        self.into_rows().take(rows).enumerate().map(|(at, row)| rule.apply(&row, || subject(at))).collect()
    }

    /// Row 0, row 1 and so on without end, each sorted, with the last assignment to each cell.
    fn into_rows(mut self) -> impl Iterator<Item = Vec<(u32, Literal)>> {
        self.cells.sort_by_key(|(row, column, _)| (*row, *column));
        let latest =
            |a: (u32, u32, Literal), b: (u32, u32, Literal)| if (a.0, a.1) == (b.0, b.1) { Ok(b) } else { Err((a, b)) };
        let mut cells = self.cells.into_iter().coalesce(latest).peekable();
        (0..).map(move |row| cells.peeking_take_while(|cell| cell.0 == row).map(|cell| (cell.1, cell.2)).collect())
    }
}
