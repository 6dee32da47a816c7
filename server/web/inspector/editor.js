// Editing the world's config as YAML. A change can be applied only once its dry run has been seen.
import { ask, change, Refusal } from "./api.js";
import { explain } from "./connection.js";
import { byId, make, patch, showText } from "./dom.js";
import { draftOf, printConfig, setDraft, splitConfig } from "./drafts.js";
import { follow } from "./follow.js";
import { tryOnFork } from "./forks.js";
import { onUse } from "./rights.js";
import { canonical, state, when, worldKey } from "./state.js";

const editor = byId("config", "textarea");
const acceptLoss = byId("accept-loss", "input");

/** The config in force. */
let original = "";

/** @param {Node[]} lines */
function showReport(lines) {
  patch(byId("config-report", "ul"), lines);
  byId("apply-config", "button").disabled = true;
}

function showDraft() {
  const draft = draftOf(state.address.world);
  const text = draft?.text ?? original;
  if (editor.value !== text) editor.value = text;
  const isOutdated = draft && original && draft.base !== original;
  const warning =
    "The world's config has changed since you began this edit, which would undo that. Revert shows the new one.";
  showText("config-state", isOutdated ? warning : draft ? "Edited, and not applied." : "");
  byId("config-state", "p").classList.toggle("alarm", Boolean(isOutdated));
  showReport([]);
}

/** @param {Diagnostic} diagnostic */
function describeDiagnostic({ line, is_error: isError, message }) {
  const place = Object.assign(make("button", "place", `line ${line}`), {
    type: "button",
    value: line,
  });
  return make(
    "li",
    isError ? "alarm" : "caution",
    ...(line > 0 ? [place, " "] : []),
    `${isError ? "error" : "warning"}: ${message}`,
  );
}

/** @param {number} line */
function selectLine(line) {
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  editor.scrollTop = (editor.scrollHeight * (line - 1)) / lines.length - editor.clientHeight / 2;
}

/** It shows what is wrong with the text, and throws if that is unusable. */
async function readRequest() {
  const { world } = state.address;
  const { start } = splitConfig(state.world);
  const acceptsLoss = acceptLoss.checked;
  const { config, diagnostics } = await ask("parse", editor.value);
  const lines = diagnostics.map(describeDiagnostic);
  if (world === state.address.world) showReport(lines);
  if (!config) throw new Refusal(0, "The config has errors. Nothing was changed.");
  return { lines, request: { world, config, start, accept_loss: acceptsLoss } };
}

/**
 * The world keeps its starting entities and viewers, unless the edit has removed a name that they use.
 * @param {{ world: string, config: object, start: object, dry_run?: boolean }} request
 */
function updateConfig({ start, ...request }) {
  return change("UpdateConfig", { ...request, config: { ...start, ...request.config } }).catch(
    (error) => {
      if (error instanceof Refusal && error.message.startsWith("entities["))
        return change("UpdateConfig", request);
      throw error;
    },
  );
}

async function check() {
  const checked = () => [worldKey(), original, editor.value, acceptLoss.checked].join();
  const before = checked();
  const { lines, request } = await readRequest();
  const { changes = [], losses = [] } = await updateConfig({ ...request, dry_run: true });
  if (checked() !== before) return "";
  showReport([
    ...lines,
    ...changes.map((text) => make("li", "", text)),
    ...losses.map((text) => make("li", "alarm", `loss: ${text}`)),
  ]);
  byId("apply-config", "button").disabled = changes.length === 0;
  return changes.length === 0
    ? "This would change nothing."
    : "Nothing is changed yet. Applying it would do this:";
}

async function apply() {
  const { request } = await readRequest();
  await updateConfig(request);
  acceptLoss.checked = false;
  // Until the world is read again, or else the old config would show.
  if (request.world === state.address.world) original = editor.value;
  setDraft(request.world, undefined);
  return "Applied to this world. Your world file is as it was, so copy the change there too.";
}

/** The edit moves to the fork, so that no older one waits here while that is tuned further. */
async function applyToFork() {
  const { request } = await readRequest();
  return tryOnFork(request.world, async (world) => {
    await updateConfig({ ...request, world });
    setDraft(request.world, undefined);
  });
}

function showTarget() {
  const origin = state.world?.origin;
  const kind = origin ? `a fork of ${origin.world}` : "a live world";
  showText("config-target", state.world ? `of ${state.address.world}, ${kind}` : "");
  byId("config-target", "span").classList.toggle("caution", !origin);
  showText("apply-config", origin ? "Apply to the fork" : "Apply to the live world");
}

function followConfig() {
  let isLoaded = false;
  follow({
    key: () => worldKey() && [worldKey(), canonical(splitConfig(state.world).tuning)],
    interval: 2_000,
    clear: () => {
      [original, isLoaded, editor.readOnly] = ["", false, true];
      showDraft();
    },
    load: async (signal) => {
      if (isLoaded) return;
      original = await printConfig(state.world, signal);
      [isLoaded, editor.readOnly] = [true, false];
      showDraft();
    },
    fail: (error) => showText("config-outcome", explain(error)),
  });
}

export function startEditor() {
  followConfig();
  when(() => [state.address.world, draftOf(state.address.world)], showDraft);
  when(worldKey, () => {
    acceptLoss.checked = false;
    showTarget();
  });
  const forgetCheck = () => {
    showDraft();
    showText("config-outcome", "");
  };
  editor.addEventListener("input", () => {
    const { world } = state.address;
    setDraft(world, { text: editor.value, base: draftOf(world)?.base ?? original });
    forgetCheck();
  });
  acceptLoss.addEventListener("change", forgetCheck);
  byId("revert-config", "button").addEventListener("click", () => {
    setDraft(state.address.world, undefined);
    forgetCheck();
  });
  byId("config-report", "ul").addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) selectLine(Number(target.value));
  });
  onUse("check-config", "config-outcome", check);
  onUse("apply-config", "config-outcome", apply);
  onUse("fork-config", "config-outcome", applyToFork);
}
