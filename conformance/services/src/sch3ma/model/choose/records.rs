//! Chooses writes to records, and repeats of them.

use bythebook_engine::wire::json::text;
use serde_json::{Value, json};

use super::Chooser;
use super::definitions::wrong_value;
use crate::explore::id_of;
use crate::sch3ma::callers::SECRET_KEY;
use crate::sch3ma::definition::TITLE;
use crate::sch3ma::model::entries;
use crate::sch3ma::model::operation::{Action, Operation, Write, WriteKind};
use crate::sch3ma::model::project::{OWNER_FIELD, Record, Status, is_visitor};
use crate::sch3ma::model::replays::UsedKey;

const LONGEST_KEY: usize = 100;

impl<'a> Chooser<'a> {
    pub fn create(&mut self) -> Option<Operation> {
        let (project, name) = (self.project, format!("r{}", self.turn));
        let collection = project.collections.get(self.collection)?;
        let caller = self.caller(|caller| project.admits(&collection.rules["create"], caller, None));
        let mut body =
            self.body(caller, (is_visitor(caller) && collection.has_owner()).then_some(caller), WriteKind::Create);
        body[TITLE] = name.clone().into();
        let write = self.write(WriteKind::Create, &name, body);
        self.by(caller, Action::Write(write))
    }

    pub fn update(&mut self) -> Option<Operation> {
        let (project, (name, record)) = (self.project, self.record(|_, record| record.status == Status::Live)?);
        let caller = self.caller(|caller| project.may(caller, "update", record) && project.may(caller, "read", record));
        let body = Some(self.body(caller, record.owner, WriteKind::Update)).filter(|body| *body != json!({}))?;
        let current = record.version;
        let version = self.random.weighted(&[
            (10, None),
            (7, Some(current)),
            (3, Some(current.max(2) - 1)),
            (1, Some(current + 1)),
        ]);
        let write = Write { version, ..self.write(WriteKind::Update, name, body) };
        self.by(caller, Action::Write(write))
    }

    /// Often of a record that others refer to, so that a purge has something to do.
    pub fn delete(&mut self) -> Option<Operation> {
        let project = self.project;
        let is_referred_to =
            |name: &str, record: &Record| record.status == Status::Live && !project.referrers(name).is_empty();
        let referred_to = self.record(is_referred_to).filter(|_| self.random.chance(70));
        let (name, record) = referred_to.or_else(|| self.record(|_, record| record.status == Status::Live))?;
        let caller = self.caller(|caller| project.may(caller, "delete", record) && project.may(caller, "read", record));
        let write = self.write(WriteKind::Delete, name, Value::Null);
        self.by(caller, Action::Write(write))
    }

    pub fn restore(&mut self) -> Option<Operation> {
        self.of_a_deleted_record(WriteKind::Restore)
    }

    pub fn purge(&mut self) -> Option<Operation> {
        self.of_a_deleted_record(WriteKind::Purge)
    }

    /// An earlier keyed write again, or another write under its key.
    pub fn repeat(&mut self) -> Option<Operation> {
        let UsedKey { caller, collection, write, .. } = self.random.any(self.project.keys.values())?;
        let mut operation = match self.random.weighted(&[(6, "same"), (1, "create"), (1, "update"), (1, "delete")]) {
            "same" => Operation { project: self.index, caller, collection, action: Action::Write(write.clone()) },
            "create" => self.create()?,
            "update" => self.update()?,
            _ => self.delete()?,
        };
        if let Action::Write(again) = &mut operation.action {
            again.key.clone_from(&write.key);
            if again.kind == WriteKind::Create {
                again.record = format!("r{}", self.turn);
            }
        }
        Some(Operation { caller, ..operation })
    }

    /// A write under a key that is in use in another project.
    pub fn reuse_key(&mut self) -> Option<Operation> {
        let used = self.model.projects.iter().flat_map(|project| project.keys.keys());
        let key = self.random.any(used.filter(|key| !self.project.keys.contains_key(*key)))?;
        let mut operation = self.create()?;
        if let Action::Write(write) = &mut operation.action {
            write.key = Some(key.clone());
        }
        Some(operation)
    }

    /// Mostly a record that `is_suitable`, and now and then any other.
    pub fn record(&mut self, is_suitable: impl Fn(&str, &Record) -> bool) -> Option<(&'a String, &'a Record)> {
        let is_any = self.random.chance(6);
        self.random
            .any(self.project.records_in(self.collection).filter(|(name, record)| is_any || is_suitable(name, record)))
    }

    fn of_a_deleted_record(&mut self, kind: WriteKind) -> Option<Operation> {
        let (name, _) = self.record(|_, record| matches!(record.status, Status::Deleted { .. }))?;
        let caller = if self.random.chance(70) { SECRET_KEY } else { self.caller(|_| true) };
        let write = self.write(kind, name, Value::Null);
        self.by(caller, Action::Write(write))
    }

    fn write(&mut self, kind: WriteKind, record: &str, body: Value) -> Write {
        // The keys are near misses of each other, and each is used again only on purpose.
        let key =
            Some(self.scope.awkward.text(self.random, LONGEST_KEY)).filter(|key| !self.project.keys.contains_key(key));
        let key = key
            .or_else(|| Some(format!("k{}", self.turn)))
            .filter(|_| self.scope.has("replays") && self.random.chance(25));
        Write { kind, record: record.into(), body, version: None, key, compares: self.random.chance(50) }
    }

    fn body(&mut self, caller: &str, owner: Option<&str>, kind: WriteKind) -> Value {
        let project = self.project;
        let is_careless = self.random.chance(12);
        let mut body = json!({});
        for (name, field) in entries(&project.collections[self.collection].fields) {
            let percent = match kind {
                _ if [TITLE, OWNER_FIELD].contains(&name.as_str())
                    || !project.admits(&field["visible"], caller, owner) =>
                {
                    0
                }
                WriteKind::Create if !is_careless && (field["required"] == true || field["type"] == "reference") => 100,
                WriteKind::Create => 65,
                _ => 45,
            };
            let value = match field["to"].as_str() {
                _ if !self.random.chance(percent) => None,
                Some(_) => {
                    let readable =
                        project.records_in(text(&field["to"])).filter(|(_, other)| project.can_read(caller, other));
                    self.random.any(readable).map(|(other, _)| json!({"id": id_of(other)}))
                }
                None if is_careless && self.random.chance(15) => wrong_value(field),
                None if is_careless => Some(self.value(field)),
                None => Some(self.fitting_value(field)),
            };
            if let Some(value) = value {
                body[name] = value;
            }
        }
        body
    }
}
