//! The types of fields, and the order of their values.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::raw_json::RawJson;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const NANOS_PER_MS: i32 = 1_000_000;
/// Up to here, a double holds every whole number.
const MAX_EXACT: f64 = 9_007_199_254_740_992.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Integer,
    Number,
    Boolean,
    Timestamp,
    Json,
    Reference,
}

/// A value that can be compared. Null is the lowest, and text goes by code point.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Scalar {
    Null,
    Boolean(bool),
    Integer(i64),
    Number(f64),
    /// Nanoseconds since 1970.
    Time(i128),
    Text(String),
}

#[derive(Deserialize)]
struct Reference {
    id: String,
}

impl Kind {
    /// `None` for a value of another type. A `json` value is never a scalar.
    pub fn scalar(self, raw: &RawJson) -> Option<Scalar> {
        match self {
            _ if raw.is_null() => Some(Scalar::Null),
            Self::Text => raw.parse().map(Scalar::Text),
            Self::Integer => raw.parse().map(Scalar::Integer),
            Self::Number => raw.parse().map(Scalar::Number),
            Self::Boolean => raw.parse().map(Scalar::Boolean),
            Self::Timestamp => utc(raw).map(|time| Scalar::Time(time.duration_since(EPOCH).as_nanos())),
            Self::Reference => raw.parse().or_else(|| raw.parse().map(|Reference { id }| id)).map(Scalar::Text),
            Self::Json => None,
        }
    }

    /// The one spelling in which a value is stored and read back. `None` for a value of another type.
    pub fn normalize(self, raw: &RawJson) -> Option<RawJson> {
        if self == Self::Json {
            return Some(raw.clone().compacted());
        }
        Some(match self.scalar(raw)? {
            Scalar::Null | Scalar::Boolean(_) => raw.clone(),
            Scalar::Integer(number) => RawJson::of(&number),
            Scalar::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT => {
                RawJson::of(&(number as i64))
            }
            Scalar::Number(number) => RawJson::of(&number),
            Scalar::Text(text) => RawJson::of(&text),
            Scalar::Time(_) => match utc(raw)? {
                time if time.subsec_nanosecond() % NANOS_PER_MS == 0 => RawJson::of(&format!("{time:.3}Z")),
                time => RawJson::of(&format!("{time}Z")),
            },
        })
    }
}

impl Scalar {
    pub fn from_ms(ms: u64) -> Self {
        Self::Time(i128::from(ms) * i128::from(NANOS_PER_MS))
    }
}

/// jiff's `Timestamp` would take more than RFC 3339, and not the last day of the year 9999.
fn utc(raw: &RawJson) -> Option<DateTime> {
    static RFC_3339: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i-u)^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:(\.\d{1,9})\d*)?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let text: String = raw.parse()?;
    let parts = RFC_3339.captures(&text)?;
    let part = |index| parts.get(index).map_or("", |found| found.as_str());
    let minutes = |index| format!("{}{}", part(3), part(index)).parse::<i64>().unwrap_or(0);
    let offset = SignedDuration::from_mins(minutes(4) * 60 + minutes(5));
    let local: DateTime = [part(1), part(2)].concat().parse().ok()?;
    local.checked_sub(offset).ok().filter(|time| time.year() >= 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(kind: Kind, text: &str) -> Option<String> {
        kind.normalize(&crate::raw_json::from_str(text).unwrap()).map(RawJson::into_string)
    }

    #[test]
    fn a_time_is_read_back_in_utc() {
        for (given, expected) in [
            ("2026-03-01T00:30:00+01:00", "2026-02-28T23:30:00.000Z"),
            ("2026-03-01t00:30:00.1234567891z", "2026-03-01T00:30:00.123456789Z"),
            ("9999-12-31T23:59:59Z", "9999-12-31T23:59:59.000Z"),
        ] {
            assert_eq!(stored(Kind::Timestamp, &format!("{given:?}")), Some(format!("{expected:?}")));
        }
    }

    #[test]
    fn nothing_is_coerced() {
        for (kind, text) in [
            (Kind::Integer, "1.5"),
            (Kind::Integer, "9223372036854775808"),
            (Kind::Integer, "\"1\""),
            (Kind::Number, "1e400"),
            (Kind::Boolean, "1"),
            (Kind::Text, "1"),
            (Kind::Text, r#""\ud800""#),
            (Kind::Reference, "[\"rev_1\"]"),
            (Kind::Timestamp, "\"2026-03-01\""),
            (Kind::Timestamp, "\"2026-03-01T00:30:00\""),
            (Kind::Timestamp, "\"2026-03-01T00:30:001Z\""),
            (Kind::Timestamp, "\"2026-02-30T00:30:00Z\""),
            (Kind::Timestamp, "\"9999-12-31T23:59:59-01:00\""),
        ] {
            assert_eq!(stored(kind, text), None, "{text}");
        }
    }
}
