//! The table of access recipes.

use bythebook_spec::{Recipe, Setting, slug};

use super::columns::mentions;
use super::settings::{self, Term};
use crate::diagnostic::{Diagnostics, quoted};
use crate::markdown::inline::mask_code;
use crate::markdown::{Cell, Row, Table};

pub struct RecipeColumns {
    need: usize,
    /// Each other column, with the setting that its header names, if it names one.
    settings: Vec<(usize, Option<String>)>,
}

impl RecipeColumns {
    pub fn find(table: &Table, heading: &str) -> Option<Self> {
        let is_prose = |cell: &Cell| !cell.text.is_empty() && terms(cell).any(|term| term.is_none());
        let need = (table.columns_except(&[]).filter(|&column| setting_name(&table.header[column]).is_none()))
            .min_by_key(|&column| table.rows.len() - table.count(column, is_prose))?;
        let settings: Vec<_> =
            table.columns_except(&[need]).map(|column| (column, setting_name(&table.header[column]))).collect();

        let is_group = |term: Term| matches!(term.setting, Setting::Group { .. } | Setting::EmptyGroup);
        let gives_groups = |(column, name): &(usize, Option<String>)| {
            name.is_some() && table.cells(*column).flat_map(terms).flatten().any(is_group)
        };
        let is_titled = mentions(heading, &["recipe"]) && table.column_of(&[need], |cell| !is_prose(cell)).is_some();
        (is_titled || settings.iter().any(gives_groups)).then_some(Self { need, settings })
    }

    pub fn read(&self, table: &Table, diagnostics: &mut Diagnostics) -> Vec<Recipe> {
        table.rows.iter().filter_map(|row| self.read_row(row, diagnostics)).collect()
    }

    fn read_row(&self, row: &Row, diagnostics: &mut Diagnostics) -> Option<Recipe> {
        let need = &row.cells[self.need].text;
        let mut recipe = Recipe::default();
        recipe.label = need[..mask_code(need).find([':', ',', '(']).unwrap_or(need.len())].trim().to_owned();
        recipe.id = slug(&recipe.label);
        if recipe.id.is_empty() {
            diagnostics.warn(
                "unread-row",
                &row.position,
                "this row is not read: a recipe opens with words that name it",
            );
            return None;
        }
        recipe.need.clone_from(need);
        recipe.source = row.position.clone();

        for (column, header) in &self.settings {
            let cell = &row.cells[*column].text;
            for part in settings::parts(cell) {
                if let Err(reason) = add_setting(&mut recipe, part, header.as_deref()) {
                    diagnostics.warn(
                        "unread-setting",
                        &row.position,
                        format!("this recipe cannot be tested: {} {reason}", quoted(part)),
                    );
                    recipe.unread.push(part.to_owned());
                }
            }
            for remark in settings::settings_in_remarks(cell) {
                let message =
                    format!("{} follows a semicolon, so it is a remark: join settings with commas", quoted(remark));
                diagnostics.warn("unread-setting", &row.position, message);
            }
        }
        Some(recipe)
    }
}

fn add_setting(recipe: &mut Recipe, part: &str, header: Option<&str>) -> Result<(), &'static str> {
    let term = settings::term(part)
        .ok_or("is none of `null`, any, an empty group, a named group (the staff group) and `setting: value`")?;
    let name = term.name.or(header.map(str::to_owned)).ok_or("names no setting, and neither does its column")?;
    if recipe.settings.contains_key(&name) {
        return Err("gives a setting a second value");
    }
    recipe.settings.insert(name, term.setting);
    Ok(())
}

fn terms(cell: &Cell) -> impl Iterator<Item = Option<Term>> {
    settings::parts(&cell.text).into_iter().map(settings::term)
}

fn setting_name(header: &Cell) -> Option<String> {
    let is_identifier = header.text.contains(['`', '_']) && regex!("^[A-Za-z0-9_]{1,64}$").is_match(&header.plain);
    is_identifier.then(|| header.plain.to_lowercase())
}
