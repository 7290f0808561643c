// The flame graph, drawn downwards: each box lies under its caller.
import { drawFrame, surface, themeColour } from "./canvas.js";
import { keptChooser, searchBox } from "./choices.js";
import { keptNode } from "./counterparts.js";
import { button, card, controls, fill, legend, make, makeReadout, note, onKeys } from "./dom.js";
import { asPercent, asUnit, clamp } from "./format.js";
import { keep, nodeAddress, nodeName } from "./route.js";
import { colourOf, kindsLegend, metricWithRole, metricsInUse, spreadOf } from "./run.js";
import { sortBy } from "./table.js";
import { codeBeforeNote, leftOutNotice } from "./tree.js";

const BOX_HEIGHT = 24, MOST_LEVELS = 60, LEVELS_ABOVE = 3, THINNEST_BOX = 0.5, BOX_TEXT = "#10151d";
const DIMMED_OPACITY = 0.2, CALLER_OPACITY = 0.35;

// What a box's width can stand for: `of` a node as the call tree has it, and its `own` part of
// that. Samples and devices cover the same time as the threads do, so each has a graph of its own.
function measuresOf(run) {
    const measure = (metric, has) => {
        const of = node => (has(node) ? Number((spreadOf(node, metric) || { sum: 0 }).sum) : 0);
        const own = new Map(metric.own);
        return { ...metric, metric: metric.name, root: "All nodes", whole: 0, of,
            own: metric.own ? node => Number(own.get(node.id) || 0) : of };
    };
    const time = metricWithRole(run, "time"), onDevice = node => node.kind.own_clock;
    const clock = { ...measure(time), name: "time in the run", root: "Whole run", whole: run.whole,
        of: node => (node.kind.sampled ? 0 : Number(node.in_run)), own: () => 0 };
    const devices = { ...measure(time, onDevice), name: "time on devices", own: () => 0 };
    const others = metricsInUse(run)
        .filter(metric => metric.ranks && !metric.is_peak && metric.role !== "main_time")
        .map(metric => measure(metric, node => !(onDevice(node) && metric.unit === "nanoseconds")));
    return [clock, ...others, ...(run.tree.some(onDevice) ? [devices] : [])];
}

// By node, with null for the root. A frame covers all below it, even if its node's value does not.
function framesOf(run, measure) {
    const root = { label: measure.root, value: measure.whole, own: 0, below: 0, children: [] };
    const frames = new Map([[null, root]]);
    for (const node of run.tree) {
        frames.set(node, { node, label: node.label, value: measure.of(node), own: measure.own(node),
            below: 0, parent: frames.get(node.parent), children: [] });
    }
    for (const frame of [...frames.values()].reverse()) {
        const { value, own, below, parent } = frame;
        frame.value = Math.max(value, own + below);
        sortBy(frame.children, child => child.value, true);
        if (parent && frame.value > 0) {
            parent.below += frame.value;
            parent.children.push(frame);
        }
    }
    return frames;
}

// The boxes that are wide enough to see, with `top` at full width under a few of its callers.
function layOut(top, width) {
    const boxes = [];
    for (let frame = top; frame && boxes.length <= LEVELS_ABOVE; frame = frame.parent)
        boxes.unshift({ frame, x: 0, width, above: frame !== top });
    boxes.forEach((box, level) => Object.assign(box, { level }));
    for (let next = boxes.length - 1; next < boxes.length; next++) {
        let { x } = boxes[next];
        const level = boxes[next].level + 1;
        for (const frame of level < MOST_LEVELS ? boxes[next].frame.children : []) {
            const box = { frame, x, level, width: width * frame.value / top.value };
            if (box.width < THINNEST_BOX)
                break;
            boxes.push(box);
            x += box.width;
        }
    }
    return boxes;
}

// A faint box shows the page through it, so its text has the page's colour.
function drawLabel(context, { frame: { node, label }, x, level, width }, colour) {
    context.save();
    context.beginPath();
    context.rect(x, level * BOX_HEIGHT, width - 5, BOX_HEIGHT);
    context.clip();
    context.fillStyle = colour;
    if (node && node.own_code)
        context.font = `bold ${context.font}`;
    context.fillText(node && context.measureText(label).width > width - 10 ? node.brief : label,
        x + 5, (level + 0.5) * BOX_HEIGHT);
    context.restore();
}

