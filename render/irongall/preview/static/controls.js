// The panel of controls. It knows types of value, and nothing of any system or layer.

import { find, make, remover, replaceKeepingFocus } from "./dom.js";
import { ask, latest, on } from "./line.js";
import { explain, row, shape, title } from "./rows.js";
import { applySearch, isSearching } from "./search.js";

const opened = {};
const views = new Map();
let tables = new Map(); // The element for each table's shape.

const OPEN_AT_FIRST = /^((figures|shots)\[\d+\]\.?)?(|sim|style\.layers|(style\.layers|maps)\.[^.]+)$/;

const everything = (controls) => controls.flatMap((control) => [control, ...everything(control.members ?? [])]);
export const controlsById = () => new Map(everything(latest.recipe.controls).map((control) => [control.id, control]));

function memberAdder({ id, key, members }) {
  const add = () => {
    opened[id] = opened[`${id}[${members.length}]`] = true;
    ask("add", { key });
  };
  return make("button", { onclick: add, ariaLabel: `Add to ${id}` }, "add");
}

function layerAdder({ kinds }) {
  const menu = make("select", { ariaLabel: "Add" }, new Option("add", ""), ...kinds.map((kind) => new Option(kind)));
  menu.onchange = () => ask("add_layer", { kind: menu.value }).then(() => (menu.value = ""));
  return menu;
}

function group(control) {
  const { id, key, members } = control;
  const summary = explain(make("summary", {}, make("span", {}, title(control))), control);
  if (control.adds) summary.append(memberAdder(control));
  if (control.kinds) summary.append(layerAdder(control));
  const button = (label, ...message) => summary.append(make("button", { onclick: () => ask(...message) }, label));
  const { among, name } = control;
  const place = among?.indexOf(name);
  if (place > 0) button("lower", "layers", { names: among.toSpliced(place - 1, 2, name, among[place - 1]) });
  const remove = () => (among ? ask("layers", { names: among.toSpliced(place, 1) }) : ask("remove", { key }));
  if (control.removable) summary.append(remover({}, "remove", remove));
  for (const label of control.buttons ?? []) button(label, "press", { key, label });
  if ("switch" in control) {
    const box = make("input", { type: "checkbox", checked: control.switch, ariaLabel: id });
    box.onchange = () => ask("switch", { key, is_on: box.checked }).then((refusal) => refusal && (box.checked = control.switch));
    summary.append(box);
  }
  summary.dataset.also = control.would_have?.join(" ") ?? "";
  const [first, minor] = [false, true].map((is) => members.filter((each) => Boolean(each.minor) === is).map(build));
  const more = minor.length ? [folded(`${id} more`, explain(make("summary", {}, make("span", {}, "more")), { id: "", help: "The rest of its keys." }), minor)] : [];
  return folded(id, summary, [...first, ...more]);
}

function folded(id, summary, contents) {
  const details = make("details", { open: opened[id] ?? OPEN_AT_FIRST.test(id) }, summary, make("div", {}, ...contents));
  details.dataset.group = id;
  details.ontoggle = () => isSearching() || (opened[id] = details.open);
  return details;
}

function build(control) {
  if (control.type === "group") return group(control);
  views.set(control.id, row(control));
  return views.get(control.id).element;
}

function update(control, isForced) {
  if (control.members) control.members.forEach((member) => update(member, isForced));
  else views.get(control.id).update(control, isForced);
}

/** Builds anew only the tables whose shape has changed, since a whole panel is slow to lay out. */
function lay(controls) {
  const panel = find("#controls");
  const shapes = controls.map((control) => JSON.stringify(shape(control)));
  if (shapes.join() === [...tables.keys()].join()) return;
  const { scrollTop } = panel;
  tables = new Map(shapes.map((each, i) => [each, tables.get(each) ?? build(controls[i])]));
  const present = controlsById();
  for (const id of views.keys()) present.has(id) || views.delete(id);
  replaceKeepingFocus(panel, [...tables.values()]);
  applySearch();
  panel.scrollTop = scrollTop;
  const jump = (section) => Object.assign(section, { open: true }).scrollIntoView();
  const links = controls.map((each, i) => make("button", { onclick: () => jump(panel.children[i]) }, title(each)));
  find("#contents").replaceChildren(...links);
}

function show({ controls }, isForced) {
  lay(controls);
  controls.forEach((control) => update(control, isForced));
}

on("recipe", show);
on("reply", ({ refusal }) => refusal && show(latest.recipe, true));
on("frame", ({ values, time }) => Object.entries(values).forEach(([id, value]) => views.get(id)?.animate(value, time)));

for (const kind of ["pointerover", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    const { id, help } = target.closest("[data-help]")?.dataset ?? {};
    if (id || help) find("#help").replaceChildren(id ? make("b", {}, id) : "", help);
  });
}
