//! Checks certificates without the solver.
//!
//! docs/certificates.md gives the format and its rules. This module imports nothing from the rest of the crate, so a
//! fault in the solver cannot also hide here. It computes in integers alone.
//!
//! ```
//! let certificate = "evpo-certificate 1\nsense reward\ndiscount 1\n\
//!     state \"s\"\naction \"a\"\nobservation \"o\"\nT 0:1\nZ 0:1\nR 5/2\nstart 0:1\n\
//!     belief 0:1\nhorizon 1\nblind 0\n\
//!     support 0\nstage 1 0\nplan 0 0 0\nclaim 0 0 5/2 5/2 0 .\nend\n";
//! let proved = evpo::checker::check(certificate.as_bytes(), 1 << 30)?;
//! assert_eq!(proved.claims[0].upper.to_string(), "5/2");
//! # Ok::<(), evpo::checker::Rejection>(())
//! ```

mod body;
mod header;
mod section;
mod stage;
mod support;
mod term;
mod text;
mod vector;

use std::fmt;
use std::io::BufRead;

use dashu_int::{IBig, Word};
pub(crate) use header::{Model, Query};
use num_rational::BigRational;
pub(crate) use vector::{Vector, mass};

/// What an accepted certificate proves.
#[derive(Debug, Clone)]
pub struct Proved {
    pub(crate) model: Model,
    pub(crate) query: Query,
    /// One for each k in the certificate's order, and within it each action.
    pub claims: Vec<Claim>,
}

/// `lower` ≤ Q^k(belief, action) ≤ `upper`, in the model's own sense.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    /// The k of Q^k, or `None` for Q^∞.
    pub blind: Option<usize>,
    /// The action's position.
    pub action: usize,
    /// The lower bound.
    pub lower: BigRational,
    /// The upper bound.
    pub upper: BigRational,
}

/// Why a certificate was not accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    /// The kind of fault.
    pub fault: Fault,
    /// The line, counted from 1, if the fault is in one.
    pub line: Option<usize>,
    /// The rule that failed.
    pub rule: String,
}

/// A kind of [`Rejection`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The file is unreadable, cut short, or not in the format.
    Malformed,
    /// A step or a claim does not follow.
    Unproved,
    /// Checking would pass a limit.
    TooLarge,
}

impl Fault {
    fn because(self, rule: impl Into<String>) -> Rejection {
        Rejection { fault: self, line: None, rule: rule.into() }
    }

    fn unless(self, holds: bool, rule: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.because(rule)) }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.iter().try_for_each(|line| write!(f, "line {line}: "))?;
        f.write_str(&self.rule)
    }
}

impl std::error::Error for Rejection {}

type Result<T> = std::result::Result<T, Rejection>;

/// Checks a certificate as it reads it, in about `memory` bytes at most.
pub fn check(certificate: impl BufRead, memory: usize) -> Result<Proved> {
    check_until(certificate, memory, &|| false)
}

/// As [`check`], but gives up once `stopped` says so. It is asked often wherever a short line can take long.
pub(crate) fn check_until(certificate: impl BufRead, memory: usize, stopped: &dyn Fn() -> bool) -> Result<Proved> {
    let mut lines = text::Lines::new(certificate, memory);
    let proved = header::read(&mut lines).and_then(|(version, model, query)| {
        let claims = body::check(&mut lines, version, &model, &query, stopped)?;
        Ok(Proved { model, query, claims })
    });
    proved.map_err(|rejection| Rejection { line: Some(lines.number), ..rejection })
}

/// The bytes that may still be allocated. Whatever can outgrow its text in the file is paid for before it is made.
#[derive(Clone, Copy)]
struct Room(usize);

impl Room {
    /// Pays for `count` numbers of `width` bytes, and returns the price.
    fn spend(&mut self, count: usize, width: usize) -> Result<usize> {
        const OVERHEAD: usize = 64;
        self.pay(count.saturating_mul(width.saturating_add(OVERHEAD)))
    }

    /// The same for whole numbers side by side in an array, where those of two words need no more than their place.
    fn array(&mut self, count: usize, width: usize) -> Result<usize> {
        let inline = width <= 2 * size_of::<Word>();
        if inline { self.pay(count.saturating_mul(size_of::<IBig>())) } else { self.spend(count, width) }
    }

    /// Pays for one number that is to stay in an array.
    fn keep(&mut self, number: IBig) -> Result<IBig> {
        self.array(1, vector::width([&number])).map(|_| number)
    }

    fn pay(&mut self, price: usize) -> Result<usize> {
        let left = self.0.checked_sub(price);
        self.0 = left.ok_or_else(|| Fault::TooLarge.because("checking this line would pass the memory limit"))?;
        Ok(price)
    }
}
