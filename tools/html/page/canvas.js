import { make } from "./dom.js";

const TEXT_FONT = "12px system-ui, sans-serif";
const HEAT = [[253, 226, 160], [245, 160, 70], [214, 72, 62], [112, 31, 110]];

// A colour of the theme, by its name in page.css.
export function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

export function themeIsDark() {
    return document.documentElement.dataset.theme === "dark";
}

// From 0 for the least to 1 for the most, which stands out most from the page.
export function heatColour(part) {
    const along = (themeIsDark() ? 1 - part : part) * (HEAT.length - 1);
    const index = Math.min(Math.floor(along), HEAT.length - 2), next = HEAT[index + 1];
    const mixed = HEAT[index].map((from, i) => from + (next[i] - from) * (along - index));
    return `rgb(${mixed.map(Math.round)})`;
}

// The same colours, as the background of a legend.
export function heatRamp() {
    const stops = HEAT.map((_, index) => heatColour(index / (HEAT.length - 1)));
    return `linear-gradient(to right, ${stops})`;
}

// A canvas as wide as its parent. `draw` gets a clean context in CSS pixels and the width, whenever
// `redraw` is called or the width or theme changes. `heightAt` gives the height for a width.
export function surface(label, heightAt, draw) {
    const canvas = make("canvas", { tabindex: 0, role: "application", "aria-label": label });
    let drawnWidth = 0;
    const redraw = () => {
        const width = drawnWidth = canvas.clientWidth;
        if (!width)
            return;
        const height = heightAt(width), context = canvas.getContext("2d");
        canvas.style.height = `${height}px`;
        canvas.width = Math.round(width * devicePixelRatio);
        canvas.height = Math.round(height * devicePixelRatio);
        context.scale(devicePixelRatio, devicePixelRatio);
        Object.assign(context, { font: TEXT_FONT, textBaseline: "middle" });
        draw(context, width);
    };
    // Drawing sets the height, which an observer must not do while it is being told.
    const resized = () => canvas.clientWidth !== drawnWidth && requestAnimationFrame(redraw);
    new ResizeObserver(resized).observe(canvas);
    canvas.addEventListener("redraw", redraw);
    return { canvas, redraw };
}

export function redrawAll() {
    for (const canvas of document.querySelectorAll("canvas"))
        canvas.dispatchEvent(new Event("redraw"));
}

export function drawText(context, text, x, y, align) {
    Object.assign(context, { fillStyle: themeColour("faint"), textAlign: align });
    context.fillText(text, x, y);
}

// In two colours, so that it shows on any other.
export function drawFrame(context, x, y, width, height) {
    for (const [colour, lineWidth] of [["card", 3.5], ["text", 1.5]]) {
        Object.assign(context, { strokeStyle: themeColour(colour), lineWidth });
        context.strokeRect(x, y, width, height);
    }
}
