//! Tells a proxy whose app a call to simple-db is about.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::proxy::{Answer, Call};

/// The id of each app's owner.
#[derive(Clone, Default)]
pub struct Owners(Arc<Mutex<HashMap<String, String>>>);

impl Owners {
    /// Learns from the control call that registers an app.
    pub fn observe(&self, call: &Call, answer: &Answer) {
        if let ("/v1/apps", Some(app)) = (call.path.as_str(), answer.json()["app_id"].as_str()) {
            self.0.lock().unwrap().insert(app.into(), call.json()["owner_id"].as_str().unwrap().into());
        }
    }

    pub fn of(&self, call: &Call) -> Option<String> {
        self.0.lock().unwrap().get(app_in(call)?).cloned()
    }

    pub fn apps_of(&self, owner: &str) -> Vec<String> {
        self.0.lock().unwrap().iter().filter(|(_, of)| *of == owner).map(|(app, _)| app.clone()).collect()
    }
}

pub fn app_in(call: &Call) -> Option<&str> {
    call.path.strip_prefix("/apps/")?.split('/').next()
}

/// The id of the person whom this control call is about, if it is the named one.
pub fn person_in<'a>(call: &'a Call, name: &str) -> Option<&'a str> {
    call.path.strip_prefix("/v1/users/")?.strip_suffix(name)?.strip_suffix('/')
}
