// Draws one player's area of the tutorial's game. `npm run page` serves it.
import { type AreaEntity, AreaMirror, Client } from "tickwell";

const RADIUS = 40;
const COLOURS: Record<string, string> = { player: "#3b8fe0", wolf: "#e5484d", campfire: "#f59e0b" };

const options = new URLSearchParams(location.search);
const player = options.get("player") ?? "ann";
const client = new Client({
  address: options.get("server") ?? undefined,
  world: options.get("world") ?? undefined,
});
const mirror = new AreaMirror();
const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const caption = document.querySelector("p") as HTMLElement;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;

const has = (entity: AreaEntity, effect: string) =>
  entity.effects.some(({ name }) => name === effect);

function disc({ position: { x, y } }: AreaEntity, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawEntity(entity: AreaEntity): void {
  const { position, values, entityConfig } = entity;
  if (has(entity, "burning")) disc(entity, 6, "#f59e0b40");
  disc(entity, 0.8, has(entity, "corpse") ? "grey" : COLOURS[entityConfig]);
  if (values.Health > 0) pen.fillRect(position.x - 1.5, position.y + 1.3, values.Health / 33, 0.3);
}

// The mirror works out every position and value for this instant, however few messages come.
function draw(): void {
  requestAnimationFrame(draw);
  const entities = mirror.entities();
  const own = entities.find(({ key }) => key === player);
  if (!own) return;
  pen.resetTransform();
  pen.fillStyle = has(own, "cold") ? "#141b2d" : "#dfe8d0";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const scale = canvas.width / (2 * RADIUS);
  pen.setTransform(scale, 0, 0, -scale, canvas.width / 2, canvas.height / 2);
  pen.translate(-own.position.x, -own.position.y);
  entities.forEach(drawEntity);
  caption.textContent = `${player} sees ${entities.length - 1} others`;
}

async function follow(): Promise<void> {
  const area = { viewer: player, radius: RADIUS, attributes: ["Health"], withEffects: true };
  for await (const message of client.watchArea(area)) mirror.apply(message);
}

draw();
follow().catch((error: Error) => {
  const problem = document.querySelector("[role=alert]") as HTMLElement;
  problem.textContent = `${error.message}. Start the server and game.py, and reload.`;
});
