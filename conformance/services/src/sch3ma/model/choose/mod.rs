//! Chooses operations that suit the model's state, and that mostly succeed.

mod definitions;
mod queries;
mod records;

use serde_json::{Value, json};

use super::collections::RETENTION;
use super::operation::{Action, Operation};
use super::project::{Project, is_visitor};
use super::{DAY, HOUR, Projects};
use crate::explore::{Random, Scope};
use crate::sch3ma::callers::{ANONYMOUS, SECRET_KEY};

/// Every project uses the same names. A collection refers only to those before it.
const COLLECTIONS: [&str; 3] = ["posts", "notes", "marks"];
const GRANTS: [&str; 2] = ["admin", "editor"];
/// An allowance that no episode reaches.
const AMPLE: usize = 1000;

struct Chooser<'a> {
    model: &'a Projects,
    index: usize,
    project: &'a Project,
    collection: &'static str,
    random: &'a mut Random,
    scope: &'a Scope,
    turn: usize,
}

type Choice<'a> = fn(&mut Chooser<'a>) -> Option<Operation>;

pub fn operation(model: &Projects, random: &mut Random, scope: &Scope, turn: usize) -> Operation {
    let projects = [(6, 0), (scope.weight("another project", 2), 1), (scope.weight("another account", 1), 2)];
    let index = if random.chance(70) { model.current } else { random.weighted(&projects) };
    let project = &model.projects[index];
    // Few collections with many operations each have the longer histories.
    let collections = match index {
        0 if scope.has("references") => &[(5, 0), (7, 1), (1, 2)][..],
        _ if scope.has("references") => &[(1, 0), (2, 1)],
        _ => &[(4, 0), (1, 1)],
    };
    let collection = COLLECTIONS[random.weighted(collections).min(project.collections.len())];
    let mut chooser = Chooser { model, index, project, collection, random, scope, turn };
    loop {
        if let Some(operation) = chooser.any() {
            return operation;
        }
    }
}

