//! What a plan tells its caller: notices, excerpts, and the lines of a refusal.

use super::*;
use crate::{
    FileHash, LineNumber, PlainText, Repair, Review, Revision, Splices, Structure, Syntax,
    SyntaxNotice, SyntaxRefusal, Text,
};

fn notices(script: &str) -> Vec<Notice> {
    Script::run(script).notices().to_vec()
}

#[test]
fn a_carried_edit_says_how_far_it_went() {
    let from = Revision::of("a\nb\nc\n").tag();
    let recovered = |shift| Notice::Recovered { from, shift };
    for (script, expected) in [
        ("f: insert head:/+m/+n; f0: delete 2/delete 3", vec![recovered(Some(2))]),
        ("f= b|c; f0: delete 3", vec![recovered(Some(-1))]),
        ("f: insert after 2:/+n; f0: delete 1/delete 3", vec![recovered(None)]),
        ("f= a|b|c|n; f0: rename to g", vec![recovered(Some(0))]),
        ("f= a|b|c|n; f0: delete 1 & f-: delete 1", vec![recovered(Some(0))]),
        ("f: delete 1 & f: delete 2", vec![]),
        ("f= a|b|c|a2; f0* a > X", vec![recovered(Some(0)), Notice::OccurrencesLeft]),
        ("f= a|b|c|n; f0* a > X", vec![recovered(Some(0))]),
        ("f= a|b|c|n; f0: delete block 2", vec![Notice::Block(1..2), recovered(Some(0))]),
        ("f: replace block 2:/+X", vec![Notice::Block(1..2)]),
    ] {
        assert_eq!(notices(&format!("f= a|b|c; {script}")), expected, "{script}");
    }
}

#[test]
fn a_row_that_repeats_the_line_outside_its_range_is_pointed_out() {
    let repeat =
        |edge, lines, index| Notice::EdgeRepeat { edge, lines, beside: LineNumber::of(index) };
    for (script, expected) in [
        ("f= a|b|c|d; f: replace 2..3:/+a/+X", vec![repeat(Edge::First, 1..3, 0)]),
        ("f= a|b|c|d; f: replace 2..3:/+X/+d", vec![repeat(Edge::Last, 1..3, 3)]),
        ("f= a|b|c|d; f: replace 3:/+d/delete 1", vec![repeat(Edge::Last, 2..3, 3)]),
        ("f= a|b|c|d; f: replace 2:/+a/delete 1", vec![]),
        ("f= a|b|c|d; f: replace 2:/+c/delete 3", vec![]),
        ("f= a|b|c|d; f: insert after 1:/+a", vec![]),
        ("f= a|a|c; f: replace 2:/+a/+X", vec![]),
        ("f= a|b|c|c; f: replace 2..3:/+X/+c", vec![]),
        ("f=  |b; f: replace 2:/+ ", vec![]),
        ("f= a|b; f~ b > a", vec![]),
        ("f=  a|a; f: indent 2 by 1", vec![]),
    ] {
        assert_eq!(notices(script), expected, "{script}");
    }
}

/// The notices of writing `new` over `old`.
fn of_write(old: &str, new: &str, checks: RowChecks) -> Vec<Notice> {
    let mut sandbox = Sandbox::default();
    sandbox.put(F, Some(old));
    let targets = [target(F, Some(old), Edit::Write(new.into()))];
    sandbox.plan(&sandbox.files(), &targets, false, checks).outcomes.remove(0).notices
}

#[test]
fn a_comment_in_place_of_many_lines_is_pointed_out() {
    let old = content(&numbers(12));
    let warning = |index, removed| [Notice::Placeholder { line: LineNumber::of(index), removed }];
    let warns =
        |line: &str| of_write(&old, &format!("1\n{line}\n12\n"), RowChecks::On) == warning(1, 10);
    for line in
        ["// ...", "  # … Existing stuff", "/* unchanged */", "... rest of the file", "-- omitted"]
    {
        assert!(warns(line), "{line}");
    }
    for line in ["// the rest", "// wait...", "...rest", "... go on", "unchanged = 1", "//"] {
        assert!(!warns(line), "{line}");
    }
    for (new, expected) in [
        ("1|x|# ...|7|8|9|10|11|12", &warning(2, 5)[..]),
        ("1|x|y|# ...|7|8|9|10|11|12", &[]),
        ("1|# ...|6|7|8|9|10|11|12", &[]),
        // Changes with up to two lines between them count as one.
        ("1|# ...|5|6|10|11|12", &warning(1, 6)),
        ("1|# ...|5|6|7|11|12", &[]),
    ] {
        assert_eq!(of_write(&old, &content(new), RowChecks::On), expected, "{new}");
    }
    assert_eq!(of_write(&old, "# ...\n", RowChecks::Off), []);
    assert_eq!(of_write(&format!("  # ...\n{old}"), "# ...\n", RowChecks::On), []);
    assert_eq!(notices(&format!("f= # ...; f! {}; undo 0", numbers(12))), []);
}

