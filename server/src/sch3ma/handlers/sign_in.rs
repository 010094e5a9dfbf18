//! Getting a session: anonymously, or by an emailed link and the code that it leads to.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, LOCATION};
use axum::response::{IntoResponse, Response};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::sch3ma::MINUTE_MS;
use crate::sch3ma::gate::Call;
use crate::sch3ma::ids::{digest, new_secret};
use crate::sch3ma::mail::{self, LinkKind};
use crate::sch3ma::reply::{Answer, forbidden};
use crate::sch3ma::settings::{OnEmailConflict, page_on};
use crate::sch3ma::storage::{Expiring, Transaction};
use crate::store::{Expect, Stored};

const CODE_LIFE_MS: u64 = 5 * MINUTE_MS;

/// What a link, and then its code, proves.
#[derive(Clone, Serialize, Deserialize)]
struct Proof {
    email: String,
    /// The anonymous identity that asked for the link.
    asker: Option<String>,
}

pub async fn anonymous(call: &Call<'_>) -> Result<Response> {
    if !call.project.identity.anonymous {
        return Err(forbidden("this project has no anonymous identities"));
    }
    let session = call.sign_up(None, None)?;
    call.finish(session.transaction, Answer::data(201, session.shown)).await
}

pub async fn send_link(call: &Call<'_>) -> Result<Response> {
    let email = mail::address(&call.body_of(&["email"])?.required::<String>("email", "a string")?)?;
    landing_page(call)?;
    let (limits, token) = (&call.service.limits, new_secret());
    let (kind, life_ms) = match call.identity_with(&email).await? {
        Some(_) => (LinkKind::SignIn, limits.sign_in_link_ms),
        None => (LinkKind::Activation, limits.activation_link_ms),
    };
    let link = match page_on(&call.project.origins, &call.project.identity.callback_url) {
        Some(page) => with_fragment(page, "sch3ma_link", &token),
        None => format!("{}/_auth/verify?token={token}", call.request.base_url()?),
    };
    let mut writes = call.mail_link(&email, kind, link).await?;
    let proof = Proof { email, asker: anonymous_caller(call).filter(|_| kind == LinkKind::Activation) };
    writes.extend(call.put_expiring(&name("link", &token), &call.expiring(proof, life_ms), Expect::Anything)?);
    call.finish(Transaction::of(writes), Answer::data(202, json!({"sent": true}))).await
}

pub async fn verify(call: &Call<'_>) -> Result<Response> {
    let link = proof(call, "link", call.request.query("token").unwrap_or_default()).await?;
    let (page, code) = (landing_page(call)?, new_secret());
    let mut writes =
        call.put_expiring(&name("code", &code), &call.expiring(&link.content, CODE_LIFE_MS), Expect::Anything)?;
    writes.push(link.delete());
    call.commit(Transaction::of(writes)).await?;
    let location = with_fragment(page, "sch3ma_code", &code);
    Ok((StatusCode::FOUND, [(LOCATION, location.as_str()), (CACHE_CONTROL, "no-store")]).into_response())
}

pub async fn trade_code(call: &Call<'_>) -> Result<Response> {
    let code = proof(call, "code", &call.body_of(&["code"])?.required::<String>("code", "a string")?).await?;
    let Proof { email, asker } = &code.content;
    let mut session = match (call.identity_with(email).await?, anonymous_caller(call)) {
        (Some(_), Some(_)) if call.project.identity.on_email_conflict == OnEmailConflict::Reject => {
            return Err(Error::refused(409, "email_in_use", "this address belongs to another identity"));
        }
        (Some(known), orphan) => call.session_of(&known, orphan)?,
        (None, _) => {
            let asker = call.identity(asker.as_deref().unwrap_or_default()).await?;
            call.sign_up(Some(email), asker.filter(|asker| asker.profile.is_anonymous).as_ref())?
        }
    };
    session.transaction.writes.push(code.delete());
    call.finish(session.transaction, Answer::data(200, session.shown)).await
}

fn anonymous_caller(call: &Call<'_>) -> Option<String> {
    let visitor = call.visitor.as_ref().filter(|visitor| visitor.identity.profile.is_anonymous)?;
    Some(visitor.identity.record.id.clone())
}

fn name(kind: &str, secret: &str) -> String {
    format!("{kind}#{}", digest(secret))
}

async fn proof(call: &Call<'_>, kind: &str, secret: &str) -> Result<Stored<Expiring<Proof>>> {
    let found = call.unexpired(&name(kind, secret)).await?;
    found.ok_or_else(|| Error::refused(400, "invalid_link", format!("the {kind} is unknown, used or too old")))
}

fn landing_page(call: &Call<'_>) -> Result<Url> {
    page_on(&call.project.origins, &call.project.identity.landing_url)
        .ok_or_else(|| Error::bad_request("the project needs a `landing_url` on one of its origins"))
}

fn with_fragment(mut page: Url, name: &str, secret: &str) -> String {
    page.set_fragment(Some(&format!("{name}={secret}")));
    page.into()
}
