//! The things that a spec promises, each with a stable id.

use std::collections::HashSet;

use bythebook_spec::{ErrorRow, Position, Route};

use crate::audit::describe;
use crate::call::Form;
use crate::subject::Subject;

const NOT_FOUND: u16 = 404;

#[derive(Clone, Debug)]
pub struct Obligation {
    pub id: String,
    /// The line of the ledger that counts it: a route's signature, `limits`, and so on.
    pub group: String,
    pub source: Position,
    /// What the manual says there.
    pub text: String,
    /// Why no client can see it.
    pub unobservable: Option<&'static str>,
}

impl Subject {
    pub fn obligations(&self) -> Vec<Obligation> {
        let spec = self.spec();
        let mut all = Vec::new();
        let mut ids = HashSet::new();
        let mut add = |id: String, group: &str, source: &Position, text: String, unobservable| {
            if ids.insert(id.clone()) {
                all.push(Obligation { id, group: group.into(), source: source.clone(), text, unobservable });
            }
        };
        let has_conventions = self.service.has_conventions();
        let row_text = |row: &ErrorRow| format!("{}: {}", describe(row), row.causes.join("; "));
        for route in &spec.routes {
            let group = route.signature();
            let purpose = || format!("{group}: {}", route.purpose);
            if has_conventions {
                let response = if route.response.source.line == 0 { &route.source } else { &route.response.source };
                for &form in self.service.conventions().forms() {
                    add(self.success_id(route, form), &group, response, purpose(), None);
                }
            } else {
                add(self.served_id(route), &group, &route.source, purpose(), None);
            }
            let rows: Vec<_> =
                route.errors.iter().chain(spec.errors.iter().filter(|row| self.applies(row, route))).collect();
            for row in &rows {
                add(self.error_id(route, row), &group, &row.source, row_text(row), None);
            }
            let is_uniform = has_conventions && self.service.has_uniform_404(self.route_name(route));
            if let Some(row) = rows.iter().find(|row| is_uniform && row.status == NOT_FOUND) {
                add(self.uniform_id(route), &group, &row.source, row_text(row), None);
            }
        }
        for side in &spec.side_routes {
            add(self.side_id(&side.method, &side.path), "side routes", &side.source, side.description.clone(), None);
        }
        for limit in &spec.limits {
            let text = || format!("{}: {}", limit.label, limit.value);
            add(self.limit_id(&limit.id), "limits", &limit.source, text(), None);
            for part in self.service.unobservable().iter().filter(|part| part.limit == limit.id) {
                add(
                    format!("{}:{}", self.limit_id(&limit.id), part.name),
                    "limits",
                    &limit.source,
                    text(),
                    Some(part.reason),
                );
            }
        }
        for recipe in &spec.recipes {
            add(self.recipe_id(&recipe.id), "recipes", &recipe.source, recipe.need.clone(), None);
        }
        all
    }

    /// A shared error applies where the service's folder says so. Without a word from it, one that
    /// some route tables list belongs to those routes, and any other to every route.
    fn applies(&self, shared: &ErrorRow, route: &Route) -> bool {
        let said =
            shared.code.as_deref().and_then(|code| self.service.shared_error_applies(code, self.route_name(route)));
        said.unwrap_or_else(|| {
            !self.spec().routes.iter().flat_map(|route| &route.errors).any(|row| row.code == shared.code)
        })
    }

    pub fn success_id(&self, route: &Route, form: Form) -> String {
        let statuses = self.success_statuses(route);
        let status = if statuses.start() == statuses.end() { statuses.start().to_string() } else { "2xx".into() };
        self.route_id(route, &format!("{status}:{form}"))
    }

    pub fn error_id(&self, route: &Route, row: &ErrorRow) -> String {
        match &row.code {
            Some(code) => self.route_id(route, &format!("{}:{code}", row.status)),
            None => self.route_id(route, &row.status.to_string()),
        }
    }

    pub fn served_id(&self, route: &Route) -> String {
        self.route_id(route, "served")
    }

    pub fn uniform_id(&self, route: &Route) -> String {
        self.route_id(route, "uniform-404")
    }

    pub fn side_id(&self, method: &str, path: &str) -> String {
        format!("{}:{method}:{path}", self.name())
    }

    pub fn limit_id(&self, limit: &str) -> String {
        format!("{}:limit:{limit}", self.name())
    }

    pub fn recipe_id(&self, recipe: &str) -> String {
        format!("{}:recipe:{recipe}", self.name())
    }

    fn route_id(&self, route: &Route, part: &str) -> String {
        format!("{}:{}:{}:{part}", self.name(), route.method, route.path)
    }

    /// The ids that the text of a `@covers:` tag stands for. None where the spec has no such thing.
    pub fn claimed(&self, claim: &str) -> Vec<String> {
        let parts: Vec<&str> = claim.split(':').collect();
        match parts[..] {
            ["limit", name] => {
                vec![self.limit_id(self.contract.limit_values().get(name).map_or(name, |named| &named.limit))]
            }
            ["served", number] => {
                let route =
                    number.parse::<usize>().ok().and_then(|number| self.spec().routes.get(number.checked_sub(1)?));
                Vec::from_iter(route.map(|route| self.served_id(route)))
            }
            [method, path, status] if path.starts_with('/') => {
                let Some(route) = self.route(&format!("{method} {path}")) else { return Vec::new() };
                self.rows(route, status.parse().unwrap_or_default(), None)
                    .iter()
                    .map(|row| self.error_id(route, row))
                    .collect()
            }
            ["recipe", id] => vec![self.recipe_id(id)],
            [method, path] if path.starts_with('/') => vec![self.side_id(method, path)],
            [name, part, ref code @ ..] => {
                let Some(route) = self.route(name) else { return Vec::new() };
                match (part, part.parse()) {
                    ("json", _) => vec![self.success_id(route, Form::Json)],
                    ("markdown", _) => vec![self.success_id(route, Form::Markdown)],
                    ("uniform-404", _) => vec![self.uniform_id(route)],
                    (_, Ok(status)) => self
                        .rows(route, status, code.first().copied())
                        .iter()
                        .map(|row| self.error_id(route, row))
                        .collect(),
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        }
    }
}

/// Limits and recipes are promises about many answers; the others are about one.
pub fn spans_answers(id: &str) -> bool {
    matches!(id.split(':').nth(1), Some("limit" | "recipe"))
}
