//! Control calls on users: their credentials, clocks, faults and mail.

use std::collections::BTreeSet;

use axum::extract::State;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Control, Id, Input, done, required_id};
use crate::error::{Error, MAX_ATTEMPTS, Result, require, retry};
use crate::platform::{Caller, DAY_MS, Fault, Settings};
use crate::web::{Credential, Json};

/// Keeps every time within the years that have a four-digit date.
const MAX_CLOCK_OFFSET_MS: u64 = 5_000 * 365 * DAY_MS;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    handle: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CredentialRequest {
    service: String,
    pub kind: String,
    pub user_id: Option<String>,
    pub app_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advance {
    advance_ms: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Faults {
    failing: BTreeSet<Fault>,
}

pub async fn create(State(control): State<Control>, Input(NewUser { handle }): Input<NewUser>) -> Answer {
    let create = || async {
        if let Some(handle) = &handle {
            // A handle is part of the host names of its owner's sites.
            let is_plain = handle.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
            require(is_plain && (1..=63).contains(&handle.len()), || {
                "`handle` must be 1 to 63 lower-case letters, digits, hyphens and underscores".into()
            })?;
            require(!control.platform.is_handle_taken(handle).await?, || "this `handle` is taken".into())?;
        }
        let account = Settings::new(handle.clone());
        control.platform.store.commit(account.create()?).await.map(|()| account)
    };
    let account = retry(MAX_ATTEMPTS, create).await?;
    Ok(Json(json!({"user_id": account.id, "handle": account.handle})))
}

pub async fn credential(State(control): State<Control>, Input(request): Input<CredentialRequest>) -> Answer {
    let Credential { header, prefix } = control.services.credential(&request.service)?;
    let caller = if request.kind == "malformed" { None } else { Some(caller(&control, &request).await?) };
    let token = control.platform.keys.token(&request.service, caller.as_ref());
    Ok(Json(json!({"headers": {header: format!("{prefix}{token}")}})))
}

async fn caller(control: &Control, request: &CredentialRequest) -> Result<Caller> {
    for vendor in control.vendors.iter() {
        if let Some(caller) = vendor.caller(request).await? {
            return Ok(caller);
        }
    }
    require(request.kind == "user", || "`kind` names no kind of credential".into())?;
    let account = control.platform.account(required_id(request.user_id.as_deref(), "user_id")?).await?;
    Ok(Caller::person(&account, None))
}

pub async fn advance_clock(
    State(control): State<Control>,
    Id(user): Id,
    Input(Advance { advance_ms }): Input<Advance>,
) -> Answer {
    let offset_ms = control.platform.account(user).await?.clock_offset_ms;
    require(advance_ms.saturating_add(offset_ms) <= MAX_CLOCK_OFFSET_MS, || {
        "the clock cannot go more than 5,000 years ahead".into()
    })?;
    // A client that leaves must not leave jobs done and the clock unmoved.
    let advanced = tokio::spawn(async move { control.scheduler.advance_clock(user, advance_ms).await }).await;
    Ok(Json(json!({"now_ms": advanced.map_err(|panic| Error::internal("advancing a clock", panic))??})))
}

pub async fn set_faults(
    State(control): State<Control>,
    Id(user): Id,
    Input(Faults { failing }): Input<Faults>,
) -> Answer {
    control.platform.change_account(user, |settings| settings.faults.clone_from(&failing)).await?;
    done()
}

pub async fn mailbox(State(control): State<Control>, Id(user): Id) -> Answer {
    Ok(Json(json!({"messages": control.platform.mailbox(user).await?})))
}
