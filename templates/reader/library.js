// Searching and filtering the library. Each search is a step that Back undoes.
function setUpSearch(form) {
  let latest;
  async function show(address) {
    latest = address;
    const slow = setTimeout(() => (one("#count").textContent = "Searching. New sources are indexed first…"), 800);
    try {
      const page = parse(await ask(address).finally(() => clearTimeout(slow)));
      if (address !== latest) return;
      for (const part of ["#count", "#results"]) one(part).replaceChildren(...one(part, page).childNodes);
      document.title = page.title;
    } catch (error) {
      one("#count").textContent = error.message;
    }
  }

  function search(event) {
    event.preventDefault();
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const address = `${form.action}?${query}`;
    if (query.toString() !== location.search.slice(1)) history.pushState(null, "", address);
    show(address);
  }

  form.addEventListener("submit", search);
  one(".filters", form).addEventListener("change", search);
  addEventListener("popstate", () => {
    const query = new URLSearchParams(location.search);
    for (const field of form.querySelectorAll("[name]")) field.value = query.get(field.name) ?? "";
    show(location.href);
  });
}

if (one("form.search")) setUpSearch(one("form.search"));
