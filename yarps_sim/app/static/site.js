// Carries the page's messages to Python in this browser. One worker answers at once, and another takes the long work.
"use strict";

const carrier = (() => {
  const PATIENCE = 8000; // milliseconds, after which a worker that has not stopped when asked is replaced
  const { sizes } = JSON.parse(document.documentElement.dataset.settings);
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const failure = (text) => Object.assign(new Error(text), { isOfCarrier: true });
  let fetched = 0;

  function show(text, share) {
    const progress = document.getElementById("progress");
    if (!progress) return;
    if (share === undefined) progress.removeAttribute("value");
    else progress.value = share;
    document.getElementById("doing").textContent = text;
  }

  async function download(name) {
    const response = await fetch(name);
    if (!response.ok) throw failure(`${name} is missing from this site.`);
    const parts = [];
    const reader = response.body.getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      parts.push(part.value);
      fetched += part.value.length;
      show("Fetching the engine. It runs on your device, and later visits are quicker.", fetched / total);
    }
    return [name, new Blob(parts)];
  }

  const files = Promise.all(Object.keys(sizes).map(download)).then(Object.fromEntries, (error) => {
    const isFile = location.protocol === "file:";
    throw failure(isFile ? "It must be served by a web server, and not opened as a file." : error.message);
  });

  async function startWorker() {
    const blobs = await files;
    show("Starting the engine…");
    const worker = new Worker("worker.js", { type: "module" });
    const waiting = [];
    worker.onmessage = ({ data }) => {
      const { resolve, reject } = waiting.shift();
      if (data.broken) reject(failure(data.broken));
      else resolve(data.reply);
    };
    worker.onerror = () => waiting.splice(0).forEach(({ reject }) => reject(failure("This browser cannot run it.")));
    const ask = (message) =>
      new Promise((resolve, reject) => {
        waiting.push({ resolve, reject });
        worker.postMessage(message);
      });
    const stop = () => {
      worker.terminate();
      waiting.splice(0).forEach(({ resolve }) => resolve("{}"));
    };
    await ask({ files: blobs });
    return { ask, stop };
  }

  const first = startWorker();
  let second = navigator.hardwareConcurrency >= 4 ? startWorker() : null; // with fewer cores it would delay the first
  let turn = Promise.resolve();

  async function slowly(message, signal) {
    const worker = await (second ??= startWorker());
    if (signal.aborted) return "{}";
    const ticket = URL.createObjectURL(new Blob());
    let timer;
    signal.onabort = () => {
      URL.revokeObjectURL(ticket);
      timer = setTimeout(() => {
        second = null;
        worker.stop();
      }, PATIENCE);
    };
    try {
      return await worker.ask({ message, ticket });
    } finally {
      signal.onabort = null;
      URL.revokeObjectURL(ticket);
      clearTimeout(timer);
    }
  }

  return {
    quick: async (message) => (await first).ask({ message }),
    slow(message, signal) {
      const reply = turn.then(() => slowly(message, signal));
      turn = reply.catch(() => {});
      return reply;
    },
  };
})();
