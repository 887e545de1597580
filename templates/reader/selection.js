// The words that are selected in a source, for a citation or as the evidence of a verdict.

// Chinese and Japanese have no spaces, so a selection in them may end anywhere.
const WORD_PART = /(?![\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]/u;

function splitsWord(node, offset) {
  const isWord = (at) => WORD_PART.test(node.data[at] ?? "");
  const isInFigure = (at) => /^\d[.,]\d$/.test(node.data.slice(Math.max(0, at - 1), at + 2));
  return node.nodeType === Node.TEXT_NODE && [offset - 1, offset].every((at) => isWord(at) || isInFigure(at));
}

// The selection within the text, widened to whole words and formulas; null if there is none.
function selectedRange(text) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(text)) return null;
  const range = selection.getRangeAt(0).cloneRange();
  if (!text.contains(range.startContainer)) range.setStart(text, 0);
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  while (splitsWord(range.startContainer, range.startOffset)) range.setStart(range.startContainer, range.startOffset - 1);
  while (splitsWord(range.endContainer, range.endOffset)) range.setEnd(range.endContainer, range.endOffset + 1);
  const [first, last] = [range.startContainer, range.endContainer].map((node) => node.parentElement.closest(".formula"));
  if (first) range.setStartBefore(first);
  if (last) range.setEndAfter(last);
  return range;
}

// The words as the stored text has them: formulas in TeX, and none of the reader's own additions.
function quoteOf(range) {
  const copy = range.cloneContents();
  const each = (selector, change) => copy.querySelectorAll(selector).forEach(change);
  each("sup .note-mark", (node) => node.replaceWith(`[^${node.textContent}]`)); // one of a raised list, such as 40,41
  each(".not-text", (node) => node.remove());
  each("s, del", (node) => node.replaceWith(" ")); // the page has taken these words back
  each("a > sup, a + sup:has(+ a > sup)", (node) => node.replaceWith(node.textContent)); // linked references
  each(".formula", (node) => node.replaceWith(node.dataset.tex));
  each("sup, sub", (node) => node.replaceWith(`<${node.localName}>${node.textContent}</${node.localName}>`));
  each("br", (node) => node.replaceWith(" "));
  return copy.textContent.replace(/\s+/g, " ").trim();
}

// Tells the selection from the same words elsewhere: its block's line, and how often that has them before it.
function placeOf(range) {
  const start = range.startContainer;
  const block = (start.closest ? start : start.parentElement).closest("[data-line]");
  if (!block) return { line: 0, nth: 0 };
  const before = new Range();
  before.setStart(block, 0);
  before.setEnd(start, range.startOffset);
  const pieces = quoteOf(before).split(quoteOf(range));
  const standsAlone = (piece, n) => !WORD_PART.test(piece.at(-1) ?? "") && !WORD_PART.test(pieces[n + 1][0] ?? "");
  return { line: block.dataset.line, nth: pieces.slice(0, -1).filter(standsAlone).length };
}

// Without a mouse, a paragraph is the unit of selection. It starts from `from`, or from the top of the screen.
function selectParagraph(text, by, from) {
  const blocks = [...text.querySelectorAll("p:not(.not-text), li:not(:has(p, li)), tr, pre")];
  const at = selectedRange(text) ? blocks.findLastIndex((block) => block.contains(getSelection().anchorNode)) : -1;
  const first = () => blocks.findLast((block) => block.contains(from)) ?? blocks.find((block) => block.getBoundingClientRect().top > 60);
  const next = at < 0 ? first() : blocks[at + by];
  if (!next) return;
  next.scrollIntoView({ block: "nearest" });
  getSelection().selectAllChildren(next);
}
