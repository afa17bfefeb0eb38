// The daemon's public messages. Listeners name a topic, such as "hold.point", or a family, such as "hold".
// The page adds four events of its own:
//   "connected", "disconnected"  the daemon answers, or has stopped answering
//   "frames-stopped"             the tracker or the daemon is lost, so nothing that is shown of the person is current
//   "visit"                      somebody has stepped up or left, so whatever the last person did is over

const RETRY_MS = 500;
const SILENCE_MS = 5000; // A healthy daemon sends its status every second.

const listeners = new EventTarget();

/** The newest of each, or null while there is none that is current. */
export const latest = { status: null, presence: null, frame: null, cursor: null, hold: null };

export function on(topic, listener, options) {
  listeners.addEventListener(topic, (event) => listener(event.detail), options);
}

const emit = (topic, detail) => listeners.dispatchEvent(new CustomEvent(topic, { detail }));

export const isSimulated = () => latest.status?.source === "simulator";
export const isTracking = () => ["ok", "degraded"].includes(latest.status?.state);
export const isPresent = () => Boolean(latest.presence?.present);

/** A timer on the frames' clock. Pass a message to the result to restart it; `done` is called `seconds` after that. */
export function afterQuiet(seconds, done) {
  let last_t = null;
  on("frame", ({ t }) => {
    if (last_t === null || Math.abs(t - last_t) < seconds) return;
    last_t = null;
    done();
  });
  return ({ t }) => (last_t = t);
}

export const openSocket = (path) => new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"));

/** Listens to these families of topics, or with none to all of them. */
export function connect(topics = []) {
  const socket = openSocket(`events?topics=${topics}`);
  let silence = setTimeout(retry, SILENCE_MS);

  function retry() {
    clearTimeout(silence);
    socket.onmessage = socket.onclose = null;
    socket.close();
    latest.status = latest.presence = null;
    forgetFrames();
    emit("visit");
    emit("disconnected");
    setTimeout(connect, RETRY_MS, topics);
  }

  socket.onclose = retry;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(retry, SILENCE_MS);
    deliver(JSON.parse(data));
  };
}

function forgetFrames() {
  latest.frame = latest.cursor = latest.hold = null;
  emit("frames-stopped");
}

function deliver(message) {
  const [family] = message.topic.split(".");
  const before = latest[family];
  if (family in latest) latest[family] = message;
  if (family === "status" && !before) emit("connected");
  if (family === "status" && !isTracking()) forgetFrames();
  // Presence is repeated whenever any client connects.
  if (family === "presence" && (before?.person !== message.person || before.present !== message.present)) emit("visit");
  emit(family, message);
  if (family !== message.topic) emit(message.topic, message);
}
