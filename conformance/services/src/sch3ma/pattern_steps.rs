//! Steps that compare whole records with patterns, in every spelling that the manual allows.

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::excerpt;
use bythebook_engine::wire::json::{items, same, text};
use serde_json::{Value, json};

use super::answers::{error, result};
use super::order::instant;
use super::record_steps::name_of;
use super::{ID, Sch3ma, World};

// What a pattern may have in place of a value.
pub const ABSENT: &str = "(absent)";
pub const A_TIME: &str = "(a time)";
/// These two compare a time with the one that the record had when it got its name.
pub const UNCHANGED: &str = "(unchanged)";
pub const LATER: &str = "(later)";

pub fn register(steps: &mut Steps<Sch3ma>) {
    steps.then(r"(the answer|any record in the error) shows (\w+) as (\{.*\})", shows);
    steps.then(r"the pages hold (\{.*?\})(?:, and perhaps (\{.*\}))?", pages_hold);
}

async fn shows(world: &mut World, place: String, name: String, pattern: String) -> Result {
    let (last, pattern) = (world.exchanges.last()?, world.render_json(&pattern).await?);
    match place.as_str() {
        "the answer" => require_match(world, &name, result(&last), &pattern),
        _ => match &error(&last)["record"] {
            Value::Null => Ok(()),
            record => require_match(world, &name, record, &pattern),
        },
    }
}

/// Each argument is an object of patterns, by the names of the records.
async fn pages_hold(world: &mut World, required: String, optional: String) -> Result {
    let (required, optional) = (world.render_json(&required).await?, world.render_object(&optional).await?);
    let found = world.variables.values.get("found").cloned().ok_or_else(|| Stop::script("no list has been read"))?;
    let names = Vec::from_iter(items(&found).iter().map(|record| name_of(world, text(&record[ID]))));
    let (last, got) = (world.exchanges.last()?, json!(names).to_string());
    if let Some(missing) = keys(&required).find(|name| !names.iter().any(|found| found == *name)) {
        return Err(world.fail_on(Some(&last), format!("a list with {missing}"), &got));
    }
    for (name, record) in names.iter().map(text).zip(items(&found)) {
        let unwanted = || world.fail_on(Some(&last), format!("a list without {name}"), &got);
        let pattern = required.get(name).or(optional.get(name)).ok_or_else(unwanted)?;
        require_match(world, name, record, pattern)?;
    }
    world.evidence.asserted();
    Ok(())
}

/// A record also has to keep its id and its time of creation.
fn require_match(world: &mut World, name: &str, record: &Value, pattern: &Value) -> Result {
    let named = world.variables.values.get(name).ok_or_else(|| Stop::script(format!("no record is named {name}")))?;
    let lasting = json!({ID: named[ID], "created_at": named["created_at"]});
    for pattern in [&lasting, pattern] {
        if let Some(field) = keys(pattern).find(|field| !matches(record.get(field), &pattern[field], &named[field])) {
            let expected = format!("the {field} of {name} to be {}", excerpt(&pattern[field].to_string()));
            let got = record.get(field).map_or(ABSENT.into(), Value::to_string);
            return Err(world.fail_on(Some(&*world.exchanges.last()?), expected, &got));
        }
    }
    world.evidence.asserted();
    Ok(())
}

fn matches(found: Option<&Value>, pattern: &Value, earlier: &Value) -> bool {
    let Some(found) = found else { return pattern.is_null() || pattern == ABSENT };
    let order_to = |other: &Value| Some(instant(found)?.cmp(&instant(other)?));
    match text(pattern) {
        ABSENT => false,
        A_TIME => instant(found).is_some(),
        UNCHANGED => order_to(earlier).is_some_and(|order| order.is_eq()),
        LATER => order_to(earlier).is_some_and(|order| order.is_gt()),
        // An empty reference may still be an object.
        _ if pattern.is_null() => found.is_null() || *found == json!({ID: null}),
        _ if pattern.get(ID).is_some() => keys(pattern).all(|key| matches(found.get(key), &pattern[key], &Value::Null)),
        _ => same(found, pattern) || order_to(pattern).is_some_and(|order| order.is_eq()),
    }
}

fn keys(object: &Value) -> impl Iterator<Item = &String> {
    object.as_object().into_iter().flat_map(|object| object.keys())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(found: Value, pattern: Value) -> bool {
        matches(Some(&found), &pattern, &json!("2024-01-01T10:00:00Z"))
    }

    #[test]
    fn an_empty_field_may_be_left_out_but_a_hidden_one_may_not_be_null() {
        assert!(matches(None, &Value::Null, &Value::Null));
        assert!(!fits(Value::Null, ABSENT.into()));
        assert!(!fits(json!({"id": "a", "note": null}), json!({"id": "a", "note": ABSENT})));
    }

    #[test]
    fn only_a_reference_may_have_more_keys() {
        assert!(fits(json!({"id": "a", "more": 1}), json!({"id": "a"})));
        assert!(!fits(json!("a"), json!({"id": "a"})));
        assert!(!fits(json!({"key": 1, "more": 1}), json!({"key": 1})));
    }

    #[test]
    fn times_are_compared_as_instants() {
        let same_instant = json!("2024-01-01T11:00:00.000+01:00");
        assert!(fits(same_instant.clone(), UNCHANGED.into()) && !fits(same_instant.clone(), LATER.into()));
        assert!(fits(same_instant, json!("2024-01-01T10:00:00Z")));
    }
}
