//! Evaluates terms, which are upper bounds, as it parses them.

use dashu_base::DivEuclid;
use dashu_int::IBig;

use super::Fault::{Malformed, Unproved};
use super::stage::{Scaled, Stage};
use super::text::{position, positive};
use super::vector::{Groups, Sum, Vector, find, weights, width};
use super::{Result, Room};

/// How deep `[` may nest.
pub(super) const MAX_DEPTH: usize = 64;

/// A stage, then the stage after it, and so on as far as a term can reach.
type Chain<'a> = &'a [&'a Stage];

/// A vector p and a bound u ≥ V(p).
type Bounded = (Vector, IBig);

pub(super) struct Evaluator<'m> {
    model: &'m Scaled<'m>,
    sum: Sum,
    pub by_state: Groups<Sum>,
    by_observation: Groups<Vector>,
}

impl<'m> Evaluator<'m> {
    pub fn new(model: &'m Scaled) -> Self {
        let (by_state, by_observation) = (Groups::new(model.states), Groups::new(model.observations));
        Self { model, sum: Sum::default(), by_state, by_observation }
    }

    /// The bound on Q(belief, action), or without an action on V(belief), that the whole of `term` gives.
    pub fn bound(
        &mut self,
        mut term: &str,
        chain: Chain,
        belief: &Vector,
        action: Option<usize>,
        room: Room,
    ) -> Result<IBig> {
        let bound = match action {
            Some(action) => self.action(&mut term, chain, belief, action, room)?,
            None => self.value(&mut term, chain, belief, &[], room)?,
        };
        Malformed.unless(term.is_empty(), "text follows the term").map(|()| bound)
    }

    /// An action term.
    fn action(
        &mut self,
        text: &mut &str,
        chain: Chain,
        belief: &Vector,
        action: usize,
        mut room: Room,
    ) -> Result<IBig> {
        if eat(text, '.') {
            return Ok(self.sum.dot(belief, &chain[0].table[action]));
        }
        Malformed.unless(eat(text, '['), "expected an action term")?;
        Malformed.unless(chain.len() > 1, "brackets `[` nest more than 64 deep")?;
        let mut earlier = Vec::new();
        for outcome in self.outcomes(chain[0], belief, action, &mut room)? {
            let bound = if text.starts_with(']') {
                self.greatest(chain[1], &outcome)
            } else {
                self.value(text, &chain[1..], &outcome, &earlier, room)?
            };
            earlier.push((outcome, bound));
        }
        Unproved.unless(eat(text, ']'), "expected `]`: a term has more parts than its action has outcomes")?;
        let gain = self.sum.dot(belief, &self.model.gains[action]);
        Ok(self.model.bellman(chain[0], &gain, earlier.iter().map(|(_, bound)| bound).sum()))
    }

    /// A value term. `earlier` has the earlier outcomes in the same `[…]`.
    fn value(
        &mut self,
        text: &mut &str,
        chain: Chain,
        belief: &Vector,
        earlier: &[Bounded],
        room: Room,
    ) -> Result<IBig> {
        let stage = chain[0];
        if eat(text, '.') {
            Ok(self.greatest(stage, belief))
        } else if eat(text, '(') {
            Unproved.unless(stage.key.0 > 0, "no action is taken at the stage (0, 0)")?;
            let mut best = None;
            for action in 0..stage.table.len() {
                let term = if text.starts_with(')') { &mut "." } else { &mut *text };
                best = best.max(Some(self.action(term, chain, belief, action, room)?));
            }
            Unproved.unless(eat(text, ')'), "expected `)`: a term has more parts than there are actions")?;
            Ok(best.expect("a model has an action"))
        } else if eat(text, '^') {
            let (vector, bound) = &earlier[position(until(text, ';')?, earlier.len(), "earlier outcome")?];
            self.cover(stage, belief, vector, bound, room)
        } else if eat(text, '{') {
            let mut bound = IBig::ZERO;
            for part in until(text, '}')?.split(',') {
                let (lemma, multiplier) = part.split_once('*').unwrap_or((part, "1"));
                let (vector, its_bound) = &stage.lemmas[position(lemma, stage.lemmas.len(), "lemma")?];
                Room(room.0).spend(self.model.states, multiplier.len() + width(weights(vector)))?;
                let multiplier = positive(multiplier)?;
                vector.iter().for_each(|(state, weight)| self.by_state.at(*state).add(weight, &multiplier));
                bound += its_bound * multiplier;
            }
            let vector = self.by_state.totals();
            self.cover(stage, belief, &vector, &bound, room)
        } else {
            Err(Malformed.because("expected a value term"))
        }
    }

    /// The value term `.`.
    fn greatest(&mut self, stage: &Stage, belief: &Vector) -> IBig {
        stage.table.iter().map(|values| self.sum.dot(belief, values)).max().expect("a table has a vector")
    }

    /// V(b) ≤ t·V(m) + V(b − t·m), where `bound` ≥ V(m), and t = `above` / `below` is the least b(s) / m(s).
    fn cover(&mut self, stage: &Stage, b: &Vector, m: &Vector, bound: &IBig, mut room: Room) -> Result<IBig> {
        let zero = IBig::ZERO;
        room.spend(b.len(), width(weights(b)) + width(weights(m)))?;
        let ratios = m.iter().map(|(state, weight)| (find(b, *state).unwrap_or(&zero), weight));
        let (above, below) = ratios.min_by(|x, y| (x.0 * y.1).cmp(&(y.0 * x.1))).expect("a vector has weight");
        let left = b.iter().map(|(state, weight)| (*state, below * weight - above * find(m, *state).unwrap_or(&zero)));
        let rest = self.greatest(stage, &left.collect());
        // V(b) is a whole number of this stage's units, so the bound may be rounded down.
        Ok((above * bound + rest).div_euclid(below))
    }

    /// The beliefs that can follow `action`, each with its probability as its mass.
    fn outcomes(&mut self, stage: &Stage, belief: &Vector, action: usize, room: &mut Room) -> Result<Vec<Vector>> {
        let bytes = width(weights(belief)) + stage.width;
        let predicted = self.model.predict(belief, action, &mut self.by_state, bytes, room)?;
        if stage.key.1 > 0 {
            return Ok(vec![predicted]);
        }
        for (reached, weight) in predicted {
            let (factor, row) = self.model.emissions.row(action, reached);
            room.spend(2 * row.len(), bytes)?;
            let weight = weight * factor;
            row.iter().for_each(|(seen, chance)| self.by_observation.at(*seen).push((reached, &weight * chance)));
        }
        Ok(self.by_observation.drain().map(|(_, outcome)| outcome).collect())
    }
}

/// Skips `symbol` if it comes next.
fn eat(text: &mut &str, symbol: char) -> bool {
    text.strip_prefix(symbol).map(|rest| *text = rest).is_some()
}

/// Skips past `end`, and gives what came before it.
fn until<'t>(text: &mut &'t str, end: char) -> Result<&'t str> {
    let before;
    (before, *text) = text.split_once(end).ok_or_else(|| Malformed.because(format!("expected `{end}`")))?;
    Ok(before)
}
