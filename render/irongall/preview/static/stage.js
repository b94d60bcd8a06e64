// The picture, and what a pointer does on it.

import { find, findAll, newStroke, onDrag } from "./dom.js";
import { figureAt } from "./handles.js";
import { ask, keepLater, latest, on } from "./line.js";

const CLICK_SLACK = 4; // Pixels that a click may wander.
const stage = find("#stage");
const picture = find("#picture");
const loupe = find("#loupe");
const lookedAt = find("#looked-at");
let tool = sessionStorage.tool ?? "pan";
let drag = null;
let wheel = { stroke: null, time: -Infinity };
let resizing = null;

function draw(canvas, image) {
  const { width, height } = image;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("bitmaprenderer").transferFromImageBitmap(image);
}

function fit() {
  const scale = Math.min(stage.clientWidth / picture.width, stage.clientHeight / picture.height);
  picture.style.width = `${Math.round(picture.width * scale)}px`;
  picture.style.height = `${Math.round(picture.height * scale)}px`;
}

/** A paused picture is painted for the pixels that it covers. */
function askForSharpness() {
  const side = Math.round(Math.max(picture.clientWidth, picture.clientHeight) * devicePixelRatio);
  ask("look", { still_side: Math.min(Math.max(side, 64), 2048) }, keepLater);
}

on("frame", (frame, image) => {
  const isReshaped = Math.abs(picture.width / picture.height - image.width / image.height) > 0.02;
  draw(picture, image);
  Object.assign(picture.dataset, { time: frame.time, serial: frame.serial, exact: frame.exact });
  if (isReshaped) {
    fit();
    askForSharpness();
  }
});

new ResizeObserver(() => {
  fit();
  clearTimeout(resizing);
  resizing = setTimeout(askForSharpness, 150);
}).observe(stage);

on("loupe", ({ size }, image) => {
  const canvas = loupe.querySelector("canvas");
  draw(canvas, image);
  canvas.style.width = `${canvas.width / devicePixelRatio}px`;
  loupe.querySelector("figcaption").textContent = `${size.join(" × ")} px at ${latest.recipe?.poster.dpi} dpi`;
});

on("inks", ({ names, picked }) => {
  find("#inks").replaceChildren(new Option("all inks", ""), ...names.map((name) => new Option(`${name} alone`, name)));
  find("#inks").value = picked ?? "";
});
find("#inks").onchange = ({ target }) => ask("loupe_ink", { name: target.value || null });
on("connection", ({ isOpen }) => void (isOpen && tool === "arrange" && ask("show_handles", { is_on: true })));

export function pickTool(name) {
  if (name === "hand" && !latest.recipe?.handling.drag) return;
  if (name === "loupe") lookAt([0.5, 0.5]);
  else if (tool === "loupe") ask("loupe", { at: null });
  if ((name === "arrange") !== (tool === "arrange")) ask("show_handles", { is_on: name === "arrange" });
  if (name === "arrange") ask("play", { playing: false });
  tool = name;
  showTool();
}

function showTool() {
  if (!latest.recipe) return;
  const { click, drag: dragging, tool: handName } = latest.recipe.handling;
  if (tool === "hand" && !dragging) tool = "pan";
  sessionStorage.tool = tool;
  for (const button of findAll("[data-tool]")) button.ariaPressed = button.dataset.tool === tool;
  Object.assign(find("[data-tool=hand]"), { hidden: !dragging, textContent: handName });
  picture.classList.toggle("pointing", !["pan", "arrange"].includes(tool) || Boolean(click));
  if (tool !== "loupe") loupe.hidden = lookedAt.hidden = true;
  const moving = `Drag to ${latest.recipe.orbits ? "orbit" : "pan"}, wheel to zoom`;
  const picking = latest.recipe.parts[0]?.key[0] === "figures" && "Click a figure to tune it";
  find("#inks").hidden = tool !== "loupe";
  find("#handles").hidden = tool !== "arrange";
  const hints = { pan: [picking, click, moving], hand: [dragging, click], arrange: ["Drag a map or type. Double-click to type"], loupe: ["Point at the sheet"] };
  find("#hint").textContent = `${hints[tool].filter(Boolean).join(". ")}.`;
}

on("recipe", ({ can_keep, transparent }) => {
  picture.classList.toggle("clear", transparent);
  showTool();
  find("#keep-gesture").hidden = !can_keep;
});

