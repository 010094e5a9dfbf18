//! Reads what a request's path names, in one batch, and opens it to those whom `access` admits.

use std::sync::Arc;

use uuid::Uuid;

use super::SimpleDb;
use super::access::{self, Action, Actor, Grant};
use super::cache::{Read, Settings};
use super::storage::registry::Database;
use super::table::Table;
use crate::error::{Error, Result};
use crate::pilely::{App, DataAccess, Member, Memberships, Purpose, Request};
use crate::platform::{Account, Caller, Fault, parse_id};
use crate::store::{Batch, Key, Store, Stored};
use crate::web::Service;

/// What the path names, as far as it exists. Nothing in it is open yet.
pub struct Gate<'a> {
    service: &'a SimpleDb,
    /// `None` for an unknown app, and for a credential that the app does not accept.
    found: Option<Found>,
}

struct Found {
    actor: Actor,
    settings: Arc<Settings>,
    account: Account,
    memberships: Memberships,
    read_ahead: Option<(Key, Batch)>,
}

/// An app, open to its owner.
pub struct Owned<'a> {
    pub store: &'a Store,
    pub app: App,
    pub account: Account,
    /// It may be on its way out.
    pub database: Option<Stored<Database>>,
    pub table: Option<Stored<Table>>,
}

/// A table, open for one action.
pub struct Granted<'a> {
    pub service: &'a SimpleDb,
    pub store: &'a Store,
    pub account: Account,
    pub table: Arc<Stored<Table>>,
    pub grant: Grant,
    /// Where the record was guessed to be, and the batch that looked there.
    pub read_ahead: Option<(Key, Batch)>,
}

impl SimpleDb {
    /// Also applies the app's limiter, which stands in front of the service.
    pub(super) async fn gate(&self, request: &Request) -> Result<Gate<'_>> {
        self.gate_reading(request, None).await
    }

    /// Spares a round trip for `record`, if the table still has the id that it had last time.
    pub(super) async fn gate_reading(&self, request: &Request, record: Option<Uuid>) -> Result<Gate<'_>> {
        let found = match parse_id(request.parameter("app_id")) {
            Some(app) => self.find(app, request, record).await,
            None => Err(Error::NotFound),
        };
        match found {
            Err(Error::NotFound) => Ok(Gate { service: self, found: None }),
            found => Ok(Gate { service: self, found: Some(found?) }),
        }
    }

    async fn find(&self, app: Uuid, request: &Request, record: Option<Uuid>) -> Result<Found> {
        let platform = &self.platform;
        let owner = platform.owner_of(app).await?;
        let actor = Actor::of(&request.caller, app, owner).ok_or(Error::NotFound)?;
        let member = Member::of(&request.caller).filter(|_| !actor.is_owner());
        let table_key = Some(request.parameter("table"))
            .filter(|name| self.limits.name_pattern.is_match(name))
            .map(|name| Table::key(app, name));
        let Read { settings, batch, record } =
            self.read_settings((app, owner), table_key, member.map(Member::key), record).await?;
        let account = platform.account_with(settings.account.clone()).await?;
        let memberships = Memberships::from_batch(&batch, member, &account)?;
        let found = Found { actor, settings, account, memberships, read_ahead: record.map(|key| (key, batch)) };
        platform.catch_up_review(&found.account).await;
        if request.count_once() {
            platform.count_call(Self::NAME, &found.settings.app, &request.caller, found.account.now_ms()).await?;
        }
        Ok(found)
    }

    pub(super) fn admit(&self, account: &Account, by_owner: bool, purpose: Purpose) -> Result {
        self.platform.admit(account, DataAccess { by_owner, purpose, download: "download" })
    }
}

impl<'a> Gate<'a> {
    pub fn owner(self, purpose: Purpose) -> Result<Owned<'a>> {
        if self.found.as_ref().is_some_and(|found| !found.settings.app.is_registered) {
            return Err(Error::NotFound);
        }
        self.former_owner(purpose)
    }

    /// The owner, even of an app that has left the registry.
    pub fn former_owner(self, purpose: Purpose) -> Result<Owned<'a>> {
        let Found { settings, account, .. } =
            self.found.filter(|found| found.actor.is_owner()).ok_or(Error::NotFound)?;
        self.service.admit(&account, true, purpose)?;
        let (app, database, table) =
            (settings.app.clone(), settings.database.clone(), settings.table.as_deref().cloned());
        Ok(Owned { store: self.service.platform.store_for(&account), app, account, database, table })
    }

    pub fn grant(self, action: Action, purpose: Purpose) -> Result<Granted<'a>> {
        let Found { actor, account, memberships, settings, read_ahead, .. } =
            self.found.filter(|found| found.settings.app.is_registered).ok_or(Error::NotFound)?;
        self.service.admit(&account, actor.is_owner(), purpose)?;
        let table = settings.table.clone().filter(|_| settings.is_live()).ok_or(Error::NotFound)?;
        let grant = access::decide(actor, &table.access, &memberships, action)?;
        let read_ahead = read_ahead.filter(|_| !account.fails(Fault::Storage));
        Ok(Granted {
            service: self.service,
            store: self.service.platform.store_for(&account),
            account,
            table,
            grant,
            read_ahead,
        })
    }

    /// For the route on which a banned caller gets the 404 whatever their body holds.
    pub fn refuse_the_denied(&self) -> Result {
        let is_denied = |found: &Found| {
            found.settings.table.as_ref().is_some_and(|table| found.actor.is_denied(&table.access, &found.memberships))
        };
        if self.found.as_ref().is_some_and(|found| !found.memberships.unconfirmed && is_denied(found)) {
            Err(Error::NotFound)
        } else {
            Ok(())
        }
    }
}

impl Owned<'_> {
    pub fn database(&self) -> Result<&Stored<Database>> {
        self.database.as_ref().filter(|database| !database.is_deleted).ok_or(Error::NotFound)
    }

    pub fn table(&self) -> Result<&Stored<Table>> {
        self.database().and(self.table.as_ref().ok_or(Error::NotFound))
    }
}

/// The three reading routes tell a caller with no credential so.
pub fn require_credential(request: &Request) -> Result {
    if request.caller == Caller::NoCredential {
        Err(Error::refused(401, "unauthenticated", "This call needs a credential."))
    } else {
        Ok(())
    }
}
