// The product with Q8_0 weights. Each instruction set lays out tokens and weights in its own way, and multiplies them.
#pragma once
#include "product.h"

#if defined(__AMX_BF16__)
#include "q8-amx.h"
#elif defined(__AVX512VNNI__)
#include "q8-vnni.h"
#else
#include "q8-avx2.h"
#endif

_Static_assert(PIECE / BLOCK * sizeof(struct packed) <= MOST_PANEL_BYTES, "a piece of a panel must fit");

static void pack_q8(const char *const rows[PANEL], int type, int start, int length, void *into) {
  (void)type;
  struct packed *panel = into;
  const int first = start / BLOCK, blocks = length / BLOCK;
  for (int half = 0; half < 2; half++) {
    UNROLLED for (int row = half * LANES; row < (half + 1) * LANES; row++) {
      for (int block = 0; block < blocks; block++)
        panel[block].scales[row] = ((const struct block *)rows[row])[first + block].scale;
    }
    for (int block = 0; block < blocks; block++) {
      size_t offset = (first + block) * sizeof(struct block) + offsetof(struct block, weights);
      ints quads[BLOCK / 4];
      load_columns(rows + half * LANES, offset, quads);
      load_columns(rows + half * LANES, offset + 16, quads + 4);
      pack_block(quads, half, panel + block);
    }
  }
}

static void multiply_q8(const void *panel, const void *tokens, int count, int length, struct ahead *ahead,
                        floats sums[][2]) {
#ifdef __AMX_BF16__
  multiply_tile(panel, tokens, count, length, ahead, sums);
#else
#define MULTIPLY(count) multiply_tile(panel, tokens, least(count, TILE), length, ahead, sums)
  WITH_CONSTANT(count, MULTIPLY)
#endif
}

static const struct method Q8_0 = {
    .block = BLOCK,
    .piece = PIECE,
    .tile = TILE,
    .token_bytes = sizeof(struct token),
    .prepare = prepare_q8,
    .pack = pack_q8,
    .multiply = multiply_q8,
#ifdef __AMX_BF16__
    .begin = configure_tiles,
    .end = release_tiles,
#endif
};
