// Typed entry, and the actions that must wait for what is being typed.

import { make } from "./dom.js";

let committing = null;

/** A box that sends its text when it is left. It is left alone while someone is typing in it. */
export function entry(commit, properties = {}, tag = "input") {
  let shown = "";
  const input = make(tag, { spellcheck: false, autocomplete: "off", isTyping: false, ...properties });
  if (tag === "input") input.type = "text";
  input.restore = () => Object.assign(input, { isTyping: false, value: shown });
  // The browser's own undo spans every box, and would put back text that the recipe does not have.
  input.oninput = ({ inputType }) => (inputType?.startsWith("history") ? input.restore() : (input.isTyping = true));
  input.onblur = () => input.value === shown && input.restore();
  input.onchange = async () => {
    if (!input.isTyping) return;
    await (committing = commit(input.value));
    input.restore();
  };
  input.onkeydown = (event) => {
    if (event.key === "Escape") input.restore();
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
      event.preventDefault();
      input.blur();
    }
  };
  input.show = (value) => {
    shown = String(value ?? "");
    if (!input.isTyping) input.value = shown;
  };
  return input;
}

/** Sends whatever is being typed. Resolves to its refusal, if it is refused. */
export function finishTyping() {
  committing = null;
  if (document.activeElement.isTyping) document.activeElement.blur();
  return committing;
}

/** Has a button act on the recipe as it looks, or not at all if a typed value is refused. */
export function afterTyping(button, act) {
  let typed = null;
  button.onpointerdown = () => (typed = finishTyping());
  button.onclick = async ({ detail }) => (detail && (await typed)) || act();
}
