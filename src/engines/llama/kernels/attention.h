// Attention over a shared KV cache. A sequence's positions are taken in chunks that always start at the same places,
// and each chunk is unpacked once for all the sequences that share it. A query meets its chunks in order, so other
// sequences and threads cannot change its result.
#pragma once
#include <stdlib.h>
#include "team.h"
#include "tensor.h"
#include "vectors.h"

#define CHUNK (4 * LANES)
// As many queries as fill the registers.
#define QUERIES (3 * LANES / 8)
#define MOST_HEAD_SIZE 256
#define MASKED 0xfc00

enum { QUERY, KEYS, VALUES, MASK, SINKS, CELLS };

struct sequence {
  // Where each position lies in the cache.
  const int32_t *cells;
  int index, length;
  // How many positions it has in common with the sequence before it.
  int shared;
};

// A softmax under way: the highest score so far, and the weights' sum relative to that.
struct softmax {
  floats total;
  float highest;
};

struct query {
  const float *values;
  const uint16_t *mask;
  float *output;
  struct softmax *softmax;
};

struct chunk {
  _Alignas(LINE) float keys[MOST_HEAD_SIZE * CHUNK];
  _Alignas(LINE) float values[CHUNK * MOST_HEAD_SIZE];
  int start, length, head_size;
  float scale;
};

static int compare_cells(const void *first, const void *second) {
  const struct sequence *a = first, *b = second;
  int order = memcmp(a->cells, b->cells, least(a->length, b->length) * sizeof *a->cells);
  return order ? order : a->length - b->length;
}

// Sorts a pass's sequences so that those with a common prefix are neighbours.
static void list_sequences(const struct tensor *cells, struct sequence *sequences) {
  int count = cells->size[1];
  for (int index = 0; index < count; index++) {
    struct sequence *sequence = &sequences[index];
    *sequence = (struct sequence){.cells = (int32_t *)row_of(cells, index, 0, 0), .index = index};
    while (sequence->length < cells->size[0] && sequence->cells[sequence->length] >= 0) sequence->length++;
  }
  qsort(sequences, count, sizeof *sequences, compare_cells);
  for (struct sequence *next = sequences + 1; next < sequences + count; next++) {
    int most = least(next->length, next[-1].length);
    while (next->shared < most && next->cells[next->shared] == next[-1].cells[next->shared]) next->shared++;
  }
}

// Where one head's keys and values lie for a chunk. Past the sequence's end, its last position stands in.
struct rows {
  const char *keys[CHUNK], *values[CHUNK];
};

static void find_rows(const struct tensor *node, const struct sequence *sequence, int start, int head,
                      struct rows *rows) {
  const struct tensor *keys = node->source[KEYS], *values = node->source[VALUES];
  const char *first_key = row_of(keys, 0, head, 0), *first_value = row_of(values, 0, head, 0);
  const size_t key_stride = keys->stride[1], value_stride = values->stride[1];
  for (int at = 0; at < CHUNK; at++) {
    size_t cell = sequence->cells[least(start + at, sequence->length - 1)];
    rows->keys[at] = first_key + cell * key_stride;
    rows->values[at] = first_value + cell * value_stride;
  }
}

// Keys get a lane for each position, and values a lane for each dimension. The next rows are fetched meanwhile.
static void unpack_chunk(const struct rows *rows, const struct rows *next, struct chunk *chunk) {
  const int size = chunk->head_size;
  for (int from = 0; from < size; from += 64)
    for (int first = 0; first < CHUNK; first += LANES)
      for (int step = 0; step < 8; step++) {
        ints columns[4];
        load_columns(rows->keys + first, 2 * (from + 8 * step), columns);
        UNROLLED for (int column = 0; column < 4; column++) {
          float *keys = chunk->keys + (from + 8 * step + 2 * column) * CHUNK + first;
          split_halves(columns[column], (floats *)keys, (floats *)(keys + CHUNK));
        }
        UNROLLED for (int part = 0; part < LANES / 8; part++) {
          int at = first + step * LANES / 8 + part;
          UNROLLED for (int line = 0; line < 2; line++) {
            _mm_prefetch(next->keys[at] + 2 * from + line * LINE, _MM_HINT_T1);
            _mm_prefetch(next->values[at] + 2 * from + line * LINE, _MM_HINT_T1);
          }
          const char *values = rows->values[at] + 2 * from;
          UNROLLED for (int dimension = 0; dimension < 64; dimension += LANES) {
            store(chunk->values + at * size + from + dimension, load_halves(values + 2 * dimension));
          }
        }
      }
}

