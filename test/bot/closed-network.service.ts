import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Server } from "node:net";
import { join } from "node:path";
import { type Duplex, pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { expect, it, onTestFinished } from "vitest";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { gitops } from "./support/gitops.ts";
import { lacks, Service } from "./support/processes.ts";
import { World } from "./support/world.ts";

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

function relay(client: Duplex, port: number) {
  pipeline(client, connect(port, "127.0.0.1"), client, () => {});
}

it.skipIf(lacks("openssl")).each([GitHubDouble, GitLabDouble])(
  "reviews offline, through a proxy, on a forge with a private certificate (%#)",
  async (Double) => {
    const forge = await new Double().start();
    onTestFinished(() => forge.stop());
    const [key, cert] = [join(forge.root, "key.pem"), join(forge.root, "cert.pem")];
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=forge -addext subjectAltName=IP:127.0.0.1".split(" ");
    execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });

    const plain = Number(new URL(forge.url).port);
    const secure = await listen(
      createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (client) => relay(client, plain)),
    );
    const tunnel = createServer().on("connect", (_, client) => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      relay(client, secure);
    });
    const proxy = `http://127.0.0.1:${await listen(tunnel)}`;
    // Ours too, and it hangs up on everyone: only the proxy leads to the forge.
    forge.url = `https://127.0.0.1:${await listen(createServer().on("connection", (client) => client.destroy()))}`;

    const network = { HTTPS_PROXY: proxy, https_proxy: proxy, NO_PROXY: "none.test", no_proxy: "none.test" };
    const trust = { NODE_EXTRA_CA_CERTS: cert, GIT_SSL_CAINFO: cert };
    const service = await new Service({ ...forge.env(), ...network, ...trust, SYNCPLAN_OFFLINE: "true" }).start();
    onTestFinished(() => service.dispose());

    // Plain manifests, since no renderer can be installed from here.
    const project = forge.addProject((url) => ({
      "apps/prod.yaml": gitops(url)["apps/prod.yaml"].replace(/ {4}helm:\n( {6}.*\n)+/, ""),
      "chart/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
    }));
    const world = new World(forge, service);
    const pull = await world.open(
      { "chart/b.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}" },
      { project },
    );
    expect(world.states(pull)).toEqual(["pending", "success"]);
    expect(world.review(pull)).toContain("ConfigMap `b`");
  },
);
