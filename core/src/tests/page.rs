use super::{line, numbered};
use crate::anchor::wire::MAX_RESPONSE_BYTES;
use crate::*;

fn page(mut scan: PageScan, raw: &[u8], chunk: usize) -> Result<Page, TextError> {
    raw.chunks(chunk).try_for_each(|chunk| scan.feed(chunk))?;
    scan.finish(Revision::of(raw))
}

fn range(raw: &str, offset: u64, limit: usize) -> Page {
    page(PageScan::range(line(offset), limit), raw.as_bytes(), 4096).unwrap()
}

fn shape(page: &Page) -> (Vec<u64>, Option<u64>, bool) {
    (
        page.lines.iter().map(|row| row.line.get()).collect(),
        page.next_offset.map(LineNumber::get),
        page.truncated,
    )
}

#[test]
fn a_page_on_the_wire() {
    insta::assert_snapshot!(response_line(&range(
        "\u{feff}a\r\n\u{2028}<é\u{2029}\n\u{feff}c\nd",
        1,
        3
    )));
}

#[test]
fn a_range_is_the_same_in_chunks_of_any_size() {
    let raw = "\u{feff}é\r\n\u{feff}b\r\n\n日本\nlast";
    for chunk in 1..=raw.len() {
        let read = |offset, limit| {
            page(PageScan::range(line(offset), limit), raw.as_bytes(), chunk).unwrap()
        };
        let all = read(1, 5);
        assert_eq!(
            all.lines.iter().map(|row| row.text.as_str()).collect::<Vec<_>>(),
            ["é", "\u{feff}b", "", "日本", "last"]
        );
        assert_eq!(
            (all.revision, all.total_lines, all.total_matches, all.truncated),
            (Revision::of(raw), 5, None, false)
        );
        assert_eq!(read(3, 2).lines, all.lines[2..4]);
        assert_eq!(shape(&read(3, 2)), (vec![3, 4], Some(5), true));
        assert_eq!(shape(&read(6, 2)), (vec![], None, false));
        assert_eq!(shape(&read(1, 0)), (vec![], None, false));
    }
}

#[test]
fn a_search_merges_context_across_chunks() {
    let (raw, pattern) =
        (numbered(30), Pattern::new("^(5|7|20|30)$", PatternSyntax::Re2, Case::Sensitive).unwrap());
    for chunk in 1..=raw.len() {
        for (offset, limit, context, rows, next) in [
            (1, 99, 0, vec![5, 7, 20, 30], None),
            (1, 2, 0, vec![5, 7], Some(8)),
            (1, 99, 2, vec![3, 4, 5, 6, 7, 8, 9, 18, 19, 20, 21, 22, 28, 29, 30], None),
            (9, 3, 2, vec![9, 18, 19], Some(20)),
            (28, 99, usize::MAX, vec![28, 29, 30], None),
        ] {
            let found = page(
                PageScan::search(line(offset), limit, &pattern, context),
                raw.as_bytes(),
                chunk,
            )
            .unwrap();
            assert_eq!(
                (shape(&found), found.total_matches),
                ((rows, next, next.is_some()), Some(4)),
                "chunks of {chunk}"
            );
            assert!(found.lines.iter().all(|row| row.text == row.line.to_string()));
        }
    }
}

#[test]
fn a_scan_holds_no_more_than_a_page_and_the_context() {
    let (chunk, pattern) =
        ("line\n".repeat(100), Pattern::new("x", PatternSyntax::Literal, Case::Sensitive).unwrap());
    let held = |mut scan: PageScan| {
        (0..100).for_each(|_| scan.feed(chunk.as_bytes()).unwrap());
        format!("{scan:?}").matches("line\\n").count() + format!("{scan:?}").matches("Row").count()
    };
    assert_eq!(held(PageScan::search(line(1), 10, &pattern, 3)), 3);
    assert!((1000..1300).contains(&held(PageScan::range(line(1), usize::MAX))));
}

#[test]
fn faults_anywhere_in_the_file() {
    let fault = |raw: &[u8]| page(PageScan::range(line(1), 1), raw, 2).unwrap_err();
    assert_eq!(
        [fault(b"a\n\xff\nb\n"), fault(b"a\nb\xc3"), fault(b"\xff\nb\n\0")],
        [TextError::Encoding, TextError::Encoding, TextError::Binary]
    );
}

#[test]
fn a_page_is_filled_to_the_byte() {
    let with_width =
        |width: usize, rest: &str| range(&format!("a\n{}\n{rest}", "x".repeat(width)), 1, 2);
    for rest in ["", "z\n"] {
        let spare = MAX_RESPONSE_BYTES - response_line(&with_width(0, rest)).len();
        assert_eq!(response_line(&with_width(spare, rest)).len(), MAX_RESPONSE_BYTES);
        assert_eq!(shape(&with_width(spare + 1, rest)), (vec![1], Some(2), true));
    }
}

#[test]
fn a_row_that_fits_no_page_is_cut_and_ends_it() {
    for (unit, rest, next) in [("x", "\nz", Some(2)), ("x", "", None), ("é\"", "\nz", Some(2))] {
        let long = unit.repeat(60_000);
        let page = range(&(long.clone() + rest), 1, 9);
        assert_eq!(shape(&page), (vec![1], next, true));
        let Row { anchor, text, text_truncated, .. } = &page.lines[0];
        assert!(
            *text_truncated
                && *anchor == Anchor::of(line(1), &long)
                && long.starts_with(text.strip_suffix(CUT_MARK).unwrap())
        );
        assert!(MAX_RESPONSE_BYTES - response_line(&page).len() < unit.len());
    }
}
