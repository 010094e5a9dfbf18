//! A sch3ma project, and callers to act through.

use serde_json::{Value, json};

use crate::{Rig, SiteCaller, text};

pub struct Project {
    pub id: String,
    pub user: String,
    pub secret: SiteCaller,
    /// The publishable key alone.
    pub signed_out: SiteCaller,
}

impl<S> Rig<S> {
    pub async fn project(&self) -> Project {
        self.project_of(&self.user().await).await
    }

    pub async fn project_of(&self, user: &str) -> Project {
        let id = text(&self.control("projects", json!({"owner_id": user})).await["project_id"]);
        let with_key = async |kind| {
            let key = self.control(&format!("projects/{id}/keys"), json!({"kind": kind})).await;
            let headers = vec![("authorization", text(&key["headers"]["Authorization"]))];
            SiteCaller { url: format!("{}/{id}", self.url("sch3ma")), headers }
        };
        Project { secret: with_key("secret").await, signed_out: with_key("publishable").await, user: user.into(), id }
    }

    /// A visitor and their identity, which is anonymous without an address.
    pub async fn sign_in(&self, project: &Project, email: Option<&str>) -> (SiteCaller, String) {
        let visitor = self.control(&format!("projects/{}/visitors", project.id), json!({"email": email})).await;
        let session = text(&visitor["headers"]["Sch3ma-Session"]);
        (project.signed_out.with("sch3ma-session", &session), text(&visitor["identity"]))
    }
}

impl Project {
    /// Its prefix is the start of its name.
    pub async fn define(&self, name: &str, rules: Value, fields: Value) {
        let definition = json!({"prefix": name[..3], "rules": rules, "fields": fields});
        self.secret.ok(&format!("PUT /_schemas/{name}"), definition).await;
    }

    /// Makes both calls of a change.
    pub async fn confirm(&self, call: &str, body: Value) -> Value {
        let token = text(&self.secret.ok(call, &body).await["report"]["confirm_token"]);
        let separator = if call.contains('?') { '&' } else { '?' };
        self.secret.ok(&format!("{call}{separator}_confirm={token}"), body).await
    }

    /// Returns the record's id.
    pub async fn create(&self, collection: &str, fields: Value) -> String {
        text(&self.secret.ok(&format!("POST /{collection}"), fields).await["data"]["id"])
    }

    pub async fn count(&self, collection: &str) -> u64 {
        self.secret.get(&format!("/{collection}/_count")).await["count"].as_u64().unwrap()
    }

    /// The same keys, on another server.
    pub fn moved_to(&self, url: &str) -> Self {
        let (secret, signed_out) = (self.secret.moved_to(url), self.signed_out.moved_to(url));
        Self { id: self.id.clone(), user: self.user.clone(), secret, signed_out }
    }
}
