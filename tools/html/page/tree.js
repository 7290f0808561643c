// The call tree. Only the rows in sight are elements.
import { redrawAll } from "./canvas.js";
import { keptIndex, searchBox } from "./choices.js";
import { keptNode } from "./counterparts.js";
import { button, chooser, controls, fill, legend, make, note, notice, onKeys, swatch }
    from "./dom.js";
import { clamp, counted } from "./format.js";
import { nodeCard } from "./node.js";
import { keep, kept, nodeName } from "./route.js";
import { ancestorsOf, chainOf, colourOf, kindsLegend, meaningOf, metricWithRole, metricsInUse,
    pathAbove, rowOf } from "./run.js";
import { keptOrder, markOrder, sortHeading } from "./table.js";
import { listRows, listingsOf, rowText, showsAmounts, treeColumns } from "./tree_rows.js";

const SPARE_ROWS = 10, DEEPEST_INDENT = 12;

// By run: the nodes that are folded. They are too many for the address.
const foldedNodes = new Map();

export function leftOutNotice(run) {
    return run.nodes_left_out > 0 && notice(
        `The page has the ${counted(run.nodes.length, "node")} with the most time, and leaves ` +
        `out ${counted(run.nodes_left_out, "other")}. h5-report tree --all shows them.`);
}

export function codeBeforeNote(run) {
    return run.tree.some(node => colourOf(node) === "before") &&
        note("The code before a call runs from the previous MPI call, so only its end is sure to ",
            "lie in the function above it. pmpiprof --sample shows where it lies.");
}

function namesOf(items) {
    return items.map(item => item.name);
}

// Functions without a symbol that follow one another have one "...".
function chainLinks(node) {
    const chain = chainOf(node);
    const repeats = index => index > 0 && chain[index - 1].link === "...";
    return chain.filter(({ link }, index) => link !== "..." || !repeats(index))
        .map(frame => [make("span", { class: frame.own_code ? "own" : null }, frame.link), " > "]);
}

class TreeView {
    constructor(run) {
        const metrics = metricsInUse(run), listings = listingsOf(run);
        if (!foldedNodes.has(run))
            foldedNodes.set(run, new Set());
        Object.assign(this, { run, metrics, listings, folded: foldedNodes.get(run) });
        const node = this.chosen = keptNode("node", run);
        this.metric = metrics.find(({ name }) => name === kept("metric")) ||
            metricWithRole(run, "time");
        this.listing = [listings[keptIndex("show", namesOf(listings))], ...listings]
            .find(({ nodes }) => !node || nodes.includes(rowOf(node)));
        this.head = make("div", { class: "row head", role: "row" });
        this.body = make("div", { class: "body", role: "rowgroup" });
        this.grid = make("div", { class: "tree", role: "treegrid", tabindex: 0,
            "aria-label": "Call tree", scroll: () => this.render() }, this.head, this.body);
        this.meaning = note();
        this.count = note();
        this.detail = make("div");
        this.element = make("div", { shown: ({ detail }) => this.start(detail) },
            leftOutNotice(run),
            make("section", { class: "card" }, this.makeControls(), this.grid,
                controls(legend(kindsLegend(run.tree)), this.count), this.meaning,
                codeBeforeNote(run)),
            this.detail);
        this.listen();
    }

    // A link to a node brings its row and its plot into sight.
    start(link) {
        const isLinked = Boolean(link.node && this.chosen);
        if (isLinked)
            ancestorsOf(this.chosen).forEach(ancestor => this.folded.delete(ancestor));
        this.setColumns();
        this.grid.scrollTop =
            (this.rows.indexOf(this.row) + 1) * this.rowHeight - this.grid.clientHeight / 2;
        this.show(this.chosen || this.rows[0]);
        new ResizeObserver(() => this.render()).observe(this.grid);
        if (isLinked) {
            this.grid.focus({ preventScroll: true });
            redrawAll();
            this.detail.querySelector(".plot").scrollIntoView({ block: "nearest" });
        }
    }

    // It depends on the width of the window.
    get rowHeight() {
        return parseFloat(getComputedStyle(this.grid).getPropertyValue("--row"));
    }

    // The node whose row shows the chosen one.
    get row() {
        return this.listing.nests ? rowOf(this.chosen) : this.chosen;
    }

    makeControls() {
        const foldAll = nodes => {
            this.folded.clear();
            nodes.forEach(node => this.folded.add(node));
            this.listFromTop();
        };
        const search = searchBox("filter", "Filter by name", matches => {
            this.matches = matches;
            if (this.rows)
                foldAll([]);
        });
        this.metricChooser = chooser("Metric", namesOf(this.metrics),
            this.metrics.indexOf(this.metric), index => this.setMetric(this.metrics[index]));
        const listings = chooser("Show", namesOf(this.listings),
            this.listings.indexOf(this.listing), index => this.setListing(this.listings[index]));
        return controls(search, this.metricChooser, listings,
            button("Fold all", () => foldAll(this.run.tree)),
            button("Unfold all", () => foldAll([])));
    }

    listen() {
        const go = index => this.choose(this.rows[clamp(index, 0, this.rows.length - 1)]);
        const step = by => go(this.rows.indexOf(this.row) + by);
        const page = () => Math.floor(this.grid.clientHeight / this.rowHeight) - 1;
        const open = () => this.isOpen(this.row);
        onKeys(this.grid, {
            ArrowUp: () => step(-1),
            ArrowDown: () => step(1),
            PageUp: () => step(-page()),
            PageDown: () => step(page()),
            Home: () => go(0),
            End: () => go(Infinity),
            ArrowLeft: () => (open() ? this.toggle(this.row)
                : this.choose(this.row && (this.listing.nests ? this.row.up : this.row.parent))),
            ArrowRight: () => (open() === false ? this.toggle(this.row) : step(1)),
        });
    }

