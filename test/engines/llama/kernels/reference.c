// Holds one variant of the kernels to plain loops in double precision. It prints a line of JSON for each case: the
// worst error of a row, relative to the row's size, and whether a row's bits are the same alone and on any threads.
#include "nodes.h"

static double q4_weight(const uint8_t *block, int at) {
  const uint8_t *six = block + 4;
  int group = at / 32, bits = block[16 + at / 64 * 32 + at % 32] >> 4 * (group % 2) & 15;
  int factor = group < 4 ? six[group] & 63 : (six[group + 4] & 15) + 16 * (six[group - 4] >> 6);
  int offset = group < 4 ? six[group + 4] & 63 : (six[group + 4] >> 4) + 16 * (six[group] >> 6);
  return (double)_cvtsh_ss(((uint16_t *)block)[0]) * factor * bits - _cvtsh_ss(((uint16_t *)block)[1]) * offset;
}

static double q6_weight(const uint8_t *block, int at) {
  int half = at / 128, within = at % 128;
  int low = block[64 * half + within % 64] >> 4 * (within / 64) & 15;
  int high = block[128 + 32 * half + within % 32] >> 2 * (within / 32) & 3;
  return (double)_cvtsh_ss(((uint16_t *)block)[104]) * (int8_t)block[192 + at / 16] * (low + 16 * high - 32);
}

static double value_at(const struct tensor *from, const char *row, int at) {
  if (from->type == TYPE_Q4_K) return q4_weight((uint8_t *)row + at / K_BLOCK * Q4_K_BYTES, at % K_BLOCK);
  if (from->type == TYPE_Q6_K) return q6_weight((uint8_t *)row + at / K_BLOCK * Q6_K_BYTES, at % K_BLOCK);
  if (from->type == TYPE_F32) return ((float *)row)[at];
  if (from->type == TYPE_F16) return _cvtsh_ss(((uint16_t *)row)[at]);
  if (from->type == TYPE_Q8_0) {
    const struct block *block = (const struct block *)row + at / BLOCK;
    return _cvtsh_ss(block->scale) * (double)block->weights[at % BLOCK];
  }
  float wide;
  memcpy(&wide, &(uint32_t){(uint32_t)((uint16_t *)row)[at] << 16}, sizeof wide);
  return wide;
}

static double dot(const struct tensor *left, const char *left_row, const float *right) {
  double sum = 0;
  for (int at = 0; at < left->size[0]; at++) sum += value_at(left, left_row, at) * right[at];
  return sum;
}

static double worse(double worst, const float *got, const double *expected, int count) {
  double wrong = 0, all = 0;
  for (int at = 0; at < count; at++) wrong += pow(got[at] - expected[at], 2), all += pow(expected[at], 2);
  return isnan(wrong) ? 1e9 : wrong == 0 ? worst : fmax(worst, sqrt(wrong / all));
}

static bool is_same_on_other_threads(struct kernels *kernels, struct tensor *node) {
  size_t bytes = node->stride[3] * node->size[3];
  char *first = memcpy(malloc(bytes), node->data, bytes);
  bool same = true;
  for (int threads = 1; threads <= 5; threads += 4) {
    memset(node->data, 0xff, bytes);
    run_nodes(kernels, &node, 1, threads);
    same &= memcmp(first, node->data, bytes) == 0;
  }
  return same;
}

static void check_product(struct kernels *kernels, int type, int width, int height, int tokens, int planes) {
  struct tensor *weights = filled(tensor(type, width, height, 1, 1), 1);
  struct tensor *input = swapped(filled(tensor(TYPE_F32, width, planes, tokens, 1), 3));
  if (tokens > 2) memset(row_of(input, 1, 0, 0), 0, width * sizeof(float));
  struct tensor *node = product_node(weights, input);
  run_nodes(kernels, &node, 1, 2);
  double worst = 0, expected[height];
  bool exact = is_same_on_other_threads(kernels, node);
  for (int token = 0; token < tokens * planes; token++) {
    char *row = row_of(input, token % tokens, token / tokens, 0), *got = row_of(node, token, 0, 0);
    for (int at = 0; at < height; at++) expected[at] = dot(weights, row_of(weights, at, 0, 0), (float *)row);
    worst = worse(worst, (float *)got, expected, height);
    if (token % 7 != 0) continue;
    struct tensor *alone = product_node(weights, tensor(TYPE_F32, width, 1, 1, 1));
    memcpy(alone->source[1]->data, row, width * sizeof(float));
    run_nodes(kernels, &alone, 1, 1);
    exact &= memcmp(alone->data, got, height * sizeof(float)) == 0;
  }
  printf("{\"kernel\":\"%s\",\"shape\":[%d,%d,%d],\"error\":%g,\"exact\":%s}\n",
         type == TYPE_Q8_0                        ? "q8"
         : type == TYPE_Q4_K || type == TYPE_Q6_K ? "k"
                                                  : "floats",
         width, height, tokens, worst, exact ? "true" : "false");
}

