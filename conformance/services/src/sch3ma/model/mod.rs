//! The explorer's model of sch3ma: three projects of two accounts, and what each call must be answered.
//!
//! It keeps to the passages that the README marks as the manual's or the clients'. Where only the reference server's
//! choice would decide an operation, the operation is left out.

mod account;
mod choose;
mod collections;
#[cfg(test)]
mod coverage;
mod fields;
mod identities;
mod operation;
mod project;
mod reads;
mod references;
mod replays;
mod writes;

use bythebook_engine::scenario::OperationSteps;
use serde_json::Value;

use self::operation::{Action, Operation, Query, WriteKind};
use self::project::{Project, Status, is_visitor};
use super::callers::{ANONYMOUS, SECRET_KEY, SIGNED_OUT};
use super::project_steps::{ANOTHER_PROJECT, FIRST_PROJECT, STRANGERS_PROJECT};
use crate::explore::{Feature, Random, Scope, ServiceModel};

/// The model's time is in minutes.
const HOUR: u64 = 60;
const DAY: u64 = 24 * HOUR;

/// Each project's name in steps, the step that makes it, and its account.
const PROJECTS: [(&str, &str, usize); 3] = [
    (FIRST_PROJECT, "Given a project", 0),
    (ANOTHER_PROJECT, "Given another project of the same account", 0),
    (STRANGERS_PROJECT, "Given a project of another account", 1),
];

#[derive(Default)]
pub struct Projects {
    projects: [Project; PROJECTS.len()],
    /// The project that calls are about.
    current: usize,
    /// How many records each account may hold.
    allowances: [Option<usize>; 2],
}

impl ServiceModel for Projects {
    type Operation = Operation;

    const CALLERS: &[(usize, &str)] =
        &[(4, SECRET_KEY), (8, "alice"), (6, "bob"), (2, "carol"), (2, ANONYMOUS), (3, SIGNED_OUT)];
    const FEATURES: &[Feature] = &[
        Feature { name: "another project", percent: 50, needs: &[] },
        Feature { name: "another account", percent: 25, needs: &[] },
        Feature { name: "references", percent: 80, needs: &[] },
        Feature { name: "hidden fields", percent: 80, needs: &[] },
        Feature { name: "replays", percent: 80, needs: &[] },
        Feature { name: "deleted collections", percent: 35, needs: &[] },
        Feature { name: "changes", percent: 80, needs: &["project_changes"] },
        Feature { name: "grants", percent: 65, needs: &["project_changes", "project_grants"] },
        Feature { name: "clock", percent: 70, needs: &["clock"] },
        Feature { name: "usage", percent: 70, needs: &["project_usage"] },
        Feature { name: "export", percent: 20, needs: &["project_export"] },
        Feature { name: "erasing", percent: 20, needs: &["project_sign_in"] },
    ];
    const OPENING: Option<&str> = Some(PROJECTS[0].1);
    const TURNS: usize = 110;
    const FIRST_CHECK_EPISODES: u64 = 1;
    const FURTHER_CHECK_EPISODES: &[u64] = &[6, 10, 135, 232];

    fn choose(&self, random: &mut Random, scope: &Scope, turn: usize) -> Operation {
        choose::operation(self, random, scope, turn)
    }

    fn closing(&self, scope: &Scope) -> Vec<Operation> {
        let mut reads = Vec::new();
        for (index, project) in self.projects.iter().enumerate().filter(|(_, project)| project.is_used) {
            let mut read =
                |collection, action| reads.push(Operation { project: index, caller: SECRET_KEY, collection, action });
            for &collection in project.collections.keys() {
                read(collection, Action::List(Query::default()));
                if project.records_in(collection).any(|(_, record)| record.status != Status::Live) {
                    read(collection, Action::List(Query { of_deleted: true, ..Query::default() }));
                }
            }
            if scope.has("usage") {
                read("", Action::ReadUsage);
            }
        }
        reads
    }

