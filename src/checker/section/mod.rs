//! Sections: what the two kinds share, and how their bounds get from 0 steps to the root.
//!
//! A backup, F, is monotone, and moving every bound by d for each unit of mass moves its result by γd. A `step` rests
//! on the first fact, as it rounds outward, and a `leap` on both.

mod grid;
mod leap;
mod level;
mod lower;
mod mixture;
mod table;
mod upper;

use std::collections::HashMap;
use std::io::BufRead;
use std::ops::Range;

use dashu_int::IBig;
use dashu_ratio::RBig;
use grid::Grid;
pub(super) use grid::Side;
use level::{Level, Levels};

use super::Fault::{Malformed, TooLarge, Unproved};
use super::header::count_or_inf;
use super::stage::Scaled;
use super::support::Supports;
use super::text::{self, Fields, Lines, count, position};
use super::vector::width;
use super::{Query, Result, Room};

/// What every section is about.
#[derive(Clone, Copy)]
pub(super) struct Setting<'m> {
    model: &'m Scaled<'m>,
    query: &'m Query,
    levels: Levels,
    stopped: &'m dyn Fn() -> bool,
}

impl<'m> Setting<'m> {
    pub fn new(model: &'m Scaled, query: &'m Query, stopped: &'m dyn Fn() -> bool) -> Self {
        Self { model, query, levels: Levels::new(query), stopped }
    }

    fn go_on(&self) -> Result<()> {
        TooLarge.unless(!(self.stopped)(), "the check was stopped")
    }

    fn action(&self, field: &str) -> Result<usize> {
        position(field, self.model.gains.len(), "action")
    }
}

/// The best gains that `root` lines have proved, by (side, level, action).
#[derive(Default)]
pub(super) struct Roots(HashMap<(Side, Level, usize), RBig>);

impl Roots {
    pub fn best(&self, side: Side, level: Level, action: usize) -> Result<&RBig> {
        self.0.get(&(side, level, action)).ok_or_else(|| Unproved.because("no `root` line proves what `-` stands for"))
    }

    fn add(&mut self, side: Side, level: Level, action: usize, bound: RBig) {
        if !self.best(side, level, action).is_ok_and(|best| (*best < bound) == (side == Side::Upper)) {
            self.0.insert((side, level, action), bound);
        }
    }
}

/// One of a section's bounds, as it is computed: `above` / `below`, at a vector of this `mass`.
struct Bound<'a> {
    index: usize,
    above: IBig,
    below: &'a IBig,
    mass: &'a IBig,
}

/// Takes each of a section's bounds once, in any order.
type Sink<'a> = &'a mut dyn FnMut(Bound) -> Result<()>;

/// What differs between upper and lower sections. A section's bounds are numbered from 0.
trait Rules {
    const SIDE: Side;
    /// The first word of the line that adds bounds.
    const ADD: &str;

    fn bounds(&self) -> usize;

    fn add(&mut self, line: &mut Fields, supports: &Supports, room: &mut Room) -> Result<()>;

    /// Starts on a line of this kind's own, and gives the bounds that its other fields guess, if any.
    fn line(&mut self, keyword: &str, line: &mut Fields, room: &mut Room) -> Result<Range<usize>>;

    /// What an exact backup divides by, apart from the model's denominators.
    fn divisors(&self) -> impl Iterator<Item = &IBig>;

    /// The bounds at 0 steps, times `scale`.
    fn start(&self, scale: &IBig, room: Room, sink: Sink) -> Result<()>;

    /// The backup of `values`, in their units.
    fn back_up(&mut self, values: &[IBig], grid: &Grid, room: Room, sink: Sink) -> Result<()>;

    /// The bound that the rest of a `root` line gives for each unit of mass, in the units of `values`.
    fn root(&mut self, at: (Level, usize), line: &mut Fields, values: &[IBig], grid: &Grid, room: Room)
    -> Result<RBig>;
}

