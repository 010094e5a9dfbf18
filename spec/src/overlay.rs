//! What prose cannot give a machine: exact schemas, and names for the numbers of limits.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Role;

/// Additions to a spec. An overlay restates no status, limit value or recipe.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Overlay {
    /// Schemas that the others refer to as `#/$defs/NAME`.
    #[serde(default, rename = "$defs")]
    pub(crate) definitions: Map<String, Value>,
    /// The JSON Schema of each route's JSON success, by route name.
    #[serde(default)]
    pub(crate) answers: BTreeMap<String, Value>,
    /// The JSON Schema of every JSON error that has a code.
    #[serde(default)]
    pub(crate) error: Option<Value>,
    /// A further JSON Schema for the errors of one code.
    #[serde(default)]
    pub(crate) errors: BTreeMap<String, Value>,
    /// A name for each value that the server or a scenario takes from the limits table.
    #[serde(default)]
    pub(crate) limits: BTreeMap<String, Selector>,
}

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
