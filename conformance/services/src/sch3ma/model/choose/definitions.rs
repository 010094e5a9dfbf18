//! Chooses rules, fields and their values.

use bythebook_engine::wire::json::{items, text};
use serde_json::{Value, json};

use super::{COLLECTIONS, Chooser};
use crate::sch3ma::definition::{OPERATIONS, TITLE, terms};
use crate::sch3ma::model::entries;
use crate::sch3ma::model::fields::fits;
use crate::sch3ma::model::operation::{Action, ChangeMode, Operation};
use crate::sch3ma::model::project::{BY_OWNER, OWNER_FIELD};

/// A field's name fixes its type, which a change has to keep.
const FIELDS: [(&str, &str); 7] = [
    ("text", "text"),
    ("tag", "text"),
    ("rank", "integer"),
    ("price", "number"),
    ("done", "boolean"),
    ("due", "timestamp"),
    ("extra", "json"),
];
const LONG_TEXT: usize = 1101;
const SHORT_TEXT: usize = 65;
/// The widest integer that every JSON reader holds.
const WIDEST: i64 = (1 << 53) - 1;
const INTEGERS: [i64; 10] = [0, 0, -1, 2, 9, 11, -11, 1 << 32, WIDEST, -WIDEST];
const NUMBERS: [f64; 9] = [0.0, -0.5, 0.3, 0.1 + 0.2, 1e-7, 9.75, 10.25, -12.625, 1e15];
const TIMES: [&str; 5] = [
    "1969-12-31T23:59:59.999Z",
    "1970-01-01T00:00:00.000Z",
    "2024-02-29T23:59:59.999Z",
    "2024-03-01T00:00:00.000Z",
    "2100-01-01T00:00:00.001Z",
];

