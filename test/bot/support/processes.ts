import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { GIT_ONLY } from "../../support/git-only.ts";
import type { Webhook } from "./double.ts";

export const cli = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));

/** The machine's environment without what would steer syncplan, such as CI's own tokens and events. */
export function cleanEnv(env: Record<string, string>) {
  const steering =
    /^(GITHUB_|GITLAB_|GITEA_|CI_|ARGOCD_|REDIS_URL|APP_ID|PRIVATE_KEY|WEBHOOK_SECRET|SYNCPLAN_(?!TOOLS_))/;
  const inherited = Object.entries(process.env).filter(([name]) => !steering.test(name));
  const NODE_OPTIONS = `--import ${new URL("loopback-only.js", import.meta.url)}`;
  const direct = `127.0.0.1,localhost,${process.env.no_proxy ?? process.env.NO_PROXY ?? ""}`;
  return {
    ...Object.fromEntries(inherited),
    no_proxy: direct,
    NO_PROXY: direct,
    NODE_OPTIONS,
    ...GIT_ONLY,
    SYNCPLAN_API_SERVER: "off",
    ...env,
  };
}

/** A test may be skipped for want of a program on a laptop, but not in CI. */
export function lacks(program: string) {
  return !process.env.CI && spawnSync(program, ["--version"]).error !== undefined;
}

export function tempDir() {
  return mkdtempSync(join(tmpdir(), "syncplan-bot-"));
}

export function remove(dir: string) {
  rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A server process that can be stopped and started again. */
export class Daemon {
  output = "";
  child?: ChildProcess;

  protected async spawn(command: string[], env: NodeJS.ProcessEnv, ready: RegExp, options: SpawnOptions = {}) {
    const child = spawn(command[0], command.slice(1), { ...options, env });
    this.child = child;
    const from = this.output.length;
    await new Promise((resolve, reject) => {
      let started = false;
      const read = (chunk: Buffer) => {
        this.output += chunk;
        started ||= ready.test(this.output.slice(from));
        if (started) resolve(undefined);
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.on("error", reject).on("exit", () => reject(new Error(`${command.join(" ")} ended:\n${this.output}`)));
    });
  }

  /** Resolves with the exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const { child } = this;
    if (child && child.exitCode === null && child.signalCode === null && child.kill(signal)) await once(child, "exit");
    return child?.exitCode;
  }
}

export class RedisServer extends Daemon {
  readonly dir = tempDir();
  port = 0;

  get url() {
    return `redis://127.0.0.1:${this.port}`;
  }

  async start() {
    this.port ||= await freePort();
    const flags = ["--bind", "127.0.0.1", "--port", String(this.port), "--dir", this.dir, "--appendonly", "yes"];
    // By default, Redis on a busy disk answers before it writes, and a kill then loses the last second.
    await this.spawn(["redis-server", ...flags, "--appendfsync", "always"], process.env, /Ready to accept connections/);
    return this;
  }

  async dispose() {
    await this.stop("SIGKILL");
    remove(this.dir);
  }
}

/** The built `syncplan serve` or `syncplan worker`. */
export class Service extends Daemon {
  readonly dir = tempDir();
  readonly env: Record<string, string>;
  readonly command: string[];
  port = 0;

  constructor(env: Record<string, string>, args = ["serve"], program = cli) {
    super();
    this.env = env;
    this.command = [process.execPath, program, ...args];
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  async start() {
    this.port ||= await freePort();
    const own = { HOST: "127.0.0.1", PORT: String(this.port), SYNCPLAN_WORKER_PORT: String(this.port) };
    const folders = { SYNCPLAN_DATA_DIR: join(this.dir, "data"), SYNCPLAN_CACHE_DIR: join(this.dir, "cache") };
    await this.spawn(this.command, cleanEnv({ ...own, ...folders, ...this.env }), /"msg":"started"/);
    return this;
  }

  /** Resolves with the reply's status. */
  async deliver({ path, headers, body }: Webhook) {
    const reply = await fetch(this.url + path, {
      method: "POST",
      body,
      headers: { ...headers, "content-type": "application/json" },
    });
    await reply.text();
    return reply.status;
  }

  /** The ids of its planning processes. */
  children() {
    const { stdout } = spawnSync("pgrep", ["-P", String(this.child?.pid)], { encoding: "utf8" });
    return stdout.split("\n").filter(Boolean).map(Number);
  }

  /** The sum of the series whose names start with `name`. */
  async metric(name: string) {
    const lines = (await (await fetch(`${this.url}/metrics`)).text())
      .split("\n")
      .filter((line) => line.startsWith(name));
    return lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  }

  async dispose() {
    await this.stop("SIGKILL");
    remove(this.dir);
  }
}
