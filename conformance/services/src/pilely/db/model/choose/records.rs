//! Chooses calls on one record.

use serde_json::{Value, json};

use super::Chooser;
use super::values::ADDRESSEE;
use crate::explore::id_of;
use crate::pilely::db::model::{Call, Record, Requester, Table, TableId};
use crate::platform::identity::is_person;

const KEY_MAX: usize = 200;

impl Chooser<'_> {
    pub(super) fn create(&mut self, id: &TableId, table: &Table) -> Call {
        let caller = self.caller(id.app, |requester| table.policy().may_create(&requester.actor));
        let mut body = json!({"fields": self.fields(id, table, caller, 70)});
        if self.random.chance(35) {
            body["key"] = match self.random.between(0, 5) {
                _ if !self.scope.has("awkward values") => self.random.pick(&["k", "k", "K"]).into(),
                0..3 => self.scope.awkward.text(self.random, KEY_MAX).into(),
                _ => self.random.pick(&["a:b", "a/b", "A:b", "a:b.", "a+b"]).into(),
            };
        }
        Call::new(caller, "records/create", id, body).making(format!("r{}", self.turn))
    }

    pub(super) fn on_record(&mut self, route: &'static str, id: &TableId, table: &Table) -> Call {
        let is_any = self.random.chance(10);
        let records =
            self.model.records.iter().filter(|(_, record)| record.table == *id && (is_any || !record.is_deleted));
        let Some((name, record)) = self.random.any(records) else { return self.create(id, table) };
        let caller = self.caller(id.app, |requester| match route {
            "records/get" => table.may_get(record, requester),
            _ => table.may_change(record, requester),
        });
        let mut body = json!({});
        if route == "records/get" {
            body["consistent"] = self.random.chance(50).into();
            if self.random.chance(if record.files.is_empty() { 15 } else { 60 }) {
                body["file_urls"] = true.into();
            }
        } else if self.random.chance(30) {
            body["if_version"] =
                self.random.weighted(&[(6, record.version), (2, record.version - 1), (1, record.version + 1)]).into();
        }
        if route == "records/update" {
            body["fields"] = self.fields(id, table, caller, 40);
            self.add_increment(table, &mut body);
            self.add_condition(table, record, &mut body);
        }
        Call { record: name.clone(), ..Call::new(caller, route, id, body) }
    }

    /// Random fields for a write. Callers other than the owner usually follow the audience rule.
    fn fields(&mut self, id: &TableId, table: &Table, caller: &str, percent: u32) -> Value {
        let (mut fields, requester) = (self.cells(table, percent), Requester::of(caller, id.app, &self.model.platform));
        if fields[ADDRESSEE].is_string() && !requester.is_owner() && self.random.chance(85) {
            fields[ADDRESSEE] = is_person(&requester.name).then(|| id_of(&requester.name)).into();
        }
        fields
    }

    fn add_increment(&mut self, table: &Table, body: &mut Value) {
        let is_any = self.random.chance(3);
        let numbers = table.columns.keys().filter(|column| is_any || matches!(table.kind(column), "integer" | "real"));
        for column in self.random.some(numbers, 35) {
            body["inc"][column] = self.value(table.kind(column));
            if self.random.chance(97) {
                body["fields"].as_object_mut().map(|fields| fields.shift_remove(column));
            }
        }
    }

    fn add_condition(&mut self, table: &Table, record: &Record, body: &mut Value) {
        for column in table.columns.keys() {
            if self.random.chance(if table.kind(column) == "file" { 1 } else { 10 }) {
                let is_right = self.random.chance(60);
                body["if"][column] = if is_right { table.read(record, column) } else { self.operand(table, column) };
            }
        }
    }
}
