// The soundtrack: its waveform, and playing it in step with the server's clock.

import { find } from "./dom.js";
import { latest, on, tell, urlOf } from "./line.js";
import { shareAt } from "./transport.js";

const JUMP = 0.15; // Seconds out of step, past which the sound jumps. Nearer, it hurries or slows.
const audio = find("audio");
const canvas = find("#waveform");
const mute = find("#mute");
let loaded = null;
let waveform = null;

function draw() {
  const { sound } = latest.recipe ?? {};
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  Object.assign(canvas, { width, height });
  if (!sound || !waveform?.peaks) return;
  const { peaks, seconds } = waveform;
  const columns = new Uint8Array(width + 1);
  const steps = sound.times.length - 1;
  peaks.forEach((peak, i) => {
    const place = (((i / peaks.length) * seconds - sound.offset) / sound.duration) * steps;
    if (place < 0 || place >= steps) return;
    const [before, after] = sound.times.slice(Math.floor(place));
    const from = Math.round(width * shareAt(before + (after - before) * (place % 1)));
    const to = from + Math.ceil(width * shareAt(((after - before) * steps * seconds) / peaks.length / sound.duration));
    for (let x = from; x <= Math.min(to, width); x++) columns[x] = Math.max(columns[x], peak);
  });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: getComputedStyle(canvas).color });
  columns.forEach((peak, x) => context.fillRect(x, (height * (1 - peak / 100)) / 2, 1, (height * peak) / 100));
}

on("recipe", ({ sound }) => {
  find("#sound").hidden = !sound;
  find("#sound span").textContent = sound?.name ?? "";
  if (sound?.sha256 !== loaded) load((loaded = sound?.sha256));
  draw();
});
on("span", draw);
new ResizeObserver(draw).observe(canvas);

async function load(sha256) {
  waveform = null;
  audio.pause();
  if (!sha256) return;
  const found = await (await fetch(urlOf("waveform", { sha256 }))).json();
  if (sha256 !== loaded) return;
  if (found.problem) return tell("refusal", { refusal: found.problem });
  waveform = found;
  audio.src = urlOf("sound", { sha256 });
  draw();
}

on("status", ({ heard }) => {
  const wanted = heard + latest.recipe?.sound?.offset;
  if (heard === null || heard < 0 || !(wanted >= 0 && wanted < waveform?.seconds)) return audio.pause();
  const late = wanted - audio.currentTime;
  if (audio.seeking) return;
  if (audio.paused || Math.abs(late) > JUMP) audio.currentTime = wanted;
  audio.playbackRate = Math.abs(late) > 0.03 && !audio.seeking ? 1 + 0.04 * Math.sign(late) : 1;
  // A browser plays nothing until the page has been touched.
  if (audio.paused && navigator.userActivation?.hasBeenActive !== false) audio.play().catch(() => {});
});
on("connection", () => audio.pause());

mute.onclick = () => (mute.ariaPressed = audio.muted = !audio.muted);
