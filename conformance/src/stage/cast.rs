//! A scenario's people, apps, groups and credentials, made through the control API on first use.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde_json::{Value, json};

use super::Stage;
use crate::caller::{Caller, Identity, OTHER_APP, OWNER, STRANGER, STRANGERS_APP, THE_APP};
use crate::credential::Credential;
use crate::outcome::{Result, Stop};

#[derive(Clone)]
pub struct Person {
    pub id: String,
    pub handle: String,
}

#[derive(Default)]
pub struct Cast {
    people: HashMap<String, Person>,
    apps: HashMap<String, String>,
    groups: HashMap<String, String>,
    credentials: HashMap<String, Rc<Credential>>,
    /// The ids of apps that have left the registry.
    pub unregistered: HashSet<String>,
    /// How often the clock has jumped, which may have ended a session.
    pub clock_jumps: u32,
    /// Control calls that undo what would stand in the way of cleaning up.
    pub restores: Vec<(String, Value)>,
}

impl Stage {
    pub async fn person(&mut self, name: &str) -> Result<Person> {
        if let Some(ready_made) = &self.session.target.ready_made {
            return ready_made
                .person(name)
                .map(|person| Person { id: person.id.clone(), handle: person.handle.clone() });
        }
        if !self.cast.people.contains_key(name) {
            let mut fields = self.session.control.create("users", json!({}), &["user_id", "handle"]).await?;
            self.cast.people.insert(name.into(), Person { id: fields.remove(0), handle: fields.remove(0) });
        }
        Ok(self.cast.people[name].clone())
    }

    /// The id of an app. The three standard ones come into being when they are first named.
    pub async fn app(&mut self, name: &str) -> Result<String> {
        match (self.cast.apps.get(name), name) {
            (Some(id), _) => Ok(id.clone()),
            (None, THE_APP | OTHER_APP) => self.new_app(name, OWNER, "public").await,
            (None, STRANGERS_APP) => self.new_app(name, STRANGER, "public").await,
            (None, _) => Err(Stop::trouble(format!("no step has made an app \"{name}\""))),
        }
    }

    pub async fn new_app(&mut self, name: &str, owner: &str, access_mode: &str) -> Result<String> {
        let request = json!({"owner_id": self.person(owner).await?.id, "access_mode": access_mode});
        let id = match &self.session.target.ready_made {
            Some(_) if access_mode != "public" => return Err(Stop::not_listed("app that is not public")),
            Some(ready_made) => ready_made.app(name)?.clone(),
            None => self.session.control.create("apps", request, &["app_id"]).await?.remove(0),
        };
        self.cast.apps.insert(name.into(), id.clone());
        self.remembered.insert(name.into(), json!({"id": id}));
        Ok(id)
    }

    pub fn group(&self, name: &str) -> Result<String> {
        self.cast.groups.get(name).cloned().ok_or_else(|| Stop::trouble(format!("no step has made a group \"{name}\"")))
    }

    pub async fn new_group(&mut self, name: &str, owner: &str, members: BTreeSet<String>) -> Result<String> {
        let session = Rc::clone(&self.session);
        if let Some(ready_made) = session.target.ready_made.as_ref().filter(|_| owner == OWNER) {
            let id = ready_made.group(&members, |id| self.cast.groups.values().any(|taken| taken == id))?;
            self.name_group(name, id);
            return Ok(id.clone());
        }
        let control = session.control.with("groups")?;
        let id =
            control.create("groups", json!({"owner_id": self.person(owner).await?.id}), &["group_id"]).await?.remove(0);
        self.name_group(name, &id);
        for member in &members {
            self.change_members(name, "add", member).await?;
        }
        Ok(id)
    }

    pub fn name_group(&mut self, name: &str, id: &str) {
        self.cast.groups.insert(name.into(), id.into());
        self.remembered.insert(name.into(), json!({"id": id}));
    }

    /// `change` is `add` or `remove`. A backend is a member as its app.
    pub async fn change_members(&mut self, group: &str, change: &str, member: &str) -> Result {
        let subject = match self.caller(member)?.identity {
            Identity::Person { name, .. } => {
                json!({"subject_type": "user", "subject_id": self.person(&name).await?.id})
            }
            Identity::Backend { app } => json!({"subject_type": "app", "subject_id": self.app(&app).await?}),
            _ => return Err(Stop::trouble(format!("{member} cannot be in a group"))),
        };
        self.session
            .control
            .with("groups")?
            .post(&format!("groups/{}/members/{change}", self.group(group)?), subject)
            .await?;
        self.membership_changed();
        Ok(())
    }

    /// A control call on a person's account, such as `clock` or `faults`.
    pub async fn account_path(&mut self, name: &str, call: &str) -> Result<String> {
        Ok(format!("users/{}/{call}", self.person(name).await?.id))
    }

    pub fn caller(&self, phrase: &str) -> Result<Caller> {
        match self.subject.service.own_callers() {
            Some(own) if (own.is_caller)(phrase) => Ok(Caller { phrase: phrase.into(), identity: Identity::Own }),
            Some(_) => Err(Stop::trouble(format!("`{phrase}` names no caller of {}", self.subject.name()))),
            None => Caller::parse(phrase, self.subject.service.people_call_through_the_app()),
        }
    }

    pub async fn credential(&mut self, caller: &Caller) -> Result<Rc<Credential>> {
        if !self.cast.credentials.contains_key(&caller.phrase) {
            let credential = self.new_credential(caller).await?;
            self.session.secrets.keep(credential.secrets());
            self.cast.credentials.insert(caller.phrase.clone(), Rc::new(credential));
        }
        Ok(Rc::clone(&self.cast.credentials[&caller.phrase]))
    }

    /// For a text that may quote any answer of this scenario.
    pub(super) fn redact(&self, text: &str) -> String {
        crate::credential::redact(text, self.cast.credentials.values().flat_map(|credential| credential.secrets()))
    }

    async fn new_credential(&mut self, caller: &Caller) -> Result<Credential> {
        let (session, service) = (Rc::clone(&self.session), self.subject.service);
        let (kind, capability, person, app) = match &caller.identity {
            Identity::Nobody | Identity::Own => return Ok(Credential::default()),
            Identity::UnknownToken => return Ok(Credential::never_issued("Authorization", "Bearer unknown")),
            Identity::Client => return session.target.probe.headers.credential().map_err(Stop::Trouble),
            Identity::Malformed => ("malformed", Some("malformed_identity"), None, None),
            Identity::Person { name, through } => ("user", None, Some(name), through.as_ref()),
            Identity::Agent { of } => ("agent", Some("agent"), Some(of), None),
            Identity::Backend { app } => ("backend", Some("backend"), None, Some(app)),
            Identity::Visitor { app } => ("anonymous", Some("anonymous"), None, Some(app)),
        };
        if let Some(ready_made) = &session.target.ready_made {
            return ready_made
                .headers(self.subject.name(), caller, service.people_call_through_the_app())?
                .credential()
                .map_err(Stop::Trouble);
        }
        if let Some(capability) = capability {
            session.control.with(capability)?;
        }
        let mut request = json!({"service": self.subject.name(), "kind": kind});
        if let Some(name) = person {
            request["user_id"] = self.person(name).await?.id.into();
        }
        if let Some(name) = app {
            request["app_id"] = self.app(name).await?.into();
        }
        session.control.credential(request, &caller.phrase).await
    }
}
