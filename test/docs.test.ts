import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { parseAllDocuments } from "yaml";
import { readPolicy } from "../src/bot/settings/policy.ts";
import { settingNames } from "../src/bot/settings/settings.ts";
import { cli, remove, tempDir } from "./bot/support/processes.ts";

// The examples of .syncplan.yaml are checked in load/config.test.ts, and rules.md in predict/reference.test.ts.

const read = (path: string) => readFileSync(path, "utf8");
const filesIn = (folder: string, name: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).flatMap((path) =>
    name.test(path) ? join(folder, path) : [],
  );
const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, capture]) => capture);

const topPages = readdirSync(".").filter((name) => name.endsWith(".md"));
const pages = [...topPages, ...filesIn("docs", /\.md$/)];
const manual = pages.map(read).join("\n");
const FENCE = /^ *```(\w*)\n(.*?)^ *```/gms;

function blocks(text: string, language: string) {
  return [...text.matchAll(FENCE)].flatMap(([, name, code]) => (name === language ? code : []));
}

/** As GitHub names them. */
function anchors(page: string) {
  return captures(read(page).replace(FENCE, ""), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

describe.each(pages)("%s", (page) => {
  it("has YAML and shell examples that parse", () => {
    const documents = blocks(read(page), "yaml").flatMap((code) => parseAllDocuments(code));
    expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
    expect(() => execFileSync("sh", ["-n"], { input: blocks(read(page), "sh").join("") })).not.toThrow();
  });

  it("links only to files and headings that exist", () => {
    const links = captures(read(page).replace(FENCE, ""), /\]\((?!https?:)([^)\s]+)\)/g);
    const broken = links.filter((link) => {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(target) || (anchor !== undefined && !anchors(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });
});

it("has a link to each page in the README", () => {
  expect(pages.filter((page) => page !== "README.md" && !read("README.md").includes(`](${page})`))).toEqual([]);
});

it("shows a policy that the service takes", async () => {
  const dir = tempDir();
  onTestFinished(() => remove(dir));
  writeFileSync(join(dir, "policy.yaml"), blocks(read("docs/operating.md"), "yaml")[0]);
  expect((await readPolicy(join(dir, "policy.yaml"))).repositories).toHaveLength(3);
});

describe("variables", () => {
  // `SYNCPLAN_ARGOCD_TOKEN_PROD` and `SYNCPLAN_ARGOCD_TOKEN_${name}` are one variable.
  const names = (text: string) => [...new Set(captures(text, /\b(SYNCPLAN_[A-Z0-9_]+)/g))];
  const code = filesIn("src", /\.ts$/).map(read).join("\n");
  // One that syncplan sets for a child process is not the operator's.
  const source = names(code).filter((name) => !code.includes(`env.${name} = `));
  const same = (own: string, documented: string) =>
    own.endsWith("_") ? documented.startsWith(own) : documented === own;

  it("are all documented", () => {
    const reference = names(filesIn("docs", /\.md$/).map(read).join("\n"));
    expect(source.filter((own) => !reference.some((documented) => same(own, documented)))).toEqual([]);
    expect(settingNames.filter((name) => !read("docs/operating.md").includes(`\`${name}\``))).toEqual([]);
  });

  it("are all read by something", () => {
    const others = [...filesIn("examples/ci", /\.yml$/), ...filesIn("bench", /\.ts$/), ...filesIn("test/lab", /\.ts$/)];
    const known = [...source, ...names(others.map(read).join("\n"))];
    expect(names(manual).filter((documented) => !known.some((own) => same(own, documented)))).toEqual([]);
  });
});

describe("commands", () => {
  const help = (...args: string[]) => execFileSync(process.execPath, [cli, ...args, "--help"], { encoding: "utf8" });
  const flagsIn = (text: string) => captures(text, /(?<![\w-])(--[a-z][\w-]*)/g);
  const flags = new Map<string, string[]>();

  beforeAll(() => {
    for (const name of captures(help().split("Commands:")[1], /^ {2}(?!help)(\w+)/gm)) {
      flags.set(name, captures(help(name), /^ {2}(--[\w-]+)/gm));
    }
  });

  it("are each described with their flags and no others", () => {
    const sections = read("docs/commands.md").split(/^### /m);
    const placeOf = (name: string) => sections.findIndex((each) => each.split("\n")[0].includes(`\`syncplan ${name}`));
    // The text above `plan` gives the flags that the commands from there to `status` share.
    const shared = flagsIn(sections[placeOf("plan") - 1]);
    expect([...flags.keys()]).toContain("serve");
    for (const name of flags.keys()) {
      const section = sections[placeOf(name)] ?? "";
      const documented = [...flagsIn(section), ...(placeOf(name) <= placeOf("status") ? shared : [])];
      const described = captures(section.split("\n")[0], /`syncplan (\w+)/g);
      expect(described).toContain(name);
      expect(new Set(documented), name).toEqual(new Set(described.flatMap((each) => flags.get(each))));
    }
  });

  it("exist wherever the manual gives one", () => {
    const code = [...blocks(manual, "sh"), ...captures(manual.replace(FENCE, ""), /`([^`]+)`/g)].join("\n");
    const uses = [...code.matchAll(/^ *(?:\w+=\S+ )*syncplan ([a-z]+)([^#|\n]*)/gm)];
    expect(uses.length).toBeGreaterThan(10);
    const wrong = uses.filter(([, name, rest]) => {
      const known = flags.get(name);
      return !known || flagsIn(rest).some((flag) => flag !== "--help" && !known.includes(flag));
    });
    expect(wrong.map(([use]) => use)).toEqual([]);
  });

  it("of npm exist too", () => {
    const { scripts } = JSON.parse(read("package.json"));
    expect(captures(manual, /npm run ([\w:]+)/g).filter((name) => !(name in scripts))).toEqual([]);
  });
});

describe("each folder of src", () => {
  const folders = [...new Set(["src", ...filesIn("src", /\.ts$/).map(dirname)])];

  it("has a README of one paragraph", () => {
    const isParagraph = (page: string) => existsSync(page) && /^(.+\n)+$/.test(read(page));
    expect(folders.filter((folder) => !isParagraph(join(folder, "README.md")))).toEqual([]);
  });

  it("names files there that exist", () => {
    const named = (page: string) => captures(read(page), /[`(]([\w./-]+(?:\.ts|\.md|\/))[`)]/g);
    const paths = filesIn("src", /README\.md$/).flatMap((page) => named(page).map((path) => join(dirname(page), path)));
    expect(paths.length).toBeGreaterThan(folders.length);
    expect(paths.filter((path) => !existsSync(path))).toEqual([]);
  });
});
