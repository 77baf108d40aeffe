// Every page comes whole from the server. This fetches it and puts it in place, and reads the keys.
const PATIENCE = 90_000; // milliseconds; the server waits a minute for a busy gradebook
let isBusy = false;

const undoKey = () => `leaklab undo ${location.pathname}`;
const undoStack = () => stored("sessionStorage", undoKey()) ?? [];

function refuse(text) {
  $("#refusal").textContent = text;
  $("#said").textContent = "";
}

// Returns the new page, or says why there is none and leaves the old one as it is.
async function fetchPage(url, body) {
  const lead = body ? "Not saved" : "Not opened", kept = body ? " What you entered is still here." : "";
  isBusy = true;
  document.body.classList.add("busy");
  try {
    const headers = { "X-Marking": "1", "X-XSRFToken": xsrf() };
    const signal = AbortSignal.timeout(PATIENCE), method = body ? "POST" : "GET";
    const reply = await fetch(url, { method, body, headers, signal, cache: "no-store", redirect: "manual" });
    const page = $("#page[data-url]", new DOMParser().parseFromString(await reply.text(), "text/html"));
    if (page && body && !reply.ok && $("#error", page)) refuse(`${lead}. ${$("#error", page).textContent}${kept}`);
    else if (page) return { page, isDone: reply.ok };
    else if (reply.status === 403 || reply.type === "opaqueredirect")
      refuse(`${lead}: you are logged out.${kept} Log in again in another tab, then try again.`);
    else refuse(`${lead}: the server failed, with ${reply.status}.${kept}`);
  } catch {
    refuse(`${lead}: the server did not answer.${kept} Try again when it is back.`);
  } finally {
    isBusy = false;
    document.body.classList.remove("busy");
  }
}

// Logging in again gives the browser a new token.
const xsrf = () => document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? $("#page").dataset.xsrf;

function show(page, draft) {
  const guide = $("#guide");
  const scrolled = guide && $("#guide", page)?.dataset.task === guide.dataset.task ? $$("#guide > div") : [];
  const tops = scrolled.map(part => part.scrollTop);
  $("#page").replaceWith(page);
  tops.forEach((top, index) => ($$("#guide > div")[index].scrollTop = top));
  setUp(draft);
}

function setUp(draft) {
  const { url, said, undo } = $("#page").dataset;
  history[history.state?.url && history.state.url !== url ? "pushState" : "replaceState"]({ url }, "", url);
  if (undo) stored("sessionStorage", undoKey(), [...undoStack().slice(-99), JSON.parse(undo)]);
  $("#undo").hidden = !undoStack().length;
  $("#said").textContent = said;
  if ($("#mark")) setUpCard($("#mark"), draft);
  ($("[data-focus]") ?? $("#work"))?.focus();
}

async function go(url) {
  const left = $("#mark") && isEdited($("#mark")) ? $("#mark").dataset.card : "";
  const got = await fetchPage(url);
  if (got) show(got.page);
  if (got && left && left !== $("#mark")?.dataset.card)
    $("#said").textContent = "That was not saved. What you entered there is kept as a draft.";
}

async function send(form) {
  if (isBusy) return;
  const isCard = form.id === "mark", index = $$("#page form").indexOf(form);
  const [key, draft] = isCard ? [draftKey(form), draftOf(form)] : [];
  const got = await fetchPage($("#page").dataset.url, new URLSearchParams(new FormData(form)));
  if (!got) return;
  if (got.isDone && isCard) stored("localStorage", key, null);
  show(got.page, got.isDone ? undefined : draft);
  const again = $$("#page form")[index];
  if (!got.isDone && !isCard && again?.elements.action?.value === form.elements.action.value) {
    fill(again, valuesOf(form));
    fieldsOf(again)[0]?.focus();
  }
}

async function undo() {
  const stack = undoStack(), last = stack.pop();
  const got = await fetchPage(last.url, new URLSearchParams(last.fields));
  if (!got) return;
  const refusal = $("#refusal", got.page);
  if (got.isDone || "conflict" in refusal.dataset) stored("sessionStorage", undoKey(), stack);
  delete refusal.dataset.conflict;
  show(got.page);
}

function dropDraft() {
  stored("localStorage", draftKey($("#mark")), null);
  $("#mark").reset();
  go($("#page").dataset.url);
}

document.addEventListener("submit", event => {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  if (form.method === "get") go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
  else if (!(form.id === "mark" && $("#save").hidden)) send(form);
});

document.addEventListener("click", event => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // Ours are paths. Any other link is a student's, and gets a tab of its own.
  if (!link.getAttribute("href").startsWith("/")) window.open(link.href, "_blank", "noreferrer");
  else if (!isBusy) go(link.href);
});

document.addEventListener("keydown", event => {
  const { target } = event, form = $("#mark");
  // The row of digits counts as digits on every layout.
  const key = (!event.shiftKey && event.code.match(/^Digit(\d)$/)?.[1]) || event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("#keys").open) return;
  // A key must never land on an answer that the marker has not seen.
  if (isBusy || (event.repeat && key === "enter")) return event.preventDefault();
  const isTyping = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (key === "escape") {
    if (isTyping) ($("#work") ?? target)[$("#work") ? "focus" : "blur"]();
    else if (form && $("#save").hidden) dropDraft();
  } else if (key === "enter") {
    if (!form || event.shiftKey || target.closest("a, button, [role=search]")) return;
    event.preventDefault();
    form.requestSubmit();
  } else if (!isTyping && form && (key === "arrowup" || key === "arrowdown")) {
    event.preventDefault();
    for (const pane of $$(event.shiftKey ? "#guide > div" : "#work")) pane.scrollBy(0, key === "arrowup" ? -80 : 80);
  } else if (!isTyping && (!event.repeat || key.startsWith("arrow"))) {
    const control = $$("[data-key]").find(each => !each.hidden && each.dataset.key.split(" ").includes(key));
    if (!control) return;
    event.preventDefault();
    if (control.matches("a, button") || isTick(control)) control.click();
    else if (control.id === "comment") {
      control.focus();
      control.setSelectionRange(control.value.length, control.value.length);
    } else {
      control.focus();
      control.select();
    }
  }
});

$("#undo").addEventListener("click", () => isBusy || undo());
$("#show-keys").addEventListener("click", () => $("#keys").showModal());
addEventListener("popstate", async () => {
  const got = await fetchPage(location.href);
  history.replaceState({}, "");
  if (got) show(got.page);
});
addEventListener("pageshow", event => event.persisted && location.reload());
history.replaceState({}, "");
setUp();
