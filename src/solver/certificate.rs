//! Writes the steps that the kernel recorded as a certificate, in the format of docs/certificates.md.
//!
//! Only what the claims depend on is written. A lemma that is used only where it was made is written in that place.

use core::fmt::NumBuffer;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::query::Blind;
use super::search::LEMMA_INTERVAL;
use super::store::Store;
use crate::budget::Meter;
use crate::model::{Belief, Distribution, Index};
use crate::number::float::{in_proportion, scaled_ratio};
use crate::number::{Exact, Value};
use crate::policy::{PlanId, StageKey, after};
use crate::proof::{Multiplier, Piece, Point, Reference, Term};

/// One reported value, in the model's own sense.
pub struct Claim<'a> {
    pub blind: Blind,
    pub stage: StageKey,
    pub action: usize,
    pub value: Value,
    /// `None` when a limit came before any search. The claim then holds for any plan and for the checker's own table.
    pub reasons: Option<&'a (PlanId, Term)>,
}

/// What one stage of the certificate holds.
#[derive(Default)]
struct Contents {
    plans: Vec<PlanId>,
    lemmas: Vec<usize>,
}

struct Writer<'a> {
    out: BufWriter<&'a mut dyn Write>,
    store: &'a Store<'a>,
    /// The number that each written lemma has in its stage, and the sum of its weights.
    lemmas: Vec<Option<(usize, UBig)>>,
    /// The text of each belief that comes at many stages, as those of a graph do.
    repeated: HashMap<*const Belief, String>,
    plans: HashMap<(StageKey, PlanId), usize>,
    supports: HashMap<u32, usize>,
}

pub fn write(
    out: &mut dyn Write,
    store: &Store<'_>,
    (belief, horizon): (&Belief, usize),
    claims: &[Claim<'_>],
    meter: &mut Meter<'_>,
) -> io::Result<()> {
    let (lemmas, (repeated, plans, supports)) = (vec![None; store.kernel.recorder.lemmas.count()], Default::default());
    let mut writer = Writer { out: BufWriter::with_capacity(1 << 16, out), store, lemmas, repeated, plans, supports };
    writer.header(belief, horizon, claims)?;
    let (everywhere, plans, mut any_later) = (store.full_support(meter), &store.kernel.plans, None);
    let mut reasons_of = |claim: &Claim<'_>| {
        let mut add =
            |next: Option<PlanId>, steps, action| plans.add((steps, steps), everywhere, action, next.as_slice(), meter);
        claim.reasons.cloned().unwrap_or_else(|| {
            any_later = any_later.or_else(|| (0..horizon).fold(None, |next, steps| Some(add(next, steps, 0))));
            (add(any_later, horizon, claim.action), Term::TABLE)
        })
    };
    let claims = claims.iter().map(|claim| (claim, reasons_of(claim))).collect_vec();
    for (stage, contents) in writer.gather(&claims) {
        writer.stage(stage, contents, meter)?;
        for (Claim { blind, action, value, .. }, (plan, term)) in
            claims.iter().filter(|(claim, _)| claim.stage == stage)
        {
            let plan = writer.plans[&(stage, *plan)];
            write!(writer.out, "claim {blind} {action} {} {} {plan} ", value.lower, value.upper)?;
            writer.term_line(term)?;
        }
    }
    writeln!(writer.out, "end")?;
    writer.out.flush()
}

fn weights<I: Index>(row: &Distribution<I>) -> impl std::fmt::Display {
    row.weights().iter().format_with(" ", |(item, weight), show| show(&format_args!("{}:{weight}", item.position())))
}

