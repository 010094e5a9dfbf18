//! `upload/start` and `files/download`.

use std::time::Duration;

use serde_json::json;

use super::draft::hide_storage;
use crate::error::{Error, Result, require};
use crate::keys::random_id;
use crate::pilely::{Purpose, Reply, Request, markdown};
use crate::simple_db::SimpleDb;
use crate::simple_db::access::Action;
use crate::simple_db::background::Task;
use crate::simple_db::gate::require_credential;
use crate::simple_db::limits::Limits;
use crate::simple_db::storage::tickets::{self, Ticket};
use crate::simple_db::table::{Column, Table};
use crate::simple_db::value::Kind;
use crate::store::Write;

const BLOB_KEY_LENGTH: usize = 32;

pub async fn start_upload(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let body = request.json()?;
    body.allow_only(&["content_type"])?;
    let Limits { content_type_min: min, content_type_max: max, upload_link_ms, .. } = service.limits;
    let content_type: String = body.required("content_type", "a string")?;
    // A single space may precede a parameter. HTTP drops one at either end, and a signature joins two.
    let is_visible =
        content_type.split(' ').all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic()));
    let is_fit = (min..=max).contains(&content_type.len()) && is_visible;
    require(is_fit, || format!("`content_type` must be {min} to {max} visible ASCII characters"))?;
    let granted = gate.grant(Action::Upload, Purpose::Other)?;

    let (account, table, actor) = (&granted.account, &granted.table, &granted.grant.actor);
    let column = file_column(table, request)?.name.clone();
    account.require_room().map_err(|error| hide_storage(error, !actor.is_owner()))?;
    let id = random_id(tickets::ID_LENGTH);
    // Lower case, since the embedded host may keep it as a file name that ignores case.
    let blob = random_id(BLOB_KEY_LENGTH).to_lowercase();
    let ticket = Ticket {
        starter: actor.id,
        table: table.id,
        column,
        content_type,
        blob,
        expires_ms: account.now_ms() + upload_link_ms,
        attached_to: None,
    };
    let job = Task::SettleUpload { table: table.address(), upload: id.clone(), blob: ticket.blob.clone() }
        .job(account, ticket.expires_ms)?;
    let key = tickets::key(&id).ok_or_else(|| Error::Internal("a new ticket has no key".into()))?;
    granted.store.commit(vec![Write::put(key, &ticket)?, job.schedule(account)?]).await?;
    let url = service.blobs.upload_link(
        request.host(),
        &ticket.blob,
        &ticket.content_type,
        Duration::from_millis(upload_link_ms),
    );
    request.reply(json!({"upload_id": id, "upload_url": url, "expires_at": ticket.expires_ms}), || {
        let header = markdown::code(&format!("Content-Type: {}", ticket.content_type));
        format!("# Upload started\n\n- upload_id: `{id}`\n- upload_url: `{url}`\n- expires_at: {}\n\nPUT the bytes there with the header {header}.\n", ticket.expires_ms)
    })
}

pub async fn download(service: &SimpleDb, request: &Request) -> Result<Reply> {
    require_credential(request)?;
    let gate = service.gate(request).await?;
    request.optional_json()?.allow_only(&[])?;
    let granted = gate.grant(Action::Read, Purpose::Download)?;
    let record = granted.record(request.parameter("record_id")).await?;
    let file = record.files.get(&file_column(&granted.table, request)?.name).ok_or(Error::NotFound)?;
    let url = service.download_link(request, file);
    request.reply(json!({"url": url, "content_type": file.content_type, "size_bytes": file.size_bytes}), || {
        format!(
            "# Download\n\n- url: `{url}`\n- content_type: {}\n- size_bytes: {}\n",
            markdown::code(&file.content_type),
            file.size_bytes
        )
    })
}

fn file_column<'a>(table: &'a Table, request: &Request) -> Result<&'a Column> {
    let column = table.column(request.parameter("column"))?;
    require(column.kind == Kind::File, || format!("`{}` is not a file column", column.name)).map(|()| column)
}
