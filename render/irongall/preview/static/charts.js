// The measures against time, and the list of past runs.

import { find, make, onDrag, percent } from "./dom.js";
import { ask, latest, on } from "./line.js";
import { tickLabel, ticks } from "./ticks.js";

const PRESENT = "#e9dfcc";
const OVERLAID = ["#d9a85a", "#7fb2d6", "#e0785a", "#8fbf8a", "#b796d6", "#d68fa8"];
const MARGIN = { left: 46, right: 8, top: 20, bottom: 17 };
const plots = find("#plots");

const figure = (number) => (number === null ? "–" : String(Number(number.toPrecision(4))).replace("-", "−"));
const heading = ({ label, unit }) => (unit ? `${label}, ${unit}` : label);

function inkOf(number) {
  const shown = latest.charts.runs.filter((run) => run.shown).map((run) => run.number);
  return number ? OVERLAID[shown.reverse().indexOf(number)] : PRESENT;
}

function range({ curves, level }) {
  const values = [...Object.values(curves).flatMap(([, y]) => y), level].filter((value) => value !== null);
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const margin = Math.max((high - low) * 0.06, Math.abs(high) * 1e-3) || 1;
  return [low - margin, high + margin];
}

function plot(canvas, panel) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  const [[start, end], [low, high]] = [latest.charts.window, range(panel)];
  const [right, foot] = [width - MARGIN.right, height - MARGIN.bottom];
  const across = (time) => MARGIN.left + ((time - start) / (end - start)) * (right - MARGIN.left);
  const down = (value) => foot - ((value - low) / (high - low)) * (foot - MARGIN.top);
  const line = (points, strokeStyle, dashes = []) => {
    Object.assign(pen, { strokeStyle }).setLineDash(dashes);
    pen.beginPath();
    points.forEach((point, i) => point && (points[i - 1] ? pen.lineTo(...point) : pen.moveTo(...point)));
    pen.stroke();
  };
  const write = (text, x, y, textAlign, room = width) => Object.assign(pen, { textAlign }).fillText(text, x, y, room);

  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "italic 14px Garamond", fillStyle: PRESENT, lineJoin: "round" });
  write(heading(panel), MARGIN.left, 13, "left");
  Object.assign(pen, { font: "12px Garamond", fillStyle: "#a3967f" });
  for (const value of ticks(low, high, 3.5)) {
    line([[MARGIN.left, down(value)], [right, down(value)]], "#2b251d");
    write(tickLabel(value), MARGIN.left - 4, down(value) + 4, "right", MARGIN.left - 4);
  }
  for (const time of ticks(start, end, width / 60)) write(tickLabel(time), across(time), height - 3, "center");
  if (panel.level !== null) line([[MARGIN.left, down(panel.level)], [right, down(panel.level)]], "#a3967f", [4, 4]);
  pen.beginPath();
  pen.rect(MARGIN.left, 0, right - MARGIN.left, height);
  pen.clip();
  for (const [number, [x, y]] of Object.entries(panel.curves).reverse()) {
    line(x.map((time, i) => y[i] !== null && [across(time), down(y[i])]), inkOf(Number(number)));
  }
}

function newPlot() {
  const area = make("div", { className: "area" }, make("div", { className: "playhead" }), make("div", { className: "chosen" }));
  const chosen = area.lastChild;
  let from, seeking;
  for (const [side, size] of Object.entries(MARGIN)) area.style[side] = `${size}px`;
  onDrag(area, (phase, { clientX }) => {
    const { left, width } = area.getBoundingClientRect();
    const share = Math.min(Math.max((clientX - left) / width, 0), 1);
    const [start, end] = latest.charts.window;
    const timeAt = (place) => start + place * (end - start);
    from = phase === "press" ? share : from;
    const ends = [Math.min(from, share), Math.max(from, share)];
    Object.assign(chosen.style, { left: percent(ends[0]), width: percent(phase === "release" ? 0 : ends[1] - ends[0]) });
    if (phase !== "release") return;
    if ((ends[1] - ends[0]) * width > 4) ask("zoom_charts", { window: ends.map(timeAt) });
    else {
      clearTimeout(seeking);
      seeking = setTimeout(() => ask("seek", { time: timeAt(share) }), 250); // Unless it is a double-click.
    }
  });
  area.ondblclick = () => (clearTimeout(seeking), ask("zoom_charts", { window: null }));
  area.dataset.help = "Click to go to a time, drag to zoom, and double-click to see it all again.";
  return make("div", { className: "plot" }, make("canvas"), area);
}

function runRow({ number, differs, reached, results, shown }) {
  const box = number ? make("input", { type: "checkbox", checked: shown, ariaLabel: `Overlay run ${number}` }) : "";
  if (box) box.onchange = () => ask("overlay", { number, shown: box.checked }).then((refusal) => refusal && (box.checked = shown));
  const cells = [box, number ? differs || "the same" : "this run", ...[reached, ...results].map(figure)];
  const row = make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
  row.style.color = shown || !number ? inkOf(number) : "";
  return row;
}

let listed = null;
function list({ runs, results = [] }) {
  const names = ["", "differs by", "up to, s", ...results.map(heading)];
  const [present, ...past] = runs;
  find("#runs thead").replaceChildren(make("tr", {}, ...names.map((name) => make("th", {}, name))), present ? runRow(present) : "");
  // Only when they change, or a row could be replaced in the middle of a click.
  if (listed !== (listed = JSON.stringify(past))) find("#runs tbody").replaceChildren(...past.map(runRow));
}

function movePlayhead() {
  const [start, end] = latest.charts?.window ?? [];
  if (end) plots.style.setProperty("--playhead", `${(100 * (latest.status.time - start)) / (end - start)}%`);
}

function show() {
  const { open, panels } = latest.charts;
  find("#charts").hidden = !open;
  find("#show-charts").ariaPressed = open;
  if (plots.children.length !== panels.length) plots.replaceChildren(...panels.map(newPlot));
  panels.forEach((panel, i) => plot(plots.children[i].firstChild, panel));
  list(latest.charts);
  if (latest.status) movePlayhead();
}

on("charts", show);
on("status", movePlayhead);
new ResizeObserver(() => latest.charts && show()).observe(plots);
find("#show-charts").onclick = () => ask("show_charts");
