//! A project's origins and identity settings.

use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::MAX_NAMES;
use super::mail::address;
use crate::config::web_url;
use crate::error::{Error, Result, require, shown};

const MAX_ORIGIN_BYTES: usize = 300;
const MAX_SETTING_BYTES: usize = 2_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct IdentitySettings {
    pub anonymous: bool,
    pub on_email_conflict: OnEmailConflict,
    pub landing_url: Option<String>,
    pub callback_url: Option<String>,
    pub sender: Sender,
    pub template: Template,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnEmailConflict {
    #[default]
    Reject,
    Signin,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sender {
    name: Option<String>,
    reply_to: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Template {
    pub product: Option<String>,
    pub subject: Option<String>,
    pub activation_subject: Option<String>,
    pub body: Option<String>,
    pub activation_body: Option<String>,
    pub button: Option<String>,
    color: Option<String>,
    logo_url: Option<String>,
}

impl IdentitySettings {
    /// A key that is absent stays, and null gives it its default.
    pub fn merged(&self, changes: &Map<String, Value>, origins: &[String]) -> Result<Self> {
        let mut document = json!(self);
        merge(&mut document, changes, &json!(Self::default()))?;
        let merged = Self::deserialize(document)
            .map_err(|_| Error::bad_request("`on_email_conflict` must be `reject` or `signin`"))?;
        for (name, url) in [("landing_url", &merged.landing_url), ("callback_url", &merged.callback_url)] {
            let is_usable = !changes.contains_key(name) || url.is_none() || page_on(origins, url).is_some();
            require(is_usable, || format!("`{name}` must be a URL on one of the project's origins"))?;
        }
        merged.sender.reply_to.as_deref().map(address).transpose()?;
        let is_link = merged.template.logo_url.as_deref().is_none_or(|url| web_url(url).is_ok());
        require(is_link, || "`logo_url` must be an http or https URL".into()).map(|()| merged)
    }
}

/// Each default also shows which type its key takes. One of null stands for a string.
fn merge(document: &mut Value, changes: &Map<String, Value>, defaults: &Value) -> Result {
    for (name, given) in changes {
        let default = defaults.get(name);
        let default = default.ok_or_else(|| Error::bad_request(format!("there is no setting {}", shown(name))))?;
        match (default, given) {
            (_, Value::Null) => document[name] = default.clone(),
            (Value::Object(_), Value::Object(changes)) => merge(&mut document[name], changes, default)?,
            (Value::Bool(_), Value::Bool(_)) => document[name] = given.clone(),
            (Value::Null | Value::String(_), Value::String(text)) if text.len() <= MAX_SETTING_BYTES => {
                document[name] = given.clone();
            }
            (Value::Object(_), _) => return Err(Error::bad_request(format!("`{name}` must be an object"))),
            (Value::Bool(_), _) => return Err(Error::bad_request(format!("`{name}` must be true or false"))),
            _ => {
                return Err(Error::bad_request(format!(
                    "`{name}` must be a string of up to {MAX_SETTING_BYTES} bytes"
                )));
            }
        }
    }
    Ok(())
}

/// `None` unless the URL is on one of the origins, which may have changed since it was set.
pub fn page_on(origins: &[String], url: &Option<String>) -> Option<Url> {
    web_url(url.as_ref()?).ok().filter(|url| origins.contains(&url.origin().ascii_serialization()))
}

/// Each as a browser sends it, without repeats.
pub fn origins(given: &[String]) -> Result<Vec<String>> {
    require(given.len() <= MAX_NAMES, || format!("a project has at most {MAX_NAMES} origins"))?;
    let mut origins = Vec::new();
    for text in given {
        let url = web_url(text).ok().filter(|_| text.len() <= MAX_ORIGIN_BYTES && !text.contains('*'));
        let origin = url.map(|url| (url.origin().ascii_serialization(), url));
        let (origin, _) = origin.filter(|(origin, url)| url.as_str() == format!("{origin}/")).ok_or_else(|| {
            Error::bad_request("an origin is http or https, a host and perhaps a port, with no path and no wildcard")
        })?;
        if !origins.contains(&origin) {
            origins.push(origin);
        }
    }
    Ok(origins)
}
