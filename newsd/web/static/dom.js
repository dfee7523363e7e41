// Finding, making and parsing elements.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

// Strings among the children stay text.
export function element(name, className, ...children) {
  const node = Object.assign(document.createElement(name), { className });
  node.append(...children);
  return node;
}

export const pageOf = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
