//! One call of an episode, and the steps that perform and check it.

use bythebook_engine::scenario::OperationSteps;
use serde_json::Value;

use super::simplify::without_a_part;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub caller: &'static str,
    pub route: &'static str,
    /// The name of what the path is about, or other words that steps take after `on`, or empty.
    pub on: String,
    /// The name that later steps use for what the call creates, or empty.
    pub makes: String,
    /// Null for no body.
    pub body: Value,
    /// Whether the answer is asked for in Markdown.
    pub in_markdown: bool,
    /// Whether a 404 is also compared with the 404 for a missing resource, which costs several more calls.
    pub compares: bool,
}

/// Every refusal that applies to a request. The manuals seldom say which one wins, so any may.
#[derive(Default)]
pub struct Refusals(Vec<&'static str>);

impl Refusals {
    pub fn add_if(&mut self, applies: bool, answer: &'static str) {
        if applies && !self.0.contains(&answer) {
            self.0.push(answer);
        }
    }

    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    /// As the step `the answer is` takes them.
    pub fn answers(&self) -> String {
        self.0.join(" or ")
    }
}

impl Request {
    pub fn refused(&self, refusals: &Refusals) -> OperationSteps {
        let steps = self.answered(&refusals.answers());
        if self.compares && refusals.0 == ["404"] {
            steps.and("Then the answer is the uniform 404".into())
        } else {
            steps
        }
    }

    /// The steps for a call that changes nothing and may get any of these answers.
    pub fn answered(&self, answers: &str) -> OperationSteps {
        OperationSteps::looking(format!("When {}", self.phrase("calls"))).and(format!("Then the answer is {answers}"))
    }

    /// The pattern is for the JSON form, and may be null.
    pub fn answered_with(&self, answer: &str, pattern: &Value) -> OperationSteps {
        let steps = self.answered(answer);
        if self.in_markdown || pattern.is_null() { steps } else { steps.and(format!("Then the answer has {pattern}")) }
    }

    pub fn written(&self, pattern: &Value) -> OperationSteps {
        let steps = self.answered_with("200", pattern).briefly(format!("Given {}", self.phrase("has called")));
        OperationSteps { has_effect: true, ..steps }
    }

    pub fn phrase(&self, verb: &str) -> String {
        let on = match self.on.as_str() {
            "" => String::new(),
            words if words.contains([' ', '"']) => format!(" on {words}"),
            name => format!(" on \"{name}\""),
        };
        let form = if self.in_markdown { " in Markdown" } else { "" };
        let with = if self.body.is_null() { String::new() } else { format!(" with {}", self.body) };
        format!("{} {verb} {}{on}{form}{with}", self.caller, self.route)
    }

    pub fn in_json(&self) -> Self {
        Self { in_markdown: false, ..self.clone() }
    }

    /// The same call by `plainest_caller`, without its options, or with less in its body.
    pub fn simpler(&self, plainest_caller: &'static str) -> Vec<Self> {
        let plainer = [
            Self { caller: plainest_caller, ..self.clone() },
            Self { compares: false, ..self.clone() },
            self.in_json(),
        ];
        let smaller = without_a_part(&self.body).into_iter().map(|body| Self { body, ..self.clone() });
        plainer.into_iter().filter(|other| other != self).chain(smaller).collect()
    }
}

/// The expression for the id of something that a step has named.
pub fn id_of(name: &str) -> String {
    format!("${{{name}.id}}")
}

/// Joins names as `a, b and c`.
pub fn enumeration(names: &[&str]) -> String {
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
