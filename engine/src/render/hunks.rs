//! What is said of where and how a hunk landed.

use hledit_core::{HunkNotice, HunkRemark, MatchLevel};

pub(super) fn hunk_message(HunkNotice { hunk, line, remark, .. }: &HunkNotice) -> String {
    let what = match remark {
        HunkRemark::Loose(level) => {
            let differs = match level {
                MatchLevel::Bytes | MatchLevel::Text => "its line end or BOM",
                MatchLevel::TrailingSpace => "white space at its end",
                MatchLevel::Indentation => "indentation",
                _ => "typographic quotes, dashes or spaces",
            };
            format!("matched loosely: old line {line} differs in {differs}")
        }
        HunkRemark::Shifted(width) => format!(
            "matched at another indentation, at old line {line}; its new rows were shifted by {width:+} to fit"
        ),
        HunkRemark::NoLastBlank => {
            format!("ends in an empty row that the file does not have at old line {line}")
        }
        HunkRemark::Appended => {
            "has no old rows and no anchor, so it went at the end of the file".to_owned()
        }
        HunkRemark::Prepended => {
            "has no old rows and no anchor, so it went at the top of the file".to_owned()
        }
        HunkRemark::BlanksLeftOut => {
            format!("matched loosely: it leaves out blank lines below old line {line}, which stay")
        }
        HunkRemark::PastCounts => {
            "has more rows than its `@@` line counts; all of them were taken".to_owned()
        }
        HunkRemark::Stars => {
            return format!(
                "The stars after a marker were ignored, first on line {line} of the patch"
            );
        }
        HunkRemark::OutsideAnchor => {
            format!("landed at old line {line}, below the block of its anchor")
        }
        HunkRemark::AnchorIgnored(anchor) => format!(
            "has the anchor {anchor:?}, which fits no line; its rows placed it at old line {line}"
        ),
        HunkRemark::EndIgnored => {
            format!("is marked as the end of the file; its rows placed it at old line {line}")
        }
        HunkRemark::Repeated => format!(
            "adds rows that the file already had, at old line {line}, so they are there twice now"
        ),
        HunkRemark::MayBeCutOff => {
            "has fewer rows than its `@@` line counts, and the diff ends in it; was it cut off?"
                .to_owned()
        }
        _ => format!("landed at old line {line}"),
    };
    format!("Hunk {} {what}", hunk.number)
}
