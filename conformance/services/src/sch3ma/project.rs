//! What a scenario knows of its project, and what holds for every answer.

use std::collections::{BTreeSet, HashMap};

use bythebook_engine::contract::{Aspect, Fault, ObligationId, Promise, ServiceUnderTest};
use bythebook_engine::scenario::{Disorder, Register, State};
use bythebook_engine::wire::{Call, Exchange};
use serde_json::Value;

use super::Sch3ma;
use super::answers::confirm_token;
use super::callers::{Issued, SECRET_KEY};
use crate::platform::Controlled;

pub const CONFIRM: &str = "_confirm";

#[derive(Default)]
pub struct Project {
    /// The keys and sessions that have been made, by a label for their caller.
    pub issued: HashMap<String, Issued>,
    pub collections: BTreeSet<String>,
    /// The records of each collection, as the latest `the records are noted` step found them.
    pub noted: Vec<(String, Vec<Value>)>,
    /// How many mails to each address the steps have taken.
    pub mails_taken: HashMap<String, usize>,
}

impl State for Project {
    const REGISTER: Option<Register> = Some(super::race::REGISTER);

    /// Checks the two promises that the manual makes of all failures, whatever their status and code.
    fn mismatch(&self, exchange: &Exchange) -> Option<Fault> {
        let (status, error) = (exchange.answer.status, &exchange.answer.value()["error"]);
        let (method, path) = exchange.signature.as_deref().filter(|_| status >= 400)?.split_once(' ')?;
        if !error["code"].is_string() || !error["message"].is_string() || !exchange.answer.value()["data"].is_null() {
            return Some(Fault::worded("an `error` with a `code` and a `message`, and no `data`".into()));
        }
        // Reading a session, a link or an archive's URL presents a credential, and is no read of data.
        let reads_data = method == "GET"
            && !matches!(exchange.call.route.as_str(), "session/get" | "auth/verify" | "export/archive");
        (reads_data && status == 401).then(|| {
            let aspect = Aspect::Error(404, Some("not_found".into()));
            let promise = Promise::Route { method: method.into(), path: path.into(), aspect };
            let obligation = Some(ObligationId { service: Sch3ma::NAME.into(), promise });
            Fault { obligation, ..Fault::new("unauthenticated read", "no 401 to a read".into()) }
        })
    }

    /// The manual names only three of the four operations that take two calls, so any write may ask for a second.
    fn second_call(&self, exchange: &Exchange) -> Option<Call> {
        let call = &exchange.call;
        let confirms = call.caller.phrase == SECRET_KEY && call.query_value(CONFIRM).is_none();
        confirmation(exchange).filter(|_| confirms)
    }

    fn disorder(&self, _: &ServiceUnderTest, call: &Call, records: &[Value]) -> Option<Disorder> {
        super::order::disorder(call.query_value("_sort")?, records)
    }
}

/// The call that commits what an answer has reported.
pub fn confirmation(first: &Exchange) -> Option<Call> {
    let mut call = first.call.clone();
    call.set_query(CONFIRM, confirm_token(first)?.into());
    Some(call)
}
