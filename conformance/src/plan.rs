//! From feature files to a flat list of scenarios, each with its id and its claims.

use std::collections::BTreeSet;
use std::rc::Rc;

use bythebook_spec::slug;
use cucumber::World as _;
use cucumber::gherkin::tagexpr::TagOperation;
use cucumber::gherkin::{self, GherkinEnv};
use cucumber::tag::Ext as _;

use crate::gherkin_text::FeatureText;
use crate::session::Session;
use crate::source::Source;
use crate::stage::World;
use crate::subject::Subject;
use crate::{Error, Options};

pub struct Planned {
    pub id: String,
    pub title: String,
    pub subject: Rc<Subject>,
    pub file: String,
    /// The obligations that its tags say it covers.
    pub claims: BTreeSet<String>,
    /// The `@covers:` tags that match nothing in the spec.
    pub stale_claims: Vec<String>,
    tags: Vec<String>,
    /// False for a slow scenario in a run without `--slow`.
    pub selected: bool,
    /// With the background's steps first, and the example's values filled in.
    pub scenario: gherkin::Scenario,
}

/// With a session, the random episodes keep within what its target offers.
pub fn plan(subjects: &[Rc<Subject>], options: &Options, session: Option<&Session>) -> Result<Vec<Rc<Planned>>, Error> {
    let mut planned = Vec::new();
    let mut own =
        Source::own(&options.feature_folders, &Vec::from_iter(subjects.iter().map(|subject| subject.name())))?;
    for subject in subjects {
        let sources = Source::all(subject, own.remove(subject.name()).unwrap_or_default(), session);
        planned.extend(plan_sources(subject, &sources, options)?);
    }
    let mut ids = BTreeSet::new();
    if let Some(twin) = planned.iter().find(|scenario| !ids.insert(&scenario.id)) {
        return Err(Error(format!("{}: two scenarios have the id {}", twin.place(), twin.id)));
    }
    if let Some(idle) = options.only.iter().find(|wanted| !planned.iter().any(|scenario| scenario.answers_to(wanted))) {
        return Err(Error(format!("no scenario matches --only {idle}")));
    }
    planned.retain(|scenario| options.only.is_empty() || options.only.iter().any(|wanted| scenario.answers_to(wanted)));
    if let Some(text) = &options.tags {
        let expression: TagOperation =
            text.parse().map_err(|error| Error(format!("`{text}` is not a tag expression: {error}")))?;
        planned.retain(|scenario| expression.eval(&scenario.tags));
    }
    if !planned.iter().any(|scenario| scenario.selected) {
        return Err(Error(format!(
            "no scenario is selected{}",
            if planned.is_empty() { "" } else { ": these need --slow" }
        )));
    }
    check_steps(&planned)?;
    Ok(planned.into_iter().map(Rc::new).collect())
}

pub fn plan_generated(subject: &Rc<Subject>, feature: &FeatureText) -> Result<Vec<Rc<Planned>>, Error> {
    let planned = plan_sources(subject, &[Source::generated(subject, feature)], &Options::default())?;
    check_steps(&planned)?;
    Ok(planned.into_iter().map(Rc::new).collect())
}

fn plan_sources(subject: &Rc<Subject>, sources: &[Source], options: &Options) -> Result<Vec<Planned>, Error> {
    let obligations: BTreeSet<String> = subject.obligations().into_iter().map(|obligation| obligation.id).collect();
    let mut planned = Vec::new();
    for source in sources {
        for scenario in scenarios(source)? {
            planned.push(label(scenario, source, subject, &obligations, options)?);
        }
    }
    Ok(planned)
}

