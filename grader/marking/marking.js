// The server makes every page. This adds the keys, and sees that nothing typed is lost.
"use strict";

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const NO_SERVER = "The server does not answer. Is `grader mark` still running?";

let form; // the mark's form, if the page has one
let stored; // what the server has for it
let offered; // a draft that was entered for other work, or over another mark
let busy = false;
let retry;

function say(state, words) {
  Object.assign($("#status"), { className: state, textContent: words });
}

function entered() {
  const data = new FormData(form);
  const [score, comment, why] = ["score", "comment", "why"].map((name) => data.get(name));
  return { ticks: data.getAll("ticks"), score, comment, why };
}

function enter(mark) {
  for (const box of all("[name=ticks]")) box.checked = mark.ticks.includes(box.value);
  for (const name of ["score", "comment", "why"]) form.elements[name].value = mark[name];
  changed();
}

const isUnsaved = () => Boolean(form) && JSON.stringify(entered()) !== stored;
const draftKey = () => form.dataset.address.split("?")[0];

// Returns the points for the ticked items, as the server will work them out.
function ticksWorth() {
  const shares = all("[name=ticks]:checked").map((box) => Number(box.dataset.share));
  const share = Math.min(Math.max(shares.reduce((sum, one) => sum + one, 0), 0), 1);
  return shares.length ? String(Math.round(share * form.dataset.points * 100) / 100) : "";
}

function total() {
  const auto = form.dataset.auto && String(Number(form.dataset.auto));
  return form.elements.score.value.trim() || ticksWorth() || auto || "?";
}

function changed() {
  $("#total").value = total();
  if (!isUnsaved()) {
    localStorage.removeItem(draftKey());
    return say("", "Nothing to save.");
  }
  localStorage.setItem(draftKey(), JSON.stringify({ shown: form.dataset.shown, ...entered() }));
  say("unsaved", "Not saved yet. Enter saves it.");
}

function start() {
  form = $("#mark");
  $("[autofocus]")?.focus();
  if (!form) return;
  stored = JSON.stringify(entered());
  $("#total").value = total();
  const draft = JSON.parse(localStorage.getItem(draftKey()));
  if (draft?.shown === form.dataset.shown) enter(draft);
  else if (draft) {
    offered = draft;
    const parts = [draft.ticks.length && `${draft.ticks.length} ticked`, draft.score, draft.comment];
    $("#draft span").textContent = `“${parts.filter(Boolean).join(", ")}”, which is not saved.`;
    $("#draft").hidden = false;
  }
}

async function ask(address, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  try {
    const reply = await fetch(address, { ...options, signal: AbortSignal.timeout(20_000) });
    return { status: reply.status, address: reply.url, text: await reply.text() };
  } catch {
    return { status: 503, text: NO_SERVER };
  }
}

async function load(address, remember = true) {
  const reply = await ask(address);
  if (reply.status !== 200) {
    return say("failed", `${isUnsaved() ? "Not saved." : "All is saved."} ${reply.text}`);
  }
  clearTimeout(retry);
  if (isUnsaved()) say("unsaved", "What you entered is not saved. It is kept with that answer.");
  else if ($("#status.failed")) say("", "Nothing to save.");
  $("main").replaceWith(new DOMParser().parseFromString(reply.text, "text/html").querySelector("main"));
  history[remember ? "pushState" : "replaceState"](null, "", $("#mark")?.dataset.address ?? reply.address);
  start();
}

// Returns whether the server now has what the form shows.
async function save() {
  clearTimeout(retry);
  if (!isUnsaved()) return true;
  const mark = entered();
  const reply = await ask(form.dataset.address, { ...mark, shown: JSON.parse(form.dataset.shown) });
  if (reply.status === 200) {
    form.dataset.shown = reply.text;
    stored = JSON.stringify(mark);
    changed();
    if (isUnsaved()) return false; // more was typed meanwhile
    say("saved", `Saved: ${total()} / ${Number(form.dataset.points)}.`);
    return true;
  }
  if (reply.status === 409) await load(form.dataset.address, false);
  if (reply.status === 503) retry = setTimeout(() => act(save), 2000);
  say("failed", `Not saved. ${reply.text}${reply.status === 503 ? " Trying again." : ""}`);
  return false;
}

