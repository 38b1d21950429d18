// Makes a live element match a fetched one by changing only what differs. Elements that stay keep
// their focus and scroll position, and a field that has been typed in ignores its new default.

const VISITORS_ATTRIBUTES = new Set(["open", "aria-expanded", "aria-busy"]);

export class Displaced extends Error {}

function morph(live, wanted, staying) {
  if (live.nodeType !== Node.ELEMENT_NODE) {
    if (live.nodeValue !== wanted.nodeValue) live.nodeValue = wanted.nodeValue;
  } else if (!live.hasAttribute("data-keep") && !live.isEqualNode(wanted)) {
    morphAttributes(live, wanted);
    morphChildren(live, wanted, staying.filter((element) => live.contains(element)));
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
  // A tick must never pass to another box of the same name.
  return `${node.nodeName} ${key ?? node.classList[0]} ${node.type === "checkbox" ? node.value : ""}`;
}

// Throws Displaced, part of the way through, rather than take one of `staying` out of its place.
export function morphChildren(live, wanted, staying = []) {
  const stays = (node) => staying.some((element) => node.contains(element));
  const displaced = (node) => {
    if (stays(node)) throw new Displaced();
    return node;
  };
  const unmatched = new Map();
  for (const child of [...live.childNodes].reverse()) {
    const key = keyOf(child);
    if (!unmatched.has(key)) unmatched.set(key, []);
    unmatched.get(key).push(child);
  }
  const pairs = [...wanted.childNodes].map((child) => [unmatched.get(keyOf(child))?.pop(), child]);
  for (const child of [...unmatched.values()].flat()) displaced(child).remove();

  let next = live.firstChild;
  for (const [kept, child] of pairs) {
    // Moving an element costs it its focus and scroll position, so what is in the way moves instead.
    while (kept && next !== kept && givesWay(next, kept, stays(kept))) {
      const following = next.nextSibling;
      live.append(displaced(next));
      next = following;
    }
    if (kept && kept === next) next = next.nextSibling;
    else live.insertBefore(displaced(kept ?? child), next);
    if (kept) morph(kept, child, staying);
  }
}

function givesWay(obstacle, node, stays) {
  if (node.nodeType !== Node.ELEMENT_NODE) return false;
  return obstacle.nodeType !== Node.ELEMENT_NODE || stays || node.contains(document.activeElement);
}
