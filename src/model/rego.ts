export interface RegoFile {
  path: string;
  text: string;
  /** Its folders below the one that was named. As with `conftest --data`, they say where in `data` its content goes. */
  folders: string[];
}

/** Rego modules, and the data files beside them. */
export interface RegoPolicies {
  files: RegoFile[];
  version: "v0" | "v1";
}

export const REGO_MODULE = /(?<!_test)\.rego$/;
export const REGO_FILE = /(?<!_test)\.rego$|\.(ya?ml|json)$/;

export function isModule({ path }: RegoFile): boolean {
  return REGO_MODULE.test(path);
}
