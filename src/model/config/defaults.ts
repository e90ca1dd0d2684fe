/** What is assumed where nothing says otherwise. */
export const DEFAULT_KUBERNETES = "1.34";
export const DEFAULT_INSTANCE = "default";
