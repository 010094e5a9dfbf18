//! The black-box suite. It knows an implementation only by its target file.
//!
//! Features are planned against the spec (`plan`), run by cucumber (`run`) on a stage of their own
//! (`stage`), and their results are booked against the spec's obligations (`ledger`).

mod audit;
mod call;
mod caller;
mod control;
mod expect;
mod gherkin_text;
mod http;
mod json;
mod ledger;
mod obligation;
mod options;
mod outcome;
mod plan;
mod report;
mod run;
mod services;
mod stage;
mod steps;
mod subject;
mod target;
mod template;

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {
        std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is a constant"))
    };
}
use pattern;

pub use options::{Error, Manual, Options};
pub use report::Report;
pub use target::Target;

/// Checks a target. Progress goes to standard error.
pub async fn check(target: &Target, options: &Options) -> Result<Report, Error> {
    let subjects = subject::Subject::select(Some(target), options)?;
    let scenarios = plan::plan(&subjects, options)?;
    let results = run::run(target, options, &scenarios).await?;
    Ok(Report::new(&subjects, &scenarios, results, options))
}

/// The id and title of each scenario that [`check`] would run.
pub fn list(target: Option<&Target>, options: &Options) -> Result<Vec<(String, String)>, Error> {
    let scenarios = plan::plan(&subject::Subject::select(target, options)?, options)?;
    Ok(scenarios
        .iter()
        .filter(|scenario| scenario.selected)
        .map(|scenario| (scenario.id.clone(), scenario.title.clone()))
        .collect())
}
