// Every page can be read, searched and edited without this script. It saves page loads, and adds keys.
const one = (selector, root = document) => root.querySelector(selector);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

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
      const page = parse(await ask(address).finally(() => clearTimeout(slow)));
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

// Loading the page again would lose the place in the text.
function setUpAnnotating(section) {
  section.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      const page = parse(await ask(event.target.action, new FormData(event.target)));
      section.replaceChildren(...one("#annotate", page).childNodes);
      one("button", section).focus({ preventScroll: true });
    } catch (error) {
      toast(error.message);
    }
  });
  section.addEventListener("input", () => one("[role=status]", section)?.remove());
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
if (one("#annotate")) setUpAnnotating(one("#annotate"));
document.querySelectorAll(".cards > li").forEach(foldIfLong);
if (one("#text")) {
  const follow = () => showMark(one("#text"), location.hash.slice(1));
  addEventListener("hashchange", follow);
  follow();
}
