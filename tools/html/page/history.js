// The ranks over the run, as a heat map.
import { drawFrame, drawText, heatColour, heatRamp, surface, themeColour } from "./canvas.js";
import { keptChooser } from "./choices.js";
import { card, controls, fill, make, makeReadout, note, notice, onArrows } from "./dom.js";
import { asBytes, asCount, asPercent, asTime, binName, capitalized, clamp, roundStep }
    from "./format.js";

const TIME_MAP = { left: 62, top: 22, right: 12, bottom: 24, height: 512, tallestRow: 44 };

function asGauge(gauge, value) {
    if (gauge.unit === "nanoseconds")
        return asPercent(value);
    const amount = gauge.unit === "bytes" ? asBytes(value)
        : asCount(value < 100 ? value : Math.round(value));
    return gauge.is_level ? amount : `${amount}/s`;
}

// Of the cell with this index, by row and then column. Null where there is none.
export function gaugeValue({ levels, step, most }, index) {
    const level = levels.length ? levels[index] : most;
    return level === null ? null : level * step;
}

class TimeMap {
    constructor(run) {
        Object.assign(this, run.history, { run, row: 0, column: 0 });
        this.rowHeight = Math.min(Math.floor(TIME_MAP.height / this.rows), TIME_MAP.tallestRow);
        this.slowdown = run.findings.find(found => found.kind === "slowdown" && found.from_seconds);
        Object.assign(this, surface("Each rank over the run",
            () => TIME_MAP.top + this.rows * this.rowHeight + TIME_MAP.bottom,
            context => this.draw(context)));
        this.readout = makeReadout();
        this.ramp = make("span", { class: "ramp" });
        this.scale = make("div", { class: "legend note" });
        this.canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => this.point(
            Math.floor((offsetY - TIME_MAP.top) / this.rowHeight),
            Math.floor((offsetX - TIME_MAP.left) / this.width * this.columns)));
        onArrows(this.canvas, (down, right) => this.point(this.row + down, this.column + right));
    }

    get width() {
        return this.canvas.clientWidth - TIME_MAP.left - TIME_MAP.right;
    }

    valueAt(row, column) {
        return gaugeValue(this.gauge, row * this.columns + column);
    }

    setGauge(gauge) {
        this.gauge = gauge;
        this.top = gauge.unit === "nanoseconds" ? 1 : gauge.most;
        fill(this.scale, gauge.most > 0
            ? [make("span", {}, asGauge(gauge, 0)), this.ramp,
                make("span", {}, `${asGauge(gauge, this.top)}; blank where there is no value`)]
            : gauge.most === null ? "This was not measured." : "There is none in this run.");
        this.point(this.row, this.column);
    }

    point(row, column) {
        this.row = clamp(row, 0, this.rows - 1);
        this.column = clamp(column, 0, this.columns - 1);
        const value = this.valueAt(this.row, this.column), from = this.column * this.column_time;
        fill(this.readout, capitalized(binName(this.row, this.ranks_per_row, this.run.job_size)),
            ` from ${asTime(from)} to ${asTime(from + this.column_time)}: `,
            value === null ? "no value" : asGauge(this.gauge, value));
        this.redraw();
    }

    drawAxes(context) {
        const { left, top } = TIME_MAP, whole = this.columns * this.column_time;
        const bottom = top + this.rows * this.rowHeight;
        const along = time => left + time / whole * this.width;
        const step = roundStep(whole * 90 / this.width);
        for (let time = 0; along(time) < left + this.width - 16; time += step)
            drawText(context, asTime(time), along(time), bottom + 13, "center");
        for (let row = 0; row < this.rows; row += roundStep(24 / this.rowHeight, "bytes")) {
            const middle = top + (row + 0.5) * this.rowHeight;
            drawText(context, row * this.ranks_per_row, left - 6, middle, "right");
        }
        drawText(context, "rank", left - 6, 9, "right");
        if (this.slowdown) {
            const x = along(this.slowdown.from_seconds * 1e9), isLate = x > left + this.width / 2;
            const words = `rank ${this.slowdown.rank} slows down`;
            drawText(context, words, x + (isLate ? -6 : 6), 9, isLate ? "right" : "left");
            context.fillRect(x - 1, 2, 2, top - 2);
        }
    }

    draw(context) {
        const edge = column => TIME_MAP.left + Math.round(column * this.width / this.columns);
        const box = (row, column) => [edge(column), TIME_MAP.top + row * this.rowHeight,
            edge(column + 1) - edge(column), this.rowHeight - (this.rowHeight > 8 ? 1 : 0)];
        this.ramp.style.background = heatRamp();
        this.drawAxes(context);
        const blank = themeColour("page");
        for (let row = 0; row < this.rows; row++) {
            for (let column = 0; column < this.columns; column++) {
                const value = this.gauge.most > 0 ? this.valueAt(row, column) : null;
                context.fillStyle =
                    value === null ? blank : heatColour(clamp(value / this.top, 0, 1));
                context.fillRect(...box(row, column));
            }
        }
        drawFrame(context, ...box(this.row, this.column));
    }
}

export function historyView(run) {
    if (!run.history) {
        return card("The ranks over time", make("p", {},
            `This job has no history: ${run.why_no_history}.`));
    }
    const map = new TimeMap(run), { gauges, ranks_per_row: ranks } = run.history;
    return card("The ranks over time",
        note("A time is a share of the time that passed, and any other sum a rate. ",
            "What a process reads and writes includes pipes and sockets."),
        ranks > 1 && notice(`Each row has the largest value of ${asCount(ranks)} ranks. ` +
            "h5-report history --rank N shows a single one."),
        controls(keptChooser("gauge", "Colour by", gauges.map(gauge => gauge.title),
            index => map.setGauge(gauges[index]))),
        map.canvas, map.readout, map.scale);
}
