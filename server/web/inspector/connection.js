// Whether what the page shows can be trusted: the server answers, and knows who is asking.
import { ask, Refusal, signIn, storedToken } from "./api.js";
import { byId, showText } from "./dom.js";
import { discardDrafts } from "./drafts.js";
import { follow, refreshAll } from "./follow.js";
import { state, update, when } from "./state.js";

const PATIENCE = 2_000;

/** @param {string} text Empty if all is well. */
export function showProblem(text) {
  showText("problem", text);
  byId("problem", "p").hidden = !text;
  document.body.classList.toggle("stale", Boolean(text));
}

export const explain = (/** @type {Error} */ error) =>
  error instanceof Refusal ? error.message : "The connection is lost. Trying again…";

/**
 * Marks the page as stale long before the call gives up.
 * @template T
 * @param {Promise<T>} reply
 */
export function awaitSignOfLife(reply) {
  const alarm = setTimeout(
    () => showProblem("The server is busy or hangs. What you see is out of date."),
    PATIENCE,
  );
  return reply.finally(() => clearTimeout(alarm));
}

/** Forgets the token, and all that the page has read with it. */
function signOut() {
  if (!discardDrafts()) return;
  sessionStorage.clear();
  location.reload();
}

function startSignIn() {
  const dialog = byId("sign-in", "dialog");
  const token = byId("token", "input");
  const open = (/** @type {string} */ reason) => {
    showText("sign-in-reason", reason);
    showText("sign-in-refusal", "");
    if (!dialog.open) dialog.showModal();
  };
  when(
    () => state.tokenRefusal,
    (reason) => reason && open(reason),
  );
  dialog.addEventListener("close", () => {
    token.value = "";
    if (state.tokenRefusal) open(state.tokenRefusal);
  });
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await signIn(token.value.trim());
      dialog.close();
      refreshAll();
    } catch (error) {
      const reason = error instanceof Refusal ? error.message : "the server does not answer";
      showText("sign-in-refusal", `Not signed in: ${reason}`);
      token.select();
    }
  });
  byId("other-token", "button").addEventListener("click", () => open("Give another token."));
  byId("sign-out", "button").addEventListener("click", signOut);
}

export function startConnection() {
  startSignIn();
  follow({
    key: () => true,
    interval: 2_000,
    load: async (signal) => update({ access: await ask("access", "", signal) }),
    fail: () => update({ access: undefined }),
  });
  when(
    () => state.access,
    (access) => {
      byId("other-token", "button").hidden = !access?.has_tokens;
      byId("sign-out", "button").hidden = !storedToken();
      showText("other-token", `Role ${access?.role}: change token`);
    },
  );
}
