// Conveniences only: every page and form works without this script.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// The server writes times in UTC; show them in the reader's zone.
function localiseTimes(root) {
  for (const time of all("time[datetime]", root)) {
    const at = new Date(time.dateTime);
    const format = { month: "short", day: "numeric" };
    // Around New Year, yesterday and tomorrow still need their hour.
    const near = Math.abs(at - Date.now()) < 7 * 24 * 3600 * 1000;
    if (!near && at.getFullYear() !== new Date().getFullYear()) format.year = "numeric";
    else Object.assign(format, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
    time.textContent = at.toLocaleString("en", format);
    time.title = at.toLocaleString("en", { dateStyle: "full", timeStyle: "long", hourCycle: "h23" });
  }
  for (const part of all(".timeline [data-at]", root)) localiseChartPart(part, new Date(part.dataset.at));
}

function localiseChartPart(part, at) {
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  if (part.dataset.tip) {
    part.dataset.tip = part.dataset.tip.replace(/.*/, at.toLocaleString("en", { month: "short", day: "numeric", ...clock }));
  } else if (part.matches(".date")) {
    // A date's tick moves to the reader's midnight.
    const x = parseFloat(part.getAttribute("x")) + (100 * at.getTimezoneOffset()) / part.parentNode.dataset.span;
    if (x < 0 || x > 100) part.remove();
    else part.setAttribute("x", `${x}%`);
  } else {
    part.querySelector("text").textContent = at.toLocaleString("en", clock);
  }
}
localiseTimes(document);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") all(".switcher[open]").forEach((menu) => (menu.open = false));
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select")) return;
  const box = document.getElementById("find");
  if (!box) return;
  event.preventDefault();
  box.focus();
  box.select();
});

document.addEventListener("click", (event) => {
  for (const menu of all(".switcher[open]")) menu.open = menu.contains(event.target);
});

on("click", "[data-copy]", async (button) => {
  const source = button.closest("[data-copy-scope]").querySelector("code");
  const label = button.querySelector("span");
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    getSelection().selectAllChildren(source);
    label.textContent = "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), 1500);
});

// A form marked data-live replaces #results as it changes, and keeps the address in step.
let pause, inFlight;
on("input", "input, select", ({ form }) => {
  if (!form?.matches("[data-live]")) return;
  clearTimeout(pause);
  inFlight?.abort();
  pause = setTimeout(() => refresh(form), 120);
});

async function refresh(form) {
  const address = new URL(form.action);
  address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  inFlight = new AbortController();
  try {
    const reply = await fetch(address, { signal: inFlight.signal });
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("results");
    if (!fresh) return location.assign(address);
    localiseTimes(fresh);
    const focused = document.activeElement.id;
    announce(fresh);
    document.getElementById("results").replaceChildren(...fresh.childNodes);
    document.getElementById(focused)?.focus();
    history.replaceState(null, "", address);
  } catch (error) {
    if (error.name !== "AbortError") location.assign(address);
  }
}

// A screen reader speaks only of a status that was on the page before it changed, so the shell has one.
function announce(results) {
  const status = results.querySelector("[role=status]");
  status?.removeAttribute("role");
  const rows = all("tbody tr", results).length;
  const more = results.querySelector("[rel=next]") ? "More than " : "";
  const words = (status ?? results.querySelector(".empty h2"))?.textContent;
  document.getElementById("announcer").textContent = words ?? `${more}${rows} ${rows === 1 ? "result" : "results"}`;
}

// A search that began on another page goes on as its reader types.
const find = document.querySelector("#find[form]");
if (find?.value && !location.hash && new URLSearchParams(location.search).size === 1 && matchMedia("(pointer: fine)").matches) {
  find.focus();
  find.setSelectionRange(find.value.length, find.value.length);
}

// An element marked data-refresh is drawn again from that address while the page is in view.
setInterval(async () => {
  if (document.hidden) return;
  for (const stale of all("[data-refresh]")) {
    const reply = await fetch(stale.dataset.refresh).catch(() => null);
    if (!reply?.ok || stale.contains(document.activeElement)) continue;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(stale.id);
    if (!fresh) continue;
    localiseTimes(fresh);
    stale.replaceChildren(...fresh.childNodes);
  }
}, 10_000);

// Ask only about a form that is complete.
on("click", "form [popovertarget]:not([popovertargetaction])", (button, event) => {
  if (!button.form.reportValidity()) event.preventDefault();
});

// A posted form shows that it is under way, and is not sent twice. A disabled button would not send its value.
// A form that downloads leaves the page where it is, so nothing would end its wait.
on("submit", "form[method=post]:not([data-download])", (form, event) => {
  if (form.querySelector("[aria-busy]")) return event.preventDefault();
  const pressed = event.submitter?.hidden ? form.querySelector(".button:not([name], [type])") : event.submitter;
  pressed?.setAttribute("aria-busy", "true");
});
const rest = () => all("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy"));
addEventListener("pageshow", rest);
// The reader may stop the request and stay on the page.
window.navigation?.addEventListener("navigateerror", rest);
document.addEventListener("input", rest);

// Chart values appear at once, in place of the browser's slow tooltip.
const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
document.body.append(tip);
document.addEventListener("pointerover", (event) => {
  const column = event.target.closest(".chart [data-tip]");
  tip.hidden = !column;
  if (!column) return;
  column.querySelector("title")?.remove();
  tip.textContent = column.dataset.tip;
  const box = column.querySelector(".slot").getBoundingClientRect();
  const half = tip.offsetWidth / 2 + 4;
  tip.style.left = `${Math.min(Math.max(box.left + box.width / 2, half), innerWidth - half)}px`;
  tip.style.top = `${Math.max(box.top - 4, tip.offsetHeight + 4)}px`;
});
document.addEventListener("scroll", () => (tip.hidden = true));

// On a phone, the open tab may lie beyond the edge of its row.
for (const tab of all(".tabs [aria-current]")) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 2;

document.querySelector("[aria-invalid=true]")?.focus();
