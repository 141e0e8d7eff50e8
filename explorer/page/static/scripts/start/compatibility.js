// Runs before every other script: gives iOS 17 what it lacks, and tells an older browser why the page is empty.
// It must run in those browsers too, so it is no module, and uses no syntax later than 2015.

(() => {
  // Streamlit calls this as it starts. Safari has it from 18.4, and Firefox from 131.
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));
  if (!iterators.toArray) {
    /** @this {Iterable<unknown>} */
    const value = function () {
      return Array.from(this);
    };
    Object.defineProperty(iterators, "toArray", { value, writable: true, configurable: true });
  }

  /** The latest of the features that cannot be added: Streamlit's patterns, the glossary and the layout need them. */
  function isRecent() {
    try {
      const flags = "v";
      return !!new RegExp("", flags) && "popover" in HTMLElement.prototype && CSS.supports("selector(:has(a))");
    } catch (_) {
      return false;
    }
  }

  /** @param {string} id */
  function show(id) {
    const notice = document.getElementById(id);
    if (notice) notice.hidden = false;
  }

  // main.js removes "not-started" as soon as the page starts.
  if (isRecent()) for (const type of ["error", "unhandledrejection"]) addEventListener(type, () => show("not-started"));
  else show("too-old");
})();
