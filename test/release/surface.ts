import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { GitHubDouble } from "../bot/support/github.ts";
import { GitLabDouble } from "../bot/support/gitlab.ts";
import { cleanEnv, Service } from "../bot/support/processes.ts";

const ROUTES = [
  "GET /healthz",
  "GET /readyz",
  "GET /metrics",
  "GET /reports/token",
  "POST /api/github/webhooks",
  "POST /api/gitlab/webhooks",
];

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, capture]) => capture);

/** Every field of a JSON Schema as a path, with its types and the values that it can have. */
function* fieldsOf(schema, path = "", root = schema) {
  if (typeof schema !== "object") return;
  if (schema.$ref) return yield* fieldsOf(root.$defs[schema.$ref.split("/").at(-1)], path, root);
  if (schema.type) yield `${path}: ${schema.type}`;
  for (const value of schema.enum ?? [schema.const].filter((each) => each !== undefined)) yield `${path} = ${value}`;
  for (const option of schema.anyOf ?? schema.oneOf ?? []) yield* fieldsOf(option, path, root);
  for (const [key, inner] of Object.entries(schema.properties ?? {})) yield* fieldsOf(inner, `${path}.${key}`, root);
  for (const key of schema.required ?? []) yield `${path}.${key} is required`;
  yield* fieldsOf(schema.items, `${path}[]`, root);
  yield* fieldsOf(schema.additionalProperties, `${path}.*`, root);
}

function commandsOf(syncplan: (...args: string[]) => string) {
  return captures(syncplan("--help").split("Commands:")[1], /^ {2}(?!help)(\w+)/gm).flatMap((command) => {
    const options = syncplan(command, "--help")
      .split(/^ {2}(?=--)/m)
      .slice(1);
    return [
      command,
      ...options.flatMap((option) => {
        const flag = `${command} ${option.split(/\s/)[0]}`;
        const choices = captures(/choices:(.*?)default/s.exec(option)?.[1] ?? "", /"(\w+)"/g);
        return [flag, ...choices.map((choice) => `${flag} ${choice}`)];
      }),
    ];
  });
}

async function serviceSurface(program: string) {
  const forges = await Promise.all([new GitHubDouble().start(), new GitLabDouble().start()]);
  const service = new Service(Object.assign({}, ...forges.map((forge) => forge.env())), ["serve"], program);
  try {
    await service.start();
    const routes = ROUTES.map(async (route) => {
      const [method, path] = route.split(" ");
      const reply = await fetch(service.url + path, { method });
      return `${route} ${reply.status} ${reply.headers.get("content-type")?.split(";")[0]}`;
    });
    const metrics = captures(await (await fetch(`${service.url}/metrics`)).text(), /^# TYPE (syncplan_.*)/gm);
    return { routes: await Promise.all(routes), metrics };
  } finally {
    await Promise.all([service.dispose(), ...forges.map((forge) => forge.stop())]);
  }
}

/** What the built package in `root` offers to programs, as lists that may grow and never shrink. */
export async function surfaceOf(root: string) {
  const program = join(root, "dist/cli/main.js");
  const syncplan = (...args: string[]) =>
    execFileSync(process.execPath, [program, ...args], { env: cleanEnv({}), encoding: "utf8" });
  const schema = (name: string) => JSON.parse(readFileSync(join(root, "schemas", `${name}.schema.json`), "utf8"));
  const code = readdirSync(join(root, "dist"), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".js"))
    .map((path) => readFileSync(join(root, "dist", path), "utf8"))
    .join("\n");
  // Read from the environment, or a key of a schema that parses it. A mention in a message does not count.
  const variables = [
    ...captures(code, /\benv\w*\.((?:SYNCPLAN|ARGOCD|GITHUB|GITLAB|XDG)_[A-Z_]+)\b(?! = )/g),
    ...captures(
      code,
      /^ +((?:SYNCPLAN|GITHUB|GITLAB|CI|REDIS|LOG)_[A-Z_]+|APP_ID|PRIVATE_KEY|WEBHOOK_SECRET|PORT|HOST): /gm,
    ),
    ...captures(code, /`(SYNCPLAN_[A-Z_]+_)\$\{/g),
    ...captures(code, /marker: "(\w+)"/g),
  ];
  const surface = {
    commands: commandsOf(syncplan),
    rules: captures(syncplan("explain"), /^ {2}([a-z-]+) /gm),
    planFields: [...fieldsOf(schema("plan"))],
    configurationKeys: [...fieldsOf(schema("config"))].filter((line) => !line.endsWith("is required")),
    // One that syncplan sets for a child process is not the operator's.
    variables: variables.filter((name) => !code.includes(`env.${name} = `)),
    ...(await serviceSurface(program)),
  };
  return Object.fromEntries(Object.entries(surface).map(([name, items]) => [name, [...new Set(items)].sort()]));
}
