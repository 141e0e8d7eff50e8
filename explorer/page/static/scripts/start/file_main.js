// Puts the lesson in one file together.

import { usePlotlyAt } from "../pictures/plotly.js";
import { showIn } from "../shell/main.js";
import { FileSource } from "../sources/file_source.js";

/** @param {string} id */
function unpacked(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ""), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

usePlotlyAt(async () =>
  URL.createObjectURL(new Blob([await unpacked("plotly").blob()], { type: "text/javascript;charset=utf-8" })),
);
showIn(document.body, new FileSource(await unpacked("lesson").json()));
