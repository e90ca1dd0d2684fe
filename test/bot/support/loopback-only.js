// Loaded into each process that the tests start: a client that falls back to a forge's public address must fail here.
const realFetch = globalThis.fetch;

globalThis.fetch = async (input, init) => {
  const { hostname } = new URL(input.url ?? input);
  if (hostname !== "127.0.0.1") throw new Error(`A test may not reach ${hostname}.`);
  return realFetch(input, init);
};
