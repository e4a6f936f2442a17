//! The long run of the exhaustive checks: all spaces, or those that the arguments name.

use std::time::Instant;

use hledit_laws::spaces::{self, Count, Size};

fn main() {
    let named: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) =
        named.iter().find(|&name| spaces::ALL.iter().all(|space| space.0 != name))
    {
        eprintln!(
            "no space is named {unknown:?}; there are {:?}",
            spaces::ALL.map(|space| space.0)
        );
        std::process::exit(2);
    }
    println!("{:10} {:>10} {:>10} {:>8}", "space", "cases", "accepted", "seconds");
    let mut total = 0;
    for (name, check) in spaces::ALL {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            let start = Instant::now();
            let Count { cases, accepted } = check(Size::Long);
            println!("{name:10} {cases:10} {accepted:10} {:8}", start.elapsed().as_secs());
            total += cases;
        }
    }
    println!("{:10} {total:10}", "total");
}
