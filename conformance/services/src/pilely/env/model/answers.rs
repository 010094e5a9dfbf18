//! Predicts the answer of each of simple-env's routes.

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::{items, merge, text};
use serde_json::{Value, json};

use super::{LARGE, LARGE_SIZE, PEOPLE, Set, Sets, identity};
use crate::explore::{Refusals, Request, id_of, verbatim, verbatim_parts};
use crate::pilely::env::data::apply_patch;
use crate::pilely::explore::{Access, Size, person};

/// What encryption adds to a set, or all that an empty one takes.
const OVERHEAD: Size = Size::between(0, 300);

impl Sets {
    pub(super) fn answer(&mut self, request: &Request) -> Option<OperationSteps> {
        let Request { caller, route, body, .. } = request;
        if request.on.is_empty() {
            return self.answer_for_account(request);
        }
        let set = self.sets.get(&request.on)?;
        let (owner, is_admitted) = (set.owner, set.admits(caller, route, &self.platform));
        let access = match *route {
            "delete" => Access::Free,
            "get" => Access::Download,
            _ => Access::Other,
        };
        let mut refusals = self.platform.refusals(owner, &identity(caller), is_admitted, access)?;
        let is_bad = match *route {
            "set" => !body.is_object(),
            "patch" => is_bad_patch(body),
            "read_group/set" | "write_group/set" => match body.get("group") {
                Some(group) => !self.platform.is_usable(group, owner)?,
                None => true,
            },
            _ => false,
        };
        refusals.add_if(is_bad, "400");
        let mut values = if *route == "set" { body.clone() } else { set.values.clone() };
        if *route == "patch" {
            apply_patch(&mut values, body);
        }
        let growth = if matches!(*route, "set" | "patch") { growth(&set.values, &values) } else { Size::default() };
        let has_room = self.platform.account(owner).has_room_for(growth).or(refusals.any().then_some(false))?;
        // The manual does not list this refusal among those that are hidden from members, but hides the others.
        refusals.add_if(is_admitted && !has_room, "402 storage_exceeded");
        refusals.add_if(is_admitted && !has_room && *caller != person(owner), "404");
        if refusals.any() {
            return Some(self.refused(request, owner, &refusals));
        }
        match route.split_once('/').unwrap_or(("", route)) {
            ("", "get") => {
                let mut steps = request.answered("200").and(format!("Then ${{answer}} is {values}"));
                let spellings = verbatim_parts(&values).into_iter().filter(|_| !request.in_markdown);
                steps.full.extend(spellings.map(|number| format!("Then the body contains \"{number}\"")));
                Some(steps)
            }
            ("", "delete") => {
                let freed = OVERHEAD + size(values.as_object().into_iter().flatten());
                self.write(request, Value::Null, -freed).map(|()| request.written(&json!({"deleted": true})))
            }
            ("", _) => {
                self.write(request, values, growth)?;
                Some(request.written(&json!({"key_count": self.sets[&request.on].key_count()})))
            }
            (group, "get") => Some(request.answered_with("200", &json!({group: set.groups[group]}))),
            (group, _) => {
                self.sets[&request.on].groups[group] = body["group"].clone();
                Some(request.written(&json!({group: body["group"]})))
            }
        }
    }

