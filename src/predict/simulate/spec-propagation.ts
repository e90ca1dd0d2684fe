import { applicationId } from "../../model/ids.ts";
import type { ApplicationVersion, Declared } from "../../model/inputs/inputs.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { getOrCreate } from "../../util/group.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { ClusterEvent } from "../cluster/state/cluster.ts";
import type { CommitContext, Controller } from "./controller.ts";
import { clusterIn } from "./world.ts";

interface PendingSpec {
  /** The manifest that brings the new spec. Absent when the old one's deletion is what counts. */
  declaringManifest?: Manifest;
  arrive: (isDeleted: boolean, by?: Controller) => void;
}

/** When new specs reach Argo CD: at once, or when a parent's sync applies or prunes the manifest that carries them. */
export class SpecPropagation {
  readonly #commit: CommitContext;
  readonly #controllers: Controller[];
  readonly #waiting = new Map<string, PendingSpec[]>();
  readonly #declaredByParent = new Map<string, Map<string, Manifest>>();

  constructor(commit: CommitContext, controllers: Controller[]) {
    this.#commit = commit;
    this.#controllers = controllers;
    this.#planProjects();
    for (const controller of controllers) this.#planApplication(controller);
  }

  observe({ before, after }: ClusterEvent, actor: Controller): void {
    const ref = (after ?? before)?.stored.ref;
    if (ref?.group !== "argoproj.io") return;
    const { instance } = actor.deployed.input;
    const pending = this.#waiting.get(`${instance}/${this.#kindAndName(instance, ref)}`) ?? [];
    for (const { declaringManifest, arrive } of pending) {
      const written = after?.written?.manifest;
      if (
        !after ||
        (declaringManifest && (written?.isSameTextAs(declaringManifest) || written?.content.hash === undefined))
      )
        arrive(!after, actor);
    }
  }

  /** An Application that shares its name with one in another namespace goes by `NAMESPACE/NAME`. */
  #kindAndName(instance: string, { kind, namespace, name }: Ref): string {
    const qualified = `${namespace}/${name}`;
    const isQualified =
      kind === "Application" && this.#commit.catalog.application(applicationId({ instance, name: qualified }));
    return `${kind}/${isQualified ? qualified : name}`;
  }

  #planProjects(): void {
    const { catalog, world, side } = this.#commit;
    for (const { name: instance, projects } of catalog.inputs.instances) {
      for (const name of new Set([...projects.base, ...projects.head].map(({ object }) => object.metadata.name))) {
        const find = (list: typeof projects.base): (typeof projects.base)[number] | undefined =>
          list.find(({ object }) => object.metadata.name === name);
        const wanted = find(projects[side]);
        const current = find(projects[side === "head" ? "base" : "head"]);
        const key = `${instance}/${name}`;
        if (JSON.stringify(wanted?.object) === JSON.stringify(world.projects.get(key))) continue;
        // An Argo CD has a default project whether Git holds it or not.
        const isGone = (isDeleted: boolean): boolean => (isDeleted || !wanted) && name !== "default" && side === "head";
        this.#plan(instance, `AppProject/${name}`, wanted, current, (isDeleted) => {
          if (isGone(isDeleted)) world.projects.set(key, "removed");
          else if (wanted && !isDeleted) world.projects.set(key, wanted.object);
          else world.projects.delete(key);
          for (const controller of this.#controllers) {
            const { input, version } = controller.deployed;
            if (input.instance === instance && version?.object.spec.project === name) controller.needsRefresh = true;
          }
        });
      }
    }
  }

  #planApplication(controller: Controller): void {
    const { input, version: current } = controller.deployed;
    const wanted = input[this.#commit.side];
    if (wanted === current) return;
    const set = (wanted ?? current)?.set;
    // An Application that was applied by hand stays when the merge is reverted.
    if (!wanted && this.#commit.side === "base" && !set && !current?.parent && !current?.assumed) return;
    const declaringManifest = set ? `ApplicationSet/${set.name}` : `Application/${input.name}`;
    this.#plan(input.instance, declaringManifest, wanted, current, (isDeleted, by) => {
      if (!isDeleted && !allows(set, controller.deployed.version, wanted)) return;
      controller.deliver(isDeleted ? undefined : wanted);
      const isByHand = by?.trace.operations.at(-1)?.trigger === "manual";
      controller.trace.awaitsParent = isByHand ? by.deployed.input.name : by?.trace.awaitsParent;
    });
  }

  #plan(
    instance: string,
    kindAndName: string,
    wanted: Declared<unknown> | undefined,
    current: Declared<unknown> | undefined,
    arrive: PendingSpec["arrive"],
  ): void {
    const { catalog, world, side } = this.#commit;
    const parent = catalog.application(applicationId({ instance, name: (wanted ?? current)?.parent ?? "" }));
    const parentVersion = parent && (parent[side] ?? parent.base ?? parent.head);
    const declaringManifest = parent && this.#declaringManifests(applicationId(parent), side).get(kindAndName);
    const old =
      parent && this.#declaringManifests(applicationId(parent), side === "head" ? "base" : "head").get(kindAndName);
    const known = declaringManifest ?? old;
    const live =
      parent && parentVersion && known && clusterIn(world, catalog.clusterKey(parent, parentVersion)).get(known.key);
    const isInPlace = declaringManifest
      ? declaringManifest.isSameTextAs(live ? live.written?.manifest : undefined)
      : !live;
    if (isInPlace) arrive(false);
    getOrCreate(this.#waiting, `${instance}/${kindAndName}`, () => []).push({ declaringManifest, arrive });
  }

  #declaringManifests(parentId: string, side: CommitContext["side"]): Map<string, Manifest> {
    const { catalog } = this.#commit;
    const key = `${side}:${parentId}`;
    const parent = catalog.application(parentId);
    if (parent && !this.#declaredByParent.has(key)) {
      const targets = catalog
        .targetsOf(parent, parent[side], side)
        .targets.filter(({ ref }) => ref.group === "argoproj.io");
      this.#declaredByParent.set(
        key,
        new Map(targets.map((manifest) => [this.#kindAndName(parent.instance, manifest.ref), manifest])),
      );
    }
    return this.#declaredByParent.get(key) ?? new Map();
  }
}

/** An ApplicationSet always creates. Its policy says whether it updates and deletes. */
function allows(
  set: ApplicationVersion["set"],
  current: ApplicationVersion | undefined,
  wanted: ApplicationVersion | undefined,
): boolean {
  if (current && wanted?.set?.ignoresEdit === "all") return false;
  return !set || !current || set.policy === "sync" || set.policy === (wanted ? "create-update" : "create-delete");
}
