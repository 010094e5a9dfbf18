//! An operation's responses.

use std::collections::{BTreeMap, BTreeSet};

use bythebook_spec::{ErrorRow, Route, Schemas};
use serde_json::{Map, Value, json};

use super::request::with_fields;
use super::{literal_example, media, without_empty};

pub fn of(route: &Route, shared: &[ErrorRow], schemas: &Schemas) -> Map<String, Value> {
    let success_status = route.response.status.map_or("2XX".to_owned(), |status| status.to_string());
    let mut by_status: BTreeMap<u16, BTreeMap<Option<&str>, &ErrorRow>> = BTreeMap::new();
    // The route's own row comes last, and so replaces the shared one.
    for row in shared.iter().chain(&route.errors) {
        by_status.entry(row.status).or_default().insert(row.code.as_deref(), row);
    }
    let errors = by_status.iter().map(|(status, rows)| (status.to_string(), error(rows, schemas)));
    [(success_status, success(route, schemas))].into_iter().chain(errors).collect()
}

fn success(route: &Route, schemas: &Schemas) -> Value {
    // An error's example may come first, and only its envelope would tell.
    let first = route.response.examples.iter().find_map(|example| example.json.as_ref());
    let shown = first.filter(|body| body["error"].is_null() && body["code"].is_null());
    let fields: Vec<_> = route.response.fields.iter().filter(|field| !field.name.contains(['.', '['])).collect();
    let listed = || (shown?.is_object() && !fields.is_empty()).then(|| with_fields(json!({"type": "object"}), &fields));
    let schema = schemas.answers.get(&route.signature()).cloned().or_else(listed);
    let content = (schema.is_some() || shown.is_some())
        .then(|| forms(media(schema, literal_example(shown.into_iter())), schemas));
    without_empty(json!({"description": "Success", "content": content}))
}

fn error(rows: &BTreeMap<Option<&str>, &ErrorRow>, schemas: &Schemas) -> Value {
    let line = |row: &&ErrorRow| {
        let causes = if row.causes.is_empty() { "an error".to_owned() } else { row.causes.join("; ") };
        row.code.as_ref().map_or_else(|| format!("- {causes}"), |code| format!("- `{code}`: {causes}"))
    };
    let codes: BTreeSet<&str> = rows.keys().flatten().copied().collect();
    // Nothing is known of the body of an error that has no code.
    let envelope = schemas.error.as_ref().filter(|_| !rows.contains_key(&None));
    let content = envelope.map(|envelope| {
        let of_code = |code: &&str| {
            without_empty(
                json!({"properties": {"code": {"const": code}}, "allOf": Vec::from_iter(schemas.errors.get(*code))}),
            )
        };
        let schema = json!({"allOf": [envelope], "anyOf": codes.iter().map(of_code).collect::<Vec<_>>()});
        forms(media(Some(schema), None), schemas)
    });
    let description = rows.values().map(line).collect::<Vec<_>>().join("\n");
    without_empty(json!({"description": description, "x-codes": codes, "content": content}))
}

fn forms(json: Value, schemas: &Schemas) -> Map<String, Value> {
    let texts = schemas.text_forms.iter().map(|form| (form.clone(), json!({"schema": {"type": "string"}})));
    [("application/json".to_owned(), json)].into_iter().chain(texts).collect()
}
