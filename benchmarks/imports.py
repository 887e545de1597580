"""How long `import` takes to read and record a large library, and how much memory.

    python benchmarks/imports.py [ENTRIES ...]

Nothing is captured: each format is read with --dry-run, and a library of books, which have no address, is
imported twice and exported. Times are CPU seconds.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

WEBSPACE = str(Path(sys.executable).with_name("webspace"))
ABSTRACT = "Terns were counted along the coast in each of eleven summers. " * 15


def bibtex(n, url):
    return (
        f"@article{{k{n},\n  title = {{The {{Arctic}} terns of colony {n} \\& their way}},\n"
        f'  author = {{M{{\\"u}}ller{chr(97 + n % 26)}, J. and Lind, Ada and van der Ek, Bo}},\n'
        f"  journal = {{Polar Biology}},\n  year = {{{1950 + n % 70}}},\n  pages = {{{n}--{n + 9}}},\n"
        f"  keywords = {{birds, sea}},\n  abstract = {{{ABSTRACT}}},\n  url = {{{url}}},\n}}\n"
    )


def ris(n, url):
    return (
        f"TY  - JOUR\nTI  - Terns {n}\nAU  - Lind, Ada\nPY  - 2021\nAB  - {ABSTRACT}\nUR  - {url}\nER  - \n"
    )


def csl(n, url):
    item = {"id": f"k{n}", "type": "article-journal", "title": f"Terns {n}", "abstract": ABSTRACT, "URL": url}
    return "," * bool(n) + json.dumps(item, indent=2)


FORMATS = {
    "bibtex": ("", bibtex, ""),
    "ris": ("", ris, ""),
    "csl-json": ("[", csl, "]"),
    "csv": ("title,url,excerpt,tags\n", lambda n, url: f'Terns {n},{url},{ABSTRACT},"birds, sea"\n', ""),
    "bookmarks": (
        "<DL>",
        lambda n, url: f'<DT><A HREF="{url}" ADD_DATE="1700000000">Terns {n}</A>\n',
        "</DL>",
    ),
}


def measure(label, space, *arguments):
    process = subprocess.Popen([WEBSPACE, "--space", space, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, label
    print(
        f"{label:<28} {usage.ru_utime + usage.ru_stime:6.1f} s {usage.ru_maxrss / 1024:5.0f} MB", flush=True
    )


def write(path, head, entries, tail):
    with path.open("w") as file:
        file.write(head)
        file.writelines(entries)
        file.write(tail)


def main(sizes):
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["WEBSPACE_HOME"] = f"{folder}/home"
            space, library = f"{folder}/space", Path(folder, "library")
            subprocess.run([WEBSPACE, "init", space], check=True, capture_output=True)
            for name, (head, entry, tail) in FORMATS.items():
                write(library, head, (entry(n, f"https://example.org/{n}") for n in range(size)), tail)
                measure(f"{size:,} {name}, dry run", space, "import", "--dry-run", library)
            write(library, "", (bibtex(n, "") for n in range(size)), "")
            measure(f"{size:,} recorded", space, "import", library)
            measure(f"{size:,} again", space, "import", library)
            measure(f"{size:,} exported", space, "export")
            measure(f"{size:,} one by key", space, "edit", "k1")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 10_000])