class FlameView {
    constructor(run) {
        Object.assign(this, { run, measures: measuresOf(run), matches: null, boxes: [] });
        const heightAt = width => {
            this.boxes = layOut(this.top, width);
            return (this.boxes[this.boxes.length - 1].level + 1) * BOX_HEIGHT;
        };
        Object.assign(this, surface("Flame graph", heightAt, context => this.draw(context)));
        this.readout = makeReadout();
        this.tip = make("div", { class: "tip", role: "tooltip", hidden: "" });
        this.zoomed = note();
        this.reset = button("Zoom out", () => this.zoom(this.root));
        // Without regions or kernels, samples say more than MPI calls do.
        const bare = run.tree.every(node => node.kind.call || node.kind.sampled);
        // A frame's time has its blocked time too, but for profiles of the first release.
        const frameTime = metricWithRole(run, "frame_time") ? "frame_time" : "sample_time";
        const sampled = run.tree.some(node => node.kind.sampled)
            ? this.measures.findIndex(measure => measure.role === frameTime) : -1;
        const width = keptChooser("width", "Width", this.measures.map(measure => measure.name),
            index => this.setMeasure(this.measures[index]), bare && sampled > 0 ? sampled : 0);
        const search = searchBox("highlight", "Highlight by name", matches => {
            this.matches = matches;
            this.redraw();
        });
        this.element = make("div", {}, leftOutNotice(run), card("Flame graph",
            note("Each box lies under its caller, and is as wide as its sum over ranks, with all ",
                "below it. Click one to choose it and zoom in. Keys: arrows, Enter and Esc. ",
                sampled > 0 && `Sampled functions show under ${frameTime}.`),
            controls(search, width, this.reset, this.zoomed),
            make("div", { class: "tipped" }, this.canvas, this.tip),
            this.readout, legend(kindsLegend(run.tree)), codeBeforeNote(run),
            note(`Zoom in to see boxes under half a pixel wide or ${MOST_LEVELS} levels down.`)));
        this.listen();
    }

    frameAt({ offsetX, offsetY }) {
        const box = this.boxes.find(({ x, width, level }) =>
            level === Math.floor(offsetY / BOX_HEIGHT) && offsetX >= x && offsetX < x + width);
        return box && box.frame;
    }

    listen() {
        const sibling = by => {
            const siblings = this.cursor.parent ? this.cursor.parent.children : [];
            this.walk(siblings[siblings.indexOf(this.cursor) + by]);
        };
        this.canvas.addEventListener("pointermove", event => this.hover(event));
        this.canvas.addEventListener("pointerleave", () => { this.tip.hidden = true; });
        this.canvas.addEventListener("click", event => this.zoom(this.frameAt(event)));
        onKeys(this.canvas, {
            ArrowUp: () => this.walk(this.cursor.parent),
            ArrowDown: () => this.walk(this.cursor.children[0]),
            ArrowLeft: () => sibling(-1),
            ArrowRight: () => sibling(1),
            Enter: () => this.zoom(this.cursor),
            Escape: () => this.zoom(this.root),
        });
    }

    setMeasure(measure) {
        this.measure = measure;
        const frames = framesOf(this.run, measure), top = frames.get(keptNode("zoom", this.run));
        this.root = frames.get(null);
        this.show(top && top.value > 0 ? top : this.root);
    }

    // The keys reach frames that have no box, by zooming to them.
    walk(frame) {
        if (this.boxes.some(box => box.frame === frame))
            this.point(frame);
        else
            this.zoom(frame);
    }

    zoom(frame) {
        if (!frame)
            return;
        keep("zoom", frame.node ? nodeName(this.run.index, frame.node.id) : "");
        this.show(frame);
    }

    show(frame) {
        this.top = frame;
        this.tip.hidden = true;
        this.cursor = null;
        this.reset.disabled = frame === this.root;
        fill(this.zoomed, frame !== this.root && `Zoomed to ${frame.label}`);
        this.point(frame);
    }

    perRank(sum) {
        return asUnit(this.measure.unit, sum / this.measure.ranks);
    }

    describe({ label, value }) {
        return [make("strong", {}, label), `: ${this.perRank(value)} per rank, `,
            `${asPercent(value / this.root.value)} of the whole. `];
    }

    // The choice stays, since the way to its link may lead over other boxes.
    hover(event) {
        const frame = this.frameAt(event), { tip } = this;
        tip.hidden = !frame;
        if (!frame)
            return;
        fill(tip, this.describe(frame));
        const left = clamp(event.offsetX + 12, 0, this.canvas.clientWidth - tip.offsetWidth);
        Object.assign(tip.style, { left: `${left}px`, top: `${event.offsetY + 18}px` });
    }

    point(frame) {
        if (!frame || frame === this.cursor)
            return;
        const { run, measure } = this, { node, value } = frame;
        this.cursor = frame;
        fill(this.readout, this.describe(frame),
            Boolean(node) && value > measure.of(node) &&
            "That adds up the boxes below it: the node itself has " +
            `${this.perRank(measure.of(node))}. `,
            Boolean(node) &&
            make("a", { href: nodeAddress(run, node, measure.metric) }, "Show in the call tree"));
        this.redraw();
    }

    draw(context) {
        const colours = {}, pageText = themeColour("text");
        for (const box of this.boxes) {
            const { frame, x, level, width, above } = box, name = colourOf(frame.node || {});
            const y = level * BOX_HEIGHT, dimmed = this.matches && !this.matches(frame.label);
            context.globalAlpha = dimmed ? DIMMED_OPACITY : above ? CALLER_OPACITY : 1;
            context.fillStyle = colours[name] = colours[name] || themeColour(name);
            context.fillRect(x, y, width > 2 ? width - 1 : width, BOX_HEIGHT - 1);
            context.globalAlpha = 1;
            if (width > 24)
                drawLabel(context, box, dimmed || above ? pageText : BOX_TEXT);
            if (frame === this.cursor)
                drawFrame(context, x + 0.75, y + 0.75, Math.max(width - 2.5, 0), BOX_HEIGHT - 2.5);
        }
    }
}

export function flameView(run) {
    return new FlameView(run).element;
}
