//! The meters of a project and of its owner.

use axum::response::Response;
use serde_json::json;

use crate::error::Result;
use crate::sch3ma::gate::Call;
use crate::sch3ma::reply::ok;
use crate::sch3ma::storage::Meters;

const WARNING_PERCENT: u128 = 80;

pub async fn get(call: &Call<'_>) -> Result<Response> {
    let (project, account) = (Meters::of(&call.project.id), Meters::of(call.project.owner));
    let counts = call.store().get_many(project.keys().chain(account.keys())).await?;
    let (used, allowance) = (account.records.sum(&counts), call.allowance().await?);
    let rung = match allowance {
        Some(most) if used >= most => "exhausted",
        Some(most) if u128::from(used) * 100 >= u128::from(most) * WARNING_PERCENT => "warning",
        _ => "ok",
    };
    call.require_unchanged().await?;
    let allowance = json!({"records": allowance, "stored_bytes": null});
    ok(
        json!({"project": project.show(&counts), "account": account.show(&counts), "allowance": allowance, "rung": rung}),
    )
}
