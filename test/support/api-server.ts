import { afterAll } from "vitest";
import { oneServer } from "./one-server.ts";

/** One API server for all the plans of a test file. */
export function sharedServer() {
  const servers = oneServer();
  afterAll(servers.stop);
  return servers;
}
