//! Other programs, which write the files and take no lock.

use std::fs::{self, OpenOptions};
use std::io::Write;

use super::dice::Dice;
use super::line::{Line, Name, OUTSIDER, Pen, look_alike, text};
use super::oracle::Rewrite;
use super::scenario::Writer;
use super::site::Site;

/// What `writer` does to a file that holds `lines`, if it is one that needs nothing else.
pub fn rewrite(writer: Writer, lines: &[Line], dice: &mut Dice, pen: &mut Pen) -> Option<Rewrite> {
    match writer {
        Writer::Append => Some(Rewrite::Splice(lines.len()..lines.len(), pen.lines(OUTSIDER, 1))),
        Writer::Edit => {
            let range = dice.range(lines.len(), 2);
            let count = dice.below(2) + usize::from(range.is_empty());
            Some(Rewrite::Splice(range, pen.lines(OUTSIDER, count)))
        }
        Writer::Reformat => Some(Rewrite::Reformat(dice.range(lines.len(), lines.len()))),
        Writer::SwapSections => {
            // A section is a line that is no twin, with the twins below it.
            let starts = (0..=lines.len()).filter(|&at| !lines.get(at).is_some_and(Line::is_twin));
            let sections = Vec::from_iter(starts);
            let sections = Vec::from_iter(sections.windows(2).map(|ends| ends[0]..ends[1]));
            let first = dice.below(sections.len().checked_sub(1).filter(|&count| count > 0)?);
            let (upper, lower) = (sections[first].clone(), dice.pick(&sections[first + 1..]));
            // With other twins below each head, no reader of the two texts could tell which went where.
            let [one, other] =
                [&upper, &lower].map(|section| &lines[section.start + 1..section.end]);
            look_alike(one, other).then_some(Rewrite::Swap(upper, lower))
        }
        Writer::CheckOut | Writer::SameChange => None,
    }
}

pub fn append(site: &Site, name: Name, time: usize, lines: &[Line]) {
    site.write(name, time, |path| {
        OpenOptions::new().append(true).open(path)?.write_all(text(lines).as_bytes())
    });
}

/// Writes into the file, or renames a new one over it.
pub fn save(site: &Site, name: Name, time: usize, lines: &[Line], in_place: bool) {
    site.write(name, time, |path| {
        let written = if in_place { path.clone() } else { path.with_extension("new") };
        fs::write(&written, text(lines)).and_then(|()| fs::rename(&written, path))
    });
}
