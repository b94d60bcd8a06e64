// A lane under the timeline for each keyed value, in which its keyframes are dragged and deleted.

import { DRAG_SLACK, find, make, newStroke, onDrag, percent, replaceKeepingFocus } from "./dom.js";
import { ask, keepLater, latest, on } from "./line.js";
import { shareAt, timeAt } from "./transport.js";

const list = find("#key-lanes");
let layout = null;

function keyframe({ id, key }, index) {
  const button = make("button", { className: "keyframe", id: `${id}-key-${index}` });
  const time = () => latest.recipe.lanes.find((lane) => lane.id === id).times[index];
  const goTo = () => ask("play", { playing: false }).then(() => ask("seek", { time: time() }));
  const remove = () => ask("delete_key", { key, index });
  let drag;
  button.dataset.help = "Drag to move it, or use Left and Right. Click to go to it. Delete or a right click takes it out.";
  onDrag(button, (phase, { clientX }) => {
    if (phase === "press") drag = { from: clientX, stroke: newStroke(), hasMoved: false };
    drag.hasMoved ||= Math.abs(clientX - drag.from) > DRAG_SLACK;
    if (drag.hasMoved) ask("move_key", { key, index, time: timeAt(clientX), stroke: drag.stroke }, keepLater);
    else if (phase === "release") goTo();
  });
  button.oncontextmenu = (event) => (event.preventDefault(), remove());
  button.onkeydown = (event) => {
    const by = { ArrowLeft: -0.1, ArrowRight: 0.1 }[event.key] * (event.shiftKey ? 10 : 1);
    if (by) ask("move_key", { key, index, time: time() + by });
    if (event.key === "Delete" || event.key === "Backspace") remove();
    if (event.key === "Enter") goTo();
  };
  return button;
}

function lane(described) {
  const { id, key, times, eases } = described;
  const ease = make("select", { ariaLabel: `Easing of ${id}` }, ...eases.map((each) => new Option(each)));
  ease.onchange = () => ask("set", { key: [...key, "ease"], value: ease.value });
  const track = make("div", { className: "track" }, ...times.map((_, index) => keyframe(described, index)));
  const name = make("span", { title: id }, key.slice(-2).join(" ").replace(/^sim /, "").replaceAll("_", " "));
  return make("div", { className: "lane", role: "group", ariaLabel: `Keyframes of ${id}` }, name, track, ease);
}

function show() {
  const lanes = latest.recipe?.lanes ?? [];
  const wanted = JSON.stringify(lanes.map(({ id, times }) => [id, times.length]));
  if (wanted !== layout) replaceKeepingFocus(list, lanes.map(lane));
  layout = wanted;
  lanes.forEach(({ id, times, ease }, i) => {
    const [, track, menu] = list.children[i].children;
    menu.value = ease;
    times.forEach((time, index) => {
      track.children[index].style.left = percent(shareAt(time));
      track.children[index].ariaLabel = `Keyframe of ${id} at ${time.toFixed(2)} s`;
    });
  });
}

on("recipe", show);
on("span", show);
