// Sends what the GM does to Python, and shows what comes back. It knows nothing of the games.
// The script before this one gives `carrier`, with quick(message) and slow(message, signal), both on JSON text.
"use strict";

const MOST_UNDONE = 200;
const MOST_ANSWERS = 60;
const MOST_STORED = 1_000_000; // characters of undo history; a browser gives a site about five million
const LONGEST_CHAT_LINK = 2000; // characters
const MOST_FILE_BYTES = 2_000_001; // Python refuses a file that is cut off here
const settings = JSON.parse(document.documentElement.dataset.settings);
const page = document.getElementById("page");
const shelf = `yarps-sim ${settings.home ?? location.pathname}`;
const byId = (id) => document.getElementById(id);

// ---- What is remembered. A tab reloads its own work, and a new tab begins with what was last changed in any.

function recall(key, isOfAnyTab = false) {
  try {
    return JSON.parse((isOfAnyTab ? null : sessionStorage.getItem(key)) ?? localStorage.getItem(key));
  } catch {
    return null;
  }
}

function remember(key, value, isForAnyTab = true) {
  const text = JSON.stringify(value);
  sessionStorage.setItem(key, text);
  if (isForAnyTab) localStorage.setItem(key, text);
}

const liked = { theme: "", site: "", ...recall("yarps-sim") };
let warnedOfStorage = false;

function warnOfStorage() {
  if (!warnedOfStorage) notify("This browser is not keeping your work. Save it, and download your bestiary, before you leave.", 15000);
  warnedOfStorage = true;
}

// Each unsaved fight also has a copy under a key of its own, until it is saved or discarded.
// A tab writes only the copy that it holds, and can take over only one that no tab holds.
const copyPrefix = `${shelf} unsaved `;
const newCopyKey = () => copyPrefix + crypto.getRandomValues(new Uint32Array(2)).join("-");
const isSameFight = (one, other) => one?.state === other.state && JSON.stringify(one.unsent) === JSON.stringify(other.unsent);
let ownCopy = null; // its key

function copies() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(copyPrefix));
    return keys.map((key) => ({ ...recall(key, true), key })).filter((copy) => copy.state).sort((one, other) => other.time - one.time);
  } catch {
    return []; // `store` says that nothing is kept
  }
}

function writeCopy(key, { state, unsent, title, cast }, isHeld) {
  const before = recall(key, true);
  const time = before?.state === state ? before.time : Date.now();
  localStorage.setItem(key, JSON.stringify({ state, unsent, title, cast, time, isHeld }));
}

function letGoOfCopy() {
  const copy = ownCopy && recall(ownCopy, true);
  if (copy) writeCopy(ownCopy, copy, false);
  ownCopy = null;
}

function takeOverCopy(fight) {
  const copy = copies().find((copy) => !copy.isHeld && isSameFight(copy, fight));
  if (!copy) return;
  letGoOfCopy();
  writeCopy((ownCopy = copy.key), copy, true);
}

function storing(write) {
  try {
    write();
  } catch {
    warnOfStorage();
  }
}

// Releases up to 0.3.0 made no copies, and took a fight from a link, which has no file, for saved.
function copyOlderWork(storage) {
  const older = JSON.parse(storage.getItem(shelf));
  if (!older?.state || "isSaved" in older) return;
  const { table, origin } = JSON.parse(older.state);
  const fight = { unsent: [], ...older, isSaved: false, title: table.title || origin.name || "Untitled fight", cast: "" };
  if (!origin.name) delete fight.view.saved;
  if (!copies().some((copy) => isSameFight(copy, fight))) writeCopy(newCopyKey(), fight, false);
  storage.setItem(shelf, JSON.stringify(fight));
}

storing(() => [localStorage, sessionStorage].forEach(copyOlderWork));
const work = { state: null, view: {}, past: [], future: [], started: null, unsent: [], isSaved: true, ...recall(shelf) };
let lastStored = { ...work };
storing(() => takeOverCopy(work));

