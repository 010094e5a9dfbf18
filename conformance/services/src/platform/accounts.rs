//! A scenario's people, apps, groups and credentials, made through the control API on first use.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::time::{Instant, SystemTime};

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::ScenarioContext;
use bythebook_engine::wire::{Caller, Credential};
use serde_json::{Value, json};

use crate::platform::identity::{Identity, OTHER_APP, OWNER, STRANGER, STRANGERS_APP, THE_APP};
use crate::platform::{Controlled, ReadyMade};

#[derive(Clone)]
pub struct Person {
    pub id: String,
    pub handle: String,
}

#[derive(Default)]
pub struct Accounts {
    people: HashMap<String, Person>,
    apps: HashMap<String, String>,
    groups: HashMap<String, String>,
    credentials: HashMap<String, Rc<Credential>>,
    /// The ids of apps that have left the registry.
    pub unregistered: HashSet<String>,
    /// How often the clock has jumped, which may have ended a session.
    pub clock_jumps: u32,
    /// Whose clock jumped, when, and by how many milliseconds.
    advances: Vec<(String, Instant, u64)>,
    /// Control calls that undo the faults and limits which would block the clean-up.
    pub restores: Vec<(String, Value)>,
}

/// A reading of a person's clock, from which its earlier times follow.
pub struct Clock {
    pub now_ms: u64,
    read_at: Instant,
    advances: Vec<(Instant, u64)>,
}

impl Clock {
    /// What the clock showed at an earlier moment of the scenario.
    pub fn at(&self, moment: Instant) -> u64 {
        let advanced: u64 = self.advances.iter().filter(|(when, _)| *when > moment).map(|(_, ms)| ms).sum();
        self.now_ms.saturating_sub(advanced + self.read_at.duration_since(moment).as_millis() as u64)
    }
}

pub async fn person<S: Controlled>(world: &mut ScenarioContext<S>, name: &str) -> Result<Person> {
    if let Some(ready_made) = ReadyMade::of(&world.session)? {
        return ready_made.person(name).map(|person| Person { id: person.id.clone(), handle: person.handle.clone() });
    }
    if !world.fixtures.people.contains_key(name) {
        let mut fields = world.session.control.create("users", json!({}), &["user_id", "handle"]).await?;
        world.fixtures.people.insert(name.into(), Person { id: fields.remove(0), handle: fields.remove(0) });
    }
    Ok(world.fixtures.people[name].clone())
}

/// The id of an app. The three standard apps are created when a scenario first names them.
pub async fn app<S: Controlled>(world: &mut ScenarioContext<S>, name: &str) -> Result<String> {
    match (world.fixtures.apps.get(name), name) {
        (Some(id), _) => Ok(id.clone()),
        (None, THE_APP | OTHER_APP) => new_app(world, name, OWNER, "public").await,
        (None, STRANGERS_APP) => new_app(world, name, STRANGER, "public").await,
        (None, _) => Err(Stop::script(format!("no step has made an app \"{name}\""))),
    }
}

pub async fn new_app<S: Controlled>(
    world: &mut ScenarioContext<S>,
    name: &str,
    owner: &str,
    access_mode: &str,
) -> Result<String> {
    let request = json!({"owner_id": person(world, owner).await?.id, "access_mode": access_mode});
    let id = match ReadyMade::of(&world.session)? {
        Some(_) if access_mode != "public" => return Err(Stop::not_listed("app that is not public")),
        Some(ready_made) => ready_made.app(name)?.clone(),
        None => world.session.control.create("apps", request, &["app_id"]).await?.remove(0),
    };
    world.fixtures.apps.insert(name.into(), id.clone());
    world.variables.values.insert(name.into(), json!({"id": id}));
    Ok(id)
}

pub fn group<S: Controlled>(world: &ScenarioContext<S>, name: &str) -> Result<String> {
    world.fixtures.groups.get(name).cloned().ok_or_else(|| Stop::script(format!("no step has made a group \"{name}\"")))
}

pub async fn new_group<S: Controlled>(
    world: &mut ScenarioContext<S>,
    name: &str,
    owner: &str,
    members: BTreeSet<String>,
) -> Result<String> {
    let session = Rc::clone(&world.session);
    if let Some(ready_made) = ReadyMade::of(&session)?.filter(|_| owner == OWNER) {
        let id = ready_made.group(&members, |id| world.fixtures.groups.values().any(|taken| taken == id))?;
        name_group(world, name, id);
        return Ok(id.clone());
    }
    let control = session.control.with("groups")?;
    let id =
        control.create("groups", json!({"owner_id": person(world, owner).await?.id}), &["group_id"]).await?.remove(0);
    name_group(world, name, &id);
    for member in &members {
        change_members(world, name, "add", member).await?;
    }
    Ok(id)
}

pub fn name_group<S: Controlled>(world: &mut ScenarioContext<S>, name: &str, id: &str) {
    world.fixtures.groups.insert(name.into(), id.into());
    world.variables.values.insert(name.into(), json!({"id": id}));
}

