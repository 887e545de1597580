// What is wider than the screen or the paper: tables, code and formulas.

// Brings a cell or some words into the view of a frame that scrolls. A narrow first column stays, as it names the row.
function scrollSideways(frame, part) {
  const box = (element) => element.getBoundingClientRect();
  if (!part || (box(part).left >= box(frame).left && box(part).right <= box(frame).right)) return;
  const first = frame.querySelector("th");
  const taken = first ? box(first).width : 0;
  const isPinned = frame.classList.toggle("pinned", taken > 0 && taken + box(part).width < frame.clientWidth * 0.9);
  const [left, room] = isPinned ? [taken, frame.clientWidth - taken] : [0, frame.clientWidth];
  frame.scrollLeft += box(part).left - box(frame).left - left - Math.max(0, room - box(part).width) / 2;
}

// Beyond this width in ems, type that fits on A4 would be too small to read. Words are broken instead.
const WIDEST_TO_SHRINK = 110;

// Tells the style sheet how wide each table or formula must be, so that it can choose a type size that fits.
function fitToPaper() {
  const wide = [...document.querySelectorAll(".text :is(.table > table, .formula.display > math)")];
  for (const each of wide) each.classList.add("measured");
  const ems = wide.map((each) => each.scrollWidth / parseFloat(getComputedStyle(each).fontSize));
  wide.forEach((each, n) => {
    each.classList.remove("measured");
    each.classList.toggle("fitted", ems[n] > 0 && (ems[n] < WIDEST_TO_SHRINK || each.matches("math")));
    each.style.setProperty("--ems", Math.ceil(ems[n] + 1));
  });
}

addEventListener("beforeprint", () => {
  for (const legend of document.querySelectorAll(".legend")) legend.open = true;
  fitToPaper();
});
