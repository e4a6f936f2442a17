"""Reads and edits a file through `hledit mcp` with the official MCP client.

usage: mcp_client.py BINARY
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters


async def call(client: Client, tool: str, **arguments: object) -> tuple[bool, str]:
    """Whether the tool refused, and its text."""
    result = await client.call_tool(tool, arguments)
    return result.is_error, result.content[0].text


async def check(binary: str, scratch: Path) -> None:
    root = scratch / "project"
    root.mkdir()
    file = root / "greet.py"
    file.write_bytes(b'def greet():\r\n    print("hi")\r\n')
    server = StdioServerParameters(
        command=binary,
        args=["mcp", "--root", str(root)],
        env={"HLEDIT_STATE_DIR": str(scratch / "state")},
    )
    async with Client(server, read_timeout_seconds=30) as client:
        assert len((await client.list_tools()).tools) == 10

        _, page = await call(client, "read", path="greet.py")
        header, *rows = page.splitlines()
        assert rows == ["1| def greet():", '2|     print("hi")'], page

        ops = 'replace 2:\n+    print("hello")'
        refused, reply = await call(client, "edit_lines", path="greet.py", file_hash=header, ops=ops)
        assert not refused and file.read_bytes() == b'def greet():\r\n    print("hello")\r\n', reply

        refused, again = await call(client, "edit_lines", path="greet.py", file_hash=header, ops=ops)
        assert refused and again.startswith("error[stale]") and "already" in again, again

        header = reply.splitlines()[0]
        appends = [
            call(client, "edit_lines", path="greet.py", file_hash=header, ops=f"insert tail:\n+# {number}")
            for number in range(20)
        ]
        assert not any(refused for refused, _ in await asyncio.gather(*appends))
        assert len(file.read_bytes().splitlines()) == 22


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(check(str(Path(sys.argv[1]).resolve()), Path(folder)))
print("the official MCP client read and edited a file")
