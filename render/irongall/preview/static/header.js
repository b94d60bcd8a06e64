// Picking a recipe and its styles, undoing, and saving.

import { find } from "./dom.js";
import { ask, latest, on, tell } from "./line.js";

const naming = find("#naming");

function offer(selector, names, chosen) {
  const menu = find(selector);
  const wanted = chosen ? names : ["", ...names];
  if (wanted.join("\n") !== [...menu.options].map((option) => option.value).join("\n")) {
    menu.replaceChildren(...wanted.map((name) => Object.assign(new Option(name || "its own", name), { disabled: !name })));
  }
  menu.value = chosen ?? "";
}

function show(recipe) {
  const used = (names) => recipe.styles.findLast((name) => names.includes(name));
  offer("#recipes", recipe.recipes, recipe.argument);
  offer("#drawings", recipe.drawings, used(recipe.drawings));
  offer("#themes", recipe.themes, used(recipe.themes));
  find("#undo").disabled = !recipe.can_undo;
  find("#redo").disabled = !recipe.can_redo;
  find("#save").classList.toggle("wanted", recipe.changed);
  document.title = `${recipe.changed ? "• " : ""}${recipe.name} – irongall`;
}

on("recipe", show);
on("reply", ({ refusal }) => refusal && show(latest.recipe));

function askForName() {
  find("#name").value = `${latest.recipe.own ? "" : "my-"}${latest.recipe.name}`;
  naming.querySelector("p").textContent = "";
  if (!naming.open) naming.showModal();
  find("#name").select();
}

async function saveAs(name) {
  const refusal = await ask("save", { name });
  if (!refusal) tell("notice", { text: `Saved ${latest.recipe.argument}.` });
  return refusal;
}

export const save = () => (latest.recipe.own ? saveAs(null) : askForName());

naming.querySelector("form").onsubmit = async (event) => {
  if (event.submitter?.value !== "save") return;
  event.preventDefault();
  const refusal = await saveAs(find("#name").value);
  naming.querySelector("p").textContent = refusal ?? "";
  if (!refusal) naming.close();
};

find("#recipes").onchange = ({ target }) => ask("open", { name: target.value });
for (const menu of ["#drawings", "#themes"]) find(menu).onchange = ({ target }) => ask("style", { name: target.value });
find("#undo").onclick = () => ask("undo");
find("#redo").onclick = () => ask("redo");
find("#save").onclick = save;
find("#save-as").onclick = askForName;
