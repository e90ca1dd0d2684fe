import { at } from "../../../model/json.ts";
import type { Kind } from "./kind.ts";

const MUTABLE = [
  "accessModes",
  "capacity",
  "claimRef",
  "mountOptions",
  "persistentVolumeReclaimPolicy",
  "storageClassName",
  "volumeAttributesClassName",
];
const SET_ONCE = ["nodeAffinity", "csi.controllerExpandSecretRef"];

export const persistentVolume: Kind = {
  groupKind: "/PersistentVolume",
  immutable(live) {
    const unset = SET_ONCE.filter((field) => !at(live, "spec", ...field.split(".")));
    return [{ within: "spec", except: [...MUTABLE, ...unset] }];
  },
};