impl Chooser<'_> {
    pub fn define(&mut self) -> Option<Operation> {
        let has_owner = self.random.chance(65);
        let rules = OPERATIONS.map(|operation| (operation, self.rule(operation, has_owner)));
        let rules: Value = rules.into_iter().filter(|(_, rule)| !rule.is_null()).collect();
        let has_owner = terms(&rules).any(|term| term == BY_OWNER);
        let mut names = Vec::from_iter(
            FIELDS
                .iter()
                .map(|(name, _)| *name)
                .filter(|name| self.random.chance(if *name == "text" { 85 } else { 40 })),
        );
        names.extend(self.random.some(self.reference_names(), 85));
        names.extend((has_owner && self.scope.has("hidden fields")).then_some(OWNER_FIELD));
        let mut fields: Value = names.into_iter().map(|name| (name, self.field(name, has_owner))).collect();
        // The step makes a field public unless it says otherwise.
        for field in fields.as_object_mut()?.values_mut() {
            field.as_object_mut()?.retain(|option, value| option != "visible" || value != "public");
        }
        self.by_secret_key(Action::Define { rules, fields })
    }

    pub fn change(&mut self) -> Option<Operation> {
        let collection = self.project.live_collection(self.collection)?;
        let has_owner = collection.has_owner();
        let existing =
            self.random.any(entries(&collection.fields).map(|(name, _)| name.as_str()).filter(|name| *name != TITLE));
        let any = self.random.any(FIELDS.iter().map(|(name, _)| *name).chain(self.reference_names()))?;
        let operation = self.random.pick(&OPERATIONS);
        let body = match self.random.weighted(&[(4, "rule"), (4, "replace"), (4, "tighten"), (2, "add"), (1, "drop")]) {
            "rule" => json!({"rules": {operation: self.rule(operation, has_owner)}}),
            "replace" => json!({"fields": {existing?: self.field(existing?, has_owner)}}),
            "tighten" => json!({"fields": {existing?: tighter(&collection.fields[existing?])?}}),
            "add" => json!({"fields": {any: self.field(any, has_owner)}}),
            _ => json!({"fields": {existing?: null}}),
        };
        let mode = self.random.weighted(&[
            (7, ChangeMode::Confirmed),
            (1, ChangeMode::ReportOnly),
            (if body["rules"].is_null() { 4 } else { 0 }, ChangeMode::Strict),
        ]);
        self.by_secret_key(Action::Change { body, mode })
    }

    /// A reference is named after its collection: `post` refers to `posts`.
    fn reference_names(&self) -> Vec<&'static str> {
        let earlier =
            COLLECTIONS.into_iter().take_while(|name| *name != self.collection && self.scope.has("references"));
        earlier.map(|name| name.trim_end_matches('s')).collect()
    }

    /// Null for no rule.
    fn rule(&mut self, operation: &str, has_owner: bool) -> Value {
        let grant = self.random.any(self.project.declared.keys()).map(|grant| format!("grant:{grant}"));
        let (by_owner, by_grant) = (usize::from(has_owner && operation != "create"), usize::from(grant.is_some()));
        self.random.weighted(&[
            (if operation == "read" { 6 } else { 3 }, json!("public")),
            (if operation == "create" { 8 } else { 2 }, json!("authenticated")),
            (by_owner * if operation == "read" { 4 } else { 8 }, json!(BY_OWNER)),
            (by_grant * 3, json!(grant)),
            (by_owner * by_grant * 5, json!([BY_OWNER, grant])),
            (1, Value::Null),
        ])
    }

    fn field(&mut self, name: &str, has_owner: bool) -> Value {
        let hidden = self.scope.weight("hidden fields", 1);
        let by_owner = if has_owner { 3 * hidden } else { 0 };
        let visible = self.random.weighted(&[
            (6, "public"),
            (2 * hidden, "authenticated"),
            (by_owner, BY_OWNER),
            (hidden, "none"),
        ]);
        let Some((_, kind)) = FIELDS.iter().find(|(known, _)| *known == name) else {
            return self.reference(name, visible);
        };
        let mut field = json!({"type": kind, "visible": visible});
        match name {
            "text" => {
                let edge = self.scope.awkward.text(self.random, LONG_TEXT).chars().count();
                field["maxLength"] = self.random.pick(&[edge, 2 * LONG_TEXT]).into();
            }
            "tag" => {
                let mut choices = Vec::from_iter((0..3).map(|_| self.scope.awkward.text(self.random, SHORT_TEXT)));
                choices.sort();
                choices.dedup();
                field["enum"] = choices.into();
            }
            "rank" | "price" => {
                for (bound, value) in self.random.some([("min", -10), ("max", 10)], 30) {
                    field[bound] = value.into();
                }
            }
            _ => {}
        }
        match self.random.weighted(&[(6, ""), (usize::from(visible != "none"), "required"), (3, "default")]) {
            "required" => field["required"] = true.into(),
            "default" => field["default"] = self.fitting_value(&field),
            _ => {}
        }
        field
    }

    fn reference(&mut self, name: &str, visible: &str) -> Value {
        if name == OWNER_FIELD {
            return json!({"type": "reference", "to": "users", "on_delete": "cascade", "visible": visible});
        }
        let on_delete = self.random.pick(&["cascade", "set_null", "restrict"]);
        let visible = self.random.pick(&["public", visible]);
        let mut field =
            json!({"type": "reference", "to": format!("{name}s"), "on_delete": on_delete, "visible": visible});
        if self.random.chance(25) {
            field["touch"] = true.into();
        }
        field
    }

    /// A value of the field's type that most likely meets its options.
    pub fn fitting_value(&mut self, field: &Value) -> Value {
        let fitting = (0..6).map(|_| self.value(field)).find(|value| fits(field, value) == Some(true));
        fitting.or_else(|| items(&field["enum"]).first().cloned()).unwrap_or_else(|| self.value(field))
    }

    /// A value of the field's type, whatever its options.
    pub fn value(&mut self, field: &Value) -> Value {
        let (awkward, random) = (self.scope.awkward, &mut *self.random);
        match text(&field["type"]) {
            "text" if random.chance(25) => random.pick(&["", "a", "ab", "b"]).into(),
            "text" => awkward.text(random, if field["maxLength"].is_null() { SHORT_TEXT } else { LONG_TEXT }).into(),
            "integer" => random.pick(&INTEGERS).into(),
            "number" => random.pick(&NUMBERS).into(),
            "boolean" => random.chance(50).into(),
            "timestamp" => random.pick(&TIMES).into(),
            _ => {
                let [first, second] = [(); 2].map(|()| awkward.text(random, SHORT_TEXT));
                let object = json!({&first: 1, &second: {"in": [first, WIDEST, false]}});
                random.pick(&[object, json!([second, null, {}, 0.5]), json!([]), json!({})])
            }
        }
    }
}

/// The field with an option that some of its stored values are likely to fail.
fn tighter(field: &Value) -> Option<Value> {
    let (option, value) = match text(&field["type"]) {
        "reference" => return None,
        "integer" | "number" => ("max", json!(1)),
        "text" if field["enum"].is_null() => ("maxLength", json!(2)),
        "text" => ("enum", json!([field["enum"][0]])),
        _ => ("required", json!(true)),
    };
    let mut field = field.clone();
    field.as_object_mut()?.shift_remove("default");
    field[option] = value;
    Some(field)
}

/// A value that no service converts to the field's type.
pub fn wrong_value(field: &Value) -> Option<Value> {
    match text(&field["type"]) {
        "text" | "number" => Some(json!({"a": 1})),
        "integer" | "timestamp" => Some(json!("many")),
        "boolean" => Some(json!([1, 2])),
        _ => None,
    }
}
