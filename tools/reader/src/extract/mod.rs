//! Finds the contract in a document's blocks.

mod causes;
mod columns;
mod errors;
mod examples;
mod fields;
mod identity;
mod limits;
mod quantities;
mod recipes;
mod routes;
mod section;
mod settings;
mod signature;
mod tables;

use std::collections::HashMap;

use bythebook_spec::{Position, Spec};

use crate::diagnostic::Diagnostics;
use crate::markdown::{Block, Document, Kind};
use routes::Routes;
use section::Section;
use tables::Layout;

pub fn spec(document: &Document, diagnostics: &mut Diagnostics) -> Spec {
    let mut extractor = Extractor { spec: Spec::default(), routes: Routes::default(), diagnostics };
    let mut rest = document.blocks.as_slice();
    while let Some(block) = rest.first() {
        let length = match Section::at_start_of(rest) {
            Some(section) => {
                extractor.section(document, &section);
                section.blocks.len()
            }
            None => {
                extractor.block(block, None);
                1
            }
        };
        rest = &rest[length..];
    }
    extractor.finish(document)
}

struct Extractor<'a> {
    spec: Spec,
    routes: Routes,
    diagnostics: &'a mut Diagnostics,
}

impl Extractor<'_> {
    fn section(&mut self, document: &Document, section: &Section<'_>) {
        let route = self.routes.open_section(section, self.diagnostics);
        section.describe(&mut self.routes[route], document);
        for block in section.blocks {
            self.block(block, Some(route));
        }
    }

    /// `route` is the one in whose section the block stands.
    fn block(&mut self, block: &Block, route: Option<usize>) {
        let diagnostics = &mut *self.diagnostics;
        let Kind::Table(table) = &block.kind else {
            tables::report_stray_rows(block, diagnostics);
            if route.is_none() {
                self.spec.side_routes.extend(routes::side_route(block));
            }
            return;
        };
        match tables::recognise(table, &block.position, route.is_some(), diagnostics) {
            Some(Layout::Routes(columns)) => self.routes.add_table(table, &columns, diagnostics),
            Some(Layout::Errors(columns)) => {
                let rows = route.map_or(&mut self.spec.errors, |route| &mut self.routes[route].errors);
                rows.extend(columns.read(table, diagnostics));
            }
            Some(Layout::Limits(columns)) => self.spec.limits.extend(columns.read(table, diagnostics)),
            Some(Layout::Recipes(columns)) => self.spec.recipes.extend(columns.read(table, diagnostics)),
            None => {}
        }
    }

    fn finish(self, document: &Document) -> Spec {
        let Self { mut spec, routes, diagnostics } = self;
        spec.format_version = Spec::FORMAT_VERSION;
        spec.base_url = identity::base_url(document);
        spec.service = identity::service(document, spec.base_url.as_deref());
        routes.keep_unlisted(&mut spec.side_routes);
        spec.routes = routes.into_vec();
        for rows in spec.routes.iter_mut().map(|route| &mut route.errors).chain([&mut spec.errors]) {
            errors::merge_repeats(rows);
        }
        number_repeats(spec.limits.iter_mut().map(|limit| (&mut limit.id, &limit.source)), diagnostics);
        number_repeats(spec.recipes.iter_mut().map(|recipe| (&mut recipe.id, &recipe.source)), diagnostics);
        spec
    }
}

/// A slug has no two hyphens in a row, so a numbered id equals no other.
fn number_repeats<'a>(ids: impl Iterator<Item = (&'a mut String, &'a Position)>, diagnostics: &mut Diagnostics) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (id, position) in ids {
        let count = *uses.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            *id = format!("{id}--{count}");
            diagnostics.warn(position, format!("an earlier row has the same label, so this one gets the id `{id}`"));
        }
    }
}
