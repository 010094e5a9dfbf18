//! A table and its records as the model keeps them, and as answers show them.

use bythebook_engine::wire::json::merge;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::{CREATED, Requester, SUBMITTER, TableId, UPDATED};
use crate::explore::id_of;
use crate::pilely::db::policy::{Kind, Policy, Relation};
use crate::platform::identity::is_person;

#[derive(Default)]
pub struct Table {
    pub columns: IndexMap<String, Column>,
    /// The eight access settings, as an answer shows them.
    pub access: Value,
    /// The value of `new_row_email`, unless that is `off`.
    pub email: Option<String>,
    /// Each sort, and whether it is sure to be ready.
    pub sorts: IndexMap<String, bool>,
    pub sort_changes: usize,
    pub scope_changes: usize,
    /// Whether its database was deleted. Calls on it are still drawn, and have to be refused.
    pub is_deleted: bool,
}

pub struct Column {
    pub kind: String,
    pub default: Value,
    /// Whether the column was added after the table was created, so that some records may be older.
    pub is_late: bool,
}

#[derive(Clone, Default)]
pub struct Record {
    pub table: TableId,
    /// The name by which expressions refer to the submitter.
    pub submitter: String,
    pub key: Option<String>,
    /// The values that were written, without the columns' defaults. A file is kept as a read shows it, less its id.
    pub cells: Map<String, Value>,
    /// The upload in each `file` column that holds one.
    pub files: IndexMap<String, String>,
    pub version: u64,
    pub is_deleted: bool,
}

impl Table {
    pub fn policy(&self) -> Policy {
        let named = |setting: &str| self.access[setting].as_str().map(str::to_owned);
        Policy {
            read_group: named("read_group"),
            write_group: named("write_group"),
            mutate_group: named("mutate_group"),
            deny_group: named("deny_group"),
            anon_read: self.access["anon_read"] == true,
            reads_own: self.access["read_scope"] == "own",
            mutates_own: self.access["mutate_scope"] == "own",
            audience_column: named("audience_column"),
            ..Policy::default()
        }
    }

    pub fn may_get(&self, record: &Record, requester: &Requester) -> bool {
        !record.is_deleted && self.policy().may_get(&requester.actor, self.relation(record, requester))
    }

    pub fn may_change(&self, record: &Record, requester: &Requester) -> bool {
        !record.is_deleted && self.policy().may_change(&requester.actor, self.relation(record, requester))
    }

    /// The type of a column, or nothing for a name that the table lacks.
    pub fn kind(&self, column: &str) -> &str {
        self.columns.get(column).map_or("", |column| &column.kind)
    }

    pub fn file_columns(&self) -> impl Iterator<Item = &String> {
        self.columns.keys().filter(|column| self.kind(column) == "file")
    }

    pub fn sortable(&self) -> impl Iterator<Item = &str> {
        let columns = self.columns.keys().filter(|column| !matches!(self.kind(column), "json" | "file"));
        columns.map(String::as_str).chain([CREATED, UPDATED])
    }

    pub fn is_building(&self) -> bool {
        self.sorts.values().any(|is_ready| !is_ready)
    }

    /// A column or the submitter, as a read returns it.
    pub fn read(&self, record: &Record, field: &str) -> Value {
        if field == SUBMITTER {
            return id_of(&record.submitter).into();
        }
        record.cells.get(field).or(self.columns.get(field).map(|column| &column.default)).cloned().unwrap_or_default()
    }

    /// The record as this caller reads it, without the fields that depend on the time.
    pub fn show(&self, record: &Record, to: &Requester) -> Value {
        let handle =
            if is_person(&record.submitter) { format!("${{{}.handle}}", record.submitter) } else { String::new() };
        let mut shown = json!({"_version": record.version, "_key": record.key, "_submitter_handle": handle});
        let submitter = (to.actor.kind != Kind::Visitor).then_some(SUBMITTER);
        for field in self.columns.keys().map(String::as_str).chain(submitter) {
            shown[field] = self.read(record, field);
        }
        shown
    }

    /// The table as an answer shows it. A sort that may still be building is shown without its state.
    pub fn describe(&self, name: &str) -> Value {
        let sort = |(by, is_ready): (&String, &bool)| {
            if *is_ready { json!({"by": by, "state": "ready"}) } else { json!({"by": by}) }
        };
        let mut described = json!({
            "name": name,
            "columns": Value::from_iter(self.columns.keys().map(|name| json!({"name": name, "type": self.kind(name)}))),
            "sorts": Value::from_iter(self.sorts.iter().map(sort)),
            "new_row_email": self.email.as_deref().unwrap_or("off"),
        });
        merge(&mut described, &self.access);
        described
    }

    fn relation(&self, record: &Record, requester: &Requester) -> Relation {
        let addressee = self.access["audience_column"].as_str().map(|column| self.read(record, column));
        match addressee {
            _ if record.submitter == requester.name => Relation::Submitted,
            Some(addressee) if addressee == id_of(&requester.name) => Relation::Addressed,
            _ => Relation::None,
        }
    }
}
