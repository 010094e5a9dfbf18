//! An expected answer, such as `409 key_exists`, `200 or 400` or `4xx`, read through the spec.

use std::fmt;
use std::ops::RangeInclusive;

use bythebook_spec::Route;

use crate::audit::{describe, is_row};
use crate::call::{Exchange, Form};
use crate::http::NOT_MODIFIED;
use crate::outcome::{Result, Stop};
use crate::subject::Subject;

/// The answers that a step accepts.
#[derive(Clone, Debug)]
pub struct Expected(Vec<Choice>);

#[derive(Clone, Debug)]
struct Choice {
    /// One status, or a hundred.
    statuses: RangeInclusive<u16>,
    code: Option<String>,
}

/// What an accepted answer shows.
#[derive(Debug, Default)]
pub struct Accepted {
    /// Absent for a Markdown error, which does not show its code, and for a closed connection.
    pub obligation: Option<String>,
}

/// What a choice would have accepted, in words, and under which obligation.
type Wanted = Vec<(String, Option<String>)>;

impl Expected {
    pub fn parse(text: &str) -> Result<Self> {
        let choice = |text: &str| {
            let (status, code) =
                text.split_once(' ').map_or((text, None), |(status, code)| (status, Some(code.to_owned())));
            let bound = |digits| {
                let number = status.replace("xx", digits).parse::<u16>();
                number.map_err(|_| Stop::trouble(format!("`{text}` does not start with a status")))
            };
            Ok(Choice { statuses: bound("00")?..=bound("99")?, code })
        };
        text.split(" or ").map(choice).collect::<Result<_>>().map(Self)
    }

    pub fn status(status: u16) -> Self {
        Self(vec![Choice { statuses: status..=status, code: None }])
    }

    pub fn success() -> Self {
        Self(vec![Choice { statuses: 200..=299, code: None }])
    }

    pub fn judge(&self, subject: &Subject, exchange: &Exchange) -> Result<Accepted> {
        let answer = &exchange.answer;
        if answer.was_cut_off() && self.0.iter().any(Choice::is_error) {
            return Ok(Accepted::default());
        }
        let Some(route) = subject.route_of(exchange).filter(|_| subject.service.has_conventions()) else {
            let is_it = |Choice { statuses, code }: &Choice| {
                statuses.contains(&answer.status) && code.as_ref().is_none_or(|code| answer.text().contains(code))
            };
            return if self.0.iter().any(is_it) {
                Ok(Accepted { obligation: subject.obligation_of(exchange) })
            } else {
                Err(subject.failure(exchange, self.words()).into())
            };
        };
        let mut wanted = Wanted::new();
        for choice in &self.0 {
            let judge = if choice.is_error() { Choice::judge_error } else { Choice::judge_success };
            match judge(choice, subject, route, exchange) {
                Ok(accepted) => return Ok(accepted),
                Err(more) => wanted.extend(more),
            }
        }
        let Some((_, first)) = wanted.first() else {
            return Err(Stop::not_in_spec(format!("{} on {}", self.words(), route.signature())));
        };
        let words: Vec<&str> = wanted.iter().map(|(words, _)| words.as_str()).collect();
        let mut failure = subject.failure(exchange, words.join(" or "));
        failure.obligation = first.clone().or(failure.obligation);
        Err(failure.into())
    }

    pub fn words(&self) -> String {
        self.0.iter().map(Choice::to_string).collect::<Vec<_>>().join(" or ")
    }
}

impl Choice {
    fn is_error(&self) -> bool {
        *self.statuses.start() >= 400
    }

    fn is_class(&self) -> bool {
        self.statuses.start() != self.statuses.end()
    }

    fn judge_success(
        &self,
        subject: &Subject,
        route: &Route,
        exchange: &Exchange,
    ) -> std::result::Result<Accepted, Wanted> {
        let by_spec = Self { statuses: subject.success_statuses(route), code: None };
        // Where the spec fixes the status, it overrules the scenario.
        let meant = if by_spec.is_class() || *self.statuses.start() >= 300 { self } else { &by_spec };
        let (status, id) = (exchange.answer.status, subject.success_id(route, exchange.call.form()));
        if meant.statuses.contains(&status) {
            return Ok(Accepted { obligation: (status != NOT_MODIFIED).then_some(id) });
        }
        Err(vec![(meant.to_string(), Some(id))])
    }

    fn judge_error(
        &self,
        subject: &Subject,
        route: &Route,
        exchange: &Exchange,
    ) -> std::result::Result<Accepted, Wanted> {
        let status = *self.statuses.start();
        let rows = if self.is_class() { Vec::new() } else { subject.rows(route, status, self.code.as_deref()) };
        if let Some(row) = rows.iter().find(|row| is_row(exchange, row)) {
            let shows_row = exchange.call.form() == Form::Json || row.code.is_none();
            return Ok(Accepted { obligation: shows_row.then(|| subject.error_id(route, row)) });
        }
        let is_open = self.code.is_none() && (self.is_class() || !subject.service.conventions().lists_every_status);
        // Where the manual contradicts itself on a caller with no credential, a bare 401 takes any code.
        if (is_open || (status == 401 && self.code.is_none())) && self.statuses.contains(&exchange.answer.status) {
            return Ok(Accepted::default());
        }
        if is_open {
            let own_row = route.errors.iter().find(|row| row.status == status && !self.is_class());
            return Err(vec![(self.to_string(), own_row.map(|row| subject.error_id(route, row)))]);
        }
        Err(rows.iter().map(|row| (describe(row), Some(subject.error_id(route, row)))).collect())
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.statuses.start();
        if self.is_class() { write!(out, "{}xx", status / 100) } else { write!(out, "{status}") }?;
        self.code.iter().try_for_each(|code| write!(out, " {code}"))
    }
}
