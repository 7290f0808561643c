// Numbers as the text reports spell them, whatever the browser's locale. A whole number that a
// double cannot hold comes as its digits. Null is a value that was not measured.

function isMissing(value) {
    return value === null || !Number.isFinite(Number(value));
}

function scaled(value, step, units) {
    if (isMissing(value))
        return "-";
    let rest = Math.abs(value), unit = 0;
    for (; rest >= step - 0.5 && unit + 1 < units.length; unit++)
        rest /= step;
    const decimals = unit === 0 || rest >= 99.95 ? 0 : rest >= 9.995 ? 1 : 2;
    const digits = (Math.round(rest * 10 ** decimals) / 10 ** decimals).toFixed(decimals);
    return `${value < 0 ? "-" : ""}${digits} ${units[unit]}`;
}

export function asTime(nanoseconds) {
    return nanoseconds === 0 ? "0 s" : scaled(nanoseconds, 1000, ["ns", "us", "ms", "s"]);
}

export function asSeconds(seconds) {
    return asTime(seconds === null ? null : seconds * 1e9);
}

export function asBytes(bytes) {
    return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
}

export function asCount(value) {
    if (isMissing(value))
        return "-";
    const whole = typeof value === "string" || Number.isInteger(value);
    return (whole ? String(value) : value.toFixed(1)).replace(/\B(?=(\d{3})+(?!\d))/g, ",");
}

export function asPercent(part) {
    if (isMissing(part))
        return "-";
    return part > 0 && part < 0.001 ? "<0.1%" : `${(Math.round(part * 1000) / 10).toFixed(1)}%`;
}

export function asUnit(unit, value) {
    return { nanoseconds: asTime, bytes: asBytes, count: asCount }[unit](value);
}

// With every digit.
export function asExact(unit, value) {
    if (isMissing(value))
        return "-";
    if (unit !== "nanoseconds")
        return asCount(value) + (unit === "bytes" ? " B" : "");
    const digits = String(typeof value === "string" ? value : Math.round(value)).padStart(10, "0");
    return `${asCount(digits.slice(0, -9))}.${digits.slice(-9)} s`;
}

export function asRatio(ratio, value) {
    return ratio.is_share || value === null ? asPercent(value) : value.toFixed(2);
}

export function counted(count, noun) {
    return `${asCount(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

// The ranks of the `index`th bin of `width`, in a job of `size`.
export function binName(index, width, size) {
    const first = index * width, last = Math.min(first + width, size) - 1;
    return first === last ? `rank ${first}` : `ranks ${first}-${last}`;
}

export function capitalized(text) {
    return text.charAt(0).toUpperCase() + text.slice(1);
}

export function clamp(value, least, most) {
    return Math.max(least, Math.min(value, most));
}

// The least of 1, 2 or 5 times a power of ten that is at least `value`; for bytes, a power of two.
export function roundStep(value, unit) {
    const least = Math.max(value, 1);
    if (unit === "bytes")
        return 2 ** Math.ceil(Math.log2(least));
    const power = 10 ** Math.floor(Math.log10(least));
    return power * [1, 2, 5, 10].find(factor => power * factor >= least);
}
