// Serves the lab's bare repositories as git.example.com, and its chart folder as charts.example.com.
import { spawn } from "node:child_process";
import { createReadStream, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { basename } from "node:path";

const state = process.env.LAB_STATE;
const tls = { key: readFileSync(`${state}/tls.key`), cert: readFileSync(`${state}/tls.crt`) };

function serveGit(request, response, url) {
  const backend = spawn("git", ["http-backend"], {
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: `${state}/git`,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"] ?? "",
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"] ?? "",
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
    },
  });
  request.pipe(backend.stdin).on("error", () => {});
  const chunks = [];
  backend.stdout.on("data", (chunk) => chunks.push(chunk));
  backend.on("close", () => {
    const reply = Buffer.concat(chunks);
    const end = reply.indexOf("\r\n\r\n");
    const headers = Object.fromEntries(
      reply
        .subarray(0, end)
        .toString()
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    response.writeHead(Number.parseInt(headers.Status ?? "200", 10), headers).end(reply.subarray(end + 4));
  });
}

createServer(tls, (request, response) => {
  const url = new URL(request.url, `https://${request.headers.host}`);
  if (url.hostname === "git.example.com") return serveGit(request, response, url);
  createReadStream(`${state}/charts/${basename(url.pathname)}`)
    .on("error", () => response.writeHead(404).end())
    .pipe(response);
}).listen(443, "127.0.0.1");
