// The inputs for each type of value. Each returns its elements, and a function that shows a value.

import { make, newStroke, onDrag, percent } from "./dom.js";
import { ask, keepLater } from "./line.js";
import { entry } from "./typing.js";

const NOTCHES = 1000;

const brief = (number) => (Number.isInteger(number) ? number : Number(number.toPrecision(6)));

/** Whether something other than the hand moves it. */
const isDriven = ({ varies, form }) => Boolean(varies) && form !== "keys";

/** An input that sends as it moves. One drag is one step to undo. */
function live(input, key, read) {
  let stroke = null;
  input.oninput = () => ask("set", { key, value: read(), stroke: (stroke ??= newStroke()) }, keepLater);
  input.onchange = () => (stroke = null);
  input.onblur = input.onchange;
  input.isHeld = () => stroke !== null;
  return input;
}

function valueAt(share, { low, high, scale, zero }, isWhole) {
  if (zero && share === 0) return 0;
  const value = scale === "log" ? low * (high / low) ** share : low + (high - low) * share;
  const grain = scale === "log" ? value / 100 : (high - low) / 100;
  const step = Math.max(10 ** Math.floor(Math.log10(grain)), isWhole ? 1 : 0);
  return Math.min(Math.max(brief(Math.round(value / step) * step), low), high);
}

function shareOf(value, { low, high, scale }) {
  if (scale !== "log") return (value - low) / (high - low);
  return value > 0 ? Math.log(value / low) / Math.log(high / low) : 0;
}

const typed = (key, properties) => entry((text) => ask("type", { key, text }), properties);

function number({ key, whole }) {
  let range;
  const figure = typed(key, { className: "figure", placeholder: "not set" });
  const slider = make("input", { type: "range", min: 0, max: NOTCHES, step: 1 });
  const paint = () => slider.style.setProperty("--share", percent(slider.value / NOTCHES));
  live(slider, key, () => (paint(), valueAt(slider.value / NOTCHES, range, whole)));
  slider.onkeydown = (event) => {
    // One notch may be too little to change a rounded value.
    const nudge = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!nudge) return;
    event.preventDefault();
    const at = (notch) => valueAt(notch / NOTCHES, range, whole);
    const from = Number(slider.value);
    let notch = Math.min(Math.max(from + 10 * nudge, 0), NOTCHES);
    while (notch > 0 && notch < NOTCHES && at(notch) === at(from)) notch += nudge;
    slider.value = notch;
    slider.oninput();
    slider.onchange();
  };
  const show = (value, control) => {
    figure.show(value === null ? "" : brief(value));
    slider.disabled = isDriven(control);
    if (slider.isHeld()) return;
    range = control.slider;
    slider.value = NOTCHES * shareOf(value ?? range.low, range);
    paint();
  };
  return [[slider, figure], show];
}

function point({ key }) {
  const commit = () => {
    const texts = axes.map((axis) => axis.value.trim());
    const pair = texts.join("") && `[${texts.map((each) => each || 0).join(", ")}]`;
    return ask("type", { key, text: texts.find((each) => /^[{[]/.test(each)) ?? pair });
  };
  const axes = ["x", "y"].map((placeholder) => entry(commit, { placeholder }));
  const show = (value, { varies }) =>
    axes.forEach((axis, i) => axis.show(value && (varies ? brief(value[i]) : value[i])));
  return [axes, show];
}

function color({ key, roles }) {
  const well = make("input", { type: "color" });
  const name = typed(key);
  const list = make("datalist", { id: `roles-${key.join(".")}` }, ...roles.map((role) => new Option(role)));
  name.setAttribute("list", list.id);
  live(well, key, () => well.value);
  const show = (value, control) => {
    name.show(value);
    well.disabled = isDriven(control);
    if (!well.isHeld()) well.value = value.startsWith("#") ? value : control.swatch;
  };
  return [[well, name, list], show];
}

function colors({ key, value }) {
  const wells = value.map(() => make("input", { type: "color" }));
  for (const well of wells) live(well, key, () => wells.map((each) => each.value));
  return [wells, (inks) => wells.forEach((well, i) => well.isHeld() || (well.value = inks[i]))];
}

function choice({ key, options }) {
  const menu = make("select", {}, ...options.map((option) => new Option(option)));
  menu.onchange = () => ask("set", { key, value: menu.value });
  return [[menu], (value) => (menu.value = value)];
}

function toggle({ key }) {
  const box = make("input", { type: "checkbox" });
  box.onchange = () => ask("set", { key, value: box.checked });
  return [[box], (value) => (box.checked = value)];
}

function text({ key, prose }) {
  const input = entry((text) => ask("type", { key, text, is_prose: prose }), { rows: 1 }, "textarea");
  const show = (value) => {
    input.show(value);
    input.placeholder = value === null ? "too long to show here" : "";
  };
  return [[input], show];
}

/** A square of numbers, a row and a column for each species. Drag a cell up or down, or type in it. */
function grid({ key, value, switches }) {
  let rows = value;
  const changed = (row, column, number) => (rows = rows.with(row, rows[row].with(column, number)));
  const cells = value.map((_, row) =>
    value.map((_, column) => {
      const read = (text) => (text.trim() && Number.isFinite(Number(text)) ? Number(text) : text);
      const cell = entry((text) => ask("set", { key, value: changed(row, column, read(text)) }), { className: "cell", ariaLabel: `${key.join(".")}, row ${row + 1}, column ${column + 1}` });
      let from;
      onDrag(cell, (phase, { clientY }) => {
        if (phase === "press") from = { clientY, number: rows[row][column], stroke: newStroke() };
        const rise = Math.trunc((from.clientY - clientY) / 3) / 20;
        if (switches ? phase !== "release" : !rise) return;
        cell.blur(); // It is being dragged, so keys are not meant for it.
        const number = switches ? 1 - from.number : brief(from.number + rise);
        ask("set", { key, value: changed(row, column, number), stroke: from.stroke }, keepLater);
      });
      return cell;
    }),
  );
  const [across, down] = [0, 1].map(() => value.map(() => make("b")));
  const table = make("div", { className: "grid" }, make("b"), ...across, ...cells.flatMap((row, i) => [down[i], ...row]));
  table.style.setProperty("--count", value.length);
  const show = (numbers, { inks }) => {
    rows = numbers;
    inks.forEach((ink, i) => (across[i].style.background = down[i].style.background = ink));
    cells.flat().forEach((cell, i) => {
      const number = numbers.flat()[i];
      cell.show(number);
      cell.style.background = `rgb(${number < 0 ? "70 130 190" : "205 140 50"} / ${Math.min(Math.abs(number) / 3, 0.6)})`;
    });
  };
  return [[table], show];
}

export const INPUTS = { grid, number, point, color, colors, choice, toggle, text };
