//! A request to the service under check, and the same request with its answer.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use bytes::Bytes;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;

use crate::caller::Caller;
use crate::credential::{Credential, quoted};
use crate::http::{Answer, excerpt};

pub const JSON: &str = "application/json";

/// A longer body is no use in a command that is pasted.
const MAX_PASTED_BYTES: usize = 20_000;

/// Values for path parameters, by name.
pub type Place = BTreeMap<String, String>;

/// The two forms of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Json,
    Markdown,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub caller: Caller,
    /// A route's name, or a path that starts with `/`.
    pub route: String,
    /// Parameters that differ from the scenario's current ones.
    pub place: Place,
    /// In place of the route's own.
    pub method: Option<String>,
    pub accept: Option<String>,
    pub content_type: Option<String>,
    pub body: Option<Bytes>,
    pub query: BTreeMap<String, String>,
    /// None holds a secret. An empty one is not sent.
    pub headers: Vec<(String, String)>,
    /// A part of the route's path, and what stands in its place.
    pub alias: Option<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Exchange {
    /// With every parameter filled in.
    pub call: Call,
    pub method: String,
    pub path: String,
    pub url: String,
    pub credential: Rc<Credential>,
    /// The call's route where the spec documents this method and path.
    pub signature: Option<String>,
    pub answer: Answer,
    /// From before the request left until the whole answer had come.
    pub span: Range<Instant>,
}

impl Call {
    /// A call with no body that asks for JSON.
    pub fn new(caller: Caller, route: &str) -> Self {
        Self {
            caller,
            route: route.into(),
            place: Place::new(),
            method: None,
            accept: Some(JSON.into()),
            content_type: None,
            body: None,
            query: BTreeMap::new(),
            headers: Vec::new(),
            alias: None,
        }
    }

    pub fn by_owner(route: &str) -> Self {
        Self::new(Caller::owner(), route)
    }

    pub fn with(self, body: &Value) -> Self {
        self.with_bytes(body.to_string().into())
    }

    pub fn with_bytes(self, body: Bytes) -> Self {
        Self { content_type: Some(JSON.into()), body: Some(body), ..self }
    }

    pub fn at(mut self, place: &Place) -> Self {
        self.place.extend(place.clone());
        self
    }

    pub fn on(mut self, parameter: &str, value: &str) -> Self {
        self.place.insert(parameter.into(), value.into());
        self
    }

    pub fn in_form(self, form: Form) -> Self {
        Self { accept: (form == Form::Json).then(|| JSON.into()), ..self }
    }

    pub fn form(&self) -> Form {
        if self.accept.as_deref().is_some_and(|accept| accept.contains(JSON)) { Form::Json } else { Form::Markdown }
    }

    /// The body as JSON, or null.
    pub fn sent(&self) -> Value {
        self.body.as_ref().and_then(|body| serde_json::from_slice(body).ok()).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Leaves a header that the scenario has given as it is.
    pub fn default_header(&mut self, name: &str, value: &str) {
        if self.header(name).is_none() {
            self.headers.push((name.into(), value.into()));
        }
    }

    pub fn sent_headers(&self) -> impl Iterator<Item = &(String, String)> {
        self.headers.iter().filter(|(_, value)| !value.is_empty())
    }

    pub fn parameter(&self, name: &str) -> &str {
        self.place.get(name).map_or("", String::as_str)
    }
}

impl Exchange {
    /// The JSON of the answer: its body, or the first code block of a Markdown page that holds JSON.
    pub fn document(&self) -> Value {
        if let Some(json) = &self.answer.json {
            return json.clone();
        }
        let page = self.answer.text();
        let mut events = Parser::new(&page);
        while events.any(|event| matches!(event, Event::Start(Tag::CodeBlock(_)))) {
            let code: String = events
                .by_ref()
                .map_while(|event| if let Event::Text(text) = event { Some(text.to_string()) } else { None })
                .collect();
            if let Ok(json) = serde_json::from_str(&code) {
                return json;
            }
        }
        Value::Null
    }

    /// Shell lines that repeat the request, with its secrets as variables.
    pub fn curl(&self) -> Vec<String> {
        let call = &self.call;
        let method = if self.method == "HEAD" { "--head".into() } else { format!("-X {}", self.method) };
        let mut command = format!("curl -gi {method} {}", quoted(&self.url));
        for (header, variable) in &self.credential.variables {
            command += &format!(" -H {}\"${variable}\"", quoted(&format!("{header}: ")));
        }
        for (header, value) in call.sent_headers() {
            command += &format!(" -H {}", quoted(&format!("{header}: {value}")));
        }
        // With no value, curl leaves out the header that it would add by itself.
        let content_type = call.body.as_ref().map(|_| call.content_type.as_deref().unwrap_or_default());
        for (header, value) in [("Accept", call.accept.as_deref()), ("Content-Type", content_type)] {
            command.extend(value.map(|value| format!(" -H {}", quoted(format!("{header}: {value}").trim_end()))));
        }
        match call.body.as_ref().map(|body| (body.len(), std::str::from_utf8(body))) {
            Some((..=MAX_PASTED_BYTES, Ok(text))) => command += &format!(" --data-raw {}", quoted(text)),
            Some((bytes, _)) => {
                command += &format!(" --data-binary @body  # the {bytes} bytes that the step describes")
            }
            None => {}
        }
        [self.credential.preamble.clone(), vec![command]].concat()
    }

    /// The request on one line, for a report.
    pub fn request_line(&self) -> String {
        let mut line = format!("as {}: {} {}", self.call.caller.phrase, self.method, excerpt(&self.path));
        if self.signature.is_some() && self.call.form() == Form::Markdown {
            line += " (in Markdown)";
        }
        if let Some(body) = &self.call.body {
            match self.call.content_type.as_deref() {
                Some(JSON) => {}
                Some(other) => line += &format!(" (as {other})"),
                None => line += " (with no Content-Type)",
            }
            line += &format!(" {}", excerpt(&String::from_utf8_lossy(body)));
        }
        line
    }
}

impl fmt::Display for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Json => "json",
            Self::Markdown => "markdown",
        })
    }
}
