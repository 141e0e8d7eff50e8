// Starts Pyodide from files that are already in memory. It is left no address from which it could fetch anything.

/**
 * @typedef {Record<string, Uint8Array<ArrayBuffer>>} Files
 * @typedef {{ mkdirTree(path: string): void, writeFile(path: string, data: Uint8Array, options: object): void }} FileSystem
 * @typedef {{ FS: FileSystem, pyimport(name: string): unknown }} Pyodide
 */

const HOME = "/site";

/** @param {Files} files @returns {Promise<Pyodide>} */
export async function startPython(files) {
  const url = (/** @type {string} */ name) => URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" }));
  const urls = ["pyodide.mjs", "pyodide.asm.mjs", "python_stdlib.zip"].map(url);
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(urls.slice(0, 2).map((one) => import(one)));
  const { instantiateStreaming } = WebAssembly;
  // Pyodide has no option for the bytes of its WebAssembly, and waits for ever if that fails to start.
  const failed = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (_, imports) => {
      const started = WebAssembly.instantiate(files["pyodide.asm.wasm"], imports);
      WebAssembly.instantiateStreaming = instantiateStreaming; // which lets go of the files
      started.catch(reject);
      return started;
    };
  });
  const env = { HOME, PYTHONPATH: HOME, PYTHONOPTIMIZE: "2" };
  const lockFileContents = new TextDecoder().decode(files["pyodide-lock.json"]);
  const options = { createPyodideModule, env, indexURL: "data:,", stdLibURL: urls[2], lockFileContents };
  return Promise.race([loadPyodide(options), failed]).finally(() => urls.map(URL.revokeObjectURL));
}

/** Puts the files where Python imports from. @param {Pyodide} pyodide @param {Files} files */
export function install({ FS }, files) {
  for (const [name, data] of Object.entries(files)) {
    const path = `${HOME}/${name}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, data, { canOwn: true });
  }
}
