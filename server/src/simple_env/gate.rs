//! Finds the set that a request names, and opens it to those whom `access` admits.

use super::SimpleEnv;
use super::access::{self, Action, Role};
use super::set::Set;
use crate::error::{Error, Result};
use crate::pilely::{DataAccess, Member, Memberships, Purpose, Request};
use crate::platform::{Account, Settings};
use crate::store::{Store, Stored};
use crate::web::Service;

/// A set, open for one action.
pub struct Opened<'a> {
    pub store: &'a Store,
    pub account: Account,
    pub set: Stored<Set>,
}

impl SimpleEnv {
    /// Applies the limiter of the app that the call comes through.
    pub(super) async fn count_call(&self, request: &Request) -> Result {
        let Some(app) = request.caller.app().filter(|_| request.count_once()) else { return Ok(()) };
        let app = self.platform.app(app).await?;
        if !app.limits.contains_key(Self::NAME) {
            return Ok(());
        }
        let now_ms = self.platform.account(app.owner).await?.now_ms();
        self.platform.count_call(Self::NAME, &app, &request.caller, now_ms).await
    }

    /// `purpose` is `None` for the one call that is free whatever the account's state.
    pub(super) async fn open(&self, request: &Request, action: Action, purpose: Option<Purpose>) -> Result<Opened<'_>> {
        let platform = &self.platform;
        self.count_call(request).await?;
        let key = Set::key(Some(request.parameter("env_id")).filter(|id| Set::is_id(id)).ok_or(Error::NotFound)?);
        let found = platform.store.get::<Set>(&key).await?.ok_or(Error::NotFound)?;
        let member = Member::of(&request.caller);
        let owner = Settings::key(found.owner);
        let batch = platform.store.get_many(member.map(Member::key).into_iter().chain([owner.clone()])).await?;
        let account = platform.account_with(batch.get(&owner)?.ok_or(Error::NotFound)?).await?;
        platform.catch_up_review(&account).await;
        let role =
            access::decide(&request.caller, &found, &Memberships::from_batch(&batch, member, &account)?, action)?;
        if let Some(purpose) = purpose {
            self.admit(&account, role == Role::Owner, purpose)?;
        }
        let store = platform.store_for(&account);
        // The set was read before its account was known. Under the `storage` fault, that read has to fail too.
        let set =
            if std::ptr::eq(store, &platform.store) { found } else { store.get(&key).await?.ok_or(Error::NotFound)? };
        Ok(Opened { store, account, set })
    }

    /// The account of a person who calls a route that names no set.
    pub(super) async fn own_account(&self, request: &Request, purpose: Purpose) -> Result<Account> {
        self.count_call(request).await?;
        let account = self.platform.account(access::person(&request.caller)?).await?;
        self.admit(&account, true, purpose).map(|()| account)
    }

    /// Queues this process's writers of one set.
    pub(super) async fn lock_set(&self, request: &Request) -> tokio::sync::OwnedMutexGuard<()> {
        self.platform.locks.hold(format!("env {}", request.parameter("env_id"))).await
    }

    fn admit(&self, account: &Account, by_owner: bool, purpose: Purpose) -> Result {
        self.platform.admit(account, DataAccess { by_owner, purpose, download: "get" })
    }
}
