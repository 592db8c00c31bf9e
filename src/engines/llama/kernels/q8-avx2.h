// Q8_0 on AVX2. Its byte product saturates, and working around that costs as much as 16-bit integers do. So those are
// used, which also keeps the activations 256 times as fine.
#pragma once
#include "product.h"

#define PIECE (24 * BLOCK)

struct token {
  _Alignas(LINE) int16_t values[PIECE];
  float scale;
};

struct packed {
  ints pairs[BLOCK / 2][2];
  uint16_t scales[PANEL];
};

static void prepare_q8(const float *values, int length, void *into) {
  struct token *token = into;
  float largest = largest_magnitude(values, length);
  floats inverse = spread(largest > 1e-30f ? INT16_MAX / largest : 0);
  token->scale = largest / INT16_MAX;
  // Of every four values, the first and third make a pair, as the weights' do.
  const ints order = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15));
  for (int at = 0; at < length; at += 2 * LANES) {
    ints first = _mm256_cvtps_epi32(load(values + at) * inverse);
    ints second = _mm256_cvtps_epi32(load(values + at + LANES) * inverse);
    ints words = _mm256_permute4x64_epi64(_mm256_packs_epi32(first, second), 0xd8);
    _mm256_store_si256((ints *)(token->values + at), _mm256_shuffle_epi8(words, order));
  }
}

static void pack_q8(const char *const rows[PANEL], int type, int start, int length, void *panel) {
  (void)type;
  for (int half = 0; half < 2; half++)
    for (int block = 0; block < length / BLOCK; block++) {
      struct packed *packed = (struct packed *)panel + block;
      size_t offset = (start / BLOCK + block) * sizeof(struct block);
      copy_scales(rows + half * LANES, offset, packed->scales + half * LANES);
      UNROLLED for (int at = 0; at < BLOCK; at += 16) {
        ints columns[4];
        load_columns(rows + half * LANES, offset + offsetof(struct block, weights) + at, columns);
        UNROLLED for (int column = 0; column < 4; column++) {
          packed->pairs[at / 2 + 2 * column][half] = _mm256_srai_epi16(_mm256_slli_epi16(columns[column], 8), 8);
          packed->pairs[at / 2 + 2 * column + 1][half] = _mm256_srai_epi16(columns[column], 8);
        }
      }
    }
}

INLINE void multiply_tile(const struct packed *panel, const struct token *tokens, const int count, int length,
                          struct ahead *ahead, floats sums[][2]) {
  memset(sums, 0, count * sizeof sums[0]);
  for (int block = 0; block < length / BLOCK; block++) {
    read_ahead(ahead);
    ints whole[6][2];
    UNROLLED for (int pair = 0; pair < BLOCK / 2; pair++) {
      ints weights[2] = {panel[block].pairs[pair][0], panel[block].pairs[pair][1]};
      UNROLLED for (int token = 0; token < count; token++) {
        ints values = spread_4_bytes(tokens[token].values + block * BLOCK + 2 * pair);
        UNROLLED for (int half = 0; half < 2; half++) {
          ints products = _mm256_madd_epi16(values, weights[half]);
          whole[token][half] = pair == 0 ? products : _mm256_add_epi32(whole[token][half], products);
          IN_A_REGISTER(whole[token][half]);
        }
      }
    }
    UNROLLED for (int half = 0; half < 2; half++) {
      floats scales = load_halves(panel[block].scales + half * LANES);
      UNROLLED for (int token = 0; token < count; token++) {
        sums[token][half] = multiply_add(_mm256_cvtepi32_ps(whole[token][half]), scales, sums[token][half]);
      }
    }
  }
  for (int token = 0; token < count; token++)
    for (int half = 0; half < 2; half++) sums[token][half] *= spread(tokens[token].scale);
}

static void multiply_q8(const void *panel, const void *tokens, int count, int length, struct ahead *ahead,
                        floats sums[][2]) {
#define TILE(count) multiply_tile(panel, tokens, count, length, ahead, sums)
  WITH_CONSTANT(count, TILE)
}

#ifndef TT
#define TT 6
#endif
static const struct method Q8_0 = {
    .piece = PIECE,
    .tile = TT,
    .token_bytes = sizeof(struct token),
    .prepare = prepare_q8,
    .pack = pack_q8,
    .multiply = multiply_q8,
};
