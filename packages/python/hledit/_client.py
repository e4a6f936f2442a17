"""Each method is one run of the program. Nothing here knows how to edit."""

from __future__ import annotations

import json
import os
import secrets
import subprocess
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from .types import (
    CallEntry,
    Diff,
    DiffOptions,
    EditRequest,
    EditResult,
    GrepOptions,
    GrepResult,
    Operation,
    OperationResult,
    PatchOptions,
    ReadOptions,
    ReadResult,
    RollbackOptions,
    UndoOptions,
    Version,
    WriteOptions,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DONE = 0
_REFUSED = 1


class HleditError(Exception):
    """The program gave no reply: it was misused, or it crashed."""


class Refusal(HleditError):
    """A call that hledit refused. The message has all that a retry needs."""

    def __init__(self, reply: Mapping[str, Any]) -> None:
        super().__init__(reply)
        self.code: str = reply["error"]
        self.message: str = reply["message"]
        self.failed_path: str | None = reply.get("failed_path")
        self.applied: list[EditResult] = reply["applied"]
        """What the call wrote before it was refused."""
        self.skipped: list[str] = reply["skipped"]

    def __str__(self) -> str:
        return f"error[{self.code}]: {self.message}"


def find_binary() -> Path:
    """The program that was installed with this package. It need not be on `PATH`."""
    for file in metadata.files("hledit") or []:
        if file.name in ("hledit", "hledit.exe"):
            return Path(str(file.locate())).resolve()
    raise HleditError("this installation of hledit has no program; pass binary=")


class Hledit:
    """Reads and edits the files under `root`, where relative paths start.

    A refused call raises `Refusal`. The calls that serve a model's own tools, `apply_operation`
    and `text_editor`, return the refusal instead, since it is meant for the model.

    Each client is a caller of its own, unless `caller` names one that it continues.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        *,
        encoding: str | None = None,
        deny: Sequence[str] = (),
        caller: str | None = None,
        binary: str | os.PathLike[str] | None = None,
    ) -> None:
        self.root = Path(root).absolute()
        self.caller = f"python-{secrets.token_hex(8)}" if caller is None else caller
        self._options = {"encoding": encoding, "deny": deny}
        self._binary = find_binary() if binary is None else binary

    def read(self, path: str, **options: Unpack[ReadOptions]) -> ReadResult:
        """A page of a file, or one block, one definition or the outline."""
        first, *others = self.read_all(path, **options)
        if others:
            raise HleditError(f"{path} gives several files; use read_all")
        return first

    def read_all(self, path: str, **options: Unpack[ReadOptions]) -> list[ReadResult]:
        """A page of the files of a glob, or of a folder's definitions or outlines."""
        return cast(list[ReadResult], self._call("read", [path], options)["results"])

    def grep(self, pattern: str, *paths: str, **options: Unpack[GrepOptions]) -> GrepResult:
        """Searches `paths`, or the root, by an RE2 pattern."""
        return cast(GrepResult, self._call("grep", [pattern, *paths], options))

    def grep_ast(self, pat: str, *paths: str, **options: Unpack[GrepOptions]) -> GrepResult:
        """Searches `paths`, or the root, by an ast-grep pattern such as `log($A)`."""
        return cast(GrepResult, self._call("grep", paths, {**options, "pat": pat}))

    def edit(self, request: EditRequest | str, *, lsp: bool = False) -> list[EditResult]:
        """Applies a request, or the text of headers and ops that `hledit edit` reads."""
        text = request if isinstance(request, str) else json.dumps(request)
        return self._change("edit", [], {"lsp": lsp}, text)

    def write(self, path: str, content: str, **options: Unpack[WriteOptions]) -> EditResult:
        """Creates a file, or overwrites one whose current tag is given."""
        return self._change("write", [path], options, content)[0]

    def apply_patch(self, patch: str, **options: Unpack[PatchOptions]) -> list[EditResult]:
        """Applies all of an `apply_patch` text or a unified diff, or none of it."""
        return self._change("apply-patch", [], options, patch)

    def undo(self, call_id: str | None = None, **options: Unpack[UndoOptions]) -> list[EditResult]:
        """Takes back one call: by default, this caller's last under the root."""
        return self._change("undo", [] if call_id is None else [call_id], options)

    def diff(self, *paths: str, **options: Unpack[DiffOptions]) -> Diff:
        """The net change of this caller's calls, without what others wrote."""
        return cast(Diff, self._call("diff", paths, options))

    def calls(self) -> list[CallEntry]:
        """The recent calls under the root, of every caller, the latest first."""
        return cast(list[CallEntry], self._call("history", [], {})["calls"])

    def forget(self, path: str) -> int:
        """Removes the stored versions of a file, and gives their number."""
        return cast(int, self._call("forget", [path], {})["versions"])

    def history(self, path: str) -> list[Version]:
        """The versions of a file that can be restored, the latest first."""
        return cast(list[Version], self._call("history", [path], {})["versions"])

    def rollback(
        self, path: str, to: str | None = None, **options: Unpack[RollbackOptions]
    ) -> EditResult:
        """Restores the version with the tag `to`, or the one before the last edit."""
        return self._change("rollback", [path] if to is None else [path, to], options)[0]

    def apply_operation(self, operation: Operation) -> OperationResult:
        """Answers one `apply_patch` operation of OpenAI's Responses API."""
        _, output = self._run("apply-patch", [], json.dumps(operation), {})
        return cast(OperationResult, json.loads(output))

    def text_editor(self, command: object) -> tuple[bool, str]:
        """Answers the input of Anthropic's text editor tool: whether it succeeded, and the text."""
        return self._run("text-editor", [], json.dumps(command), {})

    def _change(
        self, verb: str, operands: Sequence[str], options: Mapping[str, object], stdin: str = ""
    ) -> list[EditResult]:
        return cast(list[EditResult], self._call(verb, operands, options, stdin)["results"])

    def _call(
        self, verb: str, operands: Sequence[str], options: Mapping[str, object], stdin: str = ""
    ) -> dict[str, Any]:
        done, output = self._run(verb, operands, stdin, {"json": True, **options})
        reply: dict[str, Any] = json.loads(output)
        if not done:
            raise Refusal(reply)
        return reply

    def _run(
        self, verb: str, operands: Sequence[str], stdin: str, options: Mapping[str, object]
    ) -> tuple[bool, str]:
        given = {name: value for name, value in options.items() if value is not None}
        flags = _flags({**self._options, **given, "root": str(self.root)})
        # Bytes, because text mode would change the line endings.
        process = subprocess.run(
            [self._binary, verb, *flags, "--", *operands],
            input=stdin.encode(),
            env={**os.environ, "HLEDIT_CALLER": self.caller},
            capture_output=True,
            check=False,
        )
        if process.returncode not in (_DONE, _REFUSED) or not process.stdout:
            why = process.stderr.decode(errors="replace").strip()
            raise HleditError(f"hledit {verb} ended with status {process.returncode}: {why}")
        return process.returncode == _DONE, process.stdout.decode()


def _flags(options: Mapping[str, object]) -> list[str]:
    """Each value is joined to its flag, so that it cannot be taken for another flag."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            values = [value] if isinstance(value, str) or not isinstance(value, Sequence) else value
            flags.extend(f"{flag}={one}" for one in values)
    return flags