    // Null for a row with nothing to fold.
    isOpen(node) {
        return node && this.listing.nests && node.children.length ? !this.folded.has(node) : null;
    }

    toggle(node) {
        if (!this.folded.delete(node))
            this.folded.add(node);
        this.list();
    }

    setMetric(metric) {
        this.metric = metric;
        keep("metric", metric.name);
        this.metricChooser.lastChild.selectedIndex = this.metrics.indexOf(metric);
        if (this.order.column.leads)
            keep("sort", "");
        this.setColumns();
        this.show(this.chosen);
    }

    setListing(listing) {
        this.listing = listing;
        keep("show", listing.name);
        this.setColumns();
        this.choose(this.rows[0]);
    }

    setColumns() {
        const { run, metric } = this;
        this.columns = treeColumns(run, metric, this.listing);
        const order = this.order = keptOrder("sort", this.columns);
        const leading = this.columns.find(({ leads }) => leads);
        if (!order.column)
            Object.assign(order, { column: leading, descending: true });
        const widths = this.columns.slice(1).map(column => column.width);
        this.grid.style.setProperty("--columns", `${widths.join("px ")}px`);
        this.grid.style.setProperty("--numbers", `${widths.reduce((a, b) => a + b)}px`);
        fill(this.head, this.columns.map((column, index) =>
            make("div", { class: index ? "cell" : "cell text", role: "columnheader" },
                sortHeading(column, order, () => this.listFromTop()))));
        const meaning = showsAmounts(metric, this.listing.nodes)
            ? "These rows have no time, so the sum and the spread are of what each one counts."
            : `Mean, min and max are of ${metric.name} over ranks. ${meaningOf(metric)}`;
        fill(this.meaning, meaning, " A rank that never reached a node counts as zero. ",
            "Calls are summed over ranks, and % run is of the main thread. ", run.ranks > 1 &&
            "Spread shades min, mean and max: one solid bar is an even node.");
        this.list();
    }

    list() {
        Object.assign(this, listRows(this.listing, this.matches, this.order, this.folded));
        markOrder([...this.head.children], this.columns, this.order);
        this.body.style.height = `calc(${this.rows.length} * var(--row))`;
        this.grid.setAttribute("aria-rowcount", this.rows.length + 1);
        fill(this.count, this.matches ? `The filter matches ${counted(this.hits.size, "node")}.`
            : counted(this.listing.nodes.length, "node"));
        this.render();
    }

    listFromTop() {
        this.grid.scrollTop = 0;
        this.list();
    }

    choose(node) {
        if (node)
            keep("node", nodeName(this.run.index, node.id));
        this.show(node);
    }

    show(node) {
        if (!node)
            return;
        this.chosen = node;
        const top = this.rows.indexOf(this.row) * this.rowHeight;
        if (top >= 0) {
            const lowest = top + this.rowHeight + this.head.offsetHeight - this.grid.clientHeight;
            this.grid.scrollTop = clamp(this.grid.scrollTop, lowest, top);
        }
        fill(this.detail, nodeCard(this.run, node, this.metric, metric => this.setMetric(metric)));
        this.render();
    }

    nameCell(node) {
        const { nests } = this.listing, links = nests ? chainLinks(node) : [];
        const fold = () => this.isOpen(node) !== null && this.toggle(node);
        const above = !nests && node.parent && `  in ${pathAbove(node)}`;
        const style = { "--depth": nests ? Math.min(node.depth, DEEPEST_INDENT) : 0 };
        const title = rowText(node, nests);
        return make("div", { class: "cell text", role: "gridcell", title, style },
            make("span", { class: "fold", click: fold }), swatch(colourOf(node)),
            make("span", { class: "name" },
                links.length > 0 && make("span", { class: "chain" }, links),
                make("span", { class: node.own_code ? "label own" : "label" }, node.brief,
                    above && make("span", { class: "note" }, above))));
    }

    makeRow(node, index) {
        return make("div", {
            id: `node-${node.id}`,
            class: this.hits.has(node) ? "row" : "row context",
            role: "row",
            "aria-rowindex": index + 2,
            "aria-level": this.listing.nests ? node.depth + 1 : 1,
            "aria-expanded": this.isOpen(node),
            "aria-selected": node === this.row,
            style: { top: `calc(${index} * var(--row))` },
            click: () => this.choose(node),
        }, this.nameCell(node), this.columns.slice(1).map(({ show, hint }) =>
            make("div", { class: "cell", role: "gridcell", title: hint ? hint(node) : null },
                show(node))));
    }

    render() {
        const { scrollTop, clientHeight } = this.grid, { rowHeight } = this;
        const first = Math.max(Math.floor(scrollTop / rowHeight) - SPARE_ROWS, 0);
        const count = Math.ceil(clientHeight / rowHeight) + 2 * SPARE_ROWS;
        fill(this.body, this.rows.slice(first, first + count)
            .map((node, index) => this.makeRow(node, first + index)));
        if (this.chosen)
            this.grid.setAttribute("aria-activedescendant", `node-${this.row.id}`);
    }
}

export function treeView(run) {
    return new TreeView(run).element;
}
