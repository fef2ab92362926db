// Talks to the endpoint that served this page, wherever it is mounted.

import { t } from './text.js';

const endpoint = location.pathname.replace(/\/ui$/, '');
const READ_TIMEOUT = 15_000;

export function read(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== null));
  return send(`${view && `/${view}`}?${query}`, { signal: AbortSignal.timeout(READ_TIMEOUT) });
}

/** Performs an action, and returns how many things it changed. */
export async function write(action, body) {
  const post = async csrf => {
    const headers = { 'Content-Type': 'application/json', ...csrf };
    return (await send(`/${action}`, { method: 'POST', headers, body: JSON.stringify(body) })).changed;
  };
  try {
    return await post(await read('csrf'));
  } catch (error) {
    // Spring Security's set-up for single-page applications wants the cookie's token, not the masked one.
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/);
    if (!error.denied || !cookie) throw error;
    return post({ 'X-XSRF-TOKEN': cookie[1] });
  }
}

async function send(path, options) {
  let response;
  try {
    // Not location's own address, which fetch refuses when it holds a user name.
    response = await fetch(location.origin + endpoint + path, {
      ...options,
      headers: { Accept: 'application/json', ...options.headers },
      cache: 'no-store',
      redirect: 'manual',
    });
  } catch {
    throw new Error(options.method ? t.outcomeUnknown : t.unreachable);
  }
  if (response.type === 'opaqueredirect' || response.status === 401 || response.status === 403) {
    throw Object.assign(new Error(t.denied), { denied: true });
  }
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) throw new Error(body?.error ?? `HTTP ${response.status}`);
  return body;
}
