//! Writes the seeds of each fuzz target into a folder of its name, under the folder that is given.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use hledit_laws::model::text::tag;

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seeds FOLDER")?);
    for (target, seed) in hledit_laws::seeds::all() {
        fs::create_dir_all(corpus.join(target))?;
        fs::write(corpus.join(target).join(format!("seed-{}", tag(&seed))), seed)?;
    }
    Ok(())
}
