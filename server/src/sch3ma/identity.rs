//! Identities, their sessions and their grants.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::access::Actor;
use super::collection::{GRANTS, USER_PREFIX, USERS};
use super::ids::{digest, new_secret};
use super::project::Project;
use super::reply::time;
use super::storage::{Context, Definitions, Edit, Expiring, Record, Transaction};
use crate::error::{Error, Result};
use crate::platform::DAY_MS;
use crate::store::{Expect, Key, Stored, Write};

const SESSION_LIFE_MS: u64 = 30 * DAY_MS;

/// The values of a record of `users`. Only the first two are fields of that collection.
#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    pub email: Option<String>,
    pub is_anonymous: bool,
    /// Raising it ends all sessions.
    pub epoch: u64,
    /// By their names, so that a request learns of them with the identity.
    pub grants: BTreeMap<String, Held>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Held {
    pub id: String,
    pub declaration: String,
}

/// The values of a record of `_grants`, whose one reference is to its holder.
#[derive(Serialize, Deserialize)]
pub struct Grant {
    pub name: String,
    pub declaration: String,
}

pub struct Identity {
    pub record: Stored<Record>,
    pub profile: Profile,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    identity: String,
    epoch: u64,
    /// The anonymous identity that this session may merge.
    pub orphan: Option<String>,
}

pub struct Visitor {
    pub identity: Identity,
    pub session: Stored<Expiring<Session>>,
}

/// A session that is yet to be committed.
pub struct NewSession {
    pub transaction: Transaction,
    pub identity: String,
    pub token: String,
    pub shown: Value,
}

impl Session {
    /// Only the hash of a token is stored.
    pub fn name(token: &str) -> String {
        format!("session#{}", digest(token))
    }

    pub fn show(session: &Expiring<Self>, profile: &Profile) -> Value {
        let Self { identity, orphan, .. } = &session.content;
        let mut shown = json!({"identity": identity, "is_anonymous": profile.is_anonymous, "email": profile.email});
        shown["expires_at"] = time(session.expires_ms).into();
        if let Some(orphan) = orphan {
            shown["orphan"] = json!({"identity": orphan, "mergeable": true});
        }
        shown
    }
}

impl Grant {
    pub const HOLDER: &str = "identity";

    pub fn holder(record: &Record) -> &str {
        record.references.get(Self::HOLDER).map_or("", String::as_str)
    }

    pub fn show(&self, record: &Record) -> Value {
        json!({"id": record.id, "identity": Self::holder(record), "grant": self.name})
    }
}

impl Visitor {
    pub fn actor(&self, project: &Project) -> Actor {
        let held =
            self.identity.profile.grants.iter().filter(|(name, held)| project.is_declared(name, &held.declaration));
        Actor::Visitor {
            identity: self.identity.record.id.clone(),
            grants: held.map(|(name, _)| name.clone()).collect(),
        }
    }
}

impl Context<'_> {
    fn email_key(&self, email: &str) -> Key {
        self.key(format!("email#{}", digest(email)))
    }

    pub async fn identity(&self, id: &str) -> Result<Option<Identity>> {
        let Some(record) = self.live_record(USERS, id).await? else { return Ok(None) };
        Ok(Some(Identity { profile: self.values(&record).await?, record }))
    }

    pub async fn identity_with(&self, email: &str) -> Result<Option<Identity>> {
        let Some(id) = self.store().get::<String>(&self.email_key(email)).await? else { return Ok(None) };
        let identity = self.identity(&id).await?.filter(|identity| identity.profile.email.as_deref() == Some(email));
        // The two items change in one transaction, of which a read can see half.
        identity.map(Some).ok_or(Error::Conflict)
    }

    /// `None` for a session that is unknown or has ended.
    pub(super) async fn visitor_of(&self, session: &Key) -> Result<Option<Visitor>> {
        let session = self.prefetched.get::<Expiring<Session>>(session)?;
        let Some(session) = session.filter(|session| session.expires_ms > self.now_ms) else { return Ok(None) };
        let identity = self.identity(&session.content.identity).await?;
        let identity = identity.filter(|identity| identity.profile.epoch == session.content.epoch);
        Ok(identity.map(|identity| Visitor { identity, session }))
    }

    pub fn session_of(&self, identity: &Identity, orphan: Option<String>) -> Result<NewSession> {
        self.new_session(&identity.record.id, &identity.profile, orphan, Transaction::default())
    }

    /// The session of a new identity, or of an anonymous one that gains the address and loses its other sessions.
    pub fn sign_up(&self, email: Option<&str>, anonymous: Option<&Identity>) -> Result<NewSession> {
        let (record, epoch, grants) = match anonymous {
            Some(Identity { record, profile }) => {
                (record.next_version(self.now_ms), profile.epoch + 1, profile.grants.clone())
            }
            None => (Record::new(USERS, USER_PREFIX, self.now_ms), 0, BTreeMap::new()),
        };
        let profile = Profile { email: email.map(String::from), is_anonymous: email.is_none(), epoch, grants };
        let id = record.id.clone();
        let mut transaction = self.save(anonymous.map(|identity| &identity.record), record, &profile)?;
        if let Some(email) = email {
            transaction.writes.push(Write::put(self.email_key(email), &id)?.only_if(Expect::Absent));
        }
        self.new_session(&id, &profile, None, transaction)
    }

    fn new_session(
        &self,
        id: &str,
        profile: &Profile,
        orphan: Option<String>,
        mut transaction: Transaction,
    ) -> Result<NewSession> {
        let token = new_secret();
        let session = self.expiring(Session { identity: id.into(), epoch: profile.epoch, orphan }, SESSION_LIFE_MS);
        transaction.writes.extend(self.put_expiring(&Session::name(&token), &session, Expect::Anything)?);
        let mut shown = Session::show(&session, profile);
        shown["token"] = token.clone().into();
        Ok(NewSession { transaction, identity: id.into(), token, shown })
    }

    /// Ends an identity's grants, and gives its records to the heir or else soft-deletes them. Returns the writes
    /// that remove the identity itself.
    pub(super) async fn remove_identity(&self, id: &str, heir: Option<&str>) -> Result<Vec<Write>> {
        let (mut scan, mut definitions) = (self.scan_referrers(id, None), Definitions::default());
        while let Some(pointers) = self.next_pointers(&mut scan).await? {
            for pointer in &pointers {
                definitions.load(self, &pointer.collection).await?;
            }
            let is_owned =
                |record: &Record| definitions.get(&record.collection).and_then(|its| its.owner_of(record)) == Some(id);
            let edit = |record: &Record| match heir {
                _ if record.collection == GRANTS => Edit::Destroy,
                Some(heir) if record.references.values().any(|target| target == id) => {
                    let mut moved = record.next_version(self.now_ms);
                    moved
                        .references
                        .values_mut()
                        .filter(|target| *target == id)
                        .for_each(|target| *target = heir.into());
                    Edit::Save(moved)
                }
                None if record.deleted_ms.is_none() && is_owned(record) => Edit::Save(record.soft_deleted(self.now_ms)),
                _ => Edit::Keep,
            };
            self.edit_all(&Vec::from_iter(pointers.into_iter().map(|pointer| pointer.id)), edit).await?;
        }
        let Some(Identity { record, profile }) = self.identity(id).await? else { return Ok(Vec::new()) };
        let mut writes = self.replace(Some(&record), None)?.writes;
        writes.extend(profile.email.map(|email| Write::delete(self.email_key(&email))));
        Ok(writes)
    }
}
