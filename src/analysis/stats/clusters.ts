export interface Clustered {
  value: number;
  cluster: string;
}

export interface ClusterSpread {
  n: number;
  mean: number;
  /** Each cluster's total. */
  totals: number[];
  /** The sum of squared deviations from the mean, of values and of cluster totals. */
  valueSquares: number;
  clusterSquares: number;
  /** The size of the cluster that an item is in, on average. */
  typicalSize: number;
}

export const sumOf = <T>(entries: readonly T[], term: (entry: T) => number) =>
  entries.reduce((sum, entry) => sum + term(entry), 0);

export function clusterSpread(values: readonly Clustered[]): ClusterSpread {
  const n = values.length;
  const mean = sumOf(values, ({ value }) => value) / n;
  const byCluster = new Map<string, { total: number; size: number }>();
  for (const { value, cluster } of values) {
    const { total, size } = byCluster.get(cluster) ?? { total: 0, size: 0 };
    byCluster.set(cluster, { total: total + value, size: size + 1 });
  }
  const clusters = [...byCluster.values()];
  // Sums of whole numbers are exact, so no figure depends on the order in which trials ended.
  const sizeSquares = sumOf(clusters, ({ size }) => size ** 2);
  const totalSquares = sumOf(clusters, ({ total }) => total ** 2);
  const crossProducts = sumOf(clusters, ({ total, size }) => total * size);
  return {
    n,
    mean,
    totals: clusters.map(({ total }) => total),
    valueSquares: Math.max(0, sumOf(values, ({ value }) => value ** 2) - n * mean ** 2),
    clusterSquares: Math.max(0, totalSquares - 2 * mean * crossProducts + mean ** 2 * sizeSquares),
    typicalSize: sizeSquares / n,
  };
}
