"""Does reading a report grow linearly? Times a long report in each dialect, and one ten times as long.

python benchmarks/reports.py
"""

import time

from webspace.notes.report import parse_report

CLAIMS = 500
#: A sentence's end with its mark, and an entry in the list of references.
DIALECTS = {
    "links": (" ([Site {n}](https://example.com/{n})).", ""),
    "footnotes": (".[^{n}]", "[^{n}]: https://example.com/{n}\n"),
    "brackets": (" [{n}].", "[{n}] https://example.com/{n}\n"),
    "Gemini": (".{n}", "{n}. Page {n}, accessed May 3, 2026, https://example.com/{n}\n"),
    "author and year": (" ({name}, 2020).", "{name}, R. (2020). Notes. https://example.com/{n}\n\n"),
}
#: Gemini's marks have at most three digits.
MOST_REFERENCES = 900


def name_of(number):
    return "Ka" + "".join("bcdfghjklm"[int(digit)] + "o" for digit in str(number))


def report(mark, entry, claims):
    references = min(claims // 6, MOST_REFERENCES)
    body = ""
    for claim in range(claims):
        cited = claim % references + 1
        body += f"The marsh at site {claim} held more nests than the survey had led anyone to expect"
        body += mark.format(n=cited, name=name_of(cited)) + ("\n\n" if claim % 4 == 3 else " ")
    entries = (entry.format(n=number, name=name_of(number)) for number in range(1, references + 1))
    return f"{body}\n\n## References\n\n{''.join(entries)}"


def seconds_to_read(text, claims):
    started = time.process_time()
    assert len(parse_report(text).claims) == claims
    return time.process_time() - started


if __name__ == "__main__":
    parse_report("Loads the parser.")
    for dialect, forms in DIALECTS.items():
        short, long = (seconds_to_read(report(*forms, count), count) for count in (CLAIMS, 10 * CLAIMS))
        print(f"{dialect}: {short:.2f} s for {CLAIMS} claims, {long:.2f} s for ten times as many")
