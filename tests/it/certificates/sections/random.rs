//! Random sections, whose bounds are also worked out in fractions from the rules of docs/certificates.md.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

// Random sections, evaluated in fractions straight from the format's rules.

type Values = Vec<RBig>;
/// (point, multiplier) pairs.
type Mixture = Vec<(usize, RBig)>;

const STATES: usize = 3;
/// A level is a position here, as is an action or an observation in `0..2`.
const LEVELS: [&str; 3] = ["0", "1", "inf"];
const AFTER: [usize; 3] = [0, 0, 2];

fn sum(terms: impl Iterator<Item = RBig>) -> RBig {
    terms.fold(RBig::ZERO, |total, term| total + term)
}

fn dot(left: &[RBig], right: &[RBig]) -> RBig {
    sum(left.iter().zip_eq(right).map(|(x, y)| x * y))
}

fn mass(weights: &[RBig]) -> RBig {
    sum(weights.iter().cloned())
}

fn normalised(weights: &[RBig]) -> Values {
    weights.iter().map(|weight| weight / mass(weights)).collect()
}

fn certain(state: usize) -> Values {
    (0..STATES).map(|other| RBig::from(u8::from(other == state))).collect()
}

fn spelled(weights: &[RBig]) -> String {
    weights
        .iter()
        .enumerate()
        .filter(|(_, weight)| !weight.is_zero())
        .map(|(at, weight)| format!("{at}:{weight}"))
        .join(" ")
}

fn random_weights(length: usize, rng: &mut ChaCha8Rng) -> Values {
    let (sure, most) = (rng.random_range(0..length), *[3_u64, 9, u64::MAX - 1].choose(rng).unwrap());
    (0..length).map(|at| RBig::from(rng.random_range(0..=most) + u64::from(at == sure))).collect()
}

/// A model in gains, with two actions and two observations, and its certificate so far.
struct Random {
    rng: ChaCha8Rng,
    text: String,
    t: Vec<Vec<Values>>,
    z: Vec<Vec<Values>>,
    r: Vec<Values>,
    terminal: Vec<Values>,
    discount: RBig,
    belief: Values,
    horizon: Option<usize>,
    leaps: bool,
}

