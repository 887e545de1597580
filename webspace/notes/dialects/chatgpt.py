"""ChatGPT's tokens and labels. Most name a page only inside the chat, and so have no address."""

from __future__ import annotations

import re

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks
from webspace.notes.model import Link

_RESULT = r"turn\d{1,4}[a-z]{2,12}\d{1,4}"
_MARK = re.compile(
    rf"""[【\[](?P<number>\d{{1,4}})(?::\d{{1,3}})?†[^】\]\n]{{0,200}}[】\]]  # 【12†L3-L9】
    | 【[^【】†\n]{{1,200}}†[^】\n]{{0,200}}】                             # an agent's long id, or a file
    | \ue200(?:file)?cite\ue202[^\ue200\ue201]{{0,1000}}\ue201             # between private-use characters
    | (?:(?:file)?cite[\W_]{{0,2}})(?:{_RESULT}[\ue202\ ]?)*{_RESULT}      # the same, where a copy lost those
      (?:\ue202?L\d+-L\d+)?
    | 【{_RESULT}[^】\n]{{0,200}}】
    | :{{0,2}}contentReference\[oaicite:\d+\](?:\{{index=\d+\}})?
    | \[(?:oaicite|oai_citation\w*):\d+[^\[\]\n]{{0,300}}\]""",
    re.VERBOSE,
)
_LABELLED_LINK = re.compile(
    r"""\[ (?: oai\\?_citation[a-z_\\]*:? | 【(?=\d+†) ) (?P<number>\d*)
        (?:\\.|[^\[\]\n]|\[[^\[\]\n]*\]){0,300}+ \]
        \( (?: (?=https?:) | (?P<inside_the_chat>[^()\n]*\)) )""",
    re.VERBOSE,
)
_DAGGER_WITH_ADDRESS = re.compile(r"【(\d+)†[^】\n]{0,200}】(?=\(https?:)")
# A name that the app shows as a button: entity["city","Ghent","Belgium"].
_ENTITY = re.compile(r'\ue200entity\ue202\\?\["[^"\n]*", ?"([^"\n]*)"[^\ue200\ue201\n]*\ue201')
# Pictures and lists of links that only the app can show, and the edges of a cited passage.
_WIDGET = re.compile(r"\ue200(?!(?:file)?cite)[^\ue200\ue201\n]*\ue201|[\ue203-\ue206]")
_ADVICE = (
    "ChatGPT's mark has no address outside the chat. "
    "Download the report from ChatGPT as Word or PDF, which keep the links, and audit that file."
)


def _repair(text: str) -> str:
    text = _DAGGER_WITH_ADDRESS.sub(r"[\\[\1\\]]", _LABELLED_LINK.sub(_short_label, text))
    return _WIDGET.sub("", _ENTITY.sub(r"\1", text))


def _short_label(link: re.Match[str]) -> str:
    number = link["number"] or "0"
    if link["inside_the_chat"]:
        return f"[oaicite:{number}]"
    return rf"[\[{number}\]]("


def _marks(draft: Draft) -> Marks:
    for block, match in draft.find(_MARK):
        label = match["number"] or re.sub("[\ue200-\ue202]+", " ", match[0]).strip()
        yield block, Link(*match.span(), "", label=label, problem=_ADVICE, covers_paragraph=False)


DIALECT = Dialect(
    "ChatGPT",
    repair=_repair,
    marks=_marks,
    examples=(
        Example("Visits rose by a tenth【12†L3-L9】【4†L1-L2】. I agree.", {"Visits rose by a tenth.": []}),
        Example(
            "Fares rose【412345678901234†L10-L20】. Tests pass【F:src/a.py†L1】. fileciteturn1file2L4-L8 "
            "It is red [oai_citation‡Port Guide](https://a.example/1).",
            {"Fares rose.": [], "Tests pass.": [], "It is red.": ["https://a.example/1"]},
        ),
        Example(
            'Bills fell in \ue200entity\ue202["city","Ghent",0]\ue201. '
            "\ue200cite\ue202turn3view0\ue202turn1news4\ue201"
            " Noise rose. citeturn7search2 Grants end:contentReference[oaicite:0]{index=0}.",
            {"Bills fell in Ghent.": [], "Noise rose.": [], "Grants end.": []},
        ),
        Example(
            "It takes 35 minutes [oai_citation:1‡Island Lines](https://a.example/1) by ferry. "
            "It is full [oai_citation:2‡plan.pdf](file-service://file-1).",
            {"It takes 35 minutes by ferry.": ["https://a.example/1"], "It is full.": []},
        ),
    ),
)