/// Invariant: with `steps` left, each value over `scale` is a true bound, once `shift` × its mass is added.
struct Known {
    /// At an infinite horizon, `usize::MAX - 1` stands for ∞.
    steps: usize,
    values: Vec<IBig>,
    scale: IBig,
    shift: RBig,
}

struct Section<'m, R> {
    setting: Setting<'m>,
    rules: R,
    guesses: Vec<Option<IBig>>,
    /// `None` until the first `step`, `leap` or `root`.
    known: Option<Known>,
    /// The bytes paid for the values that steps have made.
    paid: usize,
}

pub(super) fn upper(
    lines: &mut Lines<impl BufRead>,
    setting: Setting,
    supports: &mut Supports,
    roots: &mut Roots,
) -> Result<()> {
    lines.one("upper", |_, _| Ok(()))?;
    Section::new(setting, upper::Upper::new(setting, lines.room)?).read(lines, supports, roots)
}

pub(super) fn lower(
    lines: &mut Lines<impl BufRead>,
    setting: Setting,
    supports: &mut Supports,
    roots: &mut Roots,
) -> Result<()> {
    lines.one("lower", |_, _| Ok(()))?;
    Section::new(setting, lower::Lower::new(setting)).read(lines, supports, roots)
}

impl<'m, R: Rules> Section<'m, R> {
    fn new(setting: Setting<'m>, rules: R) -> Self {
        Self { setting, rules, guesses: Vec::new(), known: None, paid: 0 }
    }

    fn read(mut self, lines: &mut Lines<impl BufRead>, supports: &mut Supports, roots: &mut Roots) -> Result<()> {
        let (mut is_adding, mut has_root) = (true, false);
        // Only supports and roots outlast the section, so the rest is given back.
        let mut room_after = lines.room;
        while let Some(keyword) = lines.keyword()?.filter(|keyword| *keyword != "done").map(str::to_owned) {
            let (keyword, before) = (keyword.as_str(), lines.room.0);
            lines.one(keyword, |line, room| match keyword {
                "support" => supports.add(line, room),
                "root" => self.root(line, roots, room),
                _ if has_root => Err(Malformed.because("expected `root` or `done`")),
                _ if keyword == R::ADD && is_adding => self.rules.add(line, supports, room),
                _ if keyword == R::ADD => Err(Malformed.because(format!("`{keyword}` lines come first in a section"))),
                "step" => self.step(count(line.next()?)?, room),
                "leap" => self.leap(text::positive(line.next()?)?, room),
                _ => self.own_line(keyword, line, room),
            })?;
            is_adding &= keyword == R::ADD || keyword == "support";
            has_root |= keyword == "root";
            if keyword == "support" || keyword == "root" {
                room_after.pay(before - lines.room.0)?;
            }
        }
        lines.room = room_after;
        lines.one("done", |_, _| Ok(()))
    }

    fn own_line(&mut self, keyword: &str, line: &mut Fields, room: &mut Room) -> Result<()> {
        for index in self.rules.line(keyword, line, room)? {
            room.array(self.rules.bounds() - self.guesses.len(), 0)?;
            self.guesses.resize(self.rules.bounds(), None);
            self.guesses[index] = Some(room.keep(text::signed(line.next()?)?)?);
        }
        Ok(())
    }

    /// Rounds outward to whole numbers the bounds that `compute` gives, and pays for them.
    fn rounded(
        setting: Setting,
        bounds: usize,
        room: &mut Room,
        compute: impl FnOnce(Room, Sink) -> Result<()>,
    ) -> Result<Vec<IBig>> {
        let mut spare = *room;
        spare.array(bounds, 0)?;
        let mut values = vec![IBig::ZERO; bounds];
        compute(spare, &mut |Bound { index, above, below, .. }| {
            values[index] = room.keep(R::SIDE.divide(above, below))?;
            setting.go_on()
        })?;
        Ok(values)
    }

