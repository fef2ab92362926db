// Builds and updates elements. Strings only ever become text nodes or attribute values, never markup.

const SVG_TAGS = new Set(['svg', 'path', 'rect', 'title']);
const HANDLERS = ['onclick', 'oninput', 'onsubmit'];

/** Makes an element from 'tag.class.class', an optional object of attributes and handlers, and children. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) node[name] = value;
    else if (present(value)) node.setAttribute(name, value);
  }
  node.classList.add(...classes);
  node.append(...children.flat(Infinity).filter(present));
  return node;
}

/** Changes a parent's children in place, so that a refresh keeps the focus, the selection and what was typed. */
export function patch(parent, ...children) {
  const wanted = children.flat(Infinity).filter(present);
  wanted.forEach((next, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(next);
    else if (old.nodeName !== next.nodeName || old.dataset?.key !== next.dataset?.key) old.replaceWith(next);
    else if (old.nodeType !== Node.TEXT_NODE) update(old, next);
    else if (old.data !== next.data) old.data = next.data;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function update(old, next) {
  old.getAttributeNames().filter(name => !next.hasAttribute(name)).forEach(name => old.removeAttribute(name));
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  HANDLERS.forEach(name => (old[name] = next[name]));
  patch(old, [...next.childNodes]);
}

function present(value) {
  return value !== null && value !== undefined && value !== false;
}
