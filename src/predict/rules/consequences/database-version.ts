import type { Json } from "../../../model/json.ts";
import { at, equal } from "../../../model/json.ts";
import { imageOf } from "../../../model/kube/image.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import { code } from "../../../model/prose.ts";
import { numbersOf } from "../../../model/versions.ts";
import { isSameStorage, type Mount, mountsOf } from "../../analysis/mounts.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import { runsPods } from "../../cluster/registry.ts";

interface Engine {
  name: string;
  image: RegExp;
  /** How many major versions it can go up by itself. None can go down. */
  steps: number;
  /** Whether a minor version may change its files too, so that it cannot go back by one. */
  hasMinorFormats?: boolean;
  remedy: string;
}

const ONE_AT_A_TIME = "Go up one major version at a time.";
const ENGINES: readonly Engine[] = [
  {
    name: "PostgreSQL",
    image: /(^|\/)(postgres(ql)?|postgis|pgvector|pgvecto-rs|vchord-postgres|timescaledb(-ha)?)$/,
    steps: 0,
    remedy: "Dump it with the old version and restore it on a new volume, or run `pg_upgrade` first.",
  },
  { name: "MongoDB", image: /(^|\/)mongo(db)?$/, steps: 1, hasMinorFormats: true, remedy: ONE_AT_A_TIME },
  { name: "Elasticsearch", image: /(^|\/)elasticsearch$/, steps: 1, hasMinorFormats: true, remedy: ONE_AT_A_TIME },
  { name: "OpenSearch", image: /(^|\/)opensearch$/, steps: 1, hasMinorFormats: true, remedy: ONE_AT_A_TIME },
  { name: "MySQL", image: /(^|\/)mysql$/, steps: Number.POSITIVE_INFINITY, hasMinorFormats: true, remedy: "" },
  { name: "MariaDB", image: /(^|\/)mariadb$/, steps: Number.POSITIVE_INFINITY, hasMinorFormats: true, remedy: "" },
];

/** An extension's image has its own version first, as in `2.14-pg16`. */
function engineOf(container: Json): { engine: Engine; major: number; minor?: number } | undefined {
  const { repository, version } = imageOf(container);
  const engine = ENGINES.find(({ image }) => image.test(repository));
  const major = Number(/(?:^|-)pg(\d+)/.exec(version)?.[1] ?? numbersOf(version)[0]);
  return engine && major
    ? { engine, major, minor: engine.hasMinorFormats ? numbersOf(version)[1] : undefined }
    : undefined;
}

export const databaseVersion: Rule = {
  id: "database-version",
  severity: "warning",
  traits: ["unhealthy"],
  summary: "A database gets a major version that cannot open its files",
  reason:
    "PostgreSQL opens only the files of its own major version. MongoDB, Elasticsearch and OpenSearch go up one at a time, and no database goes down.",
  fix: "Keep the major version, or restore a dump on a new volume.",
  *check({ changes }) {
    for (const { before, after: resource } of changes) {
      if (!before || !resource || !runsPods(resource) || resource.is(JOB)) continue;
      const olds = mountsOf(before);
      for (const mount of mountsOf(resource)) {
        const name = at(mount.container, "name");
        const isOutside = ["nfs", "hostPath"].some((type) => at(mount.volume, type));
        const holdsSame = (one: Mount): boolean =>
          isOutside ? equal(one.volume, mount.volume) && one.subPath === mount.subPath : isSameStorage(one, mount);
        // A mount of the host's clock, say, holds none of the database's files.
        const old =
          isOutside && !/data|\/lib\/|bitnami/.test(mount.path)
            ? undefined
            : olds.find((one) => holdsSame(one) && at(one.container, "name") === name);
        const [was, is] = [old && engineOf(old.container), engineOf(mount.container)];
        if (!was || !is || was.engine !== is.engine) continue;
        const step = is.major - was.major;
        const upgradesFirst = /upgrade/i.test(JSON.stringify(at(podSpecOf(resource.object), "initContainers") ?? ""));
        const goesBack = step === 0 && (is.minor ?? Number.POSITIVE_INFINITY) < (was.minor ?? 0);
        if ((step >= 0 && step <= is.engine.steps && !goesBack) || upgradesFirst) continue;
        const [from, to] = [was, is].map(({ major, minor }) => (goesBack ? `${major}.${minor}` : major));
        yield {
          resource,
          key: String(name),
          title: `${is.engine.name} ${to} cannot open the files of ${named(resource)}`,
          message: `Its ${goesBack ? "" : "major "}version goes from ${from} to ${to} over ${mount.claim ? `the claim ${code(mount.claim.name)}` : `its files in ${code(mount.path)}`}. The sync succeeds, and the database does not come up with its data.`,
          fix: step > 0 ? is.engine.remedy : undefined,
          needsNoEdit: true,
        };
      }
    }
  },
};
