import { applicationSet } from "../support/manifests.ts";

export const SET_URL = "https://git.example.com/acme/load-sets.git";

export const setFiles = {
  "envs/prod/config.json": '{"tier": "gold", "size": 2000000, "db": {"zones": ["a", "b"]}}',
  "envs/qa/deep/config.json": '[{"tier": "tin"}, {"tier": "lead"}]',
  "envs/.hidden/note": "",
  "envs/My_Lab/note": "",
  "teams.yaml": "teams: [{team: red}, {team: blue}]",
};

const git = (more: object) => ({ git: { repoURL: SET_URL, revision: "main", ...more } });
const list = (...elements: object[]) => ({ list: { elements } });
const go = { goTemplate: true };
const set = (generators: object[], name: string, more: object = {}) => applicationSet(generators, name, "web", more);

/** Each set with the names that Argo CD 3.4.3 generates from it; null where it generates none and reports an error. */
export const setCases: [string, object, string[] | null][] = [
  ["list values", set([list({ a: "x", values: { b: "y" } })], "{{a}}-{{ values.b }}-{{c}}"), ["x-y-{{c}}"]],
  ["a number in an old-style list", set([list({ a: 1 })], "{{a}}"), null],
  [
    "directories",
    set(
      [git({ directories: [{ path: "envs/*" }, { path: "envs/qa", exclude: true }] })],
      "{{path[0]}}-{{path.basenameNormalized}}",
    ),
    ["envs-my-lab", "envs-prod"],
  ],
  [
    "directories stay on one level",
    set([git({ directories: [{ path: "**/deep" }, { path: "./envs/*" }] })], "{{path}}"),
    [],
  ],
  [
    "files, where * crosses folders",
    set([git({ files: [{ path: "envs/*/config.json" }] })], "{{path.basename}}-{{tier}}"),
    ["deep-lead", "deep-tin", "prod-gold"],
  ],
  [
    "flattened files",
    set(
      [git({ files: [{ path: "envs/prod" }], values: { v: "{{path.filename}}" } })],
      "{{size}}-{{db.zones.1}}-{{values.v}}",
    ),
    ["2e+06-b-config.json"],
  ],
  [
    "a path prefix",
    set(
      [git({ files: [{ path: "*.json" }, { path: "envs/qa/*", exclude: true }], pathParamPrefix: "p" })],
      "{{ index .p.path.segments 1 }}",
      go,
    ),
    ["prod"],
  ],
  [
    "a selector",
    set(
      [
        {
          ...list({ a: "x", m: { k: 1 } }, { a: "y" }),
          selector: { matchExpressions: [{ key: "m.k", operator: "NotIn", values: ["1"] }] },
        },
      ],
      "{{ .a }}",
      go,
    ),
    ["y"],
  ],
  [
    "a matrix that reads its first generator",
    set(
      [
        {
          matrix: {
            generators: [
              git({ files: [{ path: "teams.yaml" }] }),
              { list: { elements: [], elementsYaml: "{{ .teams | toJson }}" } },
            ],
          },
        },
      ],
      "{{ .team }}",
      go,
    ),
    ["blue", "red"],
  ],
  [
    "a matrix in which the first wins",
    set(
      [{ matrix: { generators: [list({ a: "", m: { x: "1" } }), list({ a: "b", m: { x: "2", y: "3" } })] } }],
      "n{{ .a }}{{ .m.x }}{{ .m.y }}",
      go,
    ),
    ["n13"],
  ],
  ["a matrix with a clash", set([{ matrix: { generators: [list({ a: "1" }), list({ a: "2" })] } }], "{{a}}"), null],
  [
    "values in a matrix",
    set(
      [
        {
          matrix: {
            generators: [
              list({ e: "prod" }),
              git({ directories: [{ path: "envs/{{ .e }}" }], values: { v: "{{ .path.basename | upper }}" } }),
            ],
          },
        },
      ],
      "{{ .values.v }}",
      go,
    ),
    ["PROD"],
  ],
  [
    "a merge",
    set(
      [
        {
          merge: {
            mergeKeys: ["a"],
            generators: [list({ a: "x", b: "1" }, { a: "y", b: "1" }), list({ a: "y", b: "2" }, { a: "z", b: "3" })],
          },
        },
      ],
      "{{a}}{{b}}",
    ),
    ["x1", "y2"],
  ],
  [
    "a merge with a repeated key",
    set([{ merge: { mergeKeys: ["a"], generators: [list({ a: "x" }, { a: "x" }), list()] } }], "{{a}}"),
    null,
  ],
  [
    "a generator's template",
    set(
      [
        {
          list: {
            elements: [{ a: "x" }],
            template: { metadata: { name: "own-{{a}}" }, spec: { project: "", destination: {} } },
          },
        },
        list({ a: "y" }),
      ],
      "{{a}}",
    ),
    ["own-x", "y"],
  ],
  [
    "a templatePatch",
    set([list({ a: "x", on: true }, { a: "y" })], "{{ .a }}", {
      ...go,
      templatePatch: "{{ if .on }}metadata: {name: patched}{{ else }}spec: {}{{ end }}",
    }),
    ["patched", "y"],
  ],
  [
    "a missing key under missingkey=error",
    set([list({ a: {} })], '{{ .a.b | default "x" }}', { ...go, goTemplateOptions: ["missingkey=error"] }),
    null,
  ],
  [
    "a branch not taken under missingkey=error",
    set([list({ a: "x" })], '{{ if hasKey . "b" }}{{ .b }}{{ else }}{{ .a }}{{ end }}', {
      ...go,
      goTemplateOptions: ["missingkey=error"],
    }),
    ["x"],
  ],
  ["a function of Helm's", set([list({ a: "x" })], '{{ required "a" .a }}', go), null],
];
