//! Writes the engine's proofs as the sections of a certificate, in the format of docs/certificates.md.

use std::fmt::Display;
use std::io::{Result, Write};

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::PointBased;
use super::cycles::{Cycle, Move};
use super::proofs::{Course, LowerRecord, Placed, UpperRecord};
use crate::kernel::points::{GRID_BITS, Mixture, Point, Role};
use crate::layout::{FOREVER, Layout};
use crate::model::{Index, common_denominator};
use crate::number::Exact;
use crate::policy::{Decision, StageKey};
use crate::solver::Blind;

pub fn level_name(level: usize) -> Blind {
    if level == FOREVER { Blind::Forever } else { Blind::Steps(level) }
}

/// A float in units of the grid. Weights and shares are on it, and a guess may as well be.
fn on_grid(number: f64) -> i128 {
    (number * (1u64 << GRID_BITS) as f64) as i128
}

fn pairs<A: Display, B: Display>(items: impl Iterator<Item = (A, B)>, between: char, separator: &str) -> impl Display {
    items.format_with(separator, move |(first, second), show| show(&format_args!("{first}{between}{second}")))
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    engine: &'a PointBased<'a>,
    layout: &'a Layout<'a>,
    /// Each k that is claimed, and its stage.
    claimed: &'a [(Blind, StageKey)],
    supports: usize,
    /// The gain that one unit of the grid stands for.
    grain: Exact,
}

impl PointBased<'_> {
    /// Writes a section for each proof that is kept. `supports` counts those that the certificate has named.
    pub fn write_sections(
        &self,
        out: &mut dyn Write,
        claimed: &[(Blind, StageKey)],
        supports: &mut usize,
    ) -> Result<()> {
        let layout = &self.mesh.set.layout;
        let grain = Exact::from(2).pow(layout.unit - GRID_BITS as isize);
        let mut writer = Writer { out, engine: self, layout, claimed, supports: *supports, grain };
        self.proofs.upper.iter().flat_map(|half| &half.record).try_for_each(|record| writer.upper(record, &[]))?;
        self.proofs.lower.iter().flat_map(|half| &half.record).try_for_each(|record| writer.lower(record))?;
        for (record, cycles) in &self.proofs.cycles {
            writer.upper(record, cycles)?;
            cycles.iter().try_for_each(|cycle| writer.policy(cycle))?;
        }
        *supports = writer.supports;
        Ok(())
    }
}

