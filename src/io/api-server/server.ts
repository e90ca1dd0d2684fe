import { existsSync } from "node:fs";
import { generate as mergePatchBetween } from "json-merge-patch";
import type { Json, JsonObject } from "../../model/json.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import type { AdmissionAnswer, AdmissionQuestion, HeldObject } from "../../model/kube/admission.ts";
import { ADMISSION_BINDING, ADMISSION_POLICY, nodePortsOf } from "../../model/kube/admission.ts";
import type { ApiResource } from "../../model/kube/api.ts";
import { groupKind, refOf } from "../../model/kube/ref.ts";
import { withField, withValue } from "../../model/path.ts";
import { code } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Monitor } from "../progress.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import type { ObjectAddress } from "./addresses.ts";
import { Addresses, addressIn } from "./addresses.ts";
import type { ApiCall } from "./client.ts";
import { ControlPlaneClient } from "./client.ts";
import { ServerContents } from "./contents.ts";
import type { ControlPlane } from "./launch.ts";
import { launch } from "./launch.ts";
import { prepareProofs, SETUP_NAMESPACE } from "./proofs.ts";
import { dependsOnNetwork, readReply } from "./replies.ts";
import { inStorageVersion, isServedBy, madeSafe, withAssignedValues, withHealthCheckPort } from "./stored-form.ts";

const ADDRESS_FIELDS = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];

function neverJudged(what: string): AdmissionAnswer {
  return { refusals: [], warnings: [], isInconclusive: true, unevaluated: [what] };
}

function withoutAddresses(service: JsonObject): JsonObject {
  return ADDRESS_FIELDS.reduce((rest, field) => withField(rest, ["spec", field], undefined), service);
}

/**
 * The kinds that would take effect if stored, as an APIService makes the server call its address. None has an immutable
 * field, so an update needs no old object.
 */
const NEVER_STORED: readonly string[] = [
  "apiregistration.k8s.io/APIService",
  "networking.k8s.io/ServiceCIDR",
  ADMISSION_POLICY,
  ADMISSION_BINDING,
];

/** The server makes its `system-` PriorityClasses a second after all else is ready, and few pods name one. */
const WITHOUT_SYSTEM_CLASSES = "?exclude=poststarthook/scheduling/bootstrap-system-priority-classes";

const isKind = (object: JsonObject, kind: string): boolean => groupKind(refOf(object)) === kind;

function callFor({ verb, object, stored }: AdmissionQuestion, { collection, path }: ObjectAddress): ApiCall {
  // A name that cannot stand in a URL is sent by POST, in the body, so that the server says what is wrong with it.
  if (verb === "apply" && !/^\.{0,2}$|[/%]/.test(refOf(object).name))
    return { method: "PATCH", path, body: object, contentType: "application/apply-patch+yaml" };
  if (!stored) return { method: "POST", path: collection, body: object };
  if (verb === "delete") return { method: "DELETE", path };
  if (verb === "replace") return { method: "PUT", path, body: object };
  const patch = mergePatchBetween(madeSafe(withAssignedValues(stored)), withAssignedValues(object)) ?? {};
  return { method: "PATCH", path, body: patch as Json, contentType: "application/merge-patch+json" };
}

/** A throwaway Kubernetes API server, which answers whether a cluster would take a write. */
export class ApiServer {
  readonly #plane: ControlPlane;
  readonly #client: ControlPlaneClient;
  readonly #addresses: Addresses;
  readonly #contents: ServerContents;

  private constructor(plane: ControlPlane) {
    this.#plane = plane;
    this.#client = new ControlPlaneClient(plane);
    this.#addresses = new Addresses(this.#client);
    this.#contents = new ServerContents(this.#client);
  }

  /** Returns when the server is ready. Throws `NotChecked`. */
  static async start(version: string, runtime: RuntimeSettings, monitor: Monitor = {}): Promise<ApiServer> {
    const server = new ApiServer(await launch(version, runtime, monitor));
    try {
      await server.#ready(WITHOUT_SYSTEM_CLASSES);
      await prepareProofs(server.#client);
      return server;
    } catch (error) {
      await server.stop();
      throw error;
    }
  }

  #ready(query = ""): Promise<void> {
    return this.#client.until({ method: "GET", path: `/readyz${query}` }, ({ status }) => status === 200);
  }

  get isRunning(): boolean {
    return !this.#plane.ended.aborted && existsSync(this.#plane.apiSocket);
  }

  async stop(): Promise<void> {
    await this.#client.close();
    await this.#plane.stop();
  }

  /** The kinds that it serves in one API version, such as `apps/v1`. */
  async resourcesIn(apiVersion: string): Promise<ApiResource[]> {
    const [version = "", group = ""] = apiVersion.split("/").reverse();
    const path = group
      ? `/apis/${encodeURIComponent(group)}/${encodeURIComponent(version)}`
      : `/api/${encodeURIComponent(version)}`;
    const { body } = await this.#client.call({ method: "GET", path });
    return listAt(body, "resources")
      .filter((resource) => !stringAt(resource, "name")?.includes("/"))
      .map((resource) => ({
        group,
        version,
        kind: stringAt(resource, "kind") ?? "",
        namespaced: at(resource, "namespaced") === true,
      }));
  }