let hadLoupe = tool === "loupe";
on("status", (status) => {
  for (const button of findAll("[data-page]")) button.ariaPressed = button.dataset.page === status.page;
  find("#side").value = status.side;
  if (hadLoupe && !status.loupe && tool === "loupe") pickTool("pan");
  hadLoupe = status.loupe;
});

function placeOf({ clientX, clientY }) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

const joinMoves = (earlier, later) => ({
  ...later,
  start: earlier.start,
  factor: Math.min(Math.max((earlier.factor ?? 1) * (later.factor ?? 1), 1e-3), 1e3),
});

const joinSamples = (earlier, later) => ({ ...later, samples: [...earlier.samples, ...later.samples] });

function pan(phase, at) {
  if (phase === "move" && drag.hasLeft) {
    ask("move", { start: drag.at, end: at, stroke: drag.stroke }, joinMoves);
    drag.at = at;
  }
}

/** Every move is sent with its own time, so that a slow picture cannot change the gesture. */
function carry(phase, at, { timeStamp }) {
  const { stroke } = drag;
  if (drag.began === null) {
    drag.began = timeStamp;
    ask("grab", { at: drag.at, stroke });
  }
  const samples = [[(timeStamp - drag.began) / 1000, ...(drag.hasLeft ? at : drag.at)]];
  if (phase !== "press") ask("drag", { stroke, samples, is_over: phase === "release" }, joinSamples);
}

onDrag(picture, (phase, event) => {
  const at = placeOf(event);
  if (phase === "press") {
    const isHand = tool === "hand" && !event.shiftKey && event.button === 0;
    drag = { from: event, at, stroke: newStroke(), isHand, hasLeft: false, began: null };
  }
  const { from, isHand } = drag;
  const takesClicks = latest.recipe?.handling.click && tool !== "loupe" && from.button === 0;
  drag.hasLeft ||= Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > CLICK_SLACK;
  if (phase === "press" && latest.frame?.figures && tool !== "loupe") ask("focus", { key: figureAt(at) });
  if (takesClicks && !drag.hasLeft) {
    if (event.type === "pointerup") ask("click", { at });
  } else (isHand ? carry : pan)(phase, at, event);
});

picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  const stroke = event.timeStamp - wheel.time < 600 ? wheel.stroke : newStroke();
  const pixels = Math.min(Math.max(event.deltaY * (event.deltaMode ? 30 : 1), -500), 500);
  wheel = { stroke, time: event.timeStamp };
  ask("move", { start: placeOf(event), end: placeOf(event), factor: Math.exp(-pixels / 600), stroke }, joinMoves);
}, { passive: false });

let looking = [0.5, 0.5];

function lookAt(at) {
  looking = at.map((share) => Math.min(Math.max(share, 0), 1));
  ask("loupe", { at: looking }, keepLater);
  loupe.hidden = lookedAt.hidden = false;
  placeLoupe();
}

function placeLoupe() {
  const [x, y] = [picture.offsetLeft + looking[0] * picture.clientWidth, picture.offsetTop + looking[1] * picture.clientHeight];
  const side = `${((latest.loupe?.crop[2] ?? 0) * picture.clientWidth) / latest.recipe.poster.size[0]}px`;
  Object.assign(lookedAt.style, { left: `${x}px`, top: `${y}px`, width: side, height: side });
  const fitsRight = x + 24 + loupe.offsetWidth < stage.clientWidth;
  loupe.style.left = `${fitsRight ? x + 24 : x - 24 - loupe.offsetWidth}px`;
  loupe.style.top = `${Math.max(Math.min(y - loupe.offsetHeight / 2, stage.clientHeight - loupe.offsetHeight), 0)}px`;
}

/** Moves the loupe by the keyboard. Returns whether it is in use. */
export function nudgeLoupe(right, down) {
  if (tool === "loupe") lookAt([looking[0] + right / 40, looking[1] + down / 40]);
  return tool === "loupe";
}

on("loupe", placeLoupe);
picture.addEventListener("pointermove", (event) => tool === "loupe" && lookAt(placeOf(event)));

for (const button of findAll("[data-tool]")) button.onclick = () => pickTool(button.dataset.tool);
for (const button of findAll("[data-page]")) button.onclick = () => ask("look", { page: button.dataset.page });
find("#side").onchange = ({ target }) => ask("look", { playing_side: Number(target.value) });
find("#keep-gesture").onclick = () => ask("keep_gesture");
