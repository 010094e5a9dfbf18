use bythebook_reader::{MAX_BYTES, read};

fn refusal(text: &str) -> String {
    read(text).expect_err("the text is refused").to_string()
}

#[test]
fn a_refusal_names_its_cause() {
    assert!(refusal("\u{feff} \n").contains("empty"));
    assert!(refusal("# Notes\n\nSend a `GET` first.").contains("no routes"));
    assert!(refusal(&"a".repeat(MAX_BYTES + 1)).contains("size limit"));
}

#[test]
fn sixty_four_levels_of_nesting_are_read_and_no_more() {
    let nested = |depth| format!("## GET /a\n{} text", ">".repeat(depth));
    assert!(read(&nested(64)).is_ok());
    assert!(refusal(&nested(65)).contains("line 2 are over the nesting limit"));
}