impl Planned {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.scenario.position.line)
    }

    /// Whether `wanted` is its id, or leading parts of it.
    pub fn is_under(&self, wanted: &str) -> bool {
        self.id.strip_prefix(wanted.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn answers_to(&self, wanted: &str) -> bool {
        self.is_under(wanted) || self.claims.contains(wanted)
    }

    pub fn is_an_episode(&self) -> bool {
        self.file == Source::generated_file(&self.subject, crate::explore::TOPIC)
    }

    pub fn is_in_a_grid(&self) -> bool {
        self.file.ends_with("-grid.feature")
    }
}

fn scenarios(source: &Source) -> Result<Vec<gherkin::Scenario>, Error> {
    let text = format!("{}\n", source.text);
    let feature = gherkin::Feature::parse(text, GherkinEnv::default())
        .map_err(|error| Error(format!("{} is not Gherkin: {error}", source.file)))?;
    let in_rules =
        feature.rules.iter().flat_map(|rule| rule.scenarios.iter().map(move |scenario| (Some(rule), scenario)));
    let mut flat = Vec::new();
    for (rule, scenario) in feature.scenarios.iter().map(|scenario| (None, scenario)).chain(in_rules) {
        if scenario.steps.is_empty() {
            return Err(Error(format!("{}:{}: the scenario has no steps", source.file, scenario.position.line)));
        }
        let backgrounds = feature.background.iter().chain(rule.and_then(|rule| rule.background.as_ref()));
        let mut whole = scenario.clone();
        whole.steps.splice(0..0, backgrounds.flat_map(|background| background.steps.clone()));
        whole.tags.extend(feature.tags.iter().chain(rule.iter().flat_map(|rule| &rule.tags)).cloned());
        flat.extend(examples(whole));
    }
    Ok(flat)
}

/// One scenario per example row. Unlike cucumber's own expansion, this fills in tags too, extends
/// the id by the row's first cell, and leaves `<text>` that names no column alone.
fn examples(mut outline: gherkin::Scenario) -> Vec<gherkin::Scenario> {
    let blocks = std::mem::take(&mut outline.examples);
    if blocks.is_empty() {
        return vec![outline];
    }
    let mut expanded = Vec::new();
    for block in &blocks {
        let Some((header, rows)) = block.table.as_ref().and_then(|table| table.rows.split_first()) else { continue };
        for row in rows {
            let mut scenario = outline.clone();
            scenario.tags.extend(block.tags.clone());
            for tag in scenario.tags.iter_mut().filter(|tag| tag.starts_with("id:")) {
                *tag = format!("{tag}/{}", slug(&row[0]));
            }
            if !scenario.name.contains(&format!("<{}>", header[0])) {
                scenario.name += &format!(" ({})", row[0]);
            }
            let in_steps = scenario.steps.iter_mut().flat_map(|step| {
                let cells = step.table.iter_mut().flat_map(|table| table.rows.iter_mut().flatten());
                cells.chain(&mut step.docstring).chain([&mut step.value])
            });
            for text in in_steps.chain(&mut scenario.tags).chain([&mut scenario.name]) {
                for (column, value) in header.iter().zip(row) {
                    *text = text.replace(&format!("<{column}>"), value);
                }
            }
            for step in &mut scenario.steps {
                step.value = step.value.trim().to_owned();
            }
            expanded.push(scenario);
        }
    }
    expanded
}

fn label(
    mut scenario: gherkin::Scenario,
    source: &Source,
    subject: &Rc<Subject>,
    obligations: &BTreeSet<String>,
    options: &Options,
) -> Result<Planned, Error> {
    let tagged = |prefix: &'static str| scenario.tags.iter().filter_map(move |tag| tag.strip_prefix(prefix));
    let own_id = tagged("id:").next().ok_or_else(|| {
        Error(format!("{}:{}: the scenario needs an @id:NAME tag", source.file, scenario.position.line))
    })?;
    let id = format!("{}/{}/{own_id}", subject.name(), source.topic);
    let (mut claims, mut stale_claims) = (BTreeSet::new(), Vec::new());
    for tag in tagged("covers:") {
        let known: Vec<String> = subject.claimed(tag).into_iter().filter(|id| obligations.contains(id)).collect();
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
    Ok(Planned {
        id,
        title,
        subject: Rc::clone(subject),
        file: source.file.clone(),
        claims,
        stale_claims,
        tags,
        selected,
        scenario,
    })
}

/// cucumber would let a scenario with an undefined step pass.
fn check_steps(planned: &[Planned]) -> Result<(), Error> {
    let definitions = World::collection();
    let mut seen = std::collections::HashSet::new();
    let mut faults = Vec::new();
    for (scenario, step) in
        planned.iter().flat_map(|planned| planned.scenario.steps.iter().map(move |step| (planned, step)))
    {
        if !seen.insert((step.ty, &step.value)) {
            continue;
        }
        let fault = match definitions.find(step) {
            Ok(Some(_)) => continue,
            Ok(None) => "no such step",
            Err(_) => "more than one step fits",
        };
        faults.push(format!("{}:{}: {fault}: {:?} {}", scenario.file, step.position.line, step.ty, step.value));
    }
    if faults.is_empty() { Ok(()) } else { Err(Error(faults.join("\n"))) }
}
