import { z } from "zod";

const MOST_SHARDS = 10_000;

/** Counted from 1. */
export interface Shard {
  index: number;
  count: number;
}

export function parseShard(text: string): Shard {
  const [index, count] = text.match(/^\s*(\d+)\s*\/\s*(\d+)\s*$/)?.slice(1) ?? [];
  return { index: Number(index), count: Number(count) };
}

export const shardText = ({ index, count }: Shard) => `${index}/${count}`;

const error = `must be i/n, such as 1/4, with i from 1 to n and n at most ${MOST_SHARDS}`;
export const shardField = z
  .string({ error })
  .transform(parseShard)
  .refine(({ index, count }) => index >= 1 && index <= count && count <= MOST_SHARDS, { error })
  .transform(shardText);

/** Items are dealt out in turn, so more items leave each shard with those that it has. */
export const shareOf = <T>(items: T[], { index, count }: Shard) =>
  items.filter((_, position) => position % count === index - 1);

export const shareSize = (items: number, { index, count }: Shard) => Math.floor((items + count - index) / count);
