//! An expected answer, such as `409 key_exists` or `200 or 400`, read through the spec.

use crate::audit::{describe, is_row};
use crate::call::{Exchange, Form};
use crate::outcome::{Failure, Result, Stop};
use crate::subject::Subject;

/// The answers that a step accepts.
#[derive(Clone, Debug)]
pub struct Expected(Vec<(u16, Option<String>)>);

/// What an accepted answer shows.
#[derive(Debug, Default)]
pub struct Accepted {
    /// Absent for a Markdown error, which does not show its code, and for a closed connection.
    pub obligation: Option<String>,
}

impl Expected {
    pub fn parse(text: &str) -> Result<Self> {
        let one = |text: &str| {
            let (status, code) =
                text.split_once(' ').map_or((text, None), |(status, code)| (status, Some(code.to_owned())));
            Ok((status.parse().map_err(|_| Stop::trouble(format!("`{text}` does not start with a status")))?, code))
        };
        text.split(" or ").map(one).collect::<Result<_>>().map(Self)
    }

    pub fn status(status: u16) -> Self {
        Self(vec![(status, None)])
    }

    pub fn success() -> Self {
        Self::status(200)
    }

    pub fn judge(&self, subject: &Subject, exchange: &Exchange) -> Result<Accepted> {
        let answer = &exchange.answer;
        if answer.was_cut_off() && self.0.iter().any(|(status, _)| *status >= 400) {
            return Ok(Accepted::default());
        }
        let Some(route) = subject.route_of(exchange).filter(|_| subject.service.has_conventions()) else {
            let is_it = |(status, code): &(u16, Option<String>)| {
                *status == answer.status && code.as_ref().is_none_or(|code| answer.text().contains(code))
            };
            return if self.0.iter().any(is_it) {
                Ok(Accepted { obligation: subject.obligation_of(exchange) })
            } else {
                Err(subject.failure(exchange, self.words()).into())
            };
        };
        let mut wanted = Vec::new();
        for (status, code) in &self.0 {
            if (200..300).contains(status) {
                let id = subject.success_id(route, exchange.call.form());
                if answer.status == route.success_status() {
                    return Ok(Accepted { obligation: Some(id) });
                }
                wanted.push((route.success_status().to_string(), id));
                continue;
            }
            for row in subject.rows(route, *status, code.as_deref()) {
                let id = subject.error_id(route, row);
                if is_row(exchange, row) {
                    let shows_row = exchange.call.form() == Form::Json || row.code.is_none();
                    return Ok(Accepted { obligation: shows_row.then_some(id) });
                }
                wanted.push((describe(row), id));
            }
            // Where the manual contradicts itself on a caller with no credential, a bare 401 takes any code.
            if *status == 401 && code.is_none() && answer.status == 401 {
                return Ok(Accepted::default());
            }
        }
        let Some((_, first)) = wanted.first() else {
            return Err(Stop::not_in_spec(format!("{} on {}", self.words(), route.signature())));
        };
        let words: Vec<&str> = wanted.iter().map(|(words, _)| words.as_str()).collect();
        Err(Failure { obligation: Some(first.clone()), ..subject.failure(exchange, words.join(" or ")) }.into())
    }

    pub fn words(&self) -> String {
        let one = |(status, code): &(u16, Option<String>)| {
            code.as_ref().map_or_else(|| status.to_string(), |code| format!("{status} {code}"))
        };
        self.0.iter().map(one).collect::<Vec<_>>().join(" or ")
    }
}