#[test]
fn a_whole_content_may_lose_what_a_read_does_not_show() {
    let of = |old, new| of_write(old, new, RowChecks::On);
    assert_eq!(of("\u{feff}a\r\n", "a\n"), [Notice::BomLost, Notice::CrlfLost]);
    assert_eq!(of("\u{feff}a\r\n", "\u{feff}b\r\n"), []);
    assert_eq!(of("a\n", "b\n"), []);
}

#[test]
fn new_text_that_no_file_should_get_is_refused() {
    let fault = |edit, checks| {
        let sandbox = Script::run("f= a").sandbox;
        let version =
            Some("a\n").filter(|_| !matches!(&edit, Edit::Ops(Ok(ops)) if Ops::creates_file(ops)));
        let targets = [target(if version.is_some() { F } else { G }, version, edit)];
        let refusal = sandbox.plan(&sandbox.files(), &targets, false, checks).refusal;
        refusal.map(|refusal| format!("{:?}", refusal.fault))
    };
    let [labelled, created, nul] =
        ["replace 1:\n+1| a", "create:\n+1| a", "replace 1:\n+\0"].map(Ops::parse);
    let string =
        |new: &str| Edit::Content { old: "a".into(), new: new.into(), matches: Matches::Only };
    let pasted = || {
        [
            Edit::Ops(labelled.clone()),
            Edit::Ops(created.clone()),
            string("1| a"),
            Edit::Write("1| a".into()),
        ]
    };
    for edit in pasted() {
        assert_eq!(fault(edit, RowChecks::On).as_deref(), Some("Pasted(\"1| a\")"));
    }
    for edit in pasted() {
        assert_eq!(fault(edit, RowChecks::Off), None);
    }
    for edit in [Edit::Ops(nul.clone()), string("\0")] {
        assert_eq!(fault(edit, RowChecks::Off).as_deref(), Some("Nul"));
    }
    assert_eq!(fault(Edit::Write("\0".into()), RowChecks::On).as_deref(), Some("Version(Binary)"));
    assert_eq!(of_write("1| a\n", "1| b\n", RowChecks::On), []);
    assert_eq!(Script::run("f= a; f= b; f0! \0").result(), "Overwrite");
}

/// Finds an error in each line that starts with `!`, and reports each review that may repair.
struct Critic;

impl Syntax for Critic {
    fn parse<'t>(&self, text: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal> {
        PlainText.parse(text)
    }

    fn review<'t>(&self, splices: Splices<'t>, repair: Repair) -> Review<'t> {
        let new = splices.apply().to_text();
        let errors = new.lines().enumerate().filter(|(_, line)| line.starts_with('!'));
        let errors = errors
            .map(|(index, _)| LineNumber::of(index))
            .map(|line| SyntaxNotice::Error { line, noticed: line, message: String::new() });
        let may_repair = SyntaxNotice::Unchecked { reason: "may repair".into() };
        Review {
            notices: errors.chain((repair == Repair::Allowed).then_some(may_repair)).collect(),
            splices,
        }
    }
}

/// The notices of each target, where `f` has `start`, and the file in `judged` has a [`Critic`].
fn reviews(start: &str, judged: usize, sections: &[(usize, &str)]) -> Vec<String> {
    let sandbox = Script::run(&format!("f= {start}")).sandbox;
    let mut files = sandbox.files();
    files[judged].syntax = Box::new(Critic);
    let parsed: Vec<_> =
        sections.iter().map(|(_, ops)| Ops::parse(&ops.replace('/', "\n"))).collect();
    let targets = sections.iter().zip(&parsed).map(|(&(file, text), ops)| {
        target(
            file,
            None,
            if ops.is_ok() { Edit::Ops(ops.clone()) } else { Edit::Write(text.into()) },
        )
    });
    let plan = sandbox.plan(&files, &targets.collect::<Vec<_>>(), false, RowChecks::On);
    let word = |notice: &Notice| match notice {
        Notice::Syntax(SyntaxNotice::Error { line, .. }) => format!("error {line}"),
        Notice::Syntax(_) => "may repair".into(),
        other => format!("{other:?}"),
    };
    plan.outcomes
        .iter()
        .map(|it| it.notices.iter().map(word).collect::<Vec<_>>().join(", "))
        .collect()
}

