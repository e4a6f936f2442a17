//! Seven ordinary tasks, done as the guide teaches: each edit goes by the last reply, with no re-read.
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
    let mut agent =
        Agent { project: Project::new(), calls: 0, bytes: 0, last_reply: String::new() };
    agent.project.put("shop/stock.py", STOCK);
    agent.project.put("shop/orders.py", ORDERS);
    agent.call(&["guide"], "");

    // Rename a function across files.
    agent.call(&["edit", "--pat", "_check", "--out", "_valid", "shop"], "");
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
            .contains("\n2| import re\n15| ")
    );
    let method = "+\n+    def boxes(self):\n+        return math.ceil(self.count / 6)";
    let reply = agent.call(
        &["edit"],
        &format!("HEADER\ninsert after 2:\n+import math\ninsert after block 15:\n{method}"),
    );
    assert!(reply.contains("\n19|     def boxes"));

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
