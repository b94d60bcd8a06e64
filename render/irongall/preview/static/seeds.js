// The seed, and the strip of kept favorites.

import { find, make, remover } from "./dom.js";
import { ask, fileUrl, on } from "./line.js";
import { afterTyping, entry } from "./typing.js";

const seed = entry((text) => ask("type", { key: ["seed"], text }), { id: "seed", inputMode: "numeric" });
find("#seed").replaceWith(seed);
on("recipe", (recipe) => seed.show(recipe.seed));

for (const pick of ["previous", "next", "random"]) find(`#${pick}-seed`).onclick = () => ask("seed", { pick });
afterTyping(find("#favor"), () => ask("favor"));

function figure({ path, seed, time, stamp }) {
  const image = make("img", { src: `${fileUrl(path)}&stamp=${stamp}`, alt: `Seed ${seed}` });
  const element = make(
    "figure",
    {},
    make("button", { className: "recall", onclick: () => ask("recall", { path }) }, image),
    make("figcaption", {}, seed),
    remover({ className: "forget", ariaLabel: "Delete" }, "×", () => ask("forget", { path })),
  );
  element.dataset.help = `Go back to seed ${seed} at ${time.toFixed(2)} s, with the settings that it had. It is kept in ${path}.`;
  return element;
}

on("favorites", ({ favorites }) => {
  const strip = find("#favorites");
  strip.replaceChildren(...favorites.map(figure));
  strip.scrollLeft = strip.scrollWidth;
});
