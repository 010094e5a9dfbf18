//! What visitors do to a list: add, change, remove and undo.

use axum::http::StatusCode;
use axum::response::Response;

use crate::error::{Error, Result};
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::Request;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json::{self, object};
use crate::simple_host::kinds::Kind;
use crate::simple_host::receipts::Attempt;
use crate::simple_host::storage::{Action, Item, Name};
use crate::simple_host::{MINUTE_MS, SimpleHost, reply};

pub async fn add(host: &SimpleHost, request: &Request) -> Result<Response> {
    host.once(request, |attempt| add_once(host, request, attempt)).await
}

async fn add_once(host: &SimpleHost, request: &Request, attempt: Attempt) -> Result<Response> {
    let (mut context, mut name) = host.open_name(request, AuthRequirement::Anyone).await?;
    if let Attempt::Replay(id) = attempt {
        return replayed(&context, &name, id.unwrap_or_default(), StatusCode::CREATED).await;
    }
    let (kind, savers) = (name.rules.kind, context.savers().await?);
    context.who.may_add(&context.site, &savers, name.rules)?;
    context.count_write(kind, true).await?;
    let data = match json::fields(request.bytes()?) {
        Err(_) if kind == Kind::Shared => json::value(request.bytes()?)?,
        fields => json::unstamped(fields?),
    };
    let data = json::within(max_item_bytes(host, kind), data)?;
    let reads_sign_in = kind != Kind::Shared || !context.site.settings.write_auth_off;
    let sender = context.who.email().filter(|_| reads_sign_in).map(String::from);
    let item = context.new_item(&name, data, sender.as_deref());
    require_first_entry(&mut context, &name, &item).await?;
    context.insert(&mut name, &item)?;
    context.note_arrival(&mut name)?;
    context.acknowledge(&attempt, Some(item.id))?;
    context.save(&mut name).await?;
    Ok(reply::with_status(StatusCode::CREATED, context.receipt(&name, &item)?))
}

pub async fn update(host: &SimpleHost, request: &Request) -> Result<Response> {
    host.once(request, |attempt| update_once(host, request, attempt)).await
}

async fn update_once(host: &SimpleHost, request: &Request, attempt: Attempt) -> Result<Response> {
    let (mut context, mut name, mut item) = open_item(host, request).await?;
    if context.is_replay(&attempt).await? {
        return reply::ok(context.receipt(&name, &item)?);
    }
    context.who.may_save(&context.savers().await?)?;
    context.count_write(name.rules.kind, false).await?;
    if let Some(conflict) = version_conflict(&context, &name, &item)? {
        return Ok(conflict);
    }
    // The owner's edit may have made an entry larger already.
    let most_bytes = max_item_bytes(host, name.rules.kind).max(item.data.get().len());
    let data = json::within(most_bytes, json::merged(&item.data, json::fields(request.bytes()?)?)?)?;
    context.edit(&mut name, &mut item, Action::Edit, data)?;
    context.acknowledge(&attempt, None)?;
    context.save(&mut name).await?;
    reply::ok(context.receipt(&name, &item)?)
}

pub async fn delete(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name, item) = open_item(host, request).await?;
    if name.rules.kind == Kind::Board {
        context.who.may_save(&context.savers().await?)?;
    }
    context.count_write(name.rules.kind, false).await?;
    if let Some(conflict) = version_conflict(&context, &name, &item)? {
        return Ok(conflict);
    }
    let (id, by) = (item.id, context.author.clone());
    context.delete(&mut name, item, by)?;
    context.save(&mut name).await?;
    let undo_minutes = host.limits.undo_ms / MINUTE_MS;
    reply::ok(match name.rules.kind {
        Kind::Board => object! {"deleted": id, "undo_minutes": undo_minutes},
        _ => object! {"withdrawn": id, "undo_minutes": undo_minutes},
    })
}

pub async fn undo(host: &SimpleHost, request: &Request) -> Result<Response> {
    host.once(request, |attempt| undo_once(host, request, attempt)).await
}

async fn undo_once(host: &SimpleHost, request: &Request, attempt: Attempt) -> Result<Response> {
    let (mut context, mut name) = host.open_name(request, AuthRequirement::Anyone).await?;
    if let Attempt::Replay(_) = attempt {
        return replayed(&context, &name, request.path_id()?, StatusCode::OK).await;
    }
    context.who.may_save(&context.savers().await?)?;
    let trashed = context.trashed(&name, request.path_id()?).await?.ok_or_else(reply::not_found)?;
    context.who.may_touch(name.rules, trashed.item.sender.as_deref())?;
    if trashed.by != context.author || trashed.deleted_ms + host.limits.undo_ms <= context.now_ms {
        return Err(Error::refused(409, "undo_expired", "only the owner can bring this back now"));
    }
    context.count_write(name.rules.kind, false).await?;
    require_first_entry(&mut context, &name, &trashed.item).await?;
    context.revive(&mut name, &trashed.item)?;
    context.acknowledge(&attempt, None)?;
    context.save(&mut name).await?;
    reply::ok(context.receipt(&name, &trashed.item)?)
}

fn max_item_bytes(host: &SimpleHost, kind: Kind) -> usize {
    match kind {
        Kind::Board => host.limits.board_item_bytes,
        Kind::Entries => host.limits.entry_bytes,
        _ => host.limits.item_bytes,
    }
}

/// The live item that the path names, if it is the caller's to touch.
async fn open_item<'a>(host: &'a SimpleHost, request: &'a Request) -> Result<(SiteContext<'a>, Name, Item)> {
    let (context, name) = host.open_name(request, AuthRequirement::Anyone).await?;
    context.who.require_identity()?;
    let item = context.item(&name, request.path_id()?).await?.ok_or_else(reply::not_found)?;
    context.who.may_touch(name.rules, item.sender.as_deref())?;
    Ok((context, name, item))
}

/// An answer and not an error, because an error's details would lose the digits of the item's numbers.
fn version_conflict(context: &SiteContext<'_>, name: &Name, item: &Item) -> Result<Option<Response>> {
    if name.rules.kind != Kind::Board || !context.request.expects_other_tag(&item.version.to_string()) {
        return Ok(None);
    }
    let body = object! {"error": "someone changed this item first", "code": "version_conflict", "item": context.receipt(name, item)?};
    Ok(Some(reply::with_status(StatusCode::CONFLICT, body)))
}

async fn require_first_entry(context: &mut SiteContext<'_>, name: &Name, item: &Item) -> Result {
    let Some(email) = item.sender.as_deref().filter(|_| name.rules.one_per_person) else { return Ok(()) };
    let sent = context.sent_from(name, email).await?;
    if sent.is_empty() {
        return context.claim_only_entry(name, email, item.id).await;
    }
    let own = sent.iter().find(|sent| sent.email == email);
    Err(Error::refused(409, "one_per_person", "this person has an entry already")
        .with(|refusal| refusal.extra = own.map(|own| ("id", own.id.into()))))
}

/// The item may have been deleted since, even for good.
async fn replayed(context: &SiteContext<'_>, name: &Name, id: u64, status: StatusCode) -> Result<Response> {
    let item = context.live_or_trashed(name, id).await?;
    context.confirm_reads().await?;
    let body =
        item.map_or(Ok(object! {"id": id, "data": (), "created_at": ()}), |item| context.receipt(name, &item))?;
    Ok(reply::with_status(status, body))
}
