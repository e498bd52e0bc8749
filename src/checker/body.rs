//! The lines that follow the header. Each one keeps the invariants of [`Stage`].

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::BufRead;

use dashu_int::IBig;
use dashu_ratio::{RBig, Relaxed};
use num_bigint::BigInt;
use num_rational::BigRational;

use super::Fault::{Malformed, Unproved};
use super::header::count_or_inf;
use super::section::{self, Roots, Setting, Side};
use super::stage::{Key, Plan, Scaled, Stage, after};
use super::support::Supports;
use super::term::{Evaluator, MAX_DEPTH};
use super::text::{self, Fields, Lines, count, position};
use super::vector::{find, mass, weights, width};
use super::{Claim, Model, Query, Result, Room};

struct Body<'m> {
    /// Whether the format's version has sections.
    has_sections: bool,
    model: &'m Scaled<'m>,
    costs: bool,
    query: &'m Query,
    evaluator: Evaluator<'m>,
    supports: Supports,
    roots: Roots,
    opened: HashSet<Key>,
    /// The opened stages that a later line can still reach.
    stages: HashMap<Key, Stage>,
    current: Key,
    /// By (position in the query's `blind`, action).
    claims: BTreeMap<(usize, usize), Claim>,
}

pub(super) fn check(
    lines: &mut Lines<impl BufRead>,
    version: u8,
    model: &Model,
    query: &Query,
    stopped: &dyn Fn() -> bool,
) -> Result<Vec<Claim>> {
    let (scaled, last) = Scaled::new(model, &mut lines.room)?;
    let setting = Setting::new(&scaled, query, stopped);
    let mut body = Body {
        has_sections: version >= 2,
        model: &scaled,
        costs: model.costs,
        query,
        evaluator: Evaluator::new(&scaled),
        supports: Supports::new(scaled.states),
        roots: Roots::default(),
        opened: HashSet::from([last.key]),
        current: last.key,
        stages: HashMap::from([(last.key, last)]),
        claims: BTreeMap::new(),
    };
    loop {
        match lines.keyword()? {
            Some("end") | None => break,
            Some("support") => lines.one("support", |line, room| body.supports.add(line, room)),
            Some("stage") => lines.one("stage", |line, room| body.stage(line, room)),
            Some("upper" | "lower") if !body.has_sections => Err(Malformed.because("a section needs version 2")),
            Some("upper" | "lower") if body.current.0 > 0 => Err(Malformed.because("a section cannot follow a stage")),
            Some("upper") => section::upper(lines, setting, &mut body.supports, &mut body.roots),
            Some("lower") => section::lower(lines, setting, &mut body.supports, &mut body.roots),
            Some("claim") if body.has_sections || body.current.0 > 0 => {
                lines.one("claim", |line, room| body.claim(line, room))
            }
            _ if body.current.0 == 0 => Err(Malformed.because("expected `support` or `stage`")),
            Some("tighten") => lines.one("tighten", |line, room| body.tighten(line, *room)),
            Some("plan") => lines.one("plan", |line, room| body.plan(line, room)),
            Some("lemma") => lines.one("lemma", |line, room| body.lemma(line, room)),
            Some(_) => Err(Malformed.because("the line starts with no known word")),
        }?;
    }
    lines.one("end", |_, _| Ok(()))?;
    let complete = body.claims.len() == query.blind.len().saturating_mul(model.actions.len());
    Unproved.unless(complete, "every k needs a claim for every action")?;
    Malformed.unless(lines.keyword()?.is_none(), "text follows `end`")?;
    Ok(body.claims.into_values().collect())
}

/// The stage `key`, and those after it that a term can reach.
fn chain(stages: &HashMap<Key, Stage>, key: Key) -> Vec<&Stage> {
    (0..=MAX_DEPTH).map_while(|steps| stages.get(&after(key, steps)?)).collect()
}

fn public(number: RBig) -> BigRational {
    let convert = |whole: IBig| BigInt::from_signed_bytes_le(&whole.to_le_bytes());
    let (numerator, denominator) = number.into_parts();
    BigRational::new_raw(convert(numerator), convert(denominator.into()))
}

