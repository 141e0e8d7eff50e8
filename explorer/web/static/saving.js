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

// The title, the chart's layers, any drawing, and the summary, on white.
function pictureAsSvg(shell) {
  const layers = chartLayers();
  const drawing = shell.root.querySelector(".drawing svg");
  const size = (svg, side) => Number(svg?.getAttribute(side) ?? 0);
  const markup = (node) => (node ? new XMLSerializer().serializeToString(node) : "");
  const inner = Math.max(size(layers[0], "width"), size(drawing, "width"));
  const bottom = size(layers[0], "height") + size(drawing, "height");
  const caption = (selector, y, largest) => {
    const words = shell.root.querySelector(selector).textContent.trim().replace(/\s+/g, " ");
    const ems = [...words].reduce((sum, character) => sum + (character < "\u2000" ? 0.56 : 1), 1);
    return `<text y="${y}" font-size="${Math.min(largest, inner / ems)}" font-family="sans-serif">${markup(new Text(words))}</text>`;
  };
  const [width, height] = [inner + 32, bottom + 110];
  const text = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="-16 -70 ${width} ${height}">
    <rect x="-16" y="-70" width="100%" height="100%" fill="#fff"/>${caption(".where span", -46, 14)}${caption("h1", -16, 24)}
    ${layers.map(markup).join("")}<g transform="translate(0 ${size(layers[0], "height")})">${markup(drawing)}</g>
    ${caption(".summary", bottom + 24, 15)}</svg>`;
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
