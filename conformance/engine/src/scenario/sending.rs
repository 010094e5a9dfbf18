//! Sends calls to the service, and audits and observes each answer.

use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bythebook_spec::{Form, Lag, Location, Route, SchemeKind, StatementKind};
use futures::{StreamExt, stream};
use regex::Regex;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Method, RequestBuilder};

use super::{Fixtures, ScenarioContext, Service, State};
use crate::contract::{Expected, Failure, Result, Stop};
use crate::wire::http::{self, Reading, TOO_MANY_REQUESTS};
use crate::wire::{Answer, Call, Credential, Exchange, NoAnswer, encode_segment, excerpt, secrets};

/// A service may refuse a body this large by closing the connection before it has read it.
const LARGE_BODY_BYTES: usize = 1 << 20;
const LARGE_BODY_ATTEMPTS: usize = 3;
const RATE_LIMIT_ATTEMPTS: usize = 5;
const RATE_LIMIT_PAUSES: std::ops::RangeInclusive<Duration> = Duration::from_millis(100)..=Duration::from_secs(65);
/// Covers the difference between the target's clock and ours.
const MEMBERSHIP_MARGIN: Duration = Duration::from_millis(300);
/// Set-up in bulk need not race, only finish soon.
const BULK_WIDTH: usize = 8;

impl<S: Service> ScenarioContext<S> {
    pub async fn send(&mut self, call: Call) -> Result<Rc<Exchange>> {
        let first = self.send_all(vec![call], 1).await?.remove(0);
        match self.state.second_call(&first) {
            Some(second) => Ok(self.send_all(vec![second], 1).await?.remove(0)),
            None => Ok(first),
        }
    }

    /// Sends a call that sets the scenario up, and so has to succeed.
    pub async fn must(&mut self, call: Call) -> Result<Rc<Exchange>> {
        let exchange = self.send(call).await?;
        self.require_success(&exchange)?;
        Ok(exchange)
    }

    pub async fn must_all(&mut self, calls: Vec<Call>) -> Result {
        self.exchanges.batch = self.send_all(calls, BULK_WIDTH).await?;
        self.exchanges.batch.iter().try_for_each(|exchange| self.require_success(exchange))
    }

    /// Later steps build on the answer, so it also has to have the documented shape.
    pub fn require_success(&self, exchange: &Exchange) -> Result {
        Expected::success().judge(&self.service, exchange).map_err(Stop::in_set_up)?;
        let needs_json = self.service.route_of(exchange).is_some_and(|route| self.service.answers_json(route));
        let usable = !needs_json || exchange.form == Form::Markdown || exchange.answer.json.is_some();
        if usable { Ok(()) } else { Err(self.fail(exchange, "a JSON body").in_set_up()) }
    }

    /// Sends the calls `width` at a time. All credentials are made first, so the calls really overlap.
    pub async fn send_all(&mut self, calls: Vec<Call>, width: usize) -> Result<Vec<Rc<Exchange>>> {
        let mut prepared = Vec::new();
        for call in calls {
            // A credential may itself take a call.
            prepared.push(Box::pin(self.prepare(call)).await?);
        }
        if !self.timing.is_cleaning_up {
            let delay = self.membership_delay();
            self.session.pause(delay).await?;
        }
        self.session.throttle(prepared.len()).await;
        let answers = stream::iter(prepared).map(|(exchange, request)| self.answer(exchange, request));
        let answered: Vec<_> = answers.buffered(width).collect().await;
        let exchanges: Vec<Rc<Exchange>> = answered.iter().flatten().cloned().collect();
        exchanges.iter().try_for_each(|exchange| self.refuse_redirect(exchange))?;
        // Overlapping calls have no order, so each is held against what was known before them all.
        for exchange in &exchanges {
            let mut faults = self.service.audit(exchange);
            if faults.is_empty() && self.knows_the_state {
                faults.extend(self.state.mismatch(exchange));
            }
            faults.into_iter().for_each(|fault| self.evidence.add_mismatch(exchange, fault));
        }
        exchanges.iter().for_each(|exchange| self.observe(exchange));
        self.exchanges.history.extend(exchanges);
        answered.into_iter().collect()
    }

