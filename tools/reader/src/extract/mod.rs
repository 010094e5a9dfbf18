//! Finds the contract in a document's blocks.

mod causes;
mod columns;
mod errors;
mod examples;
mod field_table;
mod fields;
mod identity;
mod infer;
mod limits;
mod outline;
pub mod path;
mod quantities;
mod recipes;
pub mod requests;
mod route_table;
mod routes;
mod section;
mod settings;
mod signature;
pub mod tables;

use std::collections::{HashMap, HashSet};

use bythebook_spec::{ErrorRow, Position, Route, Spec};

use crate::diagnostic::{Diagnostics, Severity};
use crate::markdown::{Document, Kind};
use errors::FIRST_ERROR_STATUS;
use outline::Section;
use route_table::RouteTable;
pub use routes::Listing;
use routes::Routes;
pub use section::Topic;
use tables::Layout;

/// The spec, and where each of its routes is declared.
pub fn spec(document: &Document, diagnostics: &mut Diagnostics) -> (Spec, Vec<Listing>) {
    let mut spec = Spec::default();
    spec.format_version = Spec::FORMAT_VERSION;
    spec.base_url = identity::base_url(document);
    spec.service = identity::service(document, spec.base_url.as_deref());
    let mut extractor =
        Extractor { document, spec, routes: Routes::default(), read_tables: HashSet::new(), diagnostics };

    extractor.route_tables();
    let mut next = 0;
    for section in extractor.sections() {
        (next..section.range.start).for_each(|index| extractor.block(index, None));
        next = section.range.end;
        extractor.section(&section);
    }
    (next..document.blocks.len()).for_each(|index| extractor.block(index, None));
    extractor.finish()
}

struct Extractor<'a> {
    document: &'a Document,
    spec: Spec,
    routes: Routes,
    /// The indexes of the blocks that were read as routes or as fields.
    read_tables: HashSet<usize>,
    diagnostics: &'a mut Diagnostics,
}

impl Extractor<'_> {
    fn route_tables(&mut self) {
        for (index, block) in self.document.blocks.iter().enumerate() {
            if let Kind::Table(table) = &block.kind
                && !tables::is_headed_as_limits(table)
                && let Some(routes) = RouteTable::find(table, &block.position)
            {
                routes.read(&mut self.routes, self.diagnostics);
                self.read_tables.insert(index);
            }
        }
    }

    /// Infers the routes first, if neither a table nor a heading gives one.
    fn sections(&mut self) -> Vec<Section> {
        let named = outline::named_sections(&self.document.blocks);
        if !named.is_empty() {
            return named;
        }
        if self.routes.is_empty() {
            infer::routes(self.document, self.spec.base_url.as_deref(), &mut self.routes, self.diagnostics);
        }
        let mut implied = outline::implied_sections(&self.document.blocks);
        implied.retain(|section| section.signatures.iter().all(|signature| self.routes.has(signature)));
        implied
    }

    fn section(&mut self, section: &Section) {
        let blocks = &self.document.blocks[section.range.clone()];
        let mut field_tables = Vec::new();
        let mut route = section::describe(blocks, self.document, &mut field_tables, self.diagnostics);
        self.read_tables.extend(field_tables.into_iter().map(|index| section.range.start + index));
        section.range.clone().for_each(|index| self.block(index, Some(&mut route)));
        if !section.is_named {
            route.purpose.clone_from(&blocks[0].text);
        }
        for signature in &section.signatures {
            if self.routes.add_section(signature, &route, section.is_named) {
                let message = "an earlier section has the same method and path: the two are read as one";
                self.diagnostics.warn("repeated-route", &route.source, message);
            }
        }
    }

    /// `route` is the one in whose section the block stands.
    fn block(&mut self, index: usize, route: Option<&mut Route>) {
        let (block, diagnostics) = (&self.document.blocks[index], &mut *self.diagnostics);
        let Kind::Table(table) = &block.kind else {
            tables::report_stray_rows(block, diagnostics);
            if route.is_none() {
                self.spec.side_routes.extend(routes::side_route(block));
            }
            return;
        };
        if self.read_tables.contains(&index) {
            return tables::report_ragged_rows(table, Severity::Warning, diagnostics);
        }
        match tables::recognise(table, &block.position, route.is_some(), diagnostics) {
            Some(Layout::Errors(columns)) => {
                let rows = columns.read(table, diagnostics);
                self.answers(rows, route);
            }
            Some(Layout::Limits(columns)) => self.spec.limits.extend(columns.read(table, diagnostics)),
            Some(Layout::Recipes(columns)) => self.spec.recipes.extend(columns.read(table, diagnostics)),
            None => {}
        }
    }

    fn answers(&mut self, rows: Vec<ErrorRow>, mut route: Option<&mut Route>) {
        for row in rows {
            match (route.as_deref_mut(), row.status >= FIRST_ERROR_STATUS) {
                (Some(route), true) => route.errors.push(row),
                (None, true) => self.spec.errors.push(row),
                (Some(route), false) if route.response.status.is_none_or(|status| status == row.status) => {
                    (route.response.status, route.response.source) = (Some(row.status), row.source);
                }
                _ => self.diagnostics.note("unread-row", &row.source, "this row is not read: its status is no error"),
            }
        }
    }

    fn finish(self) -> (Spec, Vec<Listing>) {
        let Self { mut spec, routes, diagnostics, .. } = self;
        routes.keep_unlisted(&mut spec.side_routes);
        let listings;
        (spec.routes, listings) = routes.into_parts();
        for rows in spec.routes.iter_mut().map(|route| &mut route.errors).chain([&mut spec.errors]) {
            errors::merge_repeats(rows);
        }
        number_repeats(spec.limits.iter_mut().map(|limit| (&mut limit.id, &limit.source)), diagnostics);
        number_repeats(spec.recipes.iter_mut().map(|recipe| (&mut recipe.id, &recipe.source)), diagnostics);
        (spec, listings)
    }
}

/// A slug has no two hyphens in a row, so a numbered id equals no other.
fn number_repeats<'a>(ids: impl Iterator<Item = (&'a mut String, &'a Position)>, diagnostics: &mut Diagnostics) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (id, position) in ids {
        let count = *uses.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            *id = format!("{id}--{count}");
            diagnostics.warn(
                "repeated-label",
                position,
                format!("an earlier row has the same label, so this one gets the id `{id}`"),
            );
        }
    }
}