    fn predict(&mut self, operation: &Operation) -> Option<OperationSteps> {
        let Operation { project: index, caller, .. } = *operation;
        if !self.projects[index].can_call(caller) || !self.fits_the_allowance(operation) {
            return None;
        }
        let mut steps = self.apply(operation)?;
        let lead_in = self.turn_to(index);
        steps.has_effect |= !lead_in.is_empty();
        for wording in [&mut steps.full, &mut steps.brief] {
            wording.splice(..0, lead_in.clone());
        }
        self.projects[index].visitors.extend(is_visitor(caller).then_some(caller));
        Some(steps)
    }

    fn simpler(operation: &Operation) -> Vec<Operation> {
        operation.simpler()
    }

    fn race(random: &mut Random, _: &Scope) -> Vec<String> {
        super::race::steps(random)
    }
}

impl Projects {
    fn apply(&mut self, operation: &Operation) -> Option<OperationSteps> {
        let Operation { project: index, caller, collection, ref action } = *operation;
        let is_full = self.is_full(index);
        let project = &mut self.projects[index];
        match action {
            Action::Define { rules, fields } => project.define(collection, rules, fields),
            Action::Change { body, mode } => project.change(collection, body, *mode),
            Action::DeleteCollection { confirms } => project.delete_collection(collection, *confirms),
            Action::RestoreCollection => project.restore_collection(collection),
            Action::Declare { grant, settings } => project.declare(grant, settings),
            Action::Give { name, holder, grant } => project.give(caller, name, holder, grant),
            Action::Take { name } => project.take(caller, name),
            Action::Erase => project.erase(caller),
            Action::Write(write) => project.write(caller, collection, write, is_full),
            Action::Get { record, include, compares } => project.get(caller, record, include, *compares),
            Action::List(query) => project.list(caller, collection, query),
            Action::Count { filter } => project.count(caller, collection, filter),
            Action::Guess { field, values } => project.guess(caller, collection, field, values),
            Action::Export => project.export(),
            Action::AdvanceClock { minutes } => self.advance_clock(PROJECTS[index].2, *minutes),
            Action::ReadUsage => Some(self.read_usage(index)),
            Action::Allow { records } => Some(self.allow(index, *records)),
        }
    }

    /// What else fails once the allowance is used up, beside a new record, is the reference server's choice.
    fn fits_the_allowance(&self, operation: &Operation) -> bool {
        let is_new =
            is_visitor(operation.caller) && !self.projects[operation.project].visitors.contains(operation.caller);
        match &operation.action {
            _ if !self.is_nearly_full(operation.project) => true,
            Action::Write(write) => write.kind == WriteKind::Create && write.key.is_none() && !is_new,
            Action::List(_) | Action::Count { .. } => operation.caller == SECRET_KEY,
            Action::ReadUsage | Action::Allow { .. } => true,
            _ => false,
        }
    }

    /// The steps that make later calls go to this project.
    fn turn_to(&mut self, index: usize) -> Vec<String> {
        let (name, creation, _) = PROJECTS[index];
        let is_new = !std::mem::replace(&mut self.projects[index].is_used, true) && index > 0;
        let mut steps = Vec::from_iter(is_new.then(|| creation.to_owned()));
        if std::mem::replace(&mut self.current, index) != index {
            steps.push(format!("Given the calls are about {name}"));
        }
        if is_new {
            steps.push(format!(r#"Given {SECRET_KEY} has called origins/set with {{"origins":["${{site}}"]}}"#));
        }
        steps
    }
}

/// The steps of a call that changes nothing. `call` starts with the route.
fn answered(caller: &str, call: &str, answer: &str) -> OperationSteps {
    OperationSteps::looking(format!("When {caller} calls {call}")).and(format!("Then the answer is {answer}"))
}

/// The steps of a call that succeeds and changes something.
fn accepted(caller: &str, call: &str) -> OperationSteps {
    let steps = answered(caller, call, "2xx").briefly(format!("Given {caller} has called {call}"));
    OperationSteps { has_effect: true, ..steps }
}

/// The entries of an object. Any other value has none.
fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
