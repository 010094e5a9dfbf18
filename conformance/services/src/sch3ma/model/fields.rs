//! Which definitions of a field are sure to be taken, and which values fit them.

use bythebook_engine::wire::json::{compare_numbers, items, text};
use serde_json::Value;

use super::entries;
use super::project::target;
use crate::sch3ma::order::instant;

/// A text field without a `maxLength` may have one of the service's choosing.
const SHORT_TEXT: usize = 100;

/// Shrinking takes parts out of a definition, and may leave one that the manual does not explain.
pub fn is_complete(field: &Value) -> bool {
    let needed: &[&str] =
        if field["type"] == "reference" { &["visible", "to", "on_delete"] } else { &["visible", "type"] };
    needed.iter().all(|option| field[option].is_string())
        && field.get("enum").is_none_or(|choices| !items(choices).is_empty())
        && field.get("default").is_none_or(|default| fits(field, default) == Some(true))
}

/// `None` where the manual does not decide, as for a number that lies on a bound.
pub fn fits(field: &Value, value: &Value) -> Option<bool> {
    match (text(&field["type"]), value) {
        (_, Value::Null) => Some(field["required"] != true),
        ("text", Value::String(text)) if text.is_empty() && field["required"] == true => None,
        ("text", Value::String(text)) if text.len() > SHORT_TEXT && field["maxLength"].is_null() => None,
        ("text", _) => Some(
            value.is_string()
                && !is_too_long(field, value)
                && field["enum"].as_array().is_none_or(|choices| choices.contains(value)),
        ),
        ("integer" | "number", Value::Number(number)) => {
            let order = |bound: &str| field[bound].as_number().map(|bound| compare_numbers(number, bound));
            let is_on_a_bound = [order("min"), order("max")].iter().flatten().any(|order| order.is_eq());
            let is_inside =
                order("min").is_none_or(|order| order.is_gt()) && order("max").is_none_or(|order| order.is_lt());
            (!is_on_a_bound).then_some(is_inside)
        }
        ("boolean", _) => Some(value.is_boolean()),
        ("timestamp", _) => Some(instant(value).is_some()),
        ("json", _) => Some(true),
        ("reference", _) => target(value).map(|_| true),
        _ => Some(false),
    }
}

pub fn is_too_long(field: &Value, value: &Value) -> bool {
    field["maxLength"].as_u64().is_some_and(|most| text(value).chars().count() as u64 > most)
}

/// Whether a record with these cells meets every one of the fields.
pub fn all_fit(fields: &Value, cells: &Value) -> Option<bool> {
    let verdicts = Vec::from_iter(entries(fields).map(|(name, field)| fits(field, &cells[name])));
    if verdicts.contains(&Some(false)) { Some(false) } else { (!verdicts.contains(&None)).then_some(true) }
}
