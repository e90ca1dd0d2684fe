/** What is assumed where nothing says otherwise. */
export const DEFAULT_KUBERNETES = "1.36";
export const DEFAULT_INSTANCE = "default";
