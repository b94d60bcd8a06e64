// Starts the page, and gives it its keys.

import "./charts.js";
import "./controls.js";
import "./messages.js";
import "./seeds.js";
import { find } from "./dom.js";
import { save } from "./header.js";
import { ask, connect, latest } from "./line.js";
import { pickTool } from "./stage.js";
import { step } from "./transport.js";

const KEYS = {
  " ": () => ask("play"),
  r: () => ask("restart"),
  arrowleft: ({ shiftKey }) => step(shiftKey ? -10 : -1),
  arrowright: ({ shiftKey }) => step(shiftKey ? 10 : 1),
  "[": () => ask("seed", { pick: "previous" }),
  "]": () => ask("seed", { pick: "next" }),
  n: () => ask("seed", { pick: "random" }),
  f: () => ask("favor"),
  c: () => ask("show_charts"),
  k: () => latest.recipe.can_keep && ask("keep_gesture"),
  p: () => pickTool("pan"),
  h: () => pickTool("hand"),
  l: () => pickTool("loupe"),
  escape: () => pickTool("pan"),
};
const CONTROL_KEYS = {
  z: ({ shiftKey }) => ask(shiftKey ? "redo" : "undo"),
  y: () => ask("redo"),
  s: () => (document.activeElement.blur(), save()),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const hasControl = event.ctrlKey || event.metaKey;
  const isTyping = event.target.matches("input[type=text], textarea") && !(hasControl && key === "s");
  const isNudge = key.startsWith("arrow") && event.target.matches("input, select");
  const action = (hasControl ? CONTROL_KEYS : KEYS)[key];
  if (!action || isTyping || isNudge || event.altKey || find("#naming").open || !latest.recipe) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow") || hasControl) action(event);
});
// Or a button that has the focus would take Space as a click too.
document.addEventListener("keyup", (event) => {
  if (event.key === " " && !event.target.matches("input[type=text], textarea, dialog *")) event.preventDefault();
});

connect();
