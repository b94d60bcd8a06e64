// Starts the page.

import "./charts.js";
import "./controls.js";
import "./keys.js";
import "./messages.js";
import "./seeds.js";
import { connect } from "./line.js";

connect();