#[test]
fn a_lone_target_is_judged_as_it_is_made_and_several_together() {
    let (breaks, mends) = ((F, "insert after 1:/+!"), (F, "delete 2"));
    assert_eq!(reviews("a|b", F, &[breaks]), ["error 2, may repair"]);
    assert_eq!(reviews("a|b", F, &[breaks, (G, "x")]), ["error 2, may repair", ""]);
    assert_eq!(reviews("a|b", F, &[breaks, mends]), ["", ""]);
    assert_eq!(reviews("a|b", F, &[breaks, (F, "delete 1"), (G, "x")]), ["", "error 1", ""]);
    assert_eq!(reviews("!|b", F, &[(F, "indent 2 by 1")]), ["error 1"]);
    assert_eq!(reviews("a", G, &[(G, "!")]), ["error 1"]);
    assert_eq!(reviews("a", G, &[(G, "create:/+a/+!")]), ["error 2"]);
    assert_eq!(reviews("a", G, &[(F, "replace 1:/+!/rename to g")]), ["error 1, may repair"]);
    assert_eq!(
        reviews("a", G, &[(F, "replace 1:/+!/rename to g"), (G, "insert head:/+b")]),
        ["", "error 2"]
    );
    assert_eq!(reviews("a", G, &[(F, "rename to g"), (G, "insert tail:/+!")])[1], "error 2");
}

#[test]
fn a_shift_with_no_parser_says_that_strings_may_have_moved() {
    let shift = [(F, "indent 1 by 1/indent 2 by 1")];
    assert_eq!(reviews("a = '''|b'''", F, &shift), ["StringsUnknown"]);
    assert_eq!(reviews("a = 'x'|b", F, &shift), [""]);
    assert_eq!(reviews("a = '''|b'''", G, &shift), [""]);
}

#[test]
fn a_refusal_points_to_the_lines_that_a_retry_should_see() {
    for (script, lines) in [
        ("f: delete 0", &[(0, 1)][..]),
        ("f: delete 9", &[(4, 5)]),
        ("f: delete 2#AAA", &[(1, 2)]),
        ("f: delete 1..2/delete 2..3", &[(1, 3)]),
        ("f: dedent 3 by 1", &[(2, 3)]),
        ("f~ a > X", &[(0, 1), (4, 5)]),
        ("f~ b|c|D > X", &[(3, 4)]),
        ("f: erase", &[]),
        ("f: replace 2:/+X/+Y; f: insert head:/+n; f0: delete 2", &[(2, 4)]),
        ("f: replace 2:/+X; f: replace 1..3:/+Y; f0: delete 2", &[(0, 1)]),
        ("f= a|X|c|Y|a; f: insert head:/+n; f0: delete 3", &[(2, 5)]),
        ("f: replace 2:/+X; f: delete 1; f0: replace 2:/+X", &[(0, 1)]),
        ("f= x; f= a|b|c; f1: copy 3/delete 1/paste tail", &[(0, 1), (2, 3), (3, 3)]),
        ("f= x; f= a|b|c; f1: delete 9", &[(2, 3)]),
        ("f= a|b|c|d|a|new; f0~ a|new > a|old", &[(4, 6), (5, 6)]),
    ] {
        assert_eq!(shown_lines(&format!("f= a|b|c|d|a; {script}")), lines, "{script}");
    }
    let script = Script::run("f= a|b|c; f: insert head:/+n; f: delete 4; f0: delete 1/delete 3");
    let Fault::Stale(tag, Staleness::Conflict(conflict)) = &script.refusal().fault else {
        panic!()
    };
    assert_eq!(
        (*tag, conflict.written.clone()),
        (FileHash::Tag(Revision::of("a\nb\nc\n").tag()), 2..3)
    );
}

#[test]
fn a_refusal_has_the_file_as_the_call_leaves_it() {
    for (script, current, is_of_older_version) in [
        ("f: delete 1 & f-: delete 2", "b\n", false),
        ("atomic f: delete 1 & f-: delete 2", "a\nb\n", false),
        ("f: delete 3", "a\nb\n", false),
        ("f: delete 1; f0: delete 3", "b\n", true),
        ("f: delete 1; f0: replace 1:/+X", "b\n", false),
    ] {
        let script = Script::run(&format!("f= a|b; {script}"));
        let refusal = script.refusal();
        assert_eq!(refusal.current.as_ref().unwrap().text().as_str(), current);
        assert_eq!(refusal.is_of_older_version, is_of_older_version);
    }
}