  /** One question at a time. It throws where the server gives no verdict. */
  async answer(asked: AdmissionQuestion): Promise<AdmissionAnswer> {
    const answer = await this.#answer(asked);
    if (answer) return answer;
    // The server stops at an address that it cannot allocate. Ask again without the addresses, to have the rest judged.
    const { object, stored } = asked;
    const rest = await this.#answer({
      ...asked,
      object: withoutAddresses(object),
      stored: stored && withoutAddresses(stored),
    });
    const unknown = neverJudged(`the addresses that Service ${code(refOf(object).name)} asks for`);
    return { ...unknown, ...rest };
  }

  /** Undefined where the answer depends on the cluster's address ranges. */
  async #answer(asked: AdmissionQuestion): Promise<AdmissionAnswer | undefined> {
    const kind = code(refOf(asked.object).kind);
    const isStorable = !NEVER_STORED.includes(groupKind(refOf(asked.object)));
    if (!isStorable && asked.verb === "delete") return neverJudged(`the deletion of a ${kind}`);
    const { object, surroundings } = asked;
    if (stringAt(object, "spec", "priorityClassName")?.startsWith("system-")) await this.#ready();
    const stored = isStorable && asked.stored ? withHealthCheckPort(asked.stored, object) : undefined;
    const crds = surroundings
      .map((held) => held.object)
      .filter((one) => isKind(one, "apiextensions.k8s.io/CustomResourceDefinition"));
    const address = await this.#addresses.of(object, crds);
    if (!address) return neverJudged(`the kind ${kind}, which this API server does not serve`);

    // No verdict on a version that the CRD does not serve: the model reports that itself.
    if (!isServedBy(crds, object)) return { refusals: [], warnings: [], isInconclusive: true };

    const wanted = new Map<string, HeldObject>();
    const services = surroundings.filter((held) => isKind(held.object, "/Service"));
    for (const held of surroundings.filter((one) => !services.includes(one))) {
      const key = (await this.#addresses.of(held.object, crds))?.etcdKey;
      if (key && key !== address.etcdKey) wanted.set(key, held);
    }
    const held = stored && inStorageVersion(stored, crds);
    if (held) wanted.set(address.etcdKey, { hash: keyOf(held), object: held });
    await this.#contents.arrange(wanted, address.etcdKey);
    if (surroundings.some(({ hash }) => this.#contents.invalidCrds.has(hash)))
      return neverJudged(`the kind ${kind}, whose CRD is not valid`);

    const call = await this.#withResourceVersion(callFor({ ...asked, stored }, address));
    const asksForNodePorts = isKind(object, "/Service") && call.method !== "DELETE" && nodePortsOf(object).length > 0;
    if (!asksForNodePorts) {
      const answer = await this.#send(call, "&dryRun=All");
      return answer && stored && !crds.length ? this.#withDoubts(answer, address) : answer;
    }
    return this.#writeService(
      call,
      address,
      services.flatMap((held) => nodePortsOf(held.object)),
    );
  }

  async #send(call: ApiCall, query = ""): Promise<AdmissionAnswer | undefined> {
    const force = call.contentType?.includes("apply") ? "&force=true" : "";
    const path = `${call.path}?fieldManager=argocd-controller&fieldValidation=Ignore${force}${query}`;
    const reply = await this.#client.call({ ...call, path, user: "argocd" });
    return dependsOnNetwork(reply) ? undefined : readReply(reply);
  }

  /**
   * Marks as doubtful the refusals that an empty update gets too. A real cluster's object would pass that, so the fault
   * may lie in our copy of it.
   */
  async #withDoubts(answer: AdmissionAnswer, { path }: ObjectAddress): Promise<AdmissionAnswer> {
    if (!answer.refusals.some(({ by }) => by === "validation")) return answer;
    const empty: ApiCall = { method: "PATCH", path, body: {}, contentType: "application/merge-patch+json" };
    const { refusals = [] } = (await this.#send(empty, "&dryRun=All")) ?? {};
    const regardless = refusals.filter(({ by }) => by === "validation").map(({ message }) => message);
    const marked = answer.refusals.map((one) =>
      regardless.includes(one.message) ? { ...one, isDoubtful: true } : one,
    );
    return { ...answer, refusals: marked };
  }

  /** `kubectl replace` reads the object first, for its version. */
  async #withResourceVersion(call: ApiCall): Promise<ApiCall> {
    if (call.method !== "PUT") return call;
    const { body } = await this.#client.call({ method: "GET", path: call.path });
    const field = ["metadata", "resourceVersion"];
    return { ...call, body: withValue(call.body, field, at(body, ...field)) };
  }

  /** A dry run allocates no node port, so this write is real. Another Service holds the ports that are taken. */
  async #writeService(
    call: ApiCall,
    address: ObjectAddress,
    takenPorts: number[],
  ): Promise<AdmissionAnswer | undefined> {
    const holder = addressIn("v1", "services", { namespace: SETUP_NAMESPACE, name: "node-ports" });
    const ports = unique(takenPorts).map((nodePort) => ({ name: `port-${nodePort}`, port: nodePort, nodePort }));
    const body = { metadata: { name: "node-ports" }, spec: { type: "NodePort", ports } };
    // A refusal here is fine, as for a port out of range. `readReply` throws only if there is no verdict.
    if (ports.length) readReply(await this.#client.call({ method: "POST", path: holder.collection, body }));
    const answer = await this.#send(call);
    // Deleting gives the ports back. A finalizer would keep the Service, and so its ports, for ever.
    const noFinalizers = { metadata: { finalizers: null } };
    await this.#client.call({
      method: "PATCH",
      path: address.path,
      body: noFinalizers,
      contentType: "application/merge-patch+json",
    });
    for (const { path } of [address, holder]) await this.#client.call({ method: "DELETE", path });
    this.#contents.invalidate();
    return answer;
  }
}