function store() {
  let room = MOST_STORED;
  const fitting = (states) => states.toReversed().filter((state) => (room -= state.length) > 0).reverse();
  const unsent = [sending, ...queue].filter((message) => message?.action.at).map(({ action }) => action);
  const now = { ...work, unsent, past: fitting(work.past), future: fitting(work.future) };
  storing(() => {
    if (!now.isSaved || unsent.length) writeCopy((ownCopy ??= newCopyKey()), now, true);
    else if (ownCopy) localStorage.removeItem(ownCopy);
  });
  storing(() => {
    const latest = recall(shelf, true);
    remember("yarps-sim", liked);
    remember(shelf, now, !latest || isSameFight(latest, now) || !isSameFight(lastStored, now));
  });
  lastStored = now;
}

// The bestiary belongs to all tabs. So it is read afresh for each action, and written only when one changes it.
const bestiaryKey = `${shelf} bestiary`;
let unstoredBestiary = null;

// Release 0.2.0 kept it inside each fight, so another tab's, or one that was undone, may have creatures of its own.
const olderStates = [recall(shelf, true)?.state, ...work.future].filter((state) => state?.includes('"shelves"'));

function storeBestiary(shelves) {
  try {
    localStorage.setItem(bestiaryKey, JSON.stringify(shelves));
    unstoredBestiary = null;
  } catch {
    unstoredBestiary = shelves;
    warnedOfStorage = false;
    warnOfStorage();
  }
}

// Safari clears a site's storage after a week without a visit, unless it has agreed to keep it.
let hasAskedToKeep = false;

function askToKeep() {
  if (!hasAskedToKeep) navigator.storage?.persist?.().catch(() => {});
  hasAskedToKeep = true;
}

// ---- Drawing. Elements are changed in place, so that focus, scrolling and what is folded stay as they are.

function isSame(old, fresh) {
  return old.nodeName === fresh.nodeName && (old.id ?? "") === (fresh.id ?? "");
}

function morphChildren(old, fresh) {
  let next = old.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    let match = next;
    // One with an id is looked for further on; any other may stand in only for another without one.
    while (match && !isSame(match, wanted) && (wanted.id || !match.id)) match = match.nextSibling;
    if (match && isSame(match, wanted)) {
      while (next !== match) next = dropped(next);
      next = match.nextSibling;
      morph(match, wanted);
    } else {
      old.insertBefore(wanted, next);
    }
  }
  while (next) next = dropped(next);
}

function dropped(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const { value, checked } = fresh;
  const leftToTheGM = (name) => name === "open";
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && !leftToTheGM(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !leftToTheGM(name)) old.setAttribute(name, value);
  }
  if (old === held || old.matches("[data-keep]") || answers.has(old.dataset.slot)) return;
  morphChildren(old, fresh);
  // What is being typed, or waits in a form or in the queue, is newer than anything that Python has seen.
  if (old.matches("input, select, textarea") && !old.form && old !== typing && !queue.some((message) => message.from === old)) {
    if (old.value !== value) old.value = value;
    old.checked = checked;
  }
}

function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

let held = null; // the form that is left as it is, because drawing it would move the field that is being typed in
let shown = null; // the latest reply
let pastedText = ""; // which waits while its form is closed

function placeOf(element) {
  return element ? `${placeOf(element.parentElement?.closest("[id]:not(#page)"))} ${element.id}` : "";
}

