//! Sets of code points.
//!
//! RE2 lets a pattern name surrogates, which `char` and so the engine's own sets cannot hold.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use crate::case::Case;

pub(crate) const MAX_CODE_POINT: u32 = char::MAX as u32;
pub(crate) const SURROGATES: (u32, u32) = (0xD800, 0xDFFF);
const LF: u32 = '\n' as u32;
const CASED: &str = "Changes_When_Casemapped";

/// Inclusive ranges that ascend, and neither overlap nor touch.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    /// The union of inclusive ranges, given in any order.
    pub(crate) fn new(mut ranges: Vec<(u32, u32)>) -> Self {
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }

    /// What one literal character matches.
    pub(crate) fn literal(code_point: u32, case: Case) -> Self {
        let set = Self(vec![(code_point, code_point)]);
        match case {
            Case::Sensitive => set,
            Case::Insensitive => set.with_cases_of(set.to_line_class()),
        }
    }

    /// Everything but LF.
    pub(crate) fn dot() -> Self {
        Self(vec![(LF, LF)]).negated()
    }

    /// Everything, or everything but LF.
    pub(crate) fn any(with_lf: bool) -> Self {
        if with_lf { Self(vec![(0, MAX_CODE_POINT)]) } else { Self::dot() }
    }

    pub(crate) fn has_lf(&self) -> bool {
        self.0.iter().any(|&(first, last)| (first..=last).contains(&LF))
    }

    pub(crate) fn from_class(class: &ClassUnicode) -> Self {
        Self::new(bounds(class).collect())
    }

    pub(crate) fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    /// Whether nothing is missing, except perhaps LF.
    pub(crate) fn covers_dot(&self) -> bool {
        matches!(self.negated().ranges(), [] | [(LF, LF)])
    }

    pub(crate) fn negated(&self) -> Self {
        let mut gaps = Vec::new();
        let mut next = 0;
        for &(first, last) in &self.0 {
            if next < first {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        Self(gaps)
    }

    /// What the set matches under `case`.
    pub(crate) fn under(self, case: Case) -> Self {
        if case == Case::Sensitive {
            return self;
        }
        // Folding visits every member, and only these few thousand can have another case.
        let mut cased = unicode_property(CASED).expect("a Unicode property");
        cased.intersect(&self.to_line_class());
        self.with_cases_of(cased)
    }

    fn with_cases_of(&self, mut members: ClassUnicode) -> Self {
        members.case_fold_simple();
        Self::new(self.0.iter().copied().chain(bounds(&members)).collect())
    }

    /// The members that can occur in a line: neither LF nor surrogates.
    pub(crate) fn to_line_class(&self) -> ClassUnicode {
        const IN_A_LINE: [(char, char); 3] =
            [('\0', '\t'), ('\x0B', '\u{D7FF}'), ('\u{E000}', char::MAX)];
        ClassUnicode::new(self.0.iter().flat_map(|&(first, last)| {
            IN_A_LINE.into_iter().filter_map(move |(low, high)| {
                let first = char::from_u32(first.max(low.into()))?;
                let last = char::from_u32(last.min(high.into()))?;
                (first <= last).then(|| ClassUnicodeRange::new(first, last))
            })
        }))
    }
}

pub(crate) fn bounds(class: &ClassUnicode) -> impl Iterator<Item = (u32, u32)> {
    class.iter().map(|range| (range.start().into(), range.end().into()))
}

/// The engine's table for `\p{name}`. `name` goes into a pattern, so it must not be a user's text.
pub(crate) fn unicode_property(name: &'static str) -> Option<ClassUnicode> {
    // Only the engine's parser gives out its tables, and it turns one of a single member into a literal.
    match regex_syntax::parse(&format!(r"\p{{{name}}}")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(literal) => {
            let members = str::from_utf8(&literal.0).ok()?.chars();
            Some(ClassUnicode::new(members.map(|c| ClassUnicodeRange::new(c, c))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_that_touch_or_overlap_are_merged() {
        let set = CharSet::new(vec![(9, 9), (3, 7), (1, 2), (4, 5)]);
        assert_eq!(set.ranges(), [(1, 7), (9, 9)]);
    }

    #[test]
    fn negation_reaches_both_ends() {
        let inside = CharSet::new(vec![(1, MAX_CODE_POINT - 1)]);
        assert_eq!(inside.negated().ranges(), [(0, 0), (MAX_CODE_POINT, MAX_CODE_POINT)]);
        assert_eq!(inside.negated().negated(), inside);
    }

    #[test]
    fn folding_a_set_skips_no_character_that_has_another_case() {
        let mut cased = unicode_property(CASED).unwrap();
        cased.negate();
        let mut folded = cased.clone();
        folded.case_fold_simple();
        assert_eq!(CharSet::from_class(&folded), CharSet::from_class(&cased));
    }
}