    fn observe(&mut self, exchange: &Rc<Exchange>) {
        if exchange.signature.is_some() && exchange.answer.is_success() {
            if self.service.lag(&exchange.call) == Lag::Causes {
                self.timing.data_changed();
            }
            if let Some((name, params)) = self.state.observe(exchange) {
                self.variables.params.extend(params.clone());
                self.variables.named_params.insert(name, params);
            }
        }
        S::Fixtures::observe(self, exchange);
    }

    fn refuse_redirect(&self, exchange: &Exchange) -> Result {
        let answer = &exchange.answer;
        let is_redirect =
            exchange.signature.is_some() && (300..400).contains(&answer.status) && answer.status != http::NOT_MODIFIED;
        if !is_redirect
            || self.service.profile.redirects.as_ref().is_none_or(|routes| routes.contains(&exchange.call.route))
        {
            return Ok(());
        }
        Err(Stop::harness(format!(
            "the target redirects to `{}`; no credential follows a redirect, so name the final address\n  {}",
            excerpt(answer.header("location").unwrap_or_default()),
            exchange.request_line()
        )))
    }

    async fn prepare(&mut self, mut call: Call) -> Result<(Exchange, RequestBuilder)> {
        let service = Rc::clone(&self.service);
        let route = (!call.route.starts_with('/')).then(|| service.require_route(&call.route)).transpose()?;
        let method = call.method.clone().or(route.map(|route| route.method.clone())).unwrap_or("POST".into());
        let verb =
            Method::from_bytes(method.as_bytes()).map_err(|_| Stop::script(format!("{method} is no HTTP method")))?;
        if let Some(route) = route {
            call.route = service.route_name(route).into();
            self.fill_in_parameters(&mut call, route).await?;
        }
        S::Fixtures::require_permission(self, &call, &method)?;
        let credential = S::Fixtures::authenticate(self, &mut call).await?;
        let credential = self.with_login(credential, &call);
        let path = path_of(&call, route);
        self.hide_key_in_query(&path);
        let url = format!("{}{path}", service.address);
        let mut request = self.session.client.request(verb, &url).headers(credential.headers.clone());
        for (name, value) in [(ACCEPT, &call.accept), (CONTENT_TYPE, &call.content_type)] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        for (name, value) in call.sent_headers() {
            request = request.header(name, value);
        }
        if let Some(body) = &call.body {
            request = request.body(body.clone());
        }
        let signature = route.filter(|route| route.method == method).map(Route::signature);
        let is_markdown = service.profile.forms.contains(&Form::Markdown) && !call.asks_for_json();
        let form = if is_markdown { Form::Markdown } else { Form::Json };
        let span = Instant::now()..Instant::now();
        Ok((
            Exchange { call, method, path, url, credential, signature, form, answer: Answer::default(), span },
            request,
        ))
    }

    async fn fill_in_parameters(&mut self, call: &mut Call, route: &Route) -> Result {
        for name in parameters(&route.path) {
            let value = match call.params.get(name).or(self.variables.params.get(name)) {
                Some(value) => Some(value.clone()),
                None => S::Fixtures::parameter(self, call, name).await?,
            };
            let value =
                value.ok_or_else(|| Stop::script(format!("no step has given `{name}` a value for {}", call.route)))?;
            call.params.insert(name.into(), value);
        }
        Ok(())
    }

    /// A README may ask for the credential as a query parameter, which then comes from a scenario or a correction.
    fn hide_key_in_query(&self, path: &str) {
        let schemes = &self.service.spec().schemes;
        for (name, value) in form_urlencoded::parse(path.split_once('?').unwrap_or_default().1.as_bytes()) {
            if schemes.iter().any(|scheme| scheme.location == Location::Query && scheme.name == name) {
                secrets::hide(&value);
            }
        }
    }

    /// A login in the address is for a gateway, and goes with every call, unless it is the service's own scheme.
    fn with_login(&self, credential: Rc<Credential>, call: &Call) -> Rc<Credential> {
        let is_own_scheme = self.service.spec().schemes.iter().any(|scheme| scheme.kind == SchemeKind::Basic);
        let is_left_out = (is_own_scheme && !call.caller.has_credential) || call.header("Authorization").is_some();
        match self.session.target.login(&self.service.address) {
            Some(login) if !is_left_out => Rc::new(login.clone().joined(&credential)),
            _ => credential,
        }
    }

