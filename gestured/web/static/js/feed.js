// The daemon's public messages. Listeners name a topic, such as "hold.point", or a family, such as "hold".
// Two more events are ours: "connected", and "disconnected", after which nothing counts as held.

const RETRY_MS = 500;
const SILENCE_MS = 5000; // A healthy daemon sends its status every second.

const listeners = new EventTarget();

/** The newest of each, or null while there is no connection. */
export const latest = { status: null, frame: null, cursor: null, hold: null };

export function on(topic, listener, options) {
  listeners.addEventListener(topic, (event) => listener(event.detail), options);
}

const emit = (topic, detail) => listeners.dispatchEvent(new CustomEvent(topic, { detail }));

export const isSimulated = () => latest.status?.source === "simulator";

export function connect() {
  const address = new URL("events", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  let silence = setTimeout(retry, SILENCE_MS);

  function retry() {
    clearTimeout(silence);
    socket.onmessage = socket.onclose = null;
    socket.close();
    for (const family in latest) latest[family] = null;
    emit("disconnected");
    setTimeout(connect, RETRY_MS);
  }

  socket.onclose = retry;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(retry, SILENCE_MS);
    deliver(JSON.parse(data));
  };
}

function deliver(message) {
  const [family] = message.topic.split(".");
  const first = family === "status" && !latest.status;
  if (family in latest) latest[family] = message;
  if (first) emit("connected");
  emit(family, message);
  if (family !== message.topic) emit(message.topic, message);
}
