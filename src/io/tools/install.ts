import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { nameOf } from "../../util/paths.ts";
import { withLock } from "../disk/lock.ts";
import { NotChecked } from "../errors.ts";
import { run } from "../process/process.ts";
import { programsOnPath } from "../process/which.ts";
import { unpack } from "../remote/archive.ts";
import { Http } from "../remote/http.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import type { ToolSpec } from "./catalog.ts";

/** Written last, so a folder without it is an installation that was cut short. */
const RECEIPT = "syncplan-receipt-v1";
const MAX_BYTES = 512 * 2 ** 20;

export function prefixOf({ name, version }: ToolSpec, toolsDir: string): string {
  return join(toolsDir, `${name}-${version}`);
}

export function installedProgram(spec: ToolSpec, toolsDir: string): string | undefined {
  const prefix = prefixOf(spec, toolsDir);
  if (!existsSync(join(prefix, RECEIPT))) return undefined;
  const program = join(prefix, "bin", readFileSync(join(prefix, RECEIPT), "utf8"));
  return existsSync(program) ? program : undefined;
}

/** From conda-forge where a conda client is on the PATH, else from the makers' release. Returns the program. */
export function install(spec: ToolSpec, runtime: RuntimeSettings, signal?: AbortSignal): Promise<string> {
  const prefix = prefixOf(spec, runtime.toolsDir);
  const [conda] = ["micromamba", "mamba", "conda"].flatMap((name) => programsOnPath(name, runtime.path));
  const ways = [
    ...(conda && !runtime.toolsMirror ? [() => fromConda(conda, spec, prefix, signal)] : []),
    () => fromRelease(spec, prefix, runtime, signal),
  ];
  const work = async (): Promise<string> => {
    const done = installedProgram(spec, runtime.toolsDir);
    if (done) return done;
    const failures: string[] = [];
    for (const way of ways) {
      await rm(prefix, { recursive: true, force: true });
      try {
        const program = await way();
        await writeFile(join(prefix, `${RECEIPT}.draft`), program);
        await rename(join(prefix, `${RECEIPT}.draft`), join(prefix, RECEIPT));
        return join(prefix, "bin", program);
      } catch (error) {
        signal?.throwIfAborted();
        failures.push(error instanceof Error ? error.message : String(error));
      }
    }
    throw new Error(failures.join(" "));
  };
  return withLock(prefix, work, signal).catch((error) => {
    signal?.throwIfAborted();
    throw new NotChecked({ kind: "tool-missing", tool: spec.name, version: spec.version, output: error.message });
  });
}

async function fromConda(conda: string, spec: ToolSpec, prefix: string, signal?: AbortSignal): Promise<string> {
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  const result = await run(conda, [...args, ...spec.conda.packages], { env: process.env, signal, timeoutSeconds: 900 });
  if (result.code !== 0) throw new Error(`${nameOf(conda)} said: ${result.stderr.trim().slice(-300)}`);
  return spec.conda.program;
}

async function fromRelease(
  spec: ToolSpec,
  prefix: string,
  runtime: RuntimeSettings,
  signal?: AbortSignal,
): Promise<string> {
  const os = process.platform;
  const [arch, machine] = process.arch === "x64" ? ["amd64", "x86_64"] : [process.arch, process.arch];
  const words: Record<string, string> = { os, arch, machine, Os: os.replace(/^./, (first) => first.toUpperCase()) };
  const filled = (template: string): string => template.replace(/\{(\w+)\}/g, (_, word) => words[word] ?? "");
  const url = filled(spec.archive);
  // These URLs are ours or the operator's, so the rules for a pull request's downloads do not apply.
  const limits = { ...runtime.limits, downloadBytes: MAX_BYTES };
  const http = new Http({ ...runtime, untrusted: false, offline: false, allowedSources: [], limits }, signal);
  const mirror = runtime.toolsMirror?.replace(/\/$/, "");
  const download = (from: string): Promise<Buffer> => http.download(mirror ? from.replace("https:/", mirror) : from);
  try {
    const expected =
      typeof spec.checksums === "string"
        ? checksumIn((await download(filled(spec.checksums))).toString(), nameOf(url))
        : spec.checksums[`${os}-${arch}`];
    if (!expected) throw new Error(`There is no release for ${os}-${arch}.`);
    const archive = await download(url);
    if (hash(expected.length > 64 ? "sha512" : "sha256", archive) !== expected)
      throw new Error(`The checksum of ${nameOf(url)} is wrong.`);
    const program = [...(await unpack(archive, MAX_BYTES))].find(([path]) => nameOf(path) === spec.name)?.[1];
    if (!program) throw new Error(`${nameOf(url)} does not hold it.`);
    await mkdir(join(prefix, "bin"), { recursive: true });
    await writeFile(join(prefix, "bin", spec.name), program, { mode: 0o755 });
    return spec.name;
  } finally {
    await http.close();
  }
}

function checksumIn(list: string, file: string): string | undefined {
  return [...list.matchAll(/^(\w{64}|\w{128}) +\*?\/?(\S+)/gm)].find((row) => row[2] === file)?.[1];
}
