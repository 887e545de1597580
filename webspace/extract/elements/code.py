"""Code blocks: the text as typed, without line numbers or toolbars, and its language."""

from __future__ import annotations

import re
from collections.abc import Iterator

from turbohtml import Document, Element, Node, Text

from webspace.extract.classes import Classes
from webspace.extract.tree import (
    Replacements,
    Verbatim,
    child_elements,
    has_more_children,
    names_of,
    parent_elements,
    sibling_element,
    visible_characters,
    words,
)

_GUTTER = re.compile(
    r"(?:^|\s)(?:\S*(?:line-?nos?|linenodiv|gutters?|line-?num(?:ber)?s?-rows|blob-num|hljs-ln-n(?:umbers)?"
    r"|crayon-nums|highlighter-nums)|rouge-gutter|gl|lnt?)(?:\s|$)"
)
# Prism and SyntaxHighlighter put these on the code itself, so the text has to be a number too.
_MAYBE_GUTTER = re.compile(r"line[-_]?n(?:um|r|o)|gutter|(?:^|[\s_-])(?:num|lno|ln)(?:\s|$)|select-none")
_TOOLBAR = re.compile(r"(?:^|[\s_-])(?:copy(?:btn|button|-?code)?|clipboard|toolbar)(?:$|[\s_-])")
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_LINE_CLASSES = frozenset({"line", "code-line", "token-line", "cm-line", "ec-line", "giallo-l"})
_NOT_CODE = frozenset({"button", "script", "style", "svg", "template", "select", "textarea", "noscript"})
_WRITTEN_PART_OF_LINE = re.compile(r"\S(?:.*\S)?")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-text-|highlight-|brush:\s*|lang:|src-"
    r"|mw-highlight-lang-|type-|syntax-(?:code\s+)?|sourcecode\s+(?:numbersource\s+)?)([a-z][\w+#-]*)"
)
_NO_LANGUAGE = words(
    "none default plain plaintext text txt nohighlight undefined auto wrap wrapper container block code "
    "post page highlight highlighter highlighted line lines en de fr es ja zh"
)
_BARE_LANGUAGES = words(
    "bash c clojure console cpp csharp css dart diff dockerfile elixir erlang go haskell html ini java "
    "javascript js json julia kotlin lisp lua makefile markdown matlab nginx ocaml perl php powershell "
    "python r ruby rust scala sh shell sql swift toml ts typescript xml yaml"
)
# Highlighters that draw code without a <pre>.
_CONTAINERS = (
    "div.syntaxhighlighter, .crayon-syntax, .urvanov-syntax-highlighter-syntax, .CodeMirror, .cm-content, "
    "table.js-file-line-container, table.highlight, table.highlighttable, table.lntable, table.rouge-table, "
    "div.w3-code, div.code, div.codeblock, div.code-block, div.fragment, [style*=white-space]"
)
_PREFORMATTED = re.compile(r"white-space\s*:\s*pre")


def replace_code(page: Document, classes: Classes) -> Replacements:
    replacements: Replacements = {}
    for container in classes.select(_CONTAINERS):
        if _draws_code(container):
            replacements[container] = [code_block(container)]
    for table in page.select("table"):
        first = table.select_one("td")
        if first is None or table in replacements or not _is_number(first):
            continue
        if _numbered_table(first) == table:
            replacements[table] = [code_block(table, numbered=True)]
        elif _MAYBE_GUTTER.search(names_of(first)) and _is_numbered_listing(table):
            replacements[table] = [code_block(table)]
    for pre in page.select("pre"):
        replacements.update((trimming, []) for trimming in _trimmings(pre))
    return replacements


