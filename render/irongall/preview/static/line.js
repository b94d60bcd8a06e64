// The one WebSocket. Each way, a message waits until the last was dealt with, so nothing piles up.

const token = new URLSearchParams(location.search).get("token");
const listeners = {};
const outbox = [];
let socket = null;
let awaited = null;

/** The last message of each channel. */
export const latest = {};

export const urlOf = (route, details) => `${route}?${new URLSearchParams({ token, ...details })}`;
export const fileUrl = (path) => urlOf("file", { path });

export function on(channel, listener) {
  (listeners[channel] ??= []).push(listener);
}

export async function tell(channel, message, image) {
  latest[channel] = message;
  for (const listener of listeners[channel] ?? []) await listener(message, image);
}

/**
 * Asks the server to do something. Resolves to its refusal, or to null.
 * `merge(earlier, later)` joins this to a like message that is still waiting.
 */
export function ask(action, details = {}, merge = null) {
  const message = { do: action, ...details };
  const last = outbox.at(-1);
  if (merge && last?.merge && last.message.do === action && last.message.stroke === message.stroke) {
    last.message = merge(last.message, message);
    return last.answer;
  }
  const letter = { message, merge };
  letter.answer = new Promise((resolve) => (letter.resolve = resolve));
  outbox.push(letter);
  sendNext();
  return letter.answer;
}

/** A merge for messages that say all there is to say. */
export const keepLater = (_, later) => later;

function sendNext() {
  if (awaited || !outbox.length || socket?.readyState !== WebSocket.OPEN) return;
  awaited = outbox.shift();
  socket.send(JSON.stringify(awaited.message));
}

on("reply", ({ refusal }) => {
  awaited?.resolve(refusal);
  awaited = null;
  sendNext();
});

async function receive(data, from) {
  const length = new DataView(data).getUint32(0);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
  const bytes = data.slice(4 + length);
  try {
    const image = bytes.byteLength ? await createImageBitmap(new Blob([bytes])) : null;
    await tell(message.channel, message, image);
    image?.close();
  } finally {
    if (from.readyState === WebSocket.OPEN) from.send(JSON.stringify({ seen: message.channel }));
  }
}

export function connect() {
  const line = new WebSocket(`ws://${location.host}/socket?${new URLSearchParams({ token })}`);
  let turn = Promise.resolve(); // Images decode at their own pace, but must show in order.
  socket = Object.assign(line, {
    binaryType: "arraybuffer",
    onopen: () => tell("connection", { isOpen: true }).then(sendNext),
    onmessage: ({ data }) => (turn = turn.then(() => receive(data, line)).catch(console.error)),
    onclose: () => {
      awaited = null;
      outbox.length = 0;
      tell("connection", { isOpen: false });
      setTimeout(connect, 1500);
    },
  });
}
