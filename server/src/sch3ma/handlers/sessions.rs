//! What a visitor does with their session and their identity.

use axum::response::Response;
use serde_json::json;

use crate::error::{Result, require};
use crate::sch3ma::bulk::Work;
use crate::sch3ma::gate::Call;
use crate::sch3ma::identity::{Session, Visitor};
use crate::sch3ma::reply::{Answer, forbidden, ok};
use crate::sch3ma::storage::Transaction;

/// Null for a caller who is signed out.
pub async fn get(call: &Call<'_>) -> Result<Response> {
    let Some(Visitor { identity, session }) = &call.visitor else { return ok(()) };
    let mut shown = Session::show(session, &identity.profile);
    if let Some(orphan) = &session.content.orphan {
        shown["orphan"]["mergeable"] =
            call.identity(orphan).await?.is_some_and(|orphan| orphan.profile.is_anonymous).into();
    }
    ok(shown)
}

pub async fn sign_out(call: &Call<'_>) -> Result<Response> {
    let writes = Vec::from_iter(call.visitor.as_ref().map(|visitor| visitor.session.delete()));
    call.finish(Transaction::of(writes), Answer::data(200, json!({"signed_out": true}))).await
}

pub async fn merge(call: &Call<'_>) -> Result<Response> {
    let from: String = call.body_of(&["identity"])?.required("identity", "an id")?;
    let Visitor { identity, session } = call.require_visitor()?;
    let orphan = if session.content.orphan.as_ref() == Some(&from) { call.identity(&from).await? } else { None };
    let orphan = orphan.filter(|orphan| orphan.profile.is_anonymous);
    let orphan =
        orphan.ok_or_else(|| forbidden("this is not the session's orphan, or it cannot be merged any more"))?;
    let answer = Answer::data(200, json!({"identity": identity.record.id, "merged": from}));
    call.finish_work(Work::Merge { from, into: identity.record.id.clone() }, vec![orphan.record.check()], answer).await
}

pub async fn erase(call: &Call<'_>) -> Result<Response> {
    let mode: String = call.body_of(&["mode"])?.required("mode", "`delete`")?;
    let record = &call.require_visitor()?.identity.record;
    require(mode == "delete", || "`mode` must be `delete`".into())?;
    let answer = Answer::data(200, json!({"identity": record.id, "erased": true}));
    call.finish_work(Work::Erase { identity: record.id.clone() }, vec![record.check()], answer).await
}
