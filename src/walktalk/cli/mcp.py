"""The MCP server's command."""

import sys
from contextlib import redirect_stdout

from walktalk.cli.options import Answering
from walktalk.cli.source import Source, load


def mcp(source: Source, options: Answering) -> None:
    """Serve the graph as MCP tools, over standard input and output."""
    with redirect_stdout(sys.stderr):  # stdout is the protocol's; once it runs, the library sees to that
        from walktalk.integrations.mcp import server

        tools = server(load(source, options))
    tools.run("stdio")
