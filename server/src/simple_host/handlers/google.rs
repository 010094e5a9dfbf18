//! A visitor's sign-in with Google. On loopback, a form that takes any address stands in for Google.

use std::collections::HashMap;

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, LOCATION, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use reqwest::Url;

use crate::error::{Error, Result};
use crate::keys::random_id;
use crate::simple_host::address::{Address, is_same_origin};
use crate::simple_host::dialect::Request;
use crate::simple_host::session::{Provider, Session};
use crate::simple_host::storage::SiteTransaction;
use crate::simple_host::{SimpleHost, reply, savers};

const GOOGLE: &str =
    "https://accounts.google.com/o/oauth2/v2/auth?client_id=unregistered&response_type=code&scope=openid+email&";
const STAND_IN: &str = "/v1/visitor/oauth/stand-in?";
/// Ties a sign-in to the browser that started it.
const BROWSER_COOKIE: &str = "sh_sign_in";

pub async fn start(host: &SimpleHost, request: &Request) -> Result<Response> {
    let home = Url::parse(&format!("http://{}/", request.host()))
        .map_err(|_| Error::bad_request("the request names no host"))?;
    let return_to = (home.join(request.query("return_to").unwrap_or("/")).ok())
        .filter(|page| is_same_origin(page.as_str(), request.host()))
        .ok_or_else(|| Error::bad_request("`return_to` must be a page on this address"))?;
    // Keeping the browser's id lets it sign in from two tabs at once.
    let browser = request.cookies(BROWSER_COOKIE).next().map_or_else(|| random_id(32), String::from);
    let state = host.platform.keys.tokens.seal_text(&purpose(&browser), return_to.as_str().as_bytes());
    let location = format!("{}state={state}", if host.is_on_loopback { STAND_IN } else { GOOGLE });
    let cookie = format!("{BROWSER_COOKIE}={browser}; Path=/v1/visitor; Max-Age=600; HttpOnly; SameSite=Lax");
    Ok((StatusCode::FOUND, [(LOCATION, location), (SET_COOKIE, cookie)]).into_response())
}

pub async fn show_stand_in(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (transaction, _) = resume(host, request).await?;
    Ok(form(StatusCode::OK, &transaction, ""))
}

pub async fn finish_stand_in(host: &SimpleHost, request: &Request) -> Result<Response> {
    let (transaction, return_to) = resume(host, request).await?;
    if request.page().is_some_and(|page| !is_same_origin(page, request.host())) {
        return Err(reply::foreign_page());
    }
    let fields: HashMap<_, _> = form_urlencoded::parse(request.bytes()?).collect();
    let Some(email) = fields.get("email").and_then(|email| savers::email(email).ok()) else {
        return Ok(form(StatusCode::BAD_REQUEST, &transaction, "That is not an email address."));
    };
    let cookie = Session::new(&transaction.site, email, Provider::Google, transaction.now_ms);
    let headers = [(LOCATION, return_to.into()), (SET_COOKIE, cookie.set_cookie(&host.platform.keys))];
    Ok((StatusCode::SEE_OTHER, headers).into_response())
}

fn purpose(browser: &str) -> String {
    format!("{BROWSER_COOKIE} {browser}")
}

/// The site and the page on which this browser started to sign in.
async fn resume<'a>(host: &'a SimpleHost, request: &Request) -> Result<(SiteTransaction<'a>, Url)> {
    if !host.is_on_loopback {
        return Err(reply::not_found());
    }
    let open = |browser| host.platform.keys.tokens.open_text(&purpose(browser), request.query("state")?);
    let page = (request.cookies(BROWSER_COOKIE).find_map(open))
        .and_then(|page| Url::parse(str::from_utf8(&page).ok()?).ok())
        .filter(|page| is_same_origin(page.as_str(), request.host()))
        .ok_or_else(|| Error::bad_request("this sign-in has expired or is another browser's; start it again"))?;
    // A new account's site has its name in the path, and any other site in the host.
    for name in [page.path().split('/').nth(1), request.host().split('.').next()].into_iter().flatten() {
        match host.begin_read(name).await {
            Ok(found) if found.site.address(request.host()) == Address::Own => return Ok((found, page.clone())),
            Ok(_) | Err(Error::NotFound) => {}
            Err(error) => return Err(error),
        }
    }
    Err(Error::NotFound)
}

fn form(status: StatusCode, transaction: &SiteTransaction<'_>, problem: &str) -> Response {
    // An owner may have chosen an address with markup in it.
    let owner = transaction.site.owner_email.replace('&', "&amp;").replace('<', "&lt;");
    let page = include_str!("../browser/stand-in.html")
        .replace("{site}", &transaction.site.name)
        .replace("{problem}", problem)
        .replace("{owner}", &owner);
    let headers = [
        (CONTENT_TYPE, "text/html; charset=utf-8"),
        (CACHE_CONTROL, "no-store"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"),
    ];
    (status, headers, page).into_response()
}
