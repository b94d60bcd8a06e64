// Picking a recipe and its styles, undoing, and saving.

import { find } from "./dom.js";
import { ask, latest, on, tell } from "./line.js";
import { afterTyping } from "./typing.js";

const naming = find("#naming");

function offer(selector, { names, picked }) {
  const menu = find(selector);
  if (names.join("\n") !== [...menu.options].map((option) => option.value).join("\n")) {
    menu.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  menu.value = menu.title = picked;
}

function show(recipe) {
  offer("#recipes", { names: recipe.recipes, picked: recipe.argument });
  offer("#drawings", recipe.drawing);
  offer("#themes", recipe.theme);
  offer("#media", recipe.medium);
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
for (const [role, menu] of Object.entries({ drawing: "#drawings", theme: "#themes", medium: "#media" })) {
  find(menu).onchange = ({ target }) => ask("style", { role, name: target.value });
}
find("#undo").onclick = () => ask("undo");
find("#redo").onclick = () => ask("redo");
afterTyping(find("#save"), save);
afterTyping(find("#save-as"), askForName);
