// Starts the page.

import "./charts.js";
import "./controls.js";
import "./keys.js";
import "./lanes.js";
import "./making.js";
import "./messages.js";
import "./parts.js";
import "./seeds.js";
import "./sheet.js";
import "./sound.js";
import "./traits.js";
import { connect } from "./line.js";

connect();
