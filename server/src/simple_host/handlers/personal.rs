//! A visitor's own record in a Personal name.

use axum::response::Response;

use super::history::listing;
use super::render::about;
use super::state::require_match;
use crate::error::Result;
use crate::raw_json::RawJson;
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::Request;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json::{self, object};
use crate::simple_host::receipts::Attempt;
use crate::simple_host::storage::{Action, Item, Name};
use crate::simple_host::{SimpleHost, reply};

pub async fn get(context: &SiteContext<'_>, name: &Name) -> Result<Response> {
    let record = context.record_of(name, &person(context, name)?).await?;
    reply::unchanged(context.request, &tag(record.as_ref())).map_or_else(|| answer(name, record.as_ref()), Ok)
}

pub async fn put(context: SiteContext<'_>, name: Name) -> Result<Response> {
    let email = saver(&context, &name).await?;
    let data = RawJson::of(&json::fields(context.request.bytes()?)?);
    require_match(context.request, &tag(context.record_of(&name, &email).await?.as_ref()))?;
    save(context, name, &email, Action::Replace, Some(data)).await
}

pub async fn patch(host: &SimpleHost, request: &Request) -> Result<Response> {
    host.once(request, |attempt| patch_once(host, request, attempt)).await
}

async fn patch_once(host: &SimpleHost, request: &Request, attempt: Attempt) -> Result<Response> {
    let (mut context, name) = host.open_name(request, AuthRequirement::Anyone).await?;
    let email = saver(&context, &name).await?;
    let record = context.record_of(&name, &email).await?;
    if context.is_replay(&attempt).await? {
        return answer(&name, record.as_ref());
    }
    require_match(request, &tag(record.as_ref()))?;
    let current = record.map_or_else(|| RawJson::of(&object! {}), |record| record.data);
    let data = context.patched(current).await?;
    context.acknowledge(&attempt, None)?;
    save(context, name, &email, Action::Edit, Some(data)).await
}

/// Like a withdrawal, this is open to someone who may no longer save.
pub async fn delete(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = host.open_name(request, AuthRequirement::Anyone).await?;
    let email = person(&context, &name)?;
    context.record_of(&name, &email).await?.ok_or_else(reply::not_found)?;
    save(context, name, &email, Action::Delete, None).await
}

pub async fn history(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, name) = host.open_name(request, AuthRequirement::Anyone).await?;
    listing(&context, &name.scope_of(&person(&context, &name)?)).await
}

pub async fn restore(host: &SimpleHost, request: &Request) -> Result<Response> {
    host.once(request, |attempt| restore_once(host, request, attempt)).await
}

async fn restore_once(host: &SimpleHost, request: &Request, attempt: Attempt) -> Result<Response> {
    let (mut context, name) = host.open_name(request, AuthRequirement::Anyone).await?;
    let email = saver(&context, &name).await?;
    let record = context.record_of(&name, &email).await?;
    if context.is_replay(&attempt).await? {
        return answer(&name, record.as_ref());
    }
    context.acknowledge(&attempt, None)?;
    let before = context.before(&context.change(&name.scope_of(&email), request.path_id()?).await?).await?;
    save(context, name, &email, Action::Restore, before).await
}

fn person(context: &SiteContext<'_>, name: &Name) -> Result<String> {
    context.who.person(&context.site, name.rules).map(String::from)
}

async fn saver(context: &SiteContext<'_>, name: &Name) -> Result<String> {
    let email = person(context, name)?;
    context.who.may_save(&context.savers().await?).map(|()| email)
}

async fn save(
    mut context: SiteContext<'_>,
    mut name: Name,
    email: &str,
    action: Action,
    data: Option<RawJson>,
) -> Result<Response> {
    if action != Action::Delete {
        context.count_write(name.rules.kind, false).await?;
    }
    let data = data.map(|data| json::within(context.host.limits.record_bytes, data)).transpose()?;
    let record = context.save_record(&mut name, email, action, data).await?;
    answer(&name, record.as_ref())
}

/// A record that is deleted and made again starts at the same version, but with another id.
fn tag(record: Option<&Item>) -> String {
    record.map_or("0".into(), |record| format!("{}-{}", record.id, record.version))
}

fn answer(name: &Name, record: Option<&Item>) -> Result<Response> {
    let fields =
        object! {"data": record.map(|record| &record.data), "version": record.map_or(0, |record| record.version)};
    reply::tagged(&tag(record), about(name, fields))
}
