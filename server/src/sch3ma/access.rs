//! Every access decision, with no I/O.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::field::Field;
use super::ids::is_name;
use super::project::Project;
use super::reply::{forbidden, unauthenticated};
use super::storage::Record;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Read,
    Create,
    Update,
    Delete,
}

/// Admits whoever meets any of its terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Rule {
    One(Term),
    Any(Vec<Term>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Term {
    Public,
    Authenticated,
    Owner(String),
    Grant(String),
    None,
}

pub enum Actor {
    Secret,
    Visitor { identity: String, grants: BTreeSet<String> },
    SignedOut,
}

/// The records on which an actor meets a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    Own,
    All,
}

impl TryFrom<String> for Term {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        Ok(match (text.as_str(), text.split_once(':').filter(|(_, name)| is_name(name))) {
            ("public", _) => Self::Public,
            ("authenticated", _) => Self::Authenticated,
            ("none", _) => Self::None,
            (_, Some(("owner", field))) => Self::Owner(field.into()),
            (_, Some(("grant", name))) => Self::Grant(name.into()),
            _ => return Err("not a term of a rule"),
        })
    }
}

impl From<Term> for String {
    fn from(term: Term) -> Self {
        match term {
            Term::Public => "public".into(),
            Term::Authenticated => "authenticated".into(),
            Term::None => "none".into(),
            Term::Owner(field) => format!("owner:{field}"),
            Term::Grant(name) => format!("grant:{name}"),
        }
    }
}

impl Rule {
    pub const EXPECTED: &str = "`public`, `authenticated`, `owner:FIELD`, `grant:NAME`, `none`, or an array of those";

    pub fn terms(&self) -> &[Term] {
        match self {
            Self::One(term) => std::slice::from_ref(term),
            Self::Any(terms) => terms,
        }
    }
}

impl Actor {
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Secret)
    }

    pub fn identity(&self) -> Option<&str> {
        if let Self::Visitor { identity, .. } = self { Some(identity) } else { None }
    }

    fn holds(&self, grant: &str) -> bool {
        matches!(self, Self::Visitor { grants, .. } if grants.contains(grant))
    }

    fn reach_by(&self, terms: &[Term]) -> Reach {
        let by_term = |term: &Term| match term {
            Term::Public => Reach::All,
            Term::Authenticated if self.identity().is_some() => Reach::All,
            Term::Owner(_) if self.identity().is_some() => Reach::Own,
            Term::Grant(name) if self.holds(name) => Reach::All,
            _ => Reach::Nothing,
        };
        if self.is_secret() { Reach::All } else { terms.iter().map(by_term).max().unwrap_or(Reach::Nothing) }
    }

    pub fn reach(&self, collection: &Collection, action: Action) -> Reach {
        self.reach_by(collection.rules.get(&action).map_or(&[], Rule::terms))
    }

    /// The records on which the actor sees this field.
    pub fn sight(&self, field: &Field) -> Reach {
        self.reach_by(field.options.visible.as_ref().map_or(&[Term::Authenticated], Rule::terms))
    }

    pub fn covers(&self, reach: Reach, collection: &Collection, record: &Record) -> bool {
        reach == Reach::All || (reach == Reach::Own && self.owns(collection, record))
    }

    pub fn owns(&self, collection: &Collection, record: &Record) -> bool {
        collection.owner_of(record).is_some_and(|owner| Some(owner) == self.identity())
    }

    pub fn may(&self, action: Action, collection: &Collection, record: &Record) -> bool {
        self.covers(self.reach(collection, action), collection, record)
    }

    pub fn sees(&self, field: &Field, collection: &Collection, record: &Record) -> bool {
        self.covers(self.sight(field), collection, record)
    }

    /// A collection with no `read` rule looks like one that does not exist.
    pub fn require_known(&self, collection: &Collection) -> Result {
        if self.is_secret() || collection.rules.contains_key(&Action::Read) { Ok(()) } else { Err(Error::NotFound) }
    }

    pub fn require_create(&self, collection: &Collection) -> Result {
        if self.reach(collection, Action::Create) != Reach::Nothing {
            return Ok(());
        }
        self.require_known(collection).and(Err(self.refusal()))
    }

    /// Only an actor who can read the record learns that it exists.
    pub fn require(&self, action: Action, collection: &Collection, record: &Record) -> Result {
        if self.may(action, collection, record) {
            return Ok(());
        }
        Err(if self.may(Action::Read, collection, record) { self.refusal() } else { Error::NotFound })
    }

    pub fn may_mint(&self, project: &Project, grant: &str) -> bool {
        let minter = project.grants.get(grant).and_then(|declared| declared.mintable_by.as_deref());
        self.is_secret() || minter.is_some_and(|minter| self.holds(minter))
    }

    pub fn refusal(&self) -> Error {
        if self.identity().is_some() { forbidden("the rules do not allow this") } else { unauthenticated() }
    }
}