function draw(reply, from) {
  const fresh = parsed(reply.html);
  const wouldMove = typing && from === typing && placeOf(typing) !== placeOf(fresh.getElementById(typing.id));
  held = wouldMove ? typing.closest(".editor, .panel") : null;
  shown = reply;
  const focused = document.activeElement;
  const isAtTheKeyboard = focused?.matches(":focus-visible");
  const around = focused?.closest("section, main");
  const opener = page.querySelector("dialog")?.id.replace("dialog-", "to-").replace(/replace|changed/, "save");
  morphChildren(page, fresh);
  if (byId("pasted") && byId("pasted").value !== pastedText) byId("pasted").value = pastedText;
  document.title = `${reply.title} · Encounter workbench`;
  for (const folded of page.querySelectorAll("details[data-must-open]")) folded.open = true;
  const dialog = page.querySelector("dialog");
  if (dialog && !dialog.open) dialog.showModal();
  byId("undo").disabled = !work.past.length;
  byId("redo").disabled = !work.future.length;
  showLink();
  showCopies();
  showTaps();
  showAnswers();
  if (dialog && !dialog.contains(byId(reply.focus))) {
    // The dialog has the keyboard.
  } else if (byId(reply.focus)) {
    focus(byId(reply.focus));
    if (byId(reply.focus).matches("input")) byId(reply.focus).select();
  } else if (focused && (!focused.isConnected || focused.disabled)) {
    // The keyboard carries on from near where it was.
    const near = around?.isConnected ? around.querySelector("button:enabled") : byId("tab-build");
    // After a tap, a question's field is left alone: it would call up a phone's keyboard.
    const question = isAtTheKeyboard && page.querySelector("#run-questions :is(input, button)");
    focus([byId(focused.id), byId(opener), question, near].find((element) => element && !element.disabled), { preventScroll: true });
  }
  page.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
}

function focus(element, options) {
  for (let folded = element?.closest("details"); folded; folded = folded.parentElement.closest("details")) {
    folded.open = true;
  }
  element?.focus(options);
}

