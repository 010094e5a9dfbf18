//! `create`, `list` and `delete`.

use serde_json::{Value, json};

use super::access::Action;
use super::content::Content;
use super::set::{ID_LENGTH, Set, group_words};
use super::{Limits, SimpleEnv};
use crate::error::{Error, Result, require};
use crate::keys::random_id;
use crate::pilely::{Purpose, Reply, Request, markdown};
use crate::platform::time_key;
use crate::raw_json::RawJson;
use crate::store::{Expect, Query, Store, Write};
use crate::web::Object;

/// A name does not count toward the allowance.
const MAX_NAME_BYTES: usize = 1_000;
/// Format 1 allowed names of any length. A page ends early once it holds this much of them.
const MAX_PAGE_NAME_BYTES: usize = 1 << 20;

pub async fn create(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    let name = optional_body(request)?
        .optional::<String>("name", "a string")?
        .map(|name| name.trim().to_owned())
        .filter(|name| !name.is_empty());
    require(name.as_ref().is_none_or(|name| name.len() <= MAX_NAME_BYTES), || {
        format!("`name` is at most {MAX_NAME_BYTES} bytes")
    })?;
    let account = service.own_account(request, Purpose::Other).await?;
    let (store, id, now_ms) = (service.platform.store_for(&account), random_id(ID_LENGTH), account.now_ms());
    let sealed = service.sealer.seal(&Set::identity(account.id, &id), b"{}");
    let stored_bytes = sealed.len() as i64;
    let mut writes = vec![service.platform.reserve(&account, stored_bytes, stored_bytes).await?];
    let (stored_name, values) = (name.as_ref().map(|name| Content::inline(name.as_bytes())), Content::inline(&sealed));
    let set = Set {
        id,
        owner: account.id,
        name: stored_name,
        read_group: None,
        write_group: None,
        key_count: 0,
        stored_bytes,
        created_ms: now_ms,
        updated_ms: now_ms,
        values,
    };
    writes.extend([Write::put(Set::key(&set.id), &set)?.only_if(Expect::Absent), Write::put(set.listing(), &set.id)?]);
    store.commit(writes).await?;
    request.reply(
        json!({"id": set.id, "name": name, "read_group": null, "write_group": null, "created_at": now_ms}),
        || format!("{}\nPut your variables in with `POST /{}/set`.\n", set.card(name.as_ref()), set.id),
    )
}

pub async fn list(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    let body = optional_body(request)?;
    let (limit, after) = (page_size(&body, &service.limits)?, cursor(&body)?);
    let account = service.own_account(request, Purpose::ListOrDelete).await?;
    let store = service.platform.store_for(&account);
    let (ids, has_more) = store.list::<String>(Query { after, ..Set::of_owner(account.id) }, limit).await?;
    let batch = store.get_many(ids.iter().map(|id| Set::key(id))).await?;
    let (mut sets, mut name_bytes) = (Vec::new(), 0);
    for id in &ids {
        // A set that is missing was deleted just now, and the page is read again without it.
        let set = batch.get::<Set>(&Set::key(id))?.ok_or(Error::Conflict)?.value;
        let name = name(store, &set).await?;
        name_bytes += name.as_ref().map_or(0, String::len);
        sets.push((name, set));
        if name_bytes > MAX_PAGE_NAME_BYTES {
            break;
        }
    }
    let next = sets
        .last()
        .filter(|_| has_more || sets.len() < ids.len())
        .map(|(_, last)| json!({"after_created_at": last.created_ms, "after_id": last.id}));
    request.reply(json!({"items": sets.iter().map(item_json).collect::<Value>(), "next": next}), || {
        let lines: String = sets.iter().map(item_line).collect();
        let next = next.as_ref().map(|next| format!("\nFor the next page, send `{next}`.\n")).unwrap_or_default();
        format!("# Your env sets\n\n{}{next}", if sets.is_empty() { "There are none.\n" } else { &lines })
    })
}

pub async fn delete(service: &SimpleEnv, request: &Request) -> Result<Reply> {
    let _lock = service.lock_set(request).await;
    let opened = service.open(request, Action::Manage, None).await?;
    let (set, account) = (&opened.set, &opened.account);
    let writes = vec![set.delete(), Write::delete(set.listing()), account.add_usage(-set.stored_bytes)];
    service.commit(account, &set.id, writes, &set.name.iter().chain([&set.values]).collect::<Vec<_>>()).await?;
    request.reply(json!({"id": set.id, "deleted": true}), || "# OK\n\nDeleted.\n".into())
}

/// This service asks for no `Content-Type`.
fn optional_body(request: &Request) -> Result<Object> {
    if request.body.is_empty() { Ok(Object::default()) } else { request.body.small_object() }
}

/// Any whole number is clamped, however large.
fn page_size(body: &Object, limits: &Limits) -> Result<usize> {
    let Some(raw) = body.optional::<RawJson>("limit", "a whole number")? else { return Ok(limits.page_default) };
    let number = raw.get().parse::<f64>().ok().filter(|number| number.is_infinite() || number.fract() == 0.0);
    Ok((number.ok_or_else(|| Error::bad_request("`limit` must be a whole number"))? as usize)
        .clamp(limits.page_min, limits.page_max))
}

fn cursor(body: &Object) -> Result<Option<Vec<u8>>> {
    let time: Option<i64> = body.optional("after_created_at", "a whole number")?;
    let id: Option<String> = body.optional("after_id", "a set's id")?;
    require(time.is_some() == id.is_some(), || "send both `after_created_at` and `after_id`, or neither".into())?;
    require(id.as_deref().is_none_or(Set::is_id), || "`after_id` must be a set's id".into())?;
    Ok(time.zip(id).map(|(time, id)| time_key(time.try_into().unwrap_or_default(), id).into_bytes()))
}

async fn name(store: &Store, set: &Set) -> Result<Option<String>> {
    let Some(content) = &set.name else { return Ok(None) };
    Ok(Some(String::from_utf8_lossy(&content.read(store).await?).into()))
}

fn item_json((name, set): &(Option<String>, Set)) -> Value {
    json!({
        "id": set.id, "name": name, "read_group": set.read_group, "write_group": set.write_group,
        "key_count": set.key_count, "stored_bytes": set.stored_bytes, "created_at": set.created_ms, "updated_at": set.updated_ms,
    })
}

fn item_line((name, set): &(Option<String>, Set)) -> String {
    let name = name.as_deref().map_or_else(|| "no name".into(), markdown::code);
    let (read, write) = (group_words(set.read_group.as_ref()), group_words(set.write_group.as_ref()));
    format!(
        "- `{}`, {name}: {} keys, {} bytes; read_group: {read}; write_group: {write}\n",
        set.id, set.key_count, set.stored_bytes
    )
}
