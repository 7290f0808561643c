// Who sends to whom, and how large the messages are.
import { drawFrame, drawText, heatColour, heatRamp, surface, themeColour } from "./canvas.js";
import { keptChooser } from "./choices.js";
import { button, card, controls, fill, make, makeReadout, note, notice, onArrows, track }
    from "./dom.js";
import { asBytes, asCount, asExact, asPercent, asUnit, binName, capitalized, clamp, counted,
    roundStep } from "./format.js";
import { dataTable } from "./table.js";

const MAP = { left: 62, top: 40, right: 12, widestCell: 110 };
const TRAFFIC = [
    { name: "bytes", unit: "bytes", place: 3 },
    { name: "messages", unit: "count", place: 2 },
];

class HeatMap {
    constructor(run) {
        Object.assign(this, { run, cells: Math.ceil(run.job_size / run.ranks_per_cell) });
        this.entries = new Map(run.matrix.map(entry => [entry[0] * this.cells + entry[1], entry]));
        Object.assign(this, surface("Messages from each rank to each rank",
            () => MAP.top + this.cells * this.pitch + 2, context => this.draw(context)));
        this.canvas.classList.add("matrix");
        this.readout = makeReadout();
        this.ramp = make("span", { class: "ramp" });
        this.scale = make("div", { class: "legend note" });
        this.canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => this.point(
            Math.floor((offsetY - MAP.top) / this.pitch),
            Math.floor((offsetX - MAP.left) / this.pitch)));
        onArrows(this.canvas, (down, right) => this.point(this.from + down, this.to + right));
    }

    get pitch() {
        const room = this.canvas.clientWidth - MAP.left - MAP.right;
        return Math.min(room / this.cells, MAP.widestCell);
    }

    setTraffic({ unit, place }) {
        const heavier = (a, b) => (b[place] - a[place] > 0 ? b : a);
        const heaviest = this.run.matrix.reduce(heavier);
        this.place = place;
        this.most = Number(heaviest[place]);
        this.least = this.run.matrix.reduce(
            (least, entry) => Math.min(least, entry[place] || least), this.most);
        // At least a factor of four, so that nearly equal cells do not look far apart.
        this.least = Math.max(Math.floor(Math.min(this.least, this.most / 4)), 1);
        fill(this.scale, make("span", {}, asUnit(unit, this.least)), this.ramp,
            make("span", {}, `${asUnit(unit, this.most)}, on a logarithmic scale`));
        this.point(heaviest[0], heaviest[1]);
    }

    point(from, to) {
        const { run } = this, name = cell => binName(cell, run.ranks_per_cell, run.job_size);
        [this.from, this.to] = [from, to].map(cell => clamp(cell, 0, this.cells - 1));
        const [, , count, bytes] = this.entries.get(this.from * this.cells + this.to) || [];
        fill(this.readout, `${capitalized(name(this.from))} to ${name(this.to)}: `,
            count ? `${counted(count, "message")}, ${asExact("bytes", bytes)}` : "no messages");
        this.redraw();
    }

    drawAxes(context) {
        const { cells, pitch } = this, width = this.run.ranks_per_cell;
        for (let cell = 0; cell < cells; cell += roundStep(48 / pitch, "bytes")) {
            const along = (cell + 0.5) * pitch;
            drawText(context, cell * width, MAP.left + along, MAP.top - 9, "center");
            drawText(context, cell * width, MAP.left - 6, MAP.top + along, "right");
        }
        drawText(context, "to rank", MAP.left + cells * pitch / 2, 9, "center");
        context.save();
        context.rotate(-Math.PI / 2);
        drawText(context, "from rank", -MAP.top - cells * pitch / 2, 9, "center");
        context.restore();
    }

    draw(context) {
        const { pitch, least, most } = this, gap = pitch > 8 ? 1 : 0;
        const edge = cell => Math.round(cell * pitch);
        const box = (from, to) => [MAP.left + edge(to), MAP.top + edge(from),
            edge(to + 1) - edge(to) - gap, edge(from + 1) - edge(from) - gap];
        this.ramp.style.background = heatRamp();
        this.drawAxes(context);
        context.fillStyle = themeColour("page");
        context.fillRect(MAP.left, MAP.top, edge(this.cells), edge(this.cells));
        for (const entry of this.run.matrix) {
            const part = Math.log(entry[this.place] / least) / Math.log(most / least);
            context.fillStyle = heatColour(clamp(part || 0, 0, 1));
            context.fillRect(...box(entry[0], entry[1]));
        }
        drawFrame(context, ...box(this.from, this.to));
    }
}

