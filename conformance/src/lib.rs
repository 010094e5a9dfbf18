//! The black-box suite. It knows an implementation only by its target file.
//!
//! Features are planned against the spec (`plan`), run by cucumber (`run`) on a stage of their own
//! (`stage`), and their results are booked against the spec's obligations (`ledger`).

mod audit;
mod call;
mod caller;
mod commands;
mod control;
mod credential;
mod doctor;
mod expect;
mod explore;
mod gherkin_text;
mod history;
mod http;
mod impact;
mod json;
mod known_failures;
mod ledger;
mod obligation;
mod options;
mod outcome;
mod plan;
mod report;
mod run;
mod services;
mod session;
mod source;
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

pub use commands::{check, doctor, explore, list};
pub use explore::Exploration;
pub use impact::{Coverage, Topic};
pub use options::{Error, Manual, Options};
pub use report::{Format, Report};
pub use target::Target;
