//! Content edits whose old string is a regular expression, or must be whole words.

use std::iter;

use hledit_pattern::{Case, Extent, PatternError, PatternSyntax, SpanPattern};

use crate::dialect::content::{ContentError, Matches, check_unique, replace_content};
use crate::edit::splice::Splices;
use crate::edit::view::View;
use crate::text::lines::{MAX_FILE_BYTES, Text, excerpt, with_lf};

/// A compiled old string, and what each of its matches becomes.
///
/// ```
/// use hledit_core::{Extent, Matches, PatternSyntax, Substitution, Text};
///
/// let swap = Substitution::new(r"(\w+)=(\w+)$", "$2=$1", PatternSyntax::Re2, Extent::Anywhere)?;
/// let text = Text::new("a=b\r\nc=d")?;
/// assert_eq!(swap.splices(&text, Matches::All)?.apply().to_text(), "b=a\r\nd=c");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Substitution {
    pub(crate) old: String,
    pub(crate) new: String,
    pub(crate) syntax: PatternSyntax,
    pattern: SpanPattern,
    template: Vec<Piece>,
}

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Group(usize),
}

impl Substitution {
    /// With [`PatternSyntax::Re2`], `new` may name groups as `$1`, `$name` or `${1}`, and has `$$`
    /// for a dollar sign. One that `old` does not have is refused.
    pub fn new(
        old: &str,
        new: &str,
        syntax: PatternSyntax,
        extent: Extent,
    ) -> Result<Self, PatternError> {
        let (old, new) = (with_lf(old).into_owned(), with_lf(new).into_owned());
        let pattern = SpanPattern::any_of(&[&old], syntax, Case::Sensitive, extent)?;
        let template = match syntax {
            PatternSyntax::Literal => vec![Piece::Text(new.clone())],
            _ => template(&new, &pattern)?,
        };
        Ok(Self { old, new, syntax, pattern, template })
    }

    /// The old string and the new one.
    pub fn texts(&self) -> (&String, &String) {
        (&self.old, &self.new)
    }

    /// Where each match starts in the text of a [`View`].
    pub fn starts<'a>(&'a self, flat: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.pattern.spans(flat).map(|span| span.start)
    }

    /// How many bytes the text of a [`View`] has once every match is replaced.
    pub fn new_len(&self, flat: &str) -> usize {
        self.pattern.groups(flat).fold(flat.len(), |len, groups| {
            let pieces = self.template.iter().map(|piece| match piece {
                Piece::Text(text) => text.len(),
                Piece::Group(group) => groups.span(*group).len(),
            });
            pieces.fold(len - groups.span(0).len(), usize::saturating_add)
        })
    }

    /// Lowers the edit, as [`replace_content`] does.
    pub fn splices<'t>(
        &self,
        text: &'t Text,
        matches: Matches,
    ) -> Result<Splices<'t>, ContentError> {
        let view = View::new(text);
        let flat = view.as_str();
        let first = self.starts(flat).next().ok_or_else(|| self.miss(text))?;
        match (matches, self.syntax) {
            (Matches::All, _) => {}
            (_, PatternSyntax::Literal) => {
                let next = |&at: &usize| self.pattern.span_from(flat, at + 1).map(|it| it.start);
                check_unique(flat, iter::successors(Some(first), next))?;
            }
            _ => check_unique(flat, self.starts(flat))?,
        }
        if self.new_len(flat) > MAX_FILE_BYTES {
            return Err(ContentError::TooLarge);
        }
        Ok(view.lower(self.pattern.groups(flat).map(|groups| {
            let pieces = self.template.iter().map(|piece| match piece {
                Piece::Text(text) => &**text,
                Piece::Group(group) => &flat[groups.span(*group)],
            });
            (groups.span(0), String::from_iter(pieces))
        }))?)
    }

    fn miss(&self, text: &Text) -> ContentError {
        if self.syntax != PatternSyntax::Literal {
            return ContentError::NoMatch(None);
        }
        replace_content(text, &self.old, "", Matches::All).err().unwrap_or(ContentError::InWords)
    }
}

fn template(new: &str, pattern: &SpanPattern) -> Result<Vec<Piece>, PatternError> {
    // In sed, `\1` is a group. To write it out as it stands would be a wrong result in silence.
    for group in (1..=9).filter(|number| pattern.group(&number.to_string()).is_some()) {
        if new.contains(&format!(r"\{group}")) {
            return Err(PatternError::BackslashGroup(group));
        }
    }
    let (mut pieces, mut rest) = (Vec::new(), new);
    while let Some((text, after)) = rest.split_once('$') {
        let (name, length) = reference(after);
        pieces.push(Piece::Text(text.to_owned()));
        pieces.push(match name {
            None => Piece::Text("$".to_owned()),
            Some("") => Piece::Text(String::new()),
            Some(name) => Piece::Group(pattern.group(name).ok_or_else(|| {
                PatternError::UnknownGroup(excerpt(&format!("${}", &after[..length])))
            })?),
        });
        rest = &after[length..];
    }
    pieces.push(Piece::Text(rest.to_owned()));
    Ok(pieces)
}

/// The group that the text `after` a `$` names, if any, and how many bytes that takes. A number
/// ends at its last digit, so `$1x` is group 1 and then `x`.
fn reference(after: &str) -> (Option<&str>, usize) {
    let run = |is_part: fn(char) -> bool| {
        let length = after.find(|c| !is_part(c)).unwrap_or(after.len());
        (Some(&after[..length]), length)
    };
    match after.chars().next() {
        Some('$') => (None, 1),
        Some('{') => after.find('}').map_or((None, 0), |end| (Some(&after[1..end]), end + 1)),
        Some('0'..='9') => run(|c| c.is_ascii_digit()),
        Some('a'..='z' | 'A'..='Z' | '_') => run(|c| c.is_ascii_alphanumeric() || c == '_'),
        _ => (None, 0),
    }
}
