// Files that are dropped on the page, or picked.

import { find, make } from "./dom.js";
import { latest, tell, urlOf } from "./line.js";

let sending = Promise.resolve();

async function send(file, key) {
  const refuse = (refusal) => tell("refusal", { refusal });
  const most = latest.recipe.largest_file;
  if (file.size > most) return refuse(`${file.name} is larger than ${most / 2 ** 30} GiB. Give a smaller file.`);
  tell("notice", { text: `Reading ${file.name}…` });
  try {
    const answer = await fetch(urlOf("upload", { name: file.name, key: JSON.stringify(key) }), { method: "POST", body: file });
    const { refusal } = await answer.json();
    if (refusal) refuse(refusal);
  } catch {
    refuse(`${file.name} could not be read. Give a file, and not a folder.`);
  }
}

function upload(files, key = []) {
  for (const file of files) sending = sending.then(() => send(file, key));
}

function choose(key) {
  const input = make("input", { type: "file", multiple: !key.length });
  input.onchange = () => upload([...input.files], key);
  input.click();
}

/** A button that picks the file for a key. */
export const filePicker = (key, id) =>
  make("button", { className: "file", ariaLabel: `Pick a file for ${id}`, title: "Pick a file", onclick: () => choose(key) }, "…");

const hasFiles = (event) => event.dataTransfer?.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  upload([...event.dataTransfer.files]);
});
for (const button of ["#add-file", "#sheet-file"]) find(button).onclick = () => choose([]);
