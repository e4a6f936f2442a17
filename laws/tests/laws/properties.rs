//! The laws on larger Unicode inputs. The seed is fixed unless `PROPTEST_RNG_SEED` gives one, and
//! `PROPTEST_CASES` raises the number of cases.

use hledit_laws::generate::Choices;
use hledit_laws::laws::page::Query;
use hledit_laws::laws::{self, Version};
use hledit_laws::model::recovery::Drift;
use hledit_laws::model::request::Request;
use hledit_laws::model::target::Edit;
use hledit_laws::model::text;
use hledit_laws::targets;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn cases(cases: u32) -> ProptestConfig {
    // `proptest!` lets the environment override these.
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn choices(len: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), len)
}

fn unicode(most: usize) -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..most)
        .prop_map(|chars| chars.into_iter().filter(|c| !"\0\n".contains(*c)).collect())
}

/// Lines that repeat, lines of any characters, and lines longer than the core's index stride.
fn line() -> impl Strategy<Value = String> {
    prop_oneof![
        8 => select(&["", "a", "b", "}", "a\r", "\u{FEFF}", "é語🌲"][..]).prop_map(String::from),
        8 => unicode(24),
        1 => (unicode(4), 50..400_usize).prop_map(|(text, times)| text.repeat(times)),
    ]
}

/// A line whose row is within a few bytes of `bytes`, on either side.
fn line_near(bytes: usize) -> impl Strategy<Value = String> {
    (bytes - 70..bytes, unicode(4)).prop_map(|(len, end)| "x".repeat(len) + &end)
}

fn file(line: impl Strategy<Value = String>, most: usize) -> impl Strategy<Value = String> {
    let ended = (line, select(&["\n", "\r\n"][..])).prop_map(|(text, end)| text + end);
    (select(&["", "", text::BOM][..]), vec(ended, 0..most), select(&["", "last", "\r"][..]))
        .prop_map(|(bom, lines, last)| [bom, &lines.concat(), last].concat())
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn pages_in_any_chunks(source in file(line(), 60), choices in choices(40)) {
        let mut choices = Choices::new(&choices);
        laws::text::round_trip(source.as_bytes());
        laws::page::model(source.as_bytes(), &choices.query(&source), &choices.chunks());
    }

    #[test]
    fn edits_of_short_files(choices in choices(300)) {
        let mut choices = Choices::new(&choices);
        targets::edits(&Version::new(&choices.file(10)), &mut choices);
    }

    #[test]
    fn ops_and_patches(choices in choices(100), path in unicode(8)) {
        let mut choices = Choices::new(&choices);
        let source = choices.file(6);
        if let Edit::Ops(ops) = choices.edit(&text::File::new(&source)) {
            targets::ops(format!("{source}\0¶{path}#?TAG\n{ops}¶{path}\n{ops}").as_bytes());
        }
    }

    #[test]
    fn stale_edits(source in file(line(), 24), choices in choices(300)) {
        let (snapshot, mut choices) = (Version::new(&source), Choices::new(&choices));
        let live = Version::new(&choices.drifted(&snapshot.file));
        let drift = Drift::new(&snapshot.file, &live.file);
        for _ in 0..4 {
            laws::target::recovery(&snapshot, &live, &drift, &choices.edit(&snapshot.file));
        }
    }

    #[test]
    fn histories(choices in choices(400)) {
        targets::history(&choices);
    }

    #[test]
    fn patterns(choices in choices(300), needle in unicode(3), block in file(unicode(6), 8)) {
        let mut choices = Choices::new(&choices);
        let (tree, fold) = (choices.pattern(2), choices.one_in(3));
        laws::pattern::model(&tree, fold, &choices.block());
        laws::pattern::literal(&needle, &format!("{block}{needle}"));
        laws::pattern::line_by_line(&needle, fold, &block);
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn edits_of_long_files(source in file(line(), 80), choices in choices(300)) {
        targets::edits(&Version::new(&source), &mut Choices::new(&choices));
    }

    #[test]
    fn sessions(choices in choices(800)) {
        targets::session(&choices);
    }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn windows_at_their_size(source in file(prop_oneof![line(), line_near(4096), line_near(2048)], 5), choices in choices(300)) {
        targets::edits(&Version::new(&source), &mut Choices::new(&choices));
    }

    #[test]
    fn pages_at_their_size(source in file(prop_oneof![line(), line_near(51_070), line_near(25_530)], 4), choices in choices(9)) {
        laws::page::model(source.as_bytes(), &Query { offset: 1, limit: 9, search: None }, &Choices::new(&choices).chunks());
    }

    #[test]
    fn stale_proofs_at_the_size_of_a_reply(first in 1..2000_usize) {
        let version = Version::new("a\n");
        let anchors = (first..first + 1500).map(|line| text::anchor(line, "b")).collect();
        let request = Choices::new(&[]).batch(&version.file);
        let request = Request { proof: Some((text::revision(b"a\n"), anchors)), ..request };
        laws::batch::model(&version, request.to_json().as_bytes());
    }
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn each_caller_reviews_and_undoes_its_own_work(events in vec(any::<u8>(), 4..100)) {
        laws::callers::own_work(&events);
    }
}
