import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseYaml, parseYamlExactly, YamlError } from "../../src/model/kube/yaml.ts";
import { helm } from "../support/loading.ts";
import { tempFolder } from "../support/repository.ts";

const SCALARS =
  "on|Off|y|N|no|oN|~|null|0644|0o17|089|0x1F|0b11|-0x1|1_000|1e3|1.|.5|+1|1:30|2001-02-03|=|0x|1e999".split("|");
const AWKWARD = [
  ...SCALARS.map((scalar) => `a: ${scalar}\n`),
  "on: 1\n1.0: 2\n",
  "a: 1\na: 2\n",
  "a: !vault 12\nb: !x [1]\nc: !y {d: 1}\n",
  "a: !!str 1\nb: !!binary aGk=\nc: !!float 1\n",
  "d: &d {x: 1}\na:\n  x: 2\n  <<: *d\n",
  "d: &d {x: 1}\ne: &e {x: 3, z: 1}\na:\n  <<: [*d, *e]\n  z: 2\n",
  "a:\n  b: [\n  1,\n  ]\n",
  'a:\n  b: {\n"x": 1\n}\n',
  'a:\n  b: "x\ny"\n',
  "a:\n  b: 'x\n  it''s ]\n\n  y'\n  c: |\n    kept\n     as it is\n",
  'a:\n  b: "x\\\n  \\" y\n  z"\n  c: 1\n',
  'a:\n  b: [{\n  "x": "]", # ]\n  y: it\'s,\n  z: \'}\n  \'}, [\n  1]\n  ]\n  c: |\n    kept\n',
  'a: "x"#c\nb: |#c\n  x\n',
  "a: |\r\n  x\r\n  y\r\n",
];

async function readByHelm(texts: string[]) {
  const chart = tempFolder({
    "Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}",
    "texts.json": JSON.stringify(texts),
    "templates/a.yaml":
      'r:\n{{- range .Files.Get "texts.json" | mustFromJson }}\n- "{{ fromYaml . | toJson | b64enc }}"{{ end }}',
  });
  const { r } = parseYaml(await helm(chart, "template", ".")) as { r: string[] };
  return r.map((row) => JSON.parse(Buffer.from(row, "base64").toString()));
}

describe("YAML", () => {
  it("reads awkward input as Helm's parser does", async () => {
    expect(AWKWARD.map(parseYaml)).toEqual(await readByHelm(AWKWARD));
  });

  it("agrees with Helm's parser on whatever looks like a number", async () => {
    const texts = fc
      .sample(fc.stringMatching(/^[-+]?[0-9][0-9_.xobeE]{0,5}$/), { seed: 1, numRuns: 600 })
      .map((text) => `a: ${text}\n`);
    const byText = (values: unknown[]) => texts.map((text, index) => text + JSON.stringify(values[index]));
    const [ours, theirs] = [texts.map(parseYaml), await readByHelm(texts)];
    expect(byText(ours)).toEqual(byText(theirs));
  });

  it("keeps every digit of a large integer", () => {
    expect(parseYaml("a: 9007199254740993")).not.toEqual(parseYaml("a: 9007199254740992"));
    expect(parseYamlExactly("a: 9007199254740993")).toEqual({ a: 9007199254740993n });
  });

  it("refuses an alias bomb and runaway depth", () => {
    const levels = Array.from(
      { length: 30 },
      (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
    );
    expect(() => parseYaml(["a0: &a0 x", ...levels].join("\n"))).toThrow(/excessive aliasing/);
    expect(() => parseYaml("[".repeat(5000))).toThrow(YamlError);
  });

  it("refuses a long string that aliases repeat", () => {
    expect(() => parseYaml(`a: &a ${"x".repeat(100_000)}\nb: [${"*a,".repeat(9000)}]`)).toThrow(/excessive aliasing/);
  });

  it("reads a pasted dashboard of any length, quoted or not", () => {
    const panels = Array.from({ length: 6000 }, (_, id) => ({ id }));
    const pasted = JSON.stringify({ panels }, null, 1).replace(/\n */g, "\n  ");
    const { data } = parseYaml(`data:\n  quoted: '${pasted}'\n  plain: ${pasted}\n  next: 1\n`);
    expect({ ...data, quoted: JSON.parse(data.quoted) }).toEqual({ quoted: { panels }, plain: { panels }, next: 1 });
  });

  it("gives the line of an error, and none of the text", () => {
    expect(() => parseYaml("a: 1\npassword: *hunter2\n")).toThrow(
      expect.objectContaining({ line: 2, message: "unidentified alias" }),
    );
  });
});