/// Each hunk of the last target as its ranges, its old rows and its new rows. `…` marks a cut.
fn excerpts(script: &str) -> Vec<String> {
    let rows = |rows: &[ExcerptRow]| {
        let mark = |is_set: bool| if is_set { "…" } else { "" };
        let row = |it: &ExcerptRow| {
            format!("{}={}{}{}", it.index, mark(it.lacks_start), it.text, mark(it.is_cut))
        };
        rows.iter().map(row).collect::<Vec<_>>().join(" ")
    };
    let script = Script::run(script);
    let hunks = script.plan().outcomes.last().unwrap().hunks.iter().map(|it| {
        let end = if it.lines_follow { "" } else { " end" };
        format!("{:?} [{}] {:?} [{}]{end}", it.old, rows(&it.old_rows), it.new, rows(&it.new_rows))
    });
    hunks.collect()
}

#[test]
fn an_excerpt_shows_what_the_caller_does_not_know() {
    for (script, expected) in [
        ("f: replace 2:/+X", &["1..2 [1=b] 1..2 []"][..]),
        ("f: replace 2..4:/+X", &["1..4 [1=b 3=d] 1..2 [0=a 2=e]"]),
        ("f: delete 1/delete 3", &["0..1 [0=a] 0..0 [0=b]", "2..3 [2=c] 1..1 [1=d]"]),
        ("f: insert tail:/+X", &["7..7 [] 7..8 [6=g] end"]),
        ("f~ b > X", &["1..2 [] 1..2 []"]),
        ("f* b > X", &["1..2 [] 1..2 []"]),
        ("f~ d > b; f* b > X", &["1..2 [] 1..2 [1=X]", "3..4 [] 3..4 [3=X]"]),
        ("f! a|X|c|d|e|f|g", &["1..2 [] 1..2 []"]),
        ("f: delete file", &[]),
        ("g: create:/+X", &["0..0 [] 0..1 [] end"]),
        ("f: copy 1..5 & g: create:/paste tail", &["0..0 [] 0..5 [0=a 1=b 2=c 3=d 4=e] end"]),
        ("f: copy 1..6 & g: create:/paste tail", &["0..0 [] 0..6 [0=a 1=b 4=e 5=f] end"]),
        ("f: move 1 after 3", &["0..1 [0=a] 0..0 [0=b]", "3..3 [] 2..3 [1=c 2=a 3=d]"]),
        ("f: indent 2..3 by 1", &["1..3 [] 1..3 [1= b 2= c]"]),
        ("f: replace 2:/+; f: indent 1..3 by 1", &["0..3 [] 0..3 [0= a 1= 2= c]"]),
        (
            "f: replace 2:/+; f: replace 1:/+X/replace 3:/+Y",
            &["0..1 [0=a] 0..1 []", "2..3 [2=c] 2..3 []"],
        ),
        ("f: replace 2:/+X; undo 0", &["1..2 [] 1..2 [1=b]"]),
    ] {
        assert_eq!(excerpts(&format!("f= a|b|c|d|e|f|g; {script}")), expected, "{script}");
    }
}

#[test]
fn an_excerpt_is_bounded() {
    let row_count = |rows: usize| {
        let script = Script::run(&format!("f= {}; f* a > X", vec!["a"; rows].join("|")));
        script.plan().outcomes[0].hunks[0].new_rows.len()
    };
    assert_eq!([41, 42].map(row_count), [41, 40]);

    // A long line is shown from a little before the point where it parts from the other.
    let x = |count| "x".repeat(count);
    // The copy makes the reply show the new rows too.
    let replace = |same, rest| {
        let ops = format!("replace 2:/+{}b{}/copy 4/paste tail", x(same), x(rest));
        excerpts(&format!("f= z|{}a{}|y|w; f: {ops}", x(same), x(rest))).remove(0)
    };
    assert_eq!(replace(79, 0), format!("1..2 [1={0}a] 1..2 [1={0}b]", x(79)));
    assert_eq!(replace(40, 99), format!("1..2 [1={0}a{1}…] 1..2 [1={0}b{2}]", x(40), x(39), x(99)));
    assert_eq!(
        replace(500, 500),
        format!("1..2 [1=…{}a{}…] 1..2 [1=…{}b{}…]", x(20), x(59), x(100), x(299))
    );

    // Each hunk takes 400 bytes and 4 for its row, and 25 KiB are enough.
    let script = Script::run(&format!("f= {}z; f* a > {}", "a|b|".repeat(70), x(400)));
    let hunks = &script.plan().outcomes[0].hunks;
    assert_eq!((hunks.len(), hunks.iter().filter(|it| !it.new_rows.is_empty()).count()), (70, 64));
}

#[test]
fn only_a_call_with_no_tag_may_drop_the_final_newline() {
    check("f= a|b", &[("f-~ b| > B", "a|B$"), ("f~ b| > B", "Span"), ("f-* b| > B", "Span")]);
    assert_eq!(notices("f= a|b; f-~ b| > B"), [Notice::FinalNewlineLost]);
}