    /// How long to wait before the next call. An attempt that is not patient only notes that it came too soon.
    fn membership_delay(&mut self) -> Duration {
        let bound = self.session.target.waits.membership() + MEMBERSHIP_MARGIN;
        let left =
            self.timing.membership_changed.map_or(Duration::ZERO, |changed| bound.saturating_sub(changed.elapsed()));
        if !left.is_zero() {
            self.retry_if_it_fails();
        }
        if self.attempt.is_patient { left } else { Duration::ZERO }
    }

    async fn answer(&self, mut exchange: Exchange, request: RequestBuilder) -> Result<Rc<Exchange>> {
        let is_large = exchange.call.body.as_ref().is_some_and(|body| body.len() > LARGE_BODY_BYTES);
        let waits_out_limits = self.session.target.control.is_none() && !self.attempt.is_about_rate_limits;
        let (start, mut breaks, mut refusals) = (Instant::now(), 0, 0);
        while breaks < LARGE_BODY_ATTEMPTS {
            let attempt = request
                .try_clone()
                .ok_or_else(|| Stop::script(format!("cannot build the request {}", exchange.request_line())))?;
            let answer = match http::send_reading(attempt, self.reading(&exchange)).await {
                Ok(answer) => answer,
                Err(NoAnswer::Broken(_)) if is_large => {
                    breaks += 1;
                    continue;
                }
                Err(cause) => return Err(self.no_answer(&exchange, &cause)),
            };
            refusals += 1;
            let pause = answer.retry_after().unwrap_or(Duration::from_secs(1)).max(*RATE_LIMIT_PAUSES.start());
            if answer.status != TOO_MANY_REQUESTS
                || !waits_out_limits
                || refusals == RATE_LIMIT_ATTEMPTS
                || pause > *RATE_LIMIT_PAUSES.end()
            {
                exchange.answer = answer;
                break;
            }
            if self.timing.is_cleaning_up { tokio::time::sleep(pause).await } else { self.session.pause(pause).await? }
        }
        exchange.span = start..Instant::now();
        Ok(Rc::new(exchange))
    }

    fn reading(&self, exchange: &Exchange) -> Reading {
        let statements = self.service.route_of(exchange).into_iter().flat_map(|route| &route.statements);
        match statements.into_iter().any(|said| said.kind == StatementKind::Stream) {
            _ if self.service.profile.no_answer_ends_run => Reading::Whole,
            true => Reading::FirstItem,
            false => Reading::WholeOrStream,
        }
    }

    fn no_answer(&self, exchange: &Exchange, cause: &NoAnswer) -> Stop {
        let hint = if matches!(cause, NoAnswer::TimedOut) { ", by [waits] answer_ms" } else { "" };
        if self.service.profile.no_answer_ends_run || matches!(cause, NoAnswer::Unreachable(_)) {
            return Stop::harness(format!("{cause}{hint}\n  at {}, {}", self.service.address, exchange.request_line()));
        }
        Failure { got: format!("{cause}{hint}"), ..self.service.failure(exchange, "an answer") }.into()
    }
}

/// The names in a path's braces, also where one shares its segment, as in `/{name}.json`.
pub fn parameters(path: &str) -> impl Iterator<Item = &str> {
    static PARAMETER: LazyLock<Regex> = crate::pattern!(r"\{[^{}/]+\}");
    PARAMETER.find_iter(path).map(|found| &found.as_str()[1..found.len() - 1])
}

fn path_of(call: &Call, route: Option<&Route>) -> String {
    let mut path = route.map_or(call.route.clone(), |route| route.path.clone());
    if let Some((part, alias)) = &call.alias {
        path = path.replacen(part, alias, 1);
    }
    for name in route.into_iter().flat_map(|route| parameters(&route.path)) {
        path = path.replace(&format!("{{{name}}}"), &encode_segment(call.parameter(name)));
    }
    if !call.query.is_empty() {
        path.push(if path.contains('?') { '&' } else { '?' });
        path += &form_urlencoded::Serializer::new(String::new()).extend_pairs(&call.query).finish();
    }
    path
}