// One thing at a time, so that a key never lands on an answer that has not been shown yet.
async function act(action) {
  if (busy) return;
  busy = true;
  try {
    await action();
  } finally {
    busy = false;
  }
}

const saveThen = (action) => act(async () => (await save()) && action());

async function saveItem(row) {
  const reply = await ask(row.action, Object.fromEntries(new FormData(row)));
  if (reply.status !== 200) return say("failed", `The rubric is not saved. ${reply.text}`);
  say("saved", "The rubric is saved.");
  await load(form.dataset.address, false);
}

const BUTTONS = {
  full() {
    const ticks = all("[name=ticks]").filter((box) => box.dataset.share > 0);
    enter({ ...entered(), ticks: ticks.map((box) => box.value), score: "" });
    const most = String(Number(form.dataset.points));
    if (ticksWorth() !== most) enter({ ...entered(), score: most });
  },
  none: () => enter({ ...entered(), ticks: [], score: "0" }),
  names: () => document.body.classList.toggle("named"),
  back: () => saveThen(() => history.back()),
  restore() {
    enter(offered);
    $("#draft").hidden = true;
  },
};

addEventListener("click", (event) => {
  const [button, link] = [event.target.closest("button"), event.target.closest("a")];
  if (button?.parentElement.id === "comments") {
    enter({ ...entered(), comment: button.textContent });
    form.elements.comment.focus();
  } else if (button && BUTTONS[button.id]) {
    BUTTONS[button.id]();
    button.blur();
  } else if (link?.hash) {
    event.preventDefault();
    document.getElementById(decodeURIComponent(link.hash.slice(1)))?.scrollIntoView();
  } else if (link && !link.hasAttribute("download") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    saveThen(() => load(link.href));
  }
});

addEventListener("submit", (event) => {
  if (!form) return;
  event.preventDefault();
  if (event.target === form) saveThen(() => load(form.dataset.next));
  else act(() => saveItem(event.target));
});

addEventListener("input", ({ target }) => {
  if (!form?.contains(target)) return;
  if (target.name === "ticks") form.elements.score.value = "";
  const typed = form.elements.comment.value.toLowerCase();
  for (const one of all("#comments button")) one.hidden = !one.textContent.toLowerCase().includes(typed);
  changed();
});

async function unfolded({ target }) {
  if (target.id === "rubric" && target.open) all("[name=text]").at(-1).focus();
  if (target.id !== "work" || !target.open) return;
  const reply = await ask(target.dataset.address);
  target.lastElementChild[reply.status === 200 ? "innerHTML" : "textContent"] = reply.text;
  target.scrollIntoView({ block: "nearest" });
}
addEventListener("toggle", unfolded, true);

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") return target.blur();
  const inComments = target.name === "comment" || target.parentElement?.id === "comments";
  if (inComments && (key === "ArrowDown" || (key === "ArrowUp" && !target.name))) {
    const stops = [form.elements.comment, ...all("#comments button:not([hidden])")];
    if (target.name && target.selectionStart < target.value.length) return;
    event.preventDefault();
    return stops[stops.indexOf(target) + (key === "ArrowDown" ? 1 : -1)]?.focus();
  }
  const typing = target.matches("textarea, input:not([type=checkbox])");
  if (key === "Enter" ? event.shiftKey || target.matches("a, button, #rubric input") : typing) return;
  // With no items to tick, a digit begins the score.
  if (form && !busy && !$("[name=ticks]") && /^[0-9]$/.test(key)) {
    form.elements.score.value = "";
    return form.elements.score.focus();
  }

  const control = all("[data-key]").find((one) => one.dataset.key === (key === "ArrowRight" ? "Enter" : key));
  if (!control) return;
  event.preventDefault();
  if (busy || event.repeat) return;
  if (control.matches("textarea, input:not([type=checkbox])")) control.focus();
  else control.click();
});

addEventListener("popstate", () => load(location.href, false));
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
start();
if (form) history.replaceState(null, "", form.dataset.address);
