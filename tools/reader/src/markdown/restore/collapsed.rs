//! Puts the line breaks back into a text whose own are gone or fall anywhere.

use super::heading::Titles;
use super::{Restored, table};
use crate::markdown::inline::{mask_code, range_in};

const BLOCK_END: &str = "\n\n";

pub fn restore(source: &str) -> Restored {
    let line = source.replace(['\n', '\t'], " ");
    let words: Vec<&str> = line.split_whitespace().collect();
    let mut writer = Writer { line: &line, titles: Titles::cited_in(&line), restored: Restored::default() };
    let mut at = 0;
    while at < words.len() {
        at = if is_fence(words[at]) { writer.code_block(&words, at) } else { writer.section(&words, at) };
    }
    writer.restored
}

struct Writer<'a> {
    line: &'a str,
    titles: Titles,
    restored: Restored,
}

impl<'a> Writer<'a> {
    /// Writes the code block that opens at word `at`, and returns the index of the word after it.
    fn code_block(&mut self, words: &[&'a str], at: usize) -> usize {
        let next_fence = find_after(words, at, |index| is_fence(words[index]));
        let is_closed = words.get(next_fence).is_some_and(|fence| is_bare(fence));
        // Fences go missing in damaged files. Only a block with a language and an end may hold a heading.
        let end = if is_closed && !is_bare(words[at]) {
            next_fence
        } else {
            find_after(&words[..next_fence], at, |index| words[index] != "#" && opens_heading(words, index))
        };
        if end > at + 1 {
            let closer: String = words[at].chars().take_while(|mark| matches!(mark, '`' | '~')).collect();
            self.restored.push(self.line, words[at], "\n");
            self.restored.push(self.line, self.join(&words[at + 1..end]), &format!("\n{closer}{BLOCK_END}"));
        }
        if is_closed && end == next_fence { end + 1 } else { end }
    }

    /// Writes everything from word `at` to the next heading or fence, and returns the index of that.
    fn section(&mut self, words: &[&'a str], at: usize) -> usize {
        let end = find_after(words, at, |index| is_fence(words[index]) || opens_heading(words, index));
        let mut body = at;
        if opens_heading(words, at) {
            body += 1 + self.titles.length(&words[at + 1..end]);
            self.restored.push(self.line, self.join(&words[at..body]), BLOCK_END);
        }
        let text = self.join(&words[body..end]);
        let mut written = 0;
        for rows in table::find(text) {
            self.prose(&text[written..rows[0].start]);
            for row in rows {
                written = row.end;
                self.restored.push(self.line, &text[row], "\n");
            }
            self.restored.markdown.push('\n');
        }
        self.prose(&text[written..]);
        end
    }

    /// Nothing marks the end of a list, so its last item keeps the paragraphs that follow it.
    fn prose(&mut self, text: &str) {
        let text = text.trim();
        let masked = mask_code(text);
        let bullet_after_sentence_or_before_name = regex!(r"[.:;!?][)*\x22]* +([-*]) | (-) +[\x01*]");
        let mut start = 0;
        for found in bullet_after_sentence_or_before_name.captures_iter(&masked) {
            let bullet = found.get(1).or(found.get(2)).map_or(start, |bullet| bullet.start());
            self.restored.push(self.line, &text[start..bullet], "\n");
            start = bullet;
        }
        self.restored.push(self.line, &text[start..], BLOCK_END);
    }

    fn join(&self, words: &[&'a str]) -> &'a str {
        match (words.first(), words.last()) {
            (Some(first), Some(last)) => &self.line[range_in(self.line, first).start..range_in(self.line, last).end],
            _ => &self.line[..0],
        }
    }
}

fn find_after(words: &[&str], at: usize, fits: impl Fn(usize) -> bool) -> usize {
    (at + 1..words.len()).find(|&index| fits(index)).unwrap_or(words.len())
}

fn is_fence(word: &str) -> bool {
    (word.starts_with("```") || word.starts_with("~~~")) && regex!(r"^(?:`+|~+)[A-Za-z0-9_+-]*$").is_match(word)
}

fn is_bare(fence: &str) -> bool {
    fence.ends_with(['`', '~'])
}

/// A lone `#` is also a word ("# of rows"), so it must stand between an end and a capital.
fn opens_heading(words: &[&str], index: usize) -> bool {
    let is_capitalised = |word: &&str| word.starts_with(char::is_uppercase);
    match words[index] {
        "#" if index == 0 || words[index - 1] == "---" => true,
        "#" => words[index - 1].ends_with(['.', '|', '`']) && words.get(index + 1).is_some_and(is_capitalised),
        word => word.len() <= 6 && word.bytes().all(|byte| byte == b'#'),
    }
}
