//! Reading and replacing a name, whatever its kind.

use axum::response::Response;

use super::personal;
use super::render::about;
use crate::error::Result;
use crate::raw_json::RawJson;
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::Request;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json::{self, Fields, object};
use crate::simple_host::kinds::Kind;
use crate::simple_host::storage::{Action, KeyPrefix, Name, digest};
use crate::simple_host::{SimpleHost, reply};

pub async fn get(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = host.open_name(request, AuthRequirement::Anyone).await?;
    match name.rules.kind {
        Kind::Content => page_info(&name, context.read(name.document.text.as_ref()).await?),
        Kind::Mine if request.asks_for("count") && context.who.is_owner() => {
            reply::ok(about(&name, figures(host, &name)))
        }
        Kind::Mine if request.asks_for("count") => Err(reply::not_found()),
        Kind::Mine => personal::get(&context, &name).await,
        _ if request.asks_for("mine") => {
            let own = context.items_of(&name, context.who.visitor()?, &request.paging()?).await?;
            reply::ok(about(&name, context.page(&name, own)?))
        }
        _ => list(&context, &name).await,
    }
}

pub async fn put(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (mut context, mut name) = host.open_name(request, AuthRequirement::Anyone).await?;
    if name.rules.kind != Kind::Content {
        return personal::put(context, name).await;
    }
    context.who.may_write_page_info()?;
    let data = json::within(host.limits.page_bytes, RawJson::of(&json::fields(request.bytes()?)?))?;
    save_page_info(&mut context, &mut name, Action::Replace, Some(data)).await
}

pub async fn save_page_info(
    context: &mut SiteContext<'_>,
    name: &mut Name,
    action: Action,
    data: Option<RawJson>,
) -> Result<Response> {
    let scope = name.scope();
    context.replace(&mut name.document, &scope, action, data.as_ref())?;
    context.save(name).await?;
    page_info(name, data.unwrap_or_else(|| RawJson::NULL.clone()))
}

/// How much a name holds. With very few people, the figures of a Personal one would tell about each.
pub fn figures(host: &SimpleHost, name: &Name) -> Fields {
    if name.rules.kind == Kind::Mine && (1..host.limits.people_shown).contains(&name.count) {
        return object! {"few": true};
    }
    object! {"count": name.held(), "bytes": name.bytes + name.document.bytes}
}

fn page_info(name: &Name, data: RawJson) -> Result<Response> {
    reply::ok(about(name, object! {"data": data, "saved_at": name.document.saved_ms.map(reply::time)}))
}

async fn list(context: &SiteContext<'_>, name: &Name) -> Result<Response> {
    context.who.may_read_list(name.rules)?;
    let body = if context.request.asks_for("count") {
        context.require_whole(KeyPrefix::Items, &name.scope())?;
        context.require_no_bulk_since().await?;
        object! {"count": name.count}
    } else {
        context.page(name, context.items(name, &context.request.paging()?).await?)?
    };
    let body = RawJson::of(&about(name, body));
    // A new revision can be visible before its items. With that alone for a tag, a poller would keep the old page.
    let tag = format!("{}-{}", name.revision, digest(body.get().as_bytes()));
    reply::unchanged(context.request, &tag).map_or_else(|| reply::tagged(&tag, body), Ok)
}