static void attend_plainly(const struct tensor *node, int sequence, int token, int head, int length, double *expected) {
  const struct tensor *keys = node->source[KEYS], *values = node->source[VALUES];
  const int32_t *cells = (int32_t *)row_of(node->source[CELLS], sequence, 0, 0);
  const float *query = (float *)row_of(node->source[QUERY], token, head, sequence);
  int size = node->size[0], cache_head = head / (node->size[1] / keys->size[2]);
  double total = 0;
  memset(expected, 0, size * sizeof *expected);
  for (int at = 0; at < length; at++) {
    double weight = exp(dot(keys, row_of(keys, cells[at], cache_head, 0), query) / sqrt(size));
    total += weight;
    for (int part = 0; part < size; part++)
      expected[part] += weight * value_at(values, row_of(values, cells[at], cache_head, 0), part);
  }
  for (int part = 0; part < size; part++) expected[part] /= total;
}

// The token as a decoding pass of its own would have it, with no later positions in the cache.
static bool is_same_alone(struct kernels *kernels, const struct tensor *node, int sequence, int token, int length) {
  struct tensor *alone = attention_node((struct pass){node->size[0], 1, node->size[1], 1, length - 1, 0, 1});
  struct tensor query = *node->source[QUERY];
  query.data = row_of(&query, token, 0, sequence), query.size[1] = query.size[3] = 1;
  alone->source[QUERY] = &query, alone->source[KEYS] = node->source[KEYS], alone->source[VALUES] = node->source[VALUES];
  memcpy(alone->source[CELLS]->data, row_of(node->source[CELLS], sequence, 0, 0), length * sizeof(int32_t));
  run_nodes(kernels, &alone, 1, 1);
  return memcmp(alone->data, row_of(node, 0, token, sequence), node->stride[2]) == 0;
}

static void check_attention(struct kernels *kernels, struct pass pass) {
  struct tensor *node = attention_node(pass), *mask = node->source[MASK];
  run_nodes(kernels, &node, 1, 2);
  double worst = 0, expected[MOST_HEAD_SIZE];
  bool exact = is_same_on_other_threads(kernels, node);
  for (int at = 0; at < pass.sequences * pass.width; at++) {
    int sequence = at / pass.width, token = at % pass.width, length = 0;
    while (length < mask->size[0] && !((uint16_t *)row_of(mask, token, 0, sequence))[length]) length++;
    for (int head = 0; head < node->size[1]; head++) {
      attend_plainly(node, sequence, token, head, length, expected);
      worst = worse(worst, (float *)row_of(node, head, token, sequence), expected, pass.head_size);
    }
    if (at % 5 == 0) exact &= is_same_alone(kernels, node, sequence, token, length);
  }
  printf("{\"kernel\":\"attention\",\"shape\":[%d,%d,%d],\"error\":%g,\"exact\":%s}\n", pass.head_size, pass.sequences,
         pass.width, worst, exact ? "true" : "false");
}

static void *check_products(void *kernels) {
  const int shapes[][4] = {{32, 16, 1, 1},   {64, 33, 5, 1},    {576, 70, 37, 1}, {800, 31, 3, 4},
                           {96, 64, 256, 1}, {4128, 48, 18, 1}, {14336, 17, 2, 1}};
  for (size_t at = 0; at < sizeof shapes / sizeof shapes[0]; at++)
    check_product(kernels, TYPE_Q8_0, shapes[at][0], shapes[at][1], shapes[at][2], shapes[at][3]);
  for (int type = TYPE_Q4_K; type <= TYPE_Q6_K; type += TYPE_Q6_K - TYPE_Q4_K) {
    check_product(kernels, type, 256, 33, 1, 1);
    check_product(kernels, type, 2304, 70, 23, 1);
  }
  check_product(kernels, TYPE_F32, 576, 3, 9, 1);
  check_product(kernels, TYPE_F32, 3, 100, 9, 1);
  check_product(kernels, TYPE_F16, 130, 16, 1, 1);
  check_product(kernels, TYPE_BF16, 257, 40, 6, 1);
  return NULL;
}

int main(void) {
  struct kernels *kernels = open_kernels(PRODUCT, ATTENTION, CUSTOM);
  if (!kernels) return puts("{\"refused\":true}") < 0;
  // Two workers in one process.
  pthread_t other;
  pthread_create(&other, NULL, check_products, open_kernels(PRODUCT, ATTENTION, CUSTOM));
  const struct pass passes[] = {{64, 1, 1, 1, 0, 0, 1},     {64, 3, 3, 1, 0, 0, 131},   {64, 2, 1, 256, 70, 140, 1},
                                {128, 2, 4, 9, 128, 90, 3}, {256, 1, 7, 4, 33, 200, 2}, {64, 13, 2, 5, 0, 150, 7},
                                {64, 1, 2, 2, 20000, 99, 1}};
  for (size_t at = 0; at < sizeof passes / sizeof passes[0]; at++) check_attention(kernels, passes[at]);
  return pthread_join(other, NULL);
}
