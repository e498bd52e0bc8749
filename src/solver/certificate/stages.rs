//! Writes the steps that the kernel recorded for the search, as the stages of a certificate.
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

use super::{Claim, weights};
use crate::budget::Meter;
use crate::model::Belief;
use crate::number::float::{in_proportion, scaled_ratio};
use crate::solver::search::LEMMA_INTERVAL;
use crate::solver::store::Store;

use crate::policy::{PlanId, StageKey, after};
use crate::proof::{Multiplier, Piece, Point, Reference, Term};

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
    named: usize,
}

/// A claim, with the plan and the term that it needs from the search.
pub(super) type Staged<'a> = (&'a Claim<'a>, Option<PlanId>, Option<&'a Term>);

/// `named` is how many supports the certificate has already.
pub(super) fn write(
    out: &mut dyn Write,
    store: &Store<'_>,
    claims: &[Staged<'_>],
    named: usize,
    meter: &mut Meter<'_>,
) -> io::Result<()> {
    let (lemmas, (repeated, plans, supports)) = (vec![None; store.kernel.recorder.lemmas.count()], Default::default());
    let mut writer =
        Writer { out: BufWriter::with_capacity(1 << 16, out), store, lemmas, repeated, plans, supports, named };
    for (stage, contents) in writer.gather(claims) {
        writer.stage(stage, contents, meter)?;
        for (claim, plan, term) in claims.iter().filter(|(claim, ..)| claim.stage == stage) {
            let plan = plan.map_or("-".to_owned(), |plan| writer.plans[&(stage, plan)].to_string());
            write!(writer.out, "{} {plan} ", claim.head(store.kernel.model))?;
            match term {
                Some(term) => writer.term_line(term)?,
                None => writeln!(writer.out, "-")?,
            }
        }
    }
    writer.out.flush()
}

impl<'a> Writer<'a> {
    /// Every stage that the claims reach, with the plans and lemmas that they need there.
    fn gather(&self, claims: &[Staged<'_>]) -> BTreeMap<StageKey, Contents> {
        let (kernel, mut stages) = (&self.store.kernel, BTreeMap::new());
        for (claim, ..) in claims {
            let mut stage = claim.stage;
            while stage.0 > 0 && stages.insert(stage, Contents::default()).is_none() {
                stage = after(stage);
            }
        }
        let (mut plans, mut seen) =
            (claims.iter().filter_map(|(claim, plan, _)| Some((claim.stage, (*plan)?))).collect_vec(), HashSet::new());
        while let Some((stage, plan)) = plans.pop() {
            if let Some(contents) = stages.get_mut(&stage).filter(|_| seen.insert((stage, plan))) {
                contents.plans.push(plan);
                plans.extend(kernel.plans.get(plan).successors.iter().map(|next| (after(stage), *next)));
            }
        }

        let tightened = stages.keys().flat_map(|stage| self.tightened(*stage)).map(|(_, term)| term);
        let mut terms = claims.iter().filter_map(|(.., term)| *term).chain(tightened).collect_vec();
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
        let count = self.named + self.supports.len();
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
