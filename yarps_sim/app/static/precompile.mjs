// Run by Node.js when the site is exported: `node precompile.mjs PYODIDE_FOLDER ARCHIVE...`
// It puts bytecode in the place of each archive's Python source, which every visitor's browser would otherwise compile.
// Only Pyodide's own release of Python writes the bytecode that it reads.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, ...archives] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const python = await loadPyodide();

for (const archive of archives) {
  python.FS.writeFile("source.zip", readFileSync(archive));
  python.runPython(`
    import pathlib, py_compile, zipfile

    with zipfile.ZipFile("source.zip") as source, zipfile.ZipFile("compiled.zip", "w") as compiled:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith(".py"):
                pathlib.Path("module.py").write_bytes(data)
                mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
                py_compile.compile("module.py", "module.pyc", name, doraise=True, invalidation_mode=mode)
                name, data = name + "c", pathlib.Path("module.pyc").read_bytes()
            compiled.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
  `);
  writeFileSync(archive, python.FS.readFile("compiled.zip"));
}