// Adds to each query's sums its factors times the rows of a matrix that is CHUNK wide.
INLINE void accumulate(const int count, const float *const factors[], const float *matrix, int stride, int rows,
                       floats sums[][4]) {
  _Pragma("GCC unroll 4") for (int row = 0; row < rows; row++) {
    floats factor[QUERIES];
    UNROLLED for (int query = 0; query < count; query++) { factor[query] = spread(factors[query][row]); }
    UNROLLED for (int part = 0; part < 4; part++) {
      floats entries = load(matrix + row * stride + part * LANES);
      IN_A_REGISTER(entries);
      UNROLLED for (int query = 0; query < count; query++) {
        sums[query][part] = multiply_add(factor[query], entries, sums[query][part]);
      }
    }
  }
}

static void raise_highest(const struct query *query, floats scores, int head_size) {
  struct softmax *softmax = query->softmax;
  float before = softmax->highest;
  for (int lane = 0; lane < LANES; lane++)
    if (scores[lane] > softmax->highest) softmax->highest = scores[lane];
  floats shrink = power_of_two(spread(before - softmax->highest));
  softmax->total *= shrink;
  for (int at = 0; at < head_size; at += LANES) store(query->output + at, load(query->output + at) * shrink);
}

// Turns a query's products with the keys into the weights of the values.
INLINE void weigh(const struct query *query, const struct chunk *chunk, float weights[CHUNK]) {
  floats scores[4];
  UNROLLED for (int part = 0; part < 4; part++) {
    floats mask = load_halves(query->mask + chunk->start + part * LANES);
    scores[part] = multiply_add(load(weights + part * LANES), spread(chunk->scale), mask);
  }
  floats best = SIMD(max_ps)(SIMD(max_ps)(scores[0], scores[1]), SIMD(max_ps)(scores[2], scores[3]));
  if (any_over(best, spread(query->softmax->highest))) raise_highest(query, best, chunk->head_size);
  floats highest = spread(query->softmax->highest), total = query->softmax->total;
  UNROLLED for (int part = 0; part < 4; part++) {
    floats weight = power_of_two(scores[part] - highest);
    store(weights + part * LANES, weight);
    total += weight;
  }
  query->softmax->total = total;
}

INLINE void attend_together(const int count, const struct query *queries, const struct chunk *chunk) {
  _Alignas(LINE) float weights[QUERIES][CHUNK];
  const float *factors[QUERIES];
  floats sums[QUERIES][4];
#define EACH_SUM UNROLLED for (int query = 0; query < count; query++) UNROLLED for (int part = 0; part < 4; part++)
  EACH_SUM { sums[query][part] = spread(0); }
  UNROLLED for (int query = 0; query < count; query++) { factors[query] = queries[query].values; }
  accumulate(count, factors, chunk->keys, CHUNK, chunk->head_size, sums);
  EACH_SUM { store(weights[query] + part * LANES, sums[query][part]); }
  for (int query = 0; query < count; query++) weigh(&queries[query], chunk, weights[query]);
  UNROLLED for (int query = 0; query < count; query++) { factors[query] = weights[query]; }
  for (int dimension = 0; dimension < chunk->head_size; dimension += CHUNK) {
    EACH_SUM { sums[query][part] = load(queries[query].output + dimension + part * LANES); }
    accumulate(count, factors, chunk->values + dimension, chunk->head_size, chunk->length, sums);
    EACH_SUM { store(queries[query].output + dimension + part * LANES, sums[query][part]); }
  }
}

static void attend(int count, const struct query *queries, const struct chunk *chunk) {
#define TOGETHER(count) \
  if (count <= QUERIES) attend_together(least(count, QUERIES), queries, chunk)
  WITH_CONSTANT(count, TOGETHER)
}

// Some tokens, counted along the sorted sequences, and some of the cache's heads.
struct attention_job {
  struct tensor *node;
  const struct sequence *sequences;
  struct softmax *softmaxes;
  int width, group;
  int first_token, end_token, first_head, end_head;
};

INLINE struct query query_of(const struct attention_job *job, int token, int head) {
  const struct tensor *node = job->node;
  int sequence = job->sequences[token / job->width].index, place = token % job->width;
  return (struct query){
      .values = (float *)row_of(node->source[QUERY], place, head, sequence),
      .mask = (uint16_t *)row_of(node->source[MASK], place, 0, sequence),
      .output = (float *)row_of(node, head, place, sequence),
      .softmax = job->softmaxes + (size_t)head * node->size[2] * node->size[3] + token,
  };
}

