import { type JsonObject, listAt } from "../../../model/json.ts";
import { parseYaml } from "../../../model/kube/yaml.ts";
import { attempt, NotChecked, Refused } from "../../errors.ts";
import { keyOf } from "../../hash.ts";
import { Workspace } from "../../render/workspace.ts";
import type { Session } from "../../session.ts";
import { HELPERS, rewriteForHelm } from "./rewrite.ts";

/** Templates to fill in with one set of parameters. */
export interface Batch {
  templates: string[];
  params: JsonObject;
}

// Helm deletes "<no value>" from its output, which base64 hides from it.
const DRIVER = `rows:
{{- range .Values.rows | mustFromJson }}{{ $params := .params }}
- [{{ range .templates }}"{{ include (printf "set/templates/_%v" .) $params | b64enc }}",{{ end }}]
{{- end }}
`;
const CERTAIN =
  /map has no entry for key.*|(?<=execution error at \(.*\): ).*|(?<=parse error at \(.*\): )(?!function).*/;

async function runHelm(workspace: Workspace, session: Session): Promise<Buffer> {
  const tool = await session.tools.get("helm");
  const args = ["template", "set", "--set-file", "rows=rows.json"];
  return session.cache.through(keyOf("go template", tool.version, workspace.key()), async () => {
    const { code, stdout, stderr } = await session.processes(() =>
      session.sandbox.within(async (root) => {
        await workspace.materialize(root);
        return session.sandbox.run({ program: tool.program, args, root, mounts: [tool.mount] });
      }),
    );
    return code === 0 ? stdout : Buffer.from(JSON.stringify({ error: stderr }));
  });
}

/** Evaluates Go templates, all in one run of Helm. Throws `Refused` only for what is sure to fail in Argo CD too. */
export async function evaluateGo(batches: Batch[], options: readonly string[], session: Session): Promise<string[][]> {
  const numbers = new Map(
    [...new Set(batches.flatMap(({ templates }) => templates))].map((template, index) => [template, index]),
  );
  if (!numbers.size) return batches.map(() => []);
  const rows = batches.map(({ templates, params }) => ({
    params,
    templates: templates.map((template) => String(numbers.get(template))),
  }));
  const workspace = new Workspace()
    .write("set/Chart.yaml", "{apiVersion: v2, name: set, version: 1.0.0}")
    .write("set/templates/_helpers", HELPERS)
    .write("set/templates/rows.yaml", DRIVER)
    .write("rows.json", JSON.stringify(rows));
  for (const [template, number] of numbers)
    workspace.write(`set/templates/_${number}`, rewriteForHelm(template, options));

  const output = await session.templates.get(keyOf(workspace.key()), () => attempt(runHelm(workspace, session)));
  if (output instanceof Error) throw output;
  const result = parseYaml(output.toString());
  const error = result && typeof result === "object" && "error" in result ? String(result.error) : undefined;
  if (error === undefined) {
    return listAt(result, "rows").map((row) =>
      listAt(row).map((text) => Buffer.from(String(text), "base64").toString()),
    );
  }
  const certain = CERTAIN.exec(error)?.[0];
  if (certain) throw new Refused(`failed to execute go template: ${certain}`);
  const said = error
    .replace(/\s*Use --debug.*/s, "")
    .split(/>:\s+|\): /)
    .at(-1)
    ?.trim()
    .slice(0, 300);
  throw new NotChecked(`A Go template could not be evaluated (${said}). Check it with \`argocd appset generate\`.`);
}