    /// Predicts `create` and `list`, the two routes that name no set.
    fn answer_for_account(&mut self, request: &Request) -> Option<OperationSteps> {
        let (caller, is_create) = (request.caller, request.route == "create");
        let owner = PEOPLE.into_iter().find(|name| person(name) == caller);
        let access = if is_create { Access::Other } else { Access::ListOrDelete };
        let mut refusals =
            self.platform.refusals(owner.unwrap_or("nobody"), &identity(caller), owner.is_some(), access)?;
        let Some(owner) = owner else { return Some(request.refused(&refusals)) };
        let growth = Size { min: 1, ..OVERHEAD };
        refusals.add_if(is_create && !self.platform.account(owner).has_room_for(growth)?, "402 storage_exceeded");
        if refusals.any() {
            return Some(self.refused(request, owner, &refusals));
        }
        let request = &request.in_json();
        if !is_create {
            return Some(self.list(request, owner));
        }
        self.platform.account_mut(owner).store(OVERHEAD, true)?;
        let (name, groups) = (&request.makes, json!({"read_group": null, "write_group": null}));
        let label = Value::from(request.body["name"].as_str().map(str::trim_ascii).filter(|label| !label.is_empty()));
        let mut shown = json!({"name": label});
        merge(&mut shown, &groups);
        let steps = request.written(&shown).and_always([format!("Given ${{answer}} is remembered as \"{name}\"")]);
        self.sets.insert(name.clone(), Set { owner, label, values: json!({}), groups });
        let owned = if caller == "the owner" { String::new() } else { format!(" owned by {caller}") };
        Some(if request.body["name"] == *name {
            steps.briefly(format!("Given a set \"{name}\"{owned}"))
        } else {
            steps
        })
    }

    fn list(&self, request: &Request, owner: &str) -> OperationSteps {
        let mut steps = OperationSteps::looking(format!("When {}", request.phrase("walks")))
            .and(format!("Then the walk's items has the length {}", self.sets_of(owner).count()));
        for (name, set) in self.sets_of(owner) {
            let created_at = verbatim(&format!("${{{name}.created_at}}"));
            let mut item =
                json!({"id": id_of(name), "name": set.label, "key_count": set.key_count(), "created_at": created_at});
            merge(&mut item, &set.groups);
            steps = steps.and(format!("Then the walk's items contains {item}"));
        }
        steps
    }

    fn write(&mut self, request: &Request, values: Value, growth: Size) -> Option<()> {
        let owner = self.sets[&request.on].owner;
        let keeps_data = self.sets_of(owner).any(|(name, set)| *name != request.on && set.key_count() > 0);
        self.platform.account_mut(owner).store(growth, keeps_data)?;
        (self.sets[&request.on].values, self.last_charged) = (values, Some(owner));
        Some(())
    }

    fn refused(&self, request: &Request, owner: &str, refusals: &Refusals) -> OperationSteps {
        let mut steps = request.refused(refusals);
        if refusals.answers() == "402 storage_over_quota" && !request.in_markdown {
            steps.full.extend(self.platform.account(owner).days_left_step());
        }
        steps
    }
}

fn is_bad_patch(body: &Value) -> bool {
    let (set, unset) = (body["set"].as_object(), items(&body["unset"]));
    let names_nothing = set.is_none_or(serde_json::Map::is_empty) && unset.is_empty();
    names_nothing || unset.iter().any(|key| set.is_some_and(|set| set.contains_key(text(key))))
}

/// Bounds on how much a write enlarges a set. A service may spell the entries that stay anew, and may compress, in
/// which case a second large value costs little.
fn growth(old: &Value, new: &Value) -> Size {
    let entries = |values: &Value, is_large: bool| {
        let all = values.as_object().into_iter().flatten();
        size(all.filter(|(_, value)| (**value == LARGE) == is_large))
    };
    entries(new, true) - entries(old, true) + entries(new, false) - entries(old, false) + Size::between(-16, 16)
}

fn size<'a>(entries: impl Iterator<Item = (&'a String, &'a Value)>) -> Size {
    let (mut size, mut has_large) = (Size::default(), false);
    for (key, value) in entries {
        let text = json!([key, value]).to_string();
        size.max += (if text.is_ascii() { 1 } else { 3 } * text.len() + 8) as i64;
        size.max += if *value == LARGE { LARGE_SIZE.max } else { 0 };
        has_large |= *value == LARGE;
    }
    Size { min: if has_large { LARGE_SIZE.min } else { 0 }, ..size }
}
