//! The list of routes, gathered from rows and sections, and the side routes of the notes.

use std::collections::{HashMap, HashSet};

use bythebook_spec::{Position, Route, SideRoute};

use super::path::Form;
use super::signature::{self, Signature};
use crate::markdown::{Block, Kind};

/// Where a route is declared.
#[derive(Default)]
pub struct Listing {
    pub row: Option<Position>,
    /// The heading that names it.
    pub heading: Option<Position>,
}

/// A row and a section of one route give one entry.
#[derive(Default)]
pub struct Routes {
    routes: Vec<Route>,
    listings: Vec<Listing>,
    index_of: HashMap<Signature, usize>,
    first_of_shape: HashMap<Signature, usize>,
}

impl Routes {
    pub fn is_empty(&self) -> bool {
        self.routes.is_empty()
    }

    pub fn has(&self, signature: &Signature) -> bool {
        self.first_of_shape.contains_key(&signature.shape())
    }

    /// Returns whether this is the route's first row.
    pub fn add_row(&mut self, signature: &Signature, listed: &Route) -> bool {
        let index = self.find_or_add(signature, &listed.source);
        merge(&mut self.routes[index], listed.clone());
        let is_first = self.listings[index].row.is_none();
        self.listings[index].row.get_or_insert_with(|| listed.source.clone());
        is_first
    }

    pub fn add_inferred(&mut self, signature: &Signature, purpose: &str, at: &Position) {
        let index = self.of_same_shape(signature).unwrap_or_else(|| self.find_or_add(signature, at));
        let route = &mut self.routes[index];
        route.inferred = true;
        if route.purpose.is_empty() {
            purpose.clone_into(&mut route.purpose);
        }
    }

    /// Returns whether an earlier heading named the route too. A section and its row may differ in
    /// what they call a parameter.
    pub fn add_section(&mut self, signature: &Signature, described: &Route, is_named: bool) -> bool {
        let alike = self.of_same_shape(signature).filter(|&index| self.listings[index].heading.is_none());
        let index = self.index_of.get(signature).copied().or(alike);
        let index = index.unwrap_or_else(|| self.find_or_add(signature, &described.source));
        let is_repeat = self.listings[index].heading.is_some();
        if is_named && !is_repeat {
            self.listings[index].heading = Some(described.source.clone());
            self.routes[index].source = described.source.clone();
        }
        merge(&mut self.routes[index], described.clone());
        is_repeat
    }

    /// Drops the mentions of routes proper, and repeats.
    pub fn keep_unlisted(&self, side_routes: &mut Vec<SideRoute>) {
        let mut seen = HashSet::new();
        side_routes.retain(|side| {
            let signature = Signature::new(&side.method, &side.path);
            !self.has(&signature) && seen.insert(signature)
        });
    }

    pub fn into_parts(self) -> (Vec<Route>, Vec<Listing>) {
        (self.routes, self.listings)
    }

    fn of_same_shape(&self, signature: &Signature) -> Option<usize> {
        self.first_of_shape.get(&signature.shape()).copied()
    }

    fn find_or_add(&mut self, signature: &Signature, position: &Position) -> usize {
        *self.index_of.entry(signature.clone()).or_insert_with(|| {
            let mut route = Route::default();
            route.method.clone_from(&signature.method);
            route.path.clone_from(&signature.path);
            route.source = position.clone();
            self.first_of_shape.entry(signature.shape()).or_insert(self.routes.len());
            self.routes.push(route);
            self.listings.push(Listing::default());
            self.routes.len() - 1
        })
    }
}

/// Of what a route has only once, the first mention holds.
fn merge(route: &mut Route, more: Route) {
    for (text, other) in
        [(&mut route.purpose, more.purpose), (&mut route.callers, more.callers), (&mut route.auth, more.auth)]
    {
        if text.is_empty() {
            *text = other;
        }
    }
    route.request_fields.extend(more.request_fields);
    route.examples.extend(more.examples);
    route.errors.extend(more.errors);
    if route.response.source.line == 0 {
        route.response.source = more.response.source;
    }
    route.response.status = route.response.status.or(more.response.status);
    route.response.fields.extend(more.response.fields);
    route.response.examples.extend(more.response.examples);
}

/// A list item such as ``- `GET /status` — says whether it is up``.
pub fn side_route(block: &Block) -> Option<SideRoute> {
    let Kind::Item { .. } = block.kind else { return None };
    let found = regex!("^`([A-Z]+ /[^` ]*)` ?(?:[—–:-] ?(.*))?$").captures(&block.text)?;
    let mut side = SideRoute::default();
    Signature { method: side.method, path: side.path } = signature::opening(&found[1], Form::Rooted).pop()?;
    side.description = found.get(2).map_or("", |text| text.as_str()).to_owned();
    side.source = block.position.clone();
    Some(side)
}
