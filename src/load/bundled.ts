import { fileURLToPath } from "node:url";

// The build bundles `plan` into dist/cli, to start sooner. So a file that finds data by its own URL lies two folders deep.
export const READY_PLUGINS = fileURLToPath(new URL("../../plugins", import.meta.url));
