import { startConnection } from "./connection.js";
import { startDistributions } from "./distributions.js";
import { startEditor } from "./editor.js";
import { startEntity } from "./entity.js";
import { startEntityControls } from "./entity_controls.js";
import { startEvents } from "./events.js";
import { startForks } from "./forks.js";
import { startFrames } from "./frames.js";
import { startMap } from "./map.js";
import { startPast } from "./past.js";
import { startRights } from "./rights.js";
import { startTimeControls } from "./time_controls.js";
import { startWorlds } from "./worlds.js";

// These greys read well on both the light and the dark page.
Chart.defaults.color = "#7d8899";
Chart.defaults.borderColor = "#8391a530";
Chart.defaults.font.size = 11;
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.elements.point.radius = 0;
Chart.defaults.elements.line.borderWidth = 1.5;
Object.assign(Chart.defaults.interaction, { mode: "index", intersect: false });
Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 14, boxHeight: 1 });

startConnection();
startRights();
startMap();
startEntity();
startDistributions();
startFrames();
startEvents();
startTimeControls();
startEntityControls();
startForks();
startPast();
startEditor();
startWorlds();
