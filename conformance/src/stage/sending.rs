//! Sends calls to the service, and audits and observes each answer.

use std::rc::Rc;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Method, RequestBuilder};

use super::Stage;
use crate::call::{Call, Exchange};
use crate::caller::THE_APP;
use crate::expect::Expected;
use crate::http::{self, Answer, NoAnswer};
use crate::outcome::{Result, Skip, Stop};
use crate::services::Lag;

/// A service may refuse a body this large by closing the connection before it has read it.
const LARGE_BODY_BYTES: usize = 1 << 20;
const LARGE_BODY_ATTEMPTS: usize = 3;
/// Covers the difference between the target's clock and ours.
const MEMBERSHIP_MARGIN: Duration = Duration::from_millis(300);

impl Stage {
    pub async fn send(&mut self, call: Call) -> Result<Rc<Exchange>> {
        Ok(self.send_all(vec![call], 1).await?.remove(0))
    }

    /// Sends a call that sets the stage, and so has to succeed.
    pub async fn must(&mut self, call: Call) -> Result<Rc<Exchange>> {
        let exchange = self.send(call).await?;
        self.require_success(&exchange)?;
        Ok(exchange)
    }

    /// Later steps build on the answer, so it also has to have the documented shape.
    pub fn require_success(&self, exchange: &Exchange) -> Result {
        Expected::success().judge(&self.subject, exchange).map_err(Stop::in_set_up)?;
        let is_open = self.subject.route_of(exchange).is_some_and(|route| !self.subject.answers_json(route));
        let usable = is_open || exchange.call.form() == crate::call::Form::Markdown || exchange.answer.json.is_some();
        if usable { Ok(()) } else { Err(self.fail(exchange, "a JSON body").in_set_up()) }
    }

    /// Sends the calls `width` at a time. All credentials are made first, so the calls really overlap.
    pub async fn send_all(&mut self, calls: Vec<Call>, width: usize) -> Result<Vec<Rc<Exchange>>> {
        let mut prepared = Vec::new();
        for call in calls {
            prepared.push(self.prepare(call).await?);
        }
        if !self.is_cleaning_up {
            let delay = self.membership_delay();
            self.session.pause(delay).await?;
        }
        self.session.throttle(prepared.len()).await;
        let answered: Vec<_> =
            stream::iter(prepared).map(|(exchange, request)| answer(exchange, request)).buffered(width).collect().await;
        let exchanges: Vec<Rc<Exchange>> = answered.iter().flatten().cloned().collect();
        let is_redirect = |exchange: &&Rc<Exchange>| {
            let status = exchange.answer.status;
            let is_expected = status == http::NOT_MODIFIED || self.subject.service.may_redirect(&exchange.call.route);
            exchange.signature.is_some() && (300..400).contains(&status) && !is_expected
        };
        if let Some(moved) = exchanges.iter().find(is_redirect).filter(|_| self.subject.service.has_conventions()) {
            let location = moved.answer.headers.get(LOCATION).and_then(|value| value.to_str().ok()).unwrap_or_default();
            return Err(Stop::trouble(format!(
                "the target redirects to `{}`; no credential follows a redirect, so name the final address\n  {}",
                http::excerpt(location),
                moved.request_line()
            )));
        }
        // Overlapping calls have no order, so each is held against what was known before them all.
        for exchange in &exchanges {
            let against_data = || self.knows_the_data.then(|| self.data.mismatch(exchange)).flatten();
            let mismatch = self.subject.mismatch(exchange).or_else(against_data);
            self.result.mismatches.extend(mismatch.map(|expected| self.subject.failure(exchange, expected)));
        }
        for exchange in exchanges.iter().filter(|exchange| exchange.signature.is_some() && exchange.answer.is_success())
        {
            if self.subject.service.lag(&exchange.call) == Lag::Causes {
                self.data_changed();
            }
            if let Some((name, place)) = self.data.observe(exchange) {
                self.place.extend(place.clone());
                self.places.insert(name, place);
            }
        }
        self.history.extend(exchanges);
        answered.into_iter().collect()
    }

