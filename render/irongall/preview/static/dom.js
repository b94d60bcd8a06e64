// Small helpers. Text always goes in as text, never as markup.

export const DRAG_SLACK = 3; // Pixels that a pointer may move in what is still a click.

export const find = (selector) => document.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/** Gives an element these children, and leaves alone those that it has. The focus stays in its place. */
export function replaceKeepingFocus(element, children) {
  const { id, ariaLabel } = element.contains(document.activeElement) ? document.activeElement : {};
  for (const old of [...element.children]) children.includes(old) || old.remove();
  children.forEach((child, i) => element.children[i] === child || element.insertBefore(child, element.children[i] ?? null));
  const same = id ? `#${CSS.escape(id)}` : ariaLabel && `[aria-label="${CSS.escape(ariaLabel)}"]`;
  if (same) element.querySelector(same)?.focus({ preventScroll: true });
}

export const percent = (share) => `${100 * Math.min(Math.max(share, 0), 1)}%`;

/** A name for one drag, so that all its changes undo as one. */
export const newStroke = () => String(Math.random());

/** Calls back with each event of a drag that begins on an element, and its phase. */
export function onDrag(element, handle) {
  let pointer = null;
  element.addEventListener("pointerdown", (event) => {
    if (pointer !== null || event.button === 2) return;
    pointer = event.pointerId;
    element.setPointerCapture(pointer);
    handle("press", event);
  });
  element.addEventListener("pointermove", (event) => event.pointerId === pointer && handle("move", event));
  for (const ending of ["pointerup", "pointercancel"]) {
    element.addEventListener(ending, (event) => {
      if (event.pointerId !== pointer) return;
      pointer = null;
      handle("release", event);
    });
  }
}

/** A button that takes something away. What moves into its place is safe from a double click. */
export function remover(properties, label, remove) {
  const button = make("button", properties, label);
  button.onclick = async () => {
    const swallow = (event) => {
      if (event.detail < 2) return document.removeEventListener("click", swallow, true);
      event.preventDefault();
      event.stopPropagation();
    };
    document.addEventListener("click", swallow, true);
    button.disabled = true;
    await remove();
    button.disabled = false;
  };
  return button;
}
