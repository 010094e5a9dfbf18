//! The control calls that this service adds: projects, keys, visitors and mailboxes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::post;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::dialect::SESSION_HEADER;
use super::ids::{new_id, new_slot};
use super::jobs::Task;
use super::project::{ApiKey, KeyKind, Project};
use super::storage::{CHUNK_PARTITIONS, Meters, Transaction, chunk_partition, data_partition};
use super::{MINUTE_MS, Sch3ma, mail};
use crate::control::{Answer, Input, Nothing, done, id};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::store::{Expect, Write};
use crate::web::Json;

pub const CAPABILITIES: [&str; 10] = [
    "projects",
    "project_changes",
    "project_export",
    "project_grants",
    "project_keys",
    "project_records",
    "project_sender",
    "project_settings",
    "project_sign_in",
    "project_usage",
];

type Shared = State<Arc<Sch3ma>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewProject {
    owner_id: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewKey {
    kind: KeyKind,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewVisitor {
    /// Other implementations may bind a session to it.
    #[serde(rename = "origin")]
    _origin: Option<String>,
    email: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Address {
    email: String,
}

pub fn router() -> Router<Arc<Sch3ma>> {
    Router::new()
        .route("/v1/projects", post(create))
        .route("/v1/projects/{id}/keys", post(mint_key))
        .route("/v1/projects/{id}/keys/{key_id}/revoke", post(revoke_key))
        .route("/v1/projects/{id}/visitors", post(sign_in))
        .route("/v1/projects/{id}/mailbox", post(mailbox))
        .route("/v1/projects/{id}/settings", post(change_settings))
        .route("/v1/projects/{id}/delete", post(delete))
}

async fn create(State(service): Shared, Input(NewProject { owner_id }): Input<NewProject>) -> Answer {
    let account = service.platform.account(id(&owner_id)?).await?;
    let (origins_revision, grants_revision) = (new_slot(), new_slot());
    let (id, owner) = (new_id("prj", account.now_ms()), account.id);
    let project = Project { id, owner, generation: 1, origins_revision, grants_revision, ..Project::default() };
    let writes = project.guard().advance().chain([Write::put(Project::key(&project.id), &project)?]).collect();
    service.platform.store.commit(writes).await?;
    Ok(Json(json!({"project_id": project.id})))
}

async fn mint_key(State(service): Shared, Path(id): Path<String>, Input(NewKey { kind }): Input<NewKey>) -> Answer {
    let (key, text) = retry(MAX_ATTEMPTS, || async {
        let context = service.open(&id, &[]).await?;
        let (key, text) = ApiKey::mint(kind, context.now_ms);
        context.commit(Transaction::of(vec![Write::put(ApiKey::key(&id, &text), &key)?])).await.map(|()| (key, text))
    })
    .await?;
    Ok(Json(json!({"key_id": key.id, "key": text, "headers": {"Authorization": format!("Bearer {text}")}})))
}

async fn revoke_key(State(service): Shared, Path((id, key_id)): Path<(String, String)>, _: Input<Nothing>) -> Answer {
    let store = &service.platform.store;
    let keys = store.list_all::<ApiKey>(ApiKey::partition(&service.project(&id).await?.id)).await?;
    let key = keys.into_iter().find(|key| key.id == key_id).ok_or(Error::NotFound)?;
    store.commit(vec![Write::delete(key.key)]).await?;
    done()
}

async fn sign_in(State(service): Shared, Path(id): Path<String>, Input(new): Input<NewVisitor>) -> Answer {
    let email = new.email.as_deref().map(mail::address).transpose()?;
    let signed_in = retry(MAX_ATTEMPTS, || async {
        let context = service.open(&id, &[]).await?;
        let known = if let Some(email) = &email { context.identity_with(email).await? } else { None };
        let mut session = match known {
            Some(identity) => context.session_of(&identity, None)?,
            None => context.sign_up(email.as_deref(), None)?,
        };
        let (key, text) = ApiKey::mint(KeyKind::Publishable, context.now_ms);
        session.transaction.writes.push(Write::put(ApiKey::key(&id, &text), &key)?);
        context.commit(session.transaction).await?;
        let headers = json!({"Authorization": format!("Bearer {text}"), SESSION_HEADER: session.token});
        Ok(json!({"identity": session.identity, "headers": headers}))
    });
    Ok(Json(signed_in.await?))
}

async fn mailbox(State(service): Shared, Path(id): Path<String>, Input(Address { email }): Input<Address>) -> Answer {
    Ok(Json(json!({"messages": service.read(&id, &[]).await?.mailbox(&mail::address(&email)?).await?})))
}

async fn change_settings(
    State(service): Shared,
    Path(id): Path<String>,
    Input(changes): Input<Map<String, Value>>,
) -> Answer {
    retry(MAX_ATTEMPTS, || async {
        let context = service.open(&id, &[]).await?;
        let (mut project, mut writes) = (context.project.value.clone(), Vec::new());
        for (name, value) in &changes {
            let number = Option::<u64>::deserialize(value);
            let number = number.map_err(|_| Error::bad_request(format!("`{name}` must be a whole number or null")))?;
            match name.as_str() {
                "export_job_records" => project.export_job_records = number,
                "allowance_records" => writes.push(Write::put(Meters::allowance_key(project.owner), &number)?),
                _ => return Err(Error::bad_request(format!("unknown field `{name}`"))),
            }
        }
        context.commit_project(project, writes).await
    })
    .await?;
    done()
}

async fn delete(State(service): Shared, Path(id): Path<String>, _: Input<Nothing>) -> Answer {
    let owner = retry(MAX_ATTEMPTS, || async {
        let context = service.read(&id, &[]).await?;
        let job = context.schedule(Task::ClearProject, context.now_ms + MINUTE_MS)?;
        let writes = context.project.guard().remove().chain([context.project.delete(), job]).collect();
        service.platform.store.commit(writes).await.map(|()| context.project.owner)
    })
    .await?;
    retry(MAX_ATTEMPTS, || service.clear_project(&id, owner)).await?;
    done()
}

impl Sch3ma {
    /// Safe to repeat. A job does so, for a request that died and for writes that became visible late.
    pub(super) async fn clear_project(&self, id: &str, owner: Uuid) -> Result {
        let (store, project, account) = (&self.platform.store, Meters::of(id), Meters::of(owner));
        let counts = store.get_many(project.keys()).await?;
        let mut writes = Vec::new();
        for (own, total) in [(&project.records, &account.records), (&project.bytes, &account.bytes)] {
            writes
                .extend(own.keys().map(|key| Write::delete(key.clone()).only_if(Expect::CountIs(counts.count(&key)))));
            writes.push(total.add(-own.keys().map(|key| counts.count(&key)).sum::<i64>()));
        }
        store.commit(writes).await?;
        let chunks = (0..CHUNK_PARTITIONS).map(|index| chunk_partition(id, index));
        for partition in chunks.chain([data_partition(id), ApiKey::partition(id), Project::partition(id)]) {
            store.clear(partition).await?;
        }
        Ok(())
    }
}
