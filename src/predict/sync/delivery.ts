import type { ApplicationVersion, Declared } from "../../model/inputs.ts";
import type { ClusterEvent } from "../cluster/cluster.ts";
import type { Manifest } from "../manifest.ts";
import { idOf } from "./catalog.ts";
import type { Controller, Landing } from "./controller.ts";
import { clusterIn } from "./world.ts";

interface Delivery {
  /** The manifest that brings the new spec. Absent when the old one's deletion is what counts. */
  carrier?: Manifest;
  arrive: (isDeleted: boolean, by?: Controller) => void;
}

/** When new specs reach Argo CD: at once, or when a parent's sync applies or prunes the manifest that carries them. */
export class Deliveries {
  readonly #landing: Landing;
  readonly #controllers: Controller[];
  readonly #waiting = new Map<string, Delivery[]>();
  readonly #carriers = new Map<string, Map<string, Manifest>>();

  constructor(landing: Landing, controllers: Controller[]) {
    this.#landing = landing;
    this.#controllers = controllers;
    this.#planProjects();
    for (const controller of controllers) this.#planApplication(controller);
  }

  observe({ before, after }: ClusterEvent, actor: Controller): void {
    const ref = (after ?? before)?.stored.ref;
    if (ref?.group !== "argoproj.io") return;
    for (const { carrier, arrive } of this.#waiting.get(`${actor.deployed.input.instance}/${ref.kind}/${ref.name}`) ??
      []) {
      const written = after?.written?.manifest;
      if (!after || (carrier && (written?.isSameTextAs(carrier) || written?.content.hash === undefined)))
        arrive(!after, actor);
    }
  }

  #planProjects(): void {
    const { catalog, world, side } = this.#landing;
    for (const { name: instance, projects } of catalog.inputs.instances) {
      for (const name of new Set([...projects.base, ...projects.head].map(({ object }) => object.metadata.name))) {
        const find = (list: typeof projects.base): (typeof projects.base)[number] | undefined =>
          list.find(({ object }) => object.metadata.name === name);
        const [wanted, current] = [find(projects[side]), find(projects[side === "head" ? "base" : "head"])];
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
            if (input.instance === instance && version?.object.spec.project === name) controller.isStale = true;
          }
        });
      }
    }
  }

  #planApplication(controller: Controller): void {
    const { input, version: current } = controller.deployed;
    const wanted = input[this.#landing.side];
    if (wanted === current) return;
    const set = (wanted ?? current)?.set;
    // Nothing in Git applied it, so nothing takes it away when the merge is reverted.
    if (!wanted && this.#landing.side === "base" && !set && !current?.parent && !current?.assumed) return;
    const carrier = set ? `ApplicationSet/${set.name}` : `Application/${(wanted ?? current)?.object.metadata.name}`;
    this.#plan(input.instance, carrier, wanted, current, (isDeleted, by) => {
      if (!isDeleted && !allows(set, controller.deployed.version, wanted)) return;
      controller.deliver(isDeleted ? undefined : wanted);
      const isByHand = by?.trace.operations.at(-1)?.trigger === "manual";
      controller.trace.awaitsParent = isByHand ? by.deployed.input.name : by?.trace.awaitsParent;
    });
  }

  #plan(
    instance: string,
    carrierName: string,
    wanted: Declared<unknown> | undefined,
    current: Declared<unknown> | undefined,
    arrive: Delivery["arrive"],
  ): void {
    const { catalog, world, side } = this.#landing;
    const parent = catalog.application(idOf({ instance, name: (wanted ?? current)?.parent ?? "" }));
    const parentVersion = parent && (parent[side] ?? parent.base ?? parent.head);
    const carrier = parent && this.#carriersOf(idOf(parent), side).get(carrierName);
    const old = parent && this.#carriersOf(idOf(parent), side === "head" ? "base" : "head").get(carrierName);
    const known = carrier ?? old;
    const live =
      parent && parentVersion && known && clusterIn(world, catalog.clusterKey(parent, parentVersion)).get(known.key);
    const isInPlace = carrier ? carrier.isSameTextAs(live ? live.written?.manifest : undefined) : !live;
    if (isInPlace) arrive(false);
    const key = `${instance}/${carrierName}`;
    const list = this.#waiting.get(key) ?? [];
    this.#waiting.set(key, list);
    list.push({ carrier, arrive });
  }

  #carriersOf(parentId: string, side: Landing["side"]): Map<string, Manifest> {
    const { catalog } = this.#landing;
    const key = `${side}:${parentId}`;
    const parent = catalog.application(parentId);
    if (parent && !this.#carriers.has(key)) {
      const targets = catalog
        .targetsOf(parent, parent[side], side)
        .targets.filter(({ ref }) => ref.group === "argoproj.io");
      this.#carriers.set(
        key,
        new Map(targets.map((manifest) => [`${manifest.ref.kind}/${manifest.ref.name}`, manifest])),
      );
    }
    return this.#carriers.get(key) ?? new Map();
  }
}

/** An ApplicationSet always creates. Its policy says whether it updates and deletes. */
function allows(
  set: ApplicationVersion["set"],
  current: ApplicationVersion | undefined,
  wanted: ApplicationVersion | undefined,
): boolean {
  return !set || !current || set.policy === "sync" || set.policy === (wanted ? "create-update" : "create-delete");
}
