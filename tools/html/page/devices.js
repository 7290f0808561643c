// GPUs: how busy they were, their streams, kernels and copies, and the host's calls.
import { make } from "./dom.js";
import { gpuFigures } from "./overview.js";
import { printedCard } from "./printed.js";

export function devicesView(run) {
    return make("div", {}, gpuFigures(run), printedCard(run, "devices", "GPUs"));
}
