// Keeps the page drawn and up to date.

import { h, patch } from './dom.js';
import { canAct, followAddress, href, load, model } from './model.js';
import { page } from './pages.js';
import { badge } from './parts.js';
import { locale, t } from './text.js';

const REFRESH_INTERVAL = 2000;
const [bar, main] = ['bar', 'page'].map(id => document.getElementById(id));
let timer;

function draw() {
  const { overview, error, route } = model;
  document.title = [route.id ?? route.queue, 'delay-task'].filter(Boolean).join(' · ');
  patch(bar,
    h('a.brand', { href: '#' }, h('img', { src: 'ui/icon.svg', alt: '' }), 'delay-task'),
    h('span.namespace', { title: t.namespace }, overview?.namespace),
    h('form', { role: 'search', onsubmit: search },
      h('input', { type: 'search', name: 'task', placeholder: t.search, 'aria-label': t.search, 'aria-keyshortcuts': '/' })),
    h('span.state',
      overview && !canAct() && badge('idle', t.readOnly),
      error ? badge('dead', t.stale) : overview && badge('active', t.live)));
  patch(main,
    h('div', { role: 'alert' }, error && h('p.banner', h('strong', error), ' ', t.retrying)),
    h('div.content', { class: error && 'outdated', 'data-key': href({ queue: route.queue, id: route.id }) }, page(change)));
}

function change(news, reload) {
  Object.assign(model, news);
  draw();
  if (reload) refresh(true);
}

/** Plans the next refresh only when this one has ended, so that requests do not pile up behind a slow answer. */
async function refresh(force) {
  clearTimeout(timer);
  const holdTasks = document.querySelector('dialog[open], .tasks tbody:hover, .tasks tbody :focus-visible') !== null;
  await load({ force, holdTasks });
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(() => refresh(false), REFRESH_INTERVAL);
  draw();
}

function search(event) {
  event.preventDefault();
  const id = event.target.elements.task.value.trim();
  if (id === model.route.id) refresh(true);
  else location.hash = id && href({ id });
}

function navigate() {
  const samePage = followAddress();
  // Within a queue the old rows stay until the new ones are there, so that the page does not jump.
  if (!samePage) {
    draw();
    main.focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }
  refresh(true);
}

document.documentElement.lang = locale;
window.addEventListener('hashchange', navigate);
window.addEventListener('changed', () => refresh(true));
document.addEventListener('visibilitychange', () => document.hidden || refresh(true));
document.addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.matches('input')) {
    event.preventDefault();
    bar.querySelector('input').select();
  }
});
navigate();
