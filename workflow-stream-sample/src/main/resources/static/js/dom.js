export const $ = id => document.getElementById(id);

export const fromTemplate = id => $(id).content.firstElementChild.cloneNode(true);

/** Sets an element's text. Text that only grows is appended to, so that a selection in it stays. */
export function setText(element, text) {
  const shown = element.firstChild;
  if (!shown || !text.startsWith(shown.data)) element.textContent = text;
  else if (text.length > shown.length) shown.appendData(text.slice(shown.length));
}

/** Gives a parent one child for each item. A child whose key is still there is kept, with its focus. */
export function showList(parent, items, { key, create, update }) {
  const keys = items.map(key);
  const children = new Map([...parent.children].map(child => [child.dataset.key, child]));
  for (const [old, child] of children) if (!keys.includes(old)) child.remove();
  const focused = document.activeElement;
  items.forEach((item, index) => {
    const child = children.get(keys[index]) ?? create(item);
    child.dataset.key = keys[index];
    update(child, item);
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
  // Moving an element takes the focus from it.
  if (document.activeElement !== focused) focused.focus({ preventScroll: true });
}
