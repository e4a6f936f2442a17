//! What is parsed can be put together again.

use hledit_core::{
    Anchor, FileHash, Header, LineNumber, Ops, Revision, Text, View, patch_sections,
};

use super::Input;
use crate::model::text::{self, File};
use crate::model::{content, ops};

/// `round-trip`; and the lines, hashes and refusals are the model's.
pub fn round_trip(bytes: &[u8]) {
    let _input = Input(bytes.escape_ascii().to_string());
    let revision = Revision::of(bytes);
    assert_eq!(revision.to_string(), text::revision(bytes));
    assert_eq!(revision.tag().to_string(), text::tag(bytes));
    for written in [text::revision(bytes), text::tag(bytes), text::tag(bytes).to_lowercase()] {
        let hash = FileHash::parse(&written).expect("a hash parses back");
        assert!(hash.names(&revision) && !hash.names(&Revision::of([bytes, b"x"].concat())));
    }
    let (text, file) = match (Text::new(bytes), File::read(bytes)) {
        (Ok(text), Ok(file)) => (text, file),
        (text, file) => {
            return assert_eq!(text.err().map(|error| error.code().as_str()), file.err());
        }
    };
    assert_eq!(text.as_str().as_bytes(), bytes);
    assert_eq!(file.render().as_bytes(), bytes);
    assert_eq!(text.line_count(), file.lines.len());
    assert_eq!(text.lines(0..usize::MAX).collect::<Vec<_>>(), file.texts());
    assert_eq!(View::new(&text).as_str(), content::view(&file));

    let mut end = if file.bom { text::BOM.len() } else { 0 };
    for (index, line) in file.lines.iter().enumerate() {
        end += line.text.len() + line.terminator.len();
        assert_eq!((text.line(index), text.start_of(index + 1)), (Some(line.text.as_str()), end));
        let anchor = Anchor::of(LineNumber::of(index), &line.text);
        assert_eq!(Some(anchor.to_string()), file.anchor(index + 1));
        assert_eq!(Anchor::parse(&anchor.to_string()), Some(anchor));
    }
    assert_eq!([text.line(file.lines.len()), text.line(usize::MAX)], [None, None]);
}

/// `ops-round-trip`; and the printed text means to the model what `source` does.
pub fn ops_round_trip(source: &str) {
    let _input = Input(source);
    match Ops::parse(source) {
        Ok(parsed) => {
            let printed = parsed.to_string();
            assert_eq!(Ops::parse(&printed), Ok(parsed), "ops-round-trip");
            assert_eq!(ops::parse(&printed), ops::parse(source));
        }
        Err(error) => {
            assert_eq!(ops::parse(source), Err(error.code().as_str()));
            assert!(error.line.index() < source.lines().count().max(1), "{error}");
            assert!(error.to_string().len() < 2048, "{error}");
        }
    }
}

/// A patch is split at its headers with nothing lost, and a tagged header parses back.
/// Returns the ops of each section.
pub fn patch_round_trip(patch: &str) -> Vec<&str> {
    let _input = Input(patch);
    let body = patch.strip_prefix(text::BOM).unwrap_or(patch);
    let mut lines =
        body.split_inclusive('\n').skip_while(|line| line.trim_ascii().is_empty()).peekable();
    let Ok(sections) = patch_sections(patch) else {
        let has_header = lines.peek().is_some_and(|line| line.starts_with('¶'));
        let is_mangled = lines.any(|line| line.starts_with(['?', '\u{fffd}', 'Â']));
        assert!(!has_header || is_mangled);
        return Vec::new();
    };
    let (headers, ops): (Vec<Header>, Vec<&str>) = sections.unzip();
    for (header, ops) in headers.iter().zip(&ops) {
        let line = lines.next().expect("a header is a line");
        assert!(line.starts_with('¶') || line.starts_with("file ") || header.tag.is_some());
        assert!(!line.starts_with('+'), "a row is no header");
        for expected in ops.split_inclusive('\n') {
            assert_eq!(lines.next(), Some(expected));
            assert!(!expected.starts_with('¶'));
        }
    }
    assert_eq!(lines.next(), None);
    for header in headers {
        let header = Header { tag: header.tag.or(Some(Revision::of(patch).tag())), ..header };
        assert_eq!(Header::parse(&header.to_string()), header);
        assert!(!header.to_string().contains(['\n', '\r']));
    }
    ops
}
