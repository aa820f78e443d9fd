# The socket and the folder of the disk are given on the command line.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "game", worker = .game),
    (name = "disk", disk = (writable = true)),
    (name = "internet", network = (allow = [])),
  ],
  sockets = [(name = "http", http = (), service = "game")],
);

const game :Workerd.Worker = (
  compatibilityDate = "2026-01-01",
  modules = [
    (name = "durable-objects.mjs", esModule = embed "durable-objects.mjs"),
    (name = "game.js", commonJsModule = embed "game.js"),
  ],
  bindings = [(name = "TABLES", durableObjectNamespace = "Table")],
  durableObjectNamespaces = [(className = "Table", uniqueKey = "tables", enableSql = true)],
  durableObjectStorage = (localDisk = "disk"),
);
