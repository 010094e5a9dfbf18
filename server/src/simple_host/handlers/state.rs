//! The site's one shared document.

use axum::response::Response;

use crate::error::{Error, Result};
use crate::raw_json::RawJson;
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::dialect::Request;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json;
use crate::simple_host::receipts::Attempt;
use crate::simple_host::storage::{Action, Document};
use crate::simple_host::{SimpleHost, reply};

pub async fn get(host: &SimpleHost, request: &Request) -> Result<Response> {
    let context = host.open(request, AuthRequirement::Anyone).await?;
    context.count_state_read().await?;
    let state = context.state().await?;
    match reply::unchanged(request, &state.version.to_string()) {
        Some(unchanged) => Ok(unchanged),
        None => answer(&state, context.read(state.text.as_ref()).await?),
    }
}

pub async fn put(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, state) = open_to_write(host, request).await?;
    let data = json::value(request.bytes()?)?;
    save(context, state, Action::Replace, data).await
}

pub async fn patch(host: &SimpleHost, request: &Request) -> Result<Response> {
    host.once(request, |attempt| patch_once(host, request, attempt)).await
}

async fn patch_once(host: &SimpleHost, request: &Request, attempt: Attempt) -> Result<Response> {
    let (mut context, state) = open_to_write(host, request).await?;
    let current = context.read(state.text.as_ref()).await?;
    if context.is_replay(&attempt).await? {
        return answer(&state, current);
    }
    context.acknowledge(&attempt, None)?;
    let data = context.patched(current).await?;
    save(context, state, Action::Edit, data).await
}

fn answer(state: &Document, data: RawJson) -> Result<Response> {
    reply::tagged(&state.version.to_string(), data)
}

pub fn require_match(request: &Request, tag: &str) -> Result {
    if request.expects_other_tag(tag) {
        return Err(Error::refused(412, "precondition_failed", "the document has changed since it had that ETag"));
    }
    Ok(())
}

async fn open_to_write<'a>(host: &'a SimpleHost, request: &'a Request) -> Result<(SiteContext<'a>, Document)> {
    let context = host.open(request, AuthRequirement::Anyone).await?;
    context.who.may_save_in_public(&context.site, &context.savers().await?)?;
    let state = context.state().await?;
    Ok((context, state))
}

async fn save(mut context: SiteContext<'_>, mut state: Document, action: Action, data: RawJson) -> Result<Response> {
    require_match(context.request, &state.version.to_string())?;
    let data = json::within(context.host.limits.state_bytes, data)?;
    context.save_state(&mut state, action, Some(&data)).await?;
    answer(&state, data)
}
