//! A record on its way to the store: the part that `records/create` and `records/update` share.

use uuid::Uuid;

use crate::error::{Error, Result, require};
use crate::raw_json::RawJson;
use crate::simple_db::background::Task;
use crate::simple_db::gate::Granted;
use crate::simple_db::record::{File, Record};
use crate::simple_db::storage::records;
use crate::simple_db::storage::tickets::{self, Ticket};
use crate::simple_db::table::Column;
use crate::simple_db::value::Kind;
use crate::store::{Expect, MAX_WRITES, Write};
use crate::web::Object;

/// Each ticket is one write of the record's transaction, which needs a few more.
const MAX_UPLOADS: usize = MAX_WRITES - 10;

pub struct Draft<'a> {
    granted: &'a Granted<'a>,
    pub record: Record,
    /// The record's billed size as it was, under the table's present sorts.
    billed_before: i64,
    uploads: Vec<(&'a Column, String)>,
    dropped_blobs: Vec<String>,
}

/// A draft that has passed every check but its conditions.
pub struct Checked<'a> {
    granted: &'a Granted<'a>,
    record: Record,
    writes: Vec<Write>,
    dropped_blobs: Vec<String>,
    moves_allowance: bool,
}

/// An object of columns, held to a size. Left out, it is empty.
pub fn sized_object(body: &Object, name: &str, max_bytes: usize) -> Result<Object> {
    if let Some(raw) = body.0.get(name) {
        let size = raw
            .compact_if_unicode()
            .ok_or_else(|| Error::bad_request(format!("`{name}` holds a string that is not Unicode")))?
            .get()
            .len();
        require(size <= max_bytes, || format!("`{name}` is larger than {max_bytes} bytes"))?;
    }
    Ok(body.optional(name, "an object")?.unwrap_or_default())
}

pub fn unfit(column: &Column) -> Error {
    let takes =
        if column.kind == Kind::File { "`{\"upload\": id}`".into() } else { format!("{} values", column.kind.name()) };
    Error::bad_request(format!("the column `{}` takes {takes} or null", column.name))
}

impl<'a> Draft<'a> {
    pub fn new(granted: &'a Granted<'a>, record: Record) -> Self {
        let billed_before =
            if record.usage_bytes == 0 { 0 } else { record.billed_bytes(&granted.table, &granted.service.limits) };
        Self { granted, record, billed_before, uploads: Vec::new(), dropped_blobs: Vec::new() }
    }

    pub fn set(&mut self, fields: &Object) -> Result {
        let table = &self.granted.table;
        for (name, raw) in &fields.0 {
            let column = table.column(name)?;
            if column.kind == Kind::File {
                self.set_file(column, raw)?;
                continue;
            }
            let cell = column.kind.cell(raw).ok_or_else(|| unfit(column))?;
            if table.access.audience_column.as_ref() == Some(name) {
                self.granted.grant.actor.require_addressable(&cell.parse().unwrap_or_default())?;
            }
            self.record.write(column, cell);
        }
        require(self.uploads.len() <= MAX_UPLOADS, || format!("one write can attach at most {MAX_UPLOADS} files"))
    }

