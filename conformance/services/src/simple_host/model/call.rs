//! One call of an episode, what the manual lets it be answered, and the steps for both.

use std::fmt::{self, Display, Formatter};

use bythebook_engine::scenario::OperationSteps;
use serde_json::Value;

use super::SHOP;
use super::people::{KEY, STRANGER};
use crate::explore::Refusals;
use crate::explore::simplify::without_a_part;

/// A site and one of its names. The name is empty for the state, and for the site as a whole.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub site: &'static str,
    pub name: &'static str,
}

#[derive(Clone, Default, PartialEq)]
pub struct Call {
    pub place: Place,
    pub caller: &'static str,
    pub route: &'static str,
    pub query: &'static str,
    /// The item or the change in the path, if any.
    pub on: String,
    /// Null for no body.
    pub body: Value,
    /// Its `Idempotency-Key`, if any.
    pub key: String,
    /// Makes the names unique that later steps use for its item, change, ETag or version.
    pub turn: usize,
    pub by_handle: bool,
    /// Whether it sends an ETag or a version that was seen earlier.
    pub is_conditional: bool,
    /// Whether the change that it makes is looked up in the history, for later calls to undo.
    pub is_watched: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// As the step `the answer is` takes it.
    pub answer: String,
    pub has_effect: bool,
    pub is_refusal: bool,
    /// A header for the call to send.
    pub header: Option<String>,
    pub before: Vec<String>,
    /// A step between the call and its checks.
    pub follow_up: Option<&'static str>,
    pub checks: Vec<String>,
    /// Steps that name something for later ones.
    pub after: Vec<String>,
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "\"{}\"", self.site)?;
        if self.name.is_empty() { Ok(()) } else { write!(out, " and name \"{}\"", self.name) }
    }
}

impl Call {
    pub fn new(place: Place, caller: &'static str, route: &'static str, turn: usize) -> Self {
        Self { place, caller, route, turn, ..Self::default() }
    }

    pub fn with(self, body: Value) -> Self {
        Self { body, ..self }
    }

    pub fn by(self, caller: &'static str) -> Self {
        Self { caller, ..self }
    }

    pub fn adds(&self) -> bool {
        matches!(self.route, "data/add" | "collections/append")
    }

    /// The name of the item that it adds.
    pub fn item(&self) -> String {
        format!("item{}", self.turn)
    }

    pub fn simpler(&self) -> Vec<Self> {
        let plainer = [
            Self { place: Place { site: SHOP, ..self.place }, ..self.clone() },
            Self { caller: if self.caller == KEY { KEY } else { "alice" }, ..self.clone() },
            Self { query: if self.query.starts_with("limit") { "" } else { self.query }, ..self.clone() },
            Self { key: String::new(), ..self.clone() },
            Self { by_handle: false, ..self.clone() },
            Self { is_conditional: false, ..self.clone() },
            Self { is_watched: false, ..self.clone() },
        ];
        let smaller = without_a_part(&self.body).into_iter().map(|body| self.clone().with(body));
        plainer.into_iter().filter(|other| other != self).chain(smaller).collect()
    }

    /// The caller as a step names them. Only keys are sent to the apex.
    pub fn who(&self, has_domain: bool) -> String {
        let at = if has_domain && ![KEY, STRANGER].contains(&self.caller) { " at the domain" } else { "" };
        format!("{}{}{at}", self.caller, if self.by_handle { " by handle" } else { "" })
    }

    /// All that follows the route in a step.
    fn details(&self, header: Option<&String>) -> String {
        let mut words = match self.on.as_str() {
            "" => format!("on {}", self.place),
            on => format!("on \"{}\" and \"{on}\"", self.place.site),
        };
        let key = (!self.key.is_empty()).then(|| format!("Idempotency-Key: {}", self.key));
        words.extend(key.iter().chain(header).map(|header| format!(" sending \"{header}\"")));
        match (self.route, self.body["id"].as_str()) {
            // The whole body is one expression, so that the id keeps its type.
            ("savers/block", Some(item)) => {
                format!("{words} with ${{ {{'collection': {}, 'id': {item}.id}} }}", self.body["collection"])
            }
            _ if self.body.is_null() => words,
            _ => format!("{words} with {}", self.body),
        }
    }
}

impl Outcome {
    pub fn saved() -> Self {
        Self { has_effect: true, ..Self::shown() }
    }

    pub fn shown() -> Self {
        Self { answer: "2xx".into(), ..Self::default() }
    }

    pub fn refused(answer: &str) -> Self {
        Self { answer: answer.into(), is_refusal: true, ..Self::default() }
    }

    pub fn refused_by(refusals: &Refusals) -> Self {
        Self::refused(&refusals.answers())
    }

    /// For a call that must change nothing, and that the manual gives no status for.
    pub fn ignored() -> Self {
        Self::refused("2xx or 4xx")
    }

    /// Adds a `Then` step.
    pub fn and(mut self, check: impl Display) -> Self {
        self.checks.push(format!("Then {check}"));
        self
    }

    pub fn and_all(self, checks: impl IntoIterator<Item = impl Display>) -> Self {
        checks.into_iter().fold(self, Self::and)
    }

    pub fn sending(self, header: Option<String>) -> Self {
        Self { header, ..self }
    }

    pub fn steps(self, call: &Call, has_domain: bool) -> OperationSteps {
        // The step that checks Recently deleted also reads it.
        if call.route == "deleted/list" && !self.is_refusal {
            return OperationSteps { full: self.checks, brief: Vec::new(), has_effect: false };
        }
        let (who, details) = (call.who(has_domain), call.details(self.header.as_ref()));
        let route = if call.query.is_empty() { call.route.into() } else { format!("{}?{}", call.route, call.query) };
        let is_walk = call.route == "collections/list" && !self.is_refusal;
        let mut sent = vec![format!("When {who} {} {route} {details}", if is_walk { "walks" } else { "calls" })];
        sent.extend(self.follow_up.map(|step| format!("When {step}")));
        let status = Vec::from_iter((!is_walk).then(|| format!("Then the answer is {}", self.answer)));
        let makes_item = self.has_effect && call.adds();
        let naming =
            Vec::from_iter(makes_item.then(|| format!("Given the answer is remembered as \"{}\"", call.item())));
        let briefly = if !self.has_effect || self.follow_up.is_some() {
            [&sent[..], &naming].concat()
        } else if makes_item {
            let verb = if call.route == "data/add" { "added" } else { "appended" };
            vec![format!("Given {who} has {verb} \"{}\" {details}", call.item())]
        } else {
            vec![format!("Given {who} has called {route} {details}")]
        };
        OperationSteps {
            full: [&self.before[..], &sent, &status, &self.checks, &naming, &self.after].concat(),
            brief: [self.before, briefly, self.after].concat(),
            has_effect: self.has_effect,
        }
    }
}
