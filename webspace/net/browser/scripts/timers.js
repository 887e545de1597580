// Runs before a page's own scripts. Counts the short timers still to fire, since content often comes with one.
(() => {
  const LONGEST_MS = 3000;
  // A timer that keeps setting the next one is a poll or an animation, and would be awaited for ever.
  const LONGEST_CHAIN = 3;
  const pending = new Set();
  let chain = 0;
  const watch = (name) => {
    window[name] = new Proxy(window[name], {
      apply(original, self, [callback, delay, ...rest]) {
        if (typeof callback !== "function") return Reflect.apply(original, self, [callback, delay, ...rest]);
        const link = chain + 1;
        const run = function (...values) {
          chain = pending.delete(id) ? link : LONGEST_CHAIN;
          try {
            return callback.apply(this, values);
          } finally {
            chain = 0;
          }
        };
        const id = Reflect.apply(original, self, [run, delay, ...rest]);
        if (link <= LONGEST_CHAIN && !(delay > LONGEST_MS)) pending.add(id);
        return id;
      },
    });
  };
  const forget = (name) => {
    window[name] = new Proxy(window[name], {
      apply(original, self, values) {
        pending.delete(values[0]);
        return Reflect.apply(original, self, values);
      },
    });
  };
  ["setTimeout", "setInterval"].forEach(watch);
  ["clearTimeout", "clearInterval"].forEach(forget);
  Object.defineProperty(window, Symbol.for("webspace.timers"), { get: () => pending.size });
})();
