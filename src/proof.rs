//! Why a bound holds, in the form that a certificate needs. The kernel's rules report their steps here, and nothing
//! that is done with them can change a bound.

use std::borrow::Cow;
use std::sync::Arc;

use dashu_int::UBig;

use crate::budget::Budget;
use crate::model::Belief;

/// A term of docs/certificates.md, as text in which references to records are still binary. `None` stands for `.`.
#[derive(Debug, Clone, Default)]
pub struct Term(Option<Box<[u8]>>);

/// A reference from a term to a record.
#[derive(Debug, Clone, Copy)]
pub enum Reference {
    /// The lemma that was made at this very belief, whose term could stand here instead.
    Own(u32),
    /// A cover by one lemma.
    Like(u32),
    /// A cover by several.
    Cover(u32),
}

/// A term is text with references between.
pub enum Piece<'t> {
    Text(&'t [u8]),
    Reference(Reference),
}

const OWN: u8 = 0;
const LIKE: u8 = 1;
const COVER: u8 = 2;

impl Term {
    pub const TABLE: Self = Self(None);

    fn bytes(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }

    fn list([open, close]: [u8; 2], items: impl Iterator<Item = impl AsRef<[u8]>>) -> Self {
        let (mut text, mut owed_dots) = (Vec::with_capacity(64), 0);
        text.push(open);
        for item in items {
            if item.as_ref().is_empty() {
                owed_dots += 1;
            } else {
                text.extend(std::iter::repeat_n(b'.', std::mem::take(&mut owed_dots)));
                text.extend_from_slice(item.as_ref());
            }
        }
        text.push(close);
        Self(Some(text[..].into()))
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut rest: &[u8] = self.0.as_deref().unwrap_or(b".");
        std::iter::from_fn(move || match *rest {
            [] => None,
            [tag @ (OWN | LIKE | COVER), a, b, c, d, ..] => {
                rest = &rest[5..];
                let kinds = [Reference::Own, Reference::Like, Reference::Cover];
                Some(Piece::Reference(kinds[tag as usize](u32::from_le_bytes([a, b, c, d]))))
            }
            _ => {
                let text;
                (text, rest) = rest.split_at(rest.iter().position(|byte| *byte <= COVER).unwrap_or(rest.len()));
                Some(Piece::Text(text))
            }
        })
    }
}

/// A bound at one point, for other terms to use.
pub struct Record {
    /// (steps left, blind steps left).
    pub stage: (usize, usize),
    pub point: Point,
    pub term: Term,
}

pub enum Point {
    Exact(Arc<Belief>),
    /// States and their floats, taken as fractions. A bound that allows for rounding holds there too.
    Rounded(Arc<[u32]>, Box<[f64]>),
}

/// How much of a lemma a cover takes.
pub enum Multiplier {
    /// Of its point's weights as written.
    Whole(UBig),
    /// Of its point scaled to sum to 1.
    Share(f64),
}

impl Multiplier {
    pub fn whole(&self) -> Option<&UBig> {
        if let Self::Whole(whole) = self { Some(whole) } else { None }
    }
}

/// Makes terms, and keeps what they refer to. While it is off, every term is `.` and costs nothing.
///
/// It counts memory but no work, so a run goes the same way with a certificate as without.
#[derive(Default)]
pub struct Recorder {
    pub is_on: bool,
    /// Each refers only to earlier ones.
    pub lemmas: boxcar::Vec<Record>,
    pub covers: boxcar::Vec<Box<[(u32, Multiplier)]>>,
}

impl Recorder {
    #[inline]
    fn term(&self, make: impl FnOnce() -> Term) -> Term {
        if self.is_on { make() } else { Term::TABLE }
    }

    /// The greatest over the actions.
    #[inline]
    pub fn actions(&self, terms: &[Term]) -> Term {
        // With nothing but tables that is the table itself, which is also the only term at the end.
        let list = || Term::list(*b"()", terms.iter().map(Term::bytes));
        if terms.iter().all(|term| term.0.is_none()) { Term::TABLE } else { list() }
    }

    /// The sum over the observations, where the i-th leads to the outcome `outcome_of[i]`, which has `term(outcome)`.
    #[inline]
    pub fn outcomes<'t>(&self, outcome_of: &[u32], term: impl Fn(usize) -> &'t Term) -> Term {
        let mut firsts = Vec::new();
        let each = outcome_of.iter().enumerate().map(|(position, outcome)| {
            let term = term(*outcome as usize).bytes();
            // Outcomes are numbered in the order of their first observations.
            match firsts.get(*outcome as usize) {
                Some(first) if !term.is_empty() => Cow::Owned(format!("^{first};").into_bytes()),
                Some(_) => Cow::Borrowed(term),
                None => {
                    firsts.push(position);
                    Cow::Borrowed(term)
                }
            }
        });
        self.term(|| Term::list(*b"[]", each))
    }

    #[inline]
    pub fn reference(&self, reference: Reference) -> Term {
        let (tag, index) = match reference {
            Reference::Own(index) => (OWN, index),
            Reference::Like(index) => (LIKE, index),
            Reference::Cover(index) => (COVER, index),
        };
        let [a, b, c, d] = index.to_le_bytes();
        self.term(|| Term(Some([tag, a, b, c, d].into())))
    }

    /// Keeps a lemma, and gives its number.
    #[inline]
    pub fn lemma(&self, stage: (usize, usize), point: impl FnOnce() -> Point, term: Term, budget: &Budget) -> u32 {
        if !self.is_on {
            return 0;
        }
        let point = point();
        let floats = if let Point::Rounded(_, floats) = &point { size_of_val(&**floats) } else { 0 };
        budget.hold(size_of::<Record>() + term.bytes().len() + floats);
        self.lemmas.push(Record { stage, point, term }) as u32
    }

    /// A cover by so much of each lemma.
    #[inline]
    pub fn cover(&self, parts: impl Iterator<Item = (u32, Multiplier)>, budget: &Budget) -> Term {
        self.term(|| {
            let parts: Box<[_]> = parts.collect();
            let heap = parts
                .iter()
                .filter_map(|(_, multiplier)| multiplier.whole())
                .map(|whole| size_of_val(whole.as_words()));
            budget.hold(48 + size_of_val(&*parts) + heap.sum::<usize>());
            self.reference(Reference::Cover(self.covers.push(parts) as u32))
        })
    }
}
