"""How long does an audit take?

    python benchmarks/audit.py SPACE [--claims 200]

SPACE is any space of real pages. The claims are sentences of its sources. A quarter are linked to another
source, and of the rest, half of those that have a figure get another one.
"""

import argparse
import random
import re
import time
from collections import Counter

import webspace
from webspace.audit.quotes.matching import QuoteFinder
from webspace.escaping import escape_address, escape_line

FIGURE = re.compile(r"(?<![\w.,])\d{2,}(?![\w]|[.,]\d)", re.ASCII)
CLAIMS_PER_SOURCE = 5


def claims_from(space, count, chance):
    """Each claim as Markdown, and what was done to it."""
    sources = [source for source in space.list() if source.url.startswith("http")]
    chance.shuffle(sources)
    claims = []
    for source in sources:
        sentences = [text for _, text in QuoteFinder(space.read(source.id, all=True).text).sentences]
        usable = [
            text for text in sentences if 40 < len(text) < 300 and not re.search(r"[|\[\"“]|http", text)
        ]
        for text in chance.sample(usable, min(CLAIMS_PER_SOURCE, len(usable))):
            kind, url = "copied", source.url
            if chance.random() < 0.25:
                kind, url = "mislinked", chance.choice(sources).url
            elif FIGURE.search(text) and chance.random() < 0.5:
                kind = "altered"
                text = FIGURE.sub(lambda figure: str(int(figure[0]) * 3 // 2 + 3), text, count=1)
            claims.append((f"{escape_line(text)} [source]({escape_address(url)})", kind))
        if len(claims) >= count:
            break
    return claims[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("space")
    parser.add_argument("--claims", type=int, default=200)
    options = parser.parse_args()
    with webspace.Space.open(options.space) as space:
        claims = claims_from(space, options.claims, random.Random(1))
        space.find("index")  # so that building the search index is not timed
        start = time.process_time()
        result = space.audit(text="\n\n".join(text for text, _ in claims))
        print(f"{len(result.claims)} claims in {time.process_time() - start:.1f} s of CPU")
    tally = Counter(
        (claims[claim.line // 2][1], claim.status, bool(claim.other_id)) for claim in result.claims
    )
    for (kind, status, is_elsewhere), count in sorted(tally.items()):
        print(f"{kind:10} {status:10} {count:4}", "another source named" if is_elsewhere else "")


if __name__ == "__main__":
    main()
