//! Uploads, their tickets, and the files that records hold.

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::text;
use serde_json::{Value, json};

use super::{Databases, Incoming, Record, Table, TableId, entries};
use crate::pilely::explore::{Access, HOUR, MINUTE, Size, Time};

/// The five minutes of the upload link, and the hour after them.
const TICKET_LIFE: u64 = 5 * MINUTE + HOUR;
/// The step that waits for a link to stop working advances the owner's clock an hour at a time.
const LINK_WAIT: u64 = 24 * HOUR;

pub struct Upload {
    pub table: TableId,
    pub column: String,
    /// The caller who started it, and the name by which expressions refer to them.
    pub caller: &'static str,
    holder: String,
    content_type: String,
    /// The size of the latest PUT, or 0 before the first.
    pub bytes: u64,
    pub started: Time,
    pub is_used: bool,
    /// Whether a download link is remembered, to be tried once the file should have gone.
    pub has_link: bool,
}

/// What a `file` column is given in order to attach an upload.
pub fn ticket(upload: &str) -> Value {
    json!({"upload": format!("${{{upload}.upload_id}}")})
}

impl Databases {
    pub(super) fn start_upload(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let Incoming { call, request, requester, payer } = incoming;
        let (table, content_type) = (self.tables.get(&call.table)?, request.body["content_type"].as_str()?);
        let is_admitted = !table.is_deleted && table.policy().may_upload(&requester.actor);
        let mut refusals = self.refusals(incoming, is_admitted, Access::Other)?;
        refusals.add_if(table.kind(&call.column) != "file", "400");
        let account = self.platform.account(payer);
        if is_admitted && !account.has_room_for(Size::between(1, 1))? {
            refusals.add_if(true, if requester.is_owner() { "402 storage_exceeded" } else { "404" });
        }
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let (caller, name, column) = (request.caller, &request.makes, &call.column);
        let place = format!("\"{name}\" to \"{column}\" in {} as \"{content_type}\"", self.table_words(&call.table));
        let upload = Upload {
            table: call.table.clone(),
            column: column.clone(),
            caller,
            holder: requester.name.clone(),
            content_type: content_type.into(),
            bytes: call.bytes,
            started: account.now,
            is_used: false,
            has_link: false,
        };
        self.uploads.insert(name.clone(), upload);
        let mut steps = OperationSteps::setting(match call.bytes {
            0 => format!("Given {caller} has started the upload {place}"),
            bytes => format!("Given {caller} has uploaded {place} of {bytes} bytes"),
        });
        // Now and then a second ticket follows. It is never used, and must not disturb the first.
        if request.in_markdown || request.compares {
            steps.full.extend(request.answered("200").full);
        }
        Some(steps)
    }

    /// A PUT after the attach changes the bytes at once, and the usage only in the background.
    pub(super) fn put(&mut self, name: &str, bytes: u64) -> Option<OperationSteps> {
        let upload = self.uploads.get(name)?;
        let payer = upload.table.app.owner();
        let account = self.platform.account(payer);
        // A service may end the link by the account's clock.
        if upload.started != account.now {
            return None;
        }
        if upload.is_used {
            let holder = self.holder_of_file(name).filter(|_| !account.is_limited())?.clone();
            self.unsettle_usage(payer, vec![holder]);
        }
        self.uploads[name].bytes = bytes;
        Some(OperationSteps::setting(format!("Given the storage host accepts {bytes} bytes for \"{name}\"")))
    }

    pub(super) fn download(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let Incoming { call, request, requester, .. } = incoming;
        let record = &self.records[self.holder_of_id(&call.record)?];
        let (table, file) = (&self.tables[&record.table], record.files.get(&call.column));
        let mut refusals = self.refusals(incoming, table.may_get(record, requester), Access::Download)?;
        if table.kind(&call.column) == "file" {
            refusals.add_if(file.is_none(), "404");
        } else {
            refusals.add_if(true, "400");
        }
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let (name, request) = (file?.clone(), request.in_json());
        let remember = format!("Given the answer's url is remembered as \"{name}_link\"");
        let steps = request
            .written(&record.cells[&call.column])
            .and(format!("Then the link ${{answer.url}} serves \"{name}\""));
        self.uploads[&name].has_link = true;
        Some(steps.and_always([remember]))
    }

    /// Whether each `file` value in `fields` is null or a ticket that this write may use. `None` if the model cannot
    /// tell.
    pub(super) fn takes_tickets(&self, incoming: &Incoming, table: &Table, fields: &Value) -> Option<bool> {
        if entries(fields).any(|(column, value)| table.kind(column) != "file" && value["upload"].is_string()) {
            return None;
        }
        let mut are_good = true;
        for (column, value) in
            entries(fields).filter(|(column, value)| table.kind(column) == "file" && !value.is_null())
        {
            let upload = self.upload_with(value)?.1;
            let is_own = upload.holder == incoming.requester.name;
            let is_in_place = is_own && upload.table == incoming.call.table && upload.column == *column;
            are_good &= is_in_place
                && upload.bytes > 0
                && !upload.is_used
                && !self.platform.account(incoming.payer).has_passed(TICKET_LIFE, upload.started)?;
        }
        Some(are_good)
    }

    /// The record with `fields` written to it. Their tickets have to be good.
    pub(super) fn with_fields(&self, mut record: Record, fields: &Value) -> Record {
        for (column, value) in entries(fields) {
            record.files.shift_remove(column);
            record.cells.insert(column.clone(), value.clone());
            if let Some((name, upload)) =
                self.upload_with(value).filter(|_| self.tables[&record.table].kind(column) == "file")
            {
                record.files.insert(column.clone(), name.clone());
                record.cells[column] = json!({"content_type": upload.content_type, "size_bytes": upload.bytes});
            }
        }
        record
    }

    /// The steps that try the links of the files which no record holds any more.
    pub(super) fn removed_file_steps(&mut self, of: &str) -> Vec<String> {
        let is_removed = |(name, upload): &(&String, &Upload)| {
            upload.has_link && upload.table.app.owner() == of && self.holder_of_file(name).is_none()
        };
        let removed = Vec::from_iter(self.uploads.iter().filter(is_removed).map(|(name, _)| name.clone()));
        for name in &removed {
            self.uploads[name].has_link = false;
            self.platform.account_mut(super::OWNER).advance(0, LINK_WAIT);
        }
        removed.iter().map(|name| format!("Then the link ${{{name}_link}} stops working")).collect()
    }

    pub(super) fn holder_of_file(&self, upload: &str) -> Option<&String> {
        let holds = |record: &Record| !record.is_deleted && record.files.values().any(|held| held == upload);
        self.records.iter().find(|(_, record)| holds(record)).map(|(name, _)| name)
    }

    fn upload_with(&self, value: &Value) -> Option<(&String, &Upload)> {
        self.uploads.get_key_value(text(&value["upload"]).strip_prefix("${")?.strip_suffix(".upload_id}")?)
    }
}
