//! A spec and its overlay as an OpenAPI 3.1 document.

mod request;
mod responses;

use std::collections::HashMap;

use bythebook_spec::{Overlay, Route, Schemas, Spec, slug};
use serde_json::{Map, Value, json};

use crate::extract::path;

const SCHEMAS: &str = "#/components/schemas/";
const BEARER: &str = "bearer";

/// States only what the spec and the overlay do. [`Overlay::default`] adds nothing.
pub fn openapi(spec: &Spec, overlay: &Overlay) -> Value {
    let schemas = Schemas::new(spec, overlay);
    let mut paths = Paths::default();
    for route in &spec.routes {
        let path = paths.spelling_of(&route.path);
        paths.add(&route.method, &path, operation(route, &path, spec, &schemas));
    }
    for side in &spec.side_routes {
        let path = paths.spelling_of(&side.path);
        let parameters = request::path_parameters(&path, &[], &schemas);
        let operation = json!({"parameters": parameters, "responses": {"default": {"description": side.description}}});
        paths.add(&side.method, &path, operation);
    }
    let mut components = json!({"schemas": schemas.definitions});
    if spec.routes.iter().any(takes_bearer) {
        components["securitySchemes"] = json!({BEARER: {"type": "http", "scheme": "bearer"}});
    }
    let mut document = without_empty(json!({
        "openapi": "3.1.0",
        "info": {"title": spec.service, "version": "unversioned"},
        "servers": Vec::from_iter(spec.base_url.iter().map(|url| json!({"url": url}))),
    }));
    document["paths"] = paths.items.into();
    document["components"] = without_empty(components);
    point_at_components(&mut document);
    document
}

#[derive(Default)]
struct Paths {
    items: Map<String, Value>,
    first_of_shape: HashMap<String, String>,
    id_uses: HashMap<String, usize>,
}

impl Paths {
    /// OpenAPI forbids two paths that differ only in their parameters' names.
    fn spelling_of(&mut self, path: &str) -> String {
        self.first_of_shape.entry(path::shape(path)).or_insert_with(|| path.to_owned()).clone()
    }

    fn add(&mut self, method: &str, path: &str, operation: Value) {
        let id = slug(&format!("{method} {path}"));
        let uses = *self.id_uses.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        let slot = &mut self.items.entry(path).or_insert(Value::Null)[method.to_lowercase()];
        if slot.is_null() {
            *slot = without_empty(operation);
            slot["operationId"] = if uses == 1 { id } else { format!("{id}--{uses}") }.into();
        } else {
            // The two are one operation to OpenAPI, which may give the answers of either.
            for (status, response) in operation["responses"].as_object().into_iter().flatten() {
                if slot["responses"][status].is_null() {
                    slot["responses"][status] = response.clone();
                }
            }
        }
    }
}

fn operation(route: &Route, path: &str, spec: &Spec, schemas: &Schemas) -> Value {
    json!({
        "summary": route.purpose,
        "description": if route.auth.is_empty() { &route.callers } else { &route.auth },
        "x-inferred": route.inferred.then_some(true),
        "security": takes_bearer(route).then(|| json!([{BEARER: []}])),
        "parameters": request::parameters(route, path, schemas),
        "requestBody": request::body(route, schemas),
        "responses": responses::of(route, &spec.errors, schemas),
    })
}

fn takes_bearer(route: &Route) -> bool {
    let examples = route.examples.iter().map(|example| &example.text);
    let fields = route.request_fields.iter().map(|field| &field.description);
    let mut texts = [&route.auth, &route.callers].into_iter().chain(examples).chain(fields);
    texts.any(|text| regex!(r"(?-u:\b)Bearer(?-u:\b)|bearer token").is_match(text))
}

fn without_empty(mut object: Value) -> Value {
    if let Some(keys) = object.as_object_mut() {
        keys.retain(|_, value| ![json!(null), json!(""), json!([]), json!({})].contains(value));
    }
    object
}

fn point_at_components(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(point_at_components),
        Value::Object(object) => {
            for (key, inner) in object.iter_mut().filter(|(key, _)| *key != "example") {
                match inner.as_str().and_then(|reference| reference.strip_prefix("#/$defs/")) {
                    Some(name) if key == "$ref" => *inner = format!("{SCHEMAS}{name}").into(),
                    _ => point_at_components(inner),
                }
            }
        }
        _ => {}
    }
}

/// A media type, with a schema and an example where there are any.
fn media(schema: Option<Value>, example: Option<&Value>) -> Value {
    without_empty(json!({"schema": schema, "example": example}))
}

/// The first body that stands for itself. One with a placeholder would not pass its own schema.
fn literal_example<'a>(mut bodies: impl Iterator<Item = &'a Value>) -> Option<&'a Value> {
    bodies.find(|body| !regex!(r#"<|…|\.\.\.|"""#).is_match(&body.to_string()))
}
