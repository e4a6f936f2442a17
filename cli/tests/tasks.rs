//! Ordinary tasks, done as the guide teaches: each edit goes by an earlier reply, with no re-read.
#![cfg(feature = "syntax")]

mod support;

use support::Project;

const STOCK: &str = r#""""Stock levels."""
import re


def _check(count):
    if count < 0:
        raise ValueError("_check failed")
    return count


class Shelf:
    def __init__(self, count):
        self.count = _check(count)

    def take(self, count):
        """Takes some items."""
        left = self.count - count
        self.count = _check(left)

    def label(self):
        return str(self.count)
"#;

const ORDERS: &str =
    "import stock\r\n\r\n\r\ndef order(count):\r\n    return stock._check(count)\r\n";

const STOCK_AFTER: &str = r#"# 1
# 2
# 3
# 4
# 5
"""Stock levels."""
import re
import math  # for ceil


def _valid(count):
    if count < 0:
        raise ValueError("_check failed")
    return count


class Shelf:
    def __init__(self, count):
        self.count = _valid(count)

    def take(self, count):
        self.count = _valid(self.count - count)

    def boxes(self, size=6):
        """Counts full and partial boxes."""
        size = _valid(size)
        return math.ceil(self.count / size)

    def label(self):
        return str(self.count)
"#;

struct Agent {
    project: Project,
    calls: usize,
    bytes: usize,
    last_reply: String,
}

impl Agent {
    fn new() -> Self {
        Self { project: Project::new(), calls: 0, bytes: 0, last_reply: String::new() }
    }

    /// The header that the last reply gave for `path`.
    fn header(&self, path: &str) -> String {
        let start = format!("¶{path}#");
        let is_it = |line: &&str| line.replace('\\', "/").starts_with(&start);
        self.last_reply.lines().rfind(is_it).expect(&self.last_reply).to_owned()
    }

    /// `HEADER` stands for the first line of the last reply.
    fn call(&mut self, args: &[&str], stdin: &str) -> &str {
        let fill =
            |text: &str| text.replace("HEADER", self.last_reply.lines().next().unwrap_or_default());
        let (args, stdin): (Vec<_>, _) = (args.iter().map(|arg| fill(arg)).collect(), fill(stdin));
        let output = self.project.run(&args.iter().map(String::as_str).collect::<Vec<_>>(), &stdin);
        self.last_reply = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{}", self.last_reply);
        self.calls += 1;
        self.bytes += args.join(" ").len() + stdin.len() + self.last_reply.len();
        &self.last_reply
    }
}

#[test]
fn seven_tasks_take_few_calls_and_bytes() {
    let mut agent = Agent::new();
    agent.project.put("shop/stock.py", STOCK);
    agent.project.put("shop/orders.py", ORDERS);
    agent.call(&["guide"], "");

    // Rename a function across files.
    agent.call(&["edit", "--pat", "_check", "--out", "_valid", "shop"], "");
    agent.call(&["edit", "--pat", "stock._check", "--out", "stock._valid", "shop"], "");
    assert_eq!(agent.project.text("shop/orders.py"), ORDERS.replace("_check", "_valid"));

    // Replace a method.
    assert!(
        agent
            .call(&["read", "shop/stock.py", "--symbol", "Shelf.take"], "")
            .contains("\n15|     def take")
    );
    agent.call(&["edit"], "HEADER\nreplace block 15:\n+    def take(self, count):\n+        self.count = _valid(self.count - count)");

    // Add an import and a method.
    assert!(
        agent
            .call(&["grep", "^import|def take", "shop/stock.py"], "")
            .contains("\n2| import re\n@@ Shelf.take 15..16\n15| ")
    );
    let method = "+\n+    def boxes(self):\n+        return math.ceil(self.count / 6)";
    let reply = agent.call(
        &["edit"],
        &format!("HEADER\ninsert after 2:\n+import math\ninsert after block 15:\n{method}"),
    );
    assert!(reply.contains("@@ inserted 18..20"));

    // Three follow-up edits.
    agent.call(&["edit"], "HEADER\nreplace 19..20:\n+    def boxes(self, size=6):\n+        return math.ceil(self.count / size)");
    agent.call(
        &["edit"],
        "HEADER\ninsert after 19:\n+        \"\"\"Counts full and partial boxes.\"\"\"",
    );
    agent.call(&["edit", "HEADER", "--old", "import math", "--new", "import math  # for ceil"], "");

    // Edit after another program has put five lines on top.
    agent.project.put(
        "shop/stock.py",
        "# 1\n# 2\n# 3\n# 4\n# 5\n".to_owned() + &agent.project.text("shop/stock.py"),
    );
    assert!(
        agent
            .call(&["edit"], "HEADER\ninsert after 20:\n+        size = _valid(size)")
            .contains("recovered")
    );
    assert_eq!(agent.project.text("shop/stock.py"), STOCK_AFTER);

    // Create a file; then make a mistake, and undo it.
    let created = "def total(shelves):\n    return sum(shelf.count for shelf in shelves)\n";
    agent.call(&["write", "shop/reports/total.py"], created);
    assert!(agent.call(&["edit"], "HEADER\ndelete 2").contains("syntax error"));
    agent.call(&["rollback", "shop/reports/total.py"], "");
    assert_eq!(agent.project.text("shop/reports/total.py"), created);

    assert!(
        agent.calls <= 14 && agent.bytes <= 12_000,
        "{} calls, {} bytes",
        agent.calls,
        agent.bytes
    );
}

