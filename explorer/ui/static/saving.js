// Saving the picture on screen. The browser draws it, so its Japanese fonts come along.

const PNG_SHARPNESS = 2;

function download(name, blob) {
  const anchor = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

function downloadFromServer({ name, base64 }) {
  download(name, new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]));
}

// The chart's layers, and any drawing below them, on white.
function pictureAsSvg(shell) {
  const layers = chartLayers();
  const drawing = shell.root.querySelector(".drawing svg");
  const size = (svg, side) => Number(svg?.getAttribute(side) ?? 0);
  const markup = (svg) => (svg ? new XMLSerializer().serializeToString(svg) : "");
  const top = size(layers[0], "height");
  const width = Math.max(size(layers[0], "width"), size(drawing, "width")) + 24;
  const height = top + size(drawing, "height") + 24;
  const text = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="-12 -12 ${width} ${height}">
    <rect x="-12" y="-12" width="100%" height="100%" fill="#fff"/>${layers.map(markup).join("")}
    <g transform="translate(0 ${top})">${markup(drawing)}</g></svg>`;
  return { width, height, blob: new Blob([text], { type: "image/svg+xml" }) };
}

async function savePicture(shell, kind) {
  const { width, height, blob } = pictureAsSvg(shell);
  const view = new URLSearchParams(shell.data.query);
  const name = `${view.get("experiment") || view.get("stage") || "overview"}.${kind}`;
  if (kind === "svg") return download(name, blob);

  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: width * PNG_SHARPNESS, height: height * PNG_SHARPNESS });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((png) => download(name, png));
}