// Single pairs, also where a cell of the map has many. A pair is laid out as a cell is.
function pairsTable(run, map, { name, place }) {
    const total = run.matrix.reduce((sum, cell) => sum + Number(cell[place]),
        Number(run.sent_outside[place - 2]));
    const cellOf = rank => Math.floor(rank / run.ranks_per_cell);
    const pair = ([from, to]) => (to === null ? `${from} to another job`
        : button(`${from} to ${to}`, () => map.point(cellOf(from), cellOf(to))));
    return dataTable([
        { heading: "Ranks", look: "text", show: pair },
        { heading: "Messages", show: row => asCount(row[2]) },
        { heading: "Bytes", show: row => asBytes(row[3]), hint: row => asExact("bytes", row[3]) },
        { heading: `% ${name}`, show: row => asPercent(row[place] / total) },
    ], run.heaviest_pairs[name], { page: 10 });
}

function matrixCard(run) {
    const [count, bytes] = run.sent_outside, width = asCount(run.ranks_per_cell);
    const outside = Boolean(count) && note(`Not shown: ${counted(count, "message")} with ` +
        `${asExact("bytes", bytes)} to processes outside this job.`);
    if (!run.matrix.length)
        return card("Who sends to whom", make("p", {}, "No point-to-point sends."), outside);
    const map = new HeatMap(run), pairs = make("div");
    const show = traffic => {
        map.setTraffic(traffic);
        fill(pairs, make("h3", {}, "The heaviest pairs"), pairsTable(run, map, traffic));
    };
    return card("Who sends to whom", note("Point-to-point sends. Collectives are not in it."),
        run.ranks_per_cell > 1 && notice(`Each cell is the sum over ${width} senders and ` +
            `${width} receivers.`),
        controls(keptChooser("traffic", "Colour by", TRAFFIC.map(traffic => traffic.name),
            index => show(TRAFFIC[index]))),
        map.canvas, map.readout, map.scale, pairs, outside);
}

export function sizesTable(run, sizes) {
    const total = sizes.reduce((sum, count) => sum + Number(count), 0), most = Math.max(...sizes);
    return dataTable([
        { heading: "Message size", look: "text", show: size => run.size_classes[size] },
        { heading: "Messages", show: size => asCount(sizes[size]) },
        { heading: "Share", show: size => asPercent(sizes[size] / total) },
        { heading: "", look: "wide", show: size => track(["mpi", 0, sizes[size] / most]) },
    ], [...sizes.keys()].filter(size => sizes[size]), { page: sizes.length });
}

function sizesCard(run) {
    if (!run.sites.length)
        return card("Message sizes", make("p", {}, "No MPI call moved a message."));
    const choices = [{ label: "all call sites", sizes: run.sizes }, ...run.sites];
    const table = make("div");
    return card("Message sizes",
        note("Over all ranks, with collectives. A message counts at each call that moves it: ",
            "once where it is sent, and once where it arrives."),
        run.sites_left_out > 0 && notice(`The list has the ${run.sites.length} busiest sites. ` +
            `The other ${asCount(run.sites_left_out)} count under all call sites.`),
        controls(keptChooser("site", "Call site", choices.map(site => site.brief || site.label),
            index => fill(table, sizesTable(run, choices[index].sizes)))),
        table);
}

export function messagesView(run) {
    if (run.imported)
        return card("Messages", make("p", {}, "A .cali file does not hold them."));
    return make("div", { class: "columns" }, matrixCard(run), sizesCard(run));
}
