// The panel of controls. It knows types of value, and nothing of any system or layer.

import { find, make, remover } from "./dom.js";
import { INPUTS } from "./inputs.js";
import { ask, latest, on } from "./line.js";
import { entry } from "./typing.js";

const TITLES = { sim: "physics", video: "film" };
const opened = { sim: true, "style.layers": true };
const views = new Map();
let layout = null;

const title = ({ id, name }) =>
  TITLES[id] ?? (Number.isInteger(name) ? `no. ${name + 1}` : name.replaceAll("_", " "));

function explain(element, { id, help, unit, limits, animates, type }) {
  const forms = [type === "number" && "{ random = [LOW, HIGH] }", animates && "{ keys = [[TIME, VALUE], …] }, { wave = \"sine\", range = [LOW, HIGH] } or { sound = \"beat\", range = [LOW, HIGH] }"];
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
  const held = entry((text) => ask("type", { key, text, is_prose: Boolean(control.prose) }), { rows: 1, placeholder: "not set" }, "textarea");
  const waiting = make("div", { className: "waiting" }, make("i", {}, "This is waiting for a change that makes it fit:"), held);
  const label = make("label", { title: "Click to type any value" }, title(control));
  const element = make("div", { className: "control" }, label);
  element.append(make("div", { className: "inputs" }, ...inputs), reset, varies, waiting);
  label.onclick = () => {
    varies.hidden = false;
    expression.select();
  };
  expression.addEventListener("blur", () => (varies.hidden = !now.varies));
  for (const input of [...inputs, expression]) input.ariaLabel = control.id;
  let now = control;
  let shown = null;
  views.set(control.id, {
    update(changed, isForced) {
      const written = JSON.stringify(changed);
      if (written === shown && !isForced) return;
      [now, shown] = [changed, written];
      element.classList.toggle("changed", now.changed);
      reset.disabled = !now.changed && !now.own && !now.waiting;
      reset.title = now.changed ? "Back to the saved value" : "Back to the default";
      waiting.hidden = !now.waiting;
      held.show(now.waiting?.text);
      varies.hidden = !now.varies && document.activeElement !== expression;
      badge.textContent = now.varies ?? "";
      expression.show(now.expression ?? (Array.isArray(now.value) ? JSON.stringify(now.value) : now.value));
      show((now.varies === "animated" ? latest.frame?.values[now.id] : null) ?? now.value, now);
    },
    animate: (value) => now.varies === "animated" && show(value, now),
  });
  return explain(element, control);
}

function memberAdder({ id, key, members }) {
  const add = () => {
    opened[id] = opened[`${id}[${members.length}]`] = true;
    ask("add", { key });
  };
  return make("button", { onclick: add }, "add");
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
  const open = opened[id] ?? /^(style\.layers|maps)\.[^.]+$/.test(id);
  const details = make("details", { open }, summary, make("div", {}, ...members.map(build)));
  details.ontoggle = () => (opened[id] = details.open);
  return details;
}

const build = (control) => (control.type === "group" ? group(control) : row(control));

/** What must be the same for the panel to be updated in place, under a hand that is on it. */
const shape = ({ id, type, members, kinds, among, options, value, switch: isOn }) =>
  [id, type, members?.map(shape), kinds, among, options, isOn, Array.isArray(value) && type !== "point" && value.length];

function update(control, isForced) {
  if (control.members) control.members.forEach((member) => update(member, isForced));
  else views.get(control.id).update(control, isForced);
}

function show({ controls }, isForced) {
  const wanted = JSON.stringify(controls.map(shape));
  if (wanted !== layout) {
    const panel = find("#controls");
    const { scrollTop } = panel;
    const focused = panel.contains(document.activeElement) && document.activeElement.ariaLabel;
    layout = wanted;
    views.clear();
    panel.replaceChildren(...controls.map(build));
    panel.scrollTop = scrollTop;
    if (focused) panel.querySelector(`[aria-label="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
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
