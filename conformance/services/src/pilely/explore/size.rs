//! Amounts of storage, which the manuals give only roughly.

use std::iter::Sum;
use std::ops::{Add, Mul, Neg, Sub};

/// The least and the most bytes that something can take. A change that frees storage is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub min: i64,
    pub max: i64,
}

impl Size {
    pub const fn between(min: i64, max: i64) -> Self {
        Self { min, max }
    }

    pub fn up_to(max: usize) -> Self {
        Self::between(0, max as i64)
    }

    /// The upper end is beyond all that an episode stores.
    pub const fn at_least(min: i64) -> Self {
        Self::between(min, 1 << 40)
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::between(self.min + other.min, self.max + other.max)
    }
}

impl Neg for Size {
    type Output = Self;

    fn neg(self) -> Self {
        Self::between(-self.max, -self.min)
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<usize> for Size {
    type Output = Self;

    fn mul(self, copies: usize) -> Self {
        Self::between(self.min * copies as i64, self.max * copies as i64)
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}
