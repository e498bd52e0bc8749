//! Writes what the search recorded as a certificate, in the format of docs/certificates.md.
//!
//! Only what the claims depend on is written. A lemma that is used only where it was made is written in that place.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use dashu_base::BitTest;
use dashu_int::UBig;
use hashbrown::HashMap;
use itertools::Itertools;

use super::Blind;
use super::float::{in_proportion, scaled_ratio};
use super::search::recall::LEMMA_INTERVAL;
use super::store::Store;
use super::store::face::FaceId;
use super::store::plan::PlanId;
use super::term::{Multiplier, Piece, Point, Records, Reference, Term};
use crate::model::{Belief, Distribution, Index, Model};
use crate::number::{Exact, Value};

/// (steps left, blind steps left). In this order a stage comes after the stage that follows it in time.
pub type StageKey = (usize, usize);

fn after((steps, blind): StageKey) -> StageKey {
    (steps - 1, blind.saturating_sub(1))
}

/// One reported value, in the model's own sense, and its reasons.
pub struct Claim<'a> {
    pub blind: Blind,
    pub stage: StageKey,
    pub action: usize,
    pub value: &'a Value,
    pub plan: PlanId,
    pub term: &'a Term,
}

/// What one stage of the certificate holds.
#[derive(Default)]
struct Contents {
    plans: BTreeSet<PlanId>,
    lemmas: BTreeSet<u32>,
}

struct Writer<'a, W> {
    out: W,
    model: &'a Model,
    /// `None` when a limit came before any search. The claims then rest on the checker's own tables.
    store: Option<&'a Store<'a>>,
    /// The number that each written lemma has in its stage, and the sum of its weights.
    lemmas: HashMap<u32, (usize, UBig)>,
    plans: HashMap<(StageKey, PlanId), usize>,
    /// By face, where `None` is every state.
    supports: HashMap<Option<FaceId>, usize>,
}

