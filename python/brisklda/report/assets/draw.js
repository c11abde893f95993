// Elements and charts. Text only ever enters the page as text nodes and attribute values.
"use strict";

const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(share && share < 0.00095 ? 2 : 1)}%`;
const signed = (x, digits) => Number(x.toFixed(digits)).toFixed(digits).replace("-", "−");

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(byId("map").namespaceURI, tag), attributes, children);

const chip = (text, onclick, attributes = {}) =>
  html("button", { class: "chip clip", onclick, ...attributes }, text);
const fill = (fraction, kind = "") =>
  html("i", { class: kind, style: `width:${100 * Math.min(1, fraction)}%` });
const track = (...fills) => html("span", { class: "track" }, ...fills);

function bar(tag, attributes, label, fills, value) {
  const name = html("span", { class: "clip" }, html("bdi", {}, label));
  return html(tag, { class: "bar", ...attributes }, name, track(...fills), html("span", {}, value));
}

// A caption beside each of the circles {x, y, r, text} that has room for one, first come first served.
const CAPTION_SIZE = 12;
const ruler = document.createElement("canvas").getContext("2d");
function captions(circles, side) {
  ruler.font = `${CAPTION_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
  const h = CAPTION_SIZE / 2 + 1;
  const placed = [];
  for (const { x, y, r, text } of circles.filter((circle) => circle.text)) {
    const w = ruler.measureText(text).width / 2 + 2;
    const gap = (a, b, half) => Math.max(0, Math.abs(a - b) - half);
    const free = ([left, top]) =>
      Math.abs(left - side / 2) + w < side / 2 + 12 &&
      circles.every((c) => Math.hypot(gap(left, c.x, w), gap(top, c.y, h)) > c.r - 0.5) &&
      placed.every((other) => gap(left, other.x, w + other.w) || gap(top, other.y, 2 * h));
    const place = [[x, y + r + h], [x, y - r - h], [x + r + w, y], [x - r - w, y]].find(free);
    if (place) placed.push({ x: place[0], y: place[1], w, text });
  }
  return placed.map(({ x, y, text }) =>
    svg("text", { class: "caption", x, y, style: `font-size:${CAPTION_SIZE}px` }, text),
  );
}

// About `n` round numbers that lie between `low` and `high`.
function ticks(low, high, n) {
  const rough = (high - low) / n;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

// `points` are {x, y, title}, and `labels` are {x, text} along the bottom.
function lineChart({ width, points, labels, low, high, format, average }) {
  const [height, left, right, top, bottom] = [190, 50, 26, 8, 24];
  const [first, last] = [points[0].x, points.at(-1).x];
  const x = (value) => left + ((value - first) / (last - first || 1)) * (width - left - right);
  const y = (value) => top + ((high - value) / (high - low)) * (height - top - bottom);
  const level = (value, kind) =>
    svg("line", { class: kind, x1: left, x2: width - right, y1: y(value), y2: y(value) });
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  for (const value of ticks(low, high, 5)) {
    const place = { x: left - 8, y: y(value) + 4, "text-anchor": "end" };
    chart.append(level(value, "grid"), svg("text", place, format(value)));
  }
  let free = 0;
  for (const label of labels) {
    const half = 3.6 * label.text.length + 8;
    if (x(label.x) - half < free) continue;
    free = x(label.x) + half;
    chart.append(svg("text", { x: x(label.x), y: height - 5, "text-anchor": "middle" }, label.text));
  }
  if (average !== undefined) chart.append(level(average, "average"));
  const path = points.map((point) => `${x(point.x)},${y(point.y)}`).join(" ");
  chart.append(svg("polyline", { class: "curve", points: path }));
  const r = points.length > 40 ? 1 : 3;
  for (const point of points) {
    const place = { class: "point", cx: x(point.x), cy: y(point.y), r };
    chart.append(svg("circle", place, svg("title", {}, point.title)));
  }
  return chart;
}
