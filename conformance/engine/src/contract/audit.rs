//! Holds every answer against the spec, whatever the scenario expected of it.

use bythebook_spec::{ErrorRow, Form, Route, UnlistedStatuses, slug};

use super::{Failure, ObligationId, ServiceUnderTest};
use crate::wire::Exchange;
use crate::wire::http::NOT_MODIFIED;
use crate::wire::secrets::redact;

/// Enough to tell one fault of an answer from another.
const DETAIL_CHARACTERS: usize = 80;

/// One way in which an answer breaks the spec.
#[derive(Clone, Debug)]
pub struct Fault {
    /// What is wrong, in words that are the same in every run.
    pub detail: String,
    pub expected: String,
    /// The part of the answer that differs. Without it, a report shows the answer.
    pub got: Option<String>,
    pub line: Option<usize>,
    /// Where that is not the answer's own.
    pub obligation: Option<ObligationId>,
    pub is_about_the_status: bool,
}

impl Fault {
    pub fn new(detail: &str, expected: String) -> Self {
        // A code or a key of the answer may echo a credential, which a slug would disguise but not hide.
        let detail = slug(&redact(detail)).chars().take(DETAIL_CHARACTERS).collect();
        Self { detail, expected, got: None, line: None, obligation: None, is_about_the_status: false }
    }

    /// For a fault whose words name no id or value of one run. Numbers are left out, since they may be indexes.
    pub fn worded(expected: String) -> Self {
        Self::new(&redact(&expected).replace(|character: char| character.is_ascii_digit(), ""), expected)
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line).filter(|&line| line > 0), ..self }
    }

    pub fn got(self, got: String) -> Self {
        Self { got: Some(got), ..self }
    }
}

impl ServiceUnderTest {
    pub fn route_of(&self, exchange: &Exchange) -> Option<&Route> {
        self.route(exchange.signature.as_deref()?)
    }

    /// The obligation that an answer falls under: its row, else a row of its status, else the success.
    pub fn obligation_of(&self, exchange: &Exchange) -> Option<ObligationId> {
        let Some(route) = self.route_of(exchange) else {
            let mut sides = self.spec().side_routes.iter();
            let side = sides.find(|side| side.method == exchange.method && side.path == exchange.path)?;
            return Some(self.side_id(&side.method, &side.path));
        };
        let same_status = self.errors(route).find(|row| row.status == exchange.answer.status);
        Some(match self.row_of(route, exchange).or(same_status) {
            Some(row) => self.error_id(route, row),
            None => self.success_id(route, exchange.form),
        })
    }

    /// A failure about one answer.
    pub fn failure(&self, exchange: &Exchange, expected: impl Into<String>) -> Failure {
        Failure {
            obligation: self.obligation_of(exchange),
            request: exchange.request_line(),
            expected: expected.into(),
            got: exchange.answer.summary(),
            curl: exchange.curl(),
            sent_at: Some(exchange.span.start),
            ..Failure::default()
        }
    }

    pub fn mismatch(&self, exchange: &Exchange, fault: Fault) -> Failure {
        let failure = self.failure(exchange, fault.expected);
        Failure {
            obligation: fault.obligation.or(failure.obligation.clone()),
            detail: Some(fault.detail),
            line: fault.line,
            is_about_the_status: fault.is_about_the_status,
            got: fault.got.unwrap_or(failure.got.clone()),
            ..failure
        }
    }

    /// What the spec expects and this answer lacks.
    pub fn audit(&self, exchange: &Exchange) -> Vec<Fault> {
        let Some(route) = self.route_of(exchange) else { return Vec::new() };
        let (answer, row) = (&exchange.answer, self.row_of(route, exchange));
        // A gateway in front of the service may refuse a bad credential in words of its own.
        let is_from_a_gateway = answer.status == 401 && !exchange.call.caller.has_credential && row.is_none();
        match row {
            _ if answer.was_cut_off() || is_from_a_gateway => Vec::new(),
            _ if self.is_documented_success(route, answer.status) => self.success_faults(route, exchange),
            Some(row) => self.error_faults(row, exchange),
            None => Vec::from_iter(self.unlisted_fault(route, exchange)),
        }
    }

    /// Where a manual leaves answers open, only those with a schema are known to have a body.
    pub fn answers_json(&self, route: &Route) -> bool {
        self.lists_every_status() || self.contract.has_schema(route)
    }

    /// A Markdown error shows no code, so there the status decides.
    pub fn is_row(&self, exchange: &Exchange, row: &ErrorRow) -> bool {
        let answer = &exchange.answer;
        let shows_code = exchange.method != "HEAD" && (exchange.form == Form::Json || self.code_of(answer).is_some());
        answer.status == row.status && row.code.as_deref().is_none_or(|code| !shows_code || self.has_code(answer, code))
    }

    /// Whether an answer will do for a row, given the parts of it that the profile calls choices.
    pub(super) fn stands_for_row(&self, route: &Route, exchange: &Exchange, row: &ErrorRow) -> bool {
        let answered = Some(exchange.answer.status).filter(|status| (400..500).contains(status));
        let mut required = row.clone();
        required.status = self.required_status(route, row).or(answered).unwrap_or(row.status);
        required.code = self.required_code(route, row).map(str::to_owned);
        self.is_row(exchange, &required)
    }

