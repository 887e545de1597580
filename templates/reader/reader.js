// Every page can be read, searched and edited without this script. It saves page loads, and adds keys.
const one = (selector, root = document) => root.querySelector(selector);
const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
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
    if (answer.status > 400 && answer.status !== 409) throw new Error(text);
    return text;
  }
  const { error, ...result } = await answer.json();
  if (error) throw new Error(`${error.message} ${error.hint}`);
  return result;
}

function onKey(key, action) {
  addEventListener("keydown", (event) => {
    const isBusy = event.target.closest("input, textarea, select, dialog");
    // Many keyboards need AltGr for a bracket.
    const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (event.key !== key || isBusy || isChord) return;
    event.preventDefault();
    action(event);
  });
}

// Scrolls `scroller` to a marked passage, and to the words in it that matter if it is too long to see whole.
function bringIntoView(marks, scroller = document.documentElement) {
  if (!marks.length) return;
  const pointed = marks.flatMap((mark) => [...mark.querySelectorAll(".pointed")]);
  // A table's first column names the row, and stays in view when the others scroll.
  const target = pointed.find((words) => !words.closest("td:first-child")) ?? pointed[0] ?? marks[0];
  const box = (element) => element.getBoundingClientRect();
  // A table or a code block scrolls by itself. A table keeps its heads in view when it does.
  const inner = target.closest(".table, pre");
  if (inner) {
    inner.scrollTop += box(target).top - box(inner).top - inner.clientHeight / 2;
    scrollSideways(inner, target.closest("td, th") ?? target);
  }
  const isPage = scroller === document.documentElement;
  const [top, height] = isPage ? [60, freeHeight() - 60] : [box(scroller).top, scroller.clientHeight];
  const fits = (element) => element && box(element).height <= height;
  const [start, end] = [box(marks[0]).top, box(marks.at(-1)).bottom];
  let by = start - top - Math.min(height / 4, (height - (end - start)) / 2);
  if (inner?.matches(".table") && fits(inner)) by = box(inner).top - top - (height - box(inner).height) / 3;
  else if (end - start > height) by = Math.max(start - top - 8, box(target).top - top - height / 2);
  scroller.scrollTop += by;
}

// The height of the window, less what is fixed over the bottom of it.
function freeHeight() {
  const covers = [...document.querySelectorAll("#hits, .reading .printed:not([hidden])")];
  const fixed = covers.filter((cover) => getComputedStyle(cover).position === "fixed");
  return Math.min(innerHeight, ...fixed.map((cover) => cover.getBoundingClientRect().top));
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
document.querySelectorAll(".cards > li").forEach(layOutChange);