#[test]
fn a_refactoring_needs_no_other_tool() {
    // Either body is too long to read or to type within the limit.
    let steps = |indent: &str| {
        String::from_iter(
            (0..200).map(|number| format!("{indent}total += rate({number}, shelf)\n")),
        )
    };
    let invoice = format!("@cache\ndef invoice(shelf):\n    total = 0\n{}", steps("    "));
    let audit = |opening: &str, indent: &str| {
        let query = "query = \"\"\"\n  select *\n\"\"\"";
        format!("def audit(shelf):\n{opening}{indent}{query}\n\n{}", steps(indent))
    };
    let main = "from shop.stock import audit, invoice\r\nfrom shop.util import rate\r\n";
    let (readme, config) = ("Set `shelf_limit` first.\n", "shelf_limit = 3\n\n[other]\nkey = 1\n");
    let util =
        "shelf_limit = 3\n\n\ndef rate(number, shelf):\n    return min(number, shelf_limit)\n";
    let mut agent = Agent::new();
    let imports = "from functools import cache\nfrom shop.util import rate\n";
    agent.project.put("shop/stock.py", format!("{imports}\n\n{invoice}\n\n{}", audit("", "    ")));
    agent.project.put("shop/util.py", util);
    agent.project.put("main.py", main);
    agent.project.put("README.md", readme);
    agent.project.put(".config/shop.toml", config);
    agent.project.put("build/copy.py", util);
    agent.project.put(".gitignore", "build\n");
    agent.call(&["guide"], "");

    // Split a module in two, and mend its imports.
    let found = agent.call(&["grep", "import|def (invoice|audit)"], "");
    assert!(found.contains("\n6| def invoice") && found.contains("\n210| def audit"), "{found}");
    let (stock, main) = (agent.header("shop/stock.py"), agent.header("main.py"));
    agent.call(
        &["edit"],
        &format!(
            "{stock}\ncut 1\ncopy 2..4\ncut block 6\ndelete 208..209\n\
             ¶shop/billing.py\ncreate:\npaste tail\n\
             {main}\nreplace 1:\n+from shop.billing import invoice\n+from shop.stock import audit"
        ),
    );
    assert_eq!(agent.project.text("shop/billing.py"), format!("{imports}\n\n{invoice}"));

    // Wrap a long body in a new block.
    assert!(
        agent.call(&["read", "shop/stock.py", "--outline"], "").contains("\n4..208| def audit")
    );
    agent.call(&["edit"], "HEADER\ninsert after 4:\n+    with shelf.lock:\nindent 5..208 by 4");

    // Rename a file, and the references to it.
    agent.call(&["read", "shop/util.py:1-1"], "");
    agent.call(&["edit", "HEADER"], "rename to shop/rates.py");
    agent.call(&["edit", ".", "--old", "shop.util", "--new", "shop.rates", "--all"], "");
    assert!(!agent.project.path("shop/util.py").exists());
    assert_eq!(
        agent.project.text("shop/stock.py"),
        format!("from shop.rates import rate\n\n\n{}", audit("    with shelf.lock:\n", "        "))
    );
    assert_eq!(
        agent.project.text("main.py"),
        "from shop.billing import invoice\r\nfrom shop.stock import audit\r\nfrom shop.rates import rate\r\n"
    );

    // Change a word across code, docs and hidden configuration.
    let texts = |agent: &Agent| {
        ["shop/rates.py", "README.md", ".config/shop.toml"].map(|path| agent.project.text(path))
    };
    agent
        .call(&["edit", ".", "--old", "shelf_limit", "--new", "capacity", "--all", "--hidden"], "");
    let changed = [util, readme, config].map(|text| text.replace("shelf_limit", "capacity"));
    assert_eq!(texts(&agent), changed);
    assert_eq!(agent.project.text("build/copy.py"), util);

    // Undo that, after another program has touched one of the files.
    agent.project.put(".config/shop.toml", changed[2].replace("key = 1", "key = 2"));
    agent.call(&["undo"], "");
    assert_eq!(texts(&agent), [util, readme, &config.replace("key = 1", "key = 2")]);

    assert!(
        agent.calls <= 12 && agent.bytes <= 5000,
        "{} calls, {} bytes",
        agent.calls,
        agent.bytes
    );
}
