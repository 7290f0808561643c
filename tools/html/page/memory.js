// Each rank's memory over the run, and its peak.
import { drawText, surface, themeColour } from "./canvas.js";
import { keptChooser } from "./choices.js";
import { card, controls, fill, legend, make, makeReadout, note, notice, onArrows } from "./dom.js";
import { asBytes, asCount, asTime, binName, capitalized, clamp, roundStep } from "./format.js";
import { gaugeValue } from "./history.js";
import { printedCard } from "./printed.js";
import { totalPlot } from "./ranks.js";
import { totalNumber } from "./run.js";

const CURVES = { left: 76, right: 14, top: 10, bottom: 220, height: 246 };

// A line for each row of the history. The cursor starts at the end of the line of `rank`.
class MemoryPlot {
    constructor(run, gauge, rank) {
        Object.assign(this, run.history, { run, gauge });
        this.step = roundStep(gauge.most / 4, "bytes");
        this.top = this.step * Math.ceil(gauge.most / this.step);
        Object.assign(this, surface(`${gauge.title} over the run`, () => CURVES.height,
            context => this.draw(context)));
        this.readout = makeReadout();
        this.canvas.addEventListener("pointermove", event => this.pointAt(event));
        onArrows(this.canvas, (down, right) => this.point(this.row + down, this.column + right));
        const row = Math.floor(rank / this.ranks_per_row);
        let last = this.columns - 1;
        while (last > 0 && this.valueAt(row, last) === null)
            last--;
        this.point(row, last);
    }

    get width() {
        return this.canvas.clientWidth - CURVES.left - CURVES.right;
    }

    valueAt(row, column) {
        return gaugeValue(this.gauge, row * this.columns + column);
    }

    xOf(column) {
        return CURVES.left + column * this.width / this.columns;
    }

    yOf(value) {
        return CURVES.bottom - (CURVES.bottom - CURVES.top) * value / this.top;
    }

    // Takes the nearest line.
    pointAt({ offsetX, offsetY }) {
        const along = Math.floor((offsetX - CURVES.left) / this.width * this.columns);
        const column = clamp(along, 0, this.columns - 1);
        const distance = row => (this.valueAt(row, column) === null ? Infinity
            : Math.abs(this.yOf(this.valueAt(row, column)) - offsetY));
        const nearer = (a, b) => (distance(b) < distance(a) ? b : a);
        this.point([...Array(this.rows).keys()].reduce(nearer, this.row), column);
    }

    point(row, column) {
        this.row = clamp(row, 0, this.rows - 1);
        this.column = clamp(column, 0, this.columns - 1);
        const value = this.valueAt(this.row, this.column);
        fill(this.readout, capitalized(binName(this.row, this.ranks_per_row, this.run.job_size)),
            ` at ${asTime((this.column + 0.5) * this.column_time)}: `,
            value === null ? "no value" : asBytes(value));
        this.redraw();
    }

    drawAxes(context) {
        for (let value = 0; value <= this.top; value += this.step) {
            context.fillStyle = themeColour("line");
            context.fillRect(CURVES.left, Math.round(this.yOf(value)), this.width, 1);
            drawText(context, asBytes(value), CURVES.left - 8, this.yOf(value), "right");
        }
        const step = roundStep(this.columns * this.column_time * 90 / this.width);
        const along = time => this.xOf(time / this.column_time);
        for (let time = 0; along(time) < CURVES.left + this.width - 16; time += step)
            drawText(context, asTime(time), along(time), CURVES.bottom + 14, "center");
    }

    drawLine(context, row, colour, lineWidth) {
        Object.assign(context, { strokeStyle: themeColour(colour), lineWidth, lineJoin: "round" });
        context.beginPath();
        for (let column = 0, isGap = true; column < this.columns; column++) {
            const value = this.valueAt(row, column);
            if (value !== null)
                context[isGap ? "moveTo" : "lineTo"](this.xOf(column + 0.5), this.yOf(value));
            isGap = value === null;
        }
        context.stroke();
    }

    draw(context) {
        this.drawAxes(context);
        for (let row = 0; row < this.rows; row++)
            this.drawLine(context, row, "other", 1.5);
        this.drawLine(context, this.row, "code", 3);
        const value = this.valueAt(this.row, this.column);
        context.fillStyle = themeColour("text");
        if (value !== null)
            context.fillRect(this.xOf(this.column + 0.5) - 3, this.yOf(value) - 3, 6, 6);
    }
}

function curvesCard(run) {
    const gauges = run.history ? run.history.gauges.filter(gauge =>
        gauge.is_level && gauge.unit === "bytes" && gauge.most > 0) : [];
    if (!gauges.length)
        return null;
    const growth = run.findings.find(finding => finding.kind === "memory_growth");
    const ranks = run.history.ranks_per_row, holder = make("div");
    const show = index => {
        const plot = new MemoryPlot(run, gauges[index],
            growth ? growth.rank : run.peak_resident_rank || 0);
        fill(holder, plot.canvas, plot.readout);
    };
    return card("Memory over the run",
        ranks > 1 && notice(`Each line has the largest value of ${asCount(ranks)} ranks.`),
        controls(keptChooser("memory", "Plot", gauges.map(gauge => gauge.title), show),
            legend([["code", "The rank named below"], ["other", "Other ranks"]])),
        holder, note("Point at a line to read it. Keys: arrows."));
}

export function memoryView(run) {
    const peak = run.totals[totalNumber(run, "peak_resident")];
    return make("div", {}, curvesCard(run), printedCard(run, "memory", "Peaks and growth"),
        Boolean(peak.sum) && run.ranks > 1 && card("Peak over ranks", totalPlot(run, peak)));
}