impl<'a> Writer<'a> {
    /// Each k that is claimed at one root.
    fn claims(&self, root: usize) -> impl Iterator<Item = Blind> + use<'a> {
        let stage = self.engine.roots[root].stage;
        self.claimed.iter().filter(move |(_, own)| *own == stage).map(|(blind, _)| *blind)
    }

    fn level(&self, domain: usize) -> Blind {
        level_name(self.layout.domains[domain].level)
    }

    fn upper(&mut self, record: &UpperRecord, cycles: &[Cycle]) -> Result<()> {
        writeln!(self.out, "upper")?;
        let (points, mut numbers, mut count) = (&self.engine.mesh.set.points[..record.points], Vec::new(), 0);
        for point in points {
            numbers.push(count);
            if matches!(point.role, Role::Plain) {
                let domain = &self.layout.domains[point.domain];
                let weights = domain.states.iter().zip(point.weights.iter().map(|weight| on_grid(*weight)));
                let sensor = domain.sensor.map_or("-".to_owned(), |action| action.to_string());
                writeln!(
                    self.out,
                    "point {} {sensor} {}",
                    self.level(point.domain),
                    pairs(weights.filter(|(_, weight)| *weight > 0), ':', " ")
                )?;
                count += 1;
            }
        }
        // Each cycle's vertices follow, and `firsts` has the number of its first.
        let mut firsts = Vec::new();
        for cycle in cycles {
            firsts.push(count);
            for point in cycle.vertices.iter().map(|vertex| &vertex.point) {
                let weights = point.belief().weights().iter().map(|(state, weight)| (state.position(), weight));
                writeln!(self.out, "point {} - {}", self.level(point.domain), pairs(weights, ':', " "))?;
                count += 1;
            }
        }
        self.moves(&record.mixtures, &numbers)?;
        cycles.iter().zip(&firsts).try_for_each(|(cycle, first)| self.exact_moves(cycle, *first, &numbers))?;
        match &record.course {
            Course::Steps(steps) => steps
                .iter()
                .try_for_each(|changes| self.moves(changes, &numbers).and_then(|()| writeln!(self.out, "step 1")))?,
            Course::Leap((values, shift)) => {
                let vertices = cycles.iter().flat_map(|cycle| cycle.vertices.iter().zip(&cycle.values));
                let exact = vertices.map(|(vertex, value)| value * vertex.point.belief().total()).collect_vec();
                let denominator = common_denominator(exact.iter().chain([&self.grain]).map(Exact::denominator));
                let (grain, shift) = ((&self.grain * &denominator).floor(), (shift * (UBig::ONE << GRID_BITS)).ceil());
                let whole = |value: &f64| (IBig::from(on_grid(*value)) + &shift) * &grain;
                for (level, corners) in self.layout.levels.iter().zip(values.corners.chunks(self.layout.states())) {
                    writeln!(self.out, "corners {} {}", level_name(*level), corners.iter().map(whole).format(" "))?;
                }
                let plain = points.iter().zip(&values.points).filter(|(point, _)| matches!(point.role, Role::Plain));
                // The shift is for each unit of mass, and a point's mass is only nearly 1.
                let mass = |point: &Point| point.weights.iter().map(|weight| on_grid(*weight)).sum::<i128>();
                let wholes = plain
                    .map(|(point, value)| ((IBig::from(on_grid(*value)) << GRID_BITS) + &shift * mass(point)) * &grain)
                    .chain(exact.iter().map(|value| (value * &denominator).floor()));
                wholes.enumerate().try_for_each(|(number, whole)| writeln!(self.out, "value {number} {whole}"))?;
                writeln!(self.out, "leap {denominator}")?;
            }
        }
        for (root, mixtures) in record.roots.iter().enumerate() {
            let point = &points[self.engine.roots[root].point];
            for (blind, (action, mixture)) in self.claims(root).cartesian_product(mixtures.iter().enumerate()) {
                write!(self.out, "root {blind} {action} ")?;
                match (
                    cycles.iter().zip(&firsts).find(|(cycle, _)| (cycle.root, cycle.first.action) == (root, action)),
                    mixture,
                ) {
                    (Some((cycle, first)), _) => self.exact_mixture(&UBig::ONE, &cycle.first, (cycle, *first))?,
                    (None, Some(mixture)) => self.mixture((point, true), mixture, &numbers)?,
                    (None, None) => writeln!(self.out, "1")?,
                }
            }
        }
        writeln!(self.out, "done")
    }

    fn moves(&mut self, mixtures: &[Placed], numbers: &[usize]) -> Result<()> {
        for (at, mixture) in mixtures.iter().filter(|(_, mixture)| !mixture.points.is_empty()) {
            let point = &self.engine.mesh.set.points[*at];
            let branch = self.layout.domains[point.domain].branches[mixture.branch].observation;
            match point.role {
                Role::Plain => write!(self.out, "move {} {branch} {} ", numbers[*at], mixture.action)?,
                Role::Corner(state) => {
                    write!(self.out, "entry {} {state} {} ", self.level(point.domain), mixture.action)?
                }
                Role::Exact(_) => continue,
            }
            self.mixture((point, false), mixture, numbers)?;
        }
        Ok(())
    }

    /// A share is of a point whose weights add up to 2^60, inside a belief as it is written. A root's adds up to 1.
    fn mixture(&mut self, (point, is_root): (&Point, bool), mixture: &Mixture, numbers: &[usize]) -> Result<()> {
        let (total, grids) = match &point.role {
            Role::Plain => (&UBig::ONE, 1),
            Role::Exact(belief) if !is_root => (belief.total(), 2),
            _ => (&UBig::ONE, 2),
        };
        write!(self.out, "{}", 1u128 << (grids * GRID_BITS))?;
        let from = &self.layout.domains[self.layout.domains[point.domain].branches[mixture.branch].domain];
        let mut start = 0;
        for (outcome, end) in &mixture.legs {
            let parts = std::mem::replace(&mut start, *end)..*end;
            match outcome {
                _ if parts.is_empty() => continue,
                Some(outcome) => write!(
                    self.out,
                    " {}:",
                    self.layout.domains[from.steps[mixture.action].next].branches[*outcome].observation
                )?,
                None => write!(self.out, " -:")?,
            }
            let parts = parts
                .map(|part| (numbers[mixture.points[part] as usize], total * on_grid(mixture.shares[part]) as u128));
            write!(self.out, "{}", pairs(parts, '*', ","))?;
        }
        writeln!(self.out)
    }

    fn exact_moves(&mut self, cycle: &Cycle, first: usize, numbers: &[usize]) -> Result<()> {
        for (number, (vertex, moves)) in (first..).zip(cycle.vertices.iter().zip(&cycle.moves)) {
            for (action, mixture) in vertex.mixtures.iter().enumerate() {
                write!(self.out, "move {number} 0 {action} ")?;
                match (moves.iter().find(|own| own.action == action), mixture) {
                    (Some(own), _) => self.exact_mixture(vertex.point.belief().total(), own, (cycle, first))?,
                    (None, Some(mixture)) => self.mixture((&vertex.point, false), mixture, numbers)?,
                    (None, None) => writeln!(self.out, "1")?,
                }
            }
        }
        Ok(())
    }

    /// Each outcome is exactly a multiple of one vertex.
    fn exact_mixture(&mut self, total: &UBig, own: &Move, (cycle, first): (&Cycle, usize)) -> Result<()> {
        let multiple =
            |(_, chance, next): &(_, Exact, usize)| chance * total / cycle.vertices[*next].point.belief().total();
        let multiples = own.outcomes.iter().map(multiple).collect_vec();
        let denominator = common_denominator(multiples.iter().map(Exact::denominator));
        write!(self.out, "{denominator}")?;
        for ((seen, _, next), multiple) in own.outcomes.iter().zip(multiples) {
            let tag = seen.map_or("-".to_owned(), |seen| seen.position().to_string());
            write!(self.out, " {tag}:{}*{}", first + next, multiple * &denominator)?;
        }
        writeln!(self.out)
    }

    fn support(&mut self, states: impl Iterator<Item = impl Display>) -> Result<usize> {
        writeln!(self.out, "support {}", states.format(" "))?;
        self.supports += 1;
        Ok(self.supports - 1)
    }

    fn lower(&mut self, record: &LowerRecord) -> Result<()> {
        let mut supports = vec![0; self.layout.domains.len()];
        for domain in record.nodes.iter().map(|node| node.domain).unique() {
            supports[domain] = self.support(self.layout.domains[domain].states.iter())?;
        }
        writeln!(self.out, "lower")?;
        for (node, end) in record.nodes.iter().zip(&record.ends) {
            writeln!(self.out, "node {} {} {end}", self.level(node.domain), supports[node.domain])?;
        }
        record
            .nodes
            .iter()
            .enumerate()
            .try_for_each(|(number, node)| self.decision(format_args!("choose {number}"), node))?;
        match &record.course {
            Course::Steps(steps) => {
                for changes in steps {
                    changes
                        .iter()
                        .try_for_each(|(number, node)| self.decision(format_args!("choose {number}"), node))?;
                    writeln!(self.out, "step 1")?;
                }
            }
            Course::Leap(vectors) => {
                for (number, vector) in vectors.iter().enumerate() {
                    let wholes = vector.iter().map(|gain| self.grain.numerator() * on_grid(*gain));
                    writeln!(self.out, "vector {number} {}", wholes.format(" "))?;
                }
                writeln!(self.out, "leap {}", self.grain.denominator())?;
            }
        }
        for (root, firsts) in record.roots.iter().enumerate() {
            self.claims(root)
                .cartesian_product(firsts)
                .try_for_each(|(blind, first)| self.decision(format_args!("root {blind}"), first))?;
        }
        writeln!(self.out, "done")
    }

    fn decision(&mut self, head: impl Display, decision: &Decision) -> Result<()> {
        let (action, branches) = (
            decision.action,
            &self.layout.domains[self.layout.domains[decision.domain].steps[decision.action].next].branches,
        );
        match decision.next.iter().all_equal_value() {
            Ok(only) => writeln!(self.out, "{head} {action} {only}"),
            Err(_) => writeln!(
                self.out,
                "{head} {action} {}",
                pairs(branches.iter().map(|branch| branch.observation).zip(&*decision.next), ':', " ")
            ),
        }
    }

    /// A cycle's policy, with a node for each vertex.
    fn policy(&mut self, cycle: &Cycle) -> Result<()> {
        let first = self.supports;
        for vertex in &cycle.vertices {
            self.support(vertex.point.belief().weights().iter().map(|(state, _)| state.position()))?;
        }
        writeln!(self.out, "lower")?;
        for (support, vertex) in (first..).zip(&cycle.vertices) {
            writeln!(self.out, "node {} {support} 0", self.level(vertex.point.domain))?;
        }
        let spell = |own: &Move| {
            let mut next = own
                .outcomes
                .iter()
                .map(|(seen, _, next)| seen.map_or(next.to_string(), |seen| format!("{}:{next}", seen.position())));
            format!("{} {}", own.action, next.join(" "))
        };
        let denominator = common_denominator(cycle.vectors.iter().flatten().map(Exact::denominator));
        for (number, (moves, vector)) in cycle.moves.iter().zip(&cycle.vectors).enumerate() {
            writeln!(self.out, "choose {number} {}", spell(&moves[0]))?;
            writeln!(self.out, "vector {number} {}", vector.iter().map(|gain| gain * &denominator).format(" "))?;
        }
        writeln!(self.out, "leap {denominator}")?;
        self.claims(cycle.root).try_for_each(|blind| writeln!(self.out, "root {blind} {}", spell(&cycle.first)))?;
        writeln!(self.out, "done")
    }
}
