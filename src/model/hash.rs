//! A fingerprint of the exact model.
//!
//! Published results quote it, so the bytes hashed here must never change. docs/formats.md spells them out.

use dashu_base::BitTest;
use dashu_int::{Sign, UBig};
use sha2::{Digest, Sha256};

use super::{Distribution, Index, Model, SharedList};
use crate::number::Exact;

impl Model {
    /// SHA-256 of the exact model, as 64 hexadecimal digits.
    ///
    /// It covers the names, sense, discount, start, T, Z, R, terminal values and fully observed variables, and nothing
    /// about the file that they came from.
    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| {
            let tables = &*self.tables;
            let mut out = Encoder { digest: Some(Sha256::new()), pending: Vec::new() };
            out.text("evpo model 1");
            out.list(tables.states.names(), Encoder::text);
            out.list(tables.actions.names(), Encoder::text);
            out.list(tables.observations.names(), Encoder::text);
            out.list(tables.visible.iter().map(String::as_str), Encoder::text);
            out.text(tables.sense.name());
            out.fraction(&self.discount);
            out.distribution(&tables.start);
            out.table(&tables.transitions, Encoder::distribution);
            out.table(&tables.emissions, Encoder::distribution);
            out.table(&tables.gains, Encoder::fraction);
            out.list(self.terminal_gains.iter(), |out, vector| vector.iter().for_each(|gain| out.fraction(gain)));
            hexadecimal(&out.digest.unwrap_or_default().chain_update(out.pending).finalize())
        })
    }
}

pub(crate) fn hexadecimal(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Every item that it writes shows where it ends, so different models give different bytes.
#[derive(Default)]
struct Encoder {
    /// Without one, every byte stays pending.
    digest: Option<Sha256>,
    pending: Vec<u8>,
}

impl Encoder {
    /// Hashes the pending bytes once they are many. Each item of a list or a table ends with this.
    #[inline]
    fn drain(&mut self) {
        if self.pending.len() >= 1 << 12
            && let Some(digest) = &mut self.digest
        {
            digest.update(&self.pending);
            self.pending.clear();
        }
    }

    /// Unsigned LEB128: seven bits a byte, lowest first.
    fn small(&mut self, mut number: u128) {
        while number >= 0x80 {
            self.pending.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.pending.push(number as u8);
    }

    /// The same code, for any size.
    fn natural(&mut self, number: &UBig) {
        if let Ok(small) = u128::try_from(number) {
            return self.small(small);
        }
        let bytes = number.to_le_bytes();
        let pair = |at: usize| u16::from_le_bytes([bytes[at], bytes.get(at + 1).copied().unwrap_or(0)]);
        self.pending.extend((0..number.bit_len()).step_by(7).map(|bit| (pair(bit / 8) >> (bit % 8)) as u8 | 0x80));
        self.pending.last_mut().into_iter().for_each(|last| *last &= 0x7f);
    }

    fn text(&mut self, text: &str) {
        self.small(text.len() as u128);
        self.pending.extend(text.bytes());
    }

    fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.small(items.len() as u128);
        for item in items {
            write(self, item);
            self.drain();
        }
    }

    /// Writes every item of `table`, without their number. Where most are repeats, each is encoded once.
    fn table<T: PartialEq>(&mut self, table: &SharedList<T>, write: impl Fn(&mut Self, &T)) {
        if table.stored().len() > table.len() / 4 {
            for item in table.iter() {
                write(self, item);
                self.drain();
            }
            return;
        }
        let (mut codes, mut ends) = (Self::default(), vec![0]);
        for item in table.stored() {
            write(&mut codes, item);
            ends.push(codes.pending.len());
        }
        for &slot in table.slots() {
            self.pending.extend_from_slice(&codes.pending[ends[slot as usize]..ends[slot as usize + 1]]);
            self.drain();
        }
    }

    fn fraction(&mut self, number: &Exact) {
        let (sign, magnitude) = number.numerator().clone().into_parts();
        self.small(u128::from(sign == Sign::Negative));
        self.natural(&magnitude);
        self.natural(number.denominator());
    }

    fn distribution<I: Index>(&mut self, row: &Distribution<I>) {
        self.list(row.weights().iter(), |out, (item, weight)| {
            out.small(item.position() as u128);
            out.natural(weight);
        });
    }
}
