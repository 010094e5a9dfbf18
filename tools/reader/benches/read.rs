//! Times the reader on a real manual, as written and collapsed, and on both at ten times the size.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bythebook_spec::Builtin;

const RUNS: usize = 21;

fn main() {
    let manual = Builtin::ALL.iter().map(|builtin| builtin.readme()).max_by_key(|readme| readme.len());
    let manual = manual.expect("a service is built in");
    // Each copy has paths of its own, so that the spec grows with the text.
    let tenfold: String = (0..10).map(|copy| manual.replace("POST /", &format!("POST /v{copy}/"))).collect();

    report("first read in a process", manual, time(manual));
    for (name, text) in [("manual", manual), ("ten times", &tenfold)] {
        let collapsed = text.split_whitespace().collect::<Vec<_>>().join(" ");
        report(name, text, median(text));
        report(&format!("{name}, collapsed"), &collapsed, median(&collapsed));
    }
}

fn time(text: &str) -> Duration {
    let start = Instant::now();
    black_box(bythebook_reader::read(black_box(text))).expect("the manual has routes");
    start.elapsed()
}

fn median(text: &str) -> Duration {
    let mut times: Vec<Duration> = (0..RUNS).map(|_| time(text)).collect();
    times.sort();
    times[RUNS / 2]
}

fn report(name: &str, text: &str, time: Duration) {
    println!("{name:<24} {:>5} KB {time:>9.1?}", text.len() / 1000);
}
