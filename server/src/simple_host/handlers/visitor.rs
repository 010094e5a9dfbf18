//! The browser helper, and the routes by which it signs a visitor in and out.

use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_TYPE, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::simple_host::access::AuthRequirement;
use crate::simple_host::address::{Address, is_same_origin};
use crate::simple_host::codes::SignIn;
use crate::simple_host::dialect::Request;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::session::{Provider, Session};
use crate::simple_host::{SimpleHost, reply, savers};

pub async fn script(_: &SimpleHost, _: &Request) -> Result<Response> {
    let headers = [
        (CONTENT_TYPE, "text/javascript; charset=utf-8"),
        (CACHE_CONTROL, "no-cache"),
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    Ok((headers, include_str!("../browser/auth.js")).into_response())
}

pub async fn providers(_: &SimpleHost, _: &Request) -> Result<Response> {
    let answer = reply::ok(json!({"providers": ["google"], "email_enabled": true}))?;
    Ok(([(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], answer).into_response())
}

pub async fn me(host: &SimpleHost, request: &Request) -> Result<Response> {
    let context = host.open(request, AuthRequirement::Anyone).await?;
    if let Some(session) = context.who.email().and(request.session.as_ref()) {
        return reply::ok(identity(session));
    }
    let mut answer = json!({"signed_in": false, "sign_in": reply::PROVIDERS_PATH});
    if let Some(domain) = &context.site.domain
        && context.site.address(request.host()) == Address::Elsewhere
    {
        answer["domain"] = domain.as_str().into();
    }
    reply::ok(answer)
}

pub async fn request_code(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, email) = open(host, request).await?;
    SignIn { host, email: &email, site: Some(&context.site), now_ms: context.now_ms }.send_code().await
}

pub async fn verify(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (context, email) = open(host, request).await?;
    let guess: String = request.options()?.required("code", "a string")?;
    let sign_in = SignIn { host, email: &email, site: Some(&context.site), now_ms: context.now_ms };
    host.platform.store.commit(vec![sign_in.check(&guess).await?]).await?;
    let session = Session::new(&context.site, email, Provider::Email, context.now_ms);
    Ok(([(SET_COOKIE, session.set_cookie(&host.platform.keys))], reply::ok(identity(&session))?).into_response())
}

pub async fn sign_out(_: &SimpleHost, request: &Request) -> Result<Response> {
    if request.page().is_some_and(|page| !is_same_origin(page, request.host())) {
        return Err(reply::foreign_page());
    }
    require_csrf_header(request)?;
    Ok(([(SET_COOKIE, Session::clear_cookie())], reply::ok(json!({"signed_in": false}))?).into_response())
}

/// The site that a visitor signs in to, and their address.
async fn open<'a>(host: &'a SimpleHost, request: &'a Request) -> Result<(SiteContext<'a>, String)> {
    let context = host.open(request, AuthRequirement::Anyone).await?;
    require_csrf_header(request)?;
    if context.site.address(request.host()) != Address::Own {
        return Err(Error::bad_request("a visitor signs in on the site's own address"));
    }
    Ok((context, savers::email(&request.options()?.required::<String>("email", "a string")?)?))
}

fn require_csrf_header(request: &Request) -> Result {
    if request.has_csrf_header() { Ok(()) } else { Err(reply::csrf_required()) }
}

fn identity(session: &Session) -> Value {
    let expires_at = session.expires_ms.map(reply::time);
    json!({"signed_in": true, "email": session.email, "provider": session.provider, "expires_at": expires_at})
}
