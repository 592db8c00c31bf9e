// Finds room for the labels of a scatter plot. Each is joined to its dot by a line, so none can pass for another's.
import { FONT_SIZE, linesOf, widthOf } from "./svg.js";

export interface Spot {
  x: number;
  y: number;
}

interface Box {
  middle: Spot;
  halfWidth: number;
  halfHeight: number;
}

/** What labels keep clear of, in a square of this side. All is in pixels. */
interface Ground {
  dots: Spot[];
  /** Points along the lines that are drawn. */
  path: Spot[];
  side: number;
}

const DIRECTIONS = 16;
const LEADER_LENGTHS = [14, 24, 38, 56, 80, 110, 150, 200];
/** Against a pixel of the leader's length. */
const COSTS = {
  outside: 1e5,
  overLabel: 1e4,
  overDot: 400,
  overLeader: 300,
  acrossDot: 120,
  besideDot: 60,
  overPath: 8,
};

const gapFrom = ({ middle, halfWidth, halfHeight }: Box, { x, y }: Spot, [width, height] = [0, 0]) =>
  Math.max(Math.abs(x - middle.x) - halfWidth - width, Math.abs(y - middle.y) - halfHeight - height);

export const pointsAlong = (from: Spot, to: Spot, count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 6)) =>
  Array.from({ length: count }, (_, at) => ({
    x: to.x + (at / count) * (from.x - to.x),
    y: to.y + (at / count) * (from.y - to.y),
  }));

/** The leader ends at `edge`, on the side or the corner of the label that faces the dot. */
function candidates(spot: Spot, text: string) {
  const [halfWidth, halfHeight] = [widthOf(text) / 2 + 2, (FONT_SIZE * linesOf(text)) / 2 + 2];
  return LEADER_LENGTHS.flatMap((length) =>
    Array.from({ length: DIRECTIONS }, (_, turn) => {
      // Kept off the axes, where a leader would lie on the dot's interval.
      const angle = (2 * Math.PI * (turn + 0.5)) / DIRECTIONS;
      const [across, up] = [Math.cos(angle), Math.sin(angle)];
      const edge = { x: spot.x + length * across, y: spot.y + length * up };
      const scale = Math.max(Math.abs(across), Math.abs(up));
      const middle = { x: edge.x + (halfWidth * across) / scale, y: edge.y + (halfHeight * up) / scale };
      return { ...spot, text, edge, middle, halfWidth, halfHeight, length, leader: pointsAlong(spot, edge) };
    }),
  );
}

/** One after another, each takes the nearest place that covers the least. */
export function placeLabels(wanted: (Spot & { text: string })[], { dots, path, side }: Ground) {
  const placed: ReturnType<typeof candidates> = [];
  function costOf(box: (typeof placed)[number]): number {
    const { middle, halfWidth, halfHeight, leader } = box;
    const covered = (spots: Spot[], by: Box, room: number) => spots.filter((spot) => gapFrom(by, spot) < room).length;
    const others = dots.filter(({ x, y }) => Math.hypot(x - box.x, y - box.y) > 5);
    const onInterval = ({ x, y }: Spot) => gapFrom(box, { x, y: middle.y }) < 0 || gapFrom(box, { x: middle.x, y }) < 0;
    const counts: Record<keyof typeof COSTS, number> = {
      outside: Number(
        Math.abs(middle.x - side / 2) + halfWidth > side / 2 + 6 ||
          Math.abs(middle.y - side / 2) + halfHeight > side / 2 + 6,
      ),
      overLabel: placed.filter((other) => gapFrom(other, middle, [halfWidth, halfHeight]) < 2).length,
      overDot: covered(dots, box, 7),
      overLeader: placed.filter((other) => covered(other.leader, box, 1) + covered(leader, other, 1) > 0).length,
      acrossDot: others.filter((dot) => leader.some(({ x, y }) => Math.hypot(x - dot.x, y - dot.y) < 7)).length,
      besideDot: covered(others, box, Math.min(box.length, 20)),
      overPath: covered(path, box, 4) + Number(onInterval(box)),
    };
    return Object.entries(COSTS).reduce(
      (sum, [kind, cost]) => sum + cost * counts[kind as keyof typeof COSTS],
      box.length,
    );
  }
  for (const { text, ...spot } of wanted) {
    const costed = candidates(spot, text).map((box) => ({ box, cost: costOf(box) }));
    placed.push(costed.reduce((best, one) => (one.cost < best.cost ? one : best)).box);
  }
  return placed;
}
