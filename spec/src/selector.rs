//! How an overlay points at one value of the limits table.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{Dimension, Limit, Quantity, Role};

/// Patterns are probed up to this length; one that matches more has no longest match.
const LONGEST_PROBE: usize = 4096;

/// Points at one value of one limit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Selector {
    /// The limit's id.
    pub limit: String,
    pub take: Take,
    #[serde(default)]
    pub role: Role,
    /// Which of several that fit, from 0.
    #[serde(default)]
    pub nth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Take {
    /// A number with no unit.
    Count,
    /// Bytes, with a KB read as 1,024.
    Size,
    /// Bytes, with a KB read as 1,000.
    DecimalSize,
    /// Milliseconds.
    Time,
    /// A regular expression.
    Pattern,
    /// The length of the longest run of `a` that the regular expression matches.
    LongestMatch,
    /// Every character of a list of characters and ranges.
    Alphabet,
}

pub(crate) fn select(limit: &Limit, selector: &Selector) -> Option<Value> {
    let quantity = |dimension| {
        let fits = |quantity: &&Quantity| quantity.dimension() == dimension && quantity.role == selector.role;
        limit.quantities.iter().filter(fits).nth(selector.nth)
    };
    let pattern = || limit.patterns.get(selector.nth);
    Some(match selector.take {
        Take::Count => quantity(Dimension::Count)?.high().into(),
        Take::Size => quantity(Dimension::Size)?.high().into(),
        Take::DecimalSize => quantity(Dimension::Size)?.low().into(),
        Take::Time => quantity(Dimension::Time)?.high().into(),
        Take::Pattern => pattern()?.as_str().into(),
        Take::LongestMatch => longest_match(pattern()?)?.into(),
        Take::Alphabet => alphabet(pattern()?).into(),
    })
}

fn longest_match(pattern: &str) -> Option<usize> {
    let regex = regex::Regex::new(pattern).ok()?;
    let probe = "a".repeat(LONGEST_PROBE);
    (1..=LONGEST_PROBE).rev().find(|&length| regex.is_match(&probe[..length])).filter(|&length| length < LONGEST_PROBE)
}

fn alphabet(list: &str) -> String {
    let expand = |item: &str| match item.chars().collect::<Vec<_>>()[..] {
        [first, '–' | '-', last] => (first..=last).collect(),
        _ => item.to_owned(),
    };
    list.split_whitespace().map(expand).collect()
}
