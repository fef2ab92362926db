// A task's details, and the actions with their questions.

import { write } from './api.js';
import { h } from './dom.js';
import { canAct, href } from './model.js';
import { hiddenHint, readOnlyHint, stateBadge, time } from './parts.js';
import { dateTime, number, t } from './text.js';

const ACTIONS = { PENDING: ['run', 'reschedule', 'cancel'], RUNNING: ['cancel'], DEAD: ['replay', 'delete'] };
const DESTRUCTIVE = ['cancel', 'delete', 'purge', 'delete-queue'];
const [drawer, question, toast] = ['task', 'question', 'toast'].map(id => document.getElementById(id));
let toastTimer;

drawer.addEventListener('mousedown', event => event.target === drawer && drawer.close());
window.addEventListener('hashchange', () => [question, drawer].forEach(dialog => dialog.close()));

export function actionButton(action, target) {
  const kind = DESTRUCTIVE.includes(action) ? 'danger' : action === 'replay' || action === 'resume' ? 'primary' : null;
  return canAct() && h('button', { class: kind, onclick: () => act(action, target) }, t.actions[action].label);
}

export function openTask(task) {
  const { queue, id, key, dueAt, values } = task;
  const fact = (label, value) => value && [h('dt', label), h('dd', value)];
  const moment = instant => instant && [dateTime(Date.parse(instant)), ' · ', time(instant)];
  const block = (label, text) => text && [h('h3', label), h('pre', { tabindex: 0 }, text)];
  const target = task.state === 'DEAD' ? { queue, id, key } : { queue, id, dueAt };
  drawer.replaceChildren(h('article',
    h('header', h('div', stateBadge(task), h('h2', { id: 'task-title' }, id)),
      h('button', { onclick: () => drawer.close() }, t.close)),
    h('div.actions', ACTIONS[task.state].map(action => actionButton(action, target)), readOnlyHint()),
    h('dl',
      fact(t.queue, h('a', { href: href({ queue }) }, queue)),
      fact(t.dueAt, moment(dueAt)),
      fact(t.failedAt, moment(task.failedAt)),
      fact(t.attempt, number(task.attempt)),
      fact(t.expiresAt, moment(task.expiresAt)),
      fact(t.schedule, task.recurrence),
      fact(t.lastRun, moment(task.lastRunAt))),
    values && [
      values.error && [
        h('h3', t.error),
        h('p.cause', values.error.split('\n', 1)[0]),
        h('pre.trace', { tabindex: 0 }, values.error),
      ],
      // As stored: parsing it to indent it would round long numbers, such as order ids.
      block(t.payload, values.payload),
      values.truncated && h('p.hint', t.truncated),
      block(t.headers, Object.entries(values.headers).map(header => header.join(': ')).join('\n')),
    ],
    hiddenHint()));
  drawer.showModal();
}

async function act(action, target) {
  const words = t.actions[action];
  const body = words.ask ? await ask(action, target) : target;
  if (!body) return;
  drawer.close();
  say(t.working, 'busy');
  try {
    const changed = await write(action, body);
    say(changed ? words.done(number(changed)) : (words.unchanged ?? t.unchanged), 'done');
    if (action === 'delete-queue') location.hash = '';
  } catch (error) {
    say(error.message, 'problem');
  }
  window.dispatchEvent(new Event('changed'));
}

/** Resolves to the request's body, or to null if the user backs out. */
function ask(action, target) {
  const words = t.actions[action];
  const input = action === 'reschedule'
    && h('input', { type: 'datetime-local', step: 1, required: '', max: '9999-12-31T23:59:59', value: local(target.dueAt) });
  return new Promise(resolve => {
    const onsubmit = event => {
      event.preventDefault();
      resolve(input ? { ...target, dueAt: new Date(input.value).toISOString() } : target);
      question.close();
    };
    question.onclose = () => resolve(null);
    question.replaceChildren(h('form', { onsubmit },
      h('h2', { id: 'question-title' }, words.ask),
      h('p', h('code', target.id ?? target.queue)),
      input && h('label', t.newTime, input),
      h('div.actions',
        h('button', { type: 'button', onclick: () => question.close() }, t.back),
        h('button.primary', { type: 'submit', class: DESTRUCTIVE.includes(action) && 'danger' }, words.label))));
    question.showModal();
  });
}

function local(instant) {
  const date = new Date(instant);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function say(message, kind) {
  clearTimeout(toastTimer);
  toast.replaceChildren(h(`p.${kind}`, message));
  if (kind !== 'busy') toastTimer = setTimeout(() => toast.replaceChildren(), kind === 'done' ? 6000 : 20_000);
}
