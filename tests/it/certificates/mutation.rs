//! Alters valid certificates at random. Whatever is still accepted must be true of its own, perhaps altered, model.

use std::collections::HashMap;

use evpo::checker::Proved;
use evpo::{Blind, Horizon, Limits, Rational, Sense, Solver};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{check, rules};
use crate::reference::{Dense, compare, fraction, normalised};
use crate::support::input;

pub const MUTANTS: usize = 30_000;
const SECTION_MUTANTS: usize = 3000;

fn random_model(rng: &mut ChaCha8Rng) -> Dense {
    let (states, actions, observations) = (rng.random_range(2..=3), 2, rng.random_range(2..=3));
    let row = |rng: &mut ChaCha8Rng, length: usize| {
        let sure = rng.random_range(0..length);
        normalised((0..length).map(|at| fraction(rng.random_range(0..4) + if at == sure { 5 } else { 0 }, 1)).collect())
    };
    let mut table = |length| (0..actions).map(|_| (0..states).map(|_| row(rng, length)).collect()).collect();
    let (t, z) = (table(states), table(observations));
    let terminals = rng.random_range(0..=2);
    let mut vectors =
        |count| (0..count).map(|_| (0..states).map(|_| fraction(rng.random_range(-9..=9), 2)).collect()).collect();
    let (r, terminal) = (vectors(actions), vectors(terminals));
    let sense = if rng.random_bool(0.3) { Sense::Cost } else { Sense::Reward };
    Dense { t, z, r, terminal, discount: fraction(rng.random_range(3..=4), 4), sense, start: row(rng, states) }
}

