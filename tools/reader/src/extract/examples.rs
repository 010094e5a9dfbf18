//! Code blocks, and the JSON in them.

use std::collections::HashSet;

use bythebook_spec::Example;
use serde_json::{Deserializer, Value};

use crate::markdown::inline::fold;
use crate::markdown::{Block, Kind};

pub fn read(block: &Block) -> Option<Example> {
    let Kind::Code { language, content } = &block.kind else { return None };
    let mut example = Example::default();
    example.language.clone_from(language);
    example.text = fold(content);
    example.json = first_json(&example.text).or_else(|| first_json(&curl_body(&example.text)?));
    example.source = block.position.clone();
    Some(example)
}

/// The keys that the examples show inside other values, and never at the top.
pub fn inner_keys(examples: &[Example]) -> HashSet<&str> {
    let bodies = || examples.iter().filter_map(|example| example.json.as_ref());
    let mut keys = HashSet::new();
    let mut pending: Vec<&Value> = bodies().collect();
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten());
        for (key, inner) in value.as_object().into_iter().flatten() {
            keys.insert(key.as_str());
            pending.push(inner);
        }
    }
    for (key, _) in bodies().filter_map(Value::as_object).flatten() {
        keys.remove(key.as_str());
    }
    keys
}

/// A block may show several bodies, one after the other.
fn first_json(text: &str) -> Option<Value> {
    let value: Value = Deserializer::from_str(text).into_iter().next()?.ok()?;
    (value.is_object() || value.is_array()).then_some(value)
}

fn curl_body(command: &str) -> Option<String> {
    let option = regex!(r#" (?:-d|--data(?:-raw|-binary)?|--json)[ =]?(?:'([^']*)'|"((?:[^"\\]|\\.)*)")"#);
    let found = option.captures(command)?;
    let single_quoted = found.get(1).map(|body| body.as_str().to_owned());
    single_quoted.or_else(|| Some(regex!(r#"\\(["\\$`])"#).replace_all(found.get(2)?.as_str(), "$1").into_owned()))
}
