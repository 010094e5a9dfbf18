//! An operation's parameters and request body.

use std::collections::{HashMap, HashSet};

use bythebook_spec::{Example, Field, Location, Route, Schemas};
use serde_json::{Value, json};

use super::{literal_example, media, without_empty};
use crate::extract::{Topic, path, requests};

pub fn path_parameters(path: &str, fields: &[Field], schemas: &Schemas) -> Vec<Value> {
    let described: HashMap<&str, &Field> = fields.iter().rev().map(|field| (&*field.name, field)).collect();
    let mut seen = HashSet::new();
    let parameter = |name: &str| {
        let field = described.get(name).filter(|field| field.location.is_none_or(|place| place == Location::Path));
        let stated = field.and_then(|field| field.json_type.as_deref()).unwrap_or("string");
        let schema = schemas.parameters.get(name).cloned().unwrap_or_else(|| json!({"type": stated}));
        let description = field.map(|field| &field.description);
        let mut parameter =
            without_empty(json!({"name": name, "in": "path", "required": true, "description": description}));
        parameter["schema"] = schema;
        parameter
    };
    path::parameters(path).filter(|name| seen.insert(*name)).map(parameter).collect()
}

pub fn parameters(route: &Route, path: &str, schemas: &Schemas) -> Vec<Value> {
    let mut parameters = path_parameters(path, &route.request_fields, schemas);
    for (location, name) in [(Location::Query, "query"), (Location::Header, "header")] {
        for field in fields_in(location, route, schemas) {
            let mut parameter = without_empty(
                json!({"name": field.name, "in": name, "required": field.required, "description": field.description}),
            );
            parameter["schema"] = type_schema(field);
            parameters.push(parameter);
        }
    }
    parameters
}

/// The README says which fields there are and which are required. The overlay refines each.
pub fn body(route: &Route, schemas: &Schemas) -> Option<Value> {
    let overlaid = schemas.requests.get(&route.signature());
    // A name such as `owner.id` is a field of a field.
    let mut fields = fields_in(Location::Body, route, schemas);
    fields.retain(|field| !field.name.contains(['.', '[']));
    let is_json = overlaid.is_some() || sent_bodies(route).next().is_some();
    if !is_json && fields.is_empty() {
        return None;
    }
    let schema = match overlaid.map(|body| body.schema.clone()) {
        Some(schema) if !schema.is_object() => Some(schema),
        None if fields.is_empty() => None,
        schema => Some(with_fields(schema.unwrap_or_else(|| json!({"type": "object"})), &fields)),
    };
    let has_required_field = fields.iter().any(|field| field.required == Some(true));
    let media_type = if is_json { "application/json" } else { "*/*" };
    Some(json!({
        "required": has_required_field || overlaid.is_some_and(|body| body.required),
        "content": {media_type: media(schema, literal_example(sent_bodies(route)))},
    }))
}

/// `schema` is an object.
pub fn with_fields(mut schema: Value, fields: &[&Field]) -> Value {
    let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    let mut listed: HashSet<Value> = required.iter().cloned().collect();
    for field in fields {
        let property = properties.entry(&field.name).or_insert_with(|| type_schema(field));
        if property.is_object() && !field.description.is_empty() {
            property["description"] = json!(field.description);
        }
        if field.required == Some(true) && listed.insert(json!(field.name)) {
            required.push(json!(field.name));
        }
    }
    if !properties.is_empty() {
        schema["properties"] = properties.into();
    }
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn type_schema(field: &Field) -> Value {
    match &field.json_type {
        Some(stated) if field.description.contains("null") => json!({"type": [stated, "null"]}),
        Some(stated) => json!({"type": stated}),
        None => json!({}),
    }
}

/// A field with no stated place is in the path if that names it, else in the body if there can be one.
fn fields_in<'a>(location: Location, route: &'a Route, schemas: &Schemas) -> Vec<&'a Field> {
    let has_body = matches!(&*route.method, "POST" | "PUT" | "PATCH")
        || schemas.requests.contains_key(&route.signature())
        || sent_bodies(route).next().is_some();
    let in_path: HashSet<&str> = path::parameters(&route.path).collect();
    let place = |field: &Field| match field.location {
        Some(stated) => stated,
        None if in_path.contains(&*field.name) => Location::Path,
        None if has_body => Location::Body,
        None => Location::Query,
    };
    let mut seen = HashSet::new();
    route.request_fields.iter().filter(|field| place(field) == location && seen.insert(&field.name)).collect()
}

/// JSON under no heading about the request, and in no command, may as well be an answer.
fn sent_bodies(route: &Route) -> impl Iterator<Item = &Value> {
    let is_sent = |example: &&Example| match &requests::in_example(&example.text)[..] {
        [] => matches!(Topic::of(&example.source.heading), Topic::Request(_)),
        requests => requests.iter().all(|request| request.method == route.method),
    };
    let can_send = !matches!(&*route.method, "GET" | "HEAD");
    route.examples.iter().filter(move |_| can_send).filter(is_sent).filter_map(|example| example.json.as_ref())
}
