import { availableParallelism, homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { UnusableInput } from "../errors.ts";
import { type ArgoServer, readServers } from "./argocd-servers.ts";

export interface GitHubApp {
  id: string;
  privateKey: string;
  /** By default, that of the repository. */
  installationId?: string;
  apiUrl: string;
}

/** A login for one repository, or for every URL under a prefix. */
export interface Credential {
  url: string;
  prefix: boolean;
  username?: string;
  password?: string;
  bearerToken?: string;
  sshPrivateKey?: string;
  githubApp?: GitHubApp;
  /** A client certificate and its key, in PEM. */
  certificate?: { cert: string; key: string };
  /** The server's certificate or host key is not checked. */
  insecure?: boolean;
  /** The name by which a chart's `@name` dependency means this repository. */
  name?: string;
  /** A registry that speaks plain HTTP. */
  plainHttp?: boolean;
}

/** What whoever runs syncplan decides. Nothing here ever comes from a repository. */
export interface RuntimeSettings {
  /** Pull requests come from other people, as in the service; on a laptop they are the user's own. */
  untrusted: boolean;
  cacheDir: string;
  toolsDir: string;
  /** Stands in for the makers' download sites. */
  toolsMirror?: string;
  /** Where programs are looked for. */
  path: string;
  pluginsDir?: string;
  /** The bundled plugin definitions to turn on. */
  readyPlugins: string[];
  /** Plugins that may use the network. */
  networkPlugins: string[];
  sandbox: boolean;
  unsandboxedPlugins: boolean;
  /**
   * `auto` takes the nearest version that can be had, `required` only the cluster's own, and `off` starts no server.
   */
  apiServer: "auto" | "off" | "required";
  /** A folder of Rego policies for every repository. */
  regoDir?: string;
  /** Kustomize flags that run programs or lift load restrictions, and that a repository may turn on. */
  kustomizeFlags: string[];
  /** A file or folder of Argo CD repository Secrets. */
  credentialsPath?: string;
  credentials: Credential[];
  /** Globs on `host` or `host/path`. With any, nothing else is downloaded. A listed host may be private. */
  allowedSources: string[];
  /** Hosts that may have private addresses, without limiting the others. */
  privateHosts: string[];
  forgeHosts: string[];
  /** Which repository may read which other with a credential: globs on `host/owner/name`. */
  crossRepository: { reader: string; source: string }[];
  offline: boolean;
  /** How the images that a change brings in are looked up. Absent where they are not. */
  images?: {
    /** Each stands in for a registry, or for a path in one. */
    mirrors: { prefix: string; mirror: string }[];
    /** Docker's `config.json`. */
    loginsFile: string;
  };
  /** Folders or URLs with the schemas of custom resources. Absent for the public catalogue. */
  schemas?: string[];
  /** Folders that stand in for Git or chart repositories. */
  localRepositories: { url: string; folder: string }[];
  /** Proxy and certificate variables, for downloads and for plugins that have the network. */
  network: Record<string, string>;
  /** The Argo CDs whose live state may be read. */
  live: { servers: ArgoServer[]; caFile?: string; timeoutSeconds: number; stuckSeconds: number };
  limits: Limits;
}

export interface Limits {
  /** For proving all the fixes of one plan. */
  fixSeconds: number;
  renderSeconds: number;
  renderMemoryBytes: number;
  outputBytes: number;
  /** Of one source of an Application. */
  objects: number;
  fileBytes: number;
  downloadBytes: number;
  applications: number;
  cacheBytes: number;
  concurrency: number;
}

const bytes = (megabytes: number): number => Math.ceil(megabytes * 2 ** 20);
const NETWORK_VARIABLES = /^(https?_proxy|no_proxy|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO|NODE_EXTRA_CA_CERTS)$/i;

const list = z
  .string()
  .default("")
  .transform((text) => text.split(/[\s,]+/).filter(Boolean));
const pairs = z
  .string()
  .default("")
  .transform((text) => text.split(/[\n,]/).flatMap((pair) => pair.trim() || []))
  .pipe(z.array(z.string().regex(/^[^=]+=.+$/, "expected a list of LEFT=RIGHT")))
  .transform((items) =>
    items.map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)] as const),
  );
