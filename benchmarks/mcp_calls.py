"""Memory, open files and child processes of the MCP server over many calls. Linux only.

python benchmarks/mcp_calls.py [--calls 1000]
"""

import argparse
import asyncio
import os
import tempfile
from collections import Counter
from pathlib import Path

import mcp
import psutil
from harness import WEBSPACE, generated_site, isolate, memory, new_space, paragraphs


def round_of_calls(base, number):
    url = f"{base}/page?{number}"
    quote = paragraphs(f"/page?{number}", 1)[0]
    return [
        ("fetch_page", {"url": url}),
        ("read_source", {"source": url, "offset": 1000}),
        ("find_in_sources", {"query": quote[:30]}),
        ("cite", {"source": url, "quote": quote}),
        ("verify_citations", {"text": f'"{quote}" [source]({url})'}),
        ("fetch_page", {"url": f"{base}/missing?{number}"}),
        ("http_request", {"url": url}),
        ("download_file", {"url": url, "output": "page.html"}),
        ("refresh_sources", {"sources": [url]}),
        ("browse_web", {"url": f"{url}-rendered", "scroll": 0}),
    ]


async def main(root, calls):
    site, errors = generated_site(), Counter()
    server = mcp.StdioServerParameters(command=WEBSPACE, args=["--space", str(root), "mcp"], env=os.environ)
    async with mcp.Client(server) as client:
        (process,) = psutil.Process().children()
        for number in range(1, calls // 10 + 1):
            for tool, arguments in round_of_calls(site.base, number):
                errors[tool] += (await client.call_tool(tool, arguments)).is_error
            if number % 10 == 0:
                children = process.children(recursive=True)
                print(
                    f"{10 * number:5} calls: {memory(process) / 1e6:.0f} MB, {process.num_fds()} files, "
                    f"{process.num_threads()} threads; {len(children)} children, "
                    f"{sum(map(memory, children)) / 1e6:.0f} MB",
                    flush=True,
                )
    print(f"Errors, of which one fetch_page in two is meant: {dict(+errors)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        asyncio.run(main(new_space(Path(scratch, "space")), parser.parse_args().calls))
