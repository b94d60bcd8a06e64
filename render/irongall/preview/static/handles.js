// The outlines on the picture: of maps and type, which are dragged, scaled and typed in; and of figures.

import { DRAG_SLACK, find, make, onDrag, replaceKeepingFocus } from "./dom.js";
import { ask, latest, on } from "./line.js";
import { entry } from "./typing.js";

const picture = find("#picture");
const overlay = find("#handles");
const outline = find("#picked-figure");
let layout = null;
let held = null; // What is being dragged or typed in, which pictures must not move.

function put(element, [left, top, width, height]) {
  const [across, down] = [picture.clientWidth, picture.clientHeight];
  Object.assign(element.style, { left: `${picture.offsetLeft + left * across}px`, top: `${picture.offsetTop + top * down}px`, width: `${width * across}px`, height: `${height * down}px` });
}

function typeIn(element, { id, key }) {
  const { text } = latest.frame.handles.find((each) => each.id === id);
  if (text === null || element.querySelector("textarea")) return;
  const box = entry((typed) => ask("set", { key: [...key, "text"], value: typed }), { ariaLabel: `The text of ${id}` }, "textarea");
  box.show(text);
  box.onpointerdown = (event) => event.stopPropagation();
  box.addEventListener("blur", () => setTimeout(() => (box.remove(), element.focus())));
  element.append(box);
  box.focus();
  box.select();
}

function handle(described) {
  const { id, key } = described;
  const corner = make("span", { className: "corner" });
  const element = make("div", { className: "handle", id: `handle-${id}`, tabIndex: 0, role: "button", ariaLabel: `Arrange ${id}` }, make("i", {}, key.at(-1)), corner);
  element.dataset.help = "Drag to move it, and drag its corner to scale it; or use the arrows, + and −. Double-click or press Enter to type. Shift+Enter begins a line.";
  const place = (change) => ask("place", { key, ...change }).then((refusal) => refusal && show());
  onDrag(element, (phase, { target, clientX, clientY }) => {
    if (phase === "press") held = { clientX, clientY, box: element.getBoundingClientRect(), scales: target === corner };
    const { box, scales } = held;
    const [dx, dy] = [clientX - held.clientX, clientY - held.clientY];
    const factor = Math.max(Math.hypot(box.width + 2 * dx, box.height + 2 * dy) / Math.hypot(box.width, box.height), 0.05);
    element.style.transform = scales ? `scale(${factor})` : `translate(${dx}px, ${dy}px)`;
    if (phase !== "release") return;
    held = null;
    if (Math.hypot(dx, dy) <= DRAG_SLACK) element.style.transform = "";
    else place(scales ? { factor } : { by: [dx / picture.clientWidth, dy / picture.clientHeight] });
  });
  element.ondblclick = () => typeIn(element, described);
  element.onkeydown = (event) => {
    if (event.target !== element) return;
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 1.05, "=": 1.05, "-": 1 / 1.05 }[event.key];
    if (way) place({ by: way.map((each) => each * (event.shiftKey ? 0.05 : 0.005)) });
    if (factor && !event.ctrlKey && !event.metaKey) place({ factor });
    if (event.key === "Enter") (event.preventDefault(), typeIn(element, described));
  };
  return element;
}

function show() {
  const { handles = [], figures, serial } = latest.frame ?? {};
  const [kind, index] = latest.recipe?.focus ?? [];
  outline.hidden = kind !== "figures" || !figures?.[index];
  if (!outline.hidden) put(outline, figures[index]);
  if (held) return;
  const wanted = handles.map(({ id }) => id).join();
  if (wanted !== layout) replaceKeepingFocus(overlay, handles.map(handle));
  layout = wanted;
  handles.forEach(({ box }, i) => {
    put(overlay.children[i], box);
    overlay.children[i].style.zIndex = Math.round(1000 / (1 + box[2] * box[3])); // The smaller on top.
    if (serial >= (latest.reply?.serial ?? 0)) overlay.children[i].style.transform = "";
  });
}

/** The key of the topmost figure under a place, or none. */
export function figureAt([x, y]) {
  const index = latest.frame?.figures?.findLastIndex(([left, top, width, height]) => x >= left && x <= left + width && y >= top && y <= top + height);
  return index >= 0 ? ["figures", index] : [];
}

on("frame", () => requestAnimationFrame(show));
on("recipe", () => (outline.hidden = true));
new ResizeObserver(show).observe(find("#stage"));
