// The page of a source: its outline, its tags and note, and the passage that a link or a search leads to.

function setUpOutline(outline) {
  one("details", outline).open = matchMedia("(min-width: 76rem)").matches;
  const links = [...outline.querySelectorAll("a")];
  const isAbove = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top < 120;
  let current;
  function follow() {
    current?.removeAttribute("aria-current");
    current = links.findLast(isAbove);
    current?.setAttribute("aria-current", "location");
  }
  addEventListener("scroll", follow, { passive: true });
  follow();
}

// Loading the page again would lose the place in the text.
function setUpAnnotating(section) {
  section.addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target;
    const sent = new FormData(form);
    try {
      const page = parse(await ask(form.action, sent));
      const typed = form.elements.note.value;
      dropDraft(form);
      section.replaceChildren(...one("#annotate", page).childNodes);
      const next = one("form", section);
      // The user may have typed on while it was being saved.
      const hasTypedOn = typed !== sent.get("note");
      if (hasTypedOn) next.elements.note.value = typed;
      if (hasTypedOn || one("[role=alert]", next)) keepDraft(next);
      one(hasTypedOn ? "textarea" : "button", next).focus({ preventScroll: true });
    } catch (error) {
      toast(error.message);
    }
  });
  section.addEventListener("reset", ({ target }) => {
    dropDraft(target);
    location.reload();
  });
  onKey("t", () => one("[name=tags]", section)?.focus());
}

function land(text, id) {
  const marks = showMark(text, id);
  showPageOf(text, id);
  bringIntoView(marks);
}

// Steps through this source's hits, best first, and then on to the next source that the search found.
function setUpHits(text, bar) {
  const ids = bar.dataset.marks.split(" ");
  const place = () => ids.indexOf(location.hash.slice(1));
  const count = () => (one("[role=status]", bar).textContent = `Hit ${Math.max(0, place()) + 1} of ${ids.length}`);
  for (const [key, by] of [["n", 1], ["p", -1]]) {
    const button = one(`[aria-keyshortcuts=${key}]`, bar);
    button.addEventListener("click", () => {
      const next = place() + by;
      if (!ids[next] && button.dataset.beyond) return location.replace(button.dataset.beyond);
      history.replaceState(null, "", `#${ids.at(next % ids.length)}`);
      land(text, location.hash.slice(1));
      count();
    });
    onKey(key, () => button.click());
  }
  count();
}

if (one(".outline")) setUpOutline(one(".outline"));
if (one("#annotate")) setUpAnnotating(one("#annotate"));
if (one("#hits")) setUpHits(one("#text"), one("#hits"));
if (one("#text")) {
  const follow = () => land(one("#text"), location.hash.slice(1));
  addEventListener("hashchange", follow);
  follow();
  // The browser makes its own jump to the start of the passage as the page finishes loading.
  addEventListener("load", () => bringIntoView(showMark(one("#text"), location.hash.slice(1))));
}
