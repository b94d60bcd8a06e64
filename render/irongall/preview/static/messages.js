// Problems, notices, and the poster or film being made.

import { find, findAll } from "./dom.js";
import { ask, fileUrl, latest, on } from "./line.js";

const OFFLINE = "The preview has ended, or the way to it is cut. If you start it again, open its new address.";
const ENDINGS = ["done", "failed", "cancelled"];
const notice = find("#notice");
const exportBox = find("#export");
let fading = null;
let saidAt = 0;

function showProblem() {
  const isOffline = latest.connection?.isOpen === false;
  const text = isOffline ? OFFLINE : latest.problem?.text;
  exportBox.hidden ||= isOffline;
  document.body.classList.toggle("offline", isOffline);
  Object.assign(find("#problem"), { textContent: text ?? "", hidden: !text });
}

/** Notices that come together are shown together, so that the last does not hide the first. */
function say(words, className = "") {
  const isTogether = !className && !notice.className && !notice.hidden && !notice.textContent.endsWith("…") && performance.now() < saidAt + 400;
  const text = [...new Set([...(isTogether ? notice.textContent.split("\n") : []), words])].join("\n");
  saidAt = performance.now();
  Object.assign(notice, { textContent: text, className, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (notice.hidden = true), 2000 + 45 * text.length);
}

on("recipe", () => notice.className === "refusal" && (notice.hidden = true));
on("reply", ({ did, refusal }) => ["undo", "redo"].includes(did) && !refusal && (notice.hidden = true));
on("reply", ({ did }) => ["open", "take"].includes(did) && ENDINGS.includes(latest.export?.state) && (exportBox.hidden = true));
on("problem", showProblem);
on("connection", showProblem);
on("notice", ({ text }) => say(text));
on("reply", ({ refusal }) => refusal && !find("#naming").open && say(refusal, "refusal"));
on("refusal", ({ refusal }) => say(refusal, "refusal"));

// A dialog covers all else, so messages move into it.
const messages = find("#messages");
const follow = new MutationObserver(() => (find("#sheet[open], #making[open]") ?? find("#stage")).append(messages));
for (const dialog of findAll("dialog")) follow.observe(dialog, { attributeFilter: ["open"] });

on("export", ({ product, state, share, command, path, problem, is_folder }) => {
  const hasEnded = ENDINGS.includes(state);
  exportBox.hidden = state === "cancelled";
  exportBox.dataset.state = state;
  find("#export-state").textContent = { done: "Wrote", failed: `The ${product} failed. ${problem}` }[state] ?? `The ${product}: ${state}`;
  Object.assign(exportBox.querySelector("progress"), { hidden: hasEnded, value: share ?? 0 });
  Object.assign(exportBox.querySelector("a"), { hidden: !path, textContent: path ?? "", href: path ? fileUrl(path) : "" });
  if (is_folder) exportBox.querySelector("a").removeAttribute("href");
  exportBox.querySelector("a").download = path?.split(/[\\/]/).at(-1) ?? "";
  exportBox.querySelector("code").textContent = command ?? "";
  find("#export-copy").hidden = !command;
  find("#export-end").textContent = hasEnded ? "Close" : "Cancel";
  find("#export-end").onclick = () => (hasEnded ? (exportBox.hidden = true) : ask("cancel"));
});

find("#export-copy").onclick = () => navigator.clipboard.writeText(latest.export.command).then(() => say("Copied."));