    /// The bounds at 0 steps, as whole numbers over `scale`.
    fn start(&self, scale: IBig, room: &mut Room) -> Result<Known> {
        let start = |room, sink: Sink| self.rules.start(&scale, room, sink);
        let values = Self::rounded(self.setting, self.rules.bounds(), room, start)?;
        Ok(Known { steps: 0, values, scale, shift: RBig::ZERO })
    }

    fn step(&mut self, steps: usize, room: &mut Room) -> Result<()> {
        let Setting { model, query, .. } = self.setting;
        let taken = self.known.as_ref().map_or(0, |known| known.steps);
        Malformed.unless(steps >= 1, "a `step` takes at least 1")?;
        Unproved.unless(!query.is_infinite, "no number of steps reaches an infinite horizon")?;
        Unproved.unless(steps < query.horizon - taken, "the section would go past the horizon")?;
        let before = room.0;
        let mut known = match self.known.take() {
            Some(known) => known,
            None => self.start(grid::scale_of_steps(model), room)?,
        };
        self.paid += before - room.0;
        let grid = Grid::rounded(model, R::SIDE, &known.scale);
        for _ in 0..steps {
            let before = room.0;
            let back_up = |room, sink: Sink| self.rules.back_up(&known.values, &grid, room, sink);
            let values = Self::rounded(self.setting, known.values.len(), room, back_up)?;
            room.0 += std::mem::replace(&mut self.paid, before - room.0);
            if values == known.values {
                // Every later backup would give the same again.
                break;
            }
            known.values = values;
        }
        self.known = Some(Known { steps: taken + steps, ..known });
        Ok(())
    }

    fn leap(&mut self, scale: IBig, room: &mut Room) -> Result<()> {
        let Setting { model, query, .. } = self.setting;
        Unproved.unless(self.known.is_none(), "a section can leap only from its start")?;
        let values = std::mem::take(&mut self.guesses).into_iter().collect::<Option<Vec<_>>>();
        let values = values.filter(|values| values.len() == self.rules.bounds());
        let values = values.ok_or_else(|| Unproved.because("a leap needs a guess for every bound"))?;

        let grid = Grid::exact(model, R::SIDE, &scale, self.rules.divisors(), *room)?;
        let delta =
            leap::excess(self.setting, R::SIDE, &values, |sink| self.rules.back_up(&values, &grid, *room, sink))?;
        let kappa = || leap::excess(self.setting, R::SIDE, &values, |sink| self.rules.start(&scale, *room, sink));
        let shift = if query.is_infinite {
            delta / (RBig::ONE - model.discount)
        } else {
            leap::shift(self.setting, delta, kappa()?, query.horizon - 1, room)?
        };
        let shift = shift / &scale * R::SIDE.sign();
        self.known = Some(Known { steps: query.horizon - 1, values, scale, shift });
        Ok(())
    }

    fn root(&mut self, line: &mut Fields, roots: &mut Roots, room: &mut Room) -> Result<()> {
        let Setting { model, query, .. } = self.setting;
        let level = self.setting.levels.existing(query.level(count_or_inf(line.next()?)?))?;
        let action = self.setting.action(line.next()?)?;
        if self.known.is_none() && query.horizon == 1 {
            // At this scale nothing is rounded.
            self.known = Some(self.start(&model.denominator * &model.emissions.denominator, room)?);
        }
        let known = self.known.as_ref().filter(|known| known.steps == query.horizon - 1);
        let Known { values, scale, shift, .. } =
            known.ok_or_else(|| Unproved.because("a `root` needs the section one step from the horizon"))?;

        let grid = Grid::exact(model, R::SIDE, scale, self.rules.divisors(), *room)?;
        let bound = self.rules.root((level, action), line, values, &grid, *room)? / scale + shift * model.discount;
        room.spend(2, width([bound.numerator(), bound.denominator().as_ibig()]))?;
        roots.add(R::SIDE, level, action, bound);
        Ok(())
    }
}
