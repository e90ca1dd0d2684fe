// Builds the Dockerfile with buildah, and runs syncplan in the image. It needs Debian, root and micromamba.

import { appendFileSync, existsSync, mkdirSync, readFileSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { GitHubDouble } from "../bot/support/github.ts";
import { changes, gitops } from "../bot/support/gitops.ts";
import { freePort, remove, tempDir } from "../bot/support/processes.ts";
import { eventually } from "../bot/support/world.ts";
import { GIT_ONLY } from "../support/git-only.ts";

const [, NODE, DEBIAN] = /^ARG BASE=node:([\d.]+)-(\w+)-slim$/m.exec(readFileSync("Dockerfile", "utf8")) ?? [];
const dir = tempDir();
const OVERLAY_TYPE = 0x794c7630;
// vfs copies gigabytes at every step, but works where an overlay cannot be mounted, as on top of another.
const canOverlay =
  readFileSync("/proc/filesystems", "utf8").includes("overlay") && statfsSync(dir).type !== OVERLAY_TYPE;
const DRIVER = canOverlay ? ["overlay", "--storage-opt", "overlay.skip_mount_home=true"] : ["vfs"];
const STORAGE = ["--root", join(dir, "storage"), "--runroot", join(dir, "run"), "--storage-driver", ...DRIVER];
const output = async (program: string, ...args: string[]) => (await execa(program, args)).stdout;
const buildah = (...args: string[]) => output("buildah", ...STORAGE, ...args);
let container: string;

function inImage(args: string[], flags: string[] = []) {
  const command = ["run", "--isolation", "chroot", ...flags, container, "syncplan", ...args];
  return execa("buildah", [...STORAGE, ...command], { all: true, reject: false });
}

/** No registry of images is in reach. So the base is made here: Debian, the base's own Node and npm, and its user. */
async function makeBase() {
  const base = await buildah("from", "scratch");
  const root = await buildah("mount", base);
  const [mirror] = (await output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")).split("\n");
  await execa("debootstrap", ["--variant=minbase", DEBIAN, root, mirror]);
  await execa("micromamba", [
    "create",
    "-y",
    "-q",
    "-p",
    join(root, "opt/node"),
    "-c",
    "conda-forge",
    `nodejs=${NODE}`,
  ]);
  await execa("chroot", [
    root,
    "sh",
    "-c",
    "useradd --uid 1000 --create-home node && ln -s /opt/node/bin/node /opt/node/bin/npm /usr/local/bin",
  ]);
  writeFileSync(join(root, "root/.npmrc"), `registry=${await output("npm", "config", "get", "registry")}\n`);
  const certificates = process.env.NODE_EXTRA_CA_CERTS;
  if (certificates && existsSync(certificates)) {
    writeFileSync(join(root, "root/ca.crt"), readFileSync(certificates));
    appendFileSync(join(root, "root/.npmrc"), "cafile=/root/ca.crt\n");
  }
  // The makers' download sites may be out of reach too, so the build finds this machine's renderers in place.
  mkdirSync(join(root, "opt/syncplan-tools"));
  await execa("cp", ["-a", `${readRuntimeSettings(process.env).toolsDir}/.`, join(root, "opt/syncplan-tools")]);
  await buildah("config", "--env", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", base);
  await buildah("commit", "--rm", "--disable-compression", base, "stand-in");
}

beforeAll(async () => {
  await execa(process.execPath, ["dist/cli/main.js", "doctor", "--install"], { reject: false });
  await makeBase();
  await buildah(
    "build",
    "--isolation",
    "chroot",
    "--pull-never",
    "--build-arg",
    "BASE=localhost/stand-in",
    "--tag",
    "syncplan",
    ".",
  );
  container = await buildah("from", "--pull-never", "syncplan");
});

afterAll(async () => {
  await buildah("rm", "--all");
  remove(dir);
});

it("has all that doctor looks for", async () => {
  const { exitCode, all } = await inImage(["doctor"]);
  expect(exitCode, all).toBe(0);
  expect(all).not.toContain("is missing");
  expect(await buildah("run", "--isolation", "chroot", container, "id", "-u")).toBe("1000");
});

it("plans a change, and serves a review, as its own user", async () => {
  const forge = await new GitHubDouble().start();
  onTestFinished(() => forge.stop());
  const pull = forge.openPull(forge.addProject(gitops), changes.release("1.1.0"));
  const clone = join(await buildah("mount", container), "data/gitops");
  await execa("git", ["clone", "--quiet", "--branch", pull.branch, pull.project.git.dir, clone]);
  await execa("git", ["remote", "set-url", "origin", pull.project.url], { cwd: clone });
  await execa("chown", ["-R", "1000:1000", clone]);
  const planned = await inImage(["plan", "--repo", "gitops", "--base", "origin/main"]);
  expect(planned.all).toMatch(/^PASS.*web-prod.*1\.1\.0/s);

  const PORT = String(await freePort());
  const variables = { ...forge.env(), ...GIT_ONLY, PORT, HOST: "127.0.0.1", no_proxy: "127.0.0.1" };
  const service = inImage(
    ["serve"],
    Object.entries(variables).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
  );
  onTestFinished(async () => void (service.kill() && (await service)));
  const { path, headers, body } = forge.pullEvent(pull, "opened");
  await eventually(() => fetch(`http://127.0.0.1:${PORT}${path}`, { method: "POST", headers, body }));
  await eventually(() => expect(forge.statuses(pull).at(-1)?.state).toBe("success"));
  expect(forge.botComments(pull).join()).toMatch(/web-prod.*1\.1\.0/s);
});
