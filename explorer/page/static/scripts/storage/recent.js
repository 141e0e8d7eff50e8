// The visitor's recent texts, at the top of the examples' menu. Until there is one, the menu is as the server sent it.

const LONGEST_LABEL = 60; // characters

/** @param {HTMLElement} form @param {string[]} texts Each is a query string. */
export function showRecent(form, texts) {
  const [menu, template] = [form.querySelector("select"), form.querySelector("template")];
  const group = template?.content.firstElementChild?.cloneNode(true);
  if (!menu || !(group instanceof HTMLOptGroupElement)) return;
  group.prepend(...texts.map((query) => new Option(labelOf(query), query)));
  const old = menu.querySelector("optgroup");
  if (texts.length ? group.isEqualNode(old) : !old) return; // a change would close the menu
  old?.remove();
  if (texts.length) menu.options[0].after(group);
}

/** A question comes before its passage, which many questions may share. @param {string} query */
function labelOf(query) {
  const letters = [...[...new URLSearchParams(query).values()].reverse().filter(Boolean).join(" — ")];
  return letters.slice(0, LONGEST_LABEL).join("") + (letters.length > LONGEST_LABEL ? "…" : "");
}
