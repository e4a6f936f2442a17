//! Writes `conformance/suite.json` and `RULES.md` afresh from `SPEC.md`.

use std::{error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let spec = fs::read_to_string(here.join("../SPEC.md"))?;
    let suite = hledit_conformance::extract(&spec).map_err(|error| error.to_string())?;
    fs::write(here.join("../RULES.md"), hledit_conformance::rules(&spec))?;
    Ok(fs::write(here.join("suite.json"), suite)?)
}
