// Enough about a page to tell whether it is still changing.
() => {
  let chars = 0, hash = 0, password = false, signOut = false, canMoveOn = false;
  const SIGN_OUT = /^\s*(?:(?:log|sign)[ -]?(?:out|off)|abmelden|d[ée]connexion|cerrar sesi[oó]n|ログアウト|登出|退出登录)\s*$/i;
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.nodeType === Node.ELEMENT_NODE) {
        if (node.shadowRoot) roots.push(node.shadowRoot);
        password ||= node.localName === "input" && node.type === "password" && node.checkVisibility();
        canMoveOn ||= ["script", "iframe", "form"].includes(node.localName) || /refresh/i.test(node.httpEquiv);
      } else if (!["script", "style", "noscript", "title"].includes(node.parentNode.localName)) {
        const text = node.data.trim();
        chars += text.length;
        signOut ||= text.length < 20 && SIGN_OUT.test(text) && !!node.parentElement?.closest("a, button");
        // Digits are left out, so that a clock or a counter is not a change.
        for (let i = 0; i < text.length && i < 200; i++) {
          const code = text.charCodeAt(i);
          if (code < 48 || code > 57) hash = (hash * 31 + code) | 0;
        }
      }
    }
  }
  return {
    chars, password, signOut, canMoveOn,
    shape: `${hash}:${document.images.length}`,
    loading: document.readyState === "loading",
    timers: window[Symbol.for("webspace.timers")] || 0,
    type: document.contentType,
  };
}