const folder = z
  .string()
  .transform((path) => resolve(path))
  .optional();
const schemaLocations = z.string().transform((text) => {
  // kubeconform's templates may have spaces inside their braces.
  const locations = text
    .replace(/\{\{\s*(\S+?)\s*\}\}/g, "{{$1}}")
    .split(/[\s,]+/)
    .filter(Boolean);
  return text === "off" ? [] : locations.map((one) => (/^https?:\/\//.test(one) ? one : resolve(one)));
});
const count = z.coerce.number().positive();

const variables = z.object({
  SYNCPLAN_CACHE_DIR: folder,
  SYNCPLAN_TOOLS_DIR: folder,
  SYNCPLAN_TOOLS_MIRROR: z.url().optional(),
  SYNCPLAN_PLUGINS: folder,
  SYNCPLAN_READY_PLUGINS: list,
  SYNCPLAN_NETWORK_PLUGINS: list,
  SYNCPLAN_SANDBOX: z.stringbool().default(true),
  SYNCPLAN_UNSANDBOXED_PLUGINS: z.stringbool().optional(),
  SYNCPLAN_API_SERVER: z.enum(["auto", "off", "required"]).default("auto"),
  SYNCPLAN_REGO: folder,
  SYNCPLAN_KUSTOMIZE_FLAGS: list,
  SYNCPLAN_CREDENTIALS: folder,
  SYNCPLAN_ALLOWED_SOURCES: list,
  SYNCPLAN_PRIVATE_HOSTS: list,
  SYNCPLAN_CROSS_REPOSITORY: pairs,
  SYNCPLAN_OFFLINE: z.stringbool().default(false),
  SYNCPLAN_LOCAL_REPOSITORIES: pairs,
  SYNCPLAN_VERIFY_IMAGES: z.stringbool().default(true),
  SYNCPLAN_REGISTRY_MIRRORS: pairs,
  SYNCPLAN_SCHEMAS: schemaLocations.optional(),
  SYNCPLAN_ARGOCD_SERVERS: pairs,
  SYNCPLAN_ARGOCD_CA: folder,
  SYNCPLAN_ARGOCD_TIMEOUT_SECONDS: count.default(10),
  SYNCPLAN_STUCK_SECONDS: count.default(900),
  SYNCPLAN_FIX_SECONDS: z.coerce.number().nonnegative().default(60),
  SYNCPLAN_RENDER_SECONDS: count.default(90),
  SYNCPLAN_RENDER_MEMORY_MB: count.default(4096),
  SYNCPLAN_MAX_OUTPUT_MB: count.default(100),
  SYNCPLAN_MAX_FILE_MB: count.default(50),
  SYNCPLAN_MAX_DOWNLOAD_MB: count.default(200),
  SYNCPLAN_MAX_OBJECTS: count.default(20_000),
  SYNCPLAN_MAX_APPLICATIONS: count.default(20_000),
  SYNCPLAN_CACHE_MB: count.default(2048),
  SYNCPLAN_RENDER_CONCURRENCY: count.int().optional(),
});

/** `service` selects the defaults for other people's pull requests. Throws `UnusableInput`, naming the variable. */
export function readRuntimeSettings(env: NodeJS.ProcessEnv, mode: "cli" | "service" = "cli"): RuntimeSettings {
  const set = Object.entries(env).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const parsed = variables.safeParse(Object.fromEntries(set));
  if (!parsed.success) {
    throw new UnusableInput(
      parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("\n"),
    );
  }
  const given = parsed.data;
  const home = join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "syncplan");
  return {
    untrusted: mode === "service",
    cacheDir: given.SYNCPLAN_CACHE_DIR ?? join(home, "cache"),
    toolsDir: given.SYNCPLAN_TOOLS_DIR ?? join(home, "tools"),
    toolsMirror: given.SYNCPLAN_TOOLS_MIRROR,
    path: env.PATH ?? "/usr/local/bin:/usr/bin:/bin",
    pluginsDir: given.SYNCPLAN_PLUGINS,
    readyPlugins: given.SYNCPLAN_READY_PLUGINS,
    networkPlugins: given.SYNCPLAN_NETWORK_PLUGINS,
    sandbox: given.SYNCPLAN_SANDBOX,
    unsandboxedPlugins: given.SYNCPLAN_UNSANDBOXED_PLUGINS ?? mode === "cli",
    apiServer: given.SYNCPLAN_API_SERVER,
    regoDir: given.SYNCPLAN_REGO,
    kustomizeFlags: given.SYNCPLAN_KUSTOMIZE_FLAGS,
    credentialsPath: given.SYNCPLAN_CREDENTIALS,
    credentials: [],
    allowedSources: given.SYNCPLAN_ALLOWED_SOURCES,
    privateHosts: given.SYNCPLAN_PRIVATE_HOSTS,
    forgeHosts: [],
    crossRepository: given.SYNCPLAN_CROSS_REPOSITORY.map(([reader, source]) => ({ reader, source })),
    offline: given.SYNCPLAN_OFFLINE,
    images: given.SYNCPLAN_VERIFY_IMAGES
      ? {
          mirrors: given.SYNCPLAN_REGISTRY_MIRRORS.map(([prefix, mirror]) => ({ prefix, mirror })),
          loginsFile: join(env.DOCKER_CONFIG || join(env.HOME || homedir(), ".docker"), "config.json"),
        }
      : undefined,
    schemas: given.SYNCPLAN_SCHEMAS,
    localRepositories: given.SYNCPLAN_LOCAL_REPOSITORIES.map(([url, path]) => ({ url, folder: resolve(path) })),
    network: Object.fromEntries(set.filter(([name]) => NETWORK_VARIABLES.test(name))),
    live: {
      servers: readServers(env, given.SYNCPLAN_ARGOCD_SERVERS),
      caFile: given.SYNCPLAN_ARGOCD_CA,
      timeoutSeconds: given.SYNCPLAN_ARGOCD_TIMEOUT_SECONDS,
      stuckSeconds: given.SYNCPLAN_STUCK_SECONDS,
    },
    limits: {
      fixSeconds: given.SYNCPLAN_FIX_SECONDS,
      renderSeconds: given.SYNCPLAN_RENDER_SECONDS,
      renderMemoryBytes: bytes(given.SYNCPLAN_RENDER_MEMORY_MB),
      outputBytes: bytes(given.SYNCPLAN_MAX_OUTPUT_MB),
      fileBytes: bytes(given.SYNCPLAN_MAX_FILE_MB),
      downloadBytes: bytes(given.SYNCPLAN_MAX_DOWNLOAD_MB),
      objects: given.SYNCPLAN_MAX_OBJECTS,
      applications: given.SYNCPLAN_MAX_APPLICATIONS,
      cacheBytes: bytes(given.SYNCPLAN_CACHE_MB),
      concurrency: given.SYNCPLAN_RENDER_CONCURRENCY ?? availableParallelism(),
    },
  };
}

/**
 * Counts the forge of `cloneUrl` as listed. Its credential goes to that server alone, and reads another repository
 * only where `crossRepository` allows it.
 */
export function withForge(
  runtime: RuntimeSettings,
  cloneUrl: string,
  login?: { username: string; password: string },
): RuntimeSettings {
  const { host, origin } = new URL(cloneUrl);
  const credentials = login
    ? [...runtime.credentials, { url: `${origin}/`, prefix: true, ...login }]
    : runtime.credentials;
  return { ...runtime, forgeHosts: [...runtime.forgeHosts, host], credentials };
}
