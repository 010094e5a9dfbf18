//! A spec joined with its overlay.

use std::collections::BTreeMap;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::overlay::{Selector, Take};
use crate::{Dimension, Example, Limit, Overlay, Quantity, Route, Spec};

/// Patterns are probed up to this length; one that matches more has no longest match.
const LONGEST_PROBE: usize = 4096;

/// A spec, with the schemas and the named limit values of its overlay.
#[derive(Debug)]
pub struct Contract {
    spec: Spec,
    answers: BTreeMap<String, Validator>,
    error: Option<Validator>,
    errors: BTreeMap<String, Validator>,
    limits: BTreeMap<String, LimitValue>,
    problems: Vec<String>,
}

/// A value that the overlay names, as the spec has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LimitValue {
    /// The id of the limit that it comes from.
    pub limit: String,
    /// A number or a string.
    pub value: Value,
}

impl Contract {
    pub fn new(spec: Spec, overlay: &Overlay) -> Self {
        let mut contract = Self {
            spec,
            answers: BTreeMap::new(),
            error: None,
            errors: BTreeMap::new(),
            limits: BTreeMap::new(),
            problems: Vec::new(),
        };
        contract.join_schemas(overlay);
        contract.join_limits(overlay);
        contract.try_examples();
        contract
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Overlay entries that match nothing, and examples of the README that a schema rejects.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn limit_values(&self) -> &BTreeMap<String, LimitValue> {
        &self.limits
    }

    pub fn has_schema(&self, route: &Route) -> bool {
        self.answers.contains_key(&route.signature())
    }

    /// The first way in which a JSON success of `route` breaks its schema.
    pub fn answer_fault(&self, route: &Route, body: &Value) -> Option<String> {
        first_fault(self.answers.get(&route.signature()), body, |_| false)
    }

    /// The first way in which a JSON error breaks the envelope, or the schema of its code.
    pub fn error_fault(&self, code: &str, body: &Value) -> Option<String> {
        first_fault(self.error.iter().chain(self.errors.get(code)), body, |_| false)
    }

    fn join_schemas(&mut self, overlay: &Overlay) {
        for (name, schema) in &overlay.answers {
            let Some(signature) = self.spec.route(name).map(Route::signature) else {
                self.problems.push(format!("the overlay has a schema for `{name}`, which names no single route"));
                continue;
            };
            if let Some(validator) = self.compile(name, schema, overlay) {
                self.answers.insert(signature, validator);
            }
        }
        self.error = overlay.error.as_ref().and_then(|schema| self.compile("error", schema, overlay));
        for (code, schema) in &overlay.errors {
            let mut rows = self.spec.routes.iter().flat_map(|route| &route.errors).chain(&self.spec.errors);
            if !rows.any(|row| row.code.as_ref() == Some(code)) {
                self.problems
                    .push(format!("the overlay has a schema for the code `{code}`, which no error table lists"));
            } else if let Some(validator) = self.compile(code, schema, overlay) {
                self.errors.insert(code.clone(), validator);
            }
        }
    }

    fn compile(&mut self, name: &str, schema: &Value, overlay: &Overlay) -> Option<Validator> {
        jsonschema::validator_for(&json!({"$defs": overlay.definitions, "allOf": [schema]}))
            .map_err(|error| self.problems.push(format!("the overlay's schema for `{name}` is not valid: {error}")))
            .ok()
    }

    fn join_limits(&mut self, overlay: &Overlay) {
        for (name, selector) in &overlay.limits {
            let limit = self.spec.limits.iter().find(|limit| limit.id == selector.limit);
            match limit.and_then(|limit| select(limit, selector)) {
                Some(value) => {
                    self.limits.insert(name.clone(), LimitValue { limit: selector.limit.clone(), value });
                }
                None => self
                    .problems
                    .push(format!("the overlay's `{name}` matches no value of a limit `{}`", selector.limit)),
            }
        }
    }

    fn try_examples(&mut self) {
        let rejected: Vec<String> = (self.spec.routes.iter())
            .flat_map(|route| route.response.examples.iter().map(move |example| (route, example)))
            .filter_map(|(route, example)| {
                let fault = self.example_fault(route, example)?;
                Some(format!(
                    "the overlay rejects the example of {} at line {}: {fault}",
                    route.signature(),
                    example.source.line
                ))
            })
            .collect();
        self.problems.extend(rejected);
    }

    fn example_fault(&self, route: &Route, example: &Example) -> Option<String> {
        let body = example.json.as_ref()?;
        match body["code"].as_str() {
            Some(code) if body["ok"] == false => {
                first_fault(self.error.iter().chain(self.errors.get(code)), body, is_placeholder)
            }
            _ => first_fault(self.answers.get(&route.signature()), body, is_placeholder),
        }
    }
}

fn first_fault<'a>(
    validators: impl IntoIterator<Item = &'a Validator>,
    body: &Value,
    excused: fn(&Value) -> bool,
) -> Option<String> {
    validators.into_iter().filter(|validator| !validator.is_valid(body)).find_map(|validator| {
        let error = validator.iter_errors(body).find(|error| !excused(error.instance()))?;
        Some(format!("at \"{}\": {}", error.instance_path(), error.masked()))
    })
}

