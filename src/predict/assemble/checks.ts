import { applicationId } from "../../model/ids.ts";
import { compareText } from "../../model/json.ts";
import type { AdmissionAnswer } from "../../model/kube/admission.ts";
import { minorOf } from "../../model/kube/api.ts";
import { refKey } from "../../model/kube/ref.ts";
import type { Ledger } from "../../model/ledger.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { getOrCreate, groupBy, unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import type { WriteRecord } from "../cluster/state/answers.ts";
import { type ClusterFacts, namespaceRef } from "../cluster/state/facts.ts";

/** What the real programs have answered so far. */
export interface Admission {
  answers: ReadonlyMap<string, AdmissionAnswer>;
  /** The operator has turned the API server off. */
  isOff: boolean;
  asksEverything?: boolean;
  /** For each Kubernetes version that an API server was started for, that server's own. */
  serverVersions: ReadonlyMap<string, string>;
}

/** What became of the checks of one Application's writes. */
export interface Checks {
  askedOf: string[];
  unevaluated: string[];
  gaps: UncheckedCause[];
}

function checksOf(records: WriteRecord[]): Checks {
  return {
    askedOf: unique(records.flatMap(({ askedOf }) => askedOf ?? [])),
    unevaluated: unique(records.flatMap(({ unevaluated }) => unevaluated)),
    gaps: uniqueBy(
      records.flatMap(({ gaps }) => gaps),
      keyOf,
    ),
  };
}

/** Hands each Application the records of its own writes. */
export class WriteRecords {
  readonly #byKey = new Map<ClusterFacts, Map<string, WriteRecord[]>>();

  /** Call it after the simulation. `run` runs the rules, which may try the objects of other Applications too. */
  of<T>({ before, after, base, head, application, input }: RuleContext, run: () => T): [T, Checks] {
    const { writes } = after.facts;
    const simulated = getOrCreate(
      this.#byKey,
      after.facts,
      () => new Map(groupBy(writes.splice(0), ({ key }) => key).map((group) => [group[0].key, group])),
    );
    const result = run();
    const own = [
      ...base.targets,
      ...head.targets,
      ...before.trackedBy(applicationId(input)).map(({ stored }) => stored),
    ];
    const keys = unique([...own.map(({ key }) => key), refKey(namespaceRef(application.spec.destination.namespace))]);
    return [result, checksOf([...keys.flatMap((key) => simulated.get(key) ?? []), ...writes.splice(0)])];
  }
}

export function ledgerChecks(all: Checks[], { isOff, serverVersions }: Admission): NonNullable<Ledger["checks"]> {
  const standIns = unique(all.flatMap(({ askedOf }) => askedOf)).flatMap((wanted) => {
    const used = serverVersions.get(wanted);
    return used && minorOf(used) !== minorOf(wanted) ? { wanted, used } : [];
  });
  return {
    validationOff: (isOff && all.length > 0) || undefined,
    standIns: standIns.sort((a, b) => compareText(a.wanted, b.wanted)),
    unevaluated: unique(all.flatMap(({ unevaluated }) => unevaluated)).sort(),
  };
}
