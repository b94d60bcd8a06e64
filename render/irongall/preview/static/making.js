// The choice of a format for a poster or a film, with its estimate.

import { controlsById } from "./controls.js";
import { find, make } from "./dom.js";
import { ask, latest, on } from "./line.js";
import { row, shape } from "./rows.js";
import { afterTyping } from "./typing.js";

const USUAL = { poster: ["paper", "orientation", "cut", "dpi", "bleed"], film: ["size", "duration", "quality"] };
const PRESS = ["inks", "unmixed", "screen"];
const PENS = ["inks", "unmixed", "pen", "plot.hatch"];
const MORE = { pdf: ["marks"], separations: PRESS, "separations-pdf": PRESS, "separations-proof": PRESS, plotter: PENS, "plotter-proof": PENS };
const dialog = find("#making");
const picked = {}; // The format last picked, for each product.
let product = null;
let rows = [];
let layout = null;

const request = () => ({ product, format: picked[product] ?? latest.recipe.formats[product].usual });

function showSettings() {
  if (latest.recipe.focus.length) return dialog.close(); // Another tab has turned the controls to a part.
  const controls = controlsById();
  const ids = [...USUAL[product], ...(MORE[request().format] ?? [])].map((name) => `${product === "film" ? "video" : "poster"}.${name}`);
  const wanted = JSON.stringify(ids.map((id) => shape(controls.get(id))));
  if (wanted !== layout) {
    layout = wanted;
    rows = ids.map((id) => ({ id, ...row(controls.get(id)) }));
    find("#make-settings").replaceChildren(...rows.map(({ element }) => element));
  }
  for (const { id, update } of rows) update(controls.get(id), true);
  ask("estimate", request());
}

function choice([format, label]) {
  const radio = make("input", { type: "radio", name: "format", value: format, checked: format === request().format });
  radio.onchange = () => {
    picked[product] = format;
    showSettings();
  };
  return make("label", {}, radio, label);
}

async function open(wanted) {
  product = wanted;
  find("#moment").textContent = "";
  find("#estimate").textContent = "Estimating…";
  await ask("focus", { key: [] });
  await ask("look"); // By its reply, the controls of the whole have come.
  find("#making h2").textContent = `Make a ${product}`;
  find("#formats").replaceChildren(...Object.entries(latest.recipe.formats[product].labels).map(choice));
  showSettings();
  dialog.showModal();
  find("#make").focus();
}

on("recipe", () => dialog.open && showSettings());
on("estimate", ({ time, size, problem, at, ...asked }) => {
  if (asked.product !== product) return;
  const moment = at === null ? "Each figure shows its own moment." : `It shows the moment at ${at.toFixed(2)} s.`;
  const cost = problem ?? (time && `About ${time}, and ${size}.`);
  find("#moment").textContent = product === "poster" ? moment : "";
  find("#estimate").textContent = (asked.format === request().format && cost) || "Estimating…";
});
on("connection", ({ isOpen }) => isOpen || dialog.close());

for (const each of ["poster", "film"]) afterTyping(find(`#make-${each}`), () => open(each));
afterTyping(find("#make"), async () => (await ask("make", request())) || dialog.close());
dialog.addEventListener("close", () => latest.connection?.isOpen && ask("stop_estimating"));
find("#make-cancel").onclick = () => dialog.close();
