// A seed's traits, each of which can be locked while new seeds are drawn.

import { find, make, replaceKeepingFocus } from "./dom.js";
import { ask, latest, on } from "./line.js";

function trait({ name, chosen, rarity, forced, options, locked }) {
  const lock = (option) => ask("lock", { trait: name, option });
  const menu = make("select", { ariaLabel: `Trait ${name}`, disabled: !options.length }, ...(options.length ? options : [chosen]).map((each) => new Option(each)));
  menu.value = chosen;
  menu.onchange = () => lock(menu.value);
  const box = make("input", { type: "checkbox", checked: locked, disabled: !options.length, ariaLabel: `Lock ${name}` });
  box.onchange = () => lock(box.checked ? chosen : null);
  const share = `${Number((100 * rarity).toPrecision(2))}%`;
  const element = make("div", { className: "trait" }, make("span", {}, name.replaceAll("_", " ")), menu, make("i", {}, forced ? `${share}, forced` : share), make("label", {}, box, "lock"));
  const advice = forced ? "This seed does not: it was forced." : "Lock it to keep to those, or pick another to go to the next seed that has it.";
  element.dataset.help = `${share} of seeds draw this. ${advice}`;
  return element;
}

const show = () => replaceKeepingFocus(find("#traits"), latest.recipe.traits.map(trait));

on("recipe", show);
on("reply", ({ did, refusal }) => did === "lock" && refusal && show());
