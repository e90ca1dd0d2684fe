import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";

interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  schema: object;
}

interface Operation {
  parameters?: Parameter[];
  requestBody?: { content: Record<string, { schema: object }> };
}

/** Checks requests against GitHub's published description of its API. */
export function openApiChecker() {
  const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
  const { paths, components } = JSON.parse(readFileSync(file, "utf8"));
  const templates = Object.keys(paths).map((path) => ({
    path,
    pattern: new RegExp(`^${path.replace(/\{.*?\}/g, "[^/]+")}$`),
  }));
  // In a URL every value is text; in a body it has its own type.
  const [inBody, inUrl] = [false, true].map((coerceTypes) => {
    const ajv = new Ajv({ strict: false, validateSchema: false, coerceTypes, logger: false });
    return addFormats.default(ajv).addSchema({ components }, "github");
  });
  const compiled = new Map<string, ReturnType<Ajv["compile"]>>();
  const problems = (ajv: Ajv, key: string, schema: object, value: unknown) => {
    const validate =
      compiled.get(key) ?? ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/')));
    compiled.set(key, validate);
    return validate(value) ? [] : [`${key}: ${ajv.errorsText(validate.errors)}`];
  };

  return (method: string, url: URL, body: unknown): string[] => {
    const verb = method.toLowerCase();
    const path = templates.find((each) => each.pattern.test(url.pathname) && paths[each.path][verb])?.path;
    if (!path) return [`${method} ${url.pathname} is not in GitHub's API`];
    const operation: Operation = paths[path][verb];
    const query = (operation.parameters ?? [])
      .map((each): Parameter => (each.$ref ? components.parameters[each.$ref.split("/").at(-1) ?? ""] : each))
      .filter((each) => each.in === "query");
    const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
    const querySchema = { type: "object", properties, additionalProperties: false };
    const bodySchema = operation.requestBody?.content["application/json"]?.schema;
    return [
      ...problems(inUrl, `${method} ${path} query`, querySchema, Object.fromEntries(url.searchParams)),
      ...(bodySchema ? problems(inBody, `${method} ${path} body`, bodySchema, body ?? {}) : []),
    ];
  };
}
