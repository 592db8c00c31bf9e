// The matrix product. A panel of weight rows is transposed, so that each lane of a vector sums one output from its
// first weight to its last. Other tokens and threads therefore cannot change it.
#pragma once
#include "team.h"
#include "tensor.h"
#include "vectors.h"

#define PANEL (2 * LANES)
#define MOST_TILE 32
#define MOST_PANEL_BYTES (128 * 1024)
#define EACH_OUTPUT UNROLLED for (int token = 0; token < count; token++) UNROLLED for (int half = 0; half < 2; half++)

// The next panel's weights, which are fetched from memory a few lines at a time while this one is multiplied.
struct ahead {
  const char *next, *end;
  int lines;
};

INLINE void read_ahead(struct ahead *ahead) {
  for (int line = 0; line < ahead->lines && ahead->next < ahead->end; line++, ahead->next += LINE)
    _mm_prefetch(ahead->next, _MM_HINT_T1);
}

// One way to multiply. Rows are taken in pieces of whole blocks, of at most `piece` weights, so that a panel stays in
// the cache.
struct method {
  int block, piece, tile, token_bytes;
  void (*prepare)(const float *values, int length, void *token);
  void (*pack)(const char *const rows[PANEL], int type, int start, int length, void *panel);
  // For up to `tile` tokens.
  void (*multiply)(const void *panel, const void *tokens, int count, int length, struct ahead *, floats sums[][2]);
  // Optional, for each thread.
  void (*begin)(void), (*end)(void);
};

static int tokens_in(const struct tensor *input) { return input->size[1] * input->size[2] * input->size[3]; }

// Pieces are about equally long.
static int piece_length(const struct method *method, int width) {
  return method->block * divide_up(divide_up(width, method->block), divide_up(width, method->piece));
}

// A method may read a whole tile where it was given fewer tokens.
static size_t product_scratch(const struct method *method, const struct tensor *output) {
  const struct tensor *input = output->source[1];
  size_t pieces = divide_up(input->size[0], piece_length(method, input->size[0]));
  return (pieces * tokens_in(input) + method->tile) * method->token_bytes;
}

static void prepare_tokens(const struct method *method, const struct tensor *input, struct member self, char *scratch) {
  int width = input->size[0], tokens = tokens_in(input), piece = piece_length(method, width);
  for (int token = tokens * self.index / self.count; token < tokens * (self.index + 1) / self.count; token++) {
    int plane = token / input->size[1];
    const float *row = (float *)row_of(input, token % input->size[1], plane % input->size[2], plane / input->size[2]);
    for (int start = 0; start < width; start += piece)
      method->prepare(row + start, least(piece, width - start),
                      scratch + ((size_t)(start / piece) * tokens + token) * method->token_bytes);
  }
}

INLINE void write_sums(float *output, const floats sums[2], int rows, bool add) {
  if (rows < PANEL) {
    for (int row = 0; row < rows; row++) output[row] = (add ? output[row] : 0) + sums[row / LANES][row % LANES];
    return;
  }
  UNROLLED for (int half = 0; half < 2; half++) {
    floats before = spread(0);
    if (add) before = load(output + half * LANES);
    store(output + half * LANES, before + sums[half]);
  }
}

static void multiply_panel(const struct method *method, struct tensor *output, int first_row, const char *scratch) {
  const struct tensor *weights = output->source[0];
  int width = weights->size[0], height = weights->size[1], tokens = tokens_in(output->source[1]);
  int piece = piece_length(method, width), tiles = divide_up(tokens, method->tile);
  const char *rows[PANEL];
  for (int row = 0; row < PANEL; row++) rows[row] = row_of(weights, least(first_row + row, height - 1), 0, 0);
  struct ahead ahead = {
      .next = row_of(weights, least(first_row + PANEL, height), 0, 0),
      .end = row_of(weights, least(first_row + 2 * PANEL, height), 0, 0),
      .lines = divide_up(PANEL * weights->stride[1] / divide_up(width, BLOCK), LINE * tiles),
  };
  _Alignas(LINE) char panel[MOST_PANEL_BYTES];
  for (int start = 0; start < width; start += piece) {
    int length = least(piece, width - start);
    method->pack(rows, weights->type, start, length, panel);
    for (int token = 0; token < tokens; token += method->tile) {
      int count = least(method->tile, tokens - token);
      const char *prepared = scratch + ((size_t)(start / piece) * tokens + token) * method->token_bytes;
      float *outputs = (float *)output->data + (size_t)token * height + first_row;
      for (int at = 0; at < count; at++) _mm_prefetch((char *)(outputs + (size_t)at * height), _MM_HINT_T0);
      floats sums[MOST_TILE][2];
      method->multiply(panel, prepared, count, length, &ahead, sums);
      for (int at = 0; at < count; at++)
        write_sums(outputs + (size_t)at * height, sums[at], least(PANEL, height - first_row), start > 0);
    }
  }
}

static void product(const struct method *method, struct tensor *output, struct member self, char *scratch) {
  prepare_tokens(method, output->source[1], self, scratch);
  begin_jobs(self);
  if (method->begin) method->begin();
  for (int job; (job = next_job(self, divide_up(output->size[0], PANEL))) >= 0;)
    multiply_panel(method, output, job * PANEL, scratch);
  if (method->end) method->end();
}

// Adapters have small matrices of floats, of any width.
#define FLOAT_PIECE 128

static void prepare_floats(const float *values, int length, void *token) {
  memcpy(token, values, length * sizeof(float));
}

static void pack_floats(const char *const rows[PANEL], int type, int start, int length, void *panel) {
  for (int row = 0; row < PANEL; row++)
    for (int at = 0; at < length; at++) {
      float *weight = (float *)panel + at * PANEL + row;
      const uint16_t *halves = (const uint16_t *)rows[row] + start;
      if (type == TYPE_F32) *weight = ((const float *)rows[row])[start + at];
      if (type == TYPE_F16) *weight = _cvtsh_ss(halves[at]);
      if (type == TYPE_BF16) memcpy(weight, &(uint32_t){(uint32_t)halves[at] << 16}, sizeof *weight);
    }
}

static void multiply_floats(const void *panel, const void *tokens, int count, int length, struct ahead *ahead,
                            floats sums[][2]) {
  (void)ahead;
  const floats(*weights)[2] = panel;
  const float(*values)[FLOAT_PIECE] = tokens;
  floats running[4][2] = {0};
  for (int at = 0; at < length; at++) {
    UNROLLED for (int token = 0; token < 4; token++) {
      running[token][0] = multiply_add(spread(values[token][at]), weights[at][0], running[token][0]);
      running[token][1] = multiply_add(spread(values[token][at]), weights[at][1], running[token][1]);
    }
  }
  memcpy(sums, running, count * sizeof running[0]);
}

static const struct method FLOATS = {
    .block = 1,
    .piece = FLOAT_PIECE,
    .tile = 4,
    .token_bytes = FLOAT_PIECE * sizeof(float),
    .prepare = prepare_floats,
    .pack = pack_floats,
    .multiply = multiply_floats,
};
