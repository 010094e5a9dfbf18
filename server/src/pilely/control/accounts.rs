//! Control calls on an account's traffic, storage and features.

use axum::extract::State;
use serde::{Deserialize, Deserializer};
use serde_json::json;

use super::Control;
use crate::control::{Answer, Id, Input, done};
use crate::web::Json;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    #[serde(default, deserialize_with = "given")]
    traffic: Option<Traffic>,
    #[serde(default, deserialize_with = "given")]
    storage_allowance_bytes: Option<Option<u64>>,
    #[serde(default, deserialize_with = "given")]
    max_file_bytes: Option<Option<u64>>,
    #[serde(default, deserialize_with = "given")]
    row_level_access: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Traffic {
    Ok,
    Exhausted,
}

/// Tells a key that is `null` from one that is left out.
fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

pub async fn change(State(control): State<Control>, Id(user): Id, Input(changes): Input<Changes>) -> Answer {
    let platform = &control.platform;
    let settings = platform
        .change_account(user, |settings| {
            settings.traffic_exhausted =
                changes.traffic.map_or(settings.traffic_exhausted, |traffic| traffic == Traffic::Exhausted);
            settings.allowance_bytes = changes.storage_allowance_bytes.unwrap_or(settings.allowance_bytes);
            settings.max_file_bytes = changes.max_file_bytes.unwrap_or(settings.max_file_bytes);
            settings.before_row_level_access =
                changes.row_level_access.map_or(settings.before_row_level_access, |available| !available);
        })
        .await?;
    if changes.storage_allowance_bytes.is_some() {
        platform.review_allowance(user, settings.now_ms()).await?;
    }
    done()
}

pub async fn usage(State(control): State<Control>, Id(user): Id) -> Answer {
    let counter = control.platform.account(user).await?.usage_counter();
    Ok(Json(json!({"stored_bytes": control.platform.store.counts(&counter).await?.sum()})))
}
