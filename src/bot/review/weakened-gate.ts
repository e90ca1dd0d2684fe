import { isDeepStrictEqual } from "node:util";
import { UnusableInput } from "../../io/errors.ts";
import { tryGit } from "../../io/git/git.ts";
import { CONFIG_FILES, parseConfig } from "../../load/open/config.ts";
import type { Config } from "../../model/config/config.ts";
import { configSchema } from "../../model/config/config.ts";
import { code, list } from "../../model/prose.ts";
import type { RuleDescription, Severity } from "../../model/rule.ts";
import { rules } from "../../predict/index.ts";
import { unique } from "../../util/group.ts";
import type { RepositoryPolicy } from "../settings/policy.ts";
import { applyPolicy } from "../settings/policy.ts";

const STRENGTH: Readonly<Record<Severity, number>> = { note: 0, warning: 1, error: 2 };
const GATE_KEYS = ["rules", "silence", "gate", "production", "promotion"];

/** A rule's severity by environment glob. The empty glob stands for every other environment. */
function severities({ rules: settings }: Config, rule: RuleDescription): Record<string, Severity> {
  const setting = settings[rule.id] ?? rule.severity;
  if (typeof setting === "string") return { "": setting };
  return { "": setting.severity ?? rule.severity, ...setting.environments };
}

function* loweredSeverities(before: Config, after: Config): Generator<string> {
  for (const rule of rules) {
    const old = severities(before, rule);
    const next = severities(after, rule);
    for (const environment of unique([...Object.keys(old), ...Object.keys(next)])) {
      const was = old[environment] ?? old[""] ?? rule.severity;
      const is = next[environment] ?? next[""] ?? rule.severity;
      if (STRENGTH[is] >= STRENGTH[was]) continue;
      yield `lowers ${code(rule.id)} from ${was} to ${is}${environment && ` in ${code(environment)}`}`;
    }
  }
}

function* newSilences(before: Config, after: Config): Generator<string> {
  for (const silence of after.silence) {
    const { rule, reason, ...scope } = silence;
    // An entry that differs only in its `reason` silences nothing new.
    if (before.silence.some((old) => isDeepStrictEqual({ ...old, reason }, silence))) continue;
    const limits = Object.entries(scope).map(([key, value]) => `${key} ${code(String(value))}`);
    yield `silences ${code(rule)} ${limits.length > 0 ? `for ${list(limits)}` : "everywhere"}`;
  }
}

function* weakenings(before: Config, after: Config): Generator<string> {
  yield* loweredSeverities(before, after);
  yield* newSilences(before, after);
  if (before.gate.blockIncomplete && !after.gate.blockIncomplete) yield "lets through what was not checked";
  if (after.promotion.minimumHours < before.promotion.minimumHours) yield "lowers `promotion.minimumHours`";
  if (before.promotion.order.some((stage) => !after.promotion.order.includes(stage)))
    yield "drops a stage from `promotion.order`";
  const dropped = before.production.filter((glob) => !after.production.includes(glob));
  if (dropped.length > 0) yield `no longer counts ${list(dropped.map(code))} as production`;
}

async function configAt(repo: string, commit: string, policy: RepositoryPolicy): Promise<Config> {
  const files = await Promise.all(CONFIG_FILES.map((name) => tryGit(repo, ["cat-file", "blob", `${commit}:${name}`])));
  const text = files.find(({ code }) => code === 0)?.stdout.toString() ?? "";
  return parseConfig(text, commit, (own) => applyPolicy(policy, own).config);
}

/**
 * What a change does to the configuration that will judge later pull requests, as sentences. Its own plan obeys the
 * target branch's configuration, so it would otherwise pass without a word.
 */
export async function gateChanges(
  { repo, base, head }: { repo: string; base: string; head: string },
  policy: RepositoryPolicy,
): Promise<string[]> {
  const mergeBase = (await tryGit(repo, ["merge-base", "--end-of-options", base, head])).stdout.toString().trim();
  let before: Config;
  let after: Config;
  try {
    [before, after] = await Promise.all([configAt(repo, mergeBase || base, policy), configAt(repo, head, policy)]);
  } catch (error) {
    // The plan reports a configuration that cannot be read.
    if (error instanceof UnusableInput) return [];
    throw error;
  }
  const weaker = [...weakenings(before, after)];
  const otherKeys = configSchema
    .keyof()
    .options.filter((key) => !GATE_KEYS.includes(key) && !isDeepStrictEqual(before[key], after[key]));
  return [
    ...(weaker.length > 0 ? [`This change weakens the gate for later pull requests: it ${list(weaker, 20)}.`] : []),
    ...(otherKeys.length > 0
      ? [`This change edits ${list(otherKeys.map(code))} in \`.syncplan.yaml\`, and so what later plans see.`]
      : []),
  ];
}
