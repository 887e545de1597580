// Without this script every row is there to read. With it, each section is searched and shown a page at a time.
document.documentElement.classList.add("paged");

const UNSPACED = /[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// A word matches whole. While it is being typed and no row has it yet, it matches the start of a word.
function patternFor(word, texts) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (UNSPACED.test(word)) return new RegExp(literal, "u");
  const letter = `(?!${UNSPACED.source})[\\p{L}\\p{N}]`;
  const start = /^[\p{L}\p{N}]/u.test(word) ? `(?<!${letter})` : "";
  const whole = new RegExp(`${start}${literal}(?!${letter})`, "u");
  return texts.some((text) => whole.test(text)) ? whole : new RegExp(start + literal, "u");
}

function setUp(section) {
  const filters = section.querySelector(".filters");
  if (!filters) return;
  const rows = [...section.querySelectorAll(":scope > .rows > li")];
  const search = filters.querySelector("input");
  const menus = [...filters.querySelectorAll("select")];
  const pager = section.querySelector(".pager");
  const [count, more] = pager.children;
  const page = Number(section.dataset.page);
  let limit = page;
  let texts;

  // Only what came from the space is searched, not the report's own labels.
  function wordsOf(row) {
    const parts = [...row.querySelectorAll("[data-words]")].map((part) => part.cloneNode(true));
    for (const part of parts) part.querySelectorAll(".not-text").forEach((label) => label.replaceWith(" "));
    return fold(parts.map((part) => part.textContent).join("\n"));
  }

  function draw() {
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const chosen = menus.filter((menu) => menu.value);
    if (words.length) texts ??= rows.map(wordsOf);
    const patterns = words.map((word) => patternFor(word, texts));
    const matching = rows.filter((row, number) => {
      const wanted =
        patterns.every((pattern) => pattern.test(texts[number])) &&
        chosen.every((menu) => row.dataset[menu.name].split(" ").includes(menu.value));
      row.classList.toggle("match", wanted);
      row.classList.remove("on");
      return wanted;
    });
    const shown = matching.slice(0, limit);
    shown.forEach((row) => row.classList.add("on"));
    shown.forEach(layOutChange);
    const [some, matches, all] = [shown, matching, rows].map((list) => list.length.toLocaleString("en"));
    count.textContent = matching.length ? `Showing ${some} of ${matches}.` : "Nothing matches.";
    more.hidden = matching.length <= limit;
    pager.hidden = more.hidden && matching.length === rows.length;
    const terms = [words.length && `“${search.value.trim()}”`, ...chosen.map((menu) => menu.selectedOptions[0].text)];
    const how = terms.filter(Boolean).join(", ");
    section.querySelector(".filtered").textContent = how && `Filtered by ${how}: this is ${matches} of ${all}.`;
    return matching;
  }

  filters.addEventListener("input", () => {
    limit = page;
    draw();
  });
  more.addEventListener("click", () => {
    const seen = limit;
    limit *= 3;
    const firstNew = draw()[seen];
    firstNew.tabIndex = -1;
    firstNew.focus();
  });
  // A link may lead to a row that is filtered out, or on a later page.
  section.addEventListener("reveal", ({ target }) => {
    const row = rows.find((each) => each.contains(target));
    if (!row || row.matches(".on")) return;
    if (!row.matches(".match")) for (const field of [search, ...menus]) field.value = "";
    limit = Math.max(limit, draw().indexOf(row) + 1);
    draw();
  });
  // After Back, the browser fills the filters in again, and fires no event for it.
  addEventListener("pageshow", () => setTimeout(draw));
  filters.hidden = rows.length < 3;
  draw();
}

function goTo(id) {
  const target = id && document.getElementById(id);
  if (!target) return;
  target.dispatchEvent(new Event("reveal", { bubbles: true }));
  const text = target.closest("#texts li")?.querySelector("details");
  if (text) text.open = true;
  showMark(document, id);
  target.scrollIntoView({ block: id.startsWith("passage-") ? "center" : "start" });
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("section[data-page]").forEach(setUp);
  goTo(location.hash.slice(1));
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  // After the browser's own jump, so that Back returns to the link.
  if (link) setTimeout(() => goTo(link.getAttribute("href").slice(1)));
});