pub fn write(
    out: impl Write,
    (model, store): (&Model, Option<&Store<'_>>),
    (belief, horizon): (&Belief, usize),
    claims: &[Claim<'_>],
) -> io::Result<()> {
    let (lemmas, plans, supports) = Default::default();
    let mut writer = Writer { out: io::BufWriter::with_capacity(1 << 16, out), model, store, lemmas, plans, supports };
    writer.header(belief, horizon, claims)?;
    for (stage, contents) in writer.gather(claims) {
        writer.stage(stage, &contents)?;
        for claim in claims.iter().filter(|claim| claim.stage == stage) {
            let (Claim { blind, action, value, .. }, plan) = (claim, writer.plans[&(stage, claim.plan)]);
            write!(writer.out, "claim {blind} {action} {} {} {plan} ", value.lower, value.upper)?;
            writer.term_line(claim.term)?;
        }
    }
    writeln!(writer.out, "end")?;
    writer.out.flush()
}

fn weights<I: Index>(row: &Distribution<I>) -> impl std::fmt::Display {
    row.weights().iter().format_with(" ", |(item, weight), show| show(&format_args!("{}:{weight}", item.position())))
}

impl<'a, W: Write> Writer<'a, W> {
    fn searched(&self) -> (&'a Store<'a>, &'a Records) {
        self.store
            .and_then(|store| Some((store, store.records.as_ref()?)))
            .expect("only a recording search makes references")
    }

    fn header(&mut self, belief: &Belief, horizon: usize, claims: &[Claim<'_>]) -> io::Result<()> {
        let (out, model) = (&mut self.out, self.model);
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
    fn gather(&self, claims: &[Claim<'a>]) -> BTreeMap<StageKey, Contents> {
        let mut stages: BTreeMap<StageKey, Contents> = BTreeMap::new();
        for claim in claims {
            let mut stage = claim.stage;
            while stage.0 > 0 && stages.insert(stage, Contents::default()).is_none() {
                stage = after(stage);
            }
        }
        let mut plans = claims.iter().map(|claim| (claim.stage, claim.plan)).collect_vec();
        while let Some((stage, plan)) = plans.pop() {
            if stages.get_mut(&stage).is_some_and(|contents| contents.plans.insert(plan)) {
                plans.extend(self.successors(&plan).iter().map(|next| (after(stage), *next)));
            }
        }

        let tightened = stages.keys().flat_map(|stage| self.tightened(*stage)).map(|(_, term)| term);
        let mut terms = claims.iter().map(|claim| claim.term).chain(tightened).collect_vec();
        let mut uses: HashMap<u32, usize> = HashMap::new();
        while let Some(term) = terms.pop() {
            for piece in term.pieces() {
                let Piece::Reference(reference) = piece else { continue };
                let (store, records) = self.searched();
                let mut visit = |index: u32, is_own: bool| {
                    let (lemma, uses) = (&records.lemmas[index as usize], uses.entry(index).or_default());
                    let stage = store.stage(store.view(lemma.view).stage);
                    *uses += 1;
                    terms.extend((*uses == 1).then_some(&lemma.term));
                    let is_inline = is_own && *uses == 1 && !stage.steps.is_multiple_of(LEMMA_INTERVAL);
                    if let Some(contents) = stages.get_mut(&(stage.steps, stage.blind)).filter(|_| !is_inline) {
                        contents.lemmas.insert(index);
                    }
                };
                match reference {
                    Reference::Own(index) => visit(index, true),
                    Reference::Like(index) => visit(index, false),
                    Reference::Cover(cover) => {
                        records.covers[cover as usize].iter().for_each(|(index, _)| visit(*index, false))
                    }
                }
            }
        }
        stages
    }

    fn tightened(&self, stage: StageKey) -> impl Iterator<Item = (&'a (u32, u32), &'a Term)> + use<'a, W> {
        self.store.and_then(|store| store.find_stage(stage)).into_iter().flat_map(|stage| &stage.table.tightened)
    }

    /// A repeat goes on with itself. Without a search the claims hold for any policy, so one repeat serves them all.
    fn successors<'p>(&self, plan: &'p PlanId) -> &'p [PlanId]
    where
        'a: 'p,
    {
        const ANY: &[PlanId] = &[PlanId::repeat(0)];
        match self.store {
            None => ANY,
            Some(_) if plan.repeated().is_some() => std::slice::from_ref(plan),
            Some(store) => &store.plan(*plan).successors,
        }
    }

    fn stage(&mut self, stage: StageKey, contents: &Contents) -> io::Result<()> {
        writeln!(self.out, "stage {} {}", stage.0, stage.1)?;
        for ((state, action), term) in self.tightened(stage) {
            write!(self.out, "tighten {state} {action} ")?;
            self.term_line(term)?;
        }
        for (number, plan) in contents.plans.iter().enumerate() {
            self.plan(stage, *plan)?;
            self.plans.insert((stage, *plan), number);
        }
        for (number, index) in contents.lemmas.iter().enumerate() {
            let (store, records) = self.searched();
            let lemma = &records.lemmas[*index as usize];
            let weights = match &lemma.point {
                Point::Exact(belief) => belief.weights().iter().map(|(_, weight)| weight.clone()).collect(),
                Point::Rounded(floats) => in_proportion(floats.iter().map(|float| (*float, 0))),
            };
            let states = store.face(store.view(lemma.view).face).states.iter();
            let pairs =
                states.zip(&weights).format_with(" ", |(state, weight), show| show(&format_args!("{state}:{weight}")));
            write!(self.out, "lemma {pairs} ")?;
            self.term_line(&lemma.term)?;
            self.lemmas.insert(*index, (number, weights.iter().sum()));
        }
        Ok(())
    }

    fn plan(&mut self, stage: StageKey, id: PlanId) -> io::Result<()> {
        let number = |next: &PlanId| match stage {
            (1, _) => next.repeated().map_or_else(|| self.searched().0.first_action(*next), |_| 0),
            _ => self.plans[&(after(stage), *next)],
        };
        let mut successors = self.successors(&id).iter().map(number).collect_vec();
        let states = self.model.states().count();
        let (action, face) = match id.repeated() {
            Some(action) => (action, None),
            None => {
                let store = self.searched().0;
                let (plan, face) = (store.plan(id), store.view(store.plan(id).view).face);
                if plan.branches {
                    let outcome_of = store.outcome_of(face, plan.action as usize);
                    successors = outcome_of.iter().map(|outcome| successors[*outcome as usize]).collect();
                }
                (plan.action as usize, Some(face).filter(|face| store.face(*face).states.len() < states))
            }
        };
        let count = self.supports.len();
        if !self.supports.contains_key(&face) {
            let states =
                face.map_or_else(|| (0..states as u32).collect(), |face| self.searched().0.face(face).states.clone());
            writeln!(self.out, "support {}", states.iter().format(" "))?;
        }
        let support = *self.supports.entry(face).or_insert(count);
        writeln!(self.out, "plan {support} {action} {}", successors.iter().format(" "))
    }

    fn term_line(&mut self, term: &Term) -> io::Result<()> {
        self.term(term)?;
        writeln!(self.out)
    }

    fn term(&mut self, term: &Term) -> io::Result<()> {
        term.pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => self.out.write_all(text),
            Piece::Reference(Reference::Own(index) | Reference::Like(index)) => match self.lemmas.get(&index) {
                Some((number, _)) => write!(self.out, "{{{number}}}"),
                None => self.term(&self.searched().1.lemmas[index as usize].term),
            },
            Piece::Reference(Reference::Cover(cover)) => self.cover(&self.searched().1.covers[cover as usize]),
        })
    }

    fn cover(&mut self, parts: &[(u32, Multiplier)]) -> io::Result<()> {
        // A share is of a point that sums to 1, so it is divided by the sum of the weights as written.
        let shares = parts.iter().filter_map(|(index, multiplier)| {
            let (Multiplier::Share(share), total) = (multiplier, &self.lemmas[index].1) else { return None };
            let bits = total.bit_len() as isize;
            Some((share / scaled_ratio(total, &UBig::ONE, bits), -bits))
        });
        let wholes =
            parts.iter().filter_map(
                |(_, multiplier)| if let Multiplier::Whole(whole) = multiplier { Some(whole.clone()) } else { None },
            );
        let numbers = parts.iter().map(|(index, _)| self.lemmas[index].0);
        let pairs = numbers.zip(in_proportion(shares).into_iter().chain(wholes));
        write!(
            self.out,
            "{{{}}}",
            pairs.format_with(",", |(number, multiplier), show| show(&format_args!("{number}*{multiplier}")))
        )
    }
}
