// Places cards in ranks from left to right, each lane with as many ranks as its longest chain.

const GAP = { rank: 50, tightRank: 36, card: 16, wire: 4, edge: 22, emptyLane: 40 };
const SWEEPS = 6;

/** @param {Scene} scene @param {number} leastWidth @returns {Layout} */
function layOut({ cards, wires }, leastWidth) {
  const counts = rankCards(cards, wires);
  /** @type {Box[][]} */
  const ranks = Array.from({ length: counts.reduce((sum, count) => sum + count) }, () => []);
  const widths = ranks.map(() => 0);
  for (const card of cards) {
    ranks[card.rank].push(card);
    widths[card.rank] = Math.max(widths[card.rank], card.width);
  }
  routeWires(wires, ranks);
  const height = stack(ranks);

  // Spare width goes between the ranks, where it lets the wires spread out.
  const emptyLanes = counts.filter((count) => !count).length;
  const taken = widths.reduce((sum, width) => sum + width, emptyLanes * GAP.emptyLane);
  const spare = (/** @type {number} */ width) => (width - taken) / Math.max(ranks.length, 1);
  // Wires stand closer if that lets the drawing fit at a readable size.
  const tightest = spare(leastWidth / ZOOM.readable - 1);
  const gap = Math.max(tightest < GAP.tightRank ? GAP.rank : Math.min(tightest, GAP.rank), spare(leastWidth));
  /** @type {Layout} */
  const layout = { width: 0, height, ranks: [], laneWidths: [] };
  for (const count of counts) {
    const start = layout.width;
    for (const width of widths.splice(0, count)) {
      layout.ranks.push({ x: layout.width + gap / 2, width });
      layout.width += width + gap;
    }
    if (!count) layout.width += GAP.emptyLane;
    layout.laneWidths.push(layout.width - start);
  }
  for (const card of cards) Object.assign(card, layout.ranks[card.rank]);
  return layout;
}

/**
 * Gives each card its rank, and returns the number of ranks in each lane.
 * @param {Card[]} cards
 * @param {Wire[]} wires
 */
function rankCards(cards, wires) {
  /** @type {Map<Card, Set<Card>>} */
  const parents = new Map();
  for (const { from, to } of wires) {
    if (from !== to && from.table.lane === to.table.lane) ensure(parents, to, () => new Set()).add(from);
  }
  /** @type {Map<Card, number>} */
  const levels = new Map();
  /** @param {Card} card @returns {number} */
  const levelOf = (card) => {
    if (!levels.has(card)) {
      levels.set(card, -1); // Ends a cycle.
      levels.set(card, Math.max(-1, ...[...(parents.get(card) ?? [])].map(levelOf)) + 1);
    }
    return levels.get(card) ?? 0;
  };
  const counts = LANES.map(() => 0);
  for (const card of cards) counts[card.table.lane] = Math.max(counts[card.table.lane], levelOf(card) + 1);
  for (const card of cards) card.rank = counts.slice(0, card.table.lane).reduce((sum, one) => sum + one, levelOf(card));
  // A card whose own sources are not drawn stands next to its first reader.
  const fed = new Set(wires.map((wire) => wire.to));
  for (const card of cards.filter((one) => !fed.has(one))) {
    const readers = [...parents].filter(([, others]) => others.has(card)).map(([reader]) => reader.rank);
    if (readers.length) card.rank = Math.min(...readers) - 1;
  }
  return counts;
}

/**
 * Wires from one card share a gap in each rank that they pass, so that none runs under a card.
 * @param {Wire[]} wires
 * @param {Box[][]} ranks
 */
function routeWires(wires, ranks) {
  /** @type {Map<Card, Box[]>} */
  const gapsOf = new Map();
  for (const wire of wires) {
    const gaps = ensure(gapsOf, wire.from, () => []);
    const passed = wire.to.rank - wire.from.rank - 1;
    if (passed < 0) continue;
    while (gaps.length < passed) {
      const gap = { height: 0, rank: wire.from.rank + gaps.length + 1, y: 0, before: [], after: [] };
      ranks[gap.rank].push(gap);
      gaps.push(gap);
    }
    wire.gaps = gaps.slice(0, passed);
    const way = [wire.from, ...wire.gaps, wire.to];
    for (let at = 1; at < way.length; at++) {
      if (way[at].before.includes(way[at - 1])) continue;
      way[at].before.push(way[at - 1]);
      way[at - 1].after.push(way[at]);
    }
  }
}

/** Moves each box towards its neighbours, sweeping right and left. Returns the height. @param {Box[][]} ranks */
function stack(ranks) {
  const middle = (/** @type {Box} */ box) => box.y + box.height / 2;
  for (const boxes of ranks) settle(boxes, () => 0);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const rightwards = sweep % 2 === 0;
    for (const boxes of rightwards ? ranks : ranks.toReversed()) {
      const wishes = new Map(
        boxes.map((box) => {
          const near = sweep === SWEEPS ? [...box.before, ...box.after] : rightwards ? box.before : box.after;
          return [box, near.length ? near.reduce((sum, other) => sum + middle(other), 0) / near.length : middle(box)];
        }),
      );
      const wish = (/** @type {Box} */ box) => wishes.get(box) ?? 0;
      boxes.sort((a, b) => wish(a) - wish(b));
      settle(boxes, wish);
    }
  }
  return squeeze(ranks);
}

/** @param {Box} box */
function extentOf(box) {
  return box.height ? box.height + GAP.card : GAP.wire * 2;
}

/**
 * Puts boxes as near to their wished middles as their order allows: those that would overlap move as one block.
 * @param {Box[]} boxes @param {(box: Box) => number} wish
 */
function settle(boxes, wish) {
  /** @type {{boxes: Box[], top: number, extent: number}[]} */
  const blocks = [];
  for (const box of boxes) {
    let block = { boxes: [box], top: wish(box) - extentOf(box) / 2, extent: extentOf(box) };
    for (let above; (above = blocks.at(-1)) && above.top + above.extent > block.top; blocks.pop()) {
      const joined = [...above.boxes, ...block.boxes];
      const top = (above.top * above.boxes.length + (block.top - above.extent) * block.boxes.length) / joined.length;
      block = { boxes: joined, top, extent: above.extent + block.extent };
    }
    blocks.push(block);
  }
  for (let { boxes: members, top } of blocks) {
    for (const box of members) {
      box.y = top + (extentOf(box) - box.height) / 2;
      top += extentOf(box);
    }
  }
}

/** Keeps every rank within the height of the fullest, so that the drawing does not drift. @param {Box[][]} ranks */
function squeeze(ranks) {
  const extents = ranks.map((boxes) => boxes.reduce((sum, box) => sum + extentOf(box), 0));
  const height = Math.max(0, ...extents);
  const moment = ranks.flat().reduce((sum, box) => sum + (box.y + box.height / 2) * extentOf(box), 0);
  const top = moment / extents.reduce((sum, extent) => sum + extent, 0) - height / 2;
  ranks.forEach((boxes, rank) => {
    let [used, left] = [0, extents[rank]];
    for (const box of boxes) {
      const margin = (extentOf(box) - box.height) / 2;
      const start = clamp(box.y - margin - top, used, height - left);
      box.y = Math.round(start + margin + GAP.edge);
      used = start + extentOf(box);
      left -= extentOf(box);
    }
  });
  return height + 2 * GAP.edge;
}
