//! `records/create`, `records/get` and `records/delete`.

use serde_json::json;
use uuid::Uuid;

use super::draft::{Draft, sized_object};
use super::update::{if_version, require_version};
use crate::error::{Error, Result, require};
use crate::pilely::{Purpose, Reply, Request};
use crate::platform::parse_id;
use crate::simple_db::SimpleDb;
use crate::simple_db::access::Action;
use crate::simple_db::gate::require_credential;
use crate::simple_db::limits::Limits;
use crate::simple_db::record::Record;
use crate::simple_db::storage::records;
use crate::store::Expect;
use crate::web::Object;

pub async fn create(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    gate.refuse_the_denied()?;
    let body = request.json()?;
    body.allow_only(&["fields", "key"])?;
    let fields = sized_object(&body, "fields", service.limits.fields_bytes)?;
    let key = key(&body, &service.limits)?;
    let granted = gate.grant(Action::Create, Purpose::Other)?;

    let (actor, now_ms) = (&granted.grant.actor, granted.account.now_ms());
    let id = key.as_ref().map_or_else(Uuid::new_v4, |key| Uuid::new_v5(&actor.id, key.as_bytes()));
    let is_keyed = key.is_some();
    let record = Record {
        id,
        submitter: actor.id,
        handle: actor.handle.clone(),
        created_ms: now_ms,
        updated_ms: now_ms,
        version: 1,
        key,
        ..Record::default()
    };
    let mut draft = Draft::new(&granted, record);
    draft.set(&fields)?;
    let checked = draft.check(Expect::Absent).await?;
    if is_keyed && granted.store.get::<Record>(&records::key(granted.table.id, id)).await?.is_some() {
        let reason = format!("You already have a record with this key: {id}");
        return Err(Error::refused(409, "key_exists", reason).with(|refusal| refusal.extra = Some(("id", json!(id)))));
    }
    let record = checked.commit(granted.count_new_row(now_ms)?).await?;
    granted.show(&record, None).reply(request, "Record created")
}

/// Every read is strongly consistent, whatever `consistent` says.
pub async fn get(service: &SimpleDb, request: &Request) -> Result<Reply> {
    require_credential(request)?;
    let id = request.parameter("record_id");
    let gate = service.gate_reading(request, parse_id(id)).await?;
    let body = request.optional_json()?;
    body.allow_only(&["consistent", "file_urls"])?;
    body.flag("consistent")?;
    let with_links = body.flag("file_urls")?;
    let granted = gate.grant(Action::Read, if with_links { Purpose::Download } else { Purpose::ListOrDelete })?;
    let record = granted.record(id).await?;
    granted.show(&record, with_links.then_some(request)).reply(request, "Record")
}

pub async fn delete(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let body = request.optional_json()?;
    body.allow_only(&["if_version"])?;
    let version = if_version(&body)?;
    let granted = gate.grant(Action::Change, Purpose::ListOrDelete)?;

    let id = request.parameter("record_id");
    let _lock = granted.lock_record(id).await;
    let record = granted.record(id).await?;
    require_version(&record, version)?;
    let writes = vec![record.delete(), granted.account.add_usage(-record.usage_bytes)];
    let blobs = record.files.values().map(|file| file.blob.clone()).collect();
    granted.commit(writes, blobs, granted.account.over_since_ms.is_some()).await?;
    request.reply(json!({"deleted": id}), || format!("# Record deleted\n\nThe record `{id}` is gone for good.\n"))
}

fn key(body: &Object, limits: &Limits) -> Result<Option<String>> {
    let Limits { key_min, key_max, key_alphabet, .. } = limits;
    let key: Option<String> = body.optional("key", "a string")?;
    let is_fit = |key: &String| {
        (*key_min..=*key_max).contains(&key.len()) && key.chars().all(|character| key_alphabet.contains(character))
    };
    require(key.as_ref().is_none_or(is_fit), || {
        format!("`key` must be {key_min} to {key_max} characters from `{key_alphabet}`")
    })?;
    Ok(key)
}
