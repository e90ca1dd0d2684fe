import type { JsonObject } from "../../model/json.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import type { HeldObject } from "../../model/kube/admission.ts";
import { groupKind, refOf } from "../../model/kube/ref.ts";
import { unique } from "../../util/group.ts";
import { addressIn } from "./addresses.ts";
import type { ApiCall, ApiReply, ControlPlaneClient } from "./client.ts";
import { awaitProof, PROOFS } from "./proofs.ts";
import { madeSafe, storedForm } from "./stored-form.ts";

const CRD = "apiextensions.k8s.io/CustomResourceDefinition";

const USUAL_CRD_MS = 2000;

interface Placed extends HeldObject {
  kind: string;
}

/** The path at which a CRD's objects are served, if any version is. */
function listPathOf(crd: JsonObject): string | undefined {
  const served = listAt(crd, "spec", "versions").find((version) => at(version, "served"));
  const apiVersion = `${stringAt(crd, "spec", "group")}/${stringAt(served, "name")}`;
  return served
    ? addressIn(apiVersion, stringAt(crd, "spec", "names", "plural") ?? "", { namespace: "", name: "" }).collection
    : undefined;
}

/**
 * What the server holds. Objects go straight into etcd, as a restore from backup puts them: an object that is older
 * than a policy or a CRD's rule must be there even though the server would refuse it now.
 */
export class ServerContents {
  /** The hashes of the CRDs that the server would refuse, and so does not serve. */
  readonly invalidCrds = new Set<string>();
  readonly #client: ControlPlaneClient;
  readonly #placed = new Map<string, Placed>();
  #turn = 0;

  constructor(client: ControlPlaneClient) {
    this.#client = client;
  }

  /** Makes the server hold `wanted`, by etcd key, and nothing at `vacant`. Returns once admission sees all that. */
  async arrange(wanted: Map<string, HeldObject>, vacant: string): Promise<void> {
    const changedKinds = new Set<string>();
    for (const [key, placed] of this.#placed) {
      // Keep the CRDs and Namespaces of earlier questions: they do no harm, and are likely to be needed again.
      const mayStay = (placed.kind === CRD || placed.kind === "/Namespace") && key !== vacant;
      if (wanted.has(key) || mayStay) continue;
      await this.#remove(key, placed);
      changedKinds.add(placed.kind);
    }
    for (const [key, held] of wanted) {
      if (this.#placed.get(key)?.hash !== held.hash) changedKinds.add(await this.#put(key, held));
    }
    const proofs = unique([...changedKinds].flatMap((kind) => PROOFS.get(kind) ?? []));
    for (const proof of proofs) await awaitProof(this.#client, proof, ++this.#turn);
  }

  /** Call it after a real write, which may have changed a quota's usage or a Service. Those are then written anew. */
  invalidate(): void {
    for (const placed of this.#placed.values())
      if (placed.kind === "/ResourceQuota" || placed.kind === "/Service") placed.hash = "";
  }

  async #put(key: string, held: HeldObject): Promise<string> {
    const kind = groupKind(refOf(held.object));
    const old = this.#placed.get(key);
    // Remove a CRD before replacing it. Its path answering again is the only sign that the new schema is in force.
    if (old?.kind === CRD) await this.#remove(key, old);
    await this.#client.store(key, storedForm(madeSafe(held.object), `uid-${++this.#turn}`));
    this.#placed.set(key, { ...held, kind });
    const path = kind === CRD ? listPathOf(held.object) : undefined;
    if (path) await this.#awaitCrd(held, { method: "GET", path });
    return kind;
  }

  /** The server answers 404 and then 500 while it takes a CRD in. For an invalid one, it never gets further. */
  async #awaitCrd({ hash, object }: HeldObject, list: ApiCall): Promise<void> {
    const isServed = ({ status }: ApiReply): boolean => status === 200;
    if (await this.#client.shows(list, isServed, USUAL_CRD_MS)) return;
    const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All";
    const { status } = await this.#client.call({ method: "POST", path, body: madeSafe(object) });
    if (status === 422) this.invalidCrds.add(hash);
    else await this.#client.until(list, isServed);
  }

  async #remove(key: string, { kind, object }: Placed): Promise<void> {
    await this.#client.store(key, undefined);
    this.#placed.delete(key);
    const path = kind === CRD ? listPathOf(object) : undefined;
    if (path) await this.#client.until({ method: "GET", path }, ({ status }) => status === 404);
  }
}
