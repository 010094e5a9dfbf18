//! The steps that all races share.

use super::Random;

/// The steps that run `calls` side by side, read everything back and check the history.
pub fn race_steps(random: &mut Random, calls: &[String], answers: &str, reads: &[String]) -> Vec<String> {
    let rows: String = calls.iter().map(|call| format!("\n      | {call} |")).collect();
    let mut steps =
        vec![format!("When {} at a time:{rows}", random.between(3, 8)), format!("Then every answer is {answers}")];
    steps.extend(reads.iter().map(|read| format!("When {read}")));
    steps.push("Then the calls took effect one at a time".into());
    steps
}
