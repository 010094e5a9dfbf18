//! Recently deleted.

use axum::response::Response;

use super::collections::{moved_count, open_list};
use super::render::with_next;
use crate::error::{Result, require};
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::Request;
use crate::simple_host::json::object;
use crate::simple_host::kinds::Kind;
use crate::simple_host::storage::{KeyPrefix, Trashed, Work};
use crate::simple_host::{MINUTE_MS, SimpleHost, reply};

pub async fn list(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = open_list(host, request, AuthRequirement::Owner).await?;
    let (page, has_more) = context.newest::<Trashed>(KeyPrefix::Trash, &name.scope(), &request.paging()?).await?;
    context.require_no_bulk_since().await?;
    let mut items = Vec::new();
    for trashed in page.iter().filter(|trashed| context.trash_expiry_ms(trashed) > context.now_ms) {
        let mut item = context.listed(&name, &trashed.item)?;
        item.extend(object! {"deleted_at": reply::time(trashed.deleted_ms)});
        items.push(item);
    }
    reply::ok(with_next(object! {"items": items}, page.last().filter(|_| has_more).map(|last| last.item.id)))
}

pub async fn restore(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = open_list(host, request, AuthRequirement::Owner).await?;
    context.restore(&mut name, request.path_id()?).await?;
    reply::ok(object! {"restored": 1})
}

pub async fn restore_all(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = host.open_name(request, AuthRequirement::Owner).await?;
    let options = request.options()?;
    require(options.flag("all")?, || "send {\"all\": true}".into())?;
    let minutes: Option<u64> = options.optional("within_minutes", "a whole number")?;
    require(minutes.is_some() || name.rules.kind != Kind::Board, || "a board needs `within_minutes`".into())?;
    let since_ms = minutes.map_or(0, |minutes| context.now_ms.saturating_sub(minutes.saturating_mul(MINUTE_MS)));
    context.run_bulk(&mut name, Work::Restore { since_ms, change: None }).await?;
    reply::ok(moved_count(host, &name, "restored", name.moved))
}

pub async fn purge(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = open_list(host, request, AuthRequirement::Owner).await?;
    let trashed = context.trashed(&name, request.path_id()?).await?.ok_or_else(reply::not_found)?;
    context.run_bulk(&mut name, Work::delete_for_good(&trashed.item)).await?;
    reply::ok(object! {"deleted_for_good": name.moved})
}

pub async fn empty(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = open_list(host, request, AuthRequirement::Owner).await?;
    request.require_confirmation(&name.name)?;
    context.run_bulk(&mut name, Work::Forget { item: None }).await?;
    reply::ok(object! {"deleted_for_good": name.moved})
}
