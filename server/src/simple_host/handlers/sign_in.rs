//! An owner's sign-in by emailed code, which gives an API key.

use axum::response::Response;
use serde_json::json;
use uuid::Uuid;

use crate::error::{Error, Result, require};
use crate::platform::{Caller, Settings, real_now_ms};
use crate::simple_host::address::{SHARED_LABEL, is_apex_page};
use crate::simple_host::codes::SignIn;
use crate::simple_host::dialect::Request;
use crate::simple_host::site::{account_key, is_label};
use crate::simple_host::{SimpleHost, reply, savers};
use crate::store::{Expect, Write};
use crate::web::Service;

pub async fn request_code(host: &SimpleHost, request: &Request) -> Result<Response> {
    require_no_foreign_page(request)?;
    let email = savers::email(&request.options()?.required::<String>("email", "a string")?)?;
    let (_, now_ms) = account_and_time(host, &email).await?;
    SignIn { host, email: &email, site: None, now_ms }.send_code().await
}

pub async fn verify(host: &SimpleHost, request: &Request) -> Result<Response> {
    require_no_foreign_page(request)?;
    let body = request.options()?;
    let email = savers::email(&body.required::<String>("email", "a string")?)?;
    let guess: String = body.required("code", "a string")?;
    let (account, now_ms) = account_and_time(host, &email).await?;
    let use_code = SignIn { host, email: &email, site: None, now_ms }.check(&guess).await?;
    let (account, mut writes) = match account {
        Some(account) => (account, Vec::new()),
        None => new_account(host, &email, body.optional("handle", "a string")?).await?,
    };
    writes.push(use_code);
    host.platform.store.commit(writes).await?;
    let key = host.platform.keys.token(SimpleHost::NAME, Some(&Caller::person(&account, None)));
    reply::ok(json!({"api_key": key, "handle": account.handle, "user_id": account.id}))
}

/// These routes belong to no site, so only the apex's own pages may call them.
fn require_no_foreign_page(request: &Request) -> Result {
    if request.page().is_none_or(|page| is_apex_page(page, request.host())) {
        Ok(())
    } else {
        Err(reply::foreign_page())
    }
}

/// The time is on the account's clock, or the real time for an address with no account.
async fn account_and_time(host: &SimpleHost, email: &str) -> Result<(Option<Settings>, u64)> {
    let Some(id) = host.platform.store.get::<Uuid>(&account_key(email)).await? else {
        return Ok((None, real_now_ms()));
    };
    let account = match host.platform.account(id.value).await {
        // Accounts are never deleted, so this one is being written.
        Err(Error::NotFound) => Err(Error::Conflict),
        found => found,
    }?;
    Ok((Some(Settings::clone(&account)), account.now_ms()))
}

async fn new_account(host: &SimpleHost, email: &str, handle: Option<String>) -> Result<(Settings, Vec<Write>)> {
    let Some(handle) = handle else {
        let stem: String = email
            .chars()
            .take_while(|&character| character != '@')
            .filter(char::is_ascii_alphanumeric)
            .take(20)
            .collect();
        let suggestion = format!("{stem}{}", rand::random_range(100_000..1_000_000));
        return Err(Error::refused(409, "choose_handle", "choose a handle for the new account, and verify again")
            .with(|refusal| refusal.extra = Some(("suggested_handle", suggestion.into()))));
    };
    require(is_label(&handle), || "a handle is up to 63 lower-case letters, digits and inner hyphens".into())?;
    if handle == SHARED_LABEL || host.platform.is_handle_taken(&handle).await? {
        return Err(Error::refused(409, "handle_taken", "another account has this handle"));
    }
    let account = Settings { email: Some(email.into()), ..Settings::new(Some(handle)) };
    let mut writes = account.create()?;
    writes.push(Write::put(account_key(email), &account.id)?.only_if(Expect::Absent));
    Ok((account, writes))
}