/// Examples stand `<a name>`, an ellipsis or nothing in for real values, and elide keys with `"…"`.
fn is_placeholder(value: &Value) -> bool {
    let elided = |text: &str| text.contains('…') || text.contains("...");
    match value {
        Value::String(text) => text.is_empty() || text.contains('<') || elided(text),
        Value::Object(object) => object.keys().any(|key| elided(key)),
        _ => false,
    }
}

fn select(limit: &Limit, selector: &Selector) -> Option<Value> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn contract(overlay: Value, example: Value) -> Contract {
        let at = json!({"line": 7, "column": 1});
        let spec = json!({
            "format_version": 1, "service": "s", "base_url": null, "errors": [], "recipes": [],
            "routes": [{"method": "POST", "path": "/things/get", "errors": [], "response": {
                "status": 200, "fields": [], "source": at,
                "examples": [{"language": "json", "text": "", "json": example, "source": at}]}}],
            "limits": [{"id": "body", "label": "Body", "value": "", "statuses": [], "source": at,
                "patterns": ["^[a-z]{1,9}$", "a–c 0-1 -"],
                "quantities": [{"value": 1, "unit": null, "role": "min"}, {"value": 5, "unit": null, "role": "max"},
                               {"value": 2, "unit": "KB", "role": "max"}, {"value": 3, "unit": "minutes", "role": "max"}]}],
        });
        Contract::new(Spec::from_json(&spec.to_string()).unwrap(), &Overlay::from_json(&overlay.to_string()).unwrap())
    }

    #[test]
    fn each_kind_of_selector_takes_its_value() {
        for (take, nth, expected) in [
            ("count", 0, json!(5)),
            ("size", 0, json!(2048)),
            ("decimal_size", 0, json!(2000)),
            ("time", 0, json!(180_000)),
            ("longest_match", 0, json!(9)),
            ("alphabet", 1, json!("abc01-")),
        ] {
            let contract = contract(json!({"limits": {"x": {"limit": "body", "take": take, "nth": nth}}}), json!({}));
            assert_eq!(contract.limit_values()["x"].value, expected, "{take}");
        }
    }

    #[test]
    fn entries_that_match_nothing_are_problems() {
        let overlay = json!({"answers": {"gone": {}}, "errors": {"gone": {}}, "limits": {"x": {"limit": "body", "take": "time", "nth": 1}}});
        assert_eq!(contract(overlay, json!({})).problems().len(), 3);
    }

    #[test]
    fn a_rejected_example_is_a_problem_unless_the_value_is_a_placeholder() {
        let overlay = json!({"answers": {"things/get": {"properties": {"id": {"pattern": "^[0-9]+$"}}}}});
        assert!(contract(overlay.clone(), json!({"id": "<id>"})).problems().is_empty());
        assert!(contract(overlay, json!({"id": "abc"})).problems()[0].contains("line 7"));
    }
}
