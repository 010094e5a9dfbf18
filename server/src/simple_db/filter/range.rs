//! Turns a condition's range on the sorted field into bounds on index keys.
//!
//! The bounds may admit too much, as for text that is cut, but never too little: every record that
//! is read is still held against the whole condition.

use super::{Condition, Test};
use crate::simple_db::sort_key::{NOT_NULL, SortKeys};

/// Both are inclusive.
#[derive(Debug, Default, PartialEq)]
pub struct Bounds {
    pub low: Option<Vec<u8>>,
    pub high: Option<Vec<u8>>,
}

impl Condition<'_> {
    pub fn bounds(&self, sorted_by: &str, keys: SortKeys) -> Bounds {
        match self {
            Self::Is(field, test) if field.name() == sorted_by => test.bounds(keys),
            Self::All(parts) => {
                parts.iter().map(|part| part.bounds(sorted_by, keys)).fold(Bounds::default(), Bounds::intersect)
            }
            _ => Bounds::default(),
        }
    }
}

impl Test {
    fn bounds(&self, keys: SortKeys) -> Bounds {
        let first_value = vec![NOT_NULL];
        let (low, high) = match self {
            Self::Eq(value) => (keys.prefix(value), Some(keys.ceiling(value))),
            Self::Between(low, high) => (keys.prefix(low), Some(keys.ceiling(high))),
            Self::Gt(value) if !keys.is_cut(value) => (keys.ceiling(value), None),
            Self::Gt(value) | Self::Gte(value) => (keys.prefix(value), None),
            Self::Lt(value) if !keys.is_cut(value) => (first_value, Some(keys.prefix(value))),
            Self::Lt(value) | Self::Lte(value) => (first_value, Some(keys.ceiling(value))),
            Self::BeginsWith(start) => {
                let low = [&first_value, keys.head(start)].concat();
                // No byte of UTF-8, and no first byte of a length, is 0xFF.
                let high = [low.as_slice(), &[u8::MAX]].concat();
                (low, Some(high))
            }
            _ => return Bounds::default(),
        };
        Bounds { low: Some(low), high }
    }
}

impl Bounds {
    fn intersect(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.into_iter().chain(other.high).min() }
    }
}
