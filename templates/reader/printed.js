// A page of a PDF as it is printed, beside its text.

async function showPrinted(place, address) {
  place.dataset.wanted = address;
  if (place.hidden) place.innerHTML = '<p class="meta">Drawing the page…</p>';
  place.hidden = false;
  try {
    const html = await ask(address);
    if (place.dataset.wanted !== address) return;
    place.innerHTML = html;
    centrePassage(place);
  } catch (error) {
    if (place.dataset.wanted === address) one("p, span", place).textContent = error.message;
  }
}

function centrePassage(place) {
  const [sheet, mark] = [one(".sheet", place), one("mark", place)];
  if (mark) sheet.scrollTo(mark.offsetLeft - 16, mark.offsetTop - sheet.clientHeight / 3);
}

// Shows the page of a marked passage, if the text is a PDF's.
function showPageOf(text, id) {
  const address = JSON.parse(text.dataset.printed)[id];
  if (address) showPrinted(one(".printed", text.closest(".reading, .views")), address);
}

addEventListener("click", (event) => {
  const control = event.target.closest(".page-break a, .printed :is(.turn, button)");
  if (!control || !isPlainClick(event)) return;
  event.preventDefault();
  const around = control.closest(".reading, .views");
  const place = one(".printed", around);
  if (control.name === "zoom") {
    control.ariaPressed = place.classList.toggle("zoomed");
    centrePassage(place);
  } else if (control.name === "close") {
    place.hidden = true;
  } else {
    showPrinted(place, control.href);
    if (control.closest(".page-break")) control.scrollIntoView({ block: "nearest" });
  }
});
