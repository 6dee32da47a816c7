// What the user may change, and carrying a change out.
import { Refusal } from "./api.js";
import { byId, showText } from "./dom.js";
import { refreshAll } from "./follow.js";
import { state, when } from "./state.js";

/** @typedef {"write" | "admin" | "fork"} Right */

/**
 * Empty if the user has the right.
 * @param {Right} right
 */
export function whyNot(right) {
  const { access } = state;
  if (!access || !state.world) return "there is no world to change";
  if (!access.allows_writes) return "the server was started without --http-writes";
  const roles = right === "write" ? ["write", "admin"] : ["admin"];
  if (!roles.includes(access.role))
    return `it needs the role ${roles[0]}, and your token has ${access.role}`;
  return right === "fork" && access.is_confined ? "your token is confined to some worlds" : "";
}

/** @type {Map<string, () => void>} Outcomes that came after the user had left their world, by that. */
const untold = new Map();

/**
 * An outcome is shown only over its own world.
 * @param {string} id Of the element that tells.
 * @param {string} world
 * @param {string} text
 */
export function tell(id, world, text, isAlarm = false) {
  const show = () => {
    showText(id, text);
    byId(id, "p").classList.toggle("alarm", isAlarm);
  };
  if (world === state.address.world) show();
  else if (text) untold.set(world, show);
}

/**
 * It gets the world that was on show when the user asked. If it gives text, that tells of its success.
 * @typedef {(world: string) => Promise<unknown>} Task
 */

/**
 * Runs what the user asked for, and tells how it went.
 * @param {string} id Of the element that tells.
 * @param {Task} task
 */
export async function perform(id, task) {
  const { world } = state.address;
  try {
    const result = await task(world);
    tell(id, world, typeof result === "string" ? result : "");
  } catch (error) {
    const lost = "The connection was lost, so this may or may not have been done.";
    tell(id, world, error instanceof Refusal ? error.message : lost, true);
  }
  refreshAll();
}

/**
 * Ties a button, or a form's submission, to a change. It takes no other click until that is done.
 * @param {string} id
 * @param {string} outcomeId
 * @param {Task} task
 */
export function onUse(id, outcomeId, task) {
  const control = byId(id, "button");
  control.addEventListener(control.matches("form") ? "submit" : "click", async (event) => {
    event.preventDefault();
    if (control.hasAttribute("aria-busy")) return;
    control.setAttribute("aria-busy", "true");
    await perform(outcomeId, task);
    control.removeAttribute("aria-busy");
  });
}

/** Each fieldset names the right that it needs, and is followed by the reason why it is off. */
export function startRights() {
  for (const fieldset of document.querySelectorAll("fieldset")) {
    const reason = /** @type {HTMLElement} */ (fieldset.nextElementSibling);
    when(
      () => whyNot(/** @type {Right} */ (fieldset.dataset.right)),
      (why) => {
        fieldset.disabled = Boolean(why);
        reason.textContent = why && state.world ? `${reason.dataset.what} off: ${why}.` : "";
      },
    );
  }
  when(
    () => state.address.world,
    (world) => {
      for (const outcome of document.querySelectorAll(".outcome")) outcome.replaceChildren();
      untold.get(world)?.();
      untold.delete(world);
    },
  );
}
