//! The owner's history of the state, of Page info and of lists.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::data::save_page_info;
use super::render::with_next;
use crate::error::Result;
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::Request;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json::{Fields, object};
use crate::simple_host::kinds::Kind;
use crate::simple_host::storage::{Action, Change, Name, STATE_SCOPE, Work};
use crate::simple_host::{SimpleHost, reply};

pub async fn of_state(host: &SimpleHost, request: &Request) -> Result<Response> {
    listing(&host.open(request, AuthRequirement::Key).await?, STATE_SCOPE).await
}

pub async fn earlier_state(host: &SimpleHost, request: &Request) -> Result<Response> {
    let context = host.open(request, AuthRequirement::Key).await?;
    let change = context.change(STATE_SCOPE, request.path_id()?).await?;
    let mut answer = summary(&change);
    answer.extend(object! {"value": context.before(&change).await?});
    reply::ok(answer)
}

pub async fn restore_state(host: &SimpleHost, request: &Request) -> Result<Response> {
    let mut context = host.open(request, AuthRequirement::Key).await?;
    let change = context.change(STATE_SCOPE, request.path_id()?).await?;
    let before = context.before(&change).await?;
    let mut document = context.state().await?;
    context.save_state(&mut document, Action::Restore, before.as_ref()).await?;
    let answer = object! {"restored": change.id, "version": document.version, "state": before};
    reply::tagged(&document.version.to_string(), answer)
}

pub async fn clear(host: &SimpleHost, request: &Request) -> Result<Response> {
    let mut transaction = host.open(request, AuthRequirement::Key).await?.transaction;
    request.require_confirmation(&transaction.site.name)?;
    transaction.site.history_floor = transaction.site.last_id;
    transaction.plan_sweep(transaction.now_ms)?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn of_name(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = open(host, request).await?;
    listing(&context, &name.scope()).await
}

pub async fn revert(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = open(host, request).await?;
    let change = context.change(&name.scope(), request.path_id()?).await?;
    let before = context.before(&change).await?;
    let item = match (change.item, before) {
        (_, before) if name.rules.kind == Kind::Content => {
            return save_page_info(&mut context, &mut name, Action::Restore, before).await;
        }
        (None, _) => {
            context.run_bulk(&mut name, Work::Restore { since_ms: 0, change: Some(change.id) }).await?;
            return reply::ok(object! {"restored": name.moved});
        }
        (Some(id), None) => context.restore(&mut name, id).await?,
        (Some(id), Some(before)) => {
            let mut item = context.item(&name, id).await?.ok_or_else(reply::not_found)?;
            context.edit(&mut name, &mut item, Action::Restore, before)?;
            context.save(&mut name).await.map(|()| item)?
        }
    };
    reply::ok(context.listed(&name, &item)?)
}

pub async fn listing(context: &SiteContext<'_>, scope: &str) -> Result<Response> {
    let (changes, next) = context.changes(scope, &context.request.paging()?).await?;
    reply::ok(with_next(object! {"history": changes.iter().map(summary).collect::<Vec<_>>()}, next))
}

async fn open<'a>(host: &'a SimpleHost, request: &'a Request) -> Result<(SiteContext<'a>, Name)> {
    let (context, name) = host.open_name(request, AuthRequirement::Owner).await?;
    if name.rules.kind == Kind::Mine { Err(reply::personal_data()) } else { Ok((context, name)) }
}

fn summary(change: &Change) -> Fields {
    object! {"id": change.id, "op": change.action, "item_id": change.item, "by": change.by, "at": reply::time(change.at_ms)}
}