impl<'a> Chooser<'a> {
    /// `None` if the state has nothing for the kind of operation that was drawn.
    fn any(&mut self) -> Option<Operation> {
        let (project, scope) = (self.project, self.scope);
        if self.model.is_nearly_full(self.index) {
            let choices: [(usize, Choice<'a>); 3] =
                [(4, Self::create), (1, Self::read_usage), (3, Self::lift_allowance)];
            return self.random.weighted(&choices)(self);
        }
        if scope.has("grants") && project.revision < 2 && self.random.chance(if self.index == 0 { 100 } else { 50 }) {
            return self.declare();
        }
        let Some(collection) = project.collections.get(self.collection) else { return self.define() };
        match collection.deleted_at.map(|at| project.now - at) {
            Some(RETENTION..) if self.random.chance(4) => return self.by_secret_key(Action::RestoreCollection),
            Some(age @ ..RETENTION) if self.random.chance(45) => {
                let waits = scope.has("clock") && self.random.chance(35);
                let minutes = if age == 0 { RETENTION - DAY } else { 2 * DAY };
                return self.by_secret_key(if waits {
                    Action::AdvanceClock { minutes }
                } else {
                    Action::RestoreCollection
                });
            }
            _ => {}
        }
        let is_sparse = project.records_in(self.collection).count() < if self.index == 0 { 4 } else { 2 };
        let choices: [(usize, Choice<'a>); 22] = [
            (if is_sparse { 120 } else { 22 }, Self::create),
            (42, Self::update),
            (22, Self::delete),
            (14, Self::restore),
            (20, Self::purge),
            (scope.weight("replays", 20), Self::repeat),
            (12, Self::get),
            (28, Self::list),
            (10, Self::count),
            (scope.weight("hidden fields", 4), Self::guess),
            (1, Self::define),
            (scope.weight("changes", 18), Self::change),
            (scope.weight("deleted collections", 5), Self::delete_collection),
            (scope.weight("grants", 3), Self::declare),
            (scope.weight("grants", if project.grants.len() < 2 { 30 } else { 4 }), Self::give),
            (scope.weight("grants", 5), Self::take),
            (scope.weight("clock", 8), Self::advance_clock),
            (scope.weight("usage", 5), Self::read_usage),
            (scope.weight("usage", 5), Self::set_allowance),
            (scope.weight("export", 5), |chooser| chooser.by_secret_key(Action::Export)),
            (scope.weight("erasing", if self.turn > 50 { 8 } else { 0 }), Self::erase),
            (scope.weight("another project", 4) + scope.weight("another account", 4), Self::reuse_key),
        ];
        self.random.weighted(&choices)(self)
    }

    fn by(&self, caller: &'static str, action: Action) -> Option<Operation> {
        Some(Operation { project: self.index, caller, collection: self.collection, action })
    }

    fn by_secret_key(&self, action: Action) -> Option<Operation> {
        self.by(SECRET_KEY, action)
    }

    /// Mostly a caller who `is_admitted`.
    fn caller(&mut self, is_admitted: impl Fn(&str) -> bool) -> &'static str {
        let caller =
            self.scope.choose_caller(self.random, |caller| self.project.can_call(caller) && is_admitted(caller));
        if self.project.can_call(caller) { caller } else { SECRET_KEY }
    }

    fn delete_collection(&mut self) -> Option<Operation> {
        let confirms = self.random.chance(80);
        self.by_secret_key(Action::DeleteCollection { confirms })
    }

    fn declare(&mut self) -> Option<Operation> {
        let missing = GRANTS.into_iter().find(|grant| !self.project.declared.contains_key(grant));
        let grant = missing.unwrap_or_else(|| self.random.pick(&GRANTS));
        let settings = match self.random.chance(70) {
            true if missing.is_none() => Value::Null,
            is_mintable if grant != GRANTS[0] && (is_mintable || missing.is_none()) => {
                json!({"mintable_by": GRANTS[0]})
            }
            _ => json!({}),
        };
        self.by_secret_key(Action::Declare { grant, settings })
    }

    fn give(&mut self) -> Option<Operation> {
        let (project, grant) = (self.project, self.random.pick(&GRANTS));
        let people = self
            .scope
            .callers
            .iter()
            .map(|(_, caller)| *caller)
            .filter(|caller| is_visitor(caller) && *caller != ANONYMOUS);
        let holder = self.random.any(people.filter(|person| !project.holds(person, grant)))?;
        let caller = self.caller(|caller| project.may_give(caller, grant));
        self.by(caller, Action::Give { name: format!("g{}", self.turn), holder, grant })
    }

    fn take(&mut self) -> Option<Operation> {
        let (name, _) = self.random.any(self.project.grants.iter().filter(|(_, given)| !given.is_taken))?;
        let caller = self.caller(|caller| caller == SECRET_KEY);
        self.by(caller, Action::Take { name: name.clone() })
    }

    fn erase(&mut self) -> Option<Operation> {
        let owner = self.random.any(self.project.records.values().filter_map(|record| record.owner))?;
        self.by(owner, Action::Erase)
    }

    /// The spans add up to just under and just over a day, and 30 days.
    fn advance_clock(&mut self) -> Option<Operation> {
        let minutes = self.random.weighted(&[(2, 1), (2, 2 * HOUR), (4, 23 * HOUR), (2, 2 * DAY), (3, 29 * DAY)]);
        self.by_secret_key(Action::AdvanceClock { minutes })
    }

    fn read_usage(&mut self) -> Option<Operation> {
        self.by_secret_key(Action::ReadUsage)
    }

    /// Leaves no room, or room for one more record.
    fn set_allowance(&mut self) -> Option<Operation> {
        let meter = self.model.account_meter(self.index);
        let records = self.random.pick(&[*meter.first()?, meter.last()? + 1]);
        self.by_secret_key(Action::Allow { records }).filter(|_| records > 0)
    }

    fn lift_allowance(&mut self) -> Option<Operation> {
        self.by_secret_key(Action::Allow { records: AMPLE })
    }
}
