// The figures or the shots of a recipe: the list that picks one to tune, and the lane of shots.

import { DRAG_SLACK, find, make, onDrag, percent, replaceKeepingFocus } from "./dom.js";
import { ask, latest, on } from "./line.js";
import { shareAt, timeAt } from "./transport.js";

const track = find("#shots .track");

const isPicked = (key) => key.join() === latest.recipe.focus.join();

function pick({ key, times: [start, end] }) {
  const { time } = latest.status;
  if (key[0] === "shots" && !(start <= time && time < end)) ask("seek", { time: start });
  return ask("focus", { key });
}

/** Calls back once, with the seconds that an element was dragged by. It follows the pointer meanwhile. */
function onSlide(element, done) {
  let from;
  onDrag(element, (phase, event) => {
    event.stopPropagation();
    if (phase === "press") from = event.clientX;
    element.style.translate = phase === "release" ? "" : `${event.clientX - from}px`;
    if (phase === "release") done(Math.abs(event.clientX - from) > DRAG_SLACK ? timeAt(event.clientX) - timeAt(from) : 0);
  });
}

function onArrows(element, act) {
  element.onkeydown = ({ key, shiftKey }) => /^Arrow(Left|Right)$/.test(key) && act(key === "ArrowLeft" ? -1 : 1, shiftKey);
}

function shot(part, index, parts) {
  const [start, end] = part.times;
  const body = make("button", { className: "body", id: `shot-${index}`, ariaLabel: `Shot ${index + 1}, ${part.name}`, ariaPressed: isPicked(part.key) }, part.name);
  body.dataset.help = "Click to tune this shot. Drag it, or use Left and Right, to change the order. Drag an end to trim it.";
  const moveTo = (to) => (to === index ? pick(part) : parts[to] && ask("reorder", { name: "shots", index, to }).then(() => find(`#shot-${to}`)?.focus()));
  onSlide(body, (by) => moveTo(Math.max(parts.findLastIndex(({ times }) => times[0] <= (start + end) / 2 + by), 0)));
  onArrows(body, (way) => moveTo(index + way));
  body.onclick = ({ detail }) => detail || pick(part);
  const ends = ["start", "end"].map((which) => {
    const grip = make("button", { className: `grip ${which}`, id: `shot-${index}-${which}`, ariaLabel: `The ${which} of shot ${index + 1}` });
    const trim = (by) => by && ask("trim", { index, end: which, by });
    onSlide(grip, trim);
    onArrows(grip, (way, isFar) => trim(way * (isFar ? 1 : 0.1)));
    return grip;
  });
  const element = make("div", { className: "shot" }, ends[0], body, ends[1]);
  Object.assign(element.style, { left: percent(shareAt(start)), width: percent(shareAt(end) - shareAt(start)) });
  return element;
}

function show() {
  if (!latest.recipe) return;
  const { parts } = latest.recipe;
  const kind = parts[0]?.key[0];
  const tab = (label, key, onclick) => make("button", { id: `tab-${key.join("-")}`, ariaPressed: isPicked(key), onclick }, label);
  const whole = tab(kind === "shots" ? "The film" : "The page", [], () => ask("focus", { key: [] }));
  replaceKeepingFocus(find("#part-tabs"), kind ? [whole, ...parts.map((part, i) => tab(`${i + 1} ${part.name}`, part.key, () => pick(part)))] : []);
  for (const each of ["figures", "shots"]) find(`[data-browse=${each}]`).hidden = Boolean(kind) && kind !== each;
  find("#shots").hidden = kind !== "shots";
  replaceKeepingFocus(track, kind === "shots" ? parts.map(shot) : []);
}

on("recipe", show);
on("span", show);
