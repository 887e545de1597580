// Citing the selected text of a source.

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

function setUpCiting(text, bar, dialog) {
  const form = one("form", dialog);
  const { quote, comment, to, version } = form.elements;
  const problem = one("[role=alert]", form);
  const selected = () => (selectedRange(text) ? quoteOf(selectedRange(text)) : "");

  function placeBar() {
    bar.hidden = dialog.open || !/[\p{L}\p{N}]/u.test(selected());
    if (bar.hidden) return;
    const box = selectedRange(text).getBoundingClientRect();
    const left = Math.min(box.left + (box.width - bar.offsetWidth) / 2, document.body.clientWidth - bar.offsetWidth - 8);
    // Below the selection, since a phone puts its own menu above.
    bar.style.top = `${scrollY + Math.min(box.bottom + 14, innerHeight - bar.offsetHeight - 8)}px`;
    bar.style.left = `${scrollX + Math.max(8, left)}px`;
  }

  function open() {
    quote.value = selected() || quote.value;
    to.value = sessionStorage.note ?? to.value;
    problem.hidden = bar.hidden = true;
    dialog.showModal();
    (quote.value ? comment : quote).focus();
  }

  function fail(error) {
    if (!dialog.open) open();
    problem.textContent = error.message;
    problem.hidden = false;
  }

  async function copy(words) {
    try {
      const { citation } = await ask(form.action, { quote: words, version: version.value });
      await navigator.clipboard.writeText(`${citation}\n`).catch(() => {
        throw new Error(`The browser would not copy it. Here it is: ${citation}`);
      });
      dialog.close();
      toast("Citation copied.");
    } catch (error) {
      fail(error);
    }
  }

  // The page is loaded again, so that the new citation is marked.
  async function add(event) {
    event.preventDefault();
    const button = one(".primary", form);
    button.disabled = true;
    try {
      await ask(form.action, new FormData(form));
      Object.assign(sessionStorage, { note: to.value, toast: `Added to ${to.value}.` });
      history.replaceState(null, "", location.pathname + location.search.replace(/&?\b(done|line)=\w+/g, ""));
      location.reload();
    } catch (error) {
      button.disabled = false;
      fail(error);
    }
  }

  // Without a mouse, a paragraph is the unit of selection. The quote can be trimmed in the dialog.
  function selectParagraph(by) {
    const blocks = [...text.querySelectorAll("p:not(.not-text), li:not(:has(p, li)), tr, pre")];
    const at = getSelection().isCollapsed ? -1 : blocks.findLastIndex((block) => block.contains(getSelection().anchorNode));
    const next = at < 0 ? blocks.find((block) => block.getBoundingClientRect().top > 60) : blocks[at + by];
    if (!next) return;
    next.scrollIntoView({ block: "nearest" });
    getSelection().selectAllChildren(next);
  }

  let timer;
  document.addEventListener("selectionchange", () => {
    clearTimeout(timer);
    timer = setTimeout(placeBar, 150);
  });
  bar.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
  one("[name=copy]", bar).addEventListener("click", () => copy(selected()));
  one("[name=add]", bar).addEventListener("click", open);
  one("[name=copy]", form).addEventListener("click", () => copy(quote.value));
  one("[name=cancel]", form).addEventListener("click", () => dialog.close());
  form.addEventListener("submit", add);
  one("#cite-open").addEventListener("click", open);
  one("#cite-open").hidden = false;
  onKey("c", open);
  onKey("j", () => selectParagraph(1));
  onKey("k", () => selectParagraph(-1));
  if (sessionStorage.toast) toast(sessionStorage.toast);
  delete sessionStorage.toast;
}

if (one("#cite")) setUpCiting(one("#text"), one("#cite-bar"), one("#cite"));
