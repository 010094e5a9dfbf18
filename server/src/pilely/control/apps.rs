//! Control calls on apps.

use std::num::NonZeroU64;

use axum::extract::State;
use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use super::Control;
use crate::control::{Answer, Id, Input, Nothing, done, id};
use crate::error::Error;
use crate::keys::random_id;
use crate::pilely::{AccessMode, EmailState, Policy};
use crate::platform::parse_id;
use crate::web::Json;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewApp {
    owner_id: String,
    app_id: Option<String>,
    access_mode: Option<AccessMode>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Email {
    #[serde(default)]
    state: EmailState,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    service: String,
    max_requests: u64,
    window_ms: NonZeroU64,
}

pub async fn create(State(control): State<Control>, Input(request): Input<NewApp>) -> Answer {
    let app_id = request.app_id.as_deref().map_or(Some(Uuid::new_v4()), parse_id);
    let app_id = app_id.ok_or_else(|| Error::bad_request("`app_id` must be a lowercase hyphenated UUID"))?;
    let app =
        control.platform.create_app(app_id, id(&request.owner_id)?, request.access_mode.unwrap_or_default()).await?;
    Ok(Json(json!({"app_id": app.id})))
}

pub async fn unregister(State(control): State<Control>, Id(app): Id, _: Input<Nothing>) -> Answer {
    control.platform.change_app(app, |app| app.is_registered = false).await?;
    done()
}

pub async fn set_email(State(control): State<Control>, Id(app): Id, Input(Email { state }): Input<Email>) -> Answer {
    control.platform.change_app(app, |app| app.email = state).await?;
    done()
}

pub async fn set_limit(State(control): State<Control>, Id(app): Id, Input(limit): Input<Limit>) -> Answer {
    control.services.credential(&limit.service)?;
    let platform = &control.platform;
    let started_ms = platform.account(platform.owner_of(app).await?).await?.now_ms();
    let policy =
        Policy { id: random_id(8), max_requests: limit.max_requests, window_ms: limit.window_ms.get(), started_ms };
    platform.change_app(app, |app| drop(app.limits.insert(limit.service.clone(), policy.clone()))).await?;
    done()
}
