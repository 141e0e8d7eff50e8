// The view lives in the URL. One that is too long for a URL lives in the tab's history entry.

/** @returns {string} */
export function addressedView() {
  return history.state?.view ?? location.search.slice(1);
}

/** @param {import("./source.js").Screen} screen */
export function pushAddress({ view, link }) {
  if (view === addressedView()) return;
  const url = link ? `?${link}` : location.pathname;
  try {
    history.pushState(view === link ? null : { view }, "", url);
  } catch {
    // Safari refuses more than ten a second. The next step puts the address right.
  }
}