INLINE bool sees_none(const uint16_t mask[CHUNK]) {
  for (int at = 0; at < CHUNK; at++)
    if (mask[at] != MASKED) return false;
  return true;
}

static void attend_to_chunk(const struct attention_job *job, int from, int to, int head, const struct chunk *chunk) {
  struct query queries[QUERIES];
  int count = 0;
  for (int token = from; token < to; token++)
    for (int member = 0; member < job->group; member++) {
      queries[count] = query_of(job, token, head * job->group + member);
      if (sees_none(queries[count].mask + chunk->start)) break;
      if (++count < QUERIES) continue;
      attend(count, queries, chunk);
      count = 0;
    }
  if (count > 0) attend(count, queries, chunk);
}

static void finish_query(struct query query, int head_size) {
  float total = 0;
  for (int lane = 0; lane < LANES; lane++) total += query.softmax->total[lane];
  for (int at = 0; at < head_size; at += LANES) store(query.output + at, load(query.output + at) * spread(1 / total));
}

static void run_attention_job(const struct attention_job *job, float scale) {
  struct chunk chunk;
  chunk.head_size = job->node->size[0];
  chunk.scale = scale * LOG2_E;
#define EACH_QUERY                                                    \
  for (int token = job->first_token; token < job->end_token; token++) \
    for (int head = job->first_head * job->group; head < job->end_head * job->group; head++)
  EACH_QUERY {
    struct query query = query_of(job, token, head);
    *query.softmax = (struct softmax){.total = spread(0), .highest = -1e30f};
    memset(query.output, 0, chunk.head_size * sizeof(float));
  }
  const int first = job->first_token / job->width, end = divide_up(job->end_token, job->width);
  for (int at = first; at < end; at++) {
    const struct sequence *sequence = &job->sequences[at];
    // The chunks that it shares with the one before it have been done.
    for (int start = at == first ? 0 : sequence->shared / CHUNK * CHUNK; start < sequence->length; start += CHUNK) {
      int past = at + 1;
      while (past < end && job->sequences[past].shared >= start + CHUNK) past++;
      int from = at == first ? job->first_token : at * job->width, to = least(job->end_token, past * job->width);
      chunk.start = start;
      chunk.length = least(CHUNK, sequence->length - start);
      for (int head = job->first_head; head < job->end_head; head++) {
        struct rows rows, next;
        find_rows(job->node, sequence, start, head, &rows);
        if (head + 1 < job->end_head)
          find_rows(job->node, sequence, start, head + 1, &next);
        else if (start + CHUNK < sequence->length || at + 1 == end)
          find_rows(job->node, sequence, start + CHUNK, job->first_head, &next);
        else
          find_rows(job->node, sequence + 1, sequence[1].shared / CHUNK * CHUNK, job->first_head, &next);
        unpack_chunk(&rows, &next, &chunk);
        attend_to_chunk(job, from, to, head, &chunk);
      }
    }
  }
  EACH_QUERY { finish_query(query_of(job, token, head), chunk.head_size); }
}

static size_t attention_scratch(const struct tensor *node) {
  return node->size[1] * node->size[2] * node->size[3] * sizeof(struct softmax);
}

static void attention(struct tensor *node, float scale, const struct sequence *sequences, struct member self,
                      void *scratch) {
  int heads = node->source[KEYS]->size[2], tokens = node->size[2] * node->size[3];
  // Splitting the tokens makes a prefix be unpacked twice, so heads are split first.
  int wanted = self.count == 1 ? 1 : 3 * self.count;
  int head_parts = least(heads, wanted + self.count), token_parts = least(tokens, divide_up(wanted, head_parts));
  struct attention_job job = {node, sequences, scratch, .width = node->size[2], .group = node->size[1] / heads};
  begin_jobs(self);
  for (int next; (next = next_job(self, head_parts * token_parts)) >= 0;) {
    int head_part = next / token_parts, token_part = next % token_parts;
    job.first_head = heads * head_part / head_parts;
    job.end_head = heads * (head_part + 1) / head_parts;
    job.first_token = tokens * token_part / token_parts;
    job.end_token = tokens * (token_part + 1) / token_parts;
    run_attention_job(&job, scale);
  }
}
