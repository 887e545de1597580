"use strict";

// Highlights one marked passage within `root`, and no other.
function showMark(root, id) {
  for (const mark of root.querySelectorAll("mark[data-marks]")) {
    mark.classList.toggle("current", mark.dataset.marks.split(" ").includes(id));
  }
}
