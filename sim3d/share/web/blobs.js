// Unpacks what blobs.py packed.

async function bytesOf(blob) {
  const text = atob(document.getElementById(`blob-${blob}`).textContent);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function jsonOf(blob) {
  return JSON.parse(new TextDecoder().decode(await bytesOf(blob)));
}

/** Row after row. */
async function tableOf(blob, columns, Numbers = Float32Array) {
  const bytes = await bytesOf(blob);
  const width = columns.length,
    rows = bytes.length / 4 / width;
  const table = new Numbers(rows * width),
    whole = new Int32Array(rows);
  columns.forEach(([steps, differences], column) => {
    for (let row = 0, at = 4 * rows * column; row < rows; row++, at++) {
      const zigzag =
        bytes[at] |
        (bytes[at + rows] << 8) |
        (bytes[at + 2 * rows] << 16) |
        (bytes[at + 3 * rows] << 24);
      whole[row] = (zigzag >>> 1) ^ -(zigzag & 1);
    }
    for (let pass = 0; pass < differences; pass++) {
      for (let row = 1; row < rows; row++) whole[row] += whole[row - 1];
    }
    for (let row = 0; row < rows; row++) table[row * width + column] = whole[row] / steps;
  });
  return table;
}
