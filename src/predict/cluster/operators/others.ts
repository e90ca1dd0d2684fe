import { CLAIM } from "../api/kind-names.ts";
import { namedLinks, oftenBeyondGit } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";
import { clusterScopedKind, secretMaker } from "./operator.ts";

const VAULT = ["VaultDynamicSecret", "VaultStaticSecret"];

/** The operators of which we know a single fact. One that gains a second gets a module. */
export const otherOperators: readonly Operator[] = [
  { name: "1Password", kinds: [secretMaker("onepassword.com/OnePasswordItem")] },
  { name: "CSI snapshotter", kinds: [clusterScopedKind("snapshot.storage.k8s.io/VolumeSnapshotContent")] },
  { name: "Karpenter", kinds: [clusterScopedKind("karpenter.sh/NodePool")] },
  { name: "Kueue", kinds: [clusterScopedKind("kueue.x-k8s.io/ResourceFlavor")] },
  {
    name: "Vault Secrets Operator",
    kinds: VAULT.map((kind) => secretMaker(`secrets.hashicorp.com/${kind}`, "{spec.destination.name}")),
  },
  {
    name: "VolSync",
    kinds: [
      {
        groupKind: "volsync.backube/ReplicationSource",
        // The claim may be one that a StatefulSet or an operator makes.
        links: (source) => oftenBeyondGit(namedLinks(source, "spec.sourcePVC", CLAIM)),
      },
    ],
  },
  { name: "vault-secrets-operator", kinds: [secretMaker("ricoberger.de/VaultSecret")] },
];
