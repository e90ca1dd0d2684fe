import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import { createServer as createSecureServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export function basic(username: string, password: string) {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

/** An HTTP server on loopback that records its requests, and stops when the test ends. With `tls`, it speaks HTTPS. */
export async function serve(listener: RequestListener, tls?: ServerOptions) {
  const requests: IncomingMessage[] = [];
  const recording: RequestListener = (request, response) => {
    requests.push(request);
    listener(request, response);
  };
  const server = tls ? createSecureServer(tls, recording) : createServer(recording);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { server, host, url: `${tls ? "https" : "http"}://${host}`, requests };
}

function guarded(listener: RequestListener, authorization?: string): RequestListener {
  return (request, response) => {
    if (!authorization || request.headers.authorization === authorization) listener(request, response);
    else response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end();
  };
}

/** Serves whatever `files` holds at the time, by path. */
export function serveFiles(files: Record<string, string | Buffer>, authorization?: string, tls?: ServerOptions) {
  return serve(
    guarded((request, response) => {
      const content = files[decodeURIComponent(request.url ?? "")];
      response.writeHead(content === undefined ? 404 : 200).end(content);
    }, authorization),
    tls,
  );
}

/** Serves the repositories under `root` through `git http-backend`. */
export function serveGit(root: string, authorization?: string, tls?: ServerOptions) {
  return serve(
    guarded(async (request, response) => {
      const [path, query = ""] = (request.url ?? "").split("?");
      const backend = spawn("git", ["http-backend"], {
        env: {
          PATH: process.env.PATH,
          GIT_PROJECT_ROOT: root,
          GIT_HTTP_EXPORT_ALL: "1",
          PATH_INFO: path,
          QUERY_STRING: query,
          REQUEST_METHOD: request.method,
          CONTENT_TYPE: request.headers["content-type"],
          HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
          GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
        },
      });
      request.pipe(backend.stdin.on("error", () => {}));
      const output = Buffer.concat(await backend.stdout.toArray());
      const split = output.indexOf("\r\n\r\n");
      const lines = output.toString("latin1", 0, split).split("\r\n");
      const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
      response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(split + 4));
    }, authorization),
    tls,
  );
}
