//! Reads a call as scenarios word it: `alice calls records/get on "first" in Markdown with {}`.

use std::sync::LazyLock;

use regex::Regex;

use super::Stage;
use crate::call::{Call, Form, Place};
use crate::caller::app_named;
use crate::outcome::{Result, Stop};

static CALL: LazyLock<Regex> = crate::pattern!(concat!(
    r"(?s)^(?<caller>.+?) (?:calls|has called|walks) (?<route>\S+)",
    r"(?: on (?<place>.+?))?",
    r"(?: by (?<method>[A-Z]+))?",
    r#"(?:(?<markdown> in Markdown)| accepting "(?<accept>[^"]*)")?"#,
    r#"(?:(?<untyped> without a content type)| as "(?<content_type>[^"]*)")?"#,
    r#"(?<headers>(?: sending "(?:[^"\\]|\\.)*")*)"#,
    r"(?: with(?: (?<body>.*))?)?$",
));

static HEADER: LazyLock<Regex> = crate::pattern!(r#""([\w-]+): ?((?:[^"\\]|\\.)*)""#);

impl Stage {
    /// A doc string under the step is the body.
    pub async fn call(&mut self, phrase: &str, doc_string: Option<&String>) -> Result<Call> {
        let parts = CALL.captures(phrase).ok_or_else(|| Stop::trouble(format!("`{phrase}` is not a call")))?;
        let part = |name| parts.name(name).map(|found| found.as_str());
        let caller = self.render(&parts["caller"]).await?;
        let route = &parts["route"];
        let (route, query) = route.split_once('?').filter(|_| !route.starts_with('/')).unwrap_or((route, ""));
        let mut call = Call::new(self.caller(&caller)?, route);
        for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            call.query.insert(name.into(), self.render_quoted(value).await?);
        }
        for header in HEADER.captures_iter(&parts["headers"]) {
            call.default_header(&header[1], &self.render_quoted(&header[2]).await?);
        }
        if let Some(place) = part("place") {
            call.place = self.place_named(place).await?;
        }
        if let Some(body) = doc_string.map(|text| text.trim()).or(part("body")) {
            call = call.with_bytes(self.body(body).await?.into());
        }
        if part("markdown").is_some() {
            call = call.in_form(Form::Markdown);
        }
        call.method = part("method").map(str::to_owned);
        call.accept = part("accept").map(str::to_owned).or(call.accept);
        call.content_type =
            part("content_type").map(str::to_owned).or(call.content_type).filter(|_| part("untyped").is_none());
        Ok(call)
    }

    /// `"name"`, `an unknown table`, `another app` or `table "literal"`, joined by `and`.
    pub async fn place_named(&mut self, phrase: &str) -> Result<Place> {
        let service = self.subject.service;
        let mut place = Place::new();
        for part in self.render(phrase).await?.split(" and ") {
            let unknown = part
                .strip_prefix("an unknown ")
                .and_then(|noun| service.things().iter().find(|thing| thing.noun == noun));
            if let Some(thing) = unknown {
                place.insert(thing.parameter.into(), (thing.unknown)());
            } else if let Some((app, parameter)) = app_named(part).zip(service.app_parameter()) {
                place.insert(parameter.into(), self.app(&app).await?);
            } else if let Some(known) = self.places.get(part.trim_matches('"')) {
                place.extend(known.clone());
            } else if let Some((parameter, literal)) = part.strip_suffix('"').and_then(|open| open.split_once(" \"")) {
                if !self.subject.spec().routes.iter().any(|route| route.parameters().any(|known| known == parameter)) {
                    return Err(Stop::not_in_spec(format!("path parameter `{parameter}`")));
                }
                place.insert(parameter.into(), literal.into());
            } else {
                return Err(Stop::trouble(format!("{part} names nothing that the scenario has made")));
            }
        }
        Ok(place)
    }

    /// Bodies go out as written, so that a scenario can send what is not JSON, or not even text.
    async fn body(&mut self, phrase: &str) -> Result<Vec<u8>> {
        if phrase == "an empty body" {
            return Ok(Vec::new());
        }
        let Some(escaped) = phrase.strip_prefix("the bytes ") else {
            return Ok(self.render(phrase).await?.into_bytes());
        };
        let mut pieces = escaped.split('%');
        let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
        for piece in pieces {
            let byte =
                piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
            let (byte, rest) = byte.ok_or_else(|| Stop::trouble("a % in bytes needs two hex digits"))?;
            bytes.push(byte);
            bytes.extend(rest.as_bytes());
        }
        Ok(bytes)
    }
}
