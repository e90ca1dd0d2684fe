// Times the replies in a thread of its own, where the forge double's work cannot be mistaken for the service's.
import { parentPort } from "node:worker_threads";

// As with the real forges, a webhook that fails is not sent again.
parentPort.on("message", async ({ url, path, headers, body, cold }) => {
  const sent = performance.now();
  const request = { method: "POST", body, headers: { ...headers, "content-type": "application/json" } };
  const reply = await fetch(url + path, request).catch(() => undefined);
  const took = performance.now() - sent;
  await reply?.text().catch(() => {});
  parentPort.postMessage({ ms: reply?.status === 200 ? took : null, cold });
});
