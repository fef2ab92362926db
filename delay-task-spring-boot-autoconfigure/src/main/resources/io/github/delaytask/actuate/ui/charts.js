// The three charts. Their shapes stretch with the card, so their labels are HTML.

import { h } from './dom.js';
import { compact, dateTime, duration, fromNow, number, t } from './text.js';

/** How much of the past the page keeps, in milliseconds. */
export const HISTORY = 5 * 60_000;

const MINUTE = 60_000;
const SPANS = [{ step: 10, steps: 60 }, { step: 60, steps: 60 }, { step: 1800, steps: 48 }, { step: 86_400, steps: 30 }];
export const DEFAULT_SPAN = SPANS[1];

export function throughputChart(points) {
  const last = points.at(-1);
  const legend = ['succeeded', 'failed'].map(name =>
    h(`span.key.${name}`, h('b', last ? t.perSecond(number(last[name])) : '–'), ' ', t[name]));
  const top = ceiling(Math.max(1, ...points.flatMap(point => [point.succeeded, point.failed])));
  const series = points.some(point => point.failed) ? ['succeeded', 'failed'] : ['succeeded'];
  return lineChart(t.throughput, legend, points, series, top, compact);
}

export function latenessChart(points, caption) {
  const legend = h('span.key.lateness', h('b', points.length ? duration(points.at(-1).lateness) : '–'), ' ', caption);
  const highest = Math.max(100, ...points.map(point => point.lateness));
  const unit = [1440 * MINUTE, 60 * MINUTE, MINUTE, 1].find(size => highest > size);
  return lineChart(t.lateness, legend, points, ['lateness'], ceiling(highest / unit) * unit, duration);
}

export function timelineChart(timeline, span, choose) {
  const counts = timeline?.counts ?? [];
  const step = (timeline?.stepSeconds ?? span.step) * 1000;
  const top = ceiling(Math.max(2, ...counts));
  const bars = counts.map((count, i) => {
    const height = count && Math.max(1.5, (100 * count) / top);
    return h('rect', { x: (100 * (i + 0.12)) / counts.length, width: 76 / counts.length, y: 100 - height, height },
      h('title', `${dateTime(Date.parse(timeline.from) + i * step)} + ${duration(step)}: ${number(count)}`));
  });
  const length = ({ step: seconds, steps }) => seconds * steps * 1000;
  const choices = h('div.choices', SPANS.map(choice =>
    h('button', { 'aria-pressed': String(choice === span), onclick: () => choose(choice) }, duration(length(choice)))));
  const total = counts.reduce((sum, count) => sum + count, 0);
  const legend = timeline ? t.upcomingSummary(number(total), number(timeline.later)) : '–';
  return card(t.upcoming, choices, legend, plot(t.upcoming, bars, top, compact, [t.now, fromNow(length(span))]));
}

function lineChart(title, legend, points, series, top, format) {
  const end = points.at(-1)?.time;
  // Starts with a short window, so that the first seconds already show a shape.
  const width = Math.max(30_000, end - points[0]?.time || 0);
  const x = point => 100 - (100 * (end - point.time)) / width;
  const shapes = points.length < 2 ? [] : series.flatMap(name => {
    const line = `M${points.map(point => `${x(point)} ${100 - (100 * point[name]) / top}`).join('L')}`;
    return [h(`path.area.${name}`, { d: `${line}V100H${x(points[0])}Z` }), h(`path.line.${name}`, { d: line })];
  });
  return card(title, null, legend, plot(title, shapes, top, format, [fromNow(-width), t.now], !shapes.length && t.collecting));
}

function card(title, control, legend, body) {
  return h('section.card.chart', h('header', h('h2', title), control), h('p.legend', legend), body);
}

function plot(title, shapes, top, format, ends, note) {
  return h('div.plot',
    h('div.y', h('span', format(top)), h('span', format(top / 2)), h('span', '0')),
    h('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': title },
      h('path.grid', { d: 'M0 0H100M0 50H100M0 100H100' }), shapes),
    h('div.x', ends.map(label => h('span', label))),
    note && h('p.note', note));
}

/** Rounds up to a number whose half is round too. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find(multiple => multiple * power >= value);
}
