//! `apps/list`, `apps/create` and `apps/delete`.

use serde_json::{Value, json};
use uuid::Uuid;

use super::paging::RegistryPage;
use crate::error::{Error, Result};
use crate::pilely::{Purpose, Reply, Request};
use crate::platform::{Account, Caller, Settings, parse_id};
use crate::simple_db::background::Task;
use crate::simple_db::storage::registry::Database;
use crate::simple_db::{SimpleDb, render};
use crate::store::{Query, Write};
use crate::web::Body;

/// A failed delete is left to the caller's own retry for this long, and then finished for them.
const RESUME_DELETE_AFTER_MS: u64 = 60_000;

pub async fn list(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let page = RegistryPage::of(request, &service.limits, |id| parse_id(id).is_some())?;
    let Caller::Person { id, through, .. } = request.caller else { return Err(Error::NotFound) };
    let account = service.platform.account(id).await?;
    service.admit(&account, true, Purpose::ListOrDelete)?;
    let store = service.platform.store_for(&account);
    let (databases, has_more) = match through {
        Some(app) => {
            let own = store
                .get::<Database>(&Database::key(app))
                .await?
                .filter(|database| database.owner == id && !database.is_deleted);
            (Vec::from_iter(own), false)
        }
        None => store.list(Query { after: page.after, ..Database::of_owner(id) }, page.limit).await?,
    };
    let cursor = databases.last().filter(|_| has_more).map(|last| format!("{}:{}", last.created_ms, last.app));
    let apps: Value = databases.iter().map(|database| app_json(database, &account)).collect();
    request.reply(json!({"apps": apps, "next_cursor": cursor}), || {
        let bullet = |database: &Database| {
            format!("- `{0}`, created {1}: `POST /apps/{0}/tables/list`\n", database.app, database.created_ms)
        };
        let bullets: String = databases.iter().map(|database| bullet(database)).collect();
        format!(
            "# Your databases\n\n{}{}",
            if bullets.is_empty() { "You have no databases yet.\n" } else { &bullets },
            render::cursor_line(cursor.as_ref())
        )
    })
}

pub async fn create(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let owned = service.gate(request).await?.owner(Purpose::Other)?;
    let (app, account) = (owned.app.id, &owned.account);
    match &owned.database {
        Some(old) if old.is_deleted => service.purge(account, app, old.id).await.map(drop)?,
        Some(_) => return Err(Error::refused(409, "db_already_exists", "This app already has a database.")),
        None => {}
    }
    let database =
        Database { id: Uuid::new_v4(), app, owner: account.id, created_ms: account.now_ms(), is_deleted: false };
    owned.store.commit(database.create()?).await?;
    request.reply(json!({"app": app_json(&database, account)}), || {
        format!(
            "# Database created\n\nThe app `{app}` has a database.\n\n1. Make a table: `POST /apps/{app}/tables/create`\n\
             2. Add a record: `POST /apps/{app}/tables/{{table}}/records/create`\n3. Read it back: `POST /apps/{app}/tables/{{table}}/records/list`\n"
        )
    })
}

pub async fn delete(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    if !matches!(request.body, Body::Whole(_)) {
        return Err(Error::NotFound);
    }
    let in_registry = request.optional_json().and_then(|body| body.optional("pile_row_exists", "true or false"));
    let purpose = Purpose::ListOrDelete;
    let owned = if matches!(in_registry, Ok(Some(false))) { gate.former_owner(purpose) } else { gate.owner(purpose) }?;
    // Only the owner learns that the body was bad.
    in_registry?;
    let (app, account) = (owned.app.id, &owned.account);
    let database = owned.database.as_ref().ok_or(Error::NotFound)?;
    // A delete that finds another under way waits for it, and then finds no database.
    let _lock = service.platform.locks.hold(format!("delete {app}")).await;
    if !database.is_deleted {
        let resume =
            Task::Purge { app, database: database.id }.job(account, account.now_ms() + RESUME_DELETE_AFTER_MS)?;
        let deleted = Database { is_deleted: true, ..database.value.clone() };
        let marks =
            [database.replace(&deleted)?, Write::delete(database.listing()), Settings::new_version(account.id)?];
        owned.store.commit([&marks[..], &[resume.schedule(account)?]].concat()).await?;
    }
    if !service.purge(account, app, database.id).await? && database.is_deleted {
        return Err(Error::NotFound);
    }
    request.reply(json!({"app_id": app}), || {
        format!("# Database deleted\n\nThe database of `{app}` is gone. To start over: `POST /apps/{app}/create`\n")
    })
}

fn app_json(database: &Database, owner: &Account) -> Value {
    json!({"app_id": database.app, "owner_handle": owner.handle, "created_time_stamp": database.created_ms})
}
