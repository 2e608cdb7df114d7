// Carries the page's messages to `yarps app`.
"use strict";

const carrier = (() => {
  const post = (path) => async (body, signal) => {
    try {
      const headers = { "Content-Type": "application/json" };
      return await (await fetch(path, { method: "POST", headers, body, signal })).text();
    } catch {
      throw Object.assign(new Error("Is “yarps app” still running?"), { isOfCarrier: true });
    }
  };
  return { quick: post("quick"), slow: post("slow") };
})();
