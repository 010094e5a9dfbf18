//! Runs lists of steps as scenarios, on the same path as those of `check`.

use std::rc::Rc;

use super::Terrain;
use super::episode::Script;
use super::operation::Operation;
use crate::gherkin_text::FeatureText;
use crate::outcome::{ScenarioResult, Stop};
use crate::plan::{self, Planned};
use crate::report::Progress;
use crate::session::Session;
use crate::subject::Subject;
use crate::{Error, Options, run};

pub struct Trials<'a> {
    pub session: &'a Rc<Session>,
    pub subject: &'a Rc<Subject>,
    pub terrain: &'a Terrain,
}

pub struct Trial {
    pub planned: Rc<Planned>,
    pub result: ScenarioResult,
}

impl Trial {
    pub fn has_failed(&self) -> bool {
        matches!(self.result.stop, Some(Stop::Failed(_))) || !self.result.mismatches.is_empty()
    }

    /// The index of the step that failed. An answer that only breaks the spec stops none.
    pub fn failed_step(&self) -> Option<usize> {
        let (line, _) = self.result.stopped_at.as_ref()?;
        self.planned.scenario.steps.iter().position(|step| step.position.line == *line)
    }
}

impl Trials<'_> {
    /// With `fail_fast`, a scenario that never started has no trial.
    pub async fn run(&self, feature: &FeatureText, fail_fast: bool) -> Result<Vec<Option<Trial>>, Error> {
        let options = Options { fail_fast, ..Options::default() };
        let planned = plan::plan_generated(self.subject, feature)?;
        let mut results = run::run(self.session, &options, &planned, Progress::silent()).await?.scenarios;
        let trial = |planned: Rc<Planned>| Some(Trial { result: results.remove(&planned.id)?, planned });
        Ok(planned.into_iter().map(trial).collect())
    }

    /// Of each sequence that fails, the part up to its failure.
    pub async fn try_sequences(&self, sequences: &[Vec<Operation>]) -> Result<Vec<Option<Script>>, Error> {
        let scripts: Vec<Script> = sequences.iter().map(|operations| Script::of(self.terrain, operations)).collect();
        let mut feature = FeatureText::new(super::TOPIC, "Attempts at a smaller failure");
        for (index, script) in scripts.iter().enumerate().filter(|(_, script)| !script.scenes.is_empty()) {
            feature.scenario(&index.to_string(), &[], "An attempt");
            feature.steps(&script.full());
        }
        let mut trials = self.run(&feature, false).await?.into_iter();
        let failing_part = |mut script: Script| {
            let trial = if script.scenes.is_empty() { None } else { trials.next()? }.filter(Trial::has_failed)?;
            script.end_at(trial.failed_step().unwrap_or(usize::MAX));
            Some(script)
        };
        Ok(scripts.into_iter().map(failing_part).collect())
    }
}
