// Runs Python for the static site. Its first message brings the files, and each later one is for `page.respond`.

// A busy worker hears no messages, and a static host cannot grant shared memory. So long work comes with the address
// of an empty blob, which the page revokes when it no longer wants the answer. Python reads this as its Ctrl+C.
const LOOK_EVERY = 100; // milliseconds
const SIGINT = 2;
let ticket = null;
let lookedAt = 0;

function isValid(address) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

const interruption = {
  get 0() {
    if (!ticket || Date.now() - lookedAt < LOOK_EVERY) return 0;
    lookedAt = Date.now();
    return isValid(ticket) ? 0 : SIGINT;
  },
  set 0(_) {},
};

async function start(files) {
  // The page has fetched these already, to show its progress.
  const fetchFromSite = fetch;
  globalThis.fetch = async (address, options) => {
    const name = Object.keys(files).find((file) => String(address).endsWith(file));
    const headers = { "Content-Type": name?.endsWith(".wasm") ? "application/wasm" : "application/octet-stream" };
    return name ? new Response(files[name], { headers }) : fetchFromSite(address, options);
  };
  const { loadPyodide } = await import("./pyodide/pyodide.js");
  const { default: createPyodideModule } = await import("./pyodide/pyodide.asm.js");
  const python = await loadPyodide({ indexURL: new URL("pyodide/", location).href, createPyodideModule });
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  python.unpackArchive(await files["python.zip"].arrayBuffer(), "zip", { extractDir });
  python.setInterruptBuffer(interruption);
  const page = python.pyimport("yarps_sim.app.page");
  page.stop_only_in_the_engine();
  return page.respond;
}

let started;

onmessage = async ({ data }) => {
  started ??= start(data.files);
  let respond;
  try {
    respond = await started;
    ticket = data.ticket && isValid(data.ticket) ? data.ticket : null;
    postMessage({ reply: data.message && respond(data.message) });
  } catch (error) {
    const text = error.message.trim().split("\n").at(-1);
    postMessage(respond ? { reply: JSON.stringify({ failure: text }) } : { broken: text });
  }
};
