//! Writes a certificate, in the format of docs/certificates.md. Each side of a claim rests on whichever engine proved
//! it.

mod stages;

use std::io::{self, BufWriter, Write};

use itertools::Itertools;

use super::point_based::{PointBased, level, level_name, levels};
use super::query::Blind;
use super::store::Store;
use crate::budget::Meter;
use crate::kernel::Range;
use crate::layout::level_after;
use crate::model::{Belief, Distribution, Index, Model};
use crate::number::{Exact, Value};
use crate::policy::{PlanId, StageKey};
use crate::proof::Term;

/// One reported value.
pub struct Claim<'a> {
    pub blind: Blind,
    pub stage: StageKey,
    pub action: usize,
    pub gain: &'a Value,
    /// The search's plan and term, if it got as far as to have them.
    pub reasons: Option<&'a (PlanId, Term)>,
}

impl Claim<'_> {
    /// Its line, up to the plan.
    fn head(&self, model: &Model) -> String {
        let value = model.sense().gain(self.gain.clone());
        format!("claim {} {} {} {}", self.blind, self.action, value.lower, value.upper)
    }
}

pub fn write(
    out: &mut dyn Write,
    (model, belief): (&Model, &Belief),
    (store, points): (Option<&Store<'_>>, Option<&PointBased<'_>>),
    claims: &[Claim<'_>],
    meter: &mut Meter<'_>,
) -> io::Result<()> {
    let (out, mut supports) = (&mut BufWriter::with_capacity(1 << 16, out), 0);
    header(out, model, belief, claims)?;
    let claimed = claims.iter().map(|claim| (claim.blind, claim.stage)).dedup().collect_vec();
    let (mut staged, mut unstaged, mut needs_points, mut needs_range) = (Vec::new(), Vec::new(), false, false);
    let range = Range::of(model).of_any_policy(model, claims[0].stage.0);
    for claims in claims.chunk_by(|a, b| a.blind == b.blind) {
        let answers = points.and_then(|points| points.answers(claims[0].stage));
        for claim in claims {
            let implied = |by: &Value| [by.lower >= claim.gain.lower, by.upper <= claim.gain.upper];
            let by_points = answers
                .as_ref()
                .map_or_default(|answers| implied(answers[claim.action].gain(belief, claim.stage, claim.action)));
            let plan = claim.reasons.filter(|_| !by_points[0]).map(|(plan, _)| *plan);
            let term = claim.reasons.filter(|_| !by_points[1]).map(|(_, term)| term);
            needs_points |= by_points.contains(&true);
            needs_range |= plan.is_none() && implied(&range)[0] || term.is_none() && implied(&range)[1];
            if plan.is_some() || term.is_some() { staged.push((claim, plan, term)) } else { unstaged.push(claim) }
        }
    }
    if needs_range {
        range_sections(out, model, &claimed)?;
        supports += 1;
    }
    points.filter(|_| needs_points).map_or(Ok(()), |points| points.write_sections(out, &claimed, &mut supports))?;
    unstaged.iter().try_for_each(|claim| writeln!(out, "{} - -", claim.head(model)))?;
    store.map_or(Ok(()), |store| stages::write(out, store, &staged, supports, meter))?;
    writeln!(out, "end")?;
    out.flush()
}

fn weights<I: Index>(row: &Distribution<I>) -> impl std::fmt::Display {
    row.weights().iter().format_with(" ", |(item, weight), show| show(&format_args!("{}:{weight}", item.position())))
}

fn header(out: &mut dyn Write, model: &Model, belief: &Belief, claims: &[Claim<'_>]) -> io::Result<()> {
    let horizon = level_name(claims[0].stage.0);
    writeln!(out, "evpo-certificate 2\nsense {}\ndiscount {}", model.sense().name(), model.exact_discount())?;
    let states = model.states().names().map(|name| ("state", name));
    let actions = model.actions().names().map(|name| ("action", name));
    for (kind, name) in states.chain(actions).chain(model.observations().names().map(|name| ("observation", name))) {
        writeln!(out, "{kind} {}", serde_json::to_string(name)?)?;
    }
    model.pairs().try_for_each(|(state, action)| writeln!(out, "T {}", weights(model.transition(state, action))))?;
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

/// Proves the range of the rewards, by leaps from guesses of zero. It names one support, which must be the first.
fn range_sections(out: &mut dyn Write, model: &Model, claimed: &[(Blind, StageKey)]) -> io::Result<()> {
    let levels = levels(claimed.iter().map(|(_, stage)| *stage));
    let (node_after, zeros) =
        (|own| levels.partition_point(|other| *other < level_after(own)), " 0".repeat(model.states().count()));
    let mut roots = claimed.iter().cartesian_product(0..model.actions().count());
    writeln!(out, "support {}\nupper", (0..model.states().count()).format(" "))?;
    levels.iter().try_for_each(|own| writeln!(out, "corners {}{zeros}", level_name(*own)))?;
    writeln!(out, "leap 1")?;
    roots.clone().try_for_each(|((blind, _), action)| writeln!(out, "root {blind} {action} 1"))?;
    writeln!(out, "done\nlower")?;
    levels.iter().try_for_each(|own| writeln!(out, "node {} 0 0", level_name(*own)))?;
    levels
        .iter()
        .enumerate()
        .try_for_each(|(node, own)| writeln!(out, "choose {node} 0 {}\nvector {node}{zeros}", node_after(*own)))?;
    writeln!(out, "leap 1")?;
    roots.try_for_each(|((blind, stage), action)| {
        writeln!(out, "root {blind} {action} {}", node_after(level(*stage)))
    })?;
    writeln!(out, "done")
}
