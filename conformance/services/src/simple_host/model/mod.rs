//! A model of Simple Host's manual: several sites, and the answers that each call on them may get.

mod call;
mod changes;
mod choose;
#[cfg(test)]
mod coverage;
mod deleted;
mod documents;
mod items;
mod kinds;
mod mail;
pub mod ops;
mod people;
mod reads;
mod retries;
mod room;
mod site;
mod values;

use std::collections::BTreeMap;

use bythebook_engine::scenario::OperationSteps;

use self::call::{Call, Place};
use self::documents::Tag;
use self::people::{ELSEWHERE, KEY, NOBODY, SIGNED_IN, STRANGER};
use self::retries::Keys;
use self::room::Unit;
use self::site::Site;
use crate::explore::{Feature, Random, Scope, ServiceModel};

const SHOP: &str = "shop";
/// Another site of the same owner.
const BLOG: &str = "blog";
/// The site of another account, which has a clock of its own.
const CLUB: &str = "club";

// In minutes, like all times of the model.
const HOUR: u64 = 60;
const DAY: u64 = 24 * HOUR;

#[derive(Default)]
pub struct Host {
    sites: BTreeMap<&'static str, Site>,
    keys: Keys,
    /// Where the latest call went.
    latest: Option<Place>,
}

#[derive(Clone)]
pub enum Operation {
    Call(Call),
    /// The clock of this site's owner.
    AdvanceClock(&'static str, u64),
    BindDomain(&'static str),
    /// Sets a limit of the site to what is in use, plus this many.
    Limit(Place, Unit, usize),
    CountEmails(Place),
    StopEmails(Place),
}

const fn feature(name: &'static str, percent: u32, needs: &'static [&'static str]) -> Feature {
    Feature { name, percent, needs }
}

impl ServiceModel for Host {
    type Operation = Operation;

    const CALLERS: &[(usize, &str)] = &[
        (6, "alice"),
        (4, "bob"),
        (3, "alice+2"),
        (2, "carol of a subdomain"),
        (1, "bob of another domain"),
        (4, KEY),
        (2, SIGNED_IN),
        (1, NOBODY),
        (1, STRANGER),
        (1, ELSEWHERE),
    ];
    const FEATURES: &[Feature] = &[
        feature("sibling site", 55, &[]),
        feature("other owner", 35, &[]),
        feature("state", 70, &[]),
        feature("submissions", 75, &[]),
        feature("board", 60, &[]),
        feature("personal", 55, &[]),
        feature("page info", 40, &[]),
        feature("savers", 60, &[]),
        feature("history", 70, &[]),
        feature("retries", 70, &[]),
        feature("clock", 80, &["clock"]),
        feature("emails", 85, &["clock", "site_mail"]),
        feature("counted room", 55, &["site_caps"]),
        feature("bytes", 40, &["site_caps"]),
        feature("domain", 25, &["site_domains"]),
    ];
    const TURNS: usize = 100;
    const FIRST_CHECK_EPISODES: u64 = 0;
    const FURTHER_CHECK_EPISODES: &[u64] = &[6, 47, 350, 801, 854];

    fn choose(&self, random: &mut Random, scope: &Scope, turn: usize) -> Operation {
        choose::operation(self, random, scope, turn)
    }

    fn closing(&self, scope: &Scope) -> Vec<Operation> {
        choose::closing(self, scope)
    }

    fn predict(&mut self, operation: &Operation) -> Option<OperationSteps> {
        match *operation {
            Operation::Call(ref call) => self.call(call),
            Operation::AdvanceClock(site, minutes) => Some(self.advance_clock(site, minutes)),
            Operation::BindDomain(site) => self.sites.get_mut(site)?.bind_domain(site),
            Operation::Limit(place, unit, spare) => Some(self.sites.get_mut(place.site)?.limit(place, unit, spare)),
            Operation::CountEmails(place) => Some(self.sites.get(place.site)?.names.get(place.name)?.mail.count(place)),
            Operation::StopEmails(place) => {
                let site = self.sites.get_mut(place.site)?;
                site.names.get_mut(place.name)?.mail.stop(place, site.now)
            }
        }
    }

    fn simpler(operation: &Operation) -> Vec<Operation> {
        match operation {
            Operation::Call(call) => call.simpler().into_iter().map(Operation::Call).collect(),
            _ => Vec::new(),
        }
    }

    fn race(random: &mut Random, _: &Scope) -> Vec<String> {
        super::race::steps(random)
    }
}

impl Host {
    /// Works on a copy of the site, so that a call which is refused or left out halfway changes nothing. The first
    /// call on a site makes it.
    fn call(&mut self, call: &Call) -> Option<OperationSteps> {
        let (label, fresh) = (call.place.site, Site::default());
        if label == CLUB && call.caller == STRANGER {
            return None;
        }
        let before = self.sites.get(label).unwrap_or(&fresh);
        let mut site = before.clone();
        let mut outcome = self.keys.answer(&mut site, call, |site| site.answer_within_room(before, call))?;
        if !outcome.has_effect {
            site = before.clone();
            // A write that finds nothing to do, such as a restore of no items, may move a board's ETag all the same.
            let may_succeed = outcome.answer.starts_with("2xx") && !call.body.is_null();
            if let Some(name) = site.names.get_mut(call.place.name).filter(|_| may_succeed) {
                name.tag.iter_mut().for_each(Tag::may_have_moved);
            }
        }
        if !self.sites.contains_key(label) {
            let owner = if label == CLUB { " owned by stranger" } else { "" };
            outcome.before.insert(0, format!("Given a site \"{label}\"{owner}"));
        }
        let steps = outcome.steps(call, site.has_domain);
        self.sites.insert(label, site);
        self.latest = Some(call.place);
        Some(steps)
    }

    fn advance_clock(&mut self, site: &str, minutes: u64) -> OperationSteps {
        let owned = self.sites.iter_mut().filter(|(label, _)| (**label == CLUB) == (site == CLUB));
        owned.for_each(|(_, site)| site.advance(minutes));
        let whose = if site == CLUB { "stranger's" } else { "the" };
        let (amount, unit) = if minutes.is_multiple_of(DAY) { (minutes / DAY, "day") } else { (minutes, "minute") };
        OperationSteps::setting(format!(
            "Given {whose} clock advances by {amount} {unit}{}",
            if amount == 1 { "" } else { "s" }
        ))
    }
}
