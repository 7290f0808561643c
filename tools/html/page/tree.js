// The call tree. Only the rows in sight are elements.
import { button, chooser, controls, fill, legend, make, note, notice, onKeys, searchBox, swatch }
    from "./dom.js";
import { clamp, counted } from "./format.js";
import { nodeCard } from "./node.js";
import { nodeAddress } from "./route.js";
import { ancestorsOf, colourOf, kindsLegend, meaningOf, metricWithRole, metricsInUse, pathAbove }
    from "./run.js";
import { markOrder, sortHeading } from "./table.js";
import { listRows, listingsOf, showsAmounts, treeColumns } from "./tree_rows.js";

const ROW_HEIGHT = 28, SPARE_ROWS = 10, DEEPEST_INDENT = 12, REST_MILLISECONDS = 350;

export function leftOutNotice(run) {
    return run.nodes_left_out > 0 && notice(
        `The page has the ${counted(run.nodes.length, "node")} with the most time, and leaves ` +
        `out ${counted(run.nodes_left_out, "other")}. h5-report tree --all shows them.`);
}

class TreeView {
    constructor(run) {
        Object.assign(this, { run, metrics: metricsInUse(run), listings: listingsOf(run),
            folded: new Set(), order: {}, matches: null, chosen: null });
        this.metric = metricWithRole(run, "time");
        this.listing = this.listings[0];
        this.head = make("div", { class: "row head", role: "row" });
        this.body = make("div", { class: "body", role: "rowgroup" });
        this.grid = make("div", { class: "tree", role: "treegrid", tabindex: 0,
            "aria-label": "Call tree", scroll: () => this.render() }, this.head, this.body);
        this.meaning = note();
        this.count = note();
        this.detail = make("div");
        this.element = make("div", { route: ({ detail }) => this.follow(detail) },
            leftOutNotice(run),
            make("section", { class: "card" }, this.makeControls(), this.grid,
                controls(legend(kindsLegend(run.tree)), this.count), this.meaning),
            this.detail);
        new ResizeObserver(() => this.render()).observe(this.grid);
        this.listen();
        this.setColumns();
    }

    makeControls() {
        const names = items => items.map(item => item.name);
        const foldAll = nodes => {
            this.folded = new Set(nodes);
            this.list();
        };
        this.search = searchBox("Filter by name", matches => {
            this.matches = matches;
            foldAll([]);
        });
        this.metricChooser = chooser("Metric", names(this.metrics),
            this.metrics.indexOf(this.metric), index => this.setMetric(this.metrics[index]));
        this.listingChooser = chooser("Show", names(this.listings), 0, index => {
            this.listing = this.listings[index];
            this.setColumns();
            this.choose(this.rows[0]);
        });
        return controls(this.search, this.metricChooser, this.listingChooser,
            button("Fold all", () => foldAll(this.run.tree)),
            button("Unfold all", () => foldAll([])));
    }

