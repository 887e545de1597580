"use strict";

// Highlights one marked passage within `root`, and no other. Gives its pieces.
function showMark(root, id) {
  const marks = [...root.querySelectorAll("mark[data-marks]")];
  return marks.filter((mark) => mark.classList.toggle("current", mark.dataset.marks.split(" ").includes(id)));
}
