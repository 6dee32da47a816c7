// Calling the server.
import { update } from "./state.js";

const TIME_TO_READ = 15_000;

/** The server answered, and said no. Any other failure means that it is out of reach. */
export class Refusal extends Error {
  /**
   * @param {number | string} code As gRPC's number from a read, and as a name from a change.
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const NOT_FOUND = 5;

export const storedToken = () => sessionStorage.getItem("token");

/** @param {string} token It is kept for this tab, unless the server refuses it. */
export async function signIn(token) {
  const access = await post("inspector/access", "", withTimeout(), token);
  sessionStorage.setItem("token", token);
  update({ tokenRefusal: "", access });
}

/**
 * @param {string} path
 * @param {string} body
 * @param {AbortSignal} [signal]
 */
async function post(path, body, signal, token = storedToken()) {
  // The page's own address may hold a password, which fetch would refuse.
  const response = await fetch(new URL(path, location.origin + location.pathname), {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      // With this, a refusal does not make the browser ask for a password.
      "X-Requested-With": "inspector",
      ...(token ? { Authorization: `Bearer ${token}` } : {}),
    },
    body,
    signal,
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  const reply = isJson ? await response.json() : { message: await response.text() };
  signal?.throwIfAborted();
  if (response.ok) return reply;
  if (response.status === 401 && token === storedToken())
    update({
      tokenRefusal: token ? "The server no longer takes your token." : "This server needs a token.",
    });
  const isOutOfReach = response.status >= 502 && response.status <= 504;
  throw isOutOfReach ? new Error(reply.message) : new Refusal(reply.code, reply.message);
}

/** @param {AbortSignal} [signal] */
const withTimeout = (signal) =>
  AbortSignal.any([AbortSignal.timeout(TIME_TO_READ), ...(signal ? [signal] : [])]);

/**
 * @template {keyof Reads} Method
 * @param {Method} method
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reads[Method]>}
 */
export const read = (method, request, signal) =>
  post(`v1/${method}`, JSON.stringify(request), withTimeout(signal));

/**
 * It has no timeout, since giving up would cancel a long step halfway.
 * @template {keyof Changes} Method
 * @param {Method} method
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Changes[Method]>}
 */
export const change = (method, request, signal) =>
  post(`tickwell.v1.TickwellService/${method}`, JSON.stringify(request), signal);

/**
 * For the routes that only this page uses.
 * @template {keyof PageRoutes} Route
 * @param {Route} route
 * @param {string} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<PageRoutes[Route]>}
 */
export const ask = (route, body, signal) => post(`inspector/${route}`, body, withTimeout(signal));
