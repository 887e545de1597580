"""Choose which sentences of a passage to show, and turn them into plain text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from webspace.find.passages import Sentence, table_header
from webspace.find.ranking import Candidate, standing
from webspace.text.plain import ASIDE, ASIDE_END, BREAK, plain_text, readable

# The best sentences of a batch, up to this many characters, are shown. Any other hit gets its best one.
_WORTH_SHOWING_CHARS = 2800
# A hit shorter than this, such as the name of a setting, takes in what follows it.
_LEAST_CHARS = 80
# With no word of the query to go by, a hit is this much of the start of its passage.
_OPENING_CHARS = 200
_REFERS_BACK = re.compile(
    r"(?:It|Its|This|These|Those|They|Their|That|Such|He|She|His|Her|However|Therefore|Thus|Otherwise)\b"
    r"|[这這该該它他她此其]|こ[れの]|そ[れの]"
)
# Code and escapes are matched only so that the tildes in them are passed over.
_STRUCK = re.compile(r"`[^`]*+`|\\.|(?P<struck>~~(?=[^\s~])(?:\\.|(?!~~).)++~~)")
_RAISED_REFERENCES = re.compile(rf"(?<=\S){ASIDE}(\d[\d,–-]*){ASIDE_END}", re.ASCII)
#: Stands for `~~` while the other markup is removed.
_STRIKE_MARK = "\ufdd0"


def least_worth_showing(candidates: Iterable[Candidate]) -> float:
    """The score that a sentence needs to be shown beside the best one of its passage."""
    room = _WORTH_SHOWING_CHARS
    scored = ((c.scores[n] * standing(c.key), c.sentences[n]) for c in candidates for n in c.relevant)
    for score, sentence in sorted(scored, key=lambda pair: -pair[0]):
        if (room := room - (sentence.end - sentence.start)) < 0:
            return score
    return 0


def best_sentence(candidate: Candidate) -> int:
    return max(range(len(candidate.scores)), key=candidate.scores.__getitem__)


def with_context(candidate: Candidate, position: int) -> list[int]:
    """A sentence, with the one that it refers back to, or what it introduces."""
    sentence = candidate.sentences[position]
    text = candidate.body[sentence.start : sentence.end]
    needs_last = position > 0 and (sentence.kind == "code" or bool(_REFERS_BACK.match(text)))
    introduces = sentence.kind == "heading" or text.endswith((":", "：", "?", "？"))
    needs_next = introduces and position + 1 < len(candidate.sentences)
    return list(range(position - needs_last, position + needs_next + 1))


def chosen_sentences(candidate: Candidate, least: float) -> list[int]:
    """What a hit shows, in order. A hit names its heading, so that is shown only if it is all there is."""
    best = best_sentence(candidate)
    chosen = {n for n in candidate.relevant if candidate.scores[n] * standing(candidate.key) > least}
    chosen.update(with_context(candidate, best))
    chosen = {n for n in chosen if candidate.sentences[n].kind != "heading"}
    wanted = _LEAST_CHARS if candidate.relevant else _OPENING_CHARS
    for following in range(best + 1, len(candidate.sentences)):
        if sum(candidate.sentences[n].end - candidate.sentences[n].start for n in chosen) < wanted:
            chosen.add(following)
    return sorted(chosen) or [best]


def snippet(body: str, sentences: Sequence[Sentence], chosen: Sequence[int]) -> str:
    """The chosen sentences with no markup but ~~this~~. Rows and code keep their lines; "…" marks a gap."""
    text, last = "", None
    for position in chosen:
        sentence = sentences[position]
        shown = _shown(body, sentence)
        if not shown:
            continue  # such as the rule under a table's header, or the empty line of a block quote
        if sentence.kind == "row" and (last is None or sentences[last].kind != "row"):
            header = table_header(body, sentence.start)
            shown = f"{_row(body[slice(*header)])}\n{shown}".lstrip() if header else shown
        if last is not None:
            is_gap = any(passed not in chosen for passed in range(last + 1, position))
            text += " …" if is_gap and sentence.kind != "row" else ""
            between = body[sentences[last].end : sentence.start]
            text += "\n" if "\n" in between else " " if between or body[sentence.start - 1] == " " else ""
        text, last = text + shown, position
    return text


def with_bracketed_references(plain: str) -> str:
    """A journal's raised 20 would join the word or the figure before it, as in "since 199020"."""
    return _RAISED_REFERENCES.sub(r"[\1]", plain)


def _shown(body: str, sentence: Sentence) -> str:
    markdown = body[sentence.start : sentence.end]
    if sentence.kind == "code":
        return "\n".join(
            line for line in markdown.split("\n") if not line.lstrip(" >").startswith(("```", "~~~"))
        )
    markdown = _with_strike_marks(body, sentence)
    if sentence.kind == "row":
        shown = _row(markdown)
    else:
        shown = readable(with_bracketed_references(plain_text(markdown, excerpt=True)))
    return shown.replace(_STRIKE_MARK, "~~")


def _with_strike_marks(body: str, sentence: Sentence) -> str:
    """Text that the page crossed out must not look current, even if the stroke began in another sentence."""
    line_start, line_end = body.rfind("\n", 0, sentence.start) + 1, body.find("\n", sentence.end)
    text, position = "", sentence.start
    for match in _STRUCK.finditer(body, line_start, len(body) if line_end < 0 else line_end):
        if match.start() >= sentence.end:
            break
        if match["struck"] and match.end() > sentence.start:
            struck = body[max(match.start() + 2, position) : min(match.end() - 2, sentence.end)]
            text += f"{body[position : match.start()]}{_STRIKE_MARK}{struck}{_STRIKE_MARK}"
            position = match.end()
    return text + body[position : sentence.end]


def _row(markdown: str) -> str:
    cells = with_bracketed_references(plain_text(markdown, excerpt=True)).strip().split(BREAK)
    return " | ".join(map(readable, cells)).strip(" |")
