//! A user's account: its settings, its clock and its usage.

use std::collections::BTreeSet;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Platform, real_now_ms};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::store::{Counter, Counts, Expect, Key, Stored, Write};

const HANDLE_DIGITS: usize = 12;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    pub id: Uuid,
    pub handle: String,
    /// Only an account that was made by signing in, or for a served site, has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    pub traffic_exhausted: bool,
    pub allowance_bytes: Option<u64>,
    pub max_file_bytes: Option<u64>,
    pub before_row_level_access: bool,
    pub faults: BTreeSet<Fault>,
    pub clock_offset_ms: u64,
    /// When the usage last went over the allowance, on the account's clock.
    pub over_since_ms: Option<u64>,
    /// Kept here so that a request learns of them with the account, in the same read.
    pub archived_groups: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Storage,
    Groups,
    Quota,
    Email,
    Contention,
}

/// An account as one request found it.
#[derive(Clone, Debug)]
pub struct Account {
    pub settings: Stored<Settings>,
    /// It is read only where there is an allowance.
    pub usage: Option<Counts>,
}

impl Settings {
    pub fn key(id: Uuid) -> Key {
        Key::new(format!("user#{id}"), "account")
    }

    /// Its revision changes with the account, and with each of its apps, databases and tables.
    pub fn version_key(id: Uuid) -> Key {
        Key::new(format!("user#{id}"), "version")
    }

    /// Belongs in every commit that changes one of those, so that no server goes on with a cached copy.
    pub fn new_version(id: Uuid) -> Result<Write> {
        Write::put(Self::version_key(id), &())
    }

    /// Without a handle, the account gets a made-up one.
    pub fn new(handle: Option<String>) -> Self {
        let id = Uuid::new_v4();
        let handle = handle.unwrap_or_else(|| format!("user{}", &id.simple().to_string()[..HANDLE_DIGITS]));
        Self { id, handle, ..Self::default() }
    }

    /// The writes that make this account. They meet a conflict if its handle was chosen before.
    pub fn create(&self) -> Result<Vec<Write>> {
        let mut writes = vec![Write::put(Self::key(self.id), self)?];
        if !is_made_up(&self.handle) {
            writes.push(Write::put(handle_key(&self.handle), &self.id)?.only_if(Expect::Absent));
        }
        Ok(writes)
    }

    pub fn now_ms(&self) -> u64 {
        real_now_ms() + self.clock_offset_ms
    }

    pub fn fails(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }

    /// The bytes that it stores in Pilely's services.
    pub fn usage_counter(&self) -> Counter {
        Counter(Key::new(format!("user#{}", self.id), "usage"))
    }

    /// Changes the usage, whatever the allowance.
    pub fn add_usage(&self, bytes: i64) -> Write {
        self.usage_counter().add(bytes)
    }
}

impl Deref for Account {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Platform {
    pub async fn create_account(&self) -> Result<Settings> {
        let settings = Settings::new(None);
        self.store.commit(settings.create()?).await.map(|()| settings)
    }

    /// Made-up handles are not recorded, so all of their form count as taken.
    pub async fn is_handle_taken(&self, handle: &str) -> Result<bool> {
        Ok(is_made_up(handle) || self.store.get::<Uuid>(&handle_key(handle)).await?.is_some())
    }

    pub async fn account(&self, id: Uuid) -> Result<Account> {
        self.account_with(self.store.get(&Settings::key(id)).await?.ok_or(Error::NotFound)?).await
    }

    pub async fn account_with(&self, settings: Stored<Settings>) -> Result<Account> {
        let Some(allowance) = settings.allowance_bytes else { return Ok(Account { settings, usage: None }) };
        let read = || async {
            let usage = self.store.counts(&settings.usage_counter()).await?;
            if usage.sum() > allowance && settings.over_since_ms.is_none() {
                self.store.confirm(&usage).await?;
            }
            Ok(usage)
        };
        Ok(Account { usage: Some(retry(MAX_ATTEMPTS, read).await?), settings })
    }

    pub async fn change_account(&self, id: Uuid, change: impl Fn(&mut Settings)) -> Result<Settings> {
        let change = |settings: &mut Settings| {
            change(settings);
            Ok(settings.clone())
        };
        self.store.update(&Settings::key(id), || Err(Error::NotFound), change, &[Settings::new_version(id)?]).await
    }
}

fn is_made_up(handle: &str) -> bool {
    let digits = handle.strip_prefix("user").filter(|rest| rest.len() == HANDLE_DIGITS);
    digits.is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

fn handle_key(handle: &str) -> Key {
    Key::new(format!("handle#{handle}"), "account")
}
