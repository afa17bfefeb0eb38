// Plays the player's tunes, so that the page needs no sound files.

const A3_HZ = 220;
const RING_S = 1.2;

export class Synthesizer {
  #audio = new AudioContext();
  #level = new GainNode(this.#audio);
  #track;
  #timer;

  constructor() {
    this.#level.connect(this.#audio.destination);
  }

  play(track, volume) {
    this.#level.gain.value = 0.3 * volume ** 2;
    if (track === this.#track) return;
    this.#track = track;
    let beat = 0;
    clearInterval(this.#timer);
    this.#timer = setInterval(() => this.#pluck(track.tune[beat++ % track.tune.length]), 1000 * track.beat_s);
  }

  close() {
    clearInterval(this.#timer);
    this.#audio.close();
  }

  #pluck(semitones) {
    const now = this.#audio.currentTime;
    const tone = new OscillatorNode(this.#audio, { type: "triangle", frequency: A3_HZ * 2 ** (semitones / 12) });
    const envelope = new GainNode(this.#audio);
    envelope.gain.setValueAtTime(0, now).linearRampToValueAtTime(1, now + 0.01).exponentialRampToValueAtTime(0.001, now + RING_S);
    tone.connect(envelope).connect(this.#level);
    tone.start();
    tone.stop(now + RING_S);
  }
}
