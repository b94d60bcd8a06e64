// The grid of small pictures from which a recipe, a style, a seed or a variation is picked.

import { find, findAll, make } from "./dom.js";
import { ask, latest, on, urlOf } from "./line.js";

const dialog = find("#sheet");
const grid = find("#cells");
let name = null;
let buttons = [];

function build({ cells, topic }) {
  buttons = cells.map(({ label, picked }, index) => {
    const button = make("button", { className: "cell", ariaCurrent: String(picked) }, make("img", { alt: "" }), make("b", {}, label), make("i"));
    button.onclick = () => ask("take", { name, index });
    return button;
  });
  const headings = cells.map(({ group }, i) => group !== (cells[i - 1]?.group ?? "") && cells[0].group !== cells.at(-1).group && make("h3", {}, group));
  grid.replaceChildren(...buttons.flatMap((button, i) => [headings[i], button]).filter(Boolean));
  grid.scrollTop = 0;
  dialog.dataset.topic = topic;
  find("#sheet-more").hidden = !["seeds", "variations"].includes(topic);
  find("#sheet-file").hidden = topic !== "recipes";
}

on("sheet", (sheet) => {
  if (!sheet.topic) return dialog.close();
  const isNew = sheet.name !== name;
  name = sheet.name;
  if (isNew) build(sheet);
  find("#sheet h2").textContent = sheet.title;
  sheet.cells.forEach(({ state, note }, index) => {
    const [image, , caption] = buttons[index].children;
    buttons[index].dataset.state = state;
    buttons[index].title = caption.textContent = note;
    if (state === "ready" && !image.src) image.src = urlOf("cell", { sheet: name, index });
  });
  if (!dialog.open) dialog.showModal();
  if (isNew) (grid.querySelector('[aria-current="true"]') ?? buttons[0])?.focus();
});

grid.onkeydown = (event) => {
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!by) return;
  event.preventDefault();
  buttons[buttons.indexOf(document.activeElement) + by]?.focus();
};

dialog.onclose = () => latest.sheet.topic && !dialog.open && ask("close_sheet");
on("connection", ({ isOpen }) => isOpen || dialog.close());
find("#sheet-close").onclick = () => dialog.close();
find("#sheet-more").onclick = () => ask("browse", { topic: latest.sheet.topic, page: latest.sheet.page + 1 });
for (const button of findAll("[data-browse]")) button.onclick = () => ask("browse", { topic: button.dataset.browse });
