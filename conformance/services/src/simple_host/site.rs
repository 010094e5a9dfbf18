//! What a scenario knows of its sites.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bythebook_engine::contract::{Fault, Result, Stop};
use bythebook_engine::scenario::{Register, State};
use bythebook_engine::wire::json::{items, text};
use bythebook_engine::wire::{Credential, Exchange};
use serde::Deserialize;

#[derive(Default)]
pub struct Site {
    /// The site that was made last.
    pub made: Option<CreatedSite>,
    /// The sites that steps have named, oldest first.
    pub named: Vec<CreatedSite>,
    /// The origin of each site's domain, by the site's name.
    pub domain_origins: HashMap<String, String>,
    pub credentials: HashMap<String, Rc<Credential>>,
    /// The answers that the latest `the site's data is noted` step has read.
    pub noted: Vec<Rc<Exchange>>,
    /// The ids that histories have shown so far.
    pub seen_changes: HashSet<String>,
}

/// The control API's answer to `POST /v1/sites`.
#[derive(Clone, Deserialize)]
pub struct CreatedSite {
    #[serde(rename = "site")]
    pub name: String,
    pub owner_email: String,
    pub origins: Origins,
    /// The person who owns it, as the scenario calls them.
    #[serde(skip)]
    pub owner: String,
    /// The domain of its visitors' email addresses, which no other scenario uses.
    #[serde(skip)]
    pub mail_domain: String,
}

#[derive(Clone, Deserialize)]
pub struct Origins {
    pub apex: String,
    pub site: String,
    pub shared: String,
}

impl Site {
    /// The named site that has this name in its paths, or else the site that was made last.
    pub fn find(&self, name: Option<&String>) -> Result<CreatedSite> {
        let site = self.named.iter().find(|site| Some(&site.name) == name).or(self.made.as_ref());
        site.cloned().ok_or_else(|| Stop::script("no step has made a site"))
    }
}

impl State for Site {
    const REGISTER: Option<Register> = Some(super::register::REGISTER);

    /// Checks that an item's sender is shown only to the owner, and never in the answer to an append.
    fn mismatch(&self, exchange: &Exchange) -> Option<Fault> {
        let (answer, call) = (exchange.answer.value(), &exchange.call);
        let is_public_read = matches!(call.route.as_str(), "collections/list" | "data/get")
            && !call.caller.phrase.starts_with("the owner")
            && call.query_value("mine").is_none();
        let shown = match call.route.as_str() {
            "collections/append" => std::slice::from_ref(answer),
            _ if is_public_read => items(&answer["items"]),
            _ => return None,
        };
        shown.iter().any(|item| !text(&item["by"]).is_empty()).then(|| Fault::worded("no sender in `by`".into()))
    }
}
