// Runs Python for the static site. Its first message brings the files, and each later one is for `page.respond`.

async function start(files) {
  // The page has fetched these already, to show its progress.
  const fetchFromSite = fetch;
  globalThis.fetch = async (address, options) => {
    const name = Object.keys(files).find((own) => String(address).endsWith(own));
    const headers = { "Content-Type": name?.endsWith(".wasm") ? "application/wasm" : "application/octet-stream" };
    return name ? new Response(files[name], { headers }) : fetchFromSite(address, options);
  };
  const { loadPyodide } = await import("./pyodide/pyodide.js");
  const { default: createPyodideModule } = await import("./pyodide/pyodide.asm.js");
  const python = await loadPyodide({ indexURL: new URL("pyodide/", location).href, createPyodideModule });
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  python.unpackArchive(await files["python.zip"].arrayBuffer(), "zip", { extractDir });
  return python.pyimport("yarps_sim.app.page").respond;
}

let started;

onmessage = async ({ data }) => {
  started ??= start(data);
  let respond;
  try {
    respond = await started;
    postMessage({ reply: typeof data === "string" ? respond(data) : "started" });
  } catch (error) {
    const text = error.message.trim().split("\n").at(-1);
    postMessage(respond ? { reply: JSON.stringify({ failure: text }) } : { broken: text });
  }
};
