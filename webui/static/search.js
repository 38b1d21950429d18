// The Search page: scrolling the preview to what was found, and offering values in the filter boxes.

import { ask } from "./server.js";

const BLOCKS = "p, li, dd, td, th, pre, h2, h3, h4, h5, h6, .callout-title";
const FLASH_MS = 2500;
const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

// The passage is Markdown and the preview is not, so the block that has most of its words is taken.
function likeliest(blocks, passage, asked) {
  const count = (words, text) => [...words].filter((word) => text.includes(word)).length;
  const scored = blocks.map((block) => {
    const text = block.textContent.toLowerCase();
    const shared = [...wordsOf(text)].filter((word) => passage.has(word)).length;
    return { block, score: shared + passage.size * count(asked, text), size: text.length };
  });
  return scored.filter(({ score }) => score).sort((a, b) => b.score - a.score || a.size - b.size)[0]?.block;
}

// For each preview, the hit that it was last scrolled to. Paging its backlinks must not scroll it again.
const shownHits = new WeakMap();

export function showHit() {
  const preview = document.querySelector("[data-hit]");
  const hit = preview?.dataset.hit;
  if (!preview || shownHits.get(preview) === hit) return;
  shownHits.set(preview, hit);
  const asked = [...wordsOf(document.querySelector("#query").value)].filter((word) => hit.toLowerCase().includes(word));
  const ownText = [...preview.querySelectorAll(`:is(.note, .properties) :is(${BLOCKS}), :scope > pre`)];
  const block = likeliest(ownText, wordsOf(hit), asked);
  preview.scrollTop = 0;
  if (!block) return;
  for (let folded; (folded = block.closest("details:not([open])")); ) folded.open = true;
  const [pane, found] = [preview.getBoundingClientRect(), placeOf(asked[0], block)];
  if (found.bottom > pane.bottom) preview.scrollTop = found.top - pane.top - pane.height / 3;
  block.animate({ backgroundColor: ["var(--accent-soft)", "var(--accent-soft)", "transparent"] }, FLASH_MS);
}

// A block of code can be longer than the pane.
function placeOf(word, block) {
  const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  while (word && texts.nextNode()) {
    const at = texts.currentNode.data.search(new RegExp(word, "iu"));
    if (at < 0) continue;
    const range = new Range();
    range.setStart(texts.currentNode, at);
    range.setEnd(texts.currentNode, at + 1);
    return range.getBoundingClientRect();
  }
  return block.getBoundingClientRect();
}

// Fetched when a box is entered, since counting them would slow every keystroke of a search.
document.addEventListener("focusin", async ({ target }) => {
  const list = target.list;
  if (!list?.dataset.values) return;
  const answer = await ask(list.dataset.values).catch(() => null); // The box works without them.
  if (answer) list.replaceChildren(...answer.json.map((value) => new Option(value)));
});
