// What is typed into a form with `data-draft` stays in the browser until it is saved or discarded.
const draftKey = (form) => `${document.body.dataset.space} ${form.dataset.draft}`;
const keptFields = (form) => [...form.querySelectorAll("[data-kept]")];

function keepDraft(form) {
  const fields = keptFields(form);
  if (fields.every((field) => field.value === field.defaultValue) && !one(".warn[role=alert]", form)) return dropDraft(form);
  localStorage[draftKey(form)] = JSON.stringify(Object.fromEntries(fields.map(({ name, value }) => [name, value])));
  showDraft(form, true);
}

function dropDraft(form) {
  delete localStorage[draftKey(form)];
  showDraft(form, false);
}

// A draft has the note that it began from too, so the server can tell if that has changed since.
function restoreDraft(form) {
  const draft = JSON.parse(localStorage[draftKey(form)] ?? "null");
  if (!draft) return;
  for (const field of keptFields(form)) field.value = draft[field.name] ?? field.value;
  showDraft(form, true);
}

function showDraft(form, isUnsaved) {
  const discard = one("[type=reset]", form);
  if (!discard) return;
  discard.hidden = !isUnsaved;
  one("[role=status]", form).textContent = isUnsaved ? "Not saved yet." : "";
}

addEventListener("input", ({ target }) => target.form?.dataset.draft && keepDraft(target.form));
document.querySelectorAll("form[data-draft]").forEach(restoreDraft);
