// Shows the page in a notebook's output.
function render({ model, el }) {
  const waiting = new Map();
  const hear = ({ id, reply }) => {
    waiting.get(id)?.resolve(reply);
    waiting.delete(id);
  };
  // A restarted kernel no longer knows this widget, and would leave every message unanswered.
  let gone = null;
  const lose = () => {
    gone = Object.assign(new Error("The kernel has restarted. Run this cell again, and your work comes back."), { isOfCarrier: true });
    for (const { reject } of waiting.values()) reject(gone);
    waiting.clear();
  };
  model.on("msg:custom", hear);
  model.on("comm_live_update comm:close", lose);
  const frame = Object.assign(document.createElement("iframe"), { title: "Encounter workbench" });
  frame.style.cssText = "width: 100%; height: max(560px, 78vh); border: 1px solid #8884; border-radius: 8px";
  frame.askKernel = (message) =>
    new Promise((resolve, reject) => {
      if (gone) return reject(gone);
      const id = Math.random();
      waiting.set(id, { resolve, reject });
      model.send({ id, message });
    });
  frame.srcdoc = model.get("shell");
  el.append(frame);
  return () => {
    model.off("msg:custom", hear);
    model.off("comm_live_update comm:close", lose);
  };
}

export default { render };