impl<'a> Writer<'a> {
    fn header(&mut self, belief: &Belief, horizon: usize, claims: &[Claim<'_>]) -> io::Result<()> {
        let (out, model) = (&mut self.out, self.store.kernel.model);
        writeln!(out, "evpo-certificate 1\nsense {}\ndiscount {}", model.sense().name(), model.exact_discount())?;
        let states = model.states().names().map(|name| ("state", name));
        let actions = model.actions().names().map(|name| ("action", name));
        for (kind, name) in states.chain(actions).chain(model.observations().names().map(|name| ("observation", name)))
        {
            writeln!(out, "{kind} {}", serde_json::to_string(name)?)?;
        }
        model
            .pairs()
            .try_for_each(|(state, action)| writeln!(out, "T {}", weights(model.transition(state, action))))?;
        model.pairs().try_for_each(|(state, action)| writeln!(out, "Z {}", weights(model.emission(action, state))))?;
        let own_sense = |gain: &Exact| model.sense().gain(gain.clone());
        for action in model.actions().iter() {
            writeln!(out, "R {}", model.states().iter().map(|state| own_sense(model.gain(state, action))).format(" "))?;
        }
        for gains in model.terminal_gains() {
            writeln!(out, "terminal {}", gains.iter().map(own_sense).format(" "))?;
        }
        writeln!(out, "start {}\nbelief {}\nhorizon {horizon}", weights(model.start()), weights(belief))?;
        writeln!(out, "blind {}", claims.iter().map(|claim| claim.blind).unique().format(" "))
    }

    /// Every stage that the claims reach, with the plans and lemmas that they need there.
    fn gather(&self, claims: &[(&Claim<'_>, (PlanId, Term))]) -> BTreeMap<StageKey, Contents> {
        let (kernel, mut stages) = (&self.store.kernel, BTreeMap::new());
        for (claim, _) in claims {
            let mut stage = claim.stage;
            while stage.0 > 0 && stages.insert(stage, Contents::default()).is_none() {
                stage = after(stage);
            }
        }
        let (mut plans, mut seen) =
            (claims.iter().map(|(claim, (plan, _))| (claim.stage, *plan)).collect_vec(), HashSet::new());
        while let Some((stage, plan)) = plans.pop() {
            if let Some(contents) = stages.get_mut(&stage).filter(|_| seen.insert((stage, plan))) {
                contents.plans.push(plan);
                plans.extend(kernel.plans.get(plan).successors.iter().map(|next| (after(stage), *next)));
            }
        }

        let tightened = stages.keys().flat_map(|stage| self.tightened(*stage)).map(|(_, term)| term);
        let mut terms = claims.iter().map(|(_, (_, term))| term).chain(tightened).collect_vec();
        // For each lemma that is reached, whether it needs a line of its own.
        let mut is_listed = vec![None; kernel.recorder.lemmas.count()];
        while let Some(term) = terms.pop() {
            let mut visit = |index: u32, is_own: bool| {
                if is_listed[index as usize].replace(true).is_none() {
                    let lemma = &kernel.recorder.lemmas[index as usize];
                    is_listed[index as usize] = Some(!is_own || lemma.stage.0.is_multiple_of(LEMMA_INTERVAL));
                    terms.push(&lemma.term);
                }
            };
            for piece in term.pieces() {
                match piece {
                    Piece::Text(_) => (),
                    Piece::Reference(Reference::Own(index)) => visit(index, true),
                    Piece::Reference(Reference::Like(index)) => visit(index, false),
                    Piece::Reference(Reference::Cover(cover)) => {
                        kernel.recorder.covers[cover as usize].iter().for_each(|(index, _)| visit(*index, false))
                    }
                }
            }
        }
        let listed = is_listed.into_iter().positions(|is_listed| is_listed == Some(true));
        for (stage, lemmas) in &listed.chunk_by(|index| kernel.recorder.lemmas[*index].stage) {
            stages.entry(stage).or_default().lemmas.extend(lemmas);
        }
        stages
    }

    fn tightened(&self, stage: StageKey) -> impl Iterator<Item = (&'a (usize, usize), &'a Term)> + use<'a> {
        let kernel = &self.store.kernel;
        kernel.positions.get(&stage).into_iter().flat_map(|position| &kernel.stages[*position].tightened)
    }

    fn stage(&mut self, stage: StageKey, contents: Contents, meter: &mut Meter<'_>) -> io::Result<()> {
        writeln!(self.out, "stage {} {}", stage.0, stage.1)?;
        for ((state, action), term) in self.tightened(stage) {
            write!(self.out, "tighten {state} {action} ")?;
            self.term_line(term)?;
        }
        for (number, plan) in contents.plans.into_iter().enumerate() {
            self.plan(stage, plan, meter)?;
            self.plans.insert((stage, plan), number);
        }

        for (number, index) in contents.lemmas.into_iter().enumerate() {
            let lemma = &self.store.kernel.recorder.lemmas[index];
            let total = match &lemma.point {
                Point::Exact(belief) if Arc::strong_count(belief) > LEMMA_INTERVAL => {
                    let text = self
                        .repeated
                        .entry(Arc::as_ptr(belief))
                        .or_insert_with(|| format!("lemma {} ", weights(belief)));
                    self.out.write_all(text.as_bytes()).map(|()| belief.total().clone())?
                }
                Point::Exact(belief) => {
                    write!(self.out, "lemma {} ", weights(belief)).map(|()| belief.total().clone())?
                }
                Point::Rounded(states, floats) => {
                    let wholes = in_proportion(floats.iter().map(|float| (*float, 0)));
                    let pairs =
                        states.iter().zip(&wholes).format_with(" ", |(s, w), show| show(&format_args!("{s}:{w}")));
                    write!(self.out, "lemma {pairs} ").map(|()| wholes.iter().sum())?
                }
            };
            self.term_line(&lemma.term)?;
            self.lemmas[index] = Some((number, total));
        }
        Ok(())
    }

    fn plan(&mut self, stage: StageKey, id: PlanId, meter: &mut Meter<'_>) -> io::Result<()> {
        let (plans, plan) = (&self.store.kernel.plans, self.store.kernel.plans.get(id));
        // At the end, a plan's number is that of its terminal vector.
        let number =
            |next: &PlanId| if stage.0 == 1 { plans.get(*next).action } else { self.plans[&(after(stage), *next)] };
        let mut successors = plan.successors.iter().map(number).collect_vec();
        if successors.len() > 1 {
            let outcome_of = plans.dynamics.outcomes(plan.support, plan.action, true, meter).2;
            successors = outcome_of.iter().map(|outcome| successors[*outcome as usize]).collect();
        }
        let count = self.supports.len();
        let support = *self.supports.entry(plan.support).or_insert(count);
        if support == count {
            writeln!(self.out, "support {}", plans.dynamics.states(plan.support).iter().format(" "))?;
        }
        writeln!(self.out, "plan {support} {} {}", plan.action, successors.iter().format(" "))
    }

    fn term_line(&mut self, term: &Term) -> io::Result<()> {
        self.term(term)?;
        self.out.write_all(b"\n")
    }

    fn term(&mut self, term: &Term) -> io::Result<()> {
        term.pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => self.out.write_all(text),
            Piece::Reference(Reference::Own(index) | Reference::Like(index)) => match &self.lemmas[index as usize] {
                Some((number, _)) => ["{", number.format_into(&mut NumBuffer::new()), "}"]
                    .iter()
                    .try_for_each(|text| self.out.write_all(text.as_bytes())),
                None => self.term(&self.store.kernel.recorder.lemmas[index as usize].term),
            },
            Piece::Reference(Reference::Cover(cover)) => self.cover(&self.store.kernel.recorder.covers[cover as usize]),
        })
    }

    fn cover(&mut self, parts: &[(u32, Multiplier)]) -> io::Result<()> {
        let written = |index: &u32| self.lemmas[*index as usize].as_ref().expect("a cover comes after its lemmas");
        // A share is of a point that sums to 1, so it is divided by the sum of the weights as written.
        let shares = parts.iter().filter_map(|(index, multiplier)| {
            let (Multiplier::Share(share), total) = (multiplier, &written(index).1) else { return None };
            let bits = total.bit_len() as isize;
            Some((share / scaled_ratio(total, &UBig::ONE, bits), -bits))
        });
        let wholes = parts.iter().filter_map(|(_, multiplier)| multiplier.whole());
        let divisor = wholes.clone().fold(UBig::ZERO, |divisor, whole| divisor.gcd(whole));
        let numbers = parts.iter().map(|(index, _)| written(index).0);
        let pairs = numbers.zip(in_proportion(shares).into_iter().chain(wholes.map(|whole| whole / &divisor)));
        write!(
            self.out,
            "{{{}}}",
            pairs.format_with(",", |(number, multiplier), show| show(&format_args!("{number}*{multiplier}")))
        )
    }
}
