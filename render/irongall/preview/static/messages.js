// Problems, notices, and the poster or film being made.

import { find } from "./dom.js";
import { ask, fileUrl, latest, on } from "./line.js";

const OFFLINE = "The preview has ended, or the way to it is cut. If you start it again, open its new address.";
const ENDINGS = ["done", "failed", "cancelled"];
const notice = find("#notice");
const order = find("#order");
let fading = null;

function showProblem() {
  const isOffline = latest.connection?.isOpen === false;
  const text = isOffline ? OFFLINE : latest.problem?.text;
  order.hidden ||= isOffline;
  document.body.classList.toggle("offline", isOffline);
  Object.assign(find("#problem"), { textContent: text ?? "", hidden: !text });
}

function say(text, className = "") {
  Object.assign(notice, { textContent: text, className, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (notice.hidden = true), 2000 + 45 * text.length);
}

on("recipe", () => notice.className === "refusal" && (notice.hidden = true));
on("problem", showProblem);
on("connection", showProblem);
on("notice", ({ text }) => say(text));
on("reply", ({ refusal }) => refusal && !find("#naming").open && say(refusal, "refusal"));

on("order", ({ product, state, share, command, path, problem }) => {
  const hasEnded = ENDINGS.includes(state);
  order.hidden = state === "cancelled";
  order.dataset.state = state;
  find("#order-state").textContent = { done: "Wrote", failed: `The ${product} failed. ${problem}` }[state] ?? `The ${product}: ${state}`;
  Object.assign(order.querySelector("progress"), { hidden: hasEnded, value: share ?? 0 });
  Object.assign(order.querySelector("a"), { hidden: !path, textContent: path ?? "", href: path ? fileUrl(path) : "" });
  order.querySelector("a").download = path?.split(/[\\/]/).at(-1) ?? "";
  order.querySelector("code").textContent = command ?? "";
  find("#order-copy").hidden = !command;
  find("#order-end").textContent = hasEnded ? "Close" : "Cancel";
  find("#order-end").onclick = () => (hasEnded ? (order.hidden = true) : ask("cancel"));
});

find("#order-copy").onclick = () => navigator.clipboard.writeText(latest.order.command).then(() => say("Copied."));
for (const product of ["poster", "film"]) find(`#make-${product}`).onclick = () => ask("make", { product });
