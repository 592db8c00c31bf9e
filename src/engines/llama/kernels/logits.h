// The arithmetic of picking a token from a row of logits, as `RowMaths` in logits.ts describes it.
#pragma once
#include <math.h>
#include "vectors.h"

// Weights are summed in F32 over this many tokens, and in F64 beyond.
#define STRETCH 512

// Past the row's end are tokens that can never be picked.
INLINE floats logits_at(const float *logits, int at, int count) {
  if (__builtin_expect(at + LANES <= count, 1)) return load(logits + at);
  floats rest = spread(-INFINITY);
  memcpy(&rest, logits + at, (count - at) * sizeof(float));
  return rest;
}

INLINE floats where_over(floats weights, floats logits, float least) {
  return weights - zero_where_over(weights, logits, spread(least));
}

INLINE double sum_of(floats lanes) {
  double sum = 0;
  UNROLLED for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  return sum;
}

// Keeps the `wanted` likeliest tokens in order, and gives their number, or 0 if a logit is NaN or infinitely high.
int likeliest_tokens(const float *logits, int count, int wanted, int32_t *tokens) {
  int kept = 0;
  float least = -INFINITY;
  for (int at = 0; at < count; at += LANES) {
    if (all_at_most(logits_at(logits, at, count), spread(least))) continue;
    for (int token = at; token < at + LANES && token < count; token++) {
      if (!(logits[token] < INFINITY)) return 0;
      if (logits[token] <= least) continue;
      int place = kept < wanted ? kept++ : wanted - 1;
      for (; place > 0 && logits[tokens[place - 1]] < logits[token]; place--) tokens[place] = tokens[place - 1];
      tokens[place] = token;
      if (kept == wanted) least = logits[tokens[wanted - 1]];
    }
  }
  return kept;
}

// Gives the sum of the weights, which have room for whole vectors, and that of each stretch.
double weigh_tokens(const float *logits, int count, float top, float temperature, float *weights, double *sums) {
  const floats scale = spread(LOG2_E / temperature);
  double total = 0;
  for (int start = 0; start < count; start += STRETCH) {
    floats sum = spread(0);
    for (int at = start, end = least(count, start + STRETCH); at < end; at += LANES) {
      floats weight = power_of_two((logits_at(logits, at, count) - spread(top)) * scale);
      store(weights + at, weight);
      sum += weight;
    }
    total += sums[start / STRETCH] = sum_of(sum);
  }
  return total;
}

// The same sums, of the tokens whose logits are over `floor`.
double weight_over(const float *logits, int count, float floor, const float *weights, double *sums) {
  double total = 0;
  for (int start = 0; start < count; start += STRETCH) {
    floats sum = spread(0);
    for (int at = start, end = least(count, start + STRETCH); at < end; at += LANES)
      sum += where_over(load(weights + at), logits_at(logits, at, count), floor);
    total += sums[start / STRETCH] = sum_of(sum);
  }
  return total;
}

// The token over `floor` at which the running sum of the weights reaches `place`.
int token_at(const float *logits, int count, float floor, const float *weights, const double *sums, double place) {
  int stretch = 0, found = -1;
  double before = 0;
  while (before + sums[stretch] < place) before += sums[stretch++];
  for (int token = stretch * STRETCH, end = least(count, token + STRETCH); token < end; token++) {
    if (logits[token] <= floor || weights[token] == 0) continue;
    found = token;
    if ((before += weights[token]) >= place) break;
  }
  return found;
}
