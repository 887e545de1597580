"""Compares Markdown with a page's label. Only the visible text counts, so markup neither helps nor hurts."""

import html
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean

import lxml.html
from markdown_it import MarkdownIt

from evaluation.pages.corpus import Page

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
#: A caption or a reference is kept if this share of its three-word shingles is.
KEPT_SHARE = 0.6


@dataclass
class Result:
    """How one page came out."""

    page: Page
    #: Units that are in both the output and the label, in the output, and in the label.
    shared: int
    got: int
    wanted: int
    #: For each code block, caption and reference of the label, whether it was kept whole.
    parts: dict[str, list[bool]] = field(default_factory=dict)

    @property
    def precision(self) -> float:
        if not self.wanted:
            return float(not self.got)
        return self.shared / max(self.got, 1)

    @property
    def recall(self) -> float:
        if not self.wanted:
            return float(not self.got)
        return self.shared / self.wanted

    @property
    def f1(self) -> float:
        return f1(self.precision, self.recall)


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)


def measure(page: Page, markdown: str) -> Result:
    """Each set is measured in the units that its authors use."""
    text = visible(markdown)
    if page["set"] == "snippets":
        squeezed = "".join(text.split())
        hits, noise = (
            sum("".join(one.split()) in squeezed for one in page[key]) for key in ("with", "without")
        )
        return Result(page, hits, hits + noise, len(page["with"]))
    got, wanted = units(page["set"], text), units(page["set"], page["text"])
    parts = {}
    if page["set"] == "wcxb":
        parts["code"] = code_kept(page, markdown)
    if page["set"] == "journals":
        found = shingles(text, 3)
        for part in ("captions", "references"):
            items = filter(None, (shingles(item, 3) for item in page.get(part, ())))
            parts[part] = [(found & item).total() >= KEPT_SHARE * item.total() for item in items]
    return Result(page, (got & wanted).total(), got.total(), wanted.total(), parts)


def summary(results: list[Result]) -> dict[str, float]:
    """The figures of one set, with F1 as its authors define it."""
    name = results[0].page["set"]
    if name == "snippets":
        hits = sum(result.shared for result in results)
        precision = hits / max(sum(result.got for result in results), 1)
        return {"f1": f1(precision, hits / sum(result.wanted for result in results))}
    if name == "articles":
        overall = f1(mean(result.precision for result in results), mean(result.recall for result in results))
    else:
        overall = mean(result.f1 for result in results)
    groups: dict[str, list[float]] = defaultdict(list)
    for result in results:
        groups["lost_half"].append(result.recall < 0.5)
        if "type" in result.page:
            groups[result.page["type"]].append(result.f1)
        for part, kept in result.parts.items():
            groups[part] += kept
    return {"f1": overall} | {group: mean(values) for group, values in sorted(groups.items()) if values}


def visible(markdown: str) -> str:
    rendered = re.sub(r"</?(?:a|em|strong|code|s|sup|sub|span)\b[^>]*>", "", GFM.render(markdown))
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", rendered)).split())


def units(set_name: str, text: str) -> Counter[str]:
    if set_name == "wcxb":
        return shingles(text, 1)
    if set_name == "articles":
        return shingles(text, 4)
    # Words, and pairs of characters where a script has no spaces.
    runs = re.findall(f"[{UNSPACED}]+", text)
    pairs = [run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1))]
    return Counter(re.findall(rf"[^\W{UNSPACED}]+", text.lower()) + pairs)


def shingles(text: str, size: int) -> Counter[str]:
    words = re.findall(r"\w+", text.lower())
    return Counter(" ".join(words[at : at + size]) for at in range(len(words) - size + 1))


def code_kept(page: Page, markdown: str) -> list[bool]:
    """For each <pre> of several lines that the label holds: is it a code block, with its indentation?"""
    if "<pre" not in page["html"]:
        return []
    tree = lxml.html.fromstring(page["html"].encode(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    label = "".join(page["text"].split())
    blocks = [_code(token.content) for token in GFM.parse(markdown) if token.type in ("fence", "code_block")]
    wanted = [_code(pre.text_content()) for pre in tree.iter("pre") if pre.find(".//br") is None]
    return [
        any(code.strip() in block for block in blocks)
        for code in wanted
        if "\n" in code and "".join(code.split()) in label
    ]


def _code(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.replace("\xa0", " ").splitlines() if line.strip())
