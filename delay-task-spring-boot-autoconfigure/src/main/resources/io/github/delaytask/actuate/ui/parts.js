// Small pieces that several views share.

import { h } from './dom.js';
import { PAGE_SIZE, canAct, framed, model, now } from './model.js';
import { dateTime, fromNow, number, t } from './text.js';

const PROPERTY = 'management.endpoint.delaytasks';

export const badge = (kind, label) => h(`span.badge.${kind}`, label);

export const stateBadge = task => badge(task.state.toLowerCase(), t.states[task.state]);

export const empty = ([title, hint]) => h('div.empty', h('strong', title), hint && h('p', hint));

export function time(instant) {
  const millis = Date.parse(instant);
  return h('time', { datetime: instant, title: dateTime(millis) }, fromNow(millis - now()));
}

export const hiddenHint = () =>
  !model.overview.valuesShown && h('p.hint', t.hiddenHint, ' ', h('code', `${PROPERTY}.show-values`));

export const readOnlyHint = () =>
  !canAct() && h('p.hint', framed ? t.framedHint : [t.readOnlyHint, ' ', h('code', `${PROPERTY}.access=unrestricted`)]);

/** Each column has a title, a cell function, and optionally a class and a sort order. */
export function table(columns, rows, key) {
  const shown = columns.filter(Boolean);
  return h('div.scroll', h('table',
    h('thead', h('tr', shown.map(column => h('th', { class: column.class, 'aria-sort': column.order }, column.title)))),
    h('tbody', rows.map(row =>
      h('tr', { 'data-key': key(row) }, shown.map(column => h('td', { class: column.class }, column.cell(row))))))));
}

export function pager(offset, total, go) {
  // Not 'disabled', which would drop the keyboard's focus on the last page.
  const button = (label, target, possible) =>
    h('button', { 'aria-disabled': String(!possible), onclick: () => possible && go(target) }, label);
  return (total > PAGE_SIZE || offset > 0) && h('footer.pager',
    h('span', t.range(number(Math.min(total, offset + 1)), number(Math.min(total, offset + PAGE_SIZE)), number(total))),
    button(t.previous, Math.max(0, offset - PAGE_SIZE), offset > 0),
    button(t.next, offset + PAGE_SIZE, offset + PAGE_SIZE < total));
}
