// A note, with the source of one claim beside it, and the verdict on that claim.

function setUpNote(main, pane) {
  const badges = () => [...main.querySelectorAll("#note a.badge")];
  const badgeOf = (claim) => badges().find((badge) => badge.hash === `#${claim}`);
  const top = (element) => element.getBoundingClientRect().top;
  const isNarrow = matchMedia("(max-width: 59.99rem)");
  let claim;
  // After a verdict, the review goes on in the way that it came.
  let onward = "j";
  // Keys may come faster than pages do. Each waits for the last, so that none acts on the wrong claim.
  let queue = Promise.resolve();
  const inTurn = (action) => (queue = queue.then(action).catch((error) => toast(error.message)));

  // On a narrow screen the pane covers the page, so the keyboard must not reach what is under it.
  function cover() {
    for (const part of [main, one(".bar"), one(".skip")]) part.inert = isNarrow.matches && !pane.hidden;
  }

  function reveal() {
    const { passage } = one("header", pane).dataset;
    claim = one("header", pane).dataset.claim;
    pane.hidden = false;
    pane.scrollTop = 0;
    cover();
    restoreDraft(one(".verdict", pane));
    showSource(passage);
    showMark(main, claim);
    // Opening the pane moves the note's text.
    const words = document.getElementById(claim);
    if (words && (top(words) < 70 || top(badgeOf(claim)) > innerHeight - 40)) scrollBy(0, top(words) - innerHeight / 5);
    (isNarrow.matches ? pane : (one(".scroll", pane) ?? pane)).focus({ preventScroll: true });
    lookElsewhere(one("#elsewhere"));
  }

  function showSource(passage) {
    const text = one(".scroll .text", pane);
    if (!text) return;
    showPageOf(text, passage);
    bringIntoView(showMark(pane, passage), one(".scroll", pane));
  }

  // It waits a moment, so that stepping through the claims does not start a search for each.
  function lookElsewhere(remark) {
    if (!remark) return;
    setTimeout(async () => {
      if (remark.isConnected) remark.innerHTML = await ask(remark.dataset.src).catch(() => "");
    }, 300);
  }

  async function load(search) {
    pane.innerHTML = await ask(one("#note").dataset.evidence + search);
    reveal();
  }

  // Opening the pane is one step of history, so Back closes it. Moving between claims is none.
  async function open(link) {
    if (!link) return;
    const wasClosed = pane.hidden;
    await load(link.search);
    if (wasClosed) history.pushState({ isPane: true }, "", link.href);
    else history.replaceState(history.state, "", link.href);
  }

  function hide() {
    pane.hidden = true;
    cover();
    showMark(main, "");
    badgeOf(claim)?.focus();
  }

  function close() {
    if (pane.hidden) return;
    hide();
    if (history.state?.isPane) history.back();
    else history.replaceState(null, "", location.pathname);
  }

  // If the user has scrolled away from the last claim, a key starts again from the top of the screen.
  function step(key) {
    if (key !== "k") onward = key;
    const last = badgeOf(claim);
    if (!pane.hidden || (key !== "w" && last && top(last) > 0 && top(last) < innerHeight)) {
      return open(one(`.steps [aria-keyshortcuts=${key}]`, pane));
    }
    if (key === "w") return open(one(".worst a", main));
    const wanted = badges().filter((badge) => key !== "n" || badge.matches(".attention"));
    return open(wanted.find((badge) => top(badge) > 0) ?? wanted.at(-1));
  }

  function nextPassage() {
    const current = one(".whose [aria-current]", pane);
    return open(current?.nextElementSibling ?? one(".whose nav a", pane));
  }

  // The evidence stays when the selection moves to the comment, and goes when it is cleared in the source.
  function takeEvidence() {
    const text = one(".scroll .text", pane);
    if (!text || !getSelection().anchorNode) return;
    const range = selectedRange(text);
    if (!range && !text.contains(getSelection().anchorNode)) return;
    const [words, shown] = [range ? quoteOf(range) : "", one("output", pane)];
    one("[name=evidence]", pane).value = words;
    shown.dataset.advice ??= shown.innerHTML;
    if (words) shown.textContent = `Evidence: “${words.length > 90 ? `${words.slice(0, 45)} … ${words.slice(-40)}` : words}”`;
    else shown.innerHTML = shown.dataset.advice;
  }

  function selectPassage() {
    const marks = [...pane.querySelectorAll("mark.current")];
    if (marks.length) getSelection().setBaseAndExtent(marks[0], 0, marks.at(-1), marks.at(-1).childNodes.length);
  }

  // One that is begun while the next claim loads moves there. Otherwise its s and u would become verdicts.
  function startComment() {
    const field = one("[name=comment]", pane);
    if (!field) return;
    const before = field.value;
    field.focus();
    inTurn(() => {
      if (field.isConnected) return;
      const next = one("[name=comment]", pane);
      next.value += field.value.slice(before.length);
      if (!before) dropDraft(field.form);
      keepDraft(next.form);
      next.focus();
    });
  }

  async function judge(value) {
    if (pane.hidden) return;
    const form = one(".verdict", pane);
    const next = one(`.steps [aria-keyshortcuts=${onward}]`, pane);
    const problem = one("[role=alert]", form);
    takeEvidence();
    form.elements.next.value = next ? new URLSearchParams(next.search).get("claim") : "";
    let page;
    try {
      page = parse(await ask(form.action, [...new FormData(form), ["value", value]]));
    } catch (error) {
      problem.textContent = error.message;
      problem.hidden = false;
      return;
    }
    dropDraft(form);
    main.replaceChildren(...one("main", page).childNodes);
    pane.replaceChildren(...one("#pane", page).childNodes);
    if (next) history.replaceState(history.state, "", next.href);
    reveal();
    toast(`Recorded as ${value}.${next ? " This is the next claim." : ""}`);
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a, button");
    const mark = !link && getSelection().isCollapsed && event.target.closest("#note mark[data-marks]");
    const chosen = mark ? badgeOf(mark.dataset.marks.split(" ")[0]) : link;
    if (!isPlainClick(event) || !chosen?.matches(".beside a.badge, .steps a, .worst a")) return;
    event.preventDefault();
    if (chosen.matches(".worst a")) onward = "w";
    inTurn(() => (chosen.matches(".close") ? close() : open(chosen)));
  });
  pane.addEventListener("submit", (event) => {
    if (!event.target.matches(".verdict")) return;
    event.preventDefault();
    // A double click must not judge the next claim too.
    inTurn(() => event.target.isConnected && judge(event.submitter.value));
  });
  pane.addEventListener("keydown", ({ key, target, isComposing }) => {
    if (target.name === "comment" && !isComposing && (key === "Enter" || key === "Escape")) {
      setTimeout(() => pane.focus({ preventScroll: true }));
    }
  });
  document.addEventListener("selectionchange", takeEvidence);
  isNarrow.addEventListener("change", cover);
  addEventListener("popstate", () => {
    const wanted = new URLSearchParams(location.search).get("claim");
    if (!wanted && !pane.hidden) hide();
    else if (wanted && (pane.hidden || claim !== `claim-${wanted}`)) inTurn(() => load(location.search));
  });
  for (const key of "jknw") onKey(key, () => inTurn(() => step(key)));
  onKey("s", ({ repeat }) => repeat || inTurn(() => judge("supported")));
  onKey("u", ({ repeat }) => repeat || inTurn(() => judge("unsupported")));
  onKey("c", startComment);
  onKey("e", () => inTurn(selectPassage));
  onKey("p", () => inTurn(nextPassage));
  for (const [key, by] of [["[", -1], ["]", 1]]) {
    onKey(key, () => inTurn(() => one(".scroll .text", pane) && selectParagraph(one(".scroll .text", pane), by, one("mark.current", pane))));
  }
  onKey("Escape", () => inTurn(close));
  if (pane.hidden) return;
  // The address named a claim. The note alone goes under it in history, so that Back closes the pane here too.
  if (!history.state?.isPane && isNarrow.matches) {
    const address = location.href;
    history.replaceState(null, "", location.pathname);
    history.pushState({ isPane: true }, "", address);
  }
  reveal();
}

// While links are captured, says how many are done and which one is being waited for.
async function captureLinks(event) {
  const form = event.target;
  if (!form.dataset.progress) return;
  event.preventDefault();
  const [button, status, started] = [one("button", form), one("[role]", form), Date.now()];
  button.disabled = true;
  const timer = setInterval(async () => {
    const { done, total, waiting } = await ask(form.dataset.progress).catch(() => ({}));
    const seconds = Math.round((Date.now() - started) / 1000);
    if (total) status.textContent = `${done} of ${total} done, after ${seconds} s. Waiting for ${waiting}`;
  }, 500);
  try {
    await ask(form.action, new FormData(form));
    if (!form.elements.claim) history.replaceState(null, "", `${location.pathname}?done=tried`);
    location.reload();
  } catch (error) {
    status.textContent = error.message;
    button.disabled = false;
    button.textContent = "Try again";
  } finally {
    clearInterval(timer);
  }
}

if (one("#note")) {
  setUpNote(one("main"), one("#pane"));
  addEventListener("submit", captureLinks);
}