/// Adds or removes a member, as `change` says. A backend is represented in a group by its app.
pub async fn change_members<S: Controlled>(
    world: &mut ScenarioContext<S>,
    group_name: &str,
    change: &str,
    member: &str,
) -> Result {
    let subject = match Identity::parse(member, false)? {
        Identity::Person { name, .. } => {
            json!({"subject_type": "user", "subject_id": person(world, &name).await?.id})
        }
        Identity::Backend { app: name } => json!({"subject_type": "app", "subject_id": app(world, &name).await?}),
        _ => return Err(Stop::script(format!("{member} cannot be in a group"))),
    };
    world
        .session
        .control
        .with("groups")?
        .post(&format!("groups/{}/members/{change}", group(world, group_name)?), subject)
        .await?;
    world.timing.membership_changed();
    Ok(())
}

/// The path of a control call on a person's account, such as `clock` or `faults`.
pub async fn account_path<S: Controlled>(world: &mut ScenarioContext<S>, name: &str, call: &str) -> Result<String> {
    Ok(format!("users/{}/{call}", person(world, name).await?.id))
}

pub async fn credential<S: Controlled>(world: &mut ScenarioContext<S>, caller: &Caller) -> Result<Rc<Credential>> {
    if !world.fixtures.credentials.contains_key(&caller.phrase) {
        let credential = new_credential(world, caller).await?;
        world.fixtures.credentials.insert(caller.phrase.clone(), Rc::new(credential));
    }
    Ok(Rc::clone(&world.fixtures.credentials[&caller.phrase]))
}

async fn new_credential<S: Controlled>(world: &mut ScenarioContext<S>, caller: &Caller) -> Result<Credential> {
    let session = Rc::clone(&world.session);
    let identity = Identity::parse(&caller.phrase, S::PEOPLE_CALL_THROUGH_THE_APP)?;
    let (kind, capability, person_name, app_name) = match &identity {
        Identity::Nobody => return Ok(Credential::default()),
        Identity::UnknownToken => return Ok(Credential::never_issued("Authorization", "Bearer unknown")),
        Identity::Malformed => ("malformed", Some("malformed_identity"), None, None),
        Identity::Person { name, through } => ("user", None, Some(name), through.as_ref()),
        Identity::Agent { of } => ("agent", Some("agent"), Some(of), None),
        Identity::Backend { app } => ("backend", Some("backend"), None, Some(app)),
        Identity::Visitor { app } => ("anonymous", Some("anonymous"), None, Some(app)),
    };
    if let Some(ready_made) = ReadyMade::of(&session)? {
        return ready_made
            .headers(world.service.name(), caller, S::PEOPLE_CALL_THROUGH_THE_APP)?
            .credential()
            .map_err(Stop::Harness);
    }
    if let Some(capability) = capability {
        session.control.with(capability)?;
    }
    let mut request = json!({"service": world.service.name(), "kind": kind});
    if let Some(name) = person_name {
        request["user_id"] = person(world, name).await?.id.into();
    }
    if let Some(name) = app_name {
        request["app_id"] = app(world, name).await?.into();
    }
    session.control.credential(request, &caller.phrase).await
}

/// The time on the owner's account.
pub async fn now_ms<S: Controlled>(world: &mut ScenarioContext<S>) -> Result<u64> {
    if !world.session.control.has("clock") {
        return Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64);
    }
    advance_clock(world, 0).await
}

pub async fn advance_clock<S: Controlled>(world: &mut ScenarioContext<S>, ms: u64) -> Result<u64> {
    advance_clock_of(world, OWNER, ms).await
}

/// Returns the new time.
pub async fn advance_clock_of<S: Controlled>(world: &mut ScenarioContext<S>, name: &str, ms: u64) -> Result<u64> {
    let path = account_path(world, name, "clock").await?;
    world.fixtures.advances.push((name.into(), Instant::now(), ms));
    world.fixtures.clock_jumps += u32::from(ms > 0);
    let now = world
        .session
        .control
        .with("clock")?
        .read(&path, Some(json!({"advance_ms": ms})), "now_ms", Value::is_u64)
        .await?;
    Ok(now.as_u64().unwrap_or_default())
}

pub async fn clock<S: Controlled>(world: &mut ScenarioContext<S>, name: &str) -> Result<Clock> {
    let now_ms = advance_clock_of(world, name, 0).await?;
    let own = world.fixtures.advances.iter().filter(|(whose, ..)| whose == name);
    Ok(Clock { now_ms, read_at: Instant::now(), advances: own.map(|(_, when, ms)| (*when, *ms)).collect() })
}

pub async fn usage<S: Controlled>(world: &mut ScenarioContext<S>, name: &str) -> Result<u64> {
    let path = account_path(world, name, "usage").await?;
    let bytes = world.session.control.with("storage")?.read(&path, None, "stored_bytes", Value::is_u64).await?;
    Ok(bytes.as_u64().unwrap_or_default())
}

pub async fn mailbox<S: Controlled>(world: &mut ScenarioContext<S>, name: &str) -> Result<Vec<Value>> {
    let path = account_path(world, name, "mailbox").await?;
    let messages = world.session.control.with("email")?.read(&path, None, "messages", Value::is_array).await?;
    Ok(messages.as_array().cloned().unwrap_or_default())
}
