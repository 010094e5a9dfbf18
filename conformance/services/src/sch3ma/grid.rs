//! Generates the grid of callers by actions, for each recipe of the spec.

use bythebook_engine::contract::ServiceUnderTest;
use bythebook_engine::scenario::FeatureText;
use bythebook_spec::{Recipe, slug};
use serde_json::{Value, json};

use super::callers::{ANONYMOUS, FOREIGN_KEY, SECRET_KEY, SIGNED_OUT};
use super::definition::{Definition, terms};

/// How a caller stands to the one record of a scenario.
#[derive(Clone, Copy, PartialEq)]
enum Role<'a> {
    SecretKey,
    /// The visitor who created it, if the rules let her.
    Author,
    Visitor,
    Holder(&'a str),
    SignedOut,
    ForeignKey,
}

const AUTHOR: &str = "alice";
const HOLDER: &str = "carol";

const CALLERS: [(&str, Role); 6] = [
    (SECRET_KEY, Role::SecretKey),
    (AUTHOR, Role::Author),
    ("bob", Role::Visitor),
    (ANONYMOUS, Role::Visitor),
    (SIGNED_OUT, Role::SignedOut),
    (FOREIGN_KEY, Role::ForeignKey),
];

/// Each write with the rule that decides it. A purge is the secret key's alone, and has none.
const WRITES: [(&str, Option<&str>); 4] = [
    (r#"records/create with {"title": "added"}"#, Some("create")),
    (r#"records/update with {"title": "changed"}"#, Some("update")),
    ("records/delete", Some("delete")),
    ("records/delete?_purge=true", None),
];

impl Role<'_> {
    fn meets(self, rule: Option<&Value>, is_a_create: bool) -> bool {
        let is_a_visitor = matches!(self, Self::Author | Self::Visitor | Self::Holder(_));
        let meets_term = |term: &str| match term.split_once(':').unwrap_or((term, "")) {
            ("public", _) => self != Self::ForeignKey,
            ("authenticated", _) => is_a_visitor,
            ("owner", _) => self == Self::Author || (is_a_create && is_a_visitor),
            ("grant", name) => self == Role::Holder(name),
            _ => false,
        };
        self == Self::SecretKey || rule.into_iter().flat_map(terms).any(meets_term)
    }
}

/// The steps of one caller on one recipe.
struct Cell<'a> {
    feature: &'a mut FeatureText,
    definition: &'a Definition,
    caller: &'a str,
    role: Role<'a>,
}

pub fn feature(service: &ServiceUnderTest) -> FeatureText {
    let mut feature = FeatureText::new("recipe-grid", "Every caller tries every action under every recipe");
    for recipe in &service.spec().recipes {
        let Some(definition) = Definition::of(recipe) else { continue };
        let holders = definition.grants.keys().map(|grant| (HOLDER, Role::Holder(grant)));
        for (caller, role) in CALLERS.into_iter().chain(holders) {
            let mut cell = Cell { feature: &mut feature, definition: &definition, caller, role };
            cell.set_up(recipe);
            cell.reads();
            cell.writes();
        }
    }
    feature
}

