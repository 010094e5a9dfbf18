//! Declaring grants, and handing them out.

use axum::response::Response;
use serde_json::{Value, json};

use crate::error::{Error, Result, require, shown};
use crate::sch3ma::collection::{GRANT_PREFIX, GRANTS, as_invalid_definition};
use crate::sch3ma::confirmation::Report;
use crate::sch3ma::gate::Call;
use crate::sch3ma::identity::{Grant, Held, Identity};
use crate::sch3ma::ids::{is_id, is_name, new_slot};
use crate::sch3ma::jobs::Task;
use crate::sch3ma::project::{DeclaredGrant, Project};
use crate::sch3ma::reply::{self, Answer, forbidden, invalid_cursor, validation_failed};
use crate::sch3ma::storage::{Record, State, Transaction};
use crate::sch3ma::{MAX_NAMES, MINUTE_MS};
use crate::web::Object;

pub(super) fn declarations(project: &Project) -> Value {
    json!({"name": GRANTS, "grants": project.declared_grants()})
}

pub(super) async fn declare(call: &Call<'_>) -> Result<Response> {
    let (body, revision) = (call.body()?, &call.project.grants_revision);
    let is_confirmed = call.is_confirmed(revision)?;
    let project = with_declarations(&call.project, body).map_err(as_invalid_definition)?;
    let minters = |project: &Project| {
        Vec::from_iter(
            project.grants.iter().map(|(name, grant)| (name.clone(), grant.mintable_by.clone().unwrap_or_default())),
        )
    };
    let report = Report::between(&minters(&call.project), &minters(&project));
    if !is_confirmed {
        return call.ask_to_confirm(revision, &report);
    }
    // Late enough that the job finds the new declarations, and every grant that was minted under the old ones.
    let sweep = (!report.dropped.is_empty()).then(|| call.schedule(Task::SweepGrants, call.now_ms + MINUTE_MS));
    let answer = Answer::data(200, declarations(&project));
    call.finish_project(project, Vec::from_iter(sweep.transpose()?), answer).await
}

fn with_declarations(project: &Project, body: &Object) -> Result<Project> {
    body.allow_only(&["grants"])?;
    let changes = body.required::<Object>("grants", "an object")?.0;
    let too_many = || format!("a project has at most {MAX_NAMES} grant names");
    require(changes.len() <= 2 * MAX_NAMES, too_many)?;
    let (mut project, mut minters) = (Project { grants_revision: new_slot(), ..project.clone() }, Vec::new());
    for (name, given) in changes {
        require(is_name(&name), || "a name is up to 63 lower-case letters, digits and `_`, from a letter on".into())?;
        let given = given.parse::<Option<Object>>();
        let Some(given) = given.ok_or_else(|| Error::bad_request(format!("`{name}` must be an object or null")))?
        else {
            project.grants.shift_remove(&name);
            continue;
        };
        given.allow_only(&["mintable_by"])?;
        let mintable_by: Option<String> = given.optional("mintable_by", "the name of a grant")?;
        let slot = project.grants.get(&name).map_or_else(new_slot, |declared| declared.slot.clone());
        minters.extend(mintable_by.clone());
        project.grants.insert(name, DeclaredGrant { slot, mintable_by });
    }
    require(project.grants.len() <= MAX_NAMES, too_many)?;
    match minters.iter().find(|minter| !project.grants.contains_key(*minter)) {
        Some(minter) => Err(Error::bad_request(format!("`mintable_by` names the undeclared grant {}", shown(minter)))),
        None => Ok(project),
    }
}

