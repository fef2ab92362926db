// What the page knows: its address, the endpoint's latest answers, and the samples behind the charts.

import { read } from './api.js';
import { DEFAULT_SPAN, HISTORY } from './charts.js';

export const PAGE_SIZE = 20;
export const STATES = ['pending', 'running', 'dead'];
const DETAILS_INTERVAL = 5000;
/** Tasks often finish in bursts, so a rate is taken over several samples. */
const RATE_SAMPLES = 3;

export const model = {
  route: null, overview: null, tasks: null, jobs: null, timeline: null, error: null,
  span: DEFAULT_SPAN, filter: '', sort: 'name', queueOffset: 0, jobOffset: 0,
};

const samples = [];
let clockOffset = 0;
let detailsAt = 0;
let latestLoad = 0;

/** Returns the application's time, since the browser's clock may be wrong. */
export const now = () => Date.now() + clockOffset;

export const href = parameters => `#${new URLSearchParams(parameters)}`;

/** Another site could lay its own page over a frame, and so steer a click. */
export const framed = window.top !== window.self;

export const canAct = () => model.overview.writable && !framed;

export function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const route = {
    queue: address.get('queue'),
    id: address.get('id'),
    state: STATES.find(state => state === address.get('state')) ?? STATES[0],
    offset: Math.max(0, parseInt(address.get('offset'), 10) || 0),
  };
  const samePage = route.queue === model.route?.queue && route.id === model.route?.id;
  Object.assign(model, { route, tasks: null }, samePage ? {} : { timeline: null });
  return samePage;
}

/** Reads what the current page shows. Unless forced, it leaves alone a list that someone is working in. */
export async function load({ force, holdTasks }) {
  const turn = ++latestLoad;
  const { queue, id, state, offset } = model.route;
  const details = force || Date.now() - detailsAt > DETAILS_INTERVAL;
  const news = { error: null };
  const get = (name, view, parameters) => read(view, parameters).then(
    answer => (news[name] = answer.tasks ?? answer),
    error => (news.error ??= error.message));
  const wantsTasks = !model.tasks || force || (details && !holdTasks);
  const jobMovedOn = model.jobs?.some(job => Date.parse(job.dueAt) <= now());
  await Promise.all([
    get('overview', '').then(() => news.overview && sample(news.overview)),
    id === null && details && get('timeline', 'timeline', { queue, ...model.span }),
    id === null && queue === null && (details || jobMovedOn) && get('jobs', 'jobs'),
    id === null && queue !== null && wantsTasks && get('tasks', 'tasks', { queue, state, offset, limit: PAGE_SIZE }),
    id !== null && wantsTasks && get('tasks', 'search', { id }),
  ]);
  if (turn !== latestLoad) return;
  if (details && !news.error) detailsAt = Date.now();
  Object.assign(model, news);
}

/** Returns the rates and the lateness over time, of one queue or of all. */
export function history(queue) {
  return samples.slice(1).map((_, i) => point(i + 1, queue));
}

export const rate = queue => (samples.length < 2 ? 0 : point(samples.length - 1, queue).succeeded);

function sample(overview) {
  const time = Date.parse(overview.time);
  if (time <= samples.at(-1)?.time) return;
  // An answer may be a second old, so a small difference says nothing about the clocks.
  clockOffset = Math.abs(time - Date.now()) > 5000 ? time - Date.now() : 0;
  samples.push({ time, queues: new Map(overview.queues.map(queue => [queue.name, queue])) });
  while (samples[0].time < time - HISTORY) samples.shift();
}

function point(index, name) {
  const [before, after] = [samples[Math.max(0, index - RATE_SAMPLES)], samples[index]];
  const seconds = (after.time - before.time) / 1000;
  const result = { time: after.time, succeeded: 0, failed: 0, lateness: 0 };
  for (const queue of name === null ? after.queues.values() : [after.queues.get(name)].filter(Boolean)) {
    const old = before.queues.get(queue.name) ?? queue;
    result.succeeded += Math.max(0, queue.succeeded - old.succeeded) / seconds;
    result.failed += Math.max(0, queue.failed - old.failed) / seconds;
    if (name !== null || !queue.paused) result.lateness = Math.max(result.lateness, queue.oldestDueMillis);
  }
  return result;
}
