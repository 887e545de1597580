// Go to what is now the bottom, a screen at a time so that everything lazy on the way is seen.
async () => {
  const MOST_HOPS = 60;
  const frame = () => new Promise((done) => {
    const late = setTimeout(done, 100);
    requestAnimationFrame(() => requestAnimationFrame(() => done(clearTimeout(late))));
  });
  const all = (root) =>
    [...root.querySelectorAll("*")].flatMap((one) => (one.shadowRoot ? [one, ...all(one.shadowRoot)] : one));
  // An application often scrolls a pane of its own rather than the window.
  const area = (one) => one.clientWidth * one.clientHeight;
  const pane = all(document)
    .filter((one) => one.scrollHeight > one.clientHeight + 20 && one.clientHeight >= 200)
    .filter((one) => /auto|scroll/.test(getComputedStyle(one).overflowY) && !one.matches("pre, textarea, nav"))
    .sort((a, b) => area(b) - area(a))[0];

  // A long feed drops the items that have scrolled past. They are kept here for the snapshot.
  const key = Symbol.for("webspace.dropped");
  if (!window[key]) {
    const dropped = new Map();
    Object.defineProperty(window, key, { value: dropped });
    new MutationObserver((changes) => {
      for (const { target, removedNodes } of changes) {
        if (!dropped.scrolling || !removedNodes.length || !(target.scrollHeight > 2 * dropped.scrolling)) continue;
        for (const node of removedNodes) {
          const text = node.nodeType === Node.ELEMENT_NODE && node.textContent.trim();
          if (!text) continue;
          if (!dropped.has(target)) dropped.set(target, new Map());
          if (!dropped.get(target).has(text)) dropped.get(target).set(text, node);
        }
      }
    }).observe(document, { childList: true, subtree: true });
  }

  let moved = false;
  for (const box of new Set([document.scrollingElement, pane].filter(Boolean))) {
    const start = box.scrollTop, screen = Math.min(box.clientHeight, innerHeight);
    const bottom = box.scrollHeight - screen;
    const hop = Math.max(screen * 0.9, (bottom - start) / MOST_HOPS, 1);
    window[key].scrolling = screen;
    for (let top = start; top < bottom - 1; ) {
      top = Math.min(top + hop, bottom);
      box.scrollTo({ top, behavior: "instant" });
      await frame();
    }
    // A page that fits the tall window cannot move, but may be waiting to hear of a scroll.
    if (box.scrollTop === start) (box === pane ? box : document).dispatchEvent(new Event("scroll", { bubbles: true }));
    moved ||= box.scrollTop !== start;
  }
  return moved;
}
