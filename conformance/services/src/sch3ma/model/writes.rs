//! Creating, updating, deleting, restoring and purging a record.

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::{merge, same};
use serde_json::{Value, json};

use super::fields::{all_fit, fits, is_too_long};
use super::identities::refusal;
use super::operation::{Write, WriteKind};
use super::project::{OWNER_FIELD, Project, Record, Status, identity, is_visitor, target};
use super::replays::KeyUse;
use super::{accepted, answered, entries};
use crate::explore::Refusals;
use crate::sch3ma::callers::{SECRET_KEY, SIGNED_OUT};
use crate::sch3ma::definition::TITLE;

const INVALID: &str = "400 validation_failed";
const STALE: &str = "409 version_conflict";
const HIDDEN: &str = "404 not_found";

impl Project {
    /// `is_full` tells whether the allowance is used up, if that is known.
    pub fn write(
        &mut self,
        caller: &'static str,
        collection: &'static str,
        write: &Write,
        is_full: Option<bool>,
    ) -> Option<OperationSteps> {
        let (call, key_use) = (write.call(collection), self.key_use(caller, collection, write)?);
        if key_use == KeyUse::Replay {
            return Some(answered(caller, &call, "2xx").and("Then the answer is a replay".into()));
        }
        let mut refusals = Refusals::default();
        match write.kind {
            _ if self.collections.get(collection)?.deleted_at.is_some() => {
                let can_be_named = write.kind == WriteKind::Create || self.records.contains_key(&write.record);
                if !can_be_named || !self.are_known_fields(caller, collection, None, &write.body) {
                    return None;
                }
                refusals.add_if(true, "4xx");
            }
            WriteKind::Create => self.check_create(caller, collection, write, is_full?, &mut refusals)?,
            _ => self.check_change(caller, write, &mut refusals)?,
        }
        refusals.add_if(key_use == KeyUse::Conflict, "409 idempotency_conflict");
        let mut steps = match write.kind {
            _ if refusals.any() => self.refused(caller, collection, write, &refusals.answers()),
            WriteKind::Create => self.create(caller, collection, write)?,
            _ => self.change_record(caller, collection, write),
        };
        if write.key.is_some() && key_use == KeyUse::Fresh {
            self.use_key(caller, collection, write, !refusals.any());
            // The steps that name a new record may make calls of their own, so this one comes before them.
            steps.full.insert(2, "Then the answer is no replay".into());
        }
        Some(steps)
    }

    fn check_create(
        &self,
        caller: &'static str,
        name: &'static str,
        write: &Write,
        is_full: bool,
        refusals: &mut Refusals,
    ) -> Option<()> {
        let (collection, record) = (&self.collections[name], self.new_record(caller, name, &write.body));
        let is_admitted = self.may(caller, "create", &record);
        let lacks_an_owner = is_admitted && caller == SIGNED_OUT && collection.has_owner();
        if lacks_an_owner || !self.are_known_fields(caller, name, record.owner, &write.body) {
            return None;
        }
        refusals.add_if(!is_admitted, refusal(caller));
        refusals.add_if(!all_fit(&collection.fields, &record.cells)?, INVALID);
        refusals.add_if(is_full, "402 quota_exhausted");
        Some(())
    }

    fn check_change(&self, caller: &str, write: &Write, refusals: &mut Refusals) -> Option<()> {
        let record = self.records.get(&write.record).filter(|record| record.status != Status::Lapsed)?;
        if !self.are_known_fields(caller, record.collection, record.owner, &write.body) {
            return None;
        }
        let operation = if write.kind == WriteKind::Update { "update" } else { "delete" };
        match (write.kind, record.status) {
            (_, Status::Purged) | (WriteKind::Update | WriteKind::Delete, Status::Deleted { .. }) => {
                refusals.add_if(true, HIDDEN)
            }
            (WriteKind::Restore | WriteKind::Purge, _) if caller != SECRET_KEY => {
                refusals.add_if(true, if self.can_read(caller, record) { "403 forbidden" } else { HIDDEN });
            }
            (WriteKind::Restore | WriteKind::Purge, Status::Live) => return None,
            (WriteKind::Restore, _) => self.is_sound(record, &record.cells).then_some(())?,
            (WriteKind::Purge, _) => refusals.add_if(self.is_restricted(&write.record)?, "409 referenced"),
            // It is open whether a write needs the right to read.
            _ if !self.can_read(caller, record) && self.may(caller, operation, record) => return None,
            _ if !self.can_read(caller, record) => refusals.add_if(true, HIDDEN),
            _ => {
                refusals.add_if(!self.may(caller, operation, record), refusal(caller));
                if write.kind == WriteKind::Update {
                    self.check_update(record, write, refusals)?;
                }
            }
        }
        Some(())
    }

    fn check_update(&self, record: &Record, write: &Write, refusals: &mut Refusals) -> Option<()> {
        let fields = &self.collections[record.collection].fields;
        let mut cells = record.cells.clone();
        for (name, value) in entries(&write.body) {
            // One object might be merged into the other.
            if fields[name]["type"] == "json" && value.is_object() && cells[name].is_object() {
                return None;
            }
            match fits(&fields[name], value)? {
                true => cells[name] = value.clone(),
                false => refusals.add_if(true, INVALID),
            }
        }
        if let Some(version) = write.version {
            let is_known = record.is_version_exact || version < record.version;
            refusals.add_if(is_known.then_some(version != record.version)?, STALE);
        }
        // An update that changes nothing might not count as a write.
        (self.is_sound(record, &cells) && (refusals.any() || !same(&cells, &record.cells))).then_some(())
    }