    async fn prepare(&mut self, mut call: Call) -> Result<(Exchange, RequestBuilder)> {
        let subject = Rc::clone(&self.subject);
        let own_credential = match subject.service.own_callers() {
            Some(callers) => Some((callers.outfit)(self, &mut call).await?),
            None => None,
        };
        let (method, mut path, signature) = if call.route.starts_with('/') {
            (call.method.clone().unwrap_or_else(|| "POST".into()), self.render(&call.route).await?, None)
        } else {
            let route =
                subject.route(&call.route).ok_or_else(|| Stop::not_in_spec(format!("route `{}`", call.route)))?;
            call.route = subject.route_name(route).into();
            let mut path = call
                .alias
                .as_ref()
                .map_or_else(|| route.path.clone(), |(part, alias)| route.path.replacen(part, alias, 1));
            for name in route.parameters() {
                let value = self.parameter(&call, name).await?;
                path = path.replace(&format!("{{{name}}}"), &value);
                call.place.insert(name.into(), value);
            }
            let method = call.method.clone().unwrap_or_else(|| route.method.clone());
            let signature = (method == route.method).then(|| route.signature());
            (method, path, signature)
        };
        let verb =
            Method::from_bytes(method.as_bytes()).map_err(|_| Stop::trouble(format!("{method} is no HTTP method")))?;
        self.require_leave(&call, &method)?;
        if !call.query.is_empty() {
            path += &format!("?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(&call.query).finish());
        }
        let credential = match own_credential {
            Some(credential) => credential,
            None => self.credential(&call.caller).await?,
        };
        let url = format!("{}{path}", subject.address);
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
        let span = Instant::now()..Instant::now();
        Ok((Exchange { call, method, path, url, credential, signature, answer: Answer::default(), span }, request))
    }

    async fn parameter(&mut self, call: &Call, name: &str) -> Result<String> {
        match call.place.get(name).or(self.place.get(name)).or(self.session.target.probe.parameters.get(name)) {
            Some(value) => Ok(value.clone()),
            None if self.subject.service.app_parameter() == Some(name) => self.app(THE_APP).await,
            None => Err(Stop::trouble(format!("no step has given `{name}` a value for {}", call.route))),
        }
    }

    /// Some calls are not ours to make on somebody's real service.
    fn require_leave(&self, call: &Call, method: &str) -> Result {
        let (service, target) = (self.subject.service, &self.session.target);
        if !service.has_conventions() && !target.probe.allows(method) {
            return Err(Stop::Skipped(Skip::Unchecked(format!(
                "{method} is not safe, and [probe] allow_methods does not list it"
            ))));
        }
        if target.ready_made.is_some() && service.account_list_route() == Some(&call.route) {
            return Err(Stop::not_listed("fresh account"));
        }
        Ok(())
    }

    /// How long to wait before the next call. Only a patient run waits; any other notes its haste.
    fn membership_delay(&mut self) -> Duration {
        let bound = self.session.target.waits.membership() + MEMBERSHIP_MARGIN;
        let left = self.membership_changed.map_or(Duration::ZERO, |changed| bound.saturating_sub(changed.elapsed()));
        self.result.hurried |= !self.patient && !left.is_zero();
        if self.patient { left } else { Duration::ZERO }
    }
}

async fn answer(mut exchange: Exchange, request: RequestBuilder) -> Result<Rc<Exchange>> {
    let is_large = exchange.call.body.as_ref().is_some_and(|body| body.len() > LARGE_BODY_BYTES);
    let start = Instant::now();
    for _ in 0..LARGE_BODY_ATTEMPTS {
        let attempt = request
            .try_clone()
            .ok_or_else(|| Stop::trouble(format!("cannot build the request {}", exchange.request_line())))?;
        match http::send(attempt).await {
            Ok(answer) => {
                exchange.answer = answer.with_secrets(exchange.credential.secrets());
                break;
            }
            Err(NoAnswer::Broken(_)) if is_large => {}
            Err(cause) => {
                let address = exchange.url.strip_suffix(&exchange.path).unwrap_or(&exchange.url);
                let hint = if matches!(cause, NoAnswer::TimedOut) { ", by [waits] answer_ms" } else { "" };
                return Err(Stop::trouble(format!("{cause}{hint}\n  at {address}, {}", exchange.request_line())));
            }
        }
    }
    exchange.span = start..Instant::now();
    Ok(Rc::new(exchange))
}
