//! The list of routes, from route tables and route headings, and the side routes of the notes.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};

use bythebook_spec::{Position, Route, SideRoute};

use super::section::Section;
use super::signature::{self, Signature};
use crate::diagnostic::{Diagnostics, quoted};
use crate::markdown::{Block, Kind, Row, Table};

const CALLER_WORDS: &[&str] =
    &["who", "caller", "auth", "authentication", "authorization", "access", "permission", "role"];

pub struct RouteColumns {
    /// One column that holds method and path, or the method's and then the path's.
    signature: Vec<usize>,
    purpose: Option<usize>,
    callers: Option<usize>,
}

impl RouteColumns {
    pub fn find(table: &Table) -> Option<Self> {
        let signature = match table.column_of(&[], |cell| Signature::opening(&cell.plain).is_some()) {
            Some(both) => vec![both],
            None => vec![
                table.column_of(&[], |cell| signature::method(&cell.plain).is_some())?,
                table.column_of(&[], |cell| signature::path(&cell.plain).is_some())?,
            ],
        };
        let callers = table.column_headed(&signature, CALLER_WORDS);
        let taken = [&signature, callers.as_slice()].concat();
        let purpose =
            table.column_headed(&taken, &["purpose", "description"]).or_else(|| table.wordiest_column(&taken));
        Some(Self { signature, purpose, callers })
    }

    fn signature_text(&self, row: &Row) -> String {
        self.signature.iter().map(|&column| row.cells[column].plain.as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// Routes in the order of their first mention. A row and a section of one route give one entry.
#[derive(Default)]
pub struct Routes {
    routes: Vec<Route>,
    index_of: HashMap<Signature, usize>,
    with_row: HashSet<usize>,
    with_section: HashSet<usize>,
}

impl Routes {
    pub fn add_table(&mut self, table: &Table, columns: &RouteColumns, diagnostics: &mut Diagnostics) {
        for row in &table.rows {
            let written = columns.signature_text(row);
            let Some(signature) = Signature::opening(&written) else {
                let message = format!("this row is not read: {} is not a method and a path", quoted(&written));
                diagnostics.warn(&row.position, message);
                continue;
            };
            if written.split(' ').count() > 2 {
                diagnostics.warn(&row.position, format!("only one method and path are read of {}", quoted(&written)));
            }
            let index = self.find_or_add(&signature, &row.position);
            if !self.with_row.insert(index) {
                diagnostics.warn(&row.position, "this row is not read: an earlier one has the same method and path");
                continue;
            }
            if let Some(column) = columns.purpose {
                self[index].purpose.clone_from(&row.cells[column].text);
            }
            if let Some(column) = columns.callers {
                self[index].callers.clone_from(&row.cells[column].text);
            }
        }
    }

    /// Returns the index of the section's route.
    pub fn open_section(&mut self, section: &Section<'_>, diagnostics: &mut Diagnostics) -> usize {
        let position = &section.blocks[0].position;
        let index = self.find_or_add(&section.signature, position);
        if self.with_section.insert(index) {
            self[index].source = position.clone();
        } else {
            diagnostics.warn(position, "an earlier section has the same method and path: the two are read as one");
        }
        index
    }

    /// Drops the mentions of routes proper, and repeats.
    pub fn keep_unlisted(&self, side_routes: &mut Vec<SideRoute>) {
        let mut seen = HashSet::new();
        side_routes.retain(|side| {
            let signature = Signature { method: side.method.clone(), path: side.path.clone() };
            !self.index_of.contains_key(&signature) && seen.insert(signature)
        });
    }

    pub fn into_vec(self) -> Vec<Route> {
        self.routes
    }

    fn find_or_add(&mut self, signature: &Signature, position: &Position) -> usize {
        *self.index_of.entry(signature.clone()).or_insert_with(|| {
            let mut route = Route::default();
            route.method.clone_from(&signature.method);
            route.path.clone_from(&signature.path);
            route.source = position.clone();
            self.routes.push(route);
            self.routes.len() - 1
        })
    }
}

impl Index<usize> for Routes {
    type Output = Route;

    fn index(&self, index: usize) -> &Route {
        &self.routes[index]
    }
}

impl IndexMut<usize> for Routes {
    fn index_mut(&mut self, index: usize) -> &mut Route {
        &mut self.routes[index]
    }
}

/// A list item such as ``- `GET /status` — says whether it is up``.
pub fn side_route(block: &Block) -> Option<SideRoute> {
    let Kind::Item { .. } = block.kind else { return None };
    let found = regex!("^`([A-Z]+ /[^` ]*)` ?(?:[—–:-] ?(.*))?$").captures(&block.text)?;
    let mut side = SideRoute::default();
    Signature { method: side.method, path: side.path } = Signature::opening(&found[1])?;
    side.description = found.get(2).map_or("", |text| text.as_str()).to_owned();
    side.source = block.position.clone();
    Some(side)
}
