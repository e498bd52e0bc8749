//! Shortens the bounds of an enclosure.

use dashu_base::BitTest;

use crate::number::Value;

/// Moves each bound outward to a decimal, by at most a ten-thousandth of the width.
pub fn shortened(value: Value) -> Value {
    if value.is_exact() {
        return value;
    }
    let width = value.width();
    let bits = width.denominator().bit_len() as isize - width.numerator().bit_len() as isize + 1;
    value.rounded_outward((bits * 31 / 100 + 5).max(0) as usize)
}
