import { attempt, NotChecked, Refused } from "../../../io/errors.ts";
import type { Document } from "../../../model/kube/document.ts";
import { YamlError } from "../../../model/kube/yaml.ts";
import { code } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import { escapes, globBase, isWithin, joinPath, parentOf } from "../../../util/paths.ts";
import type { Session } from "../../session.ts";
import { capabilitiesOf } from "../capabilities.ts";
import { chunksOf, lineAt } from "../documents.ts";
import type { Job, Recipe, Renderer, Target } from "../job.ts";
import { Assembly } from "../kustomize/fetch.ts";
import { kustomizeReads } from "../kustomize/kustomize.ts";
import { kustomizationIn } from "../kustomize/references.ts";
import { walkKustomization } from "../kustomize/tree.ts";
import { isEncrypted } from "../sops.ts";
import { mayVary } from "../unstable.ts";
import { REPO, Workspace } from "../workspace.ts";
import type { Plugin } from "./definition.ts";
import { pluginEnvironment, runnerFor } from "./runner.ts";

const EXCUSES: [RegExp, string][] = [
  [
    /cluster unreachable|kubeconfig|localhost:8080|no configuration has been provided/i,
    "must read the cluster, which syncplan never lets it do. Give it an offline mode.",
  ],
  [
    /dial tcp|proxyconnect|could not resolve|failed to connect|transport '\w+' not allowed|no such host/i,
    "needs the network. The operator can grant it in `SYNCPLAN_NETWORK_PLUGINS`.",
  ],
  [
    /\bsops\b|helm-secrets|"secrets"|decrypt|\bvault\b/i,
    "must decrypt or fetch a secret, which syncplan never does. Give it a mode that leaves placeholders.",
  ],
  [
    /exit status 12[67]|executable file not found|: (command )?not found/,
    "needs a program that is not installed. Put it on the PATH.",
  ],
];
const UP_AND_OUT = /(?:\.\.\/)+[^\s"'`,:;()[\]<>|&]*/g;

/** Whether its `fileName` or `find.glob` matches; undefined when it has neither. */
export function matchesByName({ spec: { discover } }: Plugin, { files, path }: Job): boolean | undefined {
  const pattern = discover.fileName || discover.find.glob;
  if (!pattern) return undefined;
  const glob = joinPath(path.replace(/[*?[\]{}]/g, "\\$&"), pattern);
  return (
    files.stat(joinPath(path, pattern)) !== undefined ||
    files.glob(glob, discover.fileName ? "path" : "doublestar").length > 0
  );
}

/** Whether its discovery rule matches; undefined when it has none. */
export async function discovers(plugin: Plugin, job: Job, session: Session): Promise<boolean | undefined> {
  const { find } = plugin.spec.discover;
  const byName = matchesByName(plugin, job);
  if (byName !== undefined || !find.command.length) return byName;
  const workspace = new Workspace().mount(REPO, job.files, [job.path]);
  const env = pluginEnvironment(job, steadyVariables(job, plugin.text));
  const answer = await session.cache.through(keyOf("discover", plugin.id, workspace.key(), env), async () => {
    const runner = await runnerFor(plugin, job, session);
    return session.processes(() =>
      session.sandbox.within(async (root) => {
        await workspace.materialize(root);
        const { code, stdout } = await runner.run(find, root, env);
        return Buffer.from(code === 0 && stdout.toString().trim() ? "yes" : "");
      }),
    );
  });
  return answer.length > 0;
}

/** The commit changes with every push, so it is left out unless something reads it. */
function steadyVariables({ variables, source }: Job, texts: string): Record<string, string> {
  if ((texts + JSON.stringify(source)).includes("ARGOCD_APP_REVISION")) return variables;
  const zeroed = ([name, value]: [string, string]): [string, string] => [
    name,
    name.startsWith("ARGOCD_APP_REVISION") ? value.replace(/./g, "0") : value,
  ];
  return Object.fromEntries(Object.entries(variables).map(zeroed));
}

/** Its folder, and whatever a `../` in there, in its definition or in its parameters points to. It may read more. */
async function likelyReads(job: Job, session: Session, definition = ""): Promise<string[]> {
  const paths = new Set([
    job.path,
    ...(kustomizationIn(job.files, job.path) ? await kustomizeReads(job, session) : []),
  ]);
  const follow = (text: string, folder: string): void => {
    for (const [written] of text.matchAll(UP_AND_OUT)) {
      const path = joinPath(folder, /[*?{$]/.test(written) ? globBase(written.replace("$", "*")) : written);
      if (!escapes(path) && !isWithin(folder, path)) paths.add(path);
    }
  };
  follow(`${definition} ${JSON.stringify(job.source.plugin ?? "")}`.replaceAll("\\", " "), job.path);
  for (const path of paths) {
    const files = job.files.files(path).filter((file) => !file.endsWith(".md"));
    const texts = await Promise.all(files.map((file) => job.files.text(file)));
    for (const [index, file] of files.entries()) follow(texts[index] ?? "", parentOf(file));
  }
  return [...paths];
}

function readOutput(stdout: Buffer, session: Session): Document[] {
  return [...chunksOf(stdout)].flatMap(({ bytes, offset }) => {
    try {
      return session.documents.read(bytes);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      const line = lineAt(stdout, offset) + (error.line ?? 1) - 1;
      const advice = "A plugin must print only YAML or JSON there, and send its messages to stderr";
      throw new Refused(`stray text on the plugin's stdout, near line ${line} (${error.message}). ${advice}`);
    }
  });
}

async function prepare(plugin: Plugin, job: Job, target: Target, session: Session): Promise<Recipe> {
  const runner = await runnerFor(plugin, job, session);
  const likely = await likelyReads(job, session, plugin.text);
  const contents = await Promise.all(
    likely.flatMap((path) => job.files.files(path)).map((file) => job.files.read(file)),
  );
  const texts = contents.map((content) => content?.toString() ?? "").join("\n");
  // Like Argo CD, it gets the whole repository. Prose is left out, so that editing it keeps the cache.
  const others = job.files
    .files()
    .filter((file) => !file.endsWith(".md") && job.files.isFile(file) && job.files.entry(file)?.type !== "link");
  const workspace = new Workspace().mount(REPO, job.files, [...likely, ...others]);
  const assembly = new Assembly(workspace, job.side, session);
  if (plugin.text.includes("kustomize") && !runner.network && kustomizationIn(job.files, job.path)) {
    const failure = await attempt(assembly.add(REPO, job.files, await walkKustomization(job.files, job.path)));
    if (failure instanceof NotChecked) throw failure;
  }
  const { kubeVersion, apiVersions } = await capabilitiesOf(target, session);
  const env = pluginEnvironment(job, {
    ...steadyVariables(job, plugin.text + texts),
    KUBE_VERSION: kubeVersion,
    KUBE_API_VERSIONS: apiVersions,
  });
  const origin = {
    path:
      kustomizationIn(job.files, job.path) ??
      job.files.children(job.path).find((file) => job.files.isFile(file)) ??
      job.path,
  };
  return {
    key: ["plugin", plugin.id, runner.versions, job.path, env],
    workspace,
    floats: runner.network,
    mayVary: assembly.mayVary || mayVary(texts),
    missing: assembly.missing,
    charts: assembly.charts,
    placeholders:
      assembly.placeholders ||
      /vault|avp/.test(plugin.name) ||
      /<(path:|[\w-]+#)|avp\.kubernetes\.io/.test(texts) ||
      isEncrypted(Buffer.from(texts)),
    excuse(message) {
      const reason = EXCUSES.find(([pattern]) => pattern.test(message))?.[1];
      return reason && `The plugin ${code(plugin.name)} ${reason}`;
    },
    async run(root) {
      let stdout: Buffer = Buffer.alloc(0);
      for (const step of [plugin.spec.init, plugin.spec.generate].filter(({ command }) => command.length)) {
        const result = await runner.run(step, root, env);
        if (result.code !== 0)
          throw new Refused(`plugin failed, exit status ${result.code}: ${result.stderr.trim().slice(-1800)}`, origin);
        stdout = result.stdout;
      }
      return readOutput(stdout, session).map((document) => ({ ...document, origin }));
    },
  };
}

export function pluginRenderer(plugin: Plugin): Renderer {
  return {
    reads: (job, session) => likelyReads(job, session, plugin.text),
    prepare: (job, target, session) => prepare(plugin, job, target, session),
  };
}

/** For a source whose plugin we do not have, or may not run. */
export function absentPlugin(reason: NotChecked): Renderer {
  return { reads: (job, session) => likelyReads(job, session), prepare: () => Promise.reject(reason) };
}
