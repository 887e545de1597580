// A note, with the source of one claim beside it.

const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

function setUpNote(note, pane) {
  const badges = [...note.querySelectorAll("a.badge")];
  const badgeOf = (claim) => badges.find((badge) => badge.hash === `#${claim}`);
  const top = (element) => element.getBoundingClientRect().top;
  let current, latest;

  function reveal() {
    const { claim, passage } = one("header", pane).dataset;
    current = badgeOf(claim);
    showMark(note, claim);
    showMark(pane, passage);
    const [start, scroller] = [document.getElementById(passage), one(".scroll", pane)];
    if (start) scroller.scrollTop += top(start) - top(scroller) - scroller.clientHeight / 4;
    // Opening the pane moves the note's text, or covers it.
    const room = getComputedStyle(pane).position === "fixed" ? top(pane) : innerHeight;
    const words = document.getElementById(claim);
    if (words && (top(words) < 70 || top(current) > room - 40)) scrollBy(0, top(words) - Math.max(70, room / 5));
    lookElsewhere(one("#elsewhere"));
  }

  // It waits a moment, so that stepping through the claims does not start a search for each.
  function lookElsewhere(remark) {
    if (!remark) return;
    setTimeout(async () => {
      if (remark.isConnected) remark.innerHTML = await ask(remark.dataset.src).catch(() => "");
    }, 300);
  }

  async function open(link) {
    latest = link;
    try {
      const html = await ask(note.dataset.evidence + link.search);
      if (link !== latest) return;
      pane.innerHTML = html;
    } catch (error) {
      return toast(error.message);
    }
    pane.hidden = false;
    history.replaceState(null, "", link.href);
    reveal();
    (one(".scroll[tabindex]", pane) ?? pane).focus({ preventScroll: true });
  }

  function close() {
    if (pane.hidden) return;
    pane.hidden = true;
    showMark(note, "");
    history.replaceState(null, "", location.pathname);
    current?.focus();
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a, button");
    const mark = !link && getSelection().isCollapsed && event.target.closest("#note mark");
    const chosen = mark ? badgeOf(mark.dataset.marks.split(" ")[0]) : link;
    if (!isPlainClick(event) || !chosen?.matches(".beside a.badge, .steps a")) return;
    event.preventDefault();
    chosen.matches(".close") ? close() : open(chosen);
  });
  // If the user has scrolled away from the last claim, a key starts again from the top of the screen.
  function step(key, wanted) {
    const isLeftBehind = pane.hidden && !(current && top(current) > 0 && top(current) < innerHeight);
    const next = isLeftBehind
      ? badges.find((badge) => badge.matches(wanted) && top(badge) > 0)
      : one(`[aria-keyshortcuts=${key}]`, pane);
    if (next) open(next);
  }
  onKey("j", () => step("j", "a"));
  onKey("k", () => step("k", "a"));
  onKey("n", () => step("n", ":not(.quoted, .found)"));
  onKey("Escape", close);
  if (!pane.hidden) reveal();
}

if (one("#note")) setUpNote(one("#note"), one("#pane"));
