//! Which of an item's attachments `replace block` keeps.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use hledit_core::{LineNumber, Replacement, Rows, SyntaxNotice, Text, excerpt};

use crate::lang::fragment::readings;
use crate::lang::language::Language;
use crate::structure::attached::{Attachment, Item, Kind, pieces, squeezed};

/// The comments and decorations that an item starts with in new rows.
pub(crate) struct Lead {
    /// The index of the item's first row. Those above it are other code.
    first: usize,
    /// Each one's kind, and the index of the first row that can go after it.
    ends: Vec<(Kind, usize)>,
    kinds: BTreeSet<Kind>,
    texts: HashSet<String>,
    /// Whether the rows hold nothing else.
    is_all: bool,
}

impl Lead {
    /// The lead of what takes the place of `item`, which is `rows` from `first` on.
    pub(crate) fn of(item: &Item, (rows, first): (&Rows, usize), language: Language) -> Self {
        let comments = if item.takes_any_comment { Kind::Doc } else { Kind::Comment };
        let fragment = rows.iter().skip(first).collect::<Vec<_>>().join("\n");
        let leads = readings(&fragment, language).into_iter().map(|(source, start)| {
            let (mut ends, mut texts, mut done) = (Vec::new(), HashSet::new(), 0);
            let first_row = source.text[..start].matches('\n').count();
            for piece in pieces(&source).0 {
                let bytes =
                    piece.bytes.start.saturating_sub(start)..piece.bytes.end.saturating_sub(start);
                let follows =
                    fragment.get(done..bytes.start).is_some_and(|it| it.trim().is_empty());
                let Some(text) = fragment.get(bytes.clone()).filter(|_| follows) else { break };
                let rest = fragment[bytes.end..].trim_start_matches([' ', '\t']);
                let ends_its_row = rest.is_empty() || rest.starts_with('\n');
                let row = if ends_its_row { piece.lines.end } else { piece.lines.start };
                let kind = if piece.kind == Kind::Comment { comments } else { piece.kind };
                ends.push((kind, first + row.saturating_sub(first_row)));
                texts.insert(squeezed(text));
                done = bytes.end;
            }
            let kinds = ends.iter().map(|&(kind, _)| kind).collect();
            Self {
                first,
                ends,
                kinds,
                texts,
                is_all: done > 0 && fragment[done..].trim().is_empty(),
            }
        });
        // Rows that are in no frame's grammar, such as an enum's members, still start with them.
        let none = Self { first, ends: vec![], kinds: [].into(), texts: [].into(), is_all: false };
        leads.fold(none, |best, lead| if lead.ends.len() > best.ends.len() { lead } else { best })
    }

    /// The index of the row above which an old attachment of `kind` goes.
    fn place_for(&self, kind: Kind) -> usize {
        let above = self.ends.iter().rfind(|&&(own, _)| Kind::Comment < own && own < kind);
        above.map_or(self.first, |&(_, row)| row)
    }
}

/// The replacement of the block of `item` by `rows`. `lines` run from the line that was named,
/// which is the item's own or an attachment's, to the end of the block.
pub(crate) fn replacement(
    item: &Item,
    mut lines: Range<usize>,
    (rows, lead): (&Rows, &Lead),
    text: &Text,
) -> Replacement {
    let named = item.named_by(lines.start).map(|attachment| attachment.kind);
    let (above, mut below) = item
        .attachments
        .split_at(item.attachments.partition_point(|it| it.lines.start < lines.start));
    if named.is_some() && lead.is_all {
        // Rows with no item in them are meant for the doc comment or the decorators alone.
        below = &below[..below.iter().take_while(|it| Some(it.kind) == named).count()];
        lines.end = below.last().map_or(lines.end, |last| last.lines.end);
    }
    let is_resent =
        |bytes: &Range<usize>| lead.texts.contains(&squeezed(&text.as_str()[bytes.clone()]));
    let gives_way = |attachment: &&Attachment| {
        let kind = attachment.kind;
        (kind != Kind::Comment && Some(kind) != named && lead.kinds.contains(&kind))
            || attachment.pieces.iter().all(|piece| is_resent(&piece.bytes))
    };
    let (gone, kept): (Vec<_>, Vec<_>) = above.iter().partition(gives_way);

    let (mut merged, mut new_rows, mut place) = (Vec::new(), rows.iter().enumerate().peekable(), 0);
    let mut start = item.first_line();
    for attachment in kept {
        place = place.max(lead.place_for(attachment.kind));
        if place == 0 && attachment.lines.start == start {
            start = attachment.next;
            continue;
        }
        merged
            .extend(std::iter::from_fn(|| new_rows.next_if(|row| row.0 < place)).map(|row| row.1));
        merged.extend(text.lines(attachment.lines.start..attachment.next));
    }
    merged.extend(new_rows.map(|row| row.1));

    // One who names a decorator's line has seen the decorators from there down.
    let is_unseen = named != Some(Kind::Decorator) || lead.is_all;
    let pieces =
        gone.into_iter().chain(below.iter().filter(|_| is_unseen).skip(usize::from(lead.is_all)));
    let lost = pieces
        .flat_map(|attachment| &attachment.pieces)
        .filter(|it| matches!(it.kind, Kind::Decorator | Kind::Directive) && !is_resent(&it.bytes))
        .map(|piece| SyntaxNotice::DecoratorLost {
            line: LineNumber::of(piece.lines.start),
            text: excerpt(&text.as_str()[piece.bytes.clone()]),
        });
    Replacement {
        lines: start..lines.end,
        rows: merged.into_iter().collect(),
        notices: lost.collect(),
    }
}