function showLink() {
  if (!byId("shared")) return;
  if (byId("site") && byId("site") !== document.activeElement) byId("site").value = liked.site;
  const here = location.protocol.startsWith("http") ? location.href : "";
  const typed = byId("site") ? liked.site.trim() : "";
  const site = typed ? typed.replace(/^(?!https?:\/\/)\/*/i, "https://") : here;
  byId("shared").value = site.split("#")[0] + byId("shared").dataset.fragment;
  byId("too-long").hidden = byId("shared").value.length <= LONGEST_CHAT_LINK;
}

function created(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function rowOfCopy({ key, title, cast, time }) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const about = created("span", { className: "quiet" }, [when, cast].filter(Boolean).join(" · "));
  const open = created("button", { type: "button", value: key }, created("b", {}, title), about);
  const discard = created("button", { type: "button", value: key, className: "plain", ariaLabel: `Discard ${title}` }, "Discard");
  open.dataset.local = "recover";
  discard.dataset.local = "discard";
  return created("li", { className: "row" }, open, discard);
}

function showCopies() {
  if (!shown) return;
  const isFirstOfItsKind = (copy, index, all) => all.findIndex((other) => isSameFight(other, copy)) === index;
  const others = copies().filter((copy) => copy.key !== ownCopy && !isSameFight(copy, lastStored)).filter(isFirstOfItsKind);
  byId("others").hidden = !others.length;
  byId("others").firstChild.textContent = others.length === 1 ? "Another fight is unsaved." : `${others.length} other fights are unsaved.`;
  if (!byId("kept")) return;
  byId("kept").hidden = !others.length;
  morphChildren(byId("kept").lastChild, created("ul", {}, ...others.map(rowOfCopy)));
}

addEventListener("storage", showCopies);

let noticeTimer;

function notify(text, lasts = 5000) {
  byId("notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").textContent = ""), lasts);
}

// ---- Answers. Each has the key of what it was worked out from, and is stale under any other.

const answers = new Map();
const drawn = new WeakMap();
let jobs = [];
let running = null;
let slowTimer;

function showAnswers() {
  const mayChange = [sending, ...queue].some((message) => message && !["show", "search", "want_for_hero"].includes(message.action.do));
  for (const slot of page.querySelectorAll("[data-slot]")) {
    const answer = answers.get(slot.dataset.slot);
    if (answer && drawn.get(slot) !== answer) morphChildren(slot, parsed(answer.html));
    drawn.set(slot, answer);
    const isStale = mayChange || answer?.key !== slot.dataset.key;
    slot.classList.toggle("is-stale", isStale && Boolean(answer));
    slot.setAttribute("aria-busy", isStale || answer.look < Infinity);
  }
  showProgress();
  printIfWanted();
}

const busySince = new Map();

// A slot that has waited for over a second says for how long.
function showProgress() {
  const isWanted = (slot) => jobs.some((job) => job.slot === slot.dataset.slot) && byId("unsent").hidden;
  const busy = [...page.querySelectorAll(".slot[aria-busy=true]")].filter(isWanted);
  for (const slot of busySince.keys()) {
    if (busy.includes(slot)) continue;
    busySince.delete(slot);
    delete slot.dataset.seconds;
  }
  for (const slot of busy) {
    if (!busySince.has(slot)) busySince.set(slot, Date.now());
    const seconds = Math.floor((Date.now() - busySince.get(slot)) / 1000);
    if (seconds) slot.dataset.seconds = seconds;
  }
}

function isDone(job) {
  const answer = answers.get(job.slot);
  return answer?.key === job.key && answer.look >= (job.look ?? Infinity);
}

async function ask(lane, message, signal) {
  const reply = JSON.parse(await carrier[lane](JSON.stringify(message), signal));
  if (reply.failure) throw new Error(reply.failure);
  return reply;
}

// Answers by slot and key, so that undoing does not work one out again.
// A notebook forgets them, since a cell can declare a house rule again.
const earlier = new Map();

async function answer(job, lane, signal) {
  const name = `${job.slot} ${job.key} ${job.look}`;
  let slots = earlier.get(name);
  let hasFailed = false;
  try {
    slots ??= (await ask(lane, { state: work.state, job, last_plan: answers.get(job.recalls ?? "plan-found")?.html }, signal)).slots;
  } catch (error) {
    if (signal?.aborted) return;
    const text = created("p", { className: "mistake" }, `This could not be worked out. ${error.message}`);
    slots = { [job.slot]: `${text.outerHTML}<button type="button" data-local="again">Try again</button>` };
    hasFailed = true;
  }
  if (signal?.aborted) return;
  if (!hasFailed && !window.frameElement) earlier.set(name, slots);
  if (earlier.size > MOST_ANSWERS) earlier.delete(earlier.keys().next().value);
  const look = job.look ?? Infinity;
  for (const [slot, html] of Object.entries(slots)) answers.set(slot, { html, key: job.key, look, hasFailed });
  showAnswers();
  if (job.slot === "verdict" && !job.look) byId("spoken").textContent = page.querySelector("[data-spoken]")?.textContent;
}

async function runSlowJobs() {
  const job = jobs.find((waiting) => !isDone(waiting));
  if (running || sending || queue.length || !job) return;
  const run = (running = { job, stop: new AbortController() });
  await answer(job, job.is_quick ? "quick" : "slow", run.stop.signal);
  if (running === run) running = null;
  runSlowJobs();
}

// One that is still wanted also makes way for a more urgent one, and begins again later.
function stopUnwantedJob() {
  const next = jobs.find((job) => !isDone(job));
  if (running && JSON.stringify(next) !== JSON.stringify(running.job)) {
    running.stop.abort();
    running = null;
  }
}

// ---- Actions, one at a time and in order.

const queue = [];
let sending = null;
let typing = null; // the field whose text is the GM's until he leaves it
let lastTyped = null; // typing on in one field is one step to undo

let unfinished = null; // a name that is typed, or a trait that is chosen, in a field that has not been left
let pressed = Promise.resolve(); // settled once the pointer is up, since a redrawing would move the button from under it

function finishField() {
  const field = unfinished;
  unfinished = null;
  if (!field?.isConnected) return;
  if (field.form) {
    if (field.value) field.form.requestSubmit();
  } else {
    typing = null;
    act({ ...actionOf(field), value: field.value }, field);
  }
}

function act(action, from = null, copy = null) {
  finishField();
  if (from && queue.at(-1)?.from === from) queue.pop();
  queue.push({ action, from, copy });
  showTaps();
  showAnswers();
  if (!sending) sendAll();
}

// A tap on the Run tab shows before Python has answered it. The page's own numbers are those of the last reply.
function showTaps() {
  const waiting = [sending, ...queue].map((message) => message?.action).filter((action) => action?.do === "run");
  for (const number of page.querySelectorAll("[data-value]")) {
    const { value, least, most } = number.dataset;
    const moved = (sum, { by, amount }) => Math.min(+most, Math.max(+least, sum + by * (amount ?? 1) || 0));
    number.textContent = waiting.filter(({ shows }) => shows === number.id).reduce(moved, +value);
  }
  const sent = waiting.map((action) => JSON.stringify(action));
  for (const button of page.querySelectorAll("#on-run button[data-do]")) {
    button.classList.toggle("is-pending", sent.includes(JSON.stringify(actionOf(button))));
  }
}

function showUnsent(text, canTryAgain = false) {
  byId("unsent").hidden = !text;
  byId("unsent").firstChild.textContent = text;
  byId("unsent").lastChild.textContent = canTryAgain ? "Try again" : "Dismiss";
  page.classList.toggle("is-cut-off", canTryAgain);
}

async function sendAll() {
  clearTimeout(slowTimer);
  while (queue.length) {
    sending = queue.shift();
    try {
      await send(sending);
    } catch (error) {
      if (shown && error.isOfCarrier) {
        // The action waits, and the answers stay grey, until it gets through.
        queue.unshift(sending);
        sending = null;
        showUnsent(`Your last change has not been applied. ${error.message}`, true);
        store();
        return showAnswers();
      }
      fail(error);
    }
    sending = { action: { do: "show" } };
    showAnswers();
    const first = jobs.find((job) => job.is_quick);
    if (first && !isDone(first) && !queue.length) await answer(first, "quick");
  }
  sending = null;
  slowTimer = setTimeout(runSlowJobs, typing ? 250 : 50); // more may follow
}

// Waiting actions name things by their positions on the page as it was. After a shift, those would be other things.
function dropMisplaced(done) {
  const misplaced = queue.filter(({ action }) => action.at?.length || action.side?.length > 1);
  queue.splice(0, queue.length, ...queue.filter((message) => !misplaced.includes(message)));
  const isRepeat = ({ action }) => JSON.stringify(action) === JSON.stringify(done);
  if (!misplaced.every(isRepeat)) showUnsent("The page moved just as you made your last change, so it was not applied.");
}

async function send({ action, from, copy }) {
  const [source, other] = { undo: [work.past, work.future], redo: [work.future, work.past] }[action.do] ?? [];
  if (source && !source.length) return;
  const goesOn = Boolean(from) && from === lastTyped;
  const reply = await ask("quick", {
    state: source ? source.at(-1) : work.state,
    previous: source ? work.state : null,
    view: work.view,
    shelves: unstoredBestiary ?? recall(bestiaryKey, true),
    older: shown ? [] : olderStates,
    action: source ? { do: "show" } : action,
  });
  await pressed;
  showUnsent("");
  if (source) {
    source.pop();
    other.push(work.state);
    typing = lastTyped = null;
  } else if (work.state && reply.state !== work.state && !reply.is_bookkeeping && action.do !== "show") {
    if (!goesOn) work.past = [...work.past, work.state].slice(-MOST_UNDONE);
    work.future = [];
    lastTyped = from === typing ? from : null;
    if (shown && !reply.is_another) askToKeep();
  }
  if (source || reply.has_shifted) dropMisplaced(action);
  if (action.do === "paste" && !reply.is_refused) pastedText = "";
  if (reply.is_another) {
    answers.clear();
    byId("on-build")?.remove(); // so that nothing stays folded as it was for the last one
    scrollTo(0, 0);
  }
  ({ state: work.state, view: work.view, is_saved: work.isSaved, title: work.title, cast: work.cast, jobs } = reply);
  storing(() => {
    if (reply.is_another) letGoOfCopy();
    if (reply.is_another || source) takeOverCopy(copy ?? { state: work.state, unsent: [] });
  });
  if (copy && reply.is_another) queue.unshift(...copy.unsent.map((action) => ({ action, from: null })));
  if (reply.notice || action.tab || action.dialog || source) notify(reply.notice ?? "");
  if (reply.shelves) {
    storeBestiary(reply.shelves);
    askToKeep();
  }
  sending = { action: { do: "show" } };
  stopUnwantedJob();
  store();
  draw(reply, from);
  if (reply.download) download(reply.download);
}

function fail(error) {
  if (shown) {
    typing = null;
    draw({ ...shown, focus: "" }); // which puts back what each field held
    showUnsent(`That did not work, and nothing has changed. ${error.message}`);
  } else if (work.state && !error.isOfCarrier) {
    // What was stored cannot be shown, so it is set aside.
    work.past.push(work.state);
    Object.assign(work, { state: null, view: {} });
    act({ do: "show" });
  } else {
    byId("doing").textContent = `The page could not start. ${error.message}`;
    byId("progress")?.remove();
  }
}

function download({ name, text }) {
  const link = created("a", { download: name });
  link.href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function chooseFiles(action, accept) {
  const chooser = created("input", { type: "file", multiple: true, accept });
  const inBase64 = (file) =>
    new Promise((resolve) => {
      const reader = new FileReader();
      reader.onloadend = () => resolve([file.name, (reader.result ?? "").split(",")[1] ?? ""]);
      reader.readAsDataURL(file.slice(0, MOST_FILE_BYTES));
    });
  chooser.onchange = async () => {
    const files = await Promise.all([...chooser.files].slice(0, 10).map(inBase64));
    if (files.length) act({ ...action, files: Object.fromEntries(files) });
  };
  chooser.click();
}

function showTheme() {
  document.documentElement.style.colorScheme = liked.theme;
}

const local = {
  undo: () => act({ do: "undo" }),
  redo: () => act({ do: "redo" }),
  theme() {
    const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    liked.theme = (liked.theme || usual) === usual ? { dark: "light", light: "dark" }[usual] : "";
    showTheme();
    store();
  },
  copy(button) {
    byId("shared").select();
    // Over plain HTTP a browser has no `navigator.clipboard`.
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  },
  print() {
    wantsPrint = true;
    act({ do: "show", tab: "card", dialog: null });
  },
  recover(button) {
    const copy = recall(button.value, true);
    if (copy) act({ do: "recover", state: copy.state, beside: "dialog" }, null, copy);
  },
  discard(button) {
    const chosen = recall(button.value, true);
    if (!chosen || !confirm(`Discard “${chosen.title}”? It has not been saved.`)) return;
    for (const copy of copies()) if (isSameFight(copy, chosen)) localStorage.removeItem(copy.key);
    showCopies();
  },
  again() {
    for (const [slot, answer] of answers) if (answer.hasFailed) answers.delete(slot);
    act({ do: "show" });
  },
};

let wantsPrint = false;
const printed = document.body.appendChild(created("div", { id: "printed" })).attachShadow({ mode: "open" });
const loadedCards = new WeakMap(); // what each frame has finished showing

function printIfWanted() {
  if (!wantsPrint || queue.length || sending?.action.tab) return;
  const frame = page.querySelector("#slot-card[aria-busy=false] iframe");
  const isReady = frame && loadedCards.get(frame) === frame.srcdoc;
  if (isReady || !byId("slot-card")) wantsPrint = false;
  if (isReady) frame.contentWindow.print();
}

function onCardLoaded({ target }) {
  if (!target.matches("iframe")) return;
  loadedCards.set(target, target.srcdoc);
  target.contentDocument.addEventListener("keydown", onShortcut);
  // The browser's own Print would cut the frame off, so it is given this copy.
  printed.replaceChildren(...[...target.contentDocument.querySelectorAll("style, body")].map((part) => part.cloneNode(true)));
  printIfWanted();
}

page.addEventListener("load", onCardLoaded, true);

const REPEATABLE = ["step", "pick", "run"];
let lastClicked = null; // its action

const actionOf = (element) => JSON.parse(element.dataset.do);

page.addEventListener("click", (event) => {
  const button = event.target.closest("button[type=button]");
  if (!button || button.closest(".slot.is-stale")) return;
  // The second click of a double click would land on whatever has taken the button's place.
  const canRepeat = () => button.dataset.do === lastClicked && REPEATABLE.includes(actionOf(button).do);
  if (event.detail > 1 && button.dataset.do && !canRepeat()) return;
  lastClicked = button.dataset.do;
  if (button.dataset.local) local[button.dataset.local](button);
  else if (button.dataset.choose) chooseFiles(actionOf(button), button.dataset.choose);
  else act(actionOf(button));
});

page.addEventListener("input", ({ target }) => {
  if (target.id === "site") {
    liked.site = target.value;
    showLink();
    store();
  }
  if (target.id === "pasted") pastedText = target.value;
  if (target.form?.matches("[data-adds]") || "whenDone" in target.dataset) unfinished = target;
  if (!target.dataset.do) return;
  typing = target.matches("select, [type=checkbox]") ? null : target;
  if ("whenDone" in target.dataset) return;
  act({ ...actionOf(target), value: target.type === "checkbox" ? target.checked : target.value }, target);
});

// Keys step through a closed menu's choices, so one that is reached so is added only on Enter, or when the menu is left.
let isByKey = false;
page.addEventListener("keydown", (event) => {
  isByKey = !event.altKey && !["Enter", " "].includes(event.key);
  if (event.key === "Escape" && event.target.closest(".floats")) act({ do: "show", picker: null });
  if (event.key === "Enter" && event.target === unfinished && event.target.matches("select")) {
    event.preventDefault();
    finishField();
  }
});

page.addEventListener("pointerdown", ({ target }) => {
  isByKey = false;
  if (!target.closest("button, summary, label")) return;
  pressed = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 600);
  });
});

page.addEventListener("change", ({ target }) => {
  if (target === unfinished && (!target.form || (target.matches("select") && !isByKey))) finishField();
});

page.addEventListener("focusout", ({ target, relatedTarget }) => {
  typing = lastTyped = null;
  if (document.hasFocus() && !target.form?.contains(relatedTarget)) finishField();
  if (held) act({ do: "show" });
});

let hasLeft = false; // `visibilitychange` can come after `pagehide`, and would make a second copy

addEventListener("pagehide", () => {
  hasLeft = true;
  finishField();
  if (shown) store();
  storing(letGoOfCopy);
});

// A phone may close a sleeping page without `pagehide`, and what could not be sent is tried again when it wakes.
document.addEventListener("visibilitychange", () => {
  if (hasLeft) return;
  if (shown && document.hidden) store();
  else if (queue.length && !sending) sendAll();
});

addEventListener("pageshow", ({ persisted }) => {
  hasLeft = false;
  if (!persisted) return;
  storing(() => takeOverCopy(lastStored));
  if (queue.length && !sending) sendAll();
});

byId("unsent").lastChild.addEventListener("click", () => {
  showUnsent("");
  if (!sending) sendAll();
});

page.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form === unfinished?.form) unfinished = null;
  act({ ...actionOf(event.submitter?.dataset.do ? event.submitter : form), ...Object.fromEntries(new FormData(form)) });
  if (form.matches("[data-adds], [data-clears]")) form.reset();
});

page.addEventListener("close", () => act({ do: "show", dialog: null }), true);

function onShortcut(event) {
  const key = event.key.toLowerCase();
  const isBesideTheFight = event.target.matches("#search, #goal-most") || event.target.form || page.querySelector("dialog");
  const hasOwnUndo = isBesideTheFight || (typing && "whenDone" in typing.dataset);
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  if (key === "s") act({ do: "show", dialog: "save" });
  else if (key === "p") local.print();
  else if (key === "z" && !hasOwnUndo) act({ do: event.shiftKey ? "redo" : "undo" });
  else if (key === "y" && !hasOwnUndo) act({ do: "redo" });
  else return;
  event.preventDefault();
}

document.addEventListener("keydown", onShortcut);

// A link is opened once. Left in the address, it would undo his changes at every reload.
function openLink() {
  if (!location.hash) return false;
  act({ do: "open_link", link: location.hash });
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

addEventListener("hashchange", openLink);
showTheme();
setInterval(showProgress, 250);
for (const action of work.unsent) act(action);
if (settings.start && settings.start.at !== work.started) {
  work.started = settings.start.at;
  act({ do: "open_file", name: settings.start.name });
}
if (!openLink() && !sending) act({ do: "show", dialog: null });
