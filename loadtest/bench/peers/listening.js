// The port that the benchmark asks for, and the line that tells it which one is open.

const port = Number(process.argv[process.argv.indexOf("--port") + 1]);
const announce = (server) =>
  console.log(JSON.stringify({ event: "server.listening", port: server.address().port }));

module.exports = { port, announce };
