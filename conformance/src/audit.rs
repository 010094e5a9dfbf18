//! Holds every answer against the spec, whatever the scenario expected of it.

use std::ops::RangeInclusive;

use bythebook_spec::{ErrorRow, Route};

use crate::call::{Exchange, Form};
use crate::http::NOT_MODIFIED;
use crate::outcome::Failure;
use crate::subject::Subject;

impl Subject {
    pub fn route_of(&self, exchange: &Exchange) -> Option<&Route> {
        self.spec().route(exchange.signature.as_deref()?)
    }

    /// The obligation that an answer falls under: its row, else a row of its status, else the success.
    pub fn obligation_of(&self, exchange: &Exchange) -> Option<String> {
        let Some(route) = self.route_of(exchange) else {
            let mut sides = self.spec().side_routes.iter();
            let side = sides.find(|side| side.method == exchange.method && side.path == exchange.path)?;
            return Some(self.side_id(&side.method, &side.path));
        };
        if !self.service.has_conventions() {
            return Some(
                self.row_of(route, exchange).map_or_else(|| self.served_id(route), |row| self.error_id(route, row)),
            );
        }
        let same_status = self.errors(route).find(|row| row.status == exchange.answer.status);
        Some(match self.row_of(route, exchange).or(same_status) {
            Some(row) => self.error_id(route, row),
            None => self.success_id(route, exchange.call.form()),
        })
    }

    /// A failure about one answer.
    pub fn failure(&self, exchange: &Exchange, expected: impl Into<String>) -> Failure {
        Failure {
            obligation: self.obligation_of(exchange),
            request: exchange.request_line(),
            expected: exchange.answer.redact(&expected.into()),
            got: exchange.answer.summary(),
            curl: exchange.curl(),
            ..Failure::default()
        }
    }

    /// What the spec expects and this answer lacks.
    pub fn mismatch(&self, exchange: &Exchange) -> Option<String> {
        let route = self.route_of(exchange).filter(|_| self.service.has_conventions())?;
        let answer = &exchange.answer;
        // A gateway in front of the service may refuse a bad credential in words of its own.
        if answer.was_cut_off()
            || (answer.status == 401
                && !exchange.call.caller.has_credential()
                && self.row_of(route, exchange).is_none())
        {
            return None;
        }
        if self.success_statuses(route).contains(&answer.status) {
            return self.success_mismatch(route, exchange);
        }
        let Some(row) = self.row_of(route, exchange) else {
            if !self.service.conventions().lists_every_status {
                return self.unlisted_mismatch(route, exchange);
            }
            let same_status: Vec<_> = self.rows(route, answer.status, None).iter().map(|row| describe(row)).collect();
            return Some(if same_status.is_empty() {
                "a status that the manual lists for this route".into()
            } else {
                same_status.join(" or ")
            });
        };
        let code = row.code.as_deref()?;
        if exchange.call.form() == Form::Json || (answer.json.is_some() && self.service.may_always_be_json(row.status))
        {
            return self
                .contract
                .error_fault(code, answer.value())
                .map(|fault| format!("the error envelope of `{code}`, but {fault}"));
        }
        let heading = self.service.conventions().markdown_error_heading?(row.status);
        (answer.is_json() || !answer.text().contains(&heading)).then(|| format!("a Markdown page headed \"{heading}\""))
    }

    /// The stated one, and otherwise what the service's conventions allow.
    pub fn success_statuses(&self, route: &Route) -> RangeInclusive<u16> {
        let is_open = route.response.status.is_none() && !self.service.conventions().lists_every_status;
        if is_open { 200..=299 } else { route.success_status()..=route.success_status() }
    }

    /// Where a manual leaves answers open, only those with a schema are known to have a body.
    pub fn answers_json(&self, route: &Route) -> bool {
        self.service.conventions().lists_every_status || self.contract.has_schema(route)
    }

    /// For an answer that is neither the route's success nor one of its errors.
    fn unlisted_mismatch(&self, route: &Route, exchange: &Exchange) -> Option<String> {
        let answer = &exchange.answer;
        match answer.status {
            200..300 => Some(format!("the success status {}", route.success_status())),
            NOT_MODIFIED if exchange.call.header("If-None-Match").is_none() => {
                Some("no 304 without If-None-Match".into())
            }
            500.. => Some("no server error".into()),
            _ => {
                self.errors(route).find(|row| row.code.is_some() && row.code.as_deref() == answer.code()).map(describe)
            }
        }
    }

    fn success_mismatch(&self, route: &Route, exchange: &Exchange) -> Option<String> {
        let answer = &exchange.answer;
        match exchange.call.form() {
            Form::Json if !self.answers_json(route) => None,
            Form::Json if !answer.is_json() => Some("a JSON body".into()),
            Form::Json => self
                .contract
                .answer_fault(route, answer.json.as_ref()?)
                .map(|fault| format!("the route's answer schema, but {fault}")),
            Form::Markdown => (answer.body.is_empty() || answer.is_json()).then(|| "a Markdown page".into()),
        }
    }

    fn row_of<'a>(&'a self, route: &'a Route, exchange: &Exchange) -> Option<&'a ErrorRow> {
        self.errors(route).find(|row| is_row(exchange, row))
    }
}

/// A Markdown error shows no code, so there the status decides.
pub fn is_row(exchange: &Exchange, row: &ErrorRow) -> bool {
    let shows_code = exchange.call.form() == Form::Json || exchange.answer.code().is_some();
    exchange.answer.status == row.status
        && (row.code.is_none() || !shows_code || exchange.answer.code() == row.code.as_deref())
}

pub fn describe(row: &ErrorRow) -> String {
    format!("{} {}", row.status, row.code.as_deref().unwrap_or_default()).trim_end().to_owned()
}
