//! One record at a time.

use std::sync::Arc;

use axum::response::Response;
use serde_json::json;

use crate::error::{Error, Result};
use crate::raw_json::RawJson;
use crate::sch3ma::access::Action;
use crate::sch3ma::bulk::Work;
use crate::sch3ma::collection::{Collection, USERS};
use crate::sch3ma::gate::Call;
use crate::sch3ma::render::{show, system_columns};
use crate::sch3ma::reply::{Answer, forbidden, needs_secret_key, ok, referenced, version_conflict};
use crate::sch3ma::storage::{Record, Row, Values};
use crate::store::Stored;

pub async fn get(call: &Call<'_>) -> Result<Response> {
    let collection = call.collection_to_read().await?;
    let record = allowed(call, &collection, Action::Read).await?;
    let includes = call.includes(&collection).await?;
    let shown = call.show_with(&collection, &call.row(record.value).await?, &includes).await?;
    if !includes.is_empty() {
        call.require_unchanged().await?;
    }
    ok(shown)
}

pub async fn create(call: &Call<'_>) -> Result<Response> {
    call.body()?;
    let collection = writable(call).await?;
    call.actor.require_create(&collection)?;
    let row = Row { record: Record::new(&collection.slot, &collection.prefix, call.now_ms), values: Values::new() };
    let draft = call.apply_body(&collection, row, true).await?;
    call.finish(call.save_draft(None, &draft)?, Answer::data(201, show(&call.actor, &collection, &draft.row))).await
}

pub async fn update(call: &Call<'_>) -> Result<Response> {
    let (version, _) = (call.request.number("_version")?, call.body()?);
    let collection = writable(call).await?;
    let record = allowed(call, &collection, Action::Update).await?;
    let draft = call.apply_body(&collection, call.row(record.next_version(call.now_ms)).await?, false).await?;
    if version.is_some_and(|version| version != record.version) {
        return conflict(call, &collection, record).await;
    }
    let answer = Answer::data(200, show(&call.actor, &collection, &draft.row));
    call.finish(call.save_draft(Some(&record), &draft)?, answer).await
}

pub async fn delete(call: &Call<'_>) -> Result<Response> {
    let (version, purges) = (call.request.number("_version")?, call.request.flag("_purge")?);
    if purges && !call.actor.is_secret() {
        return Err(needs_secret_key());
    }
    let collection = writable(call).await?;
    let record = if purges {
        live_or_deleted(call, &collection).await?
    } else {
        allowed(call, &collection, Action::Delete).await?
    };
    if version.is_some_and(|version| version != record.version) {
        return conflict(call, &collection, record).await;
    }
    if purges {
        return purge(call, record).await;
    }
    let deleted = record.soft_deleted(call.now_ms);
    call.finish(call.replace(Some(&record), Some(&deleted))?, Answer::data(200, system_columns(&deleted))).await
}

pub async fn restore(call: &Call<'_>) -> Result<Response> {
    let collection = writable(call).await?;
    let record = live_or_deleted(call, &collection).await?;
    record.deleted_ms.ok_or_else(|| Error::refused(409, "not_deleted", "the record is not deleted"))?;
    let row = call.row(Record { deleted_ms: None, ..record.next_version(call.now_ms) }).await?;
    call.finish(
        call.replace(Some(&record), Some(&row.record))?,
        Answer::data(200, show(&call.actor, &collection, &row)),
    )
    .await
}

async fn purge(call: &Call<'_>, record: Stored<Record>) -> Result<Response> {
    let answer = Answer::data(200, json!({"id": record.id, "purged": true}));
    if !call.project.is_target(&record.collection) {
        return call.finish(call.replace(Some(&record), None)?, answer).await;
    }
    if call.plan_purge(&record.id).await?.is_restricted {
        call.require_unchanged().await?;
        return Err(referenced("a record with `restrict` refers to this one, or to one that it would destroy"));
    }
    call.finish_work(Work::Purge { id: record.id.clone() }, vec![record.check()], answer).await
}

async fn writable(call: &Call<'_>) -> Result<Arc<Collection>> {
    match call.request.parameter("collection") {
        USERS if call.actor.is_secret() => Err(forbidden("`users` is read-only")),
        name => call.collection(name).await,
    }
}

/// The live record that the path names, if the rules let the caller do this with it.
async fn allowed(call: &Call<'_>, collection: &Collection, action: Action) -> Result<Stored<Record>> {
    let record = call.live_record(&collection.slot, call.request.parameter("id")).await?.ok_or(Error::NotFound)?;
    call.actor.require(action, collection, &record).map(|()| record)
}

/// For the secret key.
async fn live_or_deleted(call: &Call<'_>, collection: &Collection) -> Result<Stored<Record>> {
    let record = call.record(call.request.parameter("id")).await?;
    record.filter(|record| record.collection == collection.slot).ok_or(Error::NotFound)
}

async fn conflict(call: &Call<'_>, collection: &Collection, record: Stored<Record>) -> Result<Response> {
    let is_readable = call.actor.may(Action::Read, collection, &record);
    let row = call.row(record.value).await?;
    version_conflict(is_readable.then(|| RawJson::of(&show(&call.actor, collection, &row))))
}