impl Cell<'_> {
    fn may(&self, role: Role, operation: &str) -> bool {
        role.meets(self.definition.rules.get(operation), operation == "create")
    }

    /// Each field that is not public, with the path of its value in a record and the text of that value.
    fn private_fields(&self) -> Vec<(String, String, String)> {
        let with_value = |field: &String| match self.definition.owner_field() == Some(field) {
            true => (field.clone(), format!("{field}.id"), format!("${{{AUTHOR}.id}}")),
            false => (field.clone(), field.clone(), format!("the-private-{field}")),
        };
        self.definition.visible.keys().map(with_value).collect()
    }

    fn set_up(&mut self, recipe: &Recipe) {
        let who = if let Role::Holder(grant) = self.role { format!("a holder of {grant}") } else { self.caller.into() };
        let id = format!("{}/{}", recipe.id, slug(&who));
        self.feature.scenario(&id, &[format!("recipe:{}", recipe.id)], &format!("{}: {who}", recipe.label));
        self.feature.given("a project");
        self.feature.given(format!("a collection \"things\" from the recipe \"{}\"", recipe.id));
        if let Role::Holder(grant) = self.role {
            self.feature.given(format!("{HOLDER} holds the grant \"{grant}\""));
        }
        // A writer who may not read need not be told the record's id.
        let is_by_author = self.may(Role::Author, "create") && self.may(Role::Author, "read");
        let texts = self.private_fields().into_iter().filter(|(field, path, _)| field == path);
        let fields: Value = texts.map(|(field, _, value)| (field, value)).collect();
        self.feature
            .given(format!("{} has created \"kept\" with {fields}", if is_by_author { AUTHOR } else { SECRET_KEY }));
    }

    fn reads(&mut self) {
        let (caller, may_read) = (self.caller, self.may(self.role, "read"));
        let rule = self.definition.rules.get("read");
        let is_by_owner = rule.into_iter().flat_map(terms).any(|term| term.starts_with("owner:"));
        let pages = [
            ("records/list", json!({"data": []}), json!({"data": [{"title": "kept"}]})),
            ("records/count", json!({"count": 0}), json!({"count": 1})),
        ];
        for (route, empty, full) in pages {
            self.feature.when(format!("{caller} calls {route}"));
            let checks = match self.role {
                _ if may_read => vec!["is 2xx".into(), format!("has {full}")],
                Role::ForeignKey => vec![format!("is 4xx, or else has {empty}")],
                _ if rule.is_none() => vec!["is 404".into(), "equals that for an unknown collection".into()],
                Role::Visitor | Role::Holder(_) if is_by_owner => vec!["is 2xx".into(), format!("has {empty}")],
                _ => vec![format!("is 404, or else has {empty}")],
            };
            checks.iter().for_each(|check| self.feature.then(format!("the answer {check}")));
        }
        self.feature.when(format!("{caller} calls records/get"));
        if !may_read {
            self.feature.then(format!("the answer is {}", if self.role == Role::ForeignKey { "4xx" } else { "404" }));
            self.feature.then("the answer equals that for an unknown record");
            return;
        }
        self.feature.then("the answer is 2xx");
        self.feature.then(r#"the result's title is "kept""#);
        for (field, path, value) in self.private_fields() {
            self.feature.then(match self.role.meets(self.definition.visible.get(&field), false) {
                true => format!("the result's {path} is \"{value}\""),
                false => format!("the result's {field} is absent"),
            });
        }
    }

    /// The refusals come first, so that one comparison shows that none of them changed anything.
    fn writes(&mut self) {
        let caller = self.caller;
        let is_allowed =
            |rule: Option<&str>| rule.map_or(self.role == Role::SecretKey, |rule| self.may(self.role, rule));
        let (allowed, refused): (Vec<_>, Vec<_>) = WRITES.into_iter().partition(|(_, rule)| is_allowed(*rule));
        if !refused.is_empty() {
            self.feature.given("the records are noted");
            for (call, _) in refused {
                self.feature.when(format!("{caller} calls {call}"));
                self.feature.then("the answer is 4xx");
            }
            self.feature.then("the records are as noted");
        }
        let mut stored = 1;
        for (call, rule) in allowed {
            self.feature.when(format!("{caller} calls {call}"));
            self.feature.then("the answer is 2xx");
            stored += i32::from(rule == Some("create")) - i32::from(rule == Some("delete"));
            self.feature.then(match rule {
                Some("update") => format!(r#"{SECRET_KEY} reads kept as {{"title": "changed"}}"#),
                Some(_) => format!("{SECRET_KEY} counts {stored} records"),
                None => format!(r#"{SECRET_KEY} finds nothing among the deleted where {{"title": "changed"}}"#),
            });
        }
        for (field, _, value) in self.private_fields() {
            // The author has sent her own texts, and knows her id.
            if self.role != Role::Author && !self.role.meets(self.definition.visible.get(&field), false) {
                self.feature.then(format!("{caller} was never shown \"{value}\""));
            }
        }
    }
}