def _draws_code(element: Element) -> bool:
    names = names_of(element)
    if element.tag == "table":
        return element.select_one("pre, code, .blob-code") is not None and element.select_one("th") is None
    if re.search("syntaxhighlighter|-syntax|codemirror|cm-content|w3-code", names):
        return "crayon-syntax-inline" not in names
    if element.tag not in ("div", "code") or element.select_one("pre, p, img, table, ul, h1, h2, h3"):
        return False
    style = element.attr("style") or ""
    if _PREFORMATTED.search(style):
        looks_like_code = (
            element.tag == "code" or "code" in names or re.search("mono|courier|consolas", style, re.I)
        )
        if not looks_like_code:
            return False
    elif "code" not in names and not element.select_one("div.line"):
        return False
    return "\n" in element.text.strip() or len(element.select("br, .line, .code-line")) > 1


def _numbered_table(first_cell: Element) -> Element | None:
    """A one-row table with a column of line numbers beside the code."""
    code = sibling_element(first_cell)
    row = first_cell.parent
    if (
        code is None
        or not isinstance(row, Element)
        or sibling_element(code)
        or not code.select_one("pre, code")
    ):
        return None
    if sibling_element(row) or sibling_element(row, before=True):
        return None
    numbers = first_cell.text.strip()
    return row.closest("table") if numbers and _NUMBERS.fullmatch(numbers) else None


def is_code_block(code: Element) -> bool:
    """A <code> of several lines that stands alone is a block, although its <pre> is missing."""
    parent = code.parent
    if len(code) == 1 and "\n" not in code.text.strip():
        return False
    if not isinstance(parent, Element) or has_more_children(parent, 200):
        return False
    several_lines = "\n" in code.text.strip() or code.select_one("br") is not None
    if not several_lines or parent.tag in ("a", "span", "td", "dt"):
        return False
    neighbours = (code.previous_sibling, code.next_sibling)
    return not any(isinstance(node, Text) and node.data.strip() for node in neighbours)


def code_block(element: Element, *, numbered: bool = False) -> Verbatim:
    source = element
    if numbered:
        source = element.select_one("td + td") or element
    lines = _text(source).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    clean = ("\t".join(map(visible_characters, line.split("\t"))).rstrip() for line in lines)
    return Verbatim("code", "\n".join(clean).strip("\n"), _language(element))


def _trimmings(pre: Element) -> Iterator[Element]:
    """Line numbers and copy buttons that stand beside a code block."""
    for holder in (pre, *parent_elements(pre, 1)):
        for sibling in (sibling_element(holder, before=True), sibling_element(holder)):
            if (
                sibling is None
                or sibling.tag not in ("div", "span", "pre", "button", "ul")
                or has_more_children(sibling, 5000)
            ):
                continue
            names, text = names_of(sibling), sibling.text.strip()
            is_gutter = _MAYBE_GUTTER.search(names) and _NUMBERS.fullmatch(text)
            is_button = (
                sibling.tag == "button" or _TOOLBAR.search(names) or text.lower() in ("copy", "copy code")
            )
            if is_gutter or (
                is_button and len(text) < 30 and sibling.tag != "pre" and not sibling.select_one("pre")
            ):
                yield sibling


def _is_numbered_listing(table: Element) -> bool:
    """One row for each line: its number, then its code."""
    rows = [child_elements(row) for row in table.select("tr")]
    if len(rows) < 2 or any(len(cells) != 2 for cells in rows):
        return False
    numbered = all(_MAYBE_GUTTER.search(names_of(number)) and _is_number(number) for number, _ in rows)
    return numbered and any("code" in names_of(line) or line.select_one("code, pre") for _, line in rows)


