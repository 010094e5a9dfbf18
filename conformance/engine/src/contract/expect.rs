//! An expected answer, such as `409 key_exists`, `200 or 400` or `4xx`, read through the spec.

use std::fmt;
use std::ops::RangeInclusive;

use bythebook_spec::{Form, Route};

use super::{ObligationId, Result, ServiceUnderTest, Stop};
use crate::wire::Exchange;
use crate::wire::http::NOT_MODIFIED;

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
    pub obligation: Option<ObligationId>,
}

/// What a choice would have accepted, in words, and under which obligation.
type Wanted = Vec<(String, Option<ObligationId>)>;

impl Expected {
    pub fn parse(text: &str) -> Result<Self> {
        let choice = |text: &str| {
            let (status, code) =
                text.split_once(' ').map_or((text, None), |(status, code)| (status, Some(code.to_owned())));
            let bound = |digits| {
                let number = status.replace("xx", digits).parse::<u16>();
                number.map_err(|_| Stop::script(format!("`{text}` does not start with a status")))
            };
            let choice = Choice { statuses: bound("00")?..=bound("99")?, code };
            if choice.code.is_some() && !choice.is_error() {
                return Err(Stop::script(format!("`{text}` has words after its status, and only an error has a code")));
            }
            Ok(choice)
        };
        text.split(" or ").map(choice).collect::<Result<_>>().map(Self)
    }

    pub fn status(status: u16) -> Self {
        Self(vec![Choice { statuses: status..=status, code: None }])
    }

    pub fn success() -> Self {
        Self(vec![Choice { statuses: 200..=299, code: None }])
    }

    pub fn judge(&self, service: &ServiceUnderTest, exchange: &Exchange) -> Result<Accepted> {
        if exchange.answer.was_cut_off() && self.0.iter().any(Choice::is_error) {
            return Ok(Accepted::default());
        }
        let Some(route) = service.route_of(exchange) else {
            return self
                .judge_as_written(service, exchange)
                .map(|()| Accepted { obligation: service.obligation_of(exchange) });
        };
        let mut wanted = Wanted::new();
        for choice in &self.0 {
            let judge = if choice.is_error() { Choice::judge_error } else { Choice::judge_success };
            match judge(choice, service, route, exchange) {
                Ok(accepted) => return Ok(accepted),
                Err(more) => wanted.extend(more),
            }
        }
        let Some((_, first)) = wanted.first() else {
            if self.0.iter().any(|choice| choice.was_in_the_spec(service, route)) {
                return Err(Stop::not_in_spec(format!("{} on {}", self.words(), route.signature())));
            }
            return self.judge_as_written(service, exchange).map(|()| Accepted::default());
        };
        let words: Vec<&str> = wanted.iter().map(|(words, _)| words.as_str()).collect();
        let mut failure = service.failure(exchange, words.join(" or "));
        failure.obligation = first.clone().or(failure.obligation);
        Err(failure.into())
    }

    pub fn words(&self) -> String {
        self.0.iter().map(Choice::to_string).collect::<Vec<_>>().join(" or ")
    }

    fn judge_as_written(&self, service: &ServiceUnderTest, exchange: &Exchange) -> Result {
        let is_one = self.0.iter().any(|choice| choice.is_as_written(service, exchange));
        if is_one { Ok(()) } else { Err(service.failure(exchange, self.words()).into()) }
    }
}

impl Choice {
    fn is_error(&self) -> bool {
        *self.statuses.start() >= 400
    }

    fn is_class(&self) -> bool {
        self.statuses.start() != self.statuses.end()
    }

    fn is_as_written(&self, service: &ServiceUnderTest, exchange: &Exchange) -> bool {
        let answer = &exchange.answer;
        self.statuses.contains(&answer.status) && self.code.as_ref().is_none_or(|code| service.has_code(answer, code))
    }

    fn was_in_the_spec(&self, service: &ServiceUnderTest, route: &Route) -> bool {
        service.had_row(route, *self.statuses.start(), self.code.as_deref())
    }

    fn judge_success(
        &self,
        service: &ServiceUnderTest,
        route: &Route,
        exchange: &Exchange,
    ) -> std::result::Result<Accepted, Wanted> {
        let (status, id) = (exchange.answer.status, service.success_id(route, exchange.form));
        // `2xx` means the stated status. So does the status that the README stated before it changed.
        let before = service.baseline_route(route).and_then(|known| service.success_status(known));
        let is_changed =
            before != service.success_status(route) && before.is_none_or(|old| self.statuses.contains(&old));
        let follows_the_spec = *self.statuses.start() < 300 && (self.is_class() || is_changed);
        let is_documented = service.is_documented_success(route, status);
        match service.success_status(route).filter(|_| follows_the_spec) {
            Some(stated) if !is_documented => Err(vec![(stated.to_string(), Some(id))]),
            None if !self.statuses.contains(&status) => Err(vec![(self.to_string(), Some(id))]),
            _ => Ok(Accepted { obligation: (status != NOT_MODIFIED).then_some(id) }),
        }
    }

    fn judge_error(
        &self,
        service: &ServiceUnderTest,
        route: &Route,
        exchange: &Exchange,
    ) -> std::result::Result<Accepted, Wanted> {
        let status = *self.statuses.start();
        let rows = if self.is_class() { Vec::new() } else { service.rows(route, status, self.code.as_deref()) };
        if let Some(row) = rows.iter().find(|row| service.stands_for_row(route, exchange, row)) {
            let shows_row = exchange.form == Form::Json || row.code.is_none();
            return Ok(Accepted { obligation: shows_row.then(|| service.error_id(route, row)) });
        }
        let is_unlisted = rows.is_empty() && !self.was_in_the_spec(service, route);
        let is_open = self.is_class() || (!service.lists_every_status() && (self.code.is_none() || is_unlisted));
        // Where the manual contradicts itself on a caller with no credential, a bare 401 takes any code.
        if (is_open || (status == 401 && self.code.is_none())) && self.is_as_written(service, exchange) {
            let row = service.row_of(route, exchange).filter(|row| !self.is_class() && row.code.is_none());
            return Ok(Accepted { obligation: row.map(|row| service.error_id(route, row)) });
        }
        if is_open {
            let own_row = route.errors.iter().find(|row| row.status == status && !self.is_class());
            return Err(vec![(self.to_string(), own_row.map(|row| service.error_id(route, row)))]);
        }
        Err(rows
            .iter()
            .map(|row| (service.describe_required(route, row), Some(service.error_id(route, row))))
            .collect())
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.statuses.start();
        if self.is_class() { write!(out, "{}xx", status / 100) } else { write!(out, "{status}") }?;
        self.code.iter().try_for_each(|code| write!(out, " {code}"))
    }
}
