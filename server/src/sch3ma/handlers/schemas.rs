//! Collections: making, changing, deleting and restoring them.

use axum::response::Response;
use serde_json::json;

use super::grants;
use crate::error::{Error, Result};
use crate::raw_json::RawJson;
use crate::sch3ma::MAX_NAMES;
use crate::sch3ma::bulk::Work;
use crate::sch3ma::collection::{Collection, GRANT_PREFIX, GRANTS, USER_PREFIX, USERS, as_invalid_definition};
use crate::sch3ma::confirmation::Report;
use crate::sch3ma::gate::Call;
use crate::sch3ma::ids::{is_name, is_prefix};
use crate::sch3ma::jobs::Task;
use crate::sch3ma::reply::{Answer, invalid_definition, ok, referenced, time};

pub async fn list(call: &Call<'_>) -> Result<Response> {
    let mut collections = Vec::new();
    for name in call.project.live_names() {
        collections.push(call.definition(name).await?);
    }
    ok(Vec::from_iter(collections.iter().map(|collection| collection.definition())))
}

pub async fn get(call: &Call<'_>) -> Result<Response> {
    match call.request.parameter("collection") {
        GRANTS => ok(grants::declarations(&call.project)),
        name => ok(call.collection(name).await?.definition()),
    }
}

pub async fn create(call: &Call<'_>) -> Result<Response> {
    let (name, body, mut project) = (call.request.parameter("collection"), call.body()?, call.project.value.clone());
    if project.collections.contains_key(name) {
        return Err(Error::refused(409, "collection_exists", "a live or deleted collection has this name"));
    }
    let prefix =
        body.allow_only(&["name", "prefix", "rules", "fields"]).and_then(|()| body.required("prefix", "a string"));
    let prefix: String = prefix.map_err(as_invalid_definition)?;
    let is_taken = project.collections.values().any(|entry| entry.prefix == prefix);
    // A definition as it is read back has its name, and can be sent again as it is.
    let is_named_alike = body.optional::<String>("name", "").is_ok_and(|given| given.is_none_or(|given| given == name));
    let fault = match () {
        () if !is_name(name) => Some("a name is up to 63 lower-case letters, digits and `_`, from a letter on".into()),
        () if name == USERS => Some("`users` is built in".into()),
        () if !is_named_alike => Some("`name` differs from the name in the path".into()),
        () if !is_prefix(&prefix) => Some("`prefix` must be 2 to 8 lower-case letters".into()),
        () if is_taken || [USER_PREFIX, GRANT_PREFIX].contains(&prefix.as_str()) => Some("the prefix is taken".into()),
        () => {
            (project.collections.len() >= MAX_NAMES).then(|| format!("a project has at most {MAX_NAMES} collections"))
        }
    };
    fault.map_or(Ok(()), |fault| Err(invalid_definition(fault)))?;
    let collection = Collection::new(name, &prefix).changed(body, &project, &call.service.limits, call.now_ms)?;
    let write = project.enter(&collection, None)?;
    call.finish_project(project, vec![write], Answer::data(201, collection.definition())).await
}

pub async fn change(call: &Call<'_>) -> Result<Response> {
    let is_strict = call.request.flag("_strict")?;
    if call.request.parameter("collection") == GRANTS {
        return grants::declare(call).await;
    }
    let (body, old) = (call.body()?, own_collection(call).await?);
    let is_confirmed = call.is_confirmed(&old.revision)?;
    body.allow_only(&["rules", "fields"]).map_err(as_invalid_definition)?;
    let new = old.changed(body, &call.project, &call.service.limits, call.now_ms)?;
    let (records, grandfathered) = if is_strict || !is_confirmed { call.count_failing(&new).await? } else { (0, 0) };
    if is_strict && grandfathered > 0 {
        return Err(Error::refused(
            409,
            "would_grandfather",
            format!("{grandfathered} stored records would fail this definition"),
        ));
    }
    if !is_confirmed {
        return call.ask_to_confirm(
            &old.revision,
            &Report { records, grandfathered, ..Report::between(&parts(&old), &parts(&new)) },
        );
    }
    let answer = Answer::data(200, new.definition());
    if is_strict {
        return call.finish_work(Work::Tighten { collection: new.into() }, Vec::new(), answer).await;
    }
    let mut project = call.project.value.clone();
    let writes = call.enter_change(&mut project, &new)?;
    call.finish_project(project, writes, answer).await
}

pub async fn delete(call: &Call<'_>) -> Result<Response> {
    let (collection, mut project) = (own_collection(call).await?, call.project.value.clone());
    let is_confirmed = call.is_confirmed(&collection.revision)?;
    let name = &collection.name;
    if let Some(other) = project.live_names().find(|&other| project.collections[other].targets.contains(name)) {
        return Err(referenced(format!("the collection `{other}` refers to this one")));
    }
    if !is_confirmed {
        let (records, _) = call.count_failing(&collection).await?;
        return call.ask_to_confirm(
            &collection.revision,
            &Report { dropped: vec![name.clone()], records, ..Report::default() },
        );
    }
    let expires_ms = call.now_ms + call.service.limits.deleted_collection_ms;
    let job = call.schedule(Task::ExpireCollection { slot: collection.slot.clone() }, expires_ms)?;
    let writes = vec![project.enter(&collection, Some(expires_ms))?, job];
    let answer = Answer::data(200, json!({"name": name, "restorable_until": time(expires_ms)}));
    call.finish_project(project, writes, answer).await
}

pub async fn restore(call: &Call<'_>) -> Result<Response> {
    let (name, mut project) = (call.request.parameter("collection"), call.project.value.clone());
    let entry = project.collections.get(name).ok_or(Error::NotFound)?;
    let expires_ms =
        entry.expires_ms.ok_or_else(|| Error::refused(409, "not_deleted", "the collection is not deleted"))?;
    if expires_ms <= call.now_ms {
        return Err(Error::NotFound);
    }
    // A collection is deleted before those that it refers to, so they can always be restored first.
    if let Some(target) = entry.targets.iter().find(|target| !project.is_live(target)) {
        return Err(invalid_definition(format!("it refers to `{target}`, which has to be restored first")));
    }
    let collection = call.definition(name).await?;
    let write = project.enter(&collection, None)?;
    call.finish_project(project, vec![write], Answer::data(200, collection.definition())).await
}

async fn own_collection(call: &Call<'_>) -> Result<std::sync::Arc<Collection>> {
    match call.request.parameter("collection") {
        name @ (USERS | GRANTS) => Err(invalid_definition(format!("`{name}` is built in"))),
        name => call.collection(name).await,
    }
}

/// Fields by their names, and rules as `rules.read` and so on.
fn parts(collection: &Collection) -> Vec<(String, String)> {
    let fields = collection.fields.iter().map(|(name, field)| (name.clone(), RawJson::of(&field.options)));
    let rules =
        collection.rules.iter().map(|(action, rule)| (format!("rules.{action:?}").to_lowercase(), RawJson::of(rule)));
    fields.chain(rules).map(|(name, json)| (name, json.into_string())).collect()
}
