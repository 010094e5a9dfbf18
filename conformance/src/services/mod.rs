//! What the shared suite asks of each service's folder.

mod any_readme;
mod pilely;
mod refusals;
mod simple_db;
mod simple_env;
mod simple_host;

use std::any::Any;
use std::collections::HashSet;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use serde_json::Value;

use crate::call::{Call, Exchange, Form, Place};
use crate::credential::Credential;
use crate::explore::Terrain;
use crate::gherkin_text::FeatureText;
use crate::history::Register;
use crate::outcome::Result;
use crate::stage::Stage;
use crate::subject::Subject;

pub static ALL: [&dyn Service; 3] = [&simple_db::SimpleDb, &simple_env::SimpleEnv, &simple_host::SimpleHost];

pub fn named(name: &str) -> &'static dyn Service {
    ALL.into_iter().find(|service| service.name() == name).unwrap_or(&any_readme::AnyReadme)
}

/// The suite's own reading of one manual. Routes go by their short names.
pub trait Service: Sync {
    fn name(&self) -> &'static str;

    /// False for a service that the suite knows only from its README.
    fn has_conventions(&self) -> bool {
        true
    }

    fn conventions(&self) -> &'static Conventions;

    /// Whether the route's 404 has to equal that for a thing which does not exist.
    fn has_uniform_404(&self, _route: &str) -> bool {
        true
    }

    /// Whether a redirect is an answer of this route, and not a sign of a wrong address.
    fn may_redirect(&self, _route: &str) -> bool {
        false
    }

    /// For a service whose callers are not the platform's people, apps and agents.
    fn own_callers(&self) -> Option<OwnCallers> {
        None
    }

    /// A route that answers the owner 404 for an app in which nothing is stored.
    fn vacancy_route(&self) -> Option<&'static str> {
        None
    }

    /// The route that lists all of an account, and so needs an account that nobody else has used.
    fn account_list_route(&self) -> Option<&'static str> {
        None
    }

    /// Whether a person who is named alone calls through the app, and not with their own token.
    fn people_call_through_the_app(&self) -> bool;

    /// The path parameter that holds an app's id.
    fn app_parameter(&self) -> Option<&'static str> {
        None
    }

    /// What paths name, outermost first.
    fn things(&self) -> &'static [Thing];

    /// Where a thing from an answer lives.
    fn place_of(&self, thing: &Value, call: &Call) -> Option<Place>;

    /// Whether a shared error can occur on a route, where the error tables alone do not tell.
    fn shared_error_applies(&self, code: &str, route: &str) -> Option<bool>;

    fn unobservable(&self) -> &'static [Unobservable] {
        &[]
    }

    fn lag(&self, _call: &Call) -> Lag {
        Lag::None
    }

    fn paging(&self, route: &str) -> Option<Paging>;

    /// Whether an error may come as JSON to a caller who did not ask for it.
    fn may_always_be_json(&self, _status: u16) -> bool {
        true
    }

    fn generated_features(&self, subject: &Subject) -> Vec<FeatureText>;

    /// What `explore` needs of a service that has a model.
    fn terrain(&self) -> Option<&'static Terrain> {
        None
    }

    /// How its objects take concurrent calls, where the manual promises one order for them.
    fn register(&self) -> Option<Register> {
        None
    }

    fn new_data(&self) -> Box<dyn Data>;
}

/// What one scenario knows to be stored, from the successes that it was answered.
pub trait Data: Any {
    /// Takes in a success. A thing that it made becomes the current one, under the name returned.
    fn observe(&mut self, exchange: &Exchange) -> Option<(String, Place)>;

    /// What an answer lacks, given what is stored.
    fn mismatch(&self, exchange: &Exchange) -> Option<String>;

    /// How the items of a whole walk break the manual's order.
    fn disorder(&self, subject: &Subject, call: &Call, items: &[Value]) -> Option<Disorder>;

    /// The calls that delete it all.
    fn leftovers(&self, unregistered_apps: &HashSet<String>) -> Vec<Call>;
}

/// What holds for all routes of a service.
pub struct Conventions {
    /// The heading of an error's page, where answers also come in Markdown.
    pub markdown_error_heading: Option<fn(u16) -> String>,
    /// Otherwise a success with no stated status may have any, and a refusal may be one that no table lists.
    pub lists_every_status: bool,
    pub has_apps: bool,
}

impl Conventions {
    const PLAIN_JSON: Self = Self { markdown_error_heading: None, lists_every_status: false, has_apps: false };

    pub fn forms(&self) -> &'static [Form] {
        if self.markdown_error_heading.is_some() { &[Form::Json, Form::Markdown] } else { &[Form::Json] }
    }
}

pub struct OwnCallers {
    pub is_caller: fn(&str) -> bool,
    /// Adds to a call what its caller sends beside a credential, and returns the credential.
    pub outfit: for<'a> fn(&'a mut Stage, &'a mut Call) -> LocalBoxFuture<'a, Result<Rc<Credential>>>,
}

pub struct Thing {
    pub noun: &'static str,
    pub parameter: &'static str,
    /// A well-formed id that nothing has.
    pub unknown: fn() -> String,
}

/// A part of a limit that no client can check.
pub struct Unobservable {
    pub limit: &'static str,
    pub name: &'static str,
    pub reason: &'static str,
}

/// How a call stands to the delay that a manual allows between a write and a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lag {
    None,
    /// A write that reads may trail.
    Causes,
    /// What the answer holds may be out of date.
    Content,
    /// Even its status may be.
    Status,
}

#[derive(Clone, Copy)]
pub struct Paging {
    /// The key of a page's array.
    pub items: &'static str,
    /// The key that tells items apart.
    pub id: &'static str,
    /// The request fields that ask for the page after this one. A GET has them in its query.
    pub resume: fn(&Value) -> Option<Value>,
}

pub struct Disorder {
    pub rule: String,
    pub found: String,
}

impl Disorder {
    /// The first neighbours that are not `in_order`, shown by their `keys`.
    fn find(items: &[Value], rule: String, keys: &[&str], in_order: impl Fn(&Value, &Value) -> bool) -> Option<Self> {
        let pair = items.windows(2).find(|pair| !in_order(&pair[0], &pair[1]))?;
        let shown = |item: &Value| {
            crate::http::excerpt(&keys.iter().map(|&key| (key, item[key].clone())).collect::<Value>().to_string())
        };
        Some(Self { rule, found: format!("{} before {}", shown(&pair[0]), shown(&pair[1])) })
    }
}
