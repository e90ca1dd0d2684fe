import { setTimeout as sleep } from "node:timers/promises";
import type { Cache } from "../../../../io/disk/cache.ts";
import { NotChecked, Refused } from "../../../../io/errors.ts";
import type { Sandbox } from "../../../../io/process/sandbox.ts";
import type { Toolbox } from "../../../../io/tools/toolbox.ts";
import type { Toolchain } from "../../../../io/tools/toolchain.ts";
import { DEFAULT_ARGOCD } from "../../../../model/argocd/version.ts";
import { type JsonObject, listAt } from "../../../../model/json.ts";
import { parseYaml } from "../../../../model/kube/yaml.ts";
import { keyOf } from "../../../../util/hash.ts";
import { Memo } from "../../../../util/memo.ts";
import { Workspace } from "../../../render/core/workspace.ts";
import { HELPERS, rewriteForHelm } from "./rewrite.ts";

/** Templates to fill in with one set of parameters. */
export interface TemplateRow {
  templates: string[];
  params: JsonObject;
}

/** One caller's rows, and each of their templates as rewritten for Helm. */
interface Request {
  rows: TemplateRow[];
  rewritten: Map<string, string>;
}

type Answer = { texts: string[][] } | { error: string };

// Helm deletes "<no value>" from its output, which base64 hides from it.
const DRIVER = `rows:
{{- range .Values.rows | mustFromJson }}{{ $params := .params }}
- [{{ range .templates }}"{{ include (printf "set/templates/_%s" .) $params | b64enc }}",{{ end }}]
{{- end }}
`;
const CERTAIN =
  /map has no entry for key.*|(?<=execution error at \(.*\): ).*|(?<=parse error at \(.*\): )(?!function).*/;
const GATHER_MS = 5;

/** Evaluates Go templates with Helm's engine. Sets that ask at about the same time share one run of it. */
export class GoTemplates {
  readonly #tools: Toolbox;
  readonly #sandbox: Sandbox;
  readonly #cache: Cache;
  readonly #answers = new Memo<Promise<Buffer>>();
  #gathering: { requests: Request[]; answers: Promise<Answer[]> } | undefined;
  #lastRun: Promise<unknown> = Promise.resolve();

  constructor({ tools, sandbox, cache }: Toolchain) {
    this.#tools = tools;
    this.#sandbox = sandbox;
    this.#cache = cache;
  }

  /** Throws `Refused` only for what is sure to fail in Argo CD too. */
  async evaluate(rows: TemplateRow[], options: readonly string[]): Promise<string[][]> {
    const distinct = [...new Set(rows.flatMap(({ templates }) => templates))];
    if (!distinct.length) return rows.map(() => []);
    const request = {
      rows,
      rewritten: new Map(distinct.map((template) => [template, rewriteForHelm(template, options)])),
    };
    const key = keyOf(
      "go template",
      (await this.#tools.bundledWith(DEFAULT_ARGOCD, "helm")).version,
      HELPERS,
      [...request.rewritten],
      rows,
    );
    const ask = async (): Promise<Buffer> => Buffer.from(JSON.stringify(await this.#ask(request)));
    const answer: Answer = JSON.parse((await this.#answers.get(key, () => this.#cache.through(key, ask))).toString());
    if ("texts" in answer) return answer.texts;
    const certain = CERTAIN.exec(answer.error)?.[0];
    if (certain) throw new Refused(`failed to execute go template: ${certain}`);
    const said = answer.error
      .replace(/\s*Use --debug.*/s, "")
      .split(/>:\s+|\): /)
      .at(-1)
      ?.trim()
      .slice(0, 300);
    throw new NotChecked({ kind: "go-template", output: said ?? "" });
  }

  async #ask(request: Request): Promise<Answer | undefined> {
    // Helm's named templates are global, so a set that defines one must not meet another's.
    if ([...request.rewritten.keys()].some((template) => /\b(define|block)\b/.test(template)))
      return (await this.#run([request]))[0];
    if (!this.#gathering) {
      const requests: Request[] = [];
      const answers = Promise.allSettled([this.#lastRun, sleep(GATHER_MS)]).then(() => {
        this.#gathering = undefined;
        return this.#run(requests);
      });
      this.#gathering = { requests, answers };
      this.#lastRun = answers;
    }
    const { requests, answers } = this.#gathering;
    const index = requests.push(request) - 1;
    return (await answers)[index];
  }

  async #run(requests: Request[]): Promise<Answer[]> {
    const workspace = new Workspace()
      .write("set/Chart.yaml", "{apiVersion: v2, name: set, version: 1.0.0}")
      .write("set/templates/_helpers", HELPERS)
      .write("set/templates/rows.yaml", DRIVER);
    const rows = requests.flatMap(({ rows: own, rewritten }) => {
      const names = new Map([...rewritten].map(([template, text]) => [template, keyOf(text)]));
      for (const text of rewritten.values()) workspace.write(`set/templates/_${keyOf(text)}`, text);
      return own.map(({ params, templates }) => ({
        params,
        templates: templates.map((template) => names.get(template)),
      }));
    });
    workspace.write("rows.json", JSON.stringify(rows));
    const { program, mount } = await this.#tools.bundledWith(DEFAULT_ARGOCD, "helm");
    const { code, stdout, stderr } = await this.#sandbox.within(async (root) => {
      await workspace.materialize(root);
      return this.#sandbox.run({
        program,
        args: ["template", "set", "--set-file", "rows=rows.json"],
        root,
        mounts: [mount],
      });
    });
    if (code === 0) {
      const decode = (text: unknown): string => Buffer.from(String(text), "base64").toString();
      const texts = listAt(parseYaml(stdout.toString()), "rows").map((row) => listAt(row).map(decode));
      return requests.map((request) => ({ texts: texts.splice(0, request.rows.length) }));
    }
    if (requests.length === 1) return [{ error: stderr }];
    // One set's error fails the whole run, so the batch is halved until that set stands alone.
    const half = requests.length >> 1;
    return [...(await this.#run(requests.slice(0, half))), ...(await this.#run(requests.slice(half)))];
  }
}
