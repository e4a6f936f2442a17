mod attachments;
mod blocks;
mod damaged;
mod laws;
mod lists;
mod matches;
mod meaning;
mod members;
mod review;
mod rewrites;
mod symbols;
mod verdicts;

use hledit_core::Text;

fn text(content: &str) -> Text {
    Text::new(content).unwrap()
}

/// A file name and a valid file for each language.
fn samples() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = include_str!("tests/samples.txt").split("--- ").skip(1);
    files.map(|file| file.split_once('\n').unwrap())
}
