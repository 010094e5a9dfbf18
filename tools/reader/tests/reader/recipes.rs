use bythebook_reader::Reading;
use serde_json::json;

use crate::{SHELF, assert_warnings, read, read_fragment};

fn read_cells(group: &str, others: &str) -> Reading {
    read_fragment(&format!("## Recipes\n| Need | `see_group` | Others |\n|-|-|-|\n| Club | {group} | {others} |"))
}

#[test]
fn a_recipe_is_named_by_the_words_that_open_it() {
    let recipes = read(SHELF).spec.recipes;
    let names: Vec<_> = recipes.iter().map(|recipe| (recipe.id.as_str(), recipe.need.as_str())).collect();
    assert_eq!(names, [("open-shelf", "Open shelf (a hallway)"), ("book-club", "Book club: members only")]);
}

#[test]
fn each_form_of_a_cell_gives_its_setting() {
    let others = "`a: \"x, y\"`, `b`: the night staff group (paid, mostly), `c`: an empty group + `d`: any, \
                  `e`: a `text` column such as `to_id`; the owner fills it, or not";
    let reading = read_cells("`null` + `guests: true`", others);
    assert_warnings(&reading, &[]);
    let expected = json!({
        "see_group": {"kind": "value", "value": null},
        "guests": {"kind": "value", "value": true},
        "a": {"kind": "value", "value": "x, y"},
        "b": {"kind": "group", "name": "night-staff"},
        "c": {"kind": "empty_group"},
        "d": {"kind": "any"},
        "e": {"kind": "column", "name": "to_id", "column_type": "text"},
    });
    assert_eq!(json!(reading.spec.recipes[0].settings), expected);
}

#[test]
fn any_other_form_is_unread_and_a_warning() {
    for (group, others, unread) in [
        ("whoever asks", "—", "whoever asks"),
        ("the same group", "—", "the same group"),
        ("any", "`scope: own`", "`scope: own`"),
        ("any", "the staff group", "the staff group"),
        ("any", "`see_group: null`", "`see_group: null`"),
    ] {
        let reading = read_cells(group, others);
        assert_eq!(reading.spec.recipes[0].unread, [unread]);
        assert_warnings(&reading, &[(4, unread)]);
    }
}

#[test]
fn a_setting_after_a_semicolon_is_a_remark_and_a_warning() {
    let reading = read_cells("any", "`a: 1`; `b: 2`");
    assert_eq!(reading.spec.recipes[0].settings.keys().collect::<Vec<_>>(), ["a", "see_group"]);
    assert_warnings(&reading, &[(4, "follows a semicolon")]);
}

#[test]
fn groups_in_its_cells_mark_a_recipe_table_under_any_heading() {
    let spec = read_fragment("| `see_group` | Use |\n|-|-|\n| the club group | Club |").spec;
    assert_eq!(spec.recipes[0].label, "Club");
}