    /// Attaches the uploads (400, 413) and asks for the room (503, 402).
    pub async fn check(mut self, expect: Expect) -> Result<Checked<'a>> {
        let Granted { service, account, table, grant, .. } = self.granted;
        let mut writes = self.attach().await?;
        let (put, change) = records::put(table, &mut self.record, &service.limits)?;
        let growth = self.record.usage_bytes - self.billed_before;
        let put = if growth > 0 { put.grown() } else { put.changed() }?;
        let attaches = !self.uploads.is_empty();
        if attaches {
            account.require_quota_service()?;
        }
        let usage_change = service.platform.reserve(account, growth, change).await;
        let usage_change = usage_change.map_err(|error| hide_storage(error, attaches && !grant.actor.is_owner()))?;
        writes.push(put.only_if(expect));
        writes.extend((change != 0 || growth > 0).then_some(usage_change));
        let moves_allowance = account.over_since_ms.is_some() || change != growth;
        Ok(Checked {
            granted: self.granted,
            record: self.record,
            writes,
            dropped_blobs: self.dropped_blobs,
            moves_allowance,
        })
    }

    fn set_file(&mut self, column: &'a Column, raw: &RawJson) -> Result {
        let upload = |object: Object| object.0.get("upload").filter(|_| object.0.len() == 1)?.parse::<String>();
        let id = raw
            .parse::<Option<Object>>()
            .and_then(|object| object.map_or(Some(None), |object| upload(object).map(Some)));
        self.uploads.extend(id.ok_or_else(|| unfit(column))?.map(|id| (column, id)));
        self.dropped_blobs.extend(self.record.files.remove(&column.name).map(|file| file.blob));
        Ok(())
    }

    /// Returns the writes that use the tickets up.
    async fn attach(&mut self) -> Result<Vec<Write>> {
        let Granted { service, store, account, table, grant, .. } = self.granted;
        let unusable = || {
            Error::bad_request(
                "the upload is unknown, used or expired, or was started by another caller or for another column",
            )
        };
        let keys =
            self.uploads.iter().map(|(_, id)| tickets::key(id).ok_or_else(unusable)).collect::<Result<Vec<_>>>()?;
        let batch = store.get_many(keys.clone()).await?;
        let (mut writes, mut largest) = (Vec::new(), 0);
        for ((column, _), key) in self.uploads.iter().zip(&keys) {
            let is_usable = |ticket: &Ticket| {
                let is_open = ticket.attached_to.is_none()
                    && account.now_ms() < ticket.expires_ms + service.limits.upload_grace_ms;
                is_open && ticket.starter == grant.actor.id && ticket.table == table.id && ticket.column == column.name
            };
            let ticket = batch.get::<Ticket>(key)?.filter(|ticket| is_usable(ticket)).ok_or_else(unusable)?;
            let size = service
                .blobs
                .size(&ticket.blob)
                .await?
                .ok_or_else(|| Error::bad_request("nothing has been PUT to the upload's link"))?;
            largest = largest.max(size);
            let file = File {
                file_id: Uuid::new_v4(),
                content_type: ticket.content_type.clone(),
                size_bytes: size,
                held_bytes: size,
                blob: ticket.blob.clone(),
            };
            self.record.files.insert(column.name.clone(), file);
            writes.push(ticket.replace(&Ticket { attached_to: Some(self.record.id), ..ticket.value.clone() })?);
        }
        let max_bytes = account.max_file_bytes.unwrap_or(service.limits.file_bytes);
        if largest > max_bytes {
            return Err(Error::refused(413, "file_too_large", format!("A file may hold at most {max_bytes} bytes.")));
        }
        Ok(writes)
    }
}

impl Checked<'_> {
    pub async fn commit(mut self, more: Vec<Write>) -> Result<Record> {
        self.writes.extend(more);
        self.granted.commit(self.writes, self.dropped_blobs, self.moves_allowance).await?;
        Ok(self.record)
    }
}

impl Granted<'_> {
    /// Files are deleted only after the commit. The job that is part of it covers a crash in between.
    pub(super) async fn commit(
        &self,
        mut writes: Vec<Write>,
        dropped_blobs: Vec<String>,
        moves_allowance: bool,
    ) -> Result {
        writes.push(self.table.condition(self.store, &self.account).await?);
        let removal = Task::delete_blobs(&self.account, dropped_blobs)?;
        writes.extend(removal.as_ref().map(|job| job.schedule(&self.account)).transpose()?);
        self.store.commit(writes).await?;
        if let Some(job) = removal {
            self.service.platform.run_at_once(self.service, &self.account, &job).await;
        }
        if moves_allowance {
            self.service.platform.review_after_write(&self.account).await;
        }
        Ok(())
    }
}

/// That a file does not fit is for the owner alone to know.
pub fn hide_storage(error: Error, is_hidden: bool) -> Error {
    match &error {
        Error::Refused(refusal) if is_hidden && refusal.status == 402 => Error::NotFound,
        _ => error,
    }
}
