//! Chooses the next step in the life of a file: an upload, a PUT, an attach or a download.

use serde_json::{Value, json};

use super::Chooser;
use crate::pilely::db::model::files::{Upload, ticket};
use crate::pilely::db::model::{Call, Operation, Requester, Table, TableId};

const CONTENT_TYPES: [&str; 4] = ["image/png", "image/webp", "application/pdf", "application/x.a+b"];
/// An upload link lasts five minutes of real time, so a PUT follows within this many uploads.
const RECENT: usize = 2;

impl Chooser<'_> {
    pub(super) fn on_files(&mut self, id: &TableId, table: &Table) -> Operation {
        let model = self.model;
        let here = || model.uploads.iter().filter(|(_, upload)| upload.table == *id);
        let unused = self.random.any(here().rev().take(3).filter(|(_, upload)| !upload.is_used));
        let held = Vec::from_iter(here().filter_map(|(name, upload)| Some((model.holder_of_file(name)?, upload))));
        let unlinked = held.iter().find(|(_, upload)| !upload.has_link).copied();
        let choice = self.random.weighted(&[
            (if unused.is_some() { 5 } else { 10 }, "upload"),
            (if unused.is_some() { 14 } else { 0 }, "attach"),
            (2, "attach any"),
            (1, "put"),
            (if unlinked.is_some() { 14 } else { 2 }, "download"),
        ]);
        let any = self.random.any(&model.uploads);
        match (choice, unused.filter(|_| choice == "attach").or(any)) {
            ("attach", Some((name, upload))) if upload.bytes == 0 && self.random.chance(60) => self.put(name),
            ("attach" | "attach any", Some((name, upload))) => Operation::Call(self.attach(id, table, name, upload)),
            ("put", Some(_)) => {
                let recent = self.random.any(model.uploads.keys().rev().take(RECENT));
                self.put(recent.map_or("", String::as_str))
            }
            ("download", _) => {
                let file = unlinked.or(self.random.any(held)).map(|(record, upload)| (record, upload.column.clone()));
                let other =
                    self.random.any(model.live_records(id)).map(|(record, _)| (record, self.file_column(table)));
                let chosen = file.filter(|_| self.random.chance(85)).or(other);
                Operation::Call(match chosen {
                    Some((record, column)) => self.download(id, table, record, column),
                    None => self.upload(id, table),
                })
            }
            _ => Operation::Call(self.upload(id, table)),
        }
    }

    /// No two files have the same size, so that a read which lags cannot pass for a current one.
    fn bytes(&mut self) -> u64 {
        (self.random.pick(&[5_000, 20_000]) + self.turn) as u64
    }

    fn put(&mut self, upload: &str) -> Operation {
        Operation::Put { upload: upload.into(), bytes: self.bytes() }
    }

    /// Now and then a column of another type.
    fn file_column(&mut self, table: &Table) -> String {
        let is_any = self.random.chance(4);
        self.random
            .any(table.columns.keys().filter(|column| is_any || table.kind(column) == "file"))
            .cloned()
            .unwrap_or_default()
    }

    fn upload(&mut self, id: &TableId, table: &Table) -> Call {
        let waiting = self.model.uploads.values().rfind(|upload| upload.table == *id && !upload.is_used);
        let caller = match waiting.filter(|_| self.random.chance(60)) {
            Some(upload) => upload.caller,
            None => self.caller(id.app, |requester| table.policy().may_upload(&requester.actor)),
        };
        let body = json!({"content_type": self.random.pick(&CONTENT_TYPES)});
        let call = Call::new(caller, "upload/start", id, body).making(format!("u{}", self.turn));
        Call { column: self.file_column(table), bytes: if self.random.chance(90) { self.bytes() } else { 0 }, ..call }
    }

    /// Usually by the ticket's holder and in its column, on a new record or in place of a record's file.
    fn attach(&mut self, id: &TableId, table: &Table, name: &str, upload: &Upload) -> Call {
        let holder = Requester::of(upload.caller, id.app, &self.model.platform);
        let mut call = self.create(id, table);
        let changeable = self.model.live_records(id).filter(|(_, record)| table.may_change(record, &holder));
        let (replacing, others): (Vec<_>, Vec<_>) = changeable.partition(|(_, record)| !record.files.is_empty());
        let record = self.random.any(replacing).filter(|_| self.random.chance(70)).or(self.random.any(others));
        if let Some((name, record)) = record.filter(|_| self.random.chance(65)) {
            let mut body = json!({"fields": self.cells(table, 15)});
            if self.random.chance(20) {
                body["if_version"] = (record.version + self.random.between(0, 1) as u64).into();
            }
            call = Call { record: name.clone(), ..Call::new(call.request.caller, "records/update", id, body) };
        }
        if self.random.chance(90) {
            call.request.caller = upload.caller;
            call.request.body["fields"].as_object_mut().map(|fields| fields.shift_remove(super::values::ADDRESSEE));
        }
        let is_in_place = table.kind(&upload.column) == "file" && self.random.chance(92);
        let column = if is_in_place { Some(&upload.column) } else { self.random.any(table.file_columns()) };
        // One write may attach several files.
        for (name, other) in self.model.uploads.iter().filter(|(_, other)| other.table == *id && !other.is_used) {
            if other.caller == upload.caller && self.random.chance(70) {
                call.request.body["fields"][&other.column] = ticket(name);
            }
        }
        call.request.body["fields"][column.map_or("", String::as_str)] = ticket(name);
        call
    }

    fn download(&mut self, id: &TableId, table: &Table, record: &str, column: String) -> Call {
        let stored = &self.model.records[record];
        let caller = self.caller(id.app, |requester| table.may_get(stored, requester));
        Call { record: record.into(), column, ..Call::new(caller, "files/download", id, Value::Null) }
    }
}
