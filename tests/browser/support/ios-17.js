// Makes Chromium as old as iOS 17.0. The list follows MDN's browser-compat-data.

(() => {
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));
  const later = [
    [iterators, "drop every filter find flatMap forEach includes join map reduce some take toArray"],
    [globalThis, "Iterator Float16Array DisposableStack AsyncDisposableStack SuppressedError Temporal URLPattern"],
    [globalThis, "navigation cookieStore scheduler requestIdleCallback cancelIdleCallback Highlight"],
    [ArrayBuffer.prototype, "detached transfer transferToFixedLength"],
    [DataView.prototype, "getFloat16 setFloat16"],
    [Error, "captureStackTrace isError"],
    [JSON, "isRawJSON rawJSON"],
    [Map, "groupBy"],
    [Map.prototype, "getOrInsert getOrInsertComputed"],
    [WeakMap.prototype, "getOrInsert getOrInsertComputed"],
    [Math, "f16round sumPrecise"],
    [Object, "groupBy"],
    [Promise, "try withResolvers"],
    [RegExp, "escape"],
    [Uint8Array, "fromBase64 fromHex"],
    [Uint8Array.prototype, "setFromBase64 setFromHex toBase64 toHex"],
    [AbortSignal, "any"],
    [Blob.prototype, "bytes"],
    [Response.prototype, "bytes"],
    [ReadableStream.prototype, "values"],
    [CSS, "highlights"],
    [Document, "parseHTMLUnsafe"],
    [Document.prototype, "caretPositionFromPoint startViewTransition moveBefore"],
    [Element.prototype, "ariaDescription checkVisibility currentCSSZoom getHTML setHTMLUnsafe moveBefore"],
    [Navigator.prototype, "userAgentData scheduling wakeLock"],
    [URL, "parse"],
  ];
  for (const [owner, names] of later) for (const name of names.split(" ")) delete owner[name];
  delete ReadableStream.prototype[Symbol.asyncIterator];

  const styles = new CSSStyleSheet();
  styles.replaceSync(`* {
    field-sizing: fixed !important; position-area: none !important; scrollbar-width: auto !important;
  }`);
  document.adoptedStyleSheets = [styles];
})();
