// Every page can be read, searched and edited without this script. It saves page loads, and adds keys.
const one = (selector, root = document) => root.querySelector(selector);

let toastTimer;
function toast(message) {
  one("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (one("#toast").textContent = ""), 2500 + 50 * message.length);
}

// Sends a form's fields, if there are any. A failure is thrown as an error that is worded for the user.
async function ask(address, fields) {
  const form = fields && { method: "POST", body: new URLSearchParams(fields) };
  const answer = await fetch(address, { headers: { Accept: "application/json" }, ...form }).catch(() => {
    throw new Error("The reader has stopped. Run `webspace serve` again.");
  });
  if (!answer.headers.get("Content-Type")?.startsWith("application/json")) {
    const text = await answer.text();
    if (answer.status > 400) throw new Error(text);
    return text;
  }
  const { error, ...result } = await answer.json();
  if (error) throw new Error(`${error.message} ${error.hint}`);
  return result;
}

const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

function onKey(key, action) {
  addEventListener("keydown", (event) => {
    const isBusy = event.target.closest("input, textarea, select, dialog");
    if (event.key !== key || isBusy || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

function setUpSearch(form) {
  let latest;
  async function search(event) {
    event.preventDefault();
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const address = (latest = `${form.action}?${query}`);
    const slow = setTimeout(() => (one("#count").textContent = "Searching. New sources are indexed first…"), 800);
    try {
      const page = new DOMParser().parseFromString(await ask(address).finally(() => clearTimeout(slow)), "text/html");
      if (address !== latest) return;
      for (const part of ["#count", "#results"]) one(part).replaceChildren(...one(part, page).childNodes);
      document.title = page.title;
      history.replaceState(null, "", address);
    } catch (error) {
      one("#count").textContent = error.message;
    }
  }
  form.addEventListener("submit", search);
  one(".filters", form).addEventListener("change", search);
}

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

function setUpNote(note, pane) {
  const badges = [...note.querySelectorAll("a.badge")];
  const badgeOf = (claim) => badges.find((badge) => badge.hash === `#${claim}`);
  let current, latest;

  function reveal() {
    const { claim, passage } = one("header", pane).dataset;
    current = badgeOf(claim);
    showMark(note, claim);
    showMark(pane, passage);
    const [start, scroller] = [document.getElementById(passage), one(".scroll", pane)];
    const top = (element) => element.getBoundingClientRect().top;
    if (start) scroller.scrollTop += top(start) - top(scroller) - scroller.clientHeight / 4;
    // Opening the pane moves the note's text, or covers it.
    const room = getComputedStyle(pane).position === "fixed" ? top(pane) : innerHeight;
    const words = document.getElementById(claim);
    if (words && (top(words) < 70 || top(current) > room - 40)) scrollBy(0, top(words) - Math.max(70, room / 5));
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
    if (!isPlainClick(event) || !chosen?.matches(":is(#note, #pane) a.badge, .close")) return;
    event.preventDefault();
    chosen.matches(".close") ? close() : open(chosen);
  });
  const step = (by) => {
    const next = badges[Math.max(0, badges.indexOf(current) + by)];
    if (next) open(next);
  };
  onKey("j", () => step(1));
  onKey("k", () => step(-1));
  onKey("Escape", close);
  if (!pane.hidden) reveal();
}

addEventListener("click", async (event) => {
  const button = event.target.closest("button.image");
  if (!button) return;
  event.preventDefault(); // it may stand inside a link
  try {
    const { src } = await ask(`${document.body.dataset.base}image`, { url: button.dataset.src });
    const image = Object.assign(new Image(), { src, alt: button.dataset.alt, tabIndex: -1 });
    button.replaceWith(image);
    image.focus({ preventScroll: true });
  } catch (error) {
    toast(error.message);
  }
});

// A capture can take some seconds. Coming back to the page puts the button right.
addEventListener("submit", ({ submitter: button }) => {
  if (!button?.dataset.busy) return;
  const label = button.textContent;
  button.textContent = button.dataset.busy;
  addEventListener("pageshow", () => (button.textContent = label), { once: true });
});

onKey("/", () => (one("[name=q]") ? one("[name=q]").select() : location.assign(`${document.body.dataset.base}#search`)));
if (one("form.search")) setUpSearch(one("form.search"));
if (one(".outline")) setUpOutline(one(".outline"));
if (one("#note")) setUpNote(one("#note"), one("#pane"));
if (one("#text")) {
  const follow = () => showMark(one("#text"), location.hash.slice(1));
  addEventListener("hashchange", follow);
  follow();
}
