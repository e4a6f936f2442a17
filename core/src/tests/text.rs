use super::{line, numbered, text};
use crate::*;

#[test]
fn lines_end_at_lf_and_a_bom_belongs_to_none() {
    let cases: [(&str, &[&str]); 7] = [
        ("", &[]),
        ("\u{feff}", &[]),
        ("\n", &[""]),
        ("\u{feff}a\r\nb", &["a", "b"]),
        ("a\rb\r\r\nc\r", &["a\rb\r", "c\r"]),
        ("a\u{2028}b\n\n", &["a\u{2028}b", ""]),
        ("a\n\u{feff}b\n", &["a", "\u{feff}b"]),
    ];
    for (raw, lines) in cases {
        let text = text(raw);
        assert_eq!((text.as_str(), text.line_count()), (raw, lines.len()));
        assert_eq!(text.lines(0..usize::MAX).collect::<Vec<_>>(), lines);
        assert_eq!((text.line(lines.len()), text.line(usize::MAX)), (None, None));
    }
    assert_eq!(Text::default(), text(""));
}

#[test]
fn every_line_is_found_through_the_index() {
    let raw = numbered(700) + &"é".repeat(900) + "\n" + &"\n".repeat(1100) + "end";
    let (text, mut start) = (text(&raw), 0);
    for (index, line) in raw.split('\n').enumerate() {
        assert_eq!((text.start_of(index), text.line(index)), (start, Some(line)));
        start += line.len() + 1;
    }
    assert_eq!(text.start_of(text.line_count()), raw.len());
}

#[test]
fn a_nul_outranks_bad_utf8() {
    assert_eq!(Text::new(*b"\xff\0").unwrap_err().code(), "binary");
    assert_eq!(Text::new(*b"\xff").unwrap_err().code(), "encoding");
}

#[test]
fn the_limits_are_those_of_the_spec() {
    assert_eq!((MAX_FILE_BYTES, MAX_BATCH_BYTES), (268_435_456, 8_388_608));
}

#[test]
fn an_excerpt_is_short() {
    assert_eq!(excerpt(&"é".repeat(120)), "é".repeat(120));
    assert_eq!(excerpt(&"é".repeat(121)), "é".repeat(120) + "…");
}

#[test]
fn revisions_and_tags_read_back() {
    // The digest of "abc" in FIPS 180-2.
    let written = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let revision = Revision::of_pieces(["a", "", "bc"]);
    assert_eq!(
        response_line(&(revision, revision.tag())),
        format!("[\"{written}\",\"BA7816BF\"]\n")
    );
    for (name, printed) in [(written, written), ("ba7816Bf", "BA7816BF")] {
        let hash = FileHash::parse(name).unwrap();
        assert!(hash.names(&revision) && !hash.names(&Revision::of("")));
        assert_eq!((hash.to_string().as_str(), hash.tag()), (printed, revision.tag()));
    }
    for bad in [
        "",
        "BA78",
        "BA7816BF0",
        "+A7816BF",
        "BA7816BG",
        "éA7816B",
        &written[7..],
        &written.replace('f', "F"),
    ] {
        assert_eq!(FileHash::parse(bad), None, "{bad}");
    }
}

#[test]
fn anchors_hash_the_trimmed_text() {
    // FNV-1a-32 of "a" is e40c292c, whose low 18 bits are the digits 2, 36 and 44.
    assert_eq!(Anchor::of(line(7), "a \u{3000}\r").to_string(), "7#Cks");
    // The number comes first for a line with no word, and 33 is "!": FNV-1a-32 of "!" is 240c8dec.
    assert_eq!(Anchor::of(line(33), "").to_string(), "33#I3s");
    let hash = |number, text| Anchor::of(line(number), text).hash;
    assert_eq!(hash(0x2121, "}"), hash(0x21, "!}"));
    for word in ["a", "7", "É", "é", "ǅ", "ʰ", "日", "٣"] {
        assert_eq!(hash(1, word), hash(2, word), "{word}");
    }
    for sign in ["_", "²", "Ⅻ", "\u{345}", "ⓐ"] {
        assert_ne!(hash(1, sign), hash(2, sign), "{sign}");
    }
}

#[test]
fn anchors_are_read_exactly() {
    assert_eq!(
        Anchor::parse("007#a-_").map(|anchor| (anchor.line(), anchor.to_string())),
        Some((line(7), "7#a-_".into()))
    );
    assert!(Anchor::parse("9223372036854775807#AAA").is_some());
    for bad in [
        "0#AAA",
        "+1#AAA",
        "-1#AAA",
        "#AAA",
        "1#AA",
        "1#AAAA",
        "1#A+A",
        "1#AAA ",
        "9223372036854775808#AAA",
    ] {
        assert_eq!(Anchor::parse(bad), None, "{bad}");
    }
}

#[test]
fn a_header_reads_back_whatever_its_path() {
    let tag = Tag::parse("0123ABCD");
    assert_eq!(tag.map(String::from).as_deref(), Some("0123ABCD"));
    for (path, written) in
        [("a b#é", "¶a b#é#0123ABCD"), ("a\n1| b", r#"¶"a\n1| b"#), ("\"q\"", r#"¶"\"q\"""#)]
    {
        let header = Header { path: path.into(), tag };
        assert!(header.to_string().starts_with(written), "{header}");
        assert_eq!(Header::parse(&header.to_string()), header);
    }
    assert_eq!(Header::parse("a#0123abcd "), Header { path: "a".into(), tag });
    assert_eq!(Header::parse("¶a#0123"), Header { path: "a#0123".into(), tag: None });
}

#[test]
fn a_patch_splits_at_its_headers() {
    let sections =
        patch_sections("\u{feff} \n¶a#0123ABCD\r\ninsert head:\n+¶c\n¶b\ndelete 1").unwrap();
    let sections: Vec<_> = sections.map(|(header, ops)| (header.to_string(), ops)).collect();
    assert_eq!(
        sections,
        [("¶a#0123ABCD".into(), "insert head:\n+¶c\n"), ("¶b".into(), "delete 1")]
    );
    for (patch, number, fault) in [
        ("", 1, OpsFault::NoHeader),
        ("\ndelete 1", 2, OpsFault::NoHeader),
        ("--- a/f", 1, OpsFault::ForeignFormat),
    ] {
        assert_eq!(
            patch_sections(patch).err().map(|error| (error.line, error.fault)),
            Some((line(number), fault))
        );
    }
}
