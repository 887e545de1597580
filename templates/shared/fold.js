// Shows only the start of a long change, with a button for the rest. It must be on view, to be measured.
function foldIfLong(row) {
  const edits = row.querySelector(".edits:not([data-measured])");
  if (!edits) return;
  edits.dataset.measured = "";
  if (edits.scrollHeight < 450) return;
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
