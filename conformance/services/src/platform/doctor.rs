//! Tests a control API by itself, so that its faults are never taken for the service's.

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::target::Control;
use reqwest::Method;
use serde_json::{Value, json};

use super::Controlled;

const UNKNOWN_ID: &str = "00000000-0000-4000-8000-000000000000";
const HOUR_MS: u64 = 3_600_000;

/// The outcome of each probe, by name. `None` is a pass.
pub type Findings = Vec<(String, Option<String>)>;

/// Which of the required calls a service uses.
#[derive(Clone, Copy)]
pub struct Needs<'a> {
    pub service: &'a str,
    pub apps: bool,
    pub credentials: bool,
}

impl Needs<'_> {
    pub fn of<S: Controlled>() -> Self {
        Self { service: S::NAME, apps: S::CAPABILITIES.contains(&"backend"), credentials: S::USES_CREDENTIALS }
    }
}

struct ControlProbe<'a> {
    control: &'a Control,
    service: &'a str,
    user: String,
    other: String,
    /// An app's id, or empty if no service has apps.
    app: String,
}

/// Without `thorough`, it probes only the calls whose faults could be mistaken for the service's.
pub async fn examine(control: &Control, services: &[Needs<'_>], thorough: bool) -> Findings {
    let note = |name: String, outcome: Result| (name, outcome.err().map(Stop::into_cause));
    let with_apps = services.iter().find(|needs| needs.apps);
    let probe = match ControlProbe::new(control, with_apps.is_some() || services.is_empty()).await {
        Ok(probe) => probe,
        Err(stop) => return vec![note("users and apps".into(), Err(stop))],
    };
    let mut findings = vec![note("users and apps".into(), Ok(()))];
    let with_credentials = Vec::from_iter(services.iter().filter(|needs| needs.credentials));
    for &&Needs { service, apps, .. } in &with_credentials {
        findings.push(note(
            format!("credentials for {service}"),
            ControlProbe { service, ..probe.copy() }.credentials(apps).await,
        ));
    }
    let service = with_apps.or(with_credentials.first().copied()).map_or("", |needs| needs.service);
    let probe = ControlProbe { service, ..probe };
    // The other capabilities need no probe before a run: a broken call of theirs ends the run with its own error.
    for capability in
        control.capabilities().iter().filter(|name| thorough || ["groups", "clock"].contains(&name.as_str()))
    {
        findings.extend(
            probe
                .capability(capability)
                .await
                .transpose()
                .map(|outcome| note(format!("capability {capability}"), outcome)),
        );
    }
    if thorough {
        findings.push(note("refusals".into(), probe.refusals().await));
    }
    findings
}

fn require(holds: bool, rule: &str) -> Result {
    if holds { Ok(()) } else { Err(Stop::harness(rule)) }
}

impl<'a> ControlProbe<'a> {
    async fn new(control: &'a Control, has_apps: bool) -> Result<Self> {
        let new_user = || control.create("users", json!({}), &["user_id", "handle"]);
        let (first, second) = (new_user().await?, new_user().await?);
        require(first[0] != second[0] && first[1] != second[1], "each new user needs an id and a handle of their own")?;
        let mut probe =
            Self { control, service: "", user: first[0].clone(), other: second[0].clone(), app: String::new() };
        if has_apps {
            probe.app = probe.new_app("public").await?;
            require(probe.app != probe.new_app("public").await?, "each new app needs an id of its own")?;
        }
        let is_id = |id: &String| uuid::Uuid::try_parse(id).is_ok_and(|parsed| parsed.to_string() == *id);
        require(
            is_id(&probe.user) && (!has_apps || is_id(&probe.app)),
            "user and app ids are lowercase hyphenated UUIDs",
        )?;
        Ok(probe)
    }

    fn copy(&self) -> Self {
        Self { user: self.user.clone(), other: self.other.clone(), app: self.app.clone(), ..*self }
    }

    async fn new_app(&self, access_mode: &str) -> Result<String> {
        Ok(self
            .control
            .create("apps", json!({"owner_id": self.user, "access_mode": access_mode}), &["app_id"])
            .await?
            .remove(0))
    }

    async fn credentials(&self, has_apps: bool) -> Result {
        let Self { user, other, app, .. } = self;
        let kinds = [
            (None, json!({"kind": "user", "user_id": user})),
            (None, json!({"kind": "user", "user_id": other})),
            (None, json!({"kind": "user", "user_id": user, "app_id": app})),
            (Some("anonymous"), json!({"kind": "anonymous", "app_id": app})),
            (Some("backend"), json!({"kind": "backend", "app_id": app})),
            (Some("agent"), json!({"kind": "agent", "user_id": user})),
            (Some("malformed_identity"), json!({"kind": "malformed"})),
        ];
        let mut seen = Vec::new();
        let is_offered = |(capability, request): &(Option<&str>, Value)| {
            let is_plain_user = capability.is_none() && request.get("app_id").is_none();
            is_plain_user || (has_apps && capability.is_none_or(|name| self.control.has(name)))
        };
        for (_, mut request) in kinds.into_iter().filter(is_offered) {
            request["service"] = self.service.into();
            let headers = self.control.credential(request, "").await?.headers;
            require(!seen.contains(&headers), "two different callers were given the same headers")?;
            seen.push(headers);
        }
        Ok(())
    }

    /// `None` for a capability that has no call of its own.
    async fn capability(&self, name: &str) -> Result<Option<()>> {
        let Self { control, user, app, .. } = self;
        let account = async |body: Value| control.post(&format!("users/{user}/account"), body).await.map(drop);
        let post = async |path: String, body: Value| control.post(&path, body).await.map(drop);
        match name {
            "clock" => self.clock().await,
            "sites" => self.sites().await,
            "projects" => self.projects().await,
            _ if app.is_empty() => return Ok(None),
            "groups" => self.groups().await,
            "unregister" => post(format!("apps/{}/unregister", self.new_app("public").await?), json!({})).await,
            "traffic" => account(json!({"traffic": "ok"})).await,
            "file_limit" => account(json!({"max_file_bytes": null})).await,
            "row_level_switch" => account(json!({"row_level_access": true})).await,
            "faults" => post(format!("users/{user}/faults"), json!({"failing": []})).await,
            "limiter" => {
                post(
                    format!("apps/{app}/limit"),
                    json!({"service": self.service, "max_requests": 1, "window_ms": 1000}),
                )
                .await
            }
            "storage" => {
                control.read(&format!("users/{user}/usage"), None, "stored_bytes", Value::is_u64).await?;
                account(json!({"storage_allowance_bytes": null})).await
            }
            "email" => {
                let mailbox = control.read(&format!("users/{user}/mailbox"), None, "messages", Value::is_array).await?;
                require(mailbox == json!([]), "a new user's mailbox is empty")?;
                post(format!("apps/{app}/email"), json!({"state": "ready"})).await
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    async fn groups(&self) -> Result {
        let group = self.control.create("groups", json!({"owner_id": self.user}), &["group_id"]).await?.remove(0);
        require(
            !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_alphanumeric()),
            "a group id is ASCII letters and digits",
        )?;
        for (subject_type, id) in [("user", &self.other), ("app", &self.app)] {
            for change in ["add", "add", "remove", "remove"] {
                self.control
                    .post(
                        &format!("groups/{group}/members/{change}"),
                        json!({"subject_type": subject_type, "subject_id": id}),
                    )
                    .await?;
            }
        }
        self.control.post(&format!("groups/{group}/archive"), json!({})).await.map(drop)
    }

    async fn sites(&self) -> Result {
        let new_site = || self.control.create("sites", json!({"owner_id": self.user}), &["site", "owner_email"]);
        let names = [new_site().await?.remove(0), new_site().await?.remove(0)];
        require(names[0] != names[1], "each new site needs a name of its own")?;
        for name in names {
            self.control.post(&format!("sites/{name}/delete"), json!({})).await?;
        }
        Ok(())
    }

    async fn projects(&self) -> Result {
        let new_project = || self.control.create("projects", json!({"owner_id": self.user}), &["project_id"]);
        let ids = [new_project().await?.remove(0), new_project().await?.remove(0)];
        require(ids[0] != ids[1], "each new project needs an id of its own")?;
        let visitors = format!("projects/{}/visitors", ids[0]);
        let request = json!({"origin": "https://app.example", "email": "ann@app.example"});
        let visitor = || self.control.create(&visitors, request.clone(), &["identity"]);
        require(visitor().await? == visitor().await?, "one email is always one identity")?;
        for kind in ["secret", "publishable"] {
            self.control.credential_from(&format!("projects/{}/keys", ids[0]), json!({"kind": kind}), "").await?;
        }
        for id in ids {
            self.control.post(&format!("projects/{id}/delete"), json!({})).await?;
        }
        Ok(())
    }

    async fn clock(&self) -> Result {
        let advance = async |user: &str, ms: u64| {
            let now = self
                .control
                .read(&format!("users/{user}/clock"), Some(json!({"advance_ms": ms})), "now_ms", Value::is_u64)
                .await?;
            Ok::<_, Stop>(now.as_u64().unwrap_or_default())
        };
        let (before, after) = (advance(&self.user, 0).await?, advance(&self.user, 24 * HOUR_MS).await?);
        require(
            (24 * HOUR_MS..25 * HOUR_MS).contains(&after.saturating_sub(before)),
            "`advance_ms` moves the clock by that many milliseconds",
        )?;
        require(
            advance(&self.other, 0).await? < before + HOUR_MS,
            "advancing one account's clock leaves the others alone",
        )
    }

    async fn refusals(&self) -> Result {
        let mut cases = vec![("a wrong token", false, "users", json!({}), 401)];
        if !self.service.is_empty() {
            let request = json!({"service": self.service, "kind": "user", "user_id": UNKNOWN_ID});
            cases.push(("an unknown `user_id`", true, "credentials", request, 404));
        }
        if !self.app.is_empty() {
            cases.push(("a request with no `owner_id`", true, "apps", json!({}), 400));
            cases.push(("an unknown `owner_id`", true, "apps", json!({"owner_id": UNKNOWN_ID}), 404));
        }
        if !self.app.is_empty() && self.control.has("anonymous") {
            let request =
                json!({"service": self.service, "kind": "anonymous", "app_id": self.new_app("private").await?});
            cases.push(("a visitor of a private app", true, "credentials", request, 404));
        }
        for (case, with_token, path, body, status) in cases {
            let answer =
                self.control.exchange(Method::POST, path, Some(body), with_token).await.map_err(Stop::Harness)?;
            require(
                answer.status == status,
                &format!("POST /v1/{path} answered {} to {case}, and has to answer {status}", answer.status),
            )?;
        }
        Ok(())
    }
}
