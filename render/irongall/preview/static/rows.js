// One control: its name, its inputs, and the buttons that make it vary.

import { make } from "./dom.js";
import { filePicker } from "./drops.js";
import { INPUTS } from "./inputs.js";
import { ask, latest } from "./line.js";
import { entry } from "./typing.js";

const TITLES = { sim: "physics", video: "film" };
const FORMS = { plain: "one value", keys: "keyframes", wave: "a wave", sound: "the sound", draw: "a draw of the seed", map: "a map" };

export const title = ({ name, title: given, type }) =>
  given ?? (type === "group" ? TITLES[name] : null) ?? (Number.isInteger(name) ? `no. ${name + 1}` : name.replaceAll("_", " "));

export function explain(element, { id, help, unit, limits }) {
  element.dataset.id = id;
  element.dataset.help = [help, unit && `In ${unit}.`.replace("In per", "Per"), limits].filter(Boolean).join(" ");
  return element;
}

/** A control of a draw, a signal or a drive, such as one end of its range. */
function subcontrol(control) {
  const [inputs, show] = INPUTS[control.type](control);
  for (const input of inputs) input.ariaLabel = control.id;
  const element = make("div", { className: "subcontrol" }, make("span", {}, title(control)), make("div", { className: "inputs" }, ...inputs));
  return { element, show };
}

function formMenu({ id, key, forms, form }, type) {
  const menu = make("select", { className: "forms", ariaLabel: `How ${id} varies` }, ...forms.map((each) => new Option(FORMS[each], each)));
  menu.append(new Option("typed…", "typed"));
  menu.value = form ?? "plain";
  menu.onchange = async () => {
    const wanted = menu.value;
    menu.value = form ?? "plain";
    if (wanted === "typed") setTimeout(type); // Once the menu has given up the focus.
    else ask("vary", { key, form: wanted });
  };
  return make("span", { className: "menu", title: "Make it vary" }, menu);
}

/** Returns the element, with functions that show a changed control and the playhead's value. */
export function row(control) {
  const { id, key, form } = control;
  // A keyed value can still be moved, which keys it at the playhead.
  const [inputs, show] = INPUTS[control.type](form === "keys" ? { ...control, key: [...key, "here"] } : control);
  const reset = make("button", { className: "reset", ariaLabel: `Reset ${id}`, onclick: () => ask("reset", { key }) }, "↺");
  const expression = entry((text) => ask("type", { key, text }), { ariaLabel: `${id}, as it is written` });
  const badge = make("i");
  const varies = make("div", { className: "varies" }, badge, expression);
  const held = entry((text) => ask("type", { key, text, is_prose: Boolean(control.prose) }), { rows: 1, placeholder: "not set", ariaLabel: `${id}, waiting` }, "textarea");
  const waiting = make("div", { className: "waiting" }, make("i", {}, "This is waiting for a change that makes it fit:"), held);
  const type = () => {
    varies.hidden = false;
    expression.select();
  };
  const label = make("label", { title: "Click to type any value", onclick: type }, title(control));
  const keyer = control.forms?.includes("keys") && make("button", { className: "keyer", ariaLabel: `Key ${id} at the playhead`, title: "Key it at the playhead", onclick: () => ask("key_here", { key }) });
  const tools = make("div", { className: "tools" }, keyer, control.forms?.length && formMenu(control, type), control.takes_file && filePicker(key, id), reset);
  const subcontrols = (control.subcontrols ?? []).map(subcontrol);
  const element = make("div", { className: "control" }, label, make("div", { className: "inputs" }, ...inputs), tools);
  element.append(...subcontrols.map((each) => each.element), varies, waiting);
  expression.addEventListener("blur", () => (varies.hidden = !now.varies));
  inputs.forEach((input) => (input.ariaLabel = input.placeholder?.length === 1 ? `${id} ${input.placeholder}` : id));
  let now = control;
  let shown = null;

  function animate(value, time) {
    if (now.varies === "animated") show(value, now);
    const lane = form === "keys" && latest.recipe.lanes.find((each) => each.id === id);
    if (lane) keyer.ariaPressed = lane.times.some((each) => Math.abs(each - time) < lane.near);
  }

  function update(changed, isForced) {
    const written = JSON.stringify(changed);
    if (written === shown && !isForced) return;
    [now, shown] = [changed, written];
    element.classList.toggle("changed", now.changed);
    element.classList.toggle("varying", Boolean(now.varies));
    reset.disabled = !now.changed && !now.own && !now.waiting;
    reset.title = now.changed ? "Back to the saved value" : "Back to the default";
    waiting.hidden = !now.waiting;
    held.show(now.waiting?.text);
    varies.hidden = !now.varies && document.activeElement !== expression;
    badge.textContent = now.varies ?? "";
    expression.show(now.expression ?? (Array.isArray(now.value) ? JSON.stringify(now.value) : now.value));
    show((now.varies === "animated" ? latest.frame?.values[id] : null) ?? now.value, now);
    subcontrols.forEach((each, i) => each.show(now.subcontrols[i].value, now.subcontrols[i]));
  }

  return { element: explain(element, control), update, animate };
}

/** What must be the same for a control to be updated in place, so that a drag on it goes on. */
export const shape = ({ id, type, members, subcontrols, form, kinds, among, buttons, options, value, switch: isOn }) =>
  [id, type, (members ?? subcontrols)?.map(shape), form, kinds, among, buttons, options, isOn, Array.isArray(value) && type !== "point" && value.length];
