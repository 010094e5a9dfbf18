//! Gets, lists and counts, with their filters.

use std::cmp::Ordering;

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::{same, text};
use serde_json::{Value, json};

use super::fields::fits;
use super::operation::Query;
use super::project::{BY_OWNER, OWNER_FIELD, Project, Record, Status, identity, target};
use super::{answered, entries};
use crate::sch3ma::callers::SECRET_KEY;
use crate::sch3ma::order::compare;

pub const CREATED_AT: &str = "created_at";
pub const UPDATED_AT: &str = "updated_at";

/// Whether a record is in a list. All terms have to hold, so the least of their matches counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    Perhaps,
    Yes,
}

impl Match {
    fn of(holds: Option<bool>) -> Self {
        holds.map_or(Self::Perhaps, |holds| if holds { Self::Yes } else { Self::No })
    }
}

impl Project {
    pub fn get(&self, caller: &str, name: &str, include: &[String], compares: bool) -> Option<OperationSteps> {
        let record = self.records.get(name)?;
        if !self.can_read(caller, record) {
            let is_in_reach = self.live_collection(record.collection).is_some();
            let steps =
                answered(caller, &format!("records/get on \"{name}\""), if is_in_reach { "404" } else { "4xx" });
            let compares = compares && caller != SECRET_KEY;
            return Some(if compares {
                steps.and("Then the answer equals that for an unknown record".into())
            } else {
                steps
            });
        }
        let query = if include.is_empty() { String::new() } else { format!("?_include={}", include.join(",")) };
        include.iter().all(|field| self.can_include(caller, record.collection, field)).then(|| {
            answered(caller, &format!("records/get{query} on \"{name}\""), "2xx")
                .and(format!("Then the answer shows {name} as {}", self.show(record, caller, include)))
        })
    }

    pub fn list(&self, caller: &str, collection: &str, query: &Query) -> Option<OperationSteps> {
        if !self.can_list(caller, collection) {
            return self.unlisted(caller, collection, "list", json!({"data": []}));
        }
        let can_sort = |key: &String| self.can_sort(caller, collection, key.trim_start_matches('-'));
        let can_include = |field: &String| self.can_include(caller, collection, field);
        if !query.sort.iter().all(can_sort)
            || !query.include.iter().all(can_include)
            || (query.of_deleted && caller != SECRET_KEY)
        {
            return None;
        }
        let matches = self.matches(caller, collection, &query.filter, query.of_deleted)?;
        let patterns = |wanted: Match| -> Value {
            let pattern = |name: &str| match &self.records[name] {
                record if record.status == Status::Lapsed => json!({}),
                record => self.show(record, caller, &query.include),
            };
            matches.iter().filter(|(_, found)| *found == wanted).map(|(name, _)| (*name, pattern(name))).collect()
        };
        let perhaps = Some(patterns(Match::Perhaps)).filter(|patterns| *patterns != json!({}));
        let perhaps = perhaps.map(|patterns| format!(", and perhaps {patterns}")).unwrap_or_default();
        let steps = OperationSteps::looking(format!("When {caller} pages through a list{}", query.words(collection)));
        Some(steps.and(format!("Then the pages hold {}{perhaps}", patterns(Match::Yes))))
    }

    pub fn count(&self, caller: &str, collection: &str, filter: &Value) -> Option<OperationSteps> {
        if !self.can_list(caller, collection) {
            return self.unlisted(caller, collection, "count", json!({"count": 0}));
        }
        let matches = self.matches(caller, collection, filter, false)?;
        let at_least = |wanted: Match| matches.iter().filter(|(_, found)| *found >= wanted).count();
        let steps = asks_for_a_count(caller, collection, filter.clone())
            .and("Then the answer is 2xx".into())
            .and(format!("Then the answer's count is at most {}", at_least(Match::Perhaps)));
        Some(steps.and(format!(
            "Then if the answer's exact is true, then the answer's count is at least {}",
            at_least(Match::Yes)
        )))
    }

    /// A filter on a hidden field may be refused, ignored or never met, but alike for every value.
    pub fn guess(&self, caller: &str, collection: &str, name: &str, values: &[Value; 2]) -> Option<OperationSteps> {
        let field = self.live_collection(collection)?.fields.get(name)?;
        let sees = |owner| self.admits(&field["visible"], caller, owner);
        let sees_any = sees(None) || self.records_in(collection).any(|(_, record)| sees(record.owner));
        if sees_any || !values.iter().all(|value| self.is_operand(name, field, value)) {
            return None;
        }
        let [first, second] = values.clone().map(|value| asks_for_a_count(caller, collection, json!({name: value})));
        let steps = first.and("Given the outcome is remembered as \"first_guess\"".into());
        Some(steps.and(second.full.concat()).and("Then the outcome equals the first_guess".into()))
    }

    pub fn can_sort(&self, caller: &str, collection: &str, name: &str) -> bool {
        let field = &self.collections[collection].fields[name];
        let has_an_order = ["text", "integer", "number", "boolean", "timestamp"].contains(&text(&field["type"]));
        [CREATED_AT, UPDATED_AT].contains(&name) || (has_an_order && self.admits(&field["visible"], caller, None))
    }

