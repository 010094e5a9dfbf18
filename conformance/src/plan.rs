//! From feature files to a flat list of scenarios, each with its id and its claims.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use bythebook_spec::slug;
use cucumber::World as _;
use cucumber::gherkin::tagexpr::TagOperation;
use cucumber::gherkin::{self, GherkinEnv};
use cucumber::tag::Ext as _;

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

struct Source {
    file: String,
    topic: String,
    text: String,
}

pub fn plan(subjects: &[Rc<Subject>], options: &Options) -> Result<Vec<Rc<Planned>>, Error> {
    let mut planned = Vec::new();
    for subject in subjects {
        let obligations: BTreeSet<String> = subject.obligations().into_iter().map(|obligation| obligation.id).collect();
        for source in sources(subject, options, subjects.len())? {
            for scenario in scenarios(&source)? {
                planned.push(label(scenario, &source, subject, &obligations, options)?);
            }
        }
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

    pub fn is_in_a_grid(&self) -> bool {
        self.file.ends_with("-grid.feature")
    }
}

/// A user's file takes the place of a built-in one of the same name.
fn sources(subject: &Subject, options: &Options, services: usize) -> Result<Vec<Source>, Error> {
    let name = subject.name();
    let source = |file: String, text: String| {
        let topic = slug(&Path::new(&file).file_stem().unwrap_or_default().to_string_lossy());
        Source { file, topic, text }
    };
    let mut own = Vec::new();
    for folder in &options.feature_folders {
        let unreadable = |path: &Path, error: std::io::Error| Error(format!("cannot read {}: {error}", path.display()));
        let files_in = |folder: &Path| -> Result<BTreeSet<_>, Error> {
            let entries = std::fs::read_dir(folder).map_err(|error| unreadable(folder, error))?;
            Ok(entries
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| path.extension().is_some_and(|end| end == "feature"))
                .collect())
        };
        let mut paths = files_in(folder)?;
        if !paths.is_empty() && services > 1 {
            return Err(Error(format!(
                "put the files of {} in a folder per service, or name one with --service",
                folder.display()
            )));
        }
        if folder.join(name).is_dir() {
            paths.extend(files_in(&folder.join(name))?);
        } else if paths.is_empty() && services == 1 {
            return Err(Error(format!("{} holds no .feature file for {name}", folder.display())));
        }
        for path in paths {
            let text = std::fs::read_to_string(&path).map_err(|error| unreadable(&path, error))?;
            own.push(source(path.display().to_string(), text.trim_start_matches('\u{feff}').to_owned()));
        }
    }
    let written =
        bythebook_features::files(name).map(|(file, text)| source(format!("features/{name}/{file}"), text.to_owned()));
    let generated = subject.service.generated_features(subject).into_iter();
    let generated =
        generated.map(|feature| source(format!("generated/{name}/{}.feature", feature.topic), feature.text));
    let mut all: Vec<Source> =
        written.chain(generated).filter(|built_in| own.iter().all(|user| user.topic != built_in.topic)).collect();
    all.extend(own);
    Ok(all)
}

fn scenarios(source: &Source) -> Result<Vec<gherkin::Scenario>, Error> {
    let text: String = source.text.lines().flat_map(|line| [line, "\n"]).collect();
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
