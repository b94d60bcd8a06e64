// The page's shortcuts. A key goes to the focused control instead if that has a use for it.

import { find } from "./dom.js";
import { save } from "./header.js";
import { ask, latest } from "./line.js";
import { nudgeLoupe, pickTool } from "./stage.js";
import { step } from "./transport.js";
import { finishTyping } from "./typing.js";

const KEYS = {
  " ": () => ask("play"),
  r: () => ask("restart"),
  arrowleft: ({ shiftKey }) => nudgeLoupe(-1, 0) || step(shiftKey ? -10 : -1),
  arrowright: ({ shiftKey }) => nudgeLoupe(1, 0) || step(shiftKey ? 10 : 1),
  arrowup: () => nudgeLoupe(0, -1),
  arrowdown: () => nudgeLoupe(0, 1),
  "[": () => ask("seed", { pick: "previous" }),
  "]": () => ask("seed", { pick: "next" }),
  n: () => ask("seed", { pick: "random" }),
  f: () => ask("favor"),
  c: () => ask("show_charts"),
  k: () => latest.recipe.can_keep && ask("keep_gesture"),
  p: () => pickTool("pan"),
  h: () => pickTool("hand"),
  a: () => pickTool("arrange"),
  g: () => ask("browse", { topic: "seeds" }),
  v: () => ask("browse", { topic: "variations" }),
  "/": () => find("#search").select(),
  l: () => pickTool("loupe"),
  escape: () => pickTool("pan"),
};
const CONTROL_KEYS = {
  z: ({ target, shiftKey }) => (target.isTyping ? target.restore() : ask(shiftKey ? "redo" : "undo")),
  y: ({ target }) => target.isTyping || ask("redo"),
  s: async () => (await finishTyping()) || save(),
};
const PRESSED = "button, summary, a, input:is([type=checkbox], [type=color])";

function isTakenBy(target, key) {
  if (target.matches("input[type=text], textarea")) return true;
  if (target.matches("select")) return !["arrowleft", "arrowright"].includes(key);
  if (target.matches("input[type=range], .keyframe, .shot button, .handle")) return key.startsWith("arrow");
  return key === " " && target.matches(PRESSED);
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const hasControl = event.ctrlKey || event.metaKey;
  const action = hasControl ? CONTROL_KEYS[key] : !isTakenBy(event.target, key) && KEYS[key];
  if (!action || event.altKey || find("dialog[open]") || !latest.recipe) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow") || hasControl) action(event);
});

// What was worked with the pointer gives up the focus, so that the next key is a shortcut.
let pointedAt = null;
document.addEventListener("pointerdown", ({ target }) => (pointedAt = target.closest("select")));
document.addEventListener("focusout", ({ target }) => target === pointedAt && (pointedAt = null));
document.addEventListener("change", ({ target }) => target === pointedAt && target.blur(), true);
document.addEventListener("click", ({ target, detail }) => detail && target.closest(`:is(${PRESSED}):not(.keyframe, dialog *)`)?.blur(), true);