    pub fn can_include(&self, caller: &str, collection: &str, name: &str) -> bool {
        let field = &self.collections[collection].fields[name];
        self.admits(&field["visible"], caller, None) && self.can_list(caller, text(&field["to"]))
    }

    /// An owner can also filter on a field that only owners see.
    pub fn can_filter(&self, caller: &str, collection: &str, field: &Value) -> bool {
        let owns_one = || {
            self.records_in(collection).any(|(_, record)| record.owner == Some(caller) && record.status == Status::Live)
        };
        field["type"] != "json"
            && (self.admits(&field["visible"], caller, None) || (field["visible"] == BY_OWNER && owns_one()))
    }

    /// The answer for a collection that is deleted, or whose `read` rule the caller does not meet.
    fn unlisted(&self, caller: &str, name: &str, route: &str, empty: Value) -> Option<OperationSteps> {
        let (collection, call) = (self.collections.get(name)?, format!("records/{route} on \"{name}\""));
        let steps = OperationSteps::looking(format!("When {caller} calls {call}"));
        Some(match collection.rules.get("read") {
            _ if collection.deleted_at.is_some() => steps.and(format!("Then the answer is 4xx, or else has {empty}")),
            Some(_) => steps.and(format!("Then the answer is 404, or else has {empty}")),
            None => answered(caller, &call, "404").and("Then the answer equals that for an unknown collection".into()),
        })
    }

    /// `None` for a filter that a service may refuse.
    fn matches(&self, caller: &str, collection: &str, filter: &Value, of_deleted: bool) -> Option<Vec<(&str, Match)>> {
        let fields = &self.collections[collection].fields;
        let mut terms = Vec::new();
        for (name, term) in entries(filter) {
            let mut predicates =
                Vec::from_iter(entries(term).map(|(predicate, operand)| (predicate.as_str(), operand)));
            predicates.extend((!term.is_object()).then_some(("", term)));
            let is_valid = |(_, operand): &(&str, &Value)| match fields.get(name) {
                Some(field) => self.can_filter(caller, collection, field) && self.is_operand(name, field, operand),
                None => self.created_like(operand).is_some(),
            };
            if predicates.is_empty() || !predicates.iter().all(is_valid) {
                return None;
            }
            terms.extend(predicates.into_iter().map(|(predicate, operand)| (name, predicate, operand)));
        }
        let matched = |record: &Record| {
            let by_status = match (record.status, of_deleted) {
                (Status::Live, false) | (Status::Deleted { .. }, true) => {
                    Match::of(Some(self.may(caller, "read", record)))
                }
                (Status::Live | Status::Lapsed, true) => return Match::Perhaps,
                _ => Match::No,
            };
            let by_terms =
                terms.iter().map(|(name, predicate, operand)| self.meets(caller, record, name, predicate, operand));
            by_terms.fold(by_status, Match::min)
        };
        Some(self.records_in(collection).map(|(name, record)| (name.as_str(), matched(record))).collect())
    }

    fn meets(&self, caller: &str, record: &Record, name: &str, predicate: &str, operand: &Value) -> Match {
        let wanted = if predicate == "lt" { Ordering::Less } else { Ordering::Greater };
        if let Some(other) = self.created_like(operand) {
            // Records that are made in a row may show the same time.
            let is_clear = record.created_at != other.created_at || std::ptr::eq(record, other);
            return Match::of(is_clear.then(|| record.created_at.cmp(&other.created_at) == wanted));
        }
        let (field, cell) = (&self.collections[record.collection].fields[name], &record.cells[name]);
        Match::of(match predicate {
            _ if !self.admits(&field["visible"], caller, record.owner) => Some(false),
            "" => Some(same(if field["type"] == "reference" { &cell["id"] } else { cell }, operand)),
            _ => compare(cell, operand).map(|order| order == wanted),
        })
    }

    /// A service may check an operand as it checks a value, and may look up the record that it names.
    fn is_operand(&self, name: &str, field: &Value, operand: &Value) -> bool {
        match text(&field["type"]) {
            _ if name == OWNER_FIELD => {
                self.visitors.difference(&self.erased).any(|visitor| *operand == identity(visitor))
            }
            "reference" => target(&json!({"id": operand})).is_some_and(|name| self.records.contains_key(name)),
            _ => !operand.is_null() && fits(field, operand) == Some(true),
        }
    }

    /// The record whose time of creation an operand stands for.
    fn created_like(&self, operand: &Value) -> Option<&Record> {
        self.records.get(operand.as_str()?.strip_prefix("${")?.strip_suffix(".created_at}")?)
    }
}

impl Query {
    fn words(&self, collection: &str) -> String {
        let parts = [
            Some(format!(" in \"{collection}\"")),
            self.of_deleted.then(|| " among the deleted".into()),
            entries(&self.filter).next().map(|_| format!(" where {}", self.filter)),
            self.sort.first().map(|_| format!(" sorted by {}", self.sort.join(","))),
            self.include.first().map(|_| format!(" including {}", self.include.join(","))),
            self.page_size.map(|size| format!(", {size} at a time")),
        ];
        parts.into_iter().flatten().collect()
    }
}

fn asks_for_a_count(caller: &str, collection: &str, filter: Value) -> OperationSteps {
    let words = Query { filter, ..Query::default() }.words(collection);
    OperationSteps::looking(format!("When {caller} asks for a count{words}"))
}
