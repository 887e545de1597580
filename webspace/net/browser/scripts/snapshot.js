// The page as a reader has it: shadow DOM and same-origin frames in place, nothing that was typed.
(maxChars) => {
  const LEAST_DROPPED_ITEMS = 3, LEAST_FRAME_CHARS = 200;
  // Copies in a document with no window load nothing and run nothing.
  const inert = document.implementation.createHTMLDocument("");
  const dropped = window[Symbol.for("webspace.dropped")] || new Map();
  const typedInto = window[Symbol.for("webspace.typed")] || new Set();

  const scrolledPast = (parent) => {
    const present = new Set([...parent.children].map((child) => child.textContent.trim()));
    const items = [...dropped.get(parent)].filter(([text, node]) => !node.isConnected && !present.has(text));
    return items.length < LEAST_DROPPED_ITEMS ? [] : items.map(([, node]) => node);
  };
  const childrenOf = (element) => {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    if (element.localName === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
    return dropped.has(element) ? [...scrolledPast(element), ...element.childNodes] : element.childNodes;
  };
  const isHidden = (element) =>
    element instanceof HTMLElement && !element.matches("head, head *, body, script, style, input, source, rp") &&
    getComputedStyle(element).display === "none";

  const top = inert.createElement("div");
  // A list rather than recursion: pages nest thousands deep.
  const work = [[document.documentElement, top, false]];
  for (const [node, parent, inHidden] of work) {
    if (node.nodeType === Node.TEXT_NODE) parent.append(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE) continue;
    const tag = node.localName, isForeign = node.getRootNode() !== document;
    if (tag === "noscript" || tag === "template" || (isForeign && (tag === "style" || tag === "link"))) continue;
    const hidden = !inHidden && isHidden(node);
    const framed = (tag === "iframe" || tag === "frame") && node.contentDocument?.body;
    const isFrameShown = framed && !hidden && framed.innerText.trim().length >= LEAST_FRAME_CHARS;
    const standIn = isFrameShown ? "div" : tag === "frameset" ? "body" : null;
    const copy = standIn ? inert.createElement(standIn) : inert.importNode(node, false);
    parent.append(copy);
    if (hidden && !copy.hasAttribute("hidden")) copy.setAttribute("hidden", "");
    if (tag === "input" && !/^(?:submit|button|reset|checkbox|radio)$/.test(node.type)) copy.removeAttribute("value");
    if (tag === "meta" && /refresh|content-type/i.test(node.httpEquiv)) copy.remove();
    if (tag === "meta" && node.hasAttribute("charset")) copy.setAttribute("charset", "utf-8");
    if (node.ownerDocument !== document) {
      for (const name of ["href", "src"]) if (typeof node[name] === "string" && node[name]) copy.setAttribute(name, node[name]);
    }
    // What scripts have done is in the page already. Metadata and formulas are content.
    const isCode = tag === "script" && !/ld\+json|math/i.test(node.type);
    if (isCode) copy.setAttribute("type", "text/plain");
    if (isCode || typedInto.has(node)) continue;
    for (const child of isFrameShown ? framed.childNodes : childrenOf(node)) work.push([child, copy, inHidden || hidden]);
  }
  for (const slot of top.querySelectorAll("slot:not([hidden])")) slot.replaceWith(...slot.childNodes);
  return `<!DOCTYPE html>\n${top.innerHTML}`.slice(0, maxChars).toWellFormed();
}
