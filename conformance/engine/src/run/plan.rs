//! The scenarios of a run, each with its id and its claims.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use cucumber::gherkin::tagexpr::TagOperation;
use cucumber::gherkin::{self, StepType};
use cucumber::tag::Ext as _;
use percent_encoding::percent_decode_str;

use super::source::{Origin, Source, may_select};
use super::{Options, outline};
use crate::contract::{Obligation, ObligationId, ServiceUnderTest};
use crate::error::Error;
use crate::scenario::{Episode, FeatureText, Model, Suite};
use crate::target::Session;

/// The topic of random episodes.
pub const EPISODES: &str = "explore";

pub struct Plan {
    pub suites: Vec<Rc<dyn Suite>>,
    pub scenarios: Vec<Rc<Planned>>,
    pub obligations: Vec<(Rc<ServiceUnderTest>, Obligation)>,
}

pub struct Planned {
    pub id: String,
    pub title: String,
    pub suite: Rc<dyn Suite>,
    pub file: String,
    pub(super) origin: Origin,
    /// The obligations that its tags say it covers.
    pub claims: BTreeSet<ObligationId>,
    /// The `@covers:` tags that match nothing in the spec.
    pub stale_claims: Vec<String>,
    tags: Vec<String>,
    /// False for a slow scenario in a run without `--slow`.
    pub selected: bool,
    /// With the background's steps first, and the example's values filled in.
    pub scenario: gherkin::Scenario,
}

impl Plan {
    /// The seed of the episodes that are part of every check.
    pub const SEED: u64 = 0;

    /// With a session, the random episodes keep within what its target offers.
    pub fn new(suites: Vec<Rc<dyn Suite>>, options: &Options, session: Option<&Session>) -> Result<Self, Error> {
        let mut plan = Self::unchecked(suites, options, session)?;
        plan.narrow(options)?;
        plan.check_steps()?;
        Ok(plan)
    }

    /// For one feature that no file holds.
    pub fn of_feature(suite: &Rc<dyn Suite>, feature: &FeatureText) -> Result<Self, Error> {
        let mut plan = Self { suites: vec![Rc::clone(suite)], scenarios: Vec::new(), obligations: Vec::new() };
        plan.add(suite, &[Source::generated(suite.service().name(), feature)], Vec::new(), &Options::default())?;
        plan.check_steps()?;
        Ok(plan)
    }

    /// All scenarios, whether or not they could run.
    pub(super) fn unchecked(
        suites: Vec<Rc<dyn Suite>>,
        options: &Options,
        session: Option<&Session>,
    ) -> Result<Self, Error> {
        let mut own = Source::own(&Vec::from_iter(suites.iter().map(|suite| suite.service().name())), options)?;
        let mut plan = Self { suites: suites.clone(), scenarios: Vec::new(), obligations: Vec::new() };
        for suite in &suites {
            let name = suite.service().name();
            let mut generated = suite.features();
            let model = suite.model(session).filter(|_| may_select(options, name, EPISODES));
            generated.extend(model.map(|model| episodes(&*model, Self::SEED, model.episodes_in_a_check())));
            let written = options.built_in(name).map(|built_in| (built_in.features)(name)).unwrap_or_default();
            let written = written.into_iter().map(|(file, text)| Source::built_in(name, file, text));
            let mut sources: Vec<Source> =
                written.chain(generated.iter().map(|feature| Source::generated(name, feature))).collect();
            // A user's file takes the place of another of the same name.
            let own = own.remove(name).unwrap_or_default();
            sources.retain(|known| own.iter().all(|user| user.topic != known.topic));
            sources.extend(own);
            plan.add(
                suite,
                &sources,
                generated.into_iter().flat_map(|feature| feature.obligations).collect(),
                options,
            )?;
        }
        let mut ids = HashSet::new();
        if let Some(twin) = plan.scenarios.iter().find(|scenario| !ids.insert(&scenario.id)) {
            return Err(Error::Input(format!("{}: two scenarios have the id {}", twin.location(), twin.id)));
        }
        plan.scenarios.sort_by_key(|scenario| scenario.tags.iter().any(|tag| tag == "last"));
        Ok(plan)
    }

    fn add(
        &mut self,
        suite: &Rc<dyn Suite>,
        sources: &[Source],
        more: Vec<Obligation>,
        options: &Options,
    ) -> Result<(), Error> {
        let mut obligations = suite.service().obligations();
        obligations.extend(more);
        let known: HashMap<String, &ObligationId> =
            obligations.iter().map(|obligation| (obligation.id.local(), &obligation.id)).collect();
        for source in sources.iter().filter(|source| source.may_be_selected(suite.service().name(), options)) {
            for scenario in outline::scenarios(source)? {
                self.scenarios.push(Rc::new(Planned::new(scenario, source, suite, &known, options)?));
            }
        }
        self.obligations.extend(obligations.into_iter().map(|obligation| (Rc::clone(suite.service()), obligation)));
        Ok(())
    }

