"use strict";
// Without this script every row is there to read. With it, each section is searched and shown a page at a time.
document.documentElement.classList.add("paged");

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function setUp(section) {
  const filters = section.querySelector(".filters");
  if (!filters) return;
  const rows = [...section.querySelectorAll(".rows > li")];
  const search = filters.querySelector("input");
  const menus = [...filters.querySelectorAll("select")];
  const pager = section.querySelector(".pager");
  const [count, more] = pager.children;
  const page = Number(section.dataset.page);
  let limit = page;
  let texts;

  function draw() {
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const chosen = menus.filter((menu) => menu.value);
    if (words.length) texts ??= rows.map((row) => fold(`${row.textContent} ${row.querySelector("a")?.href ?? ""}`));
    let matches = 0;
    rows.forEach((row, number) => {
      const wanted =
        words.every((word) => texts[number].includes(word)) &&
        chosen.every((menu) => row.dataset[menu.name].split(" ").includes(menu.value));
      row.classList.toggle("match", wanted);
      row.classList.toggle("on", wanted && ++matches <= limit);
    });
    const [shown, all] = [Math.min(limit, matches), matches].map((number) => number.toLocaleString("en"));
    count.textContent = matches ? `Showing ${shown} of ${all}.` : "Nothing matches.";
    more.hidden = matches <= limit;
    pager.hidden = more.hidden && matches === rows.length;
  }

  filters.addEventListener("input", () => {
    limit = page;
    draw();
  });
  more.addEventListener("click", () => {
    limit *= 3;
    draw();
  });
  filters.hidden = rows.length < 3;
  draw();
}

addEventListener("DOMContentLoaded", () => document.querySelectorAll("section").forEach(setUp));