/// The hand-made certificates use every rule, and the solver's have awkward numbers.
fn originals(rng: &mut ChaCha8Rng) -> Vec<String> {
    let written = (0..24).map(|index| {
        let (model, mut text) = (random_model(rng).model(), Vec::new());
        let limits = Limits::work(if index % 6 == 0 { 1 } else { u64::MAX });
        let blind = [Blind::NEVER, Blind::Steps(1), Blind::Forever];
        Solver::new(&model, &limits).certify(model.start(), 2 + index % 2, &blind, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    });
    let by_hand = [rules::GUESS.to_owned(), rules::tightened(), rules::COSTS.to_owned()];
    written.chain(by_hand.into_iter().cycle().take(12)).collect()
}

/// Reads a header without the checker. Gives the model, with the belief as its start, and the horizon.
fn read_header(header: &str) -> (Dense, Horizon) {
    let lines =
        |keyword| header.lines().filter_map(move |line| line.split_once(' ').filter(|(first, _)| *first == keyword));
    let rests = |keyword| lines(keyword).map(|(_, rest)| rest).collect_vec();
    let (states, observations) = (rests("state").len(), rests("observation").len());
    let row = |text: &str, length| {
        let mut row = vec![fraction(0, 1); length];
        for (index, weight) in text.split(' ').map(|pair| pair.split_once(':').unwrap()) {
            row[index.parse::<usize>().unwrap()] = weight.parse().unwrap();
        }
        normalised(row)
    };
    let table = |keyword, length| {
        rests(keyword).chunks(states).map(|rows| rows.iter().map(|text| row(text, length)).collect()).collect()
    };
    let vectors =
        |keyword| rests(keyword).iter().map(|text| text.split(' ').map(|x| x.parse().unwrap()).collect()).collect();
    let model = Dense {
        t: table("T", states),
        z: table("Z", observations),
        r: vectors("R"),
        terminal: vectors("terminal"),
        discount: rests("discount")[0].parse().unwrap(),
        sense: if rests("sense") == ["cost"] { Sense::Cost } else { Sense::Reward },
        start: row(rests("belief")[0], states),
    };
    (model, rests("horizon")[0].parse().unwrap())
}

/// True values from the naive reference, remembered by header and k. At an infinite horizon they are enclosures.
#[derive(Default)]
struct Truth(HashMap<(String, Blind), Vec<[Rational; 2]>>);

impl Truth {
    fn q(&mut self, certificate: &str, blind: Blind, action: usize) -> &mut [Rational; 2] {
        let header = &certificate[..certificate.find("\nblind ").unwrap()];
        &mut self.0.entry((header.to_owned(), blind)).or_insert_with(|| match read_header(header) {
            (model, Horizon::Infinite) => model.q_for_ever(3, blind),
            (model, Horizon::Steps(steps)) => {
                model.q_at_start(steps, blind).into_iter().map(|q| [q.clone(), q]).collect()
            }
        })[action]
    }

    /// Narrows the enclosures to the claims of unaltered certificates, which no mutant may then contradict.
    fn narrowed_by(originals: &[String]) -> Self {
        let mut truth = Self::default();
        for original in originals {
            let proved = check(original).unwrap();
            assert!(truth.confirms(original, &proved), "a false claim was written:\n{original}");
            for claim in proved.claims {
                let [least, most] = truth.q(original, claim.blind.map_or(Blind::Forever, Blind::Steps), claim.action);
                (*least, *most) = (claim.lower.max(least.clone()), claim.upper.min(most.clone()));
            }
        }
        truth
    }

    fn confirms(&mut self, certificate: &str, proved: &Proved) -> bool {
        proved.claims.iter().all(|claim| {
            let [least, most] = self.q(certificate, claim.blind.map_or(Blind::Forever, Blind::Steps), claim.action);
            compare(&claim.lower, most).is_le() && compare(least, &claim.upper).is_le()
        })
    }
}

/// Widens every claim so that none stands in the way. With `lie`, one is instead false by a hair: then any step that
/// errs in its favour gets it accepted.
fn loosen(original: &str, lie: bool, truth: &mut Truth, rng: &mut ChaCha8Rng) -> String {
    let mut lines = original.lines().map(|line| line.split(' ').map(str::to_owned).collect_vec()).collect_vec();
    let mut claims = lines.iter_mut().filter(|fields| fields[0] == "claim").collect_vec();
    let liar = rng.random_range(0..claims.len());
    for (index, fields) in claims.iter_mut().enumerate() {
        (fields[3], fields[4]) = ("-1000".to_owned(), "1000".to_owned());
        if lie && index == liar {
            let q = truth.q(original, fields[1].parse().unwrap(), fields[2].parse().unwrap());
            let (side, hair) = if rng.random_bool(0.5) { (3, 1) } else { (4, -1) };
            fields[side] = (&q[4 - side] + fraction(hair, i64::MAX)).to_string();
        }
    }
    lines.iter().map(|fields| fields.join(" ") + "\n").collect()
}

/// Changes one number, symbol, term or line at or after the byte `from`.
fn alter(text: &mut String, from: usize, rng: &mut ChaCha8Rng) {
    const TERMS: [&str; 12] =
        [".", "[]", "()", "([])", "([][])", "(.[])", "{0}", "{1}", "{0,1}", "{0*2,1}", "^0;", "^1;"];
    let places = |test: fn(char) -> bool| text[from..].match_indices(test).map(|(at, _)| from + at).collect_vec();
    let (digits, terms) = (places(|c| c.is_ascii_digit()), places(|c| ".[({".contains(c)));
    let lines = text[from..]
        .split_inclusive('\n')
        .scan(from, |end, line| Some(std::mem::replace(end, *end + line.len())..*end));
    let lines = lines.collect_vec();
    let (Some(&digit), Some(&term), Some(line), Some(other)) =
        (digits.choose(rng), terms.choose(rng), lines.choose(rng).cloned(), lines.choose(rng))
    else {
        return;
    };
    let (anywhere, new_term) = (rng.random_range(from..text.len()), *TERMS.choose(rng).unwrap());
    let term_end = text[term..].char_indices().scan(0, |depth, (at, c)| {
        *depth += i32::from("[({".contains(c)) - i32::from("])}".contains(c));
        Some((*depth, term + at + 1))
    });
    let term_end = { term_end }.find(|(depth, _)| *depth == 0).map_or(term, |(_, end)| end);
    let (range, new) = match rng.random_range(0..15) {
        0..4 => (digit..digit + 1, rng.random_range(0..4).to_string()),
        4 => (digit..digit, ["-", "1", "0 "].choose(rng).unwrap().to_string()),
        5..8 => (term..term_end, new_term.to_owned()),
        8 => (term..term_end, String::new()),
        9 => (line, String::new()),
        10 => (line.start..line.start, text[other.clone()].to_owned()),
        11 => (line.start..line.start, format!("tighten {} {} [{new_term}]\n", digit % 3, term % 2)),
        12 => (line.start..line.start, format!("lemma 0:{} 1:{} {new_term}\n", 1 + digit % 5, 1 + term % 5)),
        13 => (line.start..line.start, format!("lemma {}:1 {new_term}\n", digit % 2)),
        _ => (anywhere..anywhere + 1, char::from(rng.random_range(b'\t'..=b'~')).to_string()),
    };
    text.replace_range(range, &new);
}

/// The same altered certificates on every run.
pub fn mutants() -> impl Iterator<Item = String> {
    let (mut rng, mut truth) = (ChaCha8Rng::seed_from_u64(4), Truth::default());
    let originals = originals(&mut rng);
    let mutant = move || {
        let original = originals.choose(&mut rng).unwrap();
        let kind = rng.random_range(0..4);
        let base = if kind == 0 { original.clone() } else { loosen(original, kind > 1, &mut truth, &mut rng) };
        let from = if kind == 0 { 0 } else { base.find("support").unwrap() };
        let mut text = base.clone();
        (0..rng.random_range(1..=2)).for_each(|_| alter(&mut text, from, &mut rng));
        (text != base).then_some(text)
    };
    std::iter::repeat_with(mutant).flatten().take(MUTANTS)
}

/// The solver's own sections: leaps, exact cycles and, in the stored one, steps.
pub fn with_sections() -> Vec<String> {
    let (mut rng, blind) = (ChaCha8Rng::seed_from_u64(5), [Blind::NEVER, Blind::Steps(1), Blind::Forever]);
    let write = |model: &evpo::Model, work| {
        let mut text = Vec::new();
        let values =
            Solver::new(model, &Limits::work(work)).certify(model.start(), Horizon::Infinite, &blind, &mut text);
        (values.unwrap().stop, String::from_utf8(text).unwrap())
    };
    let mut texts = Vec::from(
        [0, 3000, 10_000, 30_000]
            .map(|work| write(&Dense { discount: fraction(1, 2), ..random_model(&mut rng) }.model(), work).1),
    );
    assert!(texts.iter().any(|text| text.contains("\nmove ") && text.contains("\nleap ")));
    let (stop, cycles) = write(&evpo::load("tiger", &Default::default()).unwrap(), 100_000_000);
    assert_eq!(stop, None);
    texts.extend([cycles, std::fs::read_to_string(input("0.2.0/steps.cert")).unwrap()]);
    texts
}

/// Changes one number or line, among those from the line `from` on.
fn alter_a_section(text: &str, from: usize, rng: &mut ChaCha8Rng) -> String {
    let mut lines = text.lines().map(str::to_owned).collect_vec();
    // Each kind of line is as likely as any other, however few there are of it.
    let keyword = |at: &usize| lines[*at].split(' ').next().unwrap();
    let kind = *(from..lines.len()).map(|at| keyword(&at)).unique().collect_vec().choose(rng).unwrap();
    let at = *(from..lines.len()).filter(|at| keyword(at) == kind).collect_vec().choose(rng).unwrap();
    let other = rng.random_range(from..lines.len());
    let pieces = lines[at].as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    let mut pieces = pieces.map(|piece| String::from_utf8_lossy(piece).into_owned()).collect_vec();
    let numbers = pieces.iter().positions(|piece| piece == "inf" || piece.parse::<Rational>().is_ok()).collect_vec();
    match (rng.random_range(0..10), numbers.choose(rng)) {
        (0, _) => _ = lines.remove(at),
        (1, _) => lines.insert(other, lines[at].clone()),
        (2, _) | (_, None) => lines.swap(at, other),
        (_, Some(&place)) => {
            let (old, one) = (pieces[place].parse::<Rational>().unwrap_or_default(), fraction(1, 1));
            let factor = fraction(*[0, -1000, 500, 999, 1001, 2000].choose(rng).unwrap(), 1000);
            let new = [&old + &one, &old - &one, (&old * &factor).floor(), (old * factor).ceil()];
            pieces[place] = if rng.random_bool(0.03) { "inf".to_owned() } else { new.choose(rng).unwrap().to_string() };
            lines[at] = pieces.concat();
        }
    }
    lines.join("\n") + "\n"
}

pub fn section_mutants(originals: &[String]) -> impl Iterator<Item = String> {
    let (mut rng, mut truth) = (ChaCha8Rng::seed_from_u64(6), Truth::narrowed_by(originals));
    let mutant = move || {
        let (original, kind) = (originals.choose(&mut rng).unwrap(), rng.random_range(0..4));
        let base = if kind == 0 { original.clone() } else { loosen(original, kind > 1, &mut truth, &mut rng) };
        let body = base.lines().position(|line| line.starts_with("blind ")).unwrap() + 1;
        let text = alter_a_section(&base, if kind == 0 { 2 } else { body }, &mut rng);
        (text != base).then_some(text)
    };
    std::iter::repeat_with(mutant).flatten().take(SECTION_MUTANTS)
}

#[test]
fn no_altered_certificate_with_a_false_claim_is_accepted() {
    assert_only_true_ones_pass(mutants(), MUTANTS, Truth::default());
}

#[test]
fn no_altered_section_proves_a_false_claim() {
    let originals = with_sections();
    assert_only_true_ones_pass(section_mutants(&originals), SECTION_MUTANTS, Truth::narrowed_by(&originals));
}

fn assert_only_true_ones_pass(mutants: impl Iterator<Item = String>, count: usize, mut truth: Truth) {
    let (mut accepted, mut failed_at_a_claim) = (0, 0);
    for mutant in mutants {
        match check(&mutant) {
            Ok(proved) => {
                assert!(truth.confirms(&mutant, &proved), "a false claim was accepted:\n{mutant}");
                accepted += 1;
            }
            Err(rejection) => failed_at_a_claim += usize::from(rejection.rule.contains("what is proved")),
        }
    }
    println!("of {count} mutants, {accepted} were accepted and {failed_at_a_claim} failed only at a claim's value");
    // Otherwise the mutants would be testing little but the parser.
    assert!(accepted > count / 20 && failed_at_a_claim > count / 10);
}
