//! What holds of verdicts, blocks and rewrites for any input. The fuzz targets include this file.
//!
//! An input is fields parted by NUL: a file's name, its text, and then the target's own.

use std::path::Path;

use hledit_core::{
    LineNumber, Repair, Review, Rows, SharedGap, Splice, Splices, Structure, Syntax, SyntaxNotice,
    Text,
};

use crate::{FileSyntax, Language, Outline, Parsed, Rewriter};

fn fields<const N: usize>(input: &[u8]) -> [String; N] {
    let mut parts = input.split(|&byte| byte == 0);
    std::array::from_fn(|_| String::from_utf8_lossy(parts.next().unwrap_or_default()).into())
}

/// A name, a text, and rows to put in place of each of its first blocks.
pub fn blocks(input: &[u8]) {
    let [name, content, rows] = fields(input);
    let (path, rows): (_, Rows) = (Path::new(&name), rows.lines().collect());
    let Ok(text) = Text::new(content) else { return };
    let Ok(parsed) = Parsed::new(path, &text) else { return };
    let count = text.line_count();

    let strings = parsed.string_lines();
    assert!(
        strings.is_sorted_by_key(|lines| lines.start)
            && strings.is_sorted_by_key(|lines| lines.end)
    );
    for symbol in Outline::new(path, &text, None).map(|it| it.listed()).unwrap_or_default() {
        assert!(symbol.lines.contains(&symbol.title) && symbol.lines.end <= count, "{symbol:?}");
    }
    let found =
        (0..count).filter_map(|index| Some((index, parsed.block(LineNumber::of(index)).ok()?)));
    for (index, block) in found.take(20) {
        assert!(block.contains(&index) && block.end <= count, "{block:?} for line {index}");
        let replacement =
            parsed.replace_block(LineNumber::of(index), &rows).expect("it is a block");
        let lines = replacement.lines;
        assert!(block.start <= lines.start && lines.contains(&index) && lines.end <= block.end);

        // The caller's rows are all there, in order, and any others are the block's own.
        let mut wanted = rows.iter().peekable();
        for row in replacement.rows.iter().filter(|row| wanted.next_if_eq(row).is_none()) {
            assert!(text.lines(lines.start..index).any(|line| line == row), "{row:?} is made up");
        }
        assert_eq!(wanted.next(), None);

        if block.start < index {
            let insert = Splice::new(index..index, rows.clone());
            let splices =
                Splices::new(&text, vec![insert], SharedGap::Refuse).expect("it is in the file");
            for notice in FileSyntax::of(path).review(splices, Repair::Never).notices {
                assert!(
                    !matches!(notice, SyntaxNotice::Parted { line, .. } if line.index() > index)
                );
            }
        }
    }
}

/// A name, a text, a pattern and a template.
pub fn rewrites(input: &[u8]) {
    let [name, content, pat, out] = fields(input);
    let Some(language) = Language::of(Path::new(&name)) else { return };
    let rewrite = |content: &str, out: &str| {
        let (text, mut notices) = (Text::new(content).ok()?, Vec::new());
        let mut rewriter = Rewriter::new([(pat.as_str(), out)]).ok()?;
        rewriter.prepare(&[language]).ok()?;
        assert!(
            rewriter
                .likely_matches(text.as_str())
                .iter()
                .all(|line| line.index() < text.line_count())
        );
        let splices = rewriter.rewrite(language, &text, &mut notices).ok()?;
        Some((splices.map(|splices| splices.apply().to_text()), notices))
    };
    if let Some((Some(same), _)) = rewrite(&content, &pat) {
        assert_eq!(same, content);
    }
    // A deletion only takes away.
    if let Some((Some(less), _)) = rewrite(&content, "") {
        let mut old = content.chars();
        assert!(
            less.chars().filter(|c| !matches!(c, '\r' | '\n')).all(|c| old.any(|it| it == c)),
            "{less:?}"
        );
    }
    let result = rewrite(&content, &out);
    // Line endings make no difference.
    if !content.contains('\r') && !out.contains('\r') {
        let as_crlf = rewrite(&content.replace('\n', "\r\n"), &out);
        assert_eq!(
            as_crlf.map(|(new, notices)| (new.map(|it| it.replace("\r\n", "\n")), notices)),
            result
        );
    }
}

/// A name, a text, rows, and bytes whose sum picks a line. The text is judged as a new file, and
/// then with that line replaced: by the rows, and by each slip that repair knows.
pub fn verdict(input: &[u8]) {
    let [name, content, rows, choice] = fields(input);
    let (syntax, empty) = (FileSyntax::of(Path::new(&name)), Text::default());
    let Ok(text) = Text::new(content) else { return };
    let lines: Vec<_> = text.lines(0..text.line_count()).collect();
    review(&syntax, &empty, Splice::new(0..0, lines.iter().collect()));
    let Some(at) = choice.bytes().map(usize::from).sum::<usize>().checked_rem(lines.len()) else {
        return;
    };
    let (above, below) = (&lines[at.saturating_sub(1)..=at], &lines[at..lines.len().min(at + 2)]);
    for rows in [&Vec::from_iter(rows.lines()), above, below, &[lines[at].trim()]] {
        review(&syntax, &text, Splice::new(at..at + 1, rows.iter().collect()));
    }
}

fn review(syntax: &FileSyntax, text: &Text, splice: Splice) {
    let has = |review: &Review, code| review.notices.iter().any(|notice| notice.code() == code);
    let splices = Splices::new(text, vec![splice], SharedGap::Refuse).expect("it is in the text");
    let as_written = syntax.review(splices.clone(), Repair::Never);
    assert_eq!(as_written.splices.as_slice(), splices.as_slice());
    for notice in &as_written.notices {
        if let SyntaxNotice::Error { line, noticed, message } = notice {
            let count = splices.apply().to_text().lines().count();
            assert!(line <= noticed && noticed.index() < count.max(1), "{notice:?}");
            assert!(!message.is_empty() && !message.contains('\n'), "{notice:?}");
        }
    }
    let reviewed = syntax.review(splices.clone(), Repair::Allowed);
    let is_altered = reviewed.splices.as_slice() != splices.as_slice();
    assert_eq!(is_altered, has(&reviewed, "repaired"));
    if is_altered {
        assert!(has(&as_written, "syntax_error"), "valid rows were repaired");
        assert!(!syntax.review_can_wait(&splices, Repair::Allowed));
        assert!(!has(&syntax.review(reviewed.splices, Repair::Never), "syntax_error"));
    }
}
