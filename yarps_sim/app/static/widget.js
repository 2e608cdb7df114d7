// Shows the page in a notebook's output.
function render({ model, el }) {
  const waiting = new Map();
  const hear = ({ id, reply }) => {
    waiting.get(id)?.(reply);
    waiting.delete(id);
  };
  model.on("msg:custom", hear);
  const frame = Object.assign(document.createElement("iframe"), { title: "Encounter workbench" });
  frame.style.cssText = "width: 100%; height: max(560px, 78vh); border: 1px solid #8884; border-radius: 8px";
  frame.askKernel = (message) =>
    new Promise((resolve) => {
      const id = Math.random();
      waiting.set(id, resolve);
      model.send({ id, message });
    });
  frame.srcdoc = model.get("shell");
  el.append(frame);
  return () => model.off("msg:custom", hear);
}

export default { render };