def _text(root: Element) -> str:
    parts: list[str] = []
    # A line element ends its line, but a newline right after it must not add a second one.
    ended = False
    # The depth of the outermost struck element that is open, if any.
    struck_depth = 0
    preformatted = root.tag != "table" and root.select_one("div.line, .crayon-line, pre") is None
    stack: list[tuple[Iterator[Node], bool, int, bool]] = [
        (iter(root), False, 0, preformatted or root.tag == "pre")
    ]
    while stack:
        children, is_line, started, verbatim = stack[-1]
        node = next(children, None)
        if node is None:
            if len(stack) == struck_depth:
                struck = _WRITTEN_PART_OF_LINE.sub(r"~~\g<0>~~", "".join(parts[started:]))
                parts[started:], struck_depth = [struck] if struck else [], 0
            stack.pop()
            if is_line and (len(parts) == started or not parts[-1].endswith("\n")):
                parts.append("\n")
                ended = True
        elif isinstance(node, Text):
            text = node.data
            if not verbatim and not text.strip(" \t\r\n"):
                continue
            if text == "\n" and _precedes_break(node):
                continue
            if ended:
                text, ended = text.removeprefix("\n"), False
            if text:
                parts.append(text)
        elif isinstance(node, Element):
            tag, classes = node.tag, node.attr("class") or ""
            if tag == "br":
                if not ended:
                    parts.append("\n")
                ended = False
            elif not _is_furniture(node, classes):
                line = tag in _LINE_TAGS or (bool(classes) and not _LINE_CLASSES.isdisjoint(classes.split()))
                if tag in _LINE_TAGS and parts and not parts[-1].endswith("\n") and len(stack) == 1:
                    parts.append("\n")
                inner = tag not in ("table", "tbody", "tr", "ol") and (
                    verbatim or tag in ("pre", "code", "span") or "line" in classes or "blob-code" in classes
                )
                ended = ended and not line
                stack.append((iter(node), line, len(parts), inner))
                if not struck_depth and _is_struck(node):
                    struck_depth = len(stack)
    return "".join(parts)


def _is_struck(element: Element) -> bool:
    return element.tag in ("del", "s", "strike") or "line-through" in (element.attr("style") or "")


def _precedes_break(newline: Text) -> bool:
    """Prism's React renderer fills an empty line with a newline in a span, and a <br> as well."""
    span = newline.parent
    if not isinstance(span, Element) or has_more_children(span, 1) or span.tag != "span":
        return False
    following = span.next_sibling
    return isinstance(following, Element) and following.tag == "br"


def _is_furniture(element: Element, classes: str) -> bool:
    if element.tag in _NOT_CODE:
        return True
    style = element.attr("style")
    if style:
        style = style.replace(" ", "").lower()
        if "display:none" in style or ("user-select:none" in style and _is_number(element)):
            return True
    is_token = classes.startswith(("token ", "hljs-")) and "-ln-" not in classes
    if len(classes) < 2 or is_token:
        return False
    classes = classes.lower()
    if _GUTTER.search(classes) or _MAYBE_GUTTER.search(classes):
        # Some highlighters call a number in the code "num" too.
        return _is_number(element) and (classes != "num" or element.previous_sibling is None)
    return (
        _TOOLBAR.search(classes) is not None
        and element.select_one("code, pre") is None
        and len(element.text) < 80
    )


def _is_number(element: Element) -> bool:
    return _NUMBERS.fullmatch(element.text) is not None


def _language(element: Element) -> str:
    inner = element.find_all(["pre", "code"], limit=4)
    own = [*inner[::-1], element]
    # A wrapper holds little else: a title, a button. Further out, "lang" is a human language.
    around = parent_elements(element, 3)
    wrappers = [one for one in around if one.tag in ("div", "figure") and not has_more_children(one, 7)]
    for candidate in own + wrappers:
        classes = (candidate.attr("class") or "").lower()
        named = [
            candidate.attr(name)
            for name in ("data-language", "data-lang", "data-code-language", "lang", "language")
        ]
        bare = [name for name in classes.split() if name in _BARE_LANGUAGES]
        for name in (*named, *_LANGUAGE.findall(classes), *bare):
            if name and name.lower() not in _NO_LANGUAGE and re.fullmatch(r"[A-Za-z][\w+#.-]{0,24}", name):
                return "python" if name in ("python3", "ipython3") else name.lower()
    return ""