    fn narrow(&mut self, options: &Options) -> Result<(), Error> {
        let scenarios = &mut self.scenarios;
        if let Some(idle) =
            options.only.iter().find(|wanted| !scenarios.iter().any(|scenario| scenario.answers_to(wanted)))
        {
            return Err(Error::Input(format!("no scenario matches --only {idle}")));
        }
        if let Some(text) = &options.tags {
            let expression: TagOperation =
                text.parse().map_err(|error| Error::Input(format!("`{text}` is not a tag expression: {error}")))?;
            let is_used = |tag: &str| {
                tag == "slow" || scenarios.iter().any(|scenario| scenario.tags.iter().any(|known| known == tag))
            };
            if let Some(idle) = tags_of(&expression).into_iter().find(|tag| !is_used(tag)) {
                return Err(Error::Input(format!("no scenario has the tag @{idle}, which --tags names")));
            }
            scenarios.retain(|scenario| expression.eval(&scenario.tags));
        }
        scenarios.retain(|scenario| {
            options.only.is_empty() || options.only.iter().any(|wanted| scenario.answers_to(wanted))
        });
        if !scenarios.iter().any(|scenario| scenario.selected) {
            let hint = if scenarios.is_empty() { "" } else { ": these need --slow" };
            return Err(Error::Input(format!("no scenario is selected{hint}")));
        }
        Ok(())
    }

    /// A typo is an error before anything runs.
    fn check_steps(&self) -> Result<(), Error> {
        let (mut seen, mut faults) = (HashSet::new(), Vec::new());
        for planned in &self.scenarios {
            let steps = &planned.scenario.steps;
            for step in steps.iter().filter(|step| seen.insert((planned.suite.service().name(), step.ty, &step.value)))
            {
                let odd = step.value.chars().find(|character| "‘’“”".contains(*character));
                let hint =
                    odd.map(|odd| format!(" (it holds the curly quote U+{:04X})", u32::from(odd))).unwrap_or_default();
                let fault = planned.suite.fault(step).map(|fault| format!("{fault}{hint}"));
                faults.extend(fault.map(|fault| {
                    format!("{}:{}: {fault}: {:?} {}", planned.file, step.position.line, step.ty, step.value)
                }));
            }
            if planned.origin == Origin::User {
                let stale =
                    planned.stale_claims.iter().map(|tag| format!("@covers:{tag} matches no obligation of the spec"));
                let only_calls = steps.iter().all(|step| step.ty == StepType::When && step.value.contains(" calls "));
                let idle = only_calls.then(|| "the scenario checks nothing: it needs a `Then`".to_owned());
                faults.extend(stale.chain(idle).map(|fault| format!("{}: {fault}", planned.location())));
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(Error::Input(faults.join("\n"))) }
    }
}

impl Planned {
    fn new(
        mut scenario: gherkin::Scenario,
        source: &Source,
        suite: &Rc<dyn Suite>,
        obligations: &HashMap<String, &ObligationId>,
        options: &Options,
    ) -> Result<Self, Error> {
        let service = suite.service();
        let tagged = |prefix: &'static str| scenario.tags.iter().filter_map(move |tag| tag.strip_prefix(prefix));
        let no_id =
            || Error::Input(format!("{}:{}: the scenario needs an @id:NAME tag", source.file, scenario.position.line));
        let id = format!("{}/{}/{}", service.name(), source.topic, tagged("id:").next().ok_or_else(no_id)?);
        let (mut claims, mut stale_claims) = (BTreeSet::new(), Vec::new());
        for tag in tagged("covers:") {
            let claim = percent_decode_str(tag).decode_utf8_lossy();
            let mut known = obligations.get(&*claim).map_or_else(|| service.claimed(&claim), |&id| vec![id.clone()]);
            known.retain(|id| obligations.contains_key(&id.local()));
            if known.is_empty() {
                stale_claims.push(tag.to_owned());
            }
            claims.extend(known);
        }
        let selected = options.slow || !scenario.tags.iter().any(|tag| tag == "slow");
        // cucumber's hooks and events find a scenario by its name.
        let title = std::mem::replace(&mut scenario.name, id.clone());
        // Some tags, such as `@serial`, would mean something to cucumber.
        let tags = std::mem::take(&mut scenario.tags);
        scenario.tags.extend(tags.iter().any(|tag| tag == "large").then(|| "serial".into()));
        let (suite, file, origin) = (Rc::clone(suite), source.file.clone(), source.origin);
        Ok(Self { id, title, suite, file, origin, claims, stale_claims, tags, selected, scenario })
    }

    pub fn location(&self) -> String {
        format!("{}:{}", self.file, self.scenario.position.line)
    }

    /// Whether `wanted` is its id, or leading parts of it.
    pub fn is_under(&self, wanted: &str) -> bool {
        self.id.strip_prefix(wanted.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    fn answers_to(&self, wanted: &str) -> bool {
        let obligation = wanted.rsplit_once('~').map_or(wanted, |(obligation, _)| obligation);
        self.is_under(wanted)
            || self.claims.iter().any(|claim| [wanted, obligation].contains(&claim.to_string().as_str()))
    }

    pub fn is_an_episode(&self) -> bool {
        self.origin == Origin::Generated && self.file.ends_with(&format!("/{EPISODES}.feature"))
    }

    pub fn is_in_a_grid(&self) -> bool {
        self.file.ends_with("-grid.feature")
    }
}

pub fn episodes(model: &dyn Model, seed: u64, numbers: impl IntoIterator<Item = u64>) -> FeatureText {
    let mut feature = FeatureText::new(EPISODES, "Random operations get answers that the manual allows");
    for number in numbers {
        feature.scenario(&number.to_string(), &[], &format!("Episode {number} of seed {seed}"));
        feature.steps(&match model.draw(seed, number) {
            Episode::Sequence(sequence) => sequence.full(),
            Episode::Race(steps) => steps,
        });
    }
    feature
}

fn tags_of(expression: &TagOperation) -> Vec<&str> {
    match expression {
        TagOperation::And(left, right) | TagOperation::Or(left, right) => [tags_of(left), tags_of(right)].concat(),
        TagOperation::Not(inner) => tags_of(inner),
        TagOperation::Tag(tag) => vec![tag],
    }
}
