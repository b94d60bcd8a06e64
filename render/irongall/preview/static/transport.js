// Play, step and the timeline.

import { find, make, onDrag, percent } from "./dom.js";
import { ask, keepLater, latest, on, tell } from "./line.js";
import { ticks } from "./ticks.js";

const timeline = find("#timeline");
let span = 0; // The time at the timeline's right end.
let scrub = null;

export const shareAt = (time) => time / span;

/** The time under a place on the screen, which may be past either end. */
export function timeAt(clientX) {
  const { left, width } = timeline.getBoundingClientRect();
  return (span * (clientX - left)) / width;
}

function rule() {
  const labelled = new Set(ticks(0, span, timeline.clientWidth / 60));
  const marks = [...new Set([...ticks(0, span, timeline.clientWidth / 12), ...labelled])].map((time) => {
    const mark = make("span");
    mark.style.left = percent(time / span);
    if (labelled.has(time)) mark.dataset.label = time;
    return mark;
  });
  find("#ticks").replaceChildren(...marks);
}

function show() {
  const { status, recipe } = latest;
  if (!status || !recipe) return;
  // Past its end the timeline grows by leaps, so that it does not creep under the pointer.
  const overrun = Math.max(Math.ceil(2 * Math.log2(status.time / status.end / 1.01)), 0);
  const wanted = scrub ? span : status.end * 2 ** (overrun / 2);
  if (wanted !== span) {
    span = wanted;
    rule();
    tell("span", span);
  }
  const time = scrub?.time ?? status.time;
  const [start, end] = recipe.film;
  Object.assign(find("#film-span").style, { left: percent(start / span), width: percent((Math.min(end, span) - start) / span) });
  find("#reached").style.width = percent((status.reached ?? 0) / span);
  find("#poster-mark").style.left = percent(recipe.poster.at / span);
  find("#playhead").style.left = percent(time / span);
  find("#lanes").style.setProperty("--playhead", percent(time / span));
  if (!status.playing) Object.assign(timeline, { ariaValueMax: span, ariaValueNow: time.toFixed(2) });
  find("#time").textContent = `${time.toFixed(span < 2 ? 3 : 2)} s`;
  find("#play").classList.toggle("playing", status.playing);
}

/** The server cannot speak during one long piece of work, such as compiling, so the page keeps watch. */
let lateSince = null;
setInterval(() => {
  const { status, recipe, frame } = latest;
  lateSince = (frame && frame.serial === recipe?.serial) || latest.sheet?.topic ? null : (lateSince ?? performance.now());
  const doing = status?.doing ?? (lateSince && performance.now() > lateSince + 300 ? "working" : "");
  if (find("#doing").textContent !== doing) find("#doing").textContent = doing;
  find("#picture").classList.toggle("behind", Boolean(doing) && doing !== "refining");
}, 100);

on("status", show);
on("recipe", show);
new ResizeObserver(() => span && rule()).observe(timeline);

onDrag(timeline, (phase, { clientX }) => {
  if (phase === "press") {
    scrub = { wasPlaying: ask("look").then(() => latest.reply.playing) };
    ask("play", { playing: false });
  }
  scrub.time = Math.min(Math.max(timeAt(clientX), 0), span);
  ask("seek", { time: scrub.time }, keepLater);
  show();
  if (phase === "release") {
    scrub.wasPlaying.then((playing) => playing && ask("play", { playing }));
    scrub = null;
  }
});

timeline.onkeydown = ({ key }) => {
  const time = { Home: 0, End: span, PageUp: latest.status.time + 1, PageDown: latest.status.time - 1 }[key];
  if (time !== undefined) ask("seek", { time });
};

const addSteps = (earlier, later) => ({ ...later, steps: earlier.steps + later.steps });
export const step = (steps) => ask("step", { steps }, addSteps);

find("#play").onclick = () => ask("play");
find("#restart").onclick = () => ask("restart");
find("#back").onclick = () => step(-1);
find("#forward").onclick = () => step(1);