    /// A service may check the whole record on a write, and so refuse one that was stored under other conditions.
    fn is_sound(&self, record: &Record, cells: &Value) -> bool {
        let collection = &self.collections[record.collection];
        let mut targets = collection.references().filter_map(|(field, _)| target(&cells[field]));
        all_fit(&collection.fields, cells) == Some(true)
            && targets.all(|name| self.records[name].status == Status::Live)
    }

    /// Whether the body has only fields that the caller sees, and refers only to records that they can read.
    fn are_known_fields(&self, caller: &str, collection: &str, owner: Option<&str>, body: &Value) -> bool {
        entries(body).all(|(name, value)| {
            let field = &self.collections[collection].fields[name];
            let other = target(value).and_then(|name| self.records.get(name));
            !field.is_null()
                && self.admits(&field["visible"], caller, owner)
                && (field["type"] != "reference" || other.is_some_and(|other| self.can_read(caller, other)))
        })
    }

    fn refused(&self, caller: &str, collection: &str, write: &Write, answers: &str) -> OperationSteps {
        let steps = answered(caller, &write.call(collection), answers);
        let fields = &self.collections[collection].fields;
        let mut unfit = entries(&write.body).filter(|(name, value)| fits(&fields[name], value) == Some(false));
        let is_only_too_long = unfit.next().is_some_and(|(name, value)| is_too_long(&fields[name], value))
            && unfit.next().is_none()
            && entries(fields).all(|(name, field)| field["required"] != true || write.body.get(name).is_some());
        match answers {
            HIDDEN if write.compares && write.key.is_none() && caller != SECRET_KEY => {
                steps.and("Then the answer equals that for an unknown record".into())
            }
            STALE => {
                let shown = self.show(&self.records[&write.record], caller, &[]);
                steps.and(format!("Then any record in the error shows {} as {shown}", write.record))
            }
            INVALID if is_only_too_long => {
                steps.and("Then the error's fields[].constraint contains \"maxLength\"".into())
            }
            _ => steps,
        }
    }

    fn new_record(&self, caller: &'static str, collection: &'static str, body: &Value) -> Record {
        let definition = &self.collections[collection];
        let mut cells: Value =
            entries(&definition.fields).map(|(name, field)| (name, field["default"].clone())).collect();
        merge(&mut cells, body);
        let owner = (is_visitor(caller) && definition.has_owner()).then_some(caller);
        if let Some(owner) = owner {
            cells[OWNER_FIELD] = json!({"id": identity(owner)});
        }
        let now = self.now;
        Record {
            collection,
            owner,
            cells,
            status: Status::Live,
            version: 1,
            is_version_exact: true,
            created_at: now,
            updated_at: now,
        }
    }

    fn create(&mut self, caller: &'static str, collection: &'static str, write: &Write) -> Option<OperationSteps> {
        let (name, record) = (&write.record, self.new_record(caller, collection, &write.body));
        let (mut steps, is_titled) = (accepted(caller, &write.call(collection)), write.body[TITLE] == *name);
        if self.can_read(caller, &record) {
            steps = steps
                .and_always([format!("Given the result is remembered as \"{name}\"")])
                .and(format!("Then the answer shows {name} as {}", self.show(&record, caller, &[])));
            let others: Value = entries(&write.body)
                .filter(|(field, _)| *field != TITLE)
                .map(|(field, value)| (field, value.clone()))
                .collect();
            if is_titled && write.key.is_none() {
                steps =
                    steps.briefly(format!("Given {caller} has created \"{name}\" in \"{collection}\" with {others}"));
            }
        } else {
            // A writer who may not read need not be told the record's id.
            let filter = is_titled.then(|| json!({TITLE: name}))?;
            steps = steps.and_always([format!("When {SECRET_KEY} asks for a list in \"{collection}\" where {filter}")]);
            steps = steps.and_always([format!("Given the answer's data[0] is remembered as \"{name}\"")]);
        }
        self.records.insert(name.clone(), record);
        for other in self.touch(name) {
            self.records[&other].updated_at = self.now;
        }
        Some(steps)
    }

    fn change_record(&mut self, caller: &str, collection: &str, write: &Write) -> OperationSteps {
        let (name, steps) = (&write.record, accepted(caller, &write.call(collection)));
        self.records[name].version += 1;
        match write.kind {
            WriteKind::Delete => self.set_status(name, Status::Deleted { at: self.now }),
            WriteKind::Restore => self.set_status(name, Status::Live),
            WriteKind::Purge => self.purge(name),
            WriteKind::Create | WriteKind::Update => {
                self.touch(name);
                merge(&mut self.records[name].cells, &write.body);
                self.records[name].updated_at = self.now;
                self.touch(name);
                return steps
                    .and(format!("Then the answer shows {name} as {}", self.show(&self.records[name], caller, &[])));
            }
        }
        steps
    }
}
