import { NotChecked, Refused } from "../../../io/errors.ts";
import type { Tool } from "../../../io/tools/toolbox.ts";
import type { Json } from "../../../model/json.ts";
import type { Document } from "../../../model/kube/document.ts";
import { escapes, joinPath, nameOf, parentOf } from "../../../util/paths.ts";
import type { RenderContext } from "../core/context.ts";
import { documentsOfValue } from "../core/documents.ts";
import { expand, type ManifestRequest } from "../core/source-renderer.ts";
import { REPO } from "../core/workspace.ts";

const COMMENT = String.raw`\/\/.*|#.*|\/\*[^]*?\*\/`;
const TEXT_BLOCK = String.raw`\|\|\|-?[ \t\r]*\n+([ \t]+).*\n(?:\1.*\n|\n)*[ \t]*\|\|\|`;
const STRING = String.raw`@"(?:[^"]|"")*"|@'(?:[^']|'')*'|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'`;
const TOKEN = new RegExp(`${COMMENT}|${TEXT_BLOCK}|${STRING}|[A-Za-z_]\\w*|\\S`, "g");

/** The same flags as the `jsonnet` command, for the Python module. */
const PYTHON = `
import sys, _jsonnet
options = dict(jpathdir=[], ext_vars={}, ext_codes={}, tla_vars={}, tla_codes={})
names = {"--ext-str": "ext_vars", "--ext-code": "ext_codes", "--tla-str": "tla_vars", "--tla-code": "tla_codes"}
for flag, value in zip(sys.argv[1:-1:2], sys.argv[2:-1:2]):
    if flag == "--jpath": options["jpathdir"].append(value)
    else: options[names[flag]].update([value.split("=", 1)])
try: sys.stdout.buffer.write(_jsonnet.evaluate_file(sys.argv[-1], **options).encode())
except RuntimeError as error: sys.exit(str(error))
`;

/** An import's path is always a literal. It is undefined here when it is spelt in a way that we do not read. */
function importsIn(program: string): { path: string | undefined; isCode: boolean }[] {
  const tokens = (program.match(TOKEN) ?? []).filter((token) => !/^(\/\/|#|\/\*)/.test(token));
  return tokens.flatMap((token, index) => {
    if (!/^import(str|bin)?$/.test(token)) return [];
    return { path: /^@?["']([^"'\\]+)["']$/.exec(tokens[index + 1] ?? "")?.[1], isCode: token === "import" };
  });
}

function searchPath({ path, source }: ManifestRequest): string[] {
  return [path, ...(source.directory?.jsonnet?.libs ?? []).map((lib) => joinPath(lib))];
}

function variableFlags({ source, variables }: ManifestRequest): string[] {
  const { extVars = [], tlas = [] } = source.directory?.jsonnet ?? {};
  const flags = (kind: string, list: typeof tlas): string[] =>
    list.flatMap(({ name, value, code }) => [
      `--${kind}-${code ? "code" : "str"}`,
      `${name.replaceAll("=", "")}=${expand(value, variables)}`,
    ]);
  return [...flags("ext", extVars), ...flags("tla", tlas)];
}

export function jsonnetKey(request: ManifestRequest): unknown {
  return [searchPath(request), variableFlags(request)];
}

/** Every place where an import is looked for, and a refusal if one of them is outside the repository. */
export async function jsonnetImports(
  request: ManifestRequest,
  programs: string[],
): Promise<{ paths: string[]; refusal?: NotChecked }> {
  const libraries = searchPath(request).reverse();
  const paths = new Set<string>();
  const seen = new Set(programs);
  let outside = libraries.some(escapes) ? "jsonnet.libs" : undefined;
  const follow = (program: string, folder: string, where: string): void => {
    for (const { path, isCode } of importsIn(program)) {
      for (const base of [folder, ...libraries]) {
        const real = path && !path.startsWith("/") ? request.files.resolve(`${base}/${path}`) : undefined;
        if (!path || !real || escapes(joinPath(base, path))) {
          outside ??= where;
          break;
        }
        for (const found of [real.path, ...real.links]) paths.add(found);
        if (!request.files.isFile(real.path)) continue;
        // A file that is reached through a link looks for its own imports beside the link.
        if (isCode) seen.add(real.links.length && seen.size < 10_000 ? `${base}/${path}` : real.path);
        break;
      }
    }
  };
  const flags = variableFlags(request);
  for (const [index, flag] of flags.entries()) {
    if (index % 2 && flags[index - 1]?.endsWith("-code")) follow(flag.slice(flag.indexOf("=") + 1), "", "a variable");
  }
  for (const file of seen) follow(await request.files.text(file), parentOf(file), file);
  return {
    paths: [...paths],
    refusal: outside ? new NotChecked({ kind: "jsonnet-import", file: outside }) : undefined,
  };
}

export async function evaluateJsonnet(
  request: ManifestRequest,
  file: string,
  tool: Tool,
  root: string,
  context: RenderContext,
): Promise<Document[]> {
  const cwd = `${root}/${REPO}`;
  const flags = [
    ...searchPath(request).flatMap((folder) => ["--jpath", `${cwd}/${folder}`]),
    ...variableFlags(request),
  ];
  const args = [...(nameOf(tool.program) === "python" ? ["-I", "-c", PYTHON] : []), ...flags, `${cwd}/${file}`];
  const result = await context.sandbox.run({ program: tool.program, args, root, cwd, mounts: [tool.mount] });
  if (result.code !== 0) {
    const [, path = file, line] = /([^\s:]+):\(?(\d+):\d+/.exec(result.stderr.replaceAll(`${cwd}/`, "")) ?? [];
    const location = request.files.isFile(path)
      ? { path: joinPath(path), line: Number(line) || undefined }
      : { path: file };
    throw new Refused(`Failed to evaluate jsonnet "${nameOf(file)}": ${result.stderr.trim()}`, location);
  }
  const output: Json = JSON.parse(result.stdout.toString());
  const documents = (Array.isArray(output) ? output : [output]).flatMap((value) => documentsOfValue(value));
  return documents.map((document) => ({ ...document, origin: { path: file } }));
}