    listen() {
        const go = index => this.choose(this.rows[clamp(index, 0, this.rows.length - 1)]);
        const step = by => go(this.rows.indexOf(this.chosen) + by);
        const page = () => Math.floor(this.grid.clientHeight / ROW_HEIGHT) - 1;
        const open = () => this.isOpen(this.chosen);
        onKeys(this.grid, {
            ArrowUp: () => step(-1),
            ArrowDown: () => step(1),
            PageUp: () => step(-page()),
            PageDown: () => step(page()),
            Home: () => go(0),
            End: () => go(Infinity),
            ArrowLeft: () => (open() ? this.toggle(this.chosen)
                : this.choose(this.chosen && this.chosen.parent)),
            ArrowRight: () => (open() === false ? this.toggle(this.chosen) : step(1)),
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

    // Goes to the node and metric that a link names.
    follow(route) {
        const node = this.run.nodes[route.node];
        if (!node || node.id === undefined) {
            this.choose(this.chosen || this.rows[0]);
            return;
        }
        this.listing = this.listings.find(listing => listing.nodes.includes(node));
        this.listingChooser.lastChild.selectedIndex = this.listings.indexOf(this.listing);
        this.search.value = "";
        this.matches = null;
        ancestorsOf(node).forEach(ancestor => this.folded.delete(ancestor));
        this.chosen = node;
        this.setMetric(this.metrics.find(metric => metric.name === route.metric) || this.metric);
        const top = (this.rows.indexOf(node) + 1) * ROW_HEIGHT;
        this.grid.scrollTop = top - this.grid.clientHeight / 2;
        this.render();
        this.grid.focus({ preventScroll: true });
    }

    setMetric(metric) {
        this.metric = metric;
        this.metricChooser.lastChild.selectedIndex = this.metrics.indexOf(metric);
        this.setColumns();
        this.choose(this.chosen);
    }

    setColumns() {
        const { run, metric, order } = this;
        this.columns = treeColumns(run, metric, this.listing.nodes);
        const picked = order.column && !order.column.leads && order.column.heading;
        const same = this.columns.find(({ heading }) => heading === picked);
        order.descending = !same || order.descending;
        order.column = same || this.columns.find(column => column.leads);
        const widths = this.columns.slice(1).map(column => column.width);
        this.grid.style.setProperty("--columns", `minmax(0, 1fr) ${widths.join("px ")}px`);
        this.grid.style.setProperty("--numbers", `${widths.reduce((a, b) => a + b)}px`);
        fill(this.head, this.columns.map((column, index) =>
            make("div", { class: index ? "cell" : "cell text", role: "columnheader" },
                sortHeading(column, order, () => this.list()))));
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
        this.body.style.height = `${this.rows.length * ROW_HEIGHT}px`;
        this.grid.setAttribute("aria-rowcount", this.rows.length + 1);
        fill(this.count, this.matches ? `The filter matches ${counted(this.hits.size, "node")}.`
            : counted(this.listing.nodes.length, "node"));
        this.render();
    }

    choose(node) {
        if (!node)
            return;
        this.chosen = node;
        const top = this.rows.indexOf(node) * ROW_HEIGHT;
        if (top >= 0) {
            const lowest = top + 2 * ROW_HEIGHT - this.grid.clientHeight;
            this.grid.scrollTop = clamp(this.grid.scrollTop, lowest, top);
        }
        this.remember();
        fill(this.detail, nodeCard(this.run, node, this.metric, metric => this.setMetric(metric)));
        this.render();
    }

    // Puts the choice in the address once it rests, since browsers limit how often that changes.
    remember() {
        const from = location.hash, to = nodeAddress(this.run, this.chosen, this.metric.name);
        clearTimeout(this.timer);
        this.timer = setTimeout(() => location.hash === from && history.replaceState(null, "", to),
            REST_MILLISECONDS);
    }

    nameCell(node) {
        const indent = this.listing.nests ? Math.min(node.depth, DEEPEST_INDENT) : 0;
        const fold = () => this.isOpen(node) !== null && this.toggle(node);
        const above = !this.listing.nests && node.parent && `  in ${pathAbove(node)}`;
        const style = { "padding-left": `${12 * indent}px` };
        return make("div", { class: "cell text", role: "gridcell", title: node.label, style },
            make("span", { class: "fold", click: fold }), swatch(colourOf(node)),
            make("span", { class: "label" }, node.brief,
                above && make("span", { class: "note" }, above)));
    }

    makeRow(node, index) {
        return make("div", {
            id: `node-${node.id}`,
            class: this.hits.has(node) ? "row" : "row context",
            role: "row",
            "aria-rowindex": index + 2,
            "aria-level": this.listing.nests ? node.depth + 1 : 1,
            "aria-expanded": this.isOpen(node),
            "aria-selected": node === this.chosen,
            style: { top: `${index * ROW_HEIGHT}px` },
            click: () => this.choose(node),
        }, this.nameCell(node), this.columns.slice(1).map(({ show, hint }) =>
            make("div", { class: "cell", role: "gridcell", title: hint ? hint(node) : null },
                show(node))));
    }

    render() {
        const first = Math.max(Math.floor(this.grid.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
        const count = Math.ceil(this.grid.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
        fill(this.body, this.rows.slice(first, first + count)
            .map((node, index) => this.makeRow(node, first + index)));
        if (this.chosen)
            this.grid.setAttribute("aria-activedescendant", `node-${this.chosen.id}`);
    }
}

export function treeView(run) {
    return new TreeView(run).element;
}
