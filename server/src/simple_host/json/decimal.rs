//! Exact sums and equality of JSON numbers.

use std::fmt;

/// Keeps a sum short when it is written out.
const MAX_SCALE: u32 = 400;

/// `digits` divided by ten to the power of `scale`.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    digits: i128,
    scale: u32,
}

impl Decimal {
    /// `None` for JSON that is no number, or a number of more than 38 digits.
    pub fn parse(json: &str) -> Option<Self> {
        let (mantissa, exponent) = json.split_once(['e', 'E']).unwrap_or((json, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let scale = i64::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
        let shift = u32::try_from(scale.unsigned_abs()).ok().filter(|&shift| shift <= MAX_SCALE)?;
        if scale >= 0 {
            Some(Self { digits, scale: shift })
        } else {
            Some(Self { digits: shifted(digits, shift)?, scale: 0 })
        }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        Some(Self { digits: self.at(scale)?.checked_add(other.at(scale)?)?, scale })
    }

    pub fn equals(self, other: Self) -> bool {
        let scale = self.scale.max(other.scale);
        self.at(scale) == other.at(scale)
    }

    fn at(self, scale: u32) -> Option<i128> {
        shifted(self.digits, scale - self.scale)
    }
}

fn shifted(digits: i128, places: u32) -> Option<i128> {
    if digits == 0 { Some(0) } else { digits.checked_mul(10_i128.checked_pow(places)?) }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = self.scale as usize;
        let padded = format!("{:0>1$}", self.digits.unsigned_abs(), scale + 1);
        let (whole, fraction) = padded.split_at(padded.len() - scale);
        write!(out, "{}{whole}{}{fraction}", if self.digits < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(left: &str, right: &str) -> Option<String> {
        Some(Decimal::parse(left)?.plus(Decimal::parse(right)?)?.to_string())
    }

    #[test]
    fn sums_are_exact() {
        for (left, right, expected) in [
            ("0.1", "0.2", "0.3"),
            ("9007199254740993", "2", "9007199254740995"),
            ("1.50", "-2", "-0.50"),
            ("1E+3", "5e-3", "1000.005"),
            ("-0", "0", "0"),
        ] {
            assert_eq!(sum(left, right).as_deref(), Some(expected));
        }
    }

    #[test]
    fn what_cannot_be_exact_has_no_sum() {
        for left in ["1e39", "1e-39", "1e-9223372036854775808", "\"1\"", "true", "[1]"] {
            assert_eq!(sum(left, "1"), None, "{left}");
        }
    }
}
