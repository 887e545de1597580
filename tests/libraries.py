"""Write files to import, and read the outcome."""

from pathlib import Path


def write(name, content):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def entry(key, title, **fields):
    fields = {"title": title, "author": "Ek, Bo", "year": "2020"} | fields
    return (
        f"@article{{{key},\n"
        + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        + "}\n"
    )


def statuses(result):
    return [entry.status for entry in result.entries]
