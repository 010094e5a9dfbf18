//! Creating, changing, deleting and restoring a collection.

use std::collections::BTreeSet;

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::text;
use serde_json::{Value, json};

use super::fields::{all_fit, is_complete};
use super::operation::ChangeMode;
use super::project::{BY_OWNER, Collection, OWNER_FIELD, Project, Status};
use super::{DAY, HOUR, accepted, answered, entries};
use crate::sch3ma::callers::SECRET_KEY;
use crate::sch3ma::definition::{Definition, terms};

/// How long a deleted collection or record can be restored.
pub const RETENTION: u64 = 30 * DAY;
/// Real time passes too, so nothing is checked this close to the end of a period.
pub const MARGIN: u64 = HOUR / 2;

const UNCONFIRMED: &str = "the secret key, without confirming,";

impl Project {
    pub fn define(&mut self, name: &'static str, rules: &Value, fields: &Value) -> Option<OperationSteps> {
        let body = Definition { rules: rules.as_object()?.clone(), ..Definition::default() }.body(name, fields);
        let collection = Collection {
            rules: rules.clone(),
            fields: body["fields"].clone(),
            dropped: BTreeSet::new(),
            deleted_at: None,
        };
        if !self.is_valid(&collection) {
            return None;
        }
        if self.collections.contains_key(name) {
            self.live_collection(name)?;
            let call = format!("schemas/create on \"{name}\" with {body}");
            return Some(answered(SECRET_KEY, &call, "409 collection_exists"));
        }
        self.collections.insert(name, collection);
        Some(OperationSteps::setting(format!(
            "Given a collection \"{name}\" with the rules {rules} and the fields {fields}"
        )))
    }

    pub fn change(&mut self, name: &'static str, body: &Value, mode: ChangeMode) -> Option<OperationSteps> {
        let before = self.live_collection(name)?;
        let after = self.changed(name, body)?;
        // It is open whether the report counts a deleted record, or one that failed before.
        let (mut least, mut most) = (0, 0);
        for (_, record) in self.records_in(name).filter(|(_, record)| record.status != Status::Purged) {
            let (fitted, fits) = (all_fit(&before.fields, &record.cells), all_fit(&after.fields, &record.cells));
            least += usize::from(record.status == Status::Live && fitted == Some(true) && fits == Some(false));
            most += usize::from(fits != Some(true));
        }
        let call = |query: &str| format!("schemas/change{query} on \"{name}\" with {body}");
        let reported = answered(UNCONFIRMED, &call(""), "200").and(format!(
            "Then ${{result.report.grandfathered or 0}} is one of {}",
            json!(Vec::from_iter(least..=most))
        ));
        match mode {
            ChangeMode::Strict => {
                (least > 0).then(|| answered(SECRET_KEY, &call("?_strict=true"), "409 would_grandfather"))
            }
            ChangeMode::ReportOnly => Some(reported),
            ChangeMode::Confirmed => {
                self.collections[name] = after;
                self.revision += 1;
                let steps = reported.and("When the change is confirmed".into()).and("Then the answer is 200".into());
                Some(OperationSteps { full: steps.full, ..accepted(SECRET_KEY, &call("")) })
            }
        }
    }

    pub fn delete_collection(&mut self, name: &'static str, confirms: bool) -> Option<OperationSteps> {
        self.live_collection(name)?;
        if self.collections.values().flat_map(Collection::references).any(|(_, field)| field["to"] == name) {
            return None;
        }
        let call = format!("schemas/delete on \"{name}\"");
        if !confirms {
            return Some(answered(UNCONFIRMED, &call, "200"));
        }
        self.collections[name].deleted_at = Some(self.now);
        self.revision += 1;
        Some(accepted(SECRET_KEY, &call))
    }

    pub fn restore_collection(&mut self, name: &'static str) -> Option<OperationSteps> {
        let collection = self.collections.get(name)?;
        let (age, call) = (self.now - collection.deleted_at?, format!("schemas/restore on \"{name}\""));
        if age > RETENTION + MARGIN {
            return Some(answered(SECRET_KEY, &call, "404 not_found"));
        }
        if age > RETENTION - MARGIN || !self.is_valid(collection) {
            return None;
        }
        self.collections[name].deleted_at = None;
        Some(accepted(SECRET_KEY, &call))
    }

    /// The definition after a change, unless the manual leaves open what the change does to stored records.
    fn changed(&self, name: &str, body: &Value) -> Option<Collection> {
        let before = &self.collections[name];
        let mut after = before.clone();
        for (operation, rule) in entries(&body["rules"]) {
            set_or_remove(&mut after.rules, operation, rule)?;
        }
        for (field, definition) in entries(&body["fields"]) {
            let has_gaps = self.records_in(name).any(|(_, record)| record.cells[field].is_null());
            let drops_a_reference = definition.is_null() && before.fields[field]["type"] == "reference";
            if before.dropped.contains(field) || drops_a_reference || (has_gaps && !definition["default"].is_null()) {
                return None;
            }
            set_or_remove(&mut after.fields, field, definition)?;
            after.dropped.extend(definition.is_null().then(|| field.clone()));
        }
        let is_a_change = (&after.rules, &after.fields) != (&before.rules, &before.fields);
        (is_a_change && after.has_owner() == before.has_owner() && self.is_valid(&after)).then_some(after)
    }

    /// Whether every service has to take this definition.
    fn is_valid(&self, collection: &Collection) -> bool {
        let Collection { rules, fields, .. } = collection;
        let names_an_owner = fields.get(OWNER_FIELD).is_some() || terms(fields).any(|term| term == BY_OWNER);
        names_an_owner == collection.has_owner()
            && entries(rules).all(|(_, rule)| terms(rule).next().is_some())
            && terms(rules)
                .filter_map(|term| term.strip_prefix("grant:"))
                .all(|grant| self.declared.contains_key(grant))
            && entries(fields).all(|(_, field)| is_complete(field))
            && collection.references().all(|(_, field)| self.live_collection(text(&field["to"])).is_some())
    }
}

/// `None` if there is nothing to remove.
fn set_or_remove(object: &mut Value, key: &str, value: &Value) -> Option<()> {
    if value.is_null() {
        return object.as_object_mut()?.shift_remove(key).map(drop);
    }
    object[key] = value.clone();
    Some(())
}
