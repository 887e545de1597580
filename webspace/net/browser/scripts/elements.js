// The visible links, buttons and fields, each with a selector that finds it on a fresh load too. No values.
(most) => {
  const CONTROLS = "a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable=''], " +
    "[contenteditable=true], [onclick], [role=button], [role=link], [role=tab], [role=menuitem], [role=checkbox]";
  const all = (root) =>
    [...root.querySelectorAll("*")].flatMap((one) => (one.shadowRoot ? [one, ...all(one.shadowRoot)] : one));
  const everything = all(document);
  const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  const namesOf = (one) => {
    const id = one.getAttribute("id");
    const byAttribute = ["name", "data-testid", "aria-label", "href"]
      .map((name) => [name, one.getAttribute(name)])
      .filter(([, value]) => value && value.length < 100 && !/[\0-\x1f]/.test(value))
      .map(([name, value]) => `${CSS.escape(one.localName)}[${name}=${quoted(value)}]`);
    return id && id.length < 100 ? [`#${CSS.escape(id)}`, ...byAttribute] : byAttribute;
  };
  const uses = new Map();
  for (const name of everything.flatMap(namesOf)) uses.set(name, (uses.get(name) || 0) + 1);
  const selectorOf = (element) => {
    const steps = [];
    for (let one = element; one; one = one.parentElement || one.getRootNode().host) {
      const unique = one === document.body ? "body" : namesOf(one).find((name) => uses.get(name) === 1);
      if (unique) return [unique, ...steps].join(" > ");
      const twins = [...one.parentNode.children].filter((other) => other.localName === one.localName);
      steps.unshift(CSS.escape(one.localName) + (twins.length > 1 ? `:nth-of-type(${twins.indexOf(one) + 1})` : ""));
    }
    return steps.join(" > ");
  };
  const kindOf = (one) => {
    if (one.matches("a[href], [role=link]")) return "link";
    if (one.matches("select")) return "select";
    if (one.matches("[type=checkbox], [role=checkbox]")) return "checkbox";
    if (one.matches("input[type=radio]")) return "radio";
    if (one.matches("input[type=password]")) return "password";
    const takesText = one.matches("textarea, input:not([type=submit], [type=button], [type=reset], [type=image])");
    return takesText || one.isContentEditable ? "field" : "button";
  };
  const labelOf = (one, kind) => {
    const own = kind === "link" || kind === "button" ? one.innerText || (one.localName === "input" && one.value) : "";
    const label = [...(one.labels?.[0]?.childNodes || [])].filter((node) => !node.contains(one));
    const named = ["placeholder", "title", "alt", "name"].map((name) => one.getAttribute(name));
    const choices = [one.getAttribute("aria-label"), own, label.map((node) => node.textContent).join(""), ...named];
    choices.push(one.querySelector("img[alt]")?.alt, one.getRootNode().host?.innerText);
    return (choices.find((text) => text && text.trim()) || "").slice(0, 300);
  };
  const shown = everything.filter((one) => one.matches(CONTROLS) && !one.disabled && one.checkVisibility({ visibilityProperty: true }));
  // Links come last, so that the limit never costs a form its fields.
  shown.sort((a, b) => (kindOf(a) === "link") - (kindOf(b) === "link"));
  return shown.slice(0, most).map((one) => {
    const kind = kindOf(one);
    return {
      kind,
      label: labelOf(one, kind),
      target: selectorOf(one),
      url: kind === "link" && typeof one.href === "string" ? one.href : null,
      options: kind === "select" ? [...one.options].slice(0, 50).map((option) => option.label) : [],
    };
  });
}
