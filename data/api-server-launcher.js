// Runs inside the sandbox, which has a network of its own. Starts etcd and kube-apiserver, and relays a Unix socket to
// the API server's port, since kube-apiserver cannot listen on one. Ends both when its standard input closes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const { etcd, apiServer, socket } = JSON.parse(process.argv[2]);

const reservation = createServer().listen(0, "127.0.0.1");
await once(reservation, "listening");
const { port } = reservation.address();
await once(reservation.close(), "close");

const children = [etcd, [...apiServer, `--secure-port=${port}`]].map(([program, ...args]) =>
  spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] }),
);
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});
for (const child of children) child.on("exit", () => process.exit(1));
process.stdin.on("end", () => process.exit(0)).resume();

createServer((client) =>
  pipeline(client, connect({ port, host: "127.0.0.1", noDelay: true }), client, () => {}),
).listen(socket);
