//! A collection's definition, as the scenarios and the README's recipes describe it.

use bythebook_engine::wire::Call;
use bythebook_engine::wire::json::{merge, parts};
use bythebook_spec::{Recipe, Setting};
use serde_json::{Map, Value, json};

use super::{COLLECTION, ID};

pub const OPERATIONS: [&str; 4] = ["read", "create", "update", "delete"];
/// The text field that every collection has.
pub const TITLE: &str = "title";
/// How the profile's id of an unknown record starts.
const UNKNOWN_PREFIX: &str = "xxx_";

#[derive(Default)]
pub struct Definition {
    pub rules: Map<String, Value>,
    /// The `visible` of the fields that are not public.
    pub visible: Map<String, Value>,
    /// No field gets a `visible` that the scenario does not give it.
    pub omits_visible: bool,
    /// The grants to declare first.
    pub grants: Map<String, Value>,
}

impl Definition {
    /// `None` for a recipe with a setting that the suite does not know.
    pub fn of(recipe: &Recipe) -> Option<Self> {
        let mut definition = Self::default();
        for (name, setting) in &recipe.settings {
            let Setting::Value { value } = setting else { return None };
            match (name.as_str(), value) {
                ("visible", Value::Null) => definition.omits_visible = true,
                ("visible", Value::Object(visible)) => definition.visible.clone_from(visible),
                ("grants", Value::Object(grants)) => definition.grants.clone_from(grants),
                _ if OPERATIONS.contains(&name.as_str()) => drop(definition.rules.insert(name.clone(), value.clone())),
                _ => return None,
            }
        }
        recipe.unread.is_empty().then_some(definition)
    }

    /// The field that an `owner:` term names.
    pub fn owner_field(&self) -> Option<&str> {
        self.rules.values().chain(self.visible.values()).flat_map(terms).find_map(|term| term.strip_prefix("owner:"))
    }

    /// Whether a rule is spelled in a way that neither the manual nor the clients show.
    pub fn needs_grants(&self) -> bool {
        self.rules.values().any(|rule| rule.is_array() || terms(rule).any(|term| term.starts_with("grant:")))
    }

    /// The body of the `PUT`. `more_fields` are added to the title, the owner and the fields that `visible` names.
    pub fn body(&self, collection: &str, more_fields: &Value) -> Value {
        let texts = self.visible.keys().map(String::as_str).chain([TITLE]);
        let mut fields: Value = texts.map(|name| (name, json!({"type": "text"}))).collect();
        if let Some(owner) = self.owner_field() {
            fields[owner] = json!({"type": "reference", "to": "users", "on_delete": "cascade"});
        }
        merge(&mut fields, more_fields);
        for (name, field) in fields.as_object_mut().into_iter().flatten().filter(|_| !self.omits_visible) {
            if let Some(options) = field.as_object_mut() {
                options.entry("visible").or_insert(self.visible.get(name).cloned().unwrap_or("public".into()));
            }
        }
        json!({"prefix": prefix(collection), "rules": self.rules, "fields": fields})
    }
}

/// The terms of a rule, which is one term or an array of them.
pub fn terms(rule: &Value) -> impl Iterator<Item = &str> {
    parts(rule).into_iter().filter_map(Value::as_str)
}

fn prefix(collection: &str) -> String {
    collection.chars().take(3).collect()
}

/// An id with another collection's prefix could be refused for its form, before anything is looked up.
pub fn give_unknown_id_its_prefix(call: &mut Call) {
    if let Some(ulid) = call.parameter(ID).strip_prefix(UNKNOWN_PREFIX)
        && let Some(collection) = call.params.get(COLLECTION)
    {
        let id = format!("{}_{ulid}", prefix(collection));
        call.params.insert(ID.into(), id);
    }
}