impl Random {
    fn new(seed: u64, sign: &RBig) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let horizon = [None, Some(2), Some(3), Some(4)][rng.random_range(0..4)];
        let discount = RBig::from(rng.random_range(4..7 + u8::from(horizon.is_some()))) / RBig::from(7);
        let sense = if sign.is_one() { "reward" } else { "cost" };
        let mut text = format!("evpo-certificate 2\nsense {sense}\ndiscount {discount}\n");
        for (kind, count) in [("state", STATES), ("action", 2), ("observation", 2)] {
            (0..count).for_each(|name| writeln!(text, "{kind} \"{name}\"").unwrap());
        }
        let [t, z] = [("T", STATES), ("Z", 2)].map(|(keyword, length)| {
            let rows = (0..2 * STATES).map(|_| random_weights(length, &mut rng)).collect_vec();
            rows.iter().for_each(|row| writeln!(text, "{keyword} {}", spelled(row)).unwrap());
            rows.chunks(STATES).map(|rows| rows.iter().map(|row| normalised(row)).collect()).collect()
        });
        let [r, terminal] = ["R", "R", "terminal", "terminal"]
            .map(|keyword| {
                let gains = (0..STATES).map(|_| RBig::from(rng.random_range(-9..=9)) / RBig::from(11)).collect_vec();
                writeln!(text, "{keyword} {}", gains.iter().map(|gain| gain * sign).join(" ")).unwrap();
                gains
            })
            .chunks(2)
            .map(<[_]>::to_vec)
            .collect_array()
            .unwrap();
        let (belief, steps) = (random_weights(STATES, &mut rng), horizon.map_or("inf".into(), |h| h.to_string()));
        writeln!(text, "start 0:1\nbelief {}\nhorizon {steps}\nblind 0 1 inf\nsupport 0 1 2", spelled(&belief))
            .unwrap();
        let leaps = horizon.is_none() || rng.random_bool(0.3);
        Self { rng, text, t, z, r, terminal, discount, belief: normalised(&belief), horizon, leaps }
    }

    fn predicted(&self, b: &[RBig], a: usize) -> Values {
        (0..STATES).map(|next| sum((0..STATES).map(|s| &b[s] * &self.t[a][s][next]))).collect()
    }

    /// `x` itself without a sensor, and otherwise its part for each observation.
    fn branches(&self, x: &[RBig], sensor: Option<usize>) -> Vec<Values> {
        let part = |a: usize, o: usize| (0..STATES).map(|s| &x[s] * &self.z[a][s][o]).collect();
        sensor.map_or(vec![x.to_vec()], |a| vec![part(a, 0), part(a, 1)])
    }

    fn v(&self, b: &[RBig], level: usize, steps: usize) -> RBig {
        let value = |i: usize| if steps == 0 { dot(b, &self.terminal[i]) } else { self.q(b, i, level, steps) };
        value(0).max(value(1))
    }

    /// The true value, by the naive recursion.
    fn q(&self, b: &[RBig], a: usize, level: usize, steps: usize) -> RBig {
        let outcomes = self.branches(&self.predicted(b, a), (level == 0).then_some(a));
        dot(b, &self.r[a]) + &self.discount * sum(outcomes.iter().map(|x| self.v(x, AFTER[level], steps - 1)))
    }

    /// Takes the bounds at 0 steps to the root. `guess` starts the line for the bound with each number, if one does.
    fn arrive(
        &mut self,
        start: Values,
        masses: &[RBig],
        outward: RBig,
        guess: impl Fn(usize) -> Option<String>,
        back_up: impl Fn(&Self, &Values) -> Values,
    ) -> Values {
        if !self.leaps {
            let steps = self.horizon.unwrap() - 1;
            writeln!(self.text, "step {steps}").unwrap();
            return (0..steps).fold(start, |bounds, _| back_up(self, &bounds));
        }
        let wholes =
            back_up(self, &start).iter().map(|bound| RBig::from((bound * RBig::from(13)).floor())).collect_vec();
        self.text.pop();
        for (index, whole) in wholes.iter().enumerate() {
            write!(self.text, "{} {whole}", guess(index).map_or(String::new(), |start| format!("\n{start}"))).unwrap();
        }
        self.text += "\nleap 13\n";
        let guesses = wholes.iter().map(|whole| whole / RBig::from(13)).collect_vec();
        let excess =
            |bounds: Values| (0..bounds.len()).map(|i| (&bounds[i] - &guesses[i]) * &outward / &masses[i]).max();
        let (delta, kappa) = (excess(back_up(self, &guesses)).unwrap(), excess(start).unwrap());
        let shift = match self.horizon {
            Some(horizon) => (1..horizon).fold(kappa, |shift, _| &delta + &self.discount * shift),
            None => delta / (RBig::ONE - &self.discount),
        };
        guesses.iter().zip(masses).map(|(guess, mass)| guess + &shift * &outward * mass).collect()
    }

    /// Writes `line` with a mixture of `points` that only just fits.
    fn mixture(
        &mut self,
        line: String,
        points: &[(usize, Option<usize>, Values)],
        b: &[RBig],
        a: usize,
        level: usize,
    ) -> Mixture {
        let denominator = RBig::from(self.rng.random_range(1..u128::MAX));
        let is_observed = level == 0 && self.rng.random_bool(0.5);
        let sensor = (level == 0 && !is_observed).then_some(a);
        let suited = points.iter().positions(|point| (point.0, point.1) == (AFTER[level], sensor)).collect_vec();
        let mut mixture = Vec::new();
        write!(self.text, "{line} {denominator}").unwrap();
        for (o, mut rest) in self.branches(&self.predicted(b, a), is_observed.then_some(a)).into_iter().enumerate() {
            let mut lead = if is_observed { format!(" {o}:") } else { " -:".to_owned() };
            for &index in suited.sample(&mut self.rng, 2) {
                let p = &points[index].2;
                let most = (0..STATES).filter(|s| !p[*s].is_zero()).map(|s| &rest[s] / &p[s]).min().unwrap();
                let whole = (most * &denominator).floor();
                if !whole.is_zero() {
                    write!(self.text, "{}{index}*{whole}", std::mem::replace(&mut lead, ",".to_owned())).unwrap();
                    let multiplier = RBig::from(whole) / &denominator;
                    (0..STATES).for_each(|s| rest[s] -= &multiplier * &p[s]);
                    mixture.push((index, multiplier));
                }
            }
        }
        self.text.push('\n');
        mixture
    }

    fn upper(&mut self) -> Values {
        const CORNERS: usize = LEVELS.len() * STATES;
        self.text += "upper\n";
        let kinds = [(0, None), (0, None), (0, Some(0)), (0, Some(1)), (1, None), (2, None), (2, None)];
        let points = kinds.map(|(level, sensor)| (level, sensor, random_weights(STATES, &mut self.rng)));
        for (level, sensor, p) in &points {
            let sensor = sensor.map_or("-".to_owned(), |a| a.to_string());
            writeln!(self.text, "point {} {sensor} {}", LEVELS[*level], spelled(p)).unwrap();
        }
        // A corner is handled as a point with one branch. A move that is left out is an empty mixture.
        let corners = iproduct!(0..LEVELS.len(), 0..STATES).map(|(level, s)| (level, None, certain(s)));
        let all = corners.chain(points.clone()).collect_vec();
        let mut moves = std::collections::HashMap::new();
        for (index, (level, sensor, p)) in all.iter().enumerate() {
            for ((branch, b), a) in iproduct!(self.branches(p, *sensor).iter().enumerate(), 0..2) {
                let line = match index.checked_sub(CORNERS) {
                    Some(point) => format!("move {point} {branch} {a}"),
                    None => format!("entry {} {} {a}", LEVELS[*level], index % STATES),
                };
                let mixture = self.rng.random_bool(0.8).then(|| self.mixture(line, &points, b, a, *level));
                moves.insert((index, branch, a), mixture.unwrap_or_default());
            }
        }
        let bound = |this: &Self, bounds: &Values, b: &[RBig], a: usize, level: usize, mixture: &Mixture| {
            let c = &bounds[AFTER[level] * STATES..][..STATES];
            let mixed = |b: &[RBig], mixture: &[(usize, RBig)]| {
                let saved =
                    sum(mixture.iter().map(|(i, times)| times * (dot(c, &points[*i].2) - &bounds[CORNERS + i])));
                dot(b, &this.r[a]) + &this.discount * (dot(&this.predicted(b, a), c) - saved)
            };
            let entry = |s| mixed(&certain(s), &[]).min(mixed(&certain(s), &moves[&(level * STATES + s, 0, a)]));
            dot(b, &(0..STATES).map(entry).collect_vec()).min(mixed(b, mixture))
        };
        let over_branches = |this: &Self, value: &dyn Fn(usize, usize, &Values) -> RBig| -> Values {
            let branches = all.iter().map(|(_, sensor, p)| this.branches(p, *sensor)).enumerate();
            branches.map(|(i, branches)| sum(branches.iter().enumerate().map(|(o, b)| value(i, o, b)))).collect()
        };
        let back_up = |this: &Self, bounds: &Values| {
            over_branches(this, &|i, o, b| {
                (0..2).map(|a| bound(this, bounds, b, a, all[i].0, &moves[&(i, o, a)])).max().unwrap()
            })
        };
        let guess = |index: usize| match index.checked_sub(CORNERS) {
            Some(point) => Some(format!("value {point}")),
            None => index.is_multiple_of(STATES).then(|| format!("corners {}", LEVELS[index / STATES])),
        };
        let (start, masses) =
            (over_branches(self, &|_, _, b| self.v(b, 0, 0)), all.iter().map(|p| mass(&p.2)).collect_vec());
        let (bounds, belief) = (self.arrive(start, &masses, RBig::ONE, guess, back_up), self.belief.clone());
        let roots = iproduct!(0..LEVELS.len(), 0..2).map(|(level, a)| {
            let mixture = self.mixture(format!("root {} {a}", LEVELS[level]), &points, &belief, a, level);
            bound(self, &bounds, &belief, a, level, &mixture)
        });
        let roots = roots.collect();
        self.text += "done\n";
        roots
    }

    /// Writes `line` with the nodes that follow each observation. Nodes 2l and 2l + 1 are at the level l.
    fn choice(&mut self, line: String, a: usize, level: usize) -> (usize, [usize; 2]) {
        let [first, second] = [(); 2].map(|()| 2 * AFTER[level] + self.rng.random_range(0..2));
        let is_observed = level == 0 && first != second;
        let next = if is_observed { format!("0:{first} 1:{second}") } else { first.to_string() };
        writeln!(self.text, "{line} {a} {next}").unwrap();
        (a, [first, if is_observed { second } else { first }])
    }

    fn lower(&mut self) -> Values {
        self.text += "lower\n";
        let nodes = iproduct!(0..LEVELS.len(), 0..2).collect_vec();
        nodes.iter().for_each(|(level, terminal)| writeln!(self.text, "node {} 0 {terminal}", LEVELS[*level]).unwrap());
        let choices =
            nodes.iter().enumerate().map(|(node, (level, a))| self.choice(format!("choose {node}"), *a, *level));
        let choices = choices.collect_vec();
        let bound = |this: &Self, bounds: &Values, b: &[RBig], (a, next): (usize, [usize; 2])| {
            let outcomes = this.branches(&this.predicted(b, a), Some(a));
            let future = sum(outcomes.iter().zip(next).map(|(x, node)| dot(x, &bounds[node * STATES..][..STATES])));
            dot(b, &this.r[a]) + &this.discount * future
        };
        let back_up = |this: &Self, bounds: &Values| {
            iproduct!(&choices, 0..STATES).map(|(choice, s)| bound(this, bounds, &certain(s), *choice)).collect()
        };
        let guess = |index: usize| index.is_multiple_of(STATES).then(|| format!("vector {}", index / STATES));
        let start = nodes.iter().flat_map(|(_, terminal)| self.terminal[*terminal].clone()).collect_vec();
        let masses = vec![RBig::ONE; start.len()];
        let bounds = self.arrive(start, &masses, RBig::NEG_ONE, guess, back_up);
        let roots = nodes.iter().map(|&(level, a)| {
            let choice = self.choice(format!("root {}", LEVELS[level]), a, level);
            bound(self, &bounds, &self.belief, choice)
        });
        let roots = roots.collect();
        self.text += "done\n";
        roots
    }
}

#[test]
fn random_sections_prove_what_the_rules_say_and_it_is_true() {
    for seed in 0..60 {
        let sign = if seed % 3 == 0 { RBig::NEG_ONE } else { RBig::ONE };
        let mut random = Random::new(seed, &sign);
        let bounds = random.lower().into_iter().zip_eq(random.upper()).collect_vec();
        for ((level, a), (lower, upper)) in iproduct!(0..LEVELS.len(), 0..2).zip_eq(&bounds) {
            let truth = random.horizon.map(|horizon| random.q(&random.belief, a, level, horizon));
            assert!(lower <= upper && truth.is_none_or(|truth| *lower <= truth && truth <= *upper), "{}", random.text);
        }
        let gains = random.r.iter().chain(&random.terminal).flatten();
        let greatest = gains.map(|gain| gain.clone().max(-gain)).max().unwrap();
        let slack = allowance(if random.leaps { 0 } else { random.horizon.unwrap() - 1 }, &greatest);
        let claimed = |(lower, upper): (RBig, RBig)| if sign.is_one() { (lower, upper) } else { (-upper, -lower) };
        assert_tight(&random.text, &bounds.into_iter().map(claimed).collect_vec(), &slack);
    }
}
