// Makes a live element match a fetched one by changing only what differs. Elements that stay keep
// their focus and scroll position, and a field that has been typed in ignores its new default.

const VISITORS_ATTRIBUTES = new Set(["open", "aria-expanded", "aria-busy"]);

export function morph(live, wanted) {
  if (live.nodeType !== Node.ELEMENT_NODE) {
    if (live.nodeValue !== wanted.nodeValue) live.nodeValue = wanted.nodeValue;
  } else if (!live.hasAttribute("data-keep") && !live.isEqualNode(wanted)) {
    morphAttributes(live, wanted);
    morphChildren(live, wanted);
  }
}

function morphAttributes(live, wanted) {
  for (const name of new Set([...live.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (VISITORS_ATTRIBUTES.has(name) || value === live.getAttribute(name)) continue;
    if (value === null) live.removeAttribute(name);
    else live.setAttribute(name, value);
  }
}

function keyOf(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const key = ["data-key", "id", "name", "action"].map((name) => node.getAttribute(name)).find(Boolean);
  return `${node.nodeName} ${key ?? node.classList[0]}`;
}

function morphChildren(live, wanted) {
  const unmatched = new Map();
  for (const child of [...live.childNodes].reverse()) {
    const key = keyOf(child);
    if (!unmatched.has(key)) unmatched.set(key, []);
    unmatched.get(key).push(child);
  }
  const pairs = [...wanted.childNodes].map((child) => [unmatched.get(keyOf(child))?.pop(), child]);
  for (const child of [...unmatched.values()].flat()) child.remove();

  let next = live.firstChild;
  for (const [kept, child] of pairs) {
    // Moving an element costs it its focus and scroll position, so what is in the way moves instead.
    while (kept && next !== kept && givesWay(next, kept)) {
      const following = next.nextSibling;
      live.append(next);
      next = following;
    }
    if (kept && kept === next) next = next.nextSibling;
    else live.insertBefore(kept ?? child, next);
    if (kept) morph(kept, child);
  }
}

function givesWay(obstacle, node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return false;
  return obstacle.nodeType !== Node.ELEMENT_NODE || node.contains(document.activeElement);
}
