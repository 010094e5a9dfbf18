//! The client of the control API. Whatever goes wrong here is trouble, never a failure.

use std::collections::BTreeSet;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method};
use serde_json::Value;

use crate::outcome::{Result, Skip, Stop};
use crate::{Error, Target, http};

pub struct Control {
    client: Client,
    url: String,
    token: String,
    capabilities: BTreeSet<String>,
}

impl Control {
    pub async fn connect(client: Client, target: &Target) -> std::result::Result<Self, Error> {
        let mut control = Self {
            client,
            url: target.control.url.clone(),
            token: target.control.token()?,
            capabilities: BTreeSet::new(),
        };
        let answer = control.send(Method::GET, "capabilities", None).await.map_err(Error)?;
        control.capabilities = serde_json::from_value(answer["capabilities"].clone())
            .map_err(|_| Error("the control API's GET /v1/capabilities gave no list of names".into()))?;
        Ok(control)
    }

    pub fn has(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }

    /// The client, or a skip where the target lacks the capability.
    pub fn with(&self, capability: &str) -> Result<&Self> {
        if self.has(capability) { Ok(self) } else { Err(Stop::Skipped(Skip::Capability(capability.into()))) }
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.send(Method::POST, path, Some(body)).await.map_err(Stop::Trouble)
    }

    /// Posts, and checks that the answer has each of these fields as text.
    pub async fn create(&self, path: &str, body: Value, fields: &[&str]) -> Result<Vec<String>> {
        let answer = self.post(path, body).await?;
        fields
            .iter()
            .map(|field| answer[field].as_str().map(str::to_owned).ok_or_else(|| lacking(path, field)))
            .collect()
    }

    /// One field of an answer, which must be of the right kind.
    pub async fn read(
        &self,
        path: &str,
        body: Option<Value>,
        field: &str,
        is_right: fn(&Value) -> bool,
    ) -> Result<Value> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let answer = self.send(method, path, body).await.map_err(Stop::Trouble)?;
        answer.get(field).filter(|value| is_right(value)).cloned().ok_or_else(|| lacking(path, field))
    }

    pub async fn credential(&self, request: Value) -> Result<HeaderMap> {
        let headers = self.read("credentials", Some(request), "headers", Value::is_object).await?;
        let header = |(name, value): (&String, &Value)| {
            let mut value = HeaderValue::from_str(value.as_str()?).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::try_from(name).ok()?, value))
        };
        let pairs = headers.as_object().into_iter().flatten();
        pairs.map(header).collect::<Option<_>>().ok_or_else(|| lacking("credentials", "headers"))
    }

    async fn send(&self, method: Method, path: &str, body: Option<Value>) -> std::result::Result<Value, String> {
        let call = format!("the control API's {method} {}/v1/{path}", self.url);
        let mut request = self.client.request(method, format!("{}/v1/{path}", self.url)).bearer_auth(&self.token);
        if let Some(body) = &body {
            request = request.json(body);
        }
        let answer = http::send(request).await.map_err(|cause| format!("{call}: {cause}"))?;
        match answer.json {
            Some(json @ Value::Object(_)) if answer.status == 200 => Ok(json),
            _ if answer.status == 200 => Err(format!("{call} answered 200 with no JSON object")),
            _ => Err(format!("{call} answered {}", answer.summary().replace(&self.token, "…"))),
        }
    }
}

fn lacking(path: &str, field: &str) -> Stop {
    Stop::trouble(format!("the control API's answer to /v1/{path} has no usable `{field}`"))
}
