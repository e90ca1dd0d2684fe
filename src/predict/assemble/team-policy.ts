import { matchesGlob } from "../../model/argocd/glob.ts";
import type { Config } from "../../model/config/config.ts";
import { environmentsOf } from "../../model/ids.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import { compareText } from "../../model/json.ts";
import type { ApplicationPlan, Finding, Plan } from "../../model/plan.ts";
import { code } from "../../model/prose.ts";
import { uniqueBy } from "../../util/group.ts";
import { nearest } from "../../util/nearest.ts";
import { rules } from "../rules/index.ts";
import type { DraftPlan } from "./draft.ts";
import { compareSeverities } from "./qualify.ts";
import { riskOf } from "./risk.ts";

type Silence = Config["silence"][number];

function covers(
  silence: Silence,
  { rule, resource, location }: Finding,
  application: ApplicationPlan | undefined,
): boolean {
  const fits = (pattern: string | undefined, ...values: (string | undefined)[]): boolean =>
    pattern === undefined || values.some((value) => value !== undefined && matchesGlob(pattern, value));
  return (
    fits(silence.rule, rule) &&
    fits(silence.kind, resource?.kind) &&
    fits(silence.resource, resource?.name, resource && `${resource.kind}/${resource.name}`) &&
    fits(silence.path, location?.path) &&
    fits(silence.application, application?.name) &&
    environmentsOf(application ?? {}).every((environment) => fits(silence.environment, environment))
  );
}

/**
 * Applies a team's severity. It can lower any finding of the rule, and raises only those at the rule's `full` severity.
 */
function withSeverity(
  finding: Finding,
  { rules }: Config,
  environment: string,
  full: Finding["severity"] | undefined,
): Finding {
  const setting = Object.hasOwn(rules, finding.rule) ? rules[finding.rule] : undefined;
  const byEnvironment =
    typeof setting === "object"
      ? Object.entries(setting.environments).find(([pattern]) => matchesGlob(pattern, environment))
      : undefined;
  const wanted = byEnvironment?.[1] ?? (typeof setting === "object" ? setting.severity : setting);
  if (!wanted) return finding;
  return finding.severity === full || wanted === "note" ? { ...finding, severity: wanted } : finding;
}

function sortFindings(findings: Finding[]): Finding[] {
  return uniqueBy(findings, ({ id }) => id).sort(
    (a, b) =>
      compareSeverities(a.severity, b.severity) || compareText(a.rule, b.rule) || compareText(a.message, b.message),
  );
}

function misspeltRules(config: Config): string[] {
  const ids = rules.map(({ id }) => id);
  return [...Object.keys(config.rules), ...config.silence.map(({ rule }) => rule)]
    .filter((pattern) => !ids.some((id) => matchesGlob(pattern, id)))
    .map((id) => {
      const meant = nearest(id, ids, Number.POSITIVE_INFINITY) ?? "";
      return `The configuration names a rule ${code(id)}, which does not exist. Did you mean ${code(meant)}?`;
    });
}

function verdictOf(findings: Finding[], incomplete: boolean): Plan["verdict"] {
  if (findings.some(({ severity }) => severity === "error")) return "fail";
  if (incomplete) return "incomplete";
  return findings.some(({ severity }) => severity === "warning") ? "warn" : "pass";
}

/** Applies the team's severities and silences, and gives the verdict. */
export function conclude(plan: DraftPlan, { config, now }: Pick<Inputs, "config" | "now">): Plan {
  const hasEnded = ({ until }: Silence): boolean => until !== undefined && until < now.slice(0, "YYYY-MM-DD".length);
  const ended = new Set<string>();
  const severities = new Map(rules.map(({ id, severity }) => [id, severity]));
  const silenced = new Map<string, Plan["silenced"][number]>();
  function underPolicy(findings: Finding[], application?: ApplicationPlan): Finding[] {
    const kept = findings.filter((finding) => {
      const covering = config.silence.filter((one) => covers(one, finding, application));
      const silence = covering.find((one) => !hasEnded(one));
      if (!silence) {
        for (const { rule, until } of covering) ended.add(`The silence of ${code(rule)} ended on ${until}.`);
        return true;
      }
      const key = `${finding.rule} ${silence.reason}`;
      silenced.set(key, { rule: finding.rule, reason: silence.reason, count: (silenced.get(key)?.count ?? 0) + 1 });
      return false;
    });
    return sortFindings(
      kept.map((finding) =>
        environmentsOf(application ?? {})
          .map((environment = "") => withSeverity(finding, config, environment, severities.get(finding.rule)))
          .reduce((a, b) => (compareSeverities(a.severity, b.severity) <= 0 ? a : b)),
      ),
    );
  }
  const { incomplete, ...rest } = plan;
  const applications = plan.applications.map((application) => ({
    ...application,
    findings: underPolicy(application.findings, application),
  }));
  const findings = underPolicy(plan.findings);
  const verdict = verdictOf([...findings, ...applications.flatMap((application) => application.findings)], incomplete);
  return {
    schemaVersion: 1,
    verdict,
    risk: riskOf({ verdict, applications, ledger: plan.ledger }),
    ...rest,
    applications,
    findings,
    assumptions: [...plan.assumptions, ...ended, ...misspeltRules(config)],
    silenced: [...silenced].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry),
    incomplete,
  };
}
