// A change must be on view, to be measured.
function layOutChange(row) {
  const edits = row.querySelector(".edits:not([data-measured])");
  if (!edits) return;
  edits.dataset.measured = "";
  for (const table of edits.querySelectorAll(".table")) scrollSideways(table, table.querySelector("td:has(del, ins)"));
  if (edits.scrollHeight >= 450) foldChange(edits);
}

// Shows only the start of a long change, with a button for the rest.
function foldChange(edits) {
  const button = Object.assign(document.createElement("button"), { className: "unfold" });
  const toggle = () => {
    const isFolded = edits.classList.toggle("folded");
    button.textContent = isFolded ? "Show the whole change" : "Show less";
    button.ariaExpanded = !isFolded;
  };
  toggle();
  button.addEventListener("click", () => {
    toggle();
    if (edits.matches(".folded")) button.scrollIntoView({ block: "nearest" });
  });
  edits.after(button);
}
