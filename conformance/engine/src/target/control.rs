//! The client of the control API. Whatever goes wrong here is a fault of the harness, never of the service.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use reqwest::{Client, Method};
use serde_json::Value;

use super::Target;
use crate::contract::{Result, Skip, Stop};
use crate::error::Error;
use crate::wire::{Answer, Credential, http, json, quoted};

pub struct Control {
    client: Client,
    /// Empty for a target with no control API, which has no capability either.
    url: String,
    token: String,
    token_variable: String,
    capabilities: BTreeSet<String>,
    /// The ids and handles that it has made, which a header may carry without being a secret.
    names: RefCell<HashSet<String>>,
}

impl Control {
    pub async fn connect(client: Client, target: &Target) -> std::result::Result<Self, Error> {
        let mut control = Self {
            client,
            url: String::new(),
            token: String::new(),
            token_variable: String::new(),
            capabilities: BTreeSet::new(),
            names: RefCell::default(),
        };
        let Some(entry) = &target.control else { return Ok(control) };
        (control.url, control.token) = (entry.url.clone(), entry.token()?);
        control.token_variable = entry.token_env.clone().unwrap_or_else(|| "CONTROL_TOKEN".into());
        let answer = control.send(Method::GET, "capabilities", None).await.map_err(Error::Target)?;
        control.capabilities = serde_json::from_value(answer["capabilities"].clone())
            .map_err(|_| Error::Target("the control API's GET /v1/capabilities gave no list of names".into()))?;
        Ok(control)
    }

    pub fn capabilities(&self) -> &BTreeSet<String> {
        &self.capabilities
    }

    pub fn has(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }

    /// The client, or a skip where the target lacks the capability.
    pub fn with(&self, capability: &str) -> Result<&Self> {
        if self.has(capability) { Ok(self) } else { Err(Stop::Skipped(Skip::Capability(capability.into()))) }
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.send(Method::POST, path, Some(body)).await.map_err(Stop::Harness)
    }

    /// Posts, and checks that the answer has each of these fields as text.
    pub async fn create(&self, path: &str, body: Value, fields: &[&str]) -> Result<Vec<String>> {
        let answer = self.post(path, body).await?;
        let field = |field: &&str| answer[field].as_str().map(str::to_owned).ok_or_else(|| lacking(path, field));
        let values: Vec<String> = fields.iter().map(field).collect::<Result<_>>()?;
        self.names.borrow_mut().extend(values.iter().cloned());
        Ok(values)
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
        let answer = self.send(method, path, body).await.map_err(Stop::Harness)?;
        answer.get(field).filter(|value| is_right(value)).cloned().ok_or_else(|| lacking(path, field))
    }

    /// `caller` names the shell variables that stand for its headers.
    pub async fn credential(&self, request: Value, caller: &str) -> Result<Credential> {
        self.credential_from("credentials", request, caller).await
    }

    /// The same for any call that answers with `headers`.
    pub async fn credential_from(&self, path: &str, request: Value, caller: &str) -> Result<Credential> {
        self.credential_in(&self.post(path, request.clone()).await?, path, &request, caller)
    }

    /// The credential in an answer that has already come.
    pub fn credential_in(&self, answer: &Value, path: &str, request: &Value, caller: &str) -> Result<Credential> {
        let headers = answer["headers"].as_object().ok_or_else(|| lacking(path, "headers"))?;
        let (url, token) = (quoted(&format!("{}/v1/{path}", self.url)), &self.token_variable);
        let mint = format!(
            "curl -s {url} -H \"Authorization: Bearer ${token}\" -H 'Content-Type: application/json' -d {}",
            quoted(&request.to_string())
        );
        let mut credential = Credential::default();
        for (name, value) in headers {
            let variable = Credential::variable_name(caller, name);
            credential
                .preamble
                .push(format!("{variable}=$({mint} | jq -r {})", quoted(&format!(".headers[\"{name}\"]"))));
            let is_a_name = json::parts(request).contains(&value) || self.names.borrow().contains(json::text(value));
            let add = if is_a_name { Credential::add_readable } else { Credential::add };
            value
                .as_str()
                .and_then(|value| add(&mut credential, name, value, variable))
                .ok_or_else(|| lacking(path, "headers"))?;
        }
        Ok(credential)
    }

    /// Any answer at all.
    pub async fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
        with_token: bool,
    ) -> std::result::Result<Answer, String> {
        let call = self.describe(&method, path);
        let mut request = self.client.request(method, format!("{}/v1/{path}", self.url)).bearer_auth(if with_token {
            &self.token
        } else {
            "wrong"
        });
        if let Some(body) = &body {
            request = request.json(body);
        }
        http::send(request).await.map_err(|cause| format!("{call}: {cause}"))
    }

    async fn send(&self, method: Method, path: &str, body: Option<Value>) -> std::result::Result<Value, String> {
        if self.url.is_empty() {
            return Err("this step needs [control] in the target file".into());
        }
        let call = self.describe(&method, path);
        let answer = self.exchange(method, path, body, true).await?;
        match &answer.json {
            Some(json @ Value::Object(_)) if answer.status == 200 => Ok(json.clone()),
            _ if answer.status == 200 => Err(format!("{call} answered 200 with no JSON object")),
            _ => Err(format!("{call} answered {}", answer.summary())),
        }
    }

    fn describe(&self, method: &Method, path: &str) -> String {
        format!("the control API's {method} {}/v1/{path}", self.url)
    }
}

fn lacking(path: &str, field: &str) -> Stop {
    Stop::harness(format!("the control API's answer to /v1/{path} has no usable `{field}`"))
}
