// Citing the selected text of a source.

function setUpCiting(text, bar, dialog) {
  const form = one("form", dialog);
  const { quote, comment, to, version, line, nth } = form.elements;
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
    if (selected()) {
      ({ line: line.value, nth: nth.value } = placeOf(selectedRange(text)));
      quote.value = selected();
    }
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

  async function copy(words, place) {
    try {
      const { citation } = await ask(form.action, { quote: words, version: version.value, ...place });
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
      dropDraft(form);
      Object.assign(sessionStorage, { note: to.value, toast: `Added to ${to.value}.` });
      history.replaceState(null, "", location.pathname + (new URLSearchParams(location.search).has("version") ? `?version=${version.value}` : ""));
      location.reload();
    } catch (error) {
      button.disabled = false;
      fail(error);
    }
  }

  let timer;
  document.addEventListener("selectionchange", () => {
    clearTimeout(timer);
    timer = setTimeout(placeBar, 150);
  });
  bar.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
  one("[name=copy]", bar).addEventListener("click", () => copy(selected(), placeOf(selectedRange(text))));
  one("[name=add]", bar).addEventListener("click", open);
  one("[name=copy]", form).addEventListener("click", () => copy(quote.value, { line: line.value, nth: nth.value }));
  one("[name=cancel]", form).addEventListener("click", () => dialog.close());
  form.addEventListener("submit", add);
  one("#cite-open").addEventListener("click", open);
  one("#cite-open").hidden = false;
  onKey("c", open);
  onKey("j", () => selectParagraph(text, 1));
  onKey("k", () => selectParagraph(text, -1));
  if (sessionStorage.toast) toast(sessionStorage.toast);
  delete sessionStorage.toast;
}

if (one("#cite")) setUpCiting(one("#text"), one("#cite-bar"), one("#cite"));