/// Oldest first.
pub async fn list(call: &Call<'_>) -> Result<Response> {
    let (size, after) = (call.request.page_size()?, call.request.query("_cursor"));
    if after.is_some_and(|id| !is_id(id) || !id.starts_with(GRANT_PREFIX)) {
        return Err(invalid_cursor());
    }
    let mints = call.project.grants.keys().any(|name| call.actor.may_mint(&call.project, name));
    let scan = match call.actor.identity() {
        _ if mints => call.scan(GRANTS, State::Live),
        Some(identity) => call.scan_referrers(identity, Some((Grant::HOLDER, State::Live))),
        None => return reply::page(Vec::<Value>::new(), None),
    };
    let (mut scan, mut shown) = (scan.in_order(false, after, size + 1), Vec::new());
    while shown.len() <= size
        && let Some(records) = call.next_records(&mut scan).await?
    {
        for record in records {
            let grant: Grant = call.values(&record).await?;
            shown.extend(is_known(call, &record, &grant).then(|| grant.show(&record)));
        }
    }
    let cursor = (shown.len() > size).then(|| shown[size - 1]["id"].as_str().unwrap_or_default().to_owned());
    shown.truncate(size);
    reply::page(shown, cursor)
}

pub async fn mint(call: &Call<'_>) -> Result<Response> {
    let body = call.body_of(&["identity", "grant"])?;
    let (holder, name): (String, String) = (body.required("identity", "an id")?, body.required("grant", "a name")?);
    if !call.actor.may_mint(&call.project, &name) {
        return Err(call.actor.refusal());
    }
    if call.actor.identity() == Some(&holder) {
        return Err(forbidden("a visitor cannot give a grant to themselves"));
    }
    let declared = call.project.grants.get(&name);
    let declaration =
        declared.ok_or_else(|| Error::bad_request(format!("the grant {} is not declared", shown(&name))))?.slot.clone();
    let mut identity = call.identity(&holder).await?.ok_or_else(|| validation_failed(&[("identity", "reference")]))?;
    let (grant, mut record) = (Grant { name, declaration }, Record::new(GRANTS, GRANT_PREFIX, call.now_ms));
    record.references.insert(Grant::HOLDER.into(), holder);
    identity.profile.grants.retain(|name, held| call.project.is_declared(name, &held.declaration));
    if let Some(held) = identity.profile.grants.get(&grant.name) {
        let answer = Answer::data(200, grant.show(&Record { id: held.id.clone(), ..record }));
        return call.finish(Transaction::of(vec![identity.record.check()]), answer).await;
    }
    let held = Held { id: record.id.clone(), declaration: grant.declaration.clone() };
    identity.profile.grants.insert(grant.name.clone(), held);
    let answer = Answer::data(201, grant.show(&record));
    call.finish(call.save(None, record, &grant)?.with(save_profile(call, &identity)?), answer).await
}

pub async fn revoke(call: &Call<'_>) -> Result<Response> {
    let record = call.live_record(GRANTS, call.request.parameter("id")).await?.ok_or(Error::NotFound)?;
    let grant = Some(call.values::<Grant>(&record).await?).filter(|grant| is_known(call, &record, grant));
    let grant = grant.ok_or(Error::NotFound)?;
    if !call.actor.may_mint(&call.project, &grant.name) {
        return Err(call.actor.refusal());
    }
    let mut identity = call.identity(Grant::holder(&record)).await?.ok_or(Error::Conflict)?;
    identity.profile.grants.remove(&grant.name);
    let transaction = call.replace(Some(&record), None)?.with(save_profile(call, &identity)?);
    call.finish(transaction, Answer::data(200, grant.show(&record))).await
}

/// A caller knows of the grants that they hold or may give.
fn is_known(call: &Call<'_>, record: &Record, grant: &Grant) -> bool {
    let is_theirs = call.actor.identity() == Some(Grant::holder(record));
    call.project.is_declared(&grant.name, &grant.declaration)
        && (is_theirs || call.actor.may_mint(&call.project, &grant.name))
}

fn save_profile(call: &Call<'_>, Identity { record, profile }: &Identity) -> Result<Transaction> {
    call.save(Some(record), record.value.clone(), profile)
}
