//! Reading and moderating lists.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use super::data::figures;
use super::render::about;
use crate::error::{Error, Result};
use crate::platform::DAY_MS;
use crate::raw_json::RawJson;
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::{Paging, Request};
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json::{self, object};
use crate::simple_host::kinds::Kind;
use crate::simple_host::receipts::Attempt;
use crate::simple_host::spreadsheet::{self, Row};
use crate::simple_host::storage::{Action, Item, Name, Work};
use crate::simple_host::{SimpleHost, reply};

pub async fn index(host: &SimpleHost, request: &Request) -> Result<Response> {
    let names = host.open(request, AuthRequirement::Key).await?.names().await?;
    let entry = |name: &Name| {
        let last_at = name.last_added_ms.filter(|_| name.count > 0).map(reply::time);
        let mut entry = about(name, object! {"private": name.rules.is_private(), "last_at": last_at});
        entry.extend(figures(host, name));
        entry
    };
    reply::ok(
        object! {"collections": names.iter().filter(|name| name.rules.kind.is_list()).map(entry).collect::<Vec<_>>()},
    )
}

pub async fn list(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = open_list(host, request, AuthRequirement::Anyone).await?;
    reply::ok(context.page(&name, context.items(&name, &request.paging()?).await?)?)
}

pub async fn update(host: &SimpleHost, request: &Request) -> Result<Response> {
    host.once(request, |attempt| update_once(host, request, attempt)).await
}

async fn update_once(host: &SimpleHost, request: &Request, attempt: Attempt) -> Result<Response> {
    let (mut context, mut name) = open_list(host, request, AuthRequirement::Owner).await?;
    if !name.rules.is_private() {
        return Err(Error::refused(409, "append_only", "an entry of a public list stays as it was written"));
    }
    let mut item = context.item(&name, request.path_id()?).await?.ok_or_else(reply::not_found)?;
    if context.is_replay(&attempt).await? {
        return reply::ok(context.receipt(&name, &item)?);
    }
    context.acknowledge(&attempt, None)?;
    let data = json::within(host.limits.item_bytes, json::merged(&item.data, json::fields(request.bytes()?)?)?)?;
    context.edit(&mut name, &mut item, Action::Edit, data)?;
    context.save(&mut name).await?;
    reply::ok(context.receipt(&name, &item)?)
}

pub async fn delete(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = open_list(host, request, AuthRequirement::Owner).await?;
    let item = context.item(&name, request.path_id()?).await?.ok_or_else(reply::not_found)?;
    context.delete(&mut name, item, None)?;
    context.save(&mut name).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn clear(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = host.open_name(request, AuthRequirement::Owner).await?;
    request.require_confirmation(&name.name)?;
    let (mut count, scope) = (name.held(), name.scope());
    if count > 0 && name.rules.kind == Kind::Content {
        context.replace(&mut name.document, &scope, Action::Clear, None)?;
        context.save(&mut name).await?;
    } else if count > 0 {
        let change = context.record(&scope, Action::Clear, None, None)?;
        context.run_bulk(&mut name, Work::Clear { change }).await?;
        count = name.moved;
    }
    let mut answer = moved_count(host, &name, "deleted", count);
    answer.extend(object! {"restorable_days": host.limits.deleted_ms / DAY_MS});
    reply::ok(answer)
}

pub async fn export(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = open_list(host, request, AuthRequirement::Key).await?;
    let row = |item: Item| {
        let data = context.stamped(&name, &item)?;
        let fields = data.parse().unwrap_or_else(|| object! {"value": data});
        Ok(Row {
            id: item.id,
            created_at: reply::time(item.created_ms),
            fields,
            sent_by: item.sender.unwrap_or_default(),
        })
    };
    let (items, _) = context.items(&name, &Paging { limit: usize::MAX, before: None }).await?;
    let csv = spreadsheet::csv(&items.into_iter().rev().map(row).collect::<Result<Vec<_>>>()?)?;
    let attachment = format!("attachment; filename=\"{}.csv\"", name.name);
    let headers =
        [(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, &attachment), (CACHE_CONTROL, "no-store")];
    Ok((headers, csv).into_response())
}

/// A name that is a list, and that the caller may read.
pub async fn open_list<'a>(
    host: &'a SimpleHost,
    request: &'a Request,
    auth: AuthRequirement,
) -> Result<(SiteContext<'a>, Name)> {
    let (context, name) = host.open_name(request, auth).await?;
    context.who.may_read_list(name.rules).map(|()| (context, name))
}

/// How many items a call moved, unless that would count very few people.
pub fn moved_count(host: &SimpleHost, name: &Name, verb: &str, count: u64) -> json::Fields {
    if name.rules.kind == Kind::Mine && (1..host.limits.people_shown).contains(&count) {
        return object! {"few": true};
    }
    [(verb.into(), RawJson::of(&count))].into()
}
