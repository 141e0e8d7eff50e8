// Turns each .py file under a folder into bytecode. Only Pyodide's own Python can write what Pyodide reads.
// Usage: node compile.mjs PYODIDE_FOLDER FOLDER

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, root] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")).href);
const pyodide = await loadPyodide({ indexURL: runtime });
pyodide.mountNodeFS("/sources", root);
pyodide.runPython(`
import py_compile
from pathlib import Path

for path in list(Path("/sources").rglob("*.py")):
    py_compile.compile(
        path,
        path.with_suffix(".pyc"),
        dfile="/".join(path.parts[3:]),
        doraise=True,
        optimize=2,  # without docstrings
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,  # the same bytes on every day
    )
`);
