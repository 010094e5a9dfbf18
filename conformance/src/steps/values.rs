//! Checking and remembering one value: a part of an answer, the usage, the mailbox, or an expression.

use std::cmp::Ordering;
use std::sync::LazyLock;
use std::time::Duration;

use cucumber::{given, then, when};
use regex::Regex;
use serde_json::Value;

use crate::call::Exchange;
use crate::json::{self, items};
use crate::outcome::{Result, Stop};
use crate::services::Lag;
use crate::stage::{Stage, World};

const VERBS: [&str; 13] = [
    "is absent",
    "is not",
    "is at least",
    "is at most",
    "is more than",
    "is less than",
    "is one of",
    "is",
    "has the length",
    "has",
    "contains",
    "does not contain",
    "matches",
];

#[then(
    regex = r"^((?:the (?:answer's|answers'|walk's|mailbox's) \S+|the mailbox|the usage|the body|\$\{.+?\}) (?:is|has|contains|does not contain|matches) .+)$"
)]
async fn value_holds(world: &mut World, sentence: String) -> Result {
    let (words, predicate) = split(&sentence)?;
    let expression = expression(words);
    let verb = VERBS.into_iter().find(|verb| predicate.starts_with(verb)).unwrap_or("is");
    let operand = predicate[verb.len()..].trim();
    let check = async |stage: &mut Stage, about: Option<&Exchange>| {
        let (operand, any_order) =
            operand.strip_suffix(" in any order").map_or((operand, false), |operand| (operand, true));
        let wanted = if verb == "is absent" { Value::Null } else { stage.render_json(operand).await? };
        let found = stage.evaluate(&expression).await?;
        if holds(found.as_ref(), verb, &wanted, any_order)? {
            stage.asserted();
            return Ok(());
        }
        let expected = format!(
            "{words} {verb} {}",
            if verb == "is absent" { String::new() } else { crate::http::excerpt(&wanted.to_string()) }
        );
        Err(stage.fail_on(about, expected, &found.map_or("nothing there".into(), |found| found.to_string())))
    };
    let names = crate::template::names(&expression)?;
    if names.contains("answer") || names.contains("body") {
        return world.verify(Lag::Content, async |stage, exchange| check(stage, Some(&exchange)).await).await;
    }
    let is_live = Stage::is_live(&expression)?;
    let about = world.last().ok().filter(|_| !is_live);
    let bound = if is_live { world.session.read_wait() } else { Duration::ZERO };
    let outcome = world.poll(bound, async |stage| check(stage, about.as_deref()).await).await;
    outcome.map_err(|stop| stop.amend(|failure| failure.in_race = names.contains("answers")))
}

#[given(regex = r#"^(.+) is remembered as "(\w+)"$"#)]
#[when(regex = r#"^(.+) is remembered as "(\w+)"$"#)]
async fn remember(world: &mut World, words: String, name: String) -> Result {
    let value = world.required(&expression(&words)).await?;
    if let Some(place) = world.last().ok().and_then(|last| world.subject.service.place_of(&value, &last.call)) {
        world.places.insert(name.clone(), place);
    }
    world.remembered.insert(name, value);
    Ok(())
}

/// The sentence's subject, and the rest.
fn split(sentence: &str) -> Result<(&str, &str)> {
    static SUBJECT: LazyLock<Regex> = crate::pattern!(r"^the (?:\w+'s? \S+|\w+)");
    let end = match sentence.strip_prefix("${") {
        Some(rest) => crate::template::closing_brace(rest).map(|index| index + "${}".len()),
        None => SUBJECT.find(sentence).map(|found| found.end()),
    };
    let (subject, rest) = sentence.split_at(end.ok_or_else(|| Stop::trouble(format!("`{sentence}` has no subject")))?);
    Ok((subject, rest.trim_start()))
}

/// `the answer's tables[].name` as an expression.
fn expression(words: &str) -> String {
    if let Some(inner) = words.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
        return inner.into();
    }
    let words = words.strip_prefix("the ").unwrap_or(words);
    let Some((owner, path)) = words.split_once(' ') else {
        return if words == "usage" { "stored_bytes" } else { words }.into();
    };
    let root = owner.trim_end_matches("'s").trim_end_matches('\'');
    let path = format!("{root}{}{path}", if path.starts_with('[') { "" } else { "." });
    match path.split_once("[].") {
        Some((list, attribute)) => format!("{list}|map(attribute='{attribute}')|list"),
        None => path,
    }
}

fn holds(found: Option<&Value>, verb: &str, wanted: &Value, any_order: bool) -> Result<bool> {
    let Some(found) = found else { return Ok(verb == "is absent") };
    let order = found.as_number().zip(wanted.as_number()).map(|(found, wanted)| json::compare_numbers(found, wanted));
    let contains = || match found {
        Value::String(text) => wanted.as_str().is_some_and(|part| text.contains(part)),
        _ => items(found).iter().any(|item| json::includes(item, wanted)),
    };
    Ok(match verb {
        "is absent" => false,
        "is" if any_order => found.is_array() && json::same_in_any_order(items(found), items(wanted)),
        "is" => json::same(found, wanted),
        "is not" => !json::same(found, wanted),
        "is at least" => order.is_some_and(Ordering::is_ge),
        "is at most" => order.is_some_and(Ordering::is_le),
        "is more than" => order.is_some_and(Ordering::is_gt),
        "is less than" => order.is_some_and(Ordering::is_lt),
        "is one of" => items(wanted).iter().any(|option| json::same(found, option)),
        "has the length" => length(found).is_some_and(|length| *wanted == length),
        "has" => json::includes(found, wanted),
        "contains" => contains(),
        "does not contain" => !contains(),
        _ => {
            let pattern = Regex::new(json::text(wanted)).map_err(|error| Stop::trouble(error.to_string()))?;
            found.as_str().is_some_and(|text| pattern.is_match(text))
        }
    })
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::Array(items) => Some(items.len()),
        Value::Object(object) => Some(object.len()),
        Value::String(text) => Some(text.chars().count()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_subject_becomes_an_expression() {
        assert_eq!(expression("the answer's record._version"), "answer.record._version");
        assert_eq!(expression("the answers' [].record.n"), "answers|map(attribute='record.n')|list");
        assert_eq!(expression("the usage"), "stored_bytes");
        assert_eq!(split("${a is defined} is true").unwrap(), ("${a is defined}", "is true"));
    }

    #[test]
    fn every_verb_can_fail() {
        let cases = [
            ("is absent", json!(null), json!(null)),
            ("is not", json!(1), json!(1.0)),
            ("is at least", json!(1), json!(2)),
            ("is at most", json!("1"), json!(2)),
            ("is more than", json!(2), json!(2)),
            ("is less than", json!(2), json!(2)),
            ("is one of", json!(3), json!([1, 2])),
            ("is", json!({"a": 1, "b": 2}), json!({"a": 1})),
            ("has the length", json!([1]), json!(2)),
            ("has", json!({}), json!({"a": null})),
            ("contains", json!("abc"), json!("d")),
            ("does not contain", json!([{"a": 1}]), json!({"a": 1})),
            ("matches", json!("abc"), json!("^b")),
        ];
        assert_eq!(cases.clone().map(|(verb, ..)| verb), VERBS);
        for (verb, found, wanted) in cases {
            assert!(!holds(Some(&found), verb, &wanted, false).unwrap(), "{verb}");
            assert_eq!(holds(None, verb, &wanted, false).unwrap(), verb == "is absent");
        }
    }
}
