// Calling the server, again and again.

const TIME_TO_REPLY = 15_000;

/** The server answered, and said no. Any other failure means that it is out of reach. */
export class Refusal extends Error {}

/**
 * @template {keyof Replies} Method
 * @param {Method} method
 * @param {object} request
 * @returns {Promise<Replies[Method]>}
 */
export async function call(method, request) {
  // The page's own address may hold a password, which fetch would refuse.
  const response = await fetch(new URL(`v1/${method}`, location.origin + location.pathname), {
    method: "POST",
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(TIME_TO_REPLY),
  });
  const reply = await response.json();
  if (response.ok) return reply;
  throw response.status === 503 ? new Error(reply.message) : new Refusal(reply.message);
}

/**
 * Runs a task for ever, while the page is in sight. A task that takes long gets a rest three times
 * as long, so that looking at a large world costs the server little.
 * @param {number} interval In milliseconds.
 * @param {() => Promise<void>} task
 * @param {(error: Error) => void} onError
 * @returns {() => void} Runs it again as soon as it has ended.
 */
export function poll(interval, task, onError) {
  let isWanted = false;
  let wake = () => {};
  (async () => {
    while (true) {
      const start = performance.now();
      isWanted = false;
      if (!document.hidden) await task().catch(onError);
      const rest = Math.max(interval, Math.min(3 * (performance.now() - start), 5_000));
      await new Promise((resolve) => {
        wake = () => resolve(undefined);
        setTimeout(wake, isWanted ? 0 : rest);
      });
    }
  })();
  return () => {
    isWanted = true;
    wake();
  };
}
