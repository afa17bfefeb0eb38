// Print each gesture: node node_client.mjs [ws://HOST:PORT]
// It needs no package on Node 22 or later. On Node 20, add --experimental-websocket.
const daemon = process.argv[2] ?? "ws://127.0.0.1:5580";

(function connect() {
  const socket = new WebSocket(`${daemon}/events?topics=gesture`);
  socket.onmessage = ({ data }) => {
    const { gesture, theta } = JSON.parse(data);
    console.log(gesture, JSON.stringify(theta));
  };
  // Node reports a refused connection as an error, and a lost one as a close, or as both.
  socket.onerror = socket.onclose = () => {
    socket.onerror = socket.onclose = null;
    setTimeout(connect, 1000);
  };
})();
