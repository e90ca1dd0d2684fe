import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { survey } from "../../src/load/survey.ts";
import type { Application } from "../../src/model/argocd/application.ts";
import { type Files, GENERATED_URL, generate, oneValuesFile, sharedFiles } from "./generate.ts";
import { isExpressible } from "./repo-server.ts";

/** A repository with a base and changes to it. */
export interface Subject {
  path: string;
  applications: Application[];
  commits: Record<"base" | "one" | "all" | "readme", string> & {
    /** Three different edits of one Application, each on top of `all`. */
    pushes: string[];
    /** An edit of one Application that the API server must judge. `one` is only an image tag. */
    validated?: string;
  };
}

export function git(cwd: string, ...args: string[]) {
  return execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
    cwd,
    encoding: "utf8",
  }).trim();
}

export function newRepository(path: string): string {
  mkdirSync(path, { recursive: true });
  git(path, "init", "--quiet", "--initial-branch=main");
  git(path, "remote", "add", "origin", GENERATED_URL);
  return path;
}

export function commit(path: string, files: Files, parent?: string) {
  if (parent) git(path, "checkout", "--quiet", "--detach", parent);
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(path, file)), { recursive: true });
    writeFileSync(join(path, file), text);
  }
  git(path, "add", "--all");
  git(path, "commit", "--quiet", "--message=Change");
  const id = git(path, "rev-parse", "HEAD");
  git(path, "branch", `bench-${id}`);
  return id;
}

function withChanges(path: string, base: string, one: (turn: number) => Files, all: Files): Subject["commits"] {
  const shared = commit(path, all, base);
  const commits = {
    base,
    all: shared,
    one: commit(path, one(0), base),
    pushes: [1, 2, 3].map((turn) => commit(path, one(turn), shared)),
    readme: commit(path, { "README.md": "Edited\n" }, base),
  };
  git(path, "repack", "-adq");
  return commits;
}

async function applicationsIn(path: string, head: string) {
  const runtime = { ...readRuntimeSettings(process.env), cacheDir: join(path, "../survey"), offline: true };
  const { applications } = await survey({ repo: path, head, runtime });
  return applications.flatMap(({ head: version }) => {
    const render = version?.renders.head;
    return version && render?.status === "rendered" && !render.partial && isExpressible(version.object)
      ? version.object
      : [];
  });
}

export async function generatedSubject(path: string, count: number): Promise<Subject> {
  const files = generate(count);
  const base = commit(newRepository(path), files);
  const applications = Object.keys(files).flatMap((file) => {
    const [, group, name = "", environment] = /^(services|operators|overlays)\/(\w+)\/(\w+)\//.exec(file) ?? [];
    const chart = { path: `charts/${group === "services" ? "service" : name}`, helm: { valueFiles: [`/${file}`] } };
    const source = group === "overlays" ? { path: dirname(file) } : chart;
    return group
      ? ({
          metadata: { name: `${name}-${environment}` },
          spec: { source, destination: { namespace: name } },
        } as Application)
      : [];
  });
  const validated = commit(path, oneValuesFile("1.5.0", 4), base);
  const commits = withChanges(path, base, (turn) => oneValuesFile(`2.${turn}.0`), sharedFiles("256Mi"));
  return { path, applications, commits: { ...commits, validated } };
}

/** A copy of a real repository, in which each chart that renders offline gets one more ConfigMap for the changes to edit. */
export async function realSubject(path: string, original: string): Promise<Subject> {
  git(dirname(path), "clone", "--quiet", "--shared", resolve(original), path);
  git(path, "remote", "set-url", "origin", git(original, "remote", "get-url", "origin"));
  const isChart = ({ spec }: Application) => existsSync(join(path, spec.source?.path ?? "", "Chart.yaml"));
  const applications = (await applicationsIn(path, "HEAD")).filter(isChart);
  const valuesOf = ({ spec: { source } }: Application) =>
    join(source?.path ?? "", source?.helm?.valueFiles?.at(-1) ?? "values.yaml");
  const text = (file: string) => (existsSync(join(path, file)) ? readFileSync(join(path, file), "utf8") : "");
  const file = applications.map(valuesOf).find((candidate) => /^\w+:/m.test(text(candidate)));
  if (!file) throw new Error(`${original} has no chart that renders offline`);
  const probes = (word: string) => {
    const probe = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: bench-{{ .Release.Name }}\ndata:\n  word: "${word}-{{ .Values.bench }}"\n`;
    return Object.fromEntries(
      applications.map(({ spec }) => [join(spec.source?.path ?? "", "templates/bench.yaml"), probe]),
    );
  };
  const values = text(file);
  const one = (turn: number) => ({ [file]: `${values}\nbench: edit${turn}\n` });
  return { path, applications, commits: withChanges(path, commit(path, probes("before")), one, probes("after")) };
}
