//! sch3ma's callers: a project's keys, and its visitors on one of its pages.

use std::rc::Rc;

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::wire::json::text;
use bythebook_engine::wire::{Call, Caller, Credential};
use serde_json::{Value, json};

use super::World;
use super::project_steps::{SITE, another_project, project};

pub const SECRET_KEY: &str = "the secret key";
pub const SECOND_KEY: &str = "a second secret key";
pub const FOREIGN_KEY: &str = "another project's secret key";
pub const SIGNED_OUT: &str = "a signed-out visitor";
pub const ANONYMOUS: &str = "an anonymous visitor";
/// The visitors who have an email address.
const PEOPLE: [&str; 4] = ["alice", "bob", "carol", "dave"];

/// A key or a session, with the control API's answer that made it.
#[derive(Clone)]
pub struct Issued {
    pub answer: Value,
    pub credential: Rc<Credential>,
}

enum Kind<'a> {
    Nobody,
    UnknownKey,
    SecretKey(&'static str),
    ForeignKey,
    SignedOut,
    Visitor(&'a str),
    /// A session of another project, with this project's publishable key.
    ForeignVisitor,
    /// The name of the variable that holds a session from a sign-in.
    Session(&'a str),
}

fn kind(phrase: &str) -> Option<Kind<'_>> {
    Some(match phrase {
        "nobody" => Kind::Nobody,
        "an unknown key" => Kind::UnknownKey,
        SECRET_KEY | "the secret key, without confirming," => Kind::SecretKey(SECRET_KEY),
        SECOND_KEY => Kind::SecretKey(SECOND_KEY),
        FOREIGN_KEY => Kind::ForeignKey,
        SIGNED_OUT => Kind::SignedOut,
        "a visitor of another project" => Kind::ForeignVisitor,
        _ if phrase == ANONYMOUS || PEOPLE.contains(&phrase) => Kind::Visitor(phrase),
        _ => Kind::Session(phrase.strip_prefix("the session \"")?.strip_suffix('"')?),
    })
}

pub fn is_caller(phrase: &str) -> bool {
    kind(phrase).is_some()
}

pub fn by_secret_key(route: &str) -> Call {
    Call::new(Caller::new(SECRET_KEY, true), route)
}

/// A secret key calls as a script does. A publishable key calls from a page of the project's site.
pub async fn authenticate(world: &mut World, call: &mut Call) -> Result<Rc<Credential>> {
    let phrase = call.caller.phrase.clone();
    let kind = kind(&phrase).ok_or_else(|| Stop::script(format!("`{phrase}` names no caller")))?;
    if matches!(kind, Kind::SignedOut | Kind::Visitor(_) | Kind::ForeignVisitor | Kind::Session(_)) {
        call.default_header("Origin", SITE);
    }
    // A call may be on another project, which the same words then have a key of.
    let own = call.params.get(super::PROJECT).cloned().map_or_else(|| project(world), Ok)?;
    Ok(match kind {
        Kind::Nobody => Rc::default(),
        Kind::UnknownKey => {
            Rc::new(Credential::never_issued("Authorization", "Bearer sk_live_0neverIssued0neverIssued0neverIssued"))
        }
        Kind::SecretKey(label) => key(world, &own, label).await?.credential,
        Kind::ForeignKey => {
            let other = another_project(world).await?;
            key(world, &other, SECRET_KEY).await?.credential
        }
        Kind::SignedOut => key(world, &own, SIGNED_OUT).await?.credential,
        Kind::Visitor(name) => visitor(world, &own, name).await?.credential,
        Kind::ForeignVisitor => {
            let other = another_project(world).await?;
            let session = Credential::clone(&visitor(world, &other, PEOPLE[0]).await?.credential);
            Rc::new(session.joined(&key(world, &own, SIGNED_OUT).await?.credential))
        }
        Kind::Session(name) => {
            let token = world.render(&format!("${{{name}.token}}")).await?;
            let mut credential = Credential::clone(&key(world, &own, SIGNED_OUT).await?.credential);
            let added = credential.add("Sch3ma-Session", &token, Credential::variable_name(name, "session"));
            added.ok_or_else(|| Stop::script(format!("the token of \"{name}\" is not fit for a header")))?;
            Rc::new(credential)
        }
    })
}

/// `${alice.id}` and `${alice.email}`, or `${anonymous.id}`.
pub async fn visitor_facts(world: &mut World, variable: &str) -> Result<Option<Value>> {
    let name = match variable {
        "anonymous" => ANONYMOUS,
        _ if PEOPLE.contains(&variable) => variable,
        _ => return Ok(None),
    };
    let project = project(world)?;
    let id = visitor(world, &project, name).await?.answer["identity"].clone();
    Ok(Some(json!({"id": id, "email": email(&project, name)})))
}

/// An address that no other project uses.
pub fn email(project: &str, name: &str) -> String {
    format!("{name}@{}.example", project.to_lowercase().replace('_', "-"))
}

/// The publishable key for the label [`SIGNED_OUT`], and a secret key for any other.
pub async fn key(world: &mut World, project: &str, label: &str) -> Result<Issued> {
    let request = json!({"kind": if label == SIGNED_OUT { "publishable" } else { "secret" }});
    issue(world, label, format!("projects/{project}/keys"), request, 0).await
}

async fn visitor(world: &mut World, project: &str, name: &str) -> Result<Issued> {
    // A jump of the clock may end a session. A person then signs in again, which an anonymous visitor cannot.
    let (request, generation) = match name {
        ANONYMOUS => (json!({"origin": SITE}), 0),
        _ => (json!({"origin": SITE, "email": email(project, name)}), world.fixtures.clock_jumps),
    };
    let issued = issue(world, name, format!("projects/{project}/visitors"), request, generation).await?;
    if text(&issued.answer["identity"]).is_empty() {
        return Err(Stop::harness("the control API's answer for a visitor has no usable `identity`"));
    }
    Ok(issued)
}

async fn issue(world: &mut World, caller: &str, path: String, request: Value, generation: u32) -> Result<Issued> {
    let label = format!("{caller} {path} {generation}");
    if let Some(known) = world.state.issued.get(&label) {
        return Ok(known.clone());
    }
    let answer = world.session.control.post(&path, request.clone()).await?;
    let credential = Rc::new(world.session.control.credential_in(&answer, &path, &request, caller)?);
    Ok(world.state.issued.entry(label).or_insert(Issued { answer, credential }).clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelled_caller_is_not_accepted() {
        assert!(["alice", SECRET_KEY, "the session \"phone\""].into_iter().all(is_caller));
        assert!(!["alicce", "the owner", "the session phone"].into_iter().any(is_caller));
    }
}
