// Bars over ranks. Where several bars fall on one pixel, each layer says which of them stands.
import { drawFrame, drawText, surface, themeColour } from "./canvas.js";
import { button, controls, fill, make, makeReadout, note, onKeys } from "./dom.js";
import { asUnit, clamp, roundStep } from "./format.js";
import { keep, kept } from "./route.js";

const PLOT = { left: 76, right: 14, top: 10, bottom: 170, height: 196, widestBar: 160 };

function foldValues(values, start, end, fold) {
    const known = values.slice(start, end).filter(value => value !== null).map(Number);
    if (!known.length)
        return null;
    if (fold === "mean")
        return known.reduce((sum, value) => sum + value) / known.length;
    return known.reduce((a, b) => Math[fold](a, b));
}

class RankPlot {
    // `layers` are drawn in order, from zero: { values, colour, fold: "max", "mean" or "min" }.
    // A value covers `width` ranks. `describe` gives the text for an index of the values, and the
    // cursor starts at the greatest of `leading`. The address keeps the zoom under `key`.
    constructor(options) {
        Object.assign(this, options);
        this.count = this.leading.length;
        [this.start, this.end] = this.keptZoom();
        this.cursor = this.greatestIn(this.start, this.end);
        this.dragged = null;
        this.readout = makeReadout();
        this.reset = button("Show all ranks", () => this.zoom(0, this.count));
        Object.assign(this, surface(this.label, () => PLOT.height, (...to) => this.draw(...to)));
        this.listen();
        this.update();
    }

    keptZoom() {
        const [first, last] = kept(this.key).split("-").map(rank => Math.floor(rank / this.width));
        const fits = first >= 0 && first <= last && last < this.count;
        return fits ? [first, last + 1] : [0, this.count];
    }

    greatestIn(start, end) {
        const value = index => (this.leading[index] === null ? -1 : Number(this.leading[index]));
        let greatest = start;
        for (let index = start; index < end; index++)
            greatest = value(index) > value(greatest) ? index : greatest;
        return greatest;
    }

    get pitch() {
        const room = this.canvas.clientWidth - PLOT.left - PLOT.right;
        return Math.min(room / (this.end - this.start), PLOT.widestBar);
    }

    xOf(index) {
        return PLOT.left + (index - this.start) * this.pitch;
    }

    indexAt(x) {
        const index = this.start + Math.floor((x - PLOT.left) / this.pitch);
        return clamp(index, this.start, this.end - 1);
    }

    listen() {
        const on = (name, action) => this.canvas.addEventListener(name, action);
        on("pointerdown", event => {
            this.dragged = [event.offsetX, event.offsetX];
            this.canvas.setPointerCapture(event.pointerId);
        });
        on("pointermove", ({ offsetX }) => {
            if (this.dragged)
                this.dragged[1] = offsetX;
            this.point(this.greatestIn(this.indexAt(offsetX - 1), this.indexAt(offsetX + 1) + 1));
        });
        on("pointerup", ({ offsetX }) => {
            const [from, to] = (this.dragged || [0, 0]).sort((a, b) => a - b);
            this.dragged = null;
            if (to - from > 5)
                this.zoom(this.indexAt(from), this.indexAt(to) + 1);
            else
                this.point(this.indexAt(offsetX));
        });
        on("pointercancel", () => { this.dragged = null; });
        onKeys(this.canvas, {
            ArrowLeft: () => this.point(this.cursor - 1),
            ArrowRight: () => this.point(this.cursor + 1),
            Home: () => this.point(0),
            End: () => this.point(this.count - 1),
            "+": () => this.zoomBy(0.25),
            "-": () => this.zoomBy(4),
            Escape: () => this.zoom(0, this.count),
        });
    }

    point(index) {
        this.cursor = clamp(index, 0, this.count - 1);
        const shift = this.cursor - clamp(this.cursor, this.start, this.end - 1);
        this.zoom(this.start + shift, this.end + shift);
    }

    zoomBy(factor) {
        const length = clamp(Math.round((this.end - this.start) * factor), 1, this.count);
        const start = clamp(this.cursor - Math.floor(length / 2), 0, this.count - length);
        this.zoom(start, start + length);
    }

    zoom(start, end) {
        Object.assign(this, { start, end, cursor: clamp(this.cursor, start, end - 1) });
        keep(this.key,
            end - start < this.count ? `${start * this.width}-${end * this.width - 1}` : "");
        this.update();
    }

    update() {
        fill(this.readout, this.describe(this.cursor));
        this.reset.disabled = this.end - this.start === this.count;
        this.redraw();
    }

    // Returns the value at the top.
    drawAxes(context, width) {
        const most = foldValues(this.layers[0].values, this.start, this.end, "max") || 0;
        const step = roundStep(most / 4, this.unit), top = step * Math.ceil(most / step) || step;
        for (let value = 0; value <= top; value += step) {
            const y = Math.round(PLOT.bottom - (PLOT.bottom - PLOT.top) * value / top);
            context.fillStyle = themeColour("line");
            context.fillRect(PLOT.left, y, width - PLOT.left - PLOT.right, 1);
            const huge = this.unit === "count" && value >= 1e7;
            drawText(context, huge ? value.toExponential(1) : asUnit(this.unit, value),
                PLOT.left - 8, y, "right");
        }
        const every = roundStep(56 / this.pitch, "bytes"), y = PLOT.bottom + 14;
        for (let index = Math.ceil(this.start / every) * every; index < this.end; index += every) {
            const middle = this.width === 1 ? 0.5 : 0;
            drawText(context, index * this.width, this.xOf(index + middle), y, "center");
        }
        drawText(context, "rank", 0, y, "left");
        return top;
    }

    draw(context, width) {
        const scale = (PLOT.bottom - PLOT.top) / this.drawAxes(context, width), pitch = this.pitch;
        const stride = Math.ceil(1 / pitch), gap = pitch > 4 ? Math.ceil(pitch / 12) : 0;
        for (const { values, colour, fold } of this.layers) {
            context.fillStyle = themeColour(colour);
            for (let index = this.start; index < this.end; index += stride) {
                const end = Math.min(index + stride, this.end);
                const height = scale * foldValues(values, index, end, fold);
                const [left, right] = [index, end].map(edge => Math.round(this.xOf(edge)));
                context.fillRect(left + gap, PLOT.bottom - height, right - left - 2 * gap, height);
            }
        }
        context.fillStyle = themeColour("text");
        const mark = Math.max(pitch - 2 * gap, 4);
        context.fillRect(this.xOf(this.cursor + 0.5) - mark / 2, PLOT.bottom + 2, mark, 3);
        if (this.dragged) {
            const [from, to] = this.dragged;
            drawFrame(context, from, PLOT.top, to - from, PLOT.bottom - PLOT.top);
        }
    }
}

export function rankPlot(options) {
    const plot = new RankPlot(options);
    return make("div", {}, plot.canvas, plot.readout,
        (plot.count > 32 || !plot.reset.disabled) &&
        controls(plot.reset, note("Drag across ranks to zoom. Keys: arrows, +, - and Esc.")));
}
