// The panel of controls. It knows types of value, and nothing of any system or layer.

import { find, make } from "./dom.js";
import { INPUTS, entry } from "./inputs.js";
import { ask, latest, on } from "./line.js";

const TITLES = { sim: "physics", video: "film" };
const opened = { sim: true, "style.layers": true };
const views = new Map();
let layout = null;

const title = ({ id, name }) =>
  TITLES[id] ?? (Number.isInteger(name) ? `no. ${name + 1}` : name.replaceAll("_", " "));

function explain(element, { id, help, unit, limits, animates, type }) {
  const forms = [type === "number" && "{ random = [LOW, HIGH] }", animates && "{ keys = [[TIME, VALUE], …] }"];
  const typing = forms.filter(Boolean).join(" or ");
  element.dataset.id = id;
  element.dataset.help = [help, unit && `In ${unit}.`.replace("In per", "Per"), limits, typing && `Or type ${typing}.`]
    .filter(Boolean)
    .join(" ");
  return element;
}

function row(control) {
  const { key } = control;
  const [inputs, show] = INPUTS[control.type](control);
  const reset = make("button", { className: "reset", ariaLabel: "Reset", onclick: () => ask("reset", { key }) }, "↺");
  const expression = entry((text) => ask("type", { key, text }));
  const badge = make("i");
  const varies = make("div", { className: "varies" }, badge, expression);
  const element = make("div", { className: "control" }, make("label", {}, title(control)));
  element.append(make("div", { className: "inputs" }, ...inputs), reset, varies);
  for (const input of [...inputs, expression]) input.ariaLabel = control.id;
  let now = control;
  let shown = null;
  views.set(control.id, {
    update(changed, isForced) {
      const written = JSON.stringify(changed);
      if (written === shown && !isForced) return;
      [now, shown] = [changed, written];
      element.classList.toggle("changed", now.changed);
      reset.disabled = !now.changed && !now.own;
      reset.title = now.changed ? "Back to the saved value" : "Back to the default";
      varies.hidden = !now.varies;
      badge.textContent = now.varies ?? "";
      expression.show(now.expression);
      show((now.varies === "animated" ? latest.frame?.values[now.id] : null) ?? now.value, now);
    },
    animate: (value) => now.varies === "animated" && show(value, now),
  });
  return explain(element, control);
}

function adder({ id, adds }) {
  const addMember = () => {
    opened[id] = opened[`${id}[${adds[""].at(-1)}]`] = true;
    ask("add", { key: adds[""] });
  };
  if ("" in adds) return make("button", { onclick: addMember }, "add");
  const menu = make("select", { ariaLabel: "Add" }, new Option("add", ""), ...Object.keys(adds).map((n) => new Option(n)));
  menu.onchange = () => ask("add", { key: adds[menu.value] }).then(() => (menu.value = ""));
  return Object.keys(adds).length ? menu : null;
}

function group(control) {
  const { id, key, members } = control;
  const summary = explain(make("summary", {}, make("span", {}, title(control))), control);
  if (control.adds) summary.append(adder(control) ?? "");
  const button = (label, ...message) => summary.append(make("button", { onclick: () => ask(...message) }, label));
  const { among, name } = control;
  const place = among?.indexOf(name);
  if (place > 0) button("lower", "layers", { names: among.toSpliced(place - 1, 2, name, among[place - 1]) });
  if (among) button("remove", "layers", { names: among.toSpliced(place, 1) });
  else if (control.removable) button("remove", "remove", { key });
  for (const label of control.buttons ?? []) button(label, "press", { key, label });
  if ("switch" in control) {
    const box = make("input", { type: "checkbox", checked: control.switch, ariaLabel: id });
    box.onchange = () => (box.checked ? ask("add", { key }) : ask("remove", { key }));
    summary.append(box);
  }
  const open = opened[id] ?? /^style\.layers\.[^.]+$/.test(id);
  const details = make("details", { open }, summary, make("div", {}, ...members.map(build)));
  details.ontoggle = () => (opened[id] = details.open);
  return details;
}

const build = (control) => (control.type === "group" ? group(control) : row(control));

/** What must be the same for the panel to be updated in place, under a hand that is on it. */
const shape = ({ id, type, members, adds, among, options, value, switch: isOn }) =>
  [id, type, members?.map(shape), adds, among, options, isOn, Array.isArray(value) && type !== "point" && value.length];

function update(control, isForced) {
  if (control.members) control.members.forEach((member) => update(member, isForced));
  else views.get(control.id).update(control, isForced);
}

function show({ controls }, isForced) {
  const wanted = JSON.stringify(controls.map(shape));
  if (wanted !== layout) {
    const panel = find("#controls");
    const { scrollTop } = panel;
    layout = wanted;
    views.clear();
    panel.replaceChildren(...controls.map(build));
    panel.scrollTop = scrollTop;
    const jump = (section) => Object.assign(section, { open: true }).scrollIntoView();
    const links = controls.map((each, i) => make("button", { onclick: () => jump(panel.children[i]) }, title(each)));
    find("#contents").replaceChildren(...links);
  }
  controls.forEach((control) => update(control, isForced));
}

on("recipe", show);
on("reply", ({ refusal }) => refusal && show(latest.recipe, true));
on("frame", ({ values }) => Object.entries(values).forEach(([id, value]) => views.get(id)?.animate(value)));

for (const kind of ["pointerover", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    const { id, help } = target.closest("[data-help]")?.dataset ?? {};
    if (id || help) find("#help").replaceChildren(id ? make("b", {}, id) : "", help);
  });
}
