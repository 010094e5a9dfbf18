//! Which scenarios a part of a spec touches, found from their tags without running anything.

use std::rc::Rc;

use crate::plan::{self, Planned};
use crate::subject::Subject;
use crate::{Error, Manual, Options};

/// The scenarios and obligations of one spec.
pub struct Coverage {
    subject: Rc<Subject>,
    scenarios: Vec<Rc<Planned>>,
}

/// A part of a spec. Routes go by `METHOD /path`.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Topic<'a> {
    Route(&'a str),
    /// A row of one route, or with no route a shared one.
    Error(Option<&'a str>, u16, Option<&'a str>),
    Limit(&'a str),
    Recipe(&'a str),
}

impl Coverage {
    pub fn of(manual: Manual) -> Result<Self, Error> {
        let options = Options { manuals: vec![manual], slow: true, ..Options::default() };
        let subjects = Subject::select(None, &options)?;
        Ok(Self { scenarios: plan::plan(&subjects, &options, None)?, subject: Rc::clone(&subjects[0]) })
    }

    /// The ids of the scenarios that claim an obligation of the topic.
    pub fn scenarios(&self, topic: Topic<'_>) -> Vec<String> {
        let obligations = self.obligations(topic);
        let touched =
            self.scenarios.iter().filter(|scenario| obligations.iter().any(|id| scenario.claims.contains(id)));
        touched.map(|scenario| scenario.id.clone()).collect()
    }

    /// The ids of the topic's obligations that no scenario claims.
    pub fn unclaimed(&self, topic: Topic<'_>) -> Vec<String> {
        let mut obligations = self.obligations(topic);
        obligations.retain(|id| self.scenarios.iter().all(|scenario| !scenario.claims.contains(id)));
        obligations
    }

    fn obligations(&self, topic: Topic<'_>) -> Vec<String> {
        let subject = &self.subject;
        let all = subject.obligations().into_iter().filter(|obligation| obligation.unobservable.is_none());
        let fits = all.filter(|obligation| match topic {
            Topic::Route(signature) => obligation.group == signature,
            Topic::Error(signature, status, code) => {
                let ending = format!(":{status}{}", code.map(|code| format!(":{code}")).unwrap_or_default());
                obligation.id.ends_with(&ending) && signature.is_none_or(|signature| obligation.group == signature)
            }
            Topic::Limit(id) => obligation.id == subject.limit_id(id),
            Topic::Recipe(id) => obligation.id == subject.recipe_id(id),
        });
        fits.map(|obligation| obligation.id).collect()
    }
}