    /// What [`Self::stands_for_row`] takes, such as `409 exists` or `4xx`.
    pub(super) fn describe_required(&self, route: &Route, row: &ErrorRow) -> String {
        let status = self.required_status(route, row).map_or("4xx".into(), |status| status.to_string());
        format!("{status} {}", self.required_code(route, row).unwrap_or_default()).trim_end().to_owned()
    }

    pub fn row_of<'a>(&'a self, route: &'a Route, exchange: &Exchange) -> Option<&'a ErrorRow> {
        self.errors(route).find(|row| self.is_row(exchange, row))
    }

    fn error_faults(&self, row: &ErrorRow, exchange: &Exchange) -> Vec<Fault> {
        let answer = &exchange.answer;
        let Some(code) = row.code.as_deref().filter(|_| exchange.method != "HEAD") else { return Vec::new() };
        if exchange.form == Form::Json || (answer.json.is_some() && self.profile.json_errors.contains(&row.status)) {
            return match self.contract.error_fault(code, answer.value()) {
                Some(fault) => vec![Fault::worded(format!("the error envelope of `{code}`, but {fault}"))],
                None => self.envelope_faults(exchange),
            };
        }
        let heading = self
            .profile
            .markdown_error_heading
            .iter()
            .map(|heading| heading.replace("{status}", &row.status.to_string()));
        let missing = heading.filter(|heading| answer.is_json() || !answer.text().contains(heading));
        missing.map(|heading| Fault::worded(format!("a Markdown page headed \"{heading}\""))).collect()
    }

    /// For an answer that is neither the route's success nor one of its errors.
    fn unlisted_fault(&self, route: &Route, exchange: &Exchange) -> Option<Fault> {
        let answer = &exchange.answer;
        let fault = |expected: String| {
            let code = self.code_of(answer).unwrap_or_default();
            Fault { is_about_the_status: true, ..Fault::new(&format!("status {} {code}", answer.status), expected) }
        };
        if self.lists_every_status() && !self.errors(route).any(|row| self.stands_for_row(route, exchange, row)) {
            let rows: Vec<_> = self.rows(route, answer.status, None).iter().map(|row| describe(row)).collect();
            let listed = if rows.is_empty() {
                "a status that the manual lists for this route".into()
            } else {
                rows.join(" or ")
            };
            return Some(fault(listed));
        }
        match answer.status {
            200..300 if self.is_status_in_doubt(route, answer.status) => None,
            200..300 => {
                let line = route.response.status_source.as_ref().map_or(0, |source| source.line);
                Some(fault(format!("the success status {}", route.success_status())).at_line(line))
            }
            NOT_MODIFIED
                if ["If-None-Match", "If-Modified-Since"].iter().all(|name| exchange.call.header(name).is_none()) =>
            {
                Some(fault("no 304 without If-None-Match".into()))
            }
            _ if self.profile.unlisted_statuses == UnlistedStatuses::Any => None,
            500.. => Some(fault("no server error".into())),
            _ => {
                let code = self.code_of(answer)?;
                let row = self.errors(route).find(|row| self.required_code(route, row) == Some(&code))?;
                (!self.stands_for_row(route, exchange, row)).then(|| fault(self.describe_required(route, row)))
            }
        }
    }

    /// Whether the line that the route's status was read from may be about another route, or allow this one too.
    fn is_status_in_doubt(&self, route: &Route, answered: u16) -> bool {
        let line = self.line(route.response.status_source.as_ref().map_or(0, |source| source.line));
        let has = |wanted: &str| line.split(|character: char| !character.is_alphanumeric()).any(|word| word == wanted);
        let names_another_method =
            !has(&route.method) && ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().any(has);
        let offers_both = answered + route.success_status() == 200 + 201 && has(&answered.to_string()) && has("or");
        // A PUT that is shown to create says nothing of its status when it replaces.
        let may_replace = route.method == "PUT"
            && route.response.status == Some(201)
            && route.response.other_statuses.is_empty()
            && [200, 204].contains(&answered);
        let shows_a_body =
            route.response.status == Some(204) && route.response.shape.is_some() && route.method != "DELETE";
        !self.profile.only_overlay_schemas && (names_another_method || offers_both || shows_a_body || may_replace)
    }

    fn success_faults(&self, route: &Route, exchange: &Exchange) -> Vec<Fault> {
        let answer = &exchange.answer;
        if exchange.form == Form::Markdown {
            let is_no_page = answer.body.is_empty() || answer.is_json();
            return Vec::from_iter(is_no_page.then(|| Fault::worded("a Markdown page".into())));
        }
        let by_overlay = match &answer.json {
            _ if !self.answers_json(route) || exchange.method == "HEAD" => None,
            Some(body) => {
                self.contract.answer_fault(route, body).map(|fault| format!("the route's answer schema, but {fault}"))
            }
            None => (!answer.is_json() && exchange.call.asks_for_json()).then(|| "a JSON body".into()),
        };
        by_overlay.map(Fault::worded).into_iter().chain(self.readme_faults(route, exchange)).collect()
    }
}

pub fn describe(row: &ErrorRow) -> String {
    format!("{} {}", row.status, row.code.as_deref().unwrap_or_default()).trim_end().to_owned()
}