impl Body<'_> {
    fn current(&mut self) -> &mut Stage {
        self.stages.get_mut(&self.current).expect("the current stage is kept")
    }

    /// The stage of the claims about Q^k.
    fn root(&self, k: Option<usize>) -> Key {
        (self.query.horizon, k.unwrap_or(usize::MAX).min(self.query.horizon))
    }

    /// The stages with `n` rewards to go that the claims pass through.
    fn passed(&self, n: usize) -> impl Iterator<Item = Key> {
        self.query.blind.iter().filter_map(move |k| after(self.root(*k), self.query.horizon.checked_sub(n)?))
    }

    fn stage(&mut self, line: &mut Fields, room: &mut Room) -> Result<()> {
        let key = (count(line.next()?)?, count(line.next()?)?);
        Unproved.unless(!self.query.is_infinite, "an infinite horizon has no stages")?;
        Unproved.unless(self.passed(key.0).any(|passed| passed == key), "no claim passes through this stage")?;
        Unproved.unless(self.opened.insert(key), "the stage is already open")?;
        let next = after(key, 1).and_then(|next| self.stages.get(&next));
        let mut stage = self.model.stage(key, next.ok_or_else(|| Unproved.because("the stage after is not open"))?);
        let (states, actions) = (self.model.states, self.model.gains.len());
        stage.paid = room.spend(states * actions + 1, stage.width)?;
        room.spend(1, size_of::<Stage>())?;
        self.stages.insert(key, stage);
        self.current = key;

        let chain = chain(&self.stages, key);
        let mut entry =
            |state, action| self.evaluator.bound("[]", &chain, &vec![(state, IBig::ONE)], Some(action), *room);
        let table = (0..actions).map(|action| (0..states).map(|state| entry(state, action)).collect());
        self.current().table = table.collect::<Result<_>>()?;

        // Forget a stage once it is out of reach on the way to every claim.
        if let Some(far) = after(key, MAX_DEPTH + 1)
            && self.passed(key.0).all(|other| after(other, MAX_DEPTH + 1) != Some(far) || self.opened.contains(&other))
        {
            room.0 += self.stages.remove(&far).map_or(0, |stage| stage.paid);
        }
        Ok(())
    }

    fn tighten(&mut self, line: &mut Fields, room: Room) -> Result<()> {
        let state = position(line.next()?, self.model.states, "state")?;
        let action = position(line.next()?, self.model.gains.len(), "action")?;
        let (chain, certain) = (chain(&self.stages, self.current), vec![(state, IBig::ONE)]);
        let bound = self.evaluator.bound(line.next()?, &chain, &certain, Some(action), room)?;
        let entry = &mut self.current().table[action][state];
        *entry = bound.min(entry.clone());
        Ok(())
    }

    fn plan(&mut self, line: &mut Fields, room: &mut Room) -> Result<()> {
        let support = self.supports.named(line.next()?)?;
        let action = position(line.next()?, self.model.gains.len(), "action")?;
        let chain = chain(&self.stages, self.current);
        let (stage, plans) = (chain[0], &chain[1].plans);
        let paid = room.spend(support.len() + 1, stage.width)?;
        let next = line.list(&mut Room(room.0), |field| Ok(&plans[position(field, plans.len(), "plan")?]))?;
        let plan = self.model.plan(stage, support, action, &next, &mut self.evaluator.by_state)?;
        self.current().plans.push(plan);
        self.current().paid += paid;
        Ok(())
    }

    fn lemma(&mut self, line: &mut Fields, room: &mut Room) -> Result<()> {
        let before = room.0;
        let (vector, term) = line.rest()?.rsplit_once(' ').ok_or_else(|| Malformed.because("a lemma needs a term"))?;
        let vector = text::weights(vector, self.model.states, "state", room)?;
        let chain = chain(&self.stages, self.current);
        room.spend(1, chain[0].width + width(weights(&vector)))?;
        let bound = self.evaluator.bound(term, &chain, &vector, None, *room)?;
        self.current().lemmas.push((vector, bound));
        self.current().paid += before - room.0;
        Ok(())
    }

    fn claim(&mut self, line: &mut Fields, room: &mut Room) -> Result<()> {
        let k = count_or_inf(line.next()?)?;
        let listed = self.query.blind.iter().position(|other| *other == k);
        let listed = listed.ok_or_else(|| Unproved.because("the claim's k is not in `blind`"))?;
        let action = position(line.next()?, self.model.gains.len(), "action")?;
        let (lower, upper) = (line.next()?, line.next()?);
        room.spend(4, lower.len() + upper.len())?;
        let (lower, upper) = (text::fraction(lower)?, text::fraction(upper)?);

        let achieved = self.proved(Side::Lower, line.next()?, k, action, *room)?;
        let bound = self.proved(Side::Upper, line.next()?, k, action, *room)?;
        let (least, most) = if self.costs { (-bound, -achieved) } else { (achieved, bound) };
        Unproved.unless(*lower.as_relaxed() <= least, "the claim's lower bound is above what is proved")?;
        Unproved.unless(*upper.as_relaxed() >= most, "the claim's upper bound is below what is proved")?;
        let claim = Claim { blind: k, action, lower: public(lower), upper: public(upper) };
        Unproved.unless(self.claims.insert((listed, action), claim).is_none(), "the claim is made twice")
    }

    /// The bound on a claim's gain that `field` gives: its plan, its term or `-`.
    fn proved(&mut self, side: Side, field: &str, k: Option<usize>, action: usize, room: Room) -> Result<Relaxed> {
        if field == "-" {
            Malformed.unless(self.has_sections, "`-` in a claim needs version 2")?;
            return Ok(self.roots.best(side, self.query.level(k), action)?.clone().relax());
        }
        Unproved.unless(self.current == self.root(k), "the claim is at the wrong stage")?;
        let (chain, belief) = (chain(&self.stages, self.current), &self.query.belief);
        let bound = if side == Side::Upper {
            self.evaluator.bound(field, &chain, belief, Some(action), room)?
        } else {
            let Plan { action: first, values } = &chain[0].plans[position(field, chain[0].plans.len(), "plan")?];
            Unproved.unless(*first == action, "the claim's plan begins with another action")?;
            let terms = belief.iter().map(|(state, weight)| Some(weight * find(values, *state)?));
            let achieved = terms.sum::<Option<IBig>>();
            achieved.ok_or_else(|| Unproved.because("the claim's plan is not defined on the whole belief"))?
        };
        Ok(Relaxed::from_parts_signed(bound, mass(belief) * &chain[0].scale * &self.model.denominator))
    }
}
