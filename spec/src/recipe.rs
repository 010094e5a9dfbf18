//! A row of the access recipes table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Position;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recipe {
    /// The slug of the label.
    pub id: String,
    /// The words that open the row: its first cell up to a colon, a comma or a parenthesis.
    pub label: String,
    /// The whole first cell.
    pub need: String,
    /// Each setting that the row gives, by name. The others keep their defaults.
    pub settings: BTreeMap<String, Setting>,
    /// The parts of the row that follow no known form. A recipe that has any cannot be tested.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    pub source: Position,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Setting {
    /// A JSON literal, `null` included.
    Value { value: Value },
    /// The recipe works whatever this setting is.
    Any,
    /// A group with no members.
    EmptyGroup,
    /// A group with members. One name in two cells is one group.
    Group { name: String },
    /// A column of the table.
    Column { name: String, column_type: String },
}
