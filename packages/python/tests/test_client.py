import pickle
import subprocess
from importlib import metadata

import pytest

from hledit import Hledit, HleditError, Refusal, find_binary, types


def assert_keys(reply, kind):
    """The declared type has exactly the keys that the program sends, but for the envelope's `ok`."""
    assert kind.__required_keys__ <= reply.keys() - {"ok"} <= kind.__annotations__.keys()


def test_the_package_carries_the_program():
    printed = subprocess.check_output([find_binary(), "version"], text=True)
    assert metadata.version("hledit") in printed


def test_each_verb(root):
    hledit, file = Hledit(root), root / "f.txt"
    created = hledit.write("f.txt", "één\r\ntwee\r\n")
    assert_keys(created, types.EditResult)
    page = hledit.read("f.txt", offset=2, limit=1)
    assert_keys(page, types.ReadResult)
    assert page["content"] == "2| twee\n"

    tag = page["file_hash"]
    hledit.edit({"targets": [{"path": "f.txt", "file_hash": tag, "ops": "replace 2:\n+二"}]})
    hledit.edit(f"{hledit.read('f.txt')['header']}\ninsert tail:\n+drie\n")
    [patched] = hledit.apply_patch("--- a/f.txt\n+++ b/f.txt\n@@ -3 +3 @@\n-drie\n+three\n")
    assert file.read_bytes().decode() == "één\r\n二\r\nthree\r\n"
    hledit.undo(patched["call_id"])
    assert file.read_bytes().decode() == "één\r\n二\r\ndrie\r\n"

    found = hledit.grep("DRIE", glob=["*.txt", "!*.md"], ignore_case=True, word=True, context=0)
    assert [result["content"] for result in found["results"]] == ["3| drie\n"]
    assert_keys(hledit.history("f.txt")[0], types.Version)
    hledit.rollback("f.txt", tag, file_hash=found["results"][0]["file_hash"])
    hledit.write("f.txt", "", file_hash=tag)
    assert file.read_bytes() == b""


def test_options_are_passed_on(root):
    hledit = Hledit(root)
    made = hledit.write("f", "1| a\n2| b\n", verbatim=True)
    assert hledit.undo(made["call_id"], dry_run=True)[0]["dry_run"]
    hledit.edit({"replace": {"pairs": [{"old_string": "b", "new_string": "c"}], "paths": ["."]}})
    assert hledit.grep("c", before=1)["results"][0]["content"] == "1| 1| a\n2| 2| c\n"
    assert hledit.grep("c", files_only=True)["results"][0]["content"] == ""


def test_code_is_found_in_a_tree(root):
    hledit = Hledit(root)
    hledit.write("a.py", "def go():\n    log(1)\n")
    hledit.write("b.py", "def go(): pass\n")
    assert [found["path"] for found in hledit.read_all(".", symbol="go")] == ["a.py", "b.py"]
    with pytest.raises(HleditError, match="read_all"):
        hledit.read(".", symbol="go")
    assert hledit.grep_ast("log($A)")["results"][0]["definitions"][0]["name"] == "go"


def test_text_that_looks_like_a_flag_stays_text(root):
    hledit = Hledit(root)
    hledit.write("--json", "--help\n")
    assert hledit.read("--json")["content"] == "1| --help\n"
    assert hledit.grep("--help", "--json", glob="--*")["results"][0]["path"] == "--json"


def test_the_encoding_is_passed_on(root):
    Hledit(root, encoding="windows-1252").write("f", "€\n")
    assert (root / "f").read_bytes() == b"\x80\n"


def test_a_refusal_is_raised_with_its_fields(root):
    hledit = Hledit(root)
    header = hledit.write("f", "a\n")["header"]
    with pytest.raises(Refusal, match=r"^error\[range\]: ") as caught:
        hledit.edit(f"{header}\ndelete 9\n")
    refusal = pickle.loads(pickle.dumps(caught.value))
    assert (refusal.code, refusal.failed_path, refusal.applied) == ("range", "f", [])
    with pytest.raises(Refusal, match="denied"):
        hledit.write("../outside", "a\n")


def test_misuse_is_no_refusal(root):
    with pytest.raises(HleditError, match="status 2") as caught:
        Hledit(root).read("f", block=1, outline=True)
    assert not isinstance(caught.value, Refusal)


def test_each_client_is_a_caller_of_its_own(root):
    mine, theirs = Hledit(root), Hledit(root)
    first = mine.write("f", "a\n")["call_id"]
    theirs.write("g", "x\n")
    mine.write("h", "b\n")
    assert [call["caller"] for call in mine.calls()] == [mine.caller, theirs.caller, mine.caller]
    diff = mine.diff()
    assert_keys(diff, types.Diff)
    assert "+a\n" in diff["diff"] and "+x\n" not in diff["diff"]
    assert "+a\n" not in mine.diff("h")["diff"]

    Hledit(root, caller=theirs.caller).undo()
    assert sorted(file.name for file in root.iterdir()) == ["f", "h"]
    mine.undo(since=first)
    assert list(root.iterdir()) == []
    assert mine.forget("f") == 1
