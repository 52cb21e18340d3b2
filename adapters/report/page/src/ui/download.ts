const pngScale = 4;
const mostPngSide = 8000;

/** `name` may be any text. */
export function download(blob: Blob, name: string, ending: string): void {
  const href = URL.createObjectURL(blob);
  const file = `${name.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 80)}.${ending}`;
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export function svgFile(drawing: Element): Blob {
  // XML has no way to write these characters.
  const text = new XMLSerializer().serializeToString(drawing).replace(/[^\t\n\r -\ufffd]/g, "\ufffd");
  return new Blob([text], { type: "image/svg+xml" });
}

export async function pngFile(drawing: Element): Promise<Blob | null> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svgFile(drawing)) });
  await image.decode();
  const scale = Math.min(pngScale, mostPngSide / Math.max(image.width, image.height));
  const size = { width: Math.round(image.width * scale), height: Math.round(image.height * scale) };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d")?.drawImage(image, 0, 0, size.width, size.height);
  URL.revokeObjectURL(image.src);
  return new Promise((done) => canvas.toBlob(done));
}
