/** The game's sounds, made of a few short tones each, and the button that mutes them. */

import { iconButton } from "../ui/icons.js";
import { browserMemory } from "./memory.js";
import { redraw } from "./redraw.js";

/** For each sound: its wave, the length of a tone and the time between two in seconds, and the tones in hertz. */
const SOUNDS = /** @type {const} */ ({
  dice: { wave: "square", length: 0.03, gap: 0.075, tones: [310, 220, 350, 190, 260] },
  gain: { wave: "triangle", length: 0.22, gap: 0.08, tones: [1047, 1568] },
  loss: { wave: "triangle", length: 0.16, gap: 0.1, tones: [392, 294] },
  turn: { wave: "sine", length: 0.4, gap: 0.14, tones: [523, 659, 784] },
});
const VOLUME = 0.12;
/** A page that is catching up plays many events at once. */
const REPEAT_S = 0.25;

/** @type {AudioContext | undefined} */
let audio;
/** @type {Partial<Record<keyof typeof SOUNDS, number>>} */
const playedAt = {};

const silent = () => !!browserMemory.get("silent");

/** @param {keyof typeof SOUNDS} name */
export function play(name) {
  if (silent() || audio?.state !== "running") return;
  const now = audio.currentTime;
  if (now < (playedAt[name] ?? -Infinity) + REPEAT_S) return;
  playedAt[name] = now;
  const { wave, length, gap, tones } = SOUNDS[name];
  for (const [index, frequency] of tones.entries()) {
    const start = now + index * gap;
    const tone = new OscillatorNode(audio, { type: wave, frequency });
    const fade = new GainNode(audio);
    fade.gain.setValueAtTime(VOLUME, start).exponentialRampToValueAtTime(0.001, start + length);
    tone.connect(fade).connect(audio.destination);
    tone.start(start);
    tone.stop(start + length);
  }
}

/** A browser lets a page make sound only in answer to a tap or a key. */
function unlock() {
  if (silent()) return;
  audio ??= new AudioContext();
  audio.resume().catch(() => {});
}

for (const type of ["click", "keydown"]) addEventListener(type, unlock);

function toggle() {
  browserMemory.set("silent", !silent());
  redraw();
}

export const soundButton = () =>
  silent()
    ? iconButton("silent", "Turn the sound on", toggle)
    : iconButton("sound", "Mute the sound", toggle);
