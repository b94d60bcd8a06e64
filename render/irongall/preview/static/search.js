// The box that finds any control, by its name, its table or its help.

import { find, findAll } from "./dom.js";

const box = find("#search");
let wasOpen = null; // The groups that were, before the search.

export const isSearching = () => wasOpen !== null;

const wordsOf = ({ dataset }) => `${dataset.id} ${dataset.help} ${dataset.also ?? ""}`.toLowerCase().replaceAll(/[_.]/g, " ");

export function applySearch() {
  const wanted = box.value.toLowerCase().replaceAll("colour", "color").split(/[\s_.]+/).filter(Boolean);
  const groups = findAll("#controls details");
  if (wanted.length) wasOpen ??= new Set(groups.filter((each) => each.open).map((each) => each.dataset.group));
  if (!wasOpen) return;
  const matches = (element) => wanted.every((word) => wordsOf(element).includes(word));
  for (const row of findAll("#controls .control")) row.hidden = !matches(row);
  for (const group of groups.toReversed()) {
    const hasMatch = Boolean(group.querySelector(".control:not([hidden]), details:not([hidden])"));
    group.hidden = !hasMatch && !matches(group.firstElementChild);
    group.open = wanted.length ? hasMatch : wasOpen.has(group.dataset.group);
  }
  find("#unfound").hidden = groups.some((group) => !group.hidden);
  if (!wanted.length) wasOpen = null;
}

box.oninput = applySearch;
box.onkeydown = ({ key }) => {
  if (key === "Enter") setTimeout(() => find("#controls .control:not([hidden]) .inputs > *")?.focus());
  if (key !== "Escape") return;
  box.value = "";
  applySearch();
  box.blur();
};
