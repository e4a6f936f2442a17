//! What ten times the input costs, in ordinary cases and in bad ones.

use serde_json::json;

use crate::bench::{Bench, FILE, Outcome, medians};

/// A file as it was read, the file as it is, an edit without its header, and part of the reply.
struct Case {
    read: String,
    live: Option<String>,
    arguments: serde_json::Value,
    reply: &'static str,
}

fn stale(read: String, live: String, reply: &'static str) -> Case {
    Case { read, live: Some(live), arguments: json!({"ops": "replace 2:\n+# changed"}), reply }
}

fn content(read: String, old: &str, all: bool, reply: &'static str) -> Case {
    Case {
        read,
        live: None,
        arguments: json!({"old_string": old, "new_string": "renamed", "replace_all": all}),
        reply,
    }
}

/// Every 50th line is changed, dropped or doubled.
fn drifted(text: &str) -> String {
    let lines = text.split_inclusive('\n').enumerate().map(|(index, line)| match index % 150 {
        49 => format!("# drift {index}\n"),
        99 => String::new(),
        149 => line.repeat(2),
        _ => line.to_owned(),
    });
    lines.collect()
}

pub fn table(bench: &Bench) -> Outcome {
    let source = |lines| bench.lines().take(lines).collect::<String>();
    let cases: [(&str, &dyn Fn(usize) -> Case); 8] = [
        ("Recovery, every 50th line changed", &|lines| {
            stale(source(lines), drifted(&source(lines)), "recovered")
        }),
        ("Recovery, all lines equal", &|lines| {
            stale("x = 1\n".repeat(lines), "x = 1\n".repeat(lines - lines / 100), "error[stale]")
        }),
        ("Near match", &|lines| {
            content(
                source(lines) + "total = price * count\n",
                "total = price * cuont",
                false,
                "% similar",
            )
        }),
        ("Near match, all lines equal", &|lines| {
            content(
                "x = 1\n".repeat(lines),
                &("x = 1\n".repeat(lines / 10) + "y"),
                false,
                "% similar",
            )
        }),
        ("Near match, one huge line", &|words| {
            content("price * count; ".repeat(words), "price * cuont", false, "% similar")
        }),
        ("`replace_all`, a hit on each line", &|lines| {
            content((0..lines).map(|line| format!("name({line})\n")).collect(), "name", true, "@@")
        }),
        ("`replace_all`, a hit on every other line", &|hits| {
            content("name()\npass\n".repeat(hits), "name", true, "@@")
        }),
        ("`replace_all`, one huge line", &|hits| {
            content("name(); ".repeat(hits), "name", true, "@@")
        }),
    ];
    println!("\n| Lines or hits | 10,000 | 100,000 | ratio |\n|---|---|---|---|");
    for (name, case) in cases {
        let (small, large) = (case(10_000), case(100_000));
        let [small, large] = medians(9, [&|| time(bench, &small), &|| time(bench, &large)])?;
        println!("| {name} | {small:.1} ms | {large:.1} ms | **{:.1}** |", large / small);
    }
    full_store(bench)
}

/// The file is given a name with no grammar, so that no parse hides the cost that is measured.
fn time(bench: &Bench, case: &Case) -> Outcome<f64> {
    // A store that had the last run's step would refuse this one as a resend.
    _ = std::fs::remove_dir_all(bench.state());
    let plain = bench.state().with_file_name("plain.txt");
    std::fs::write(&plain, &case.read)?;
    let read = bench.run(&bench.ours, &["read", "plain.txt", "--limit", "1"], "")?.stdout;
    case.live.iter().try_for_each(|live| std::fs::write(&plain, live))?;
    let mut arguments = case.arguments.clone();
    (arguments["path"], arguments["file_hash"]) = ("plain.txt".into(), read.lines().next().into());
    bench.run(&bench.ours, &["edit"], &arguments.to_string())?.expecting(case.reply)
}

/// Reads enough new versions to fill the store twice over, so that the later half pays for evictions.
fn full_store(bench: &Bench) -> Outcome {
    std::fs::remove_dir_all(bench.state())?;
    let text = bench.text(100_000);
    let read = |version| {
        bench.put(&format!("# {version}\n{text}")).and_then(|()| {
            bench.run(&bench.ours, &["read", FILE, "--limit", "1"], "")?.expecting("¶")
        })
    };
    let times = (0..10_000).map(read).collect::<Outcome<Vec<_>>>()?;
    println!("\n| `read` of a new 100 KB version | mean | slowest |\n|---|---|---|");
    for (name, times) in
        [("Store not yet full", &times[..4000]), ("Store at its limit", &times[5000..])]
    {
        println!(
            "| {name} | {:.2} ms | {:.0} ms |",
            times.iter().sum::<f64>() / times.len() as f64,
            times.iter().copied().fold(0.0, f64::max)
        );
    }
    Ok(())
}
