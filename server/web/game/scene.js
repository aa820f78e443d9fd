import { reviewScene } from "../ending/review.js";
import { liveScene } from "./live.js";

/** Whichever game is on screen: a finished one being stepped through, or the live one. */
export const currentScene = () => reviewScene() ?? liveScene();
