// Q8_0 on AVX2. Its byte product saturates, and working around that costs as much as 16-bit integers do. So those are
// used, which also keeps the activations 256 times as fine.
#pragma once
#include "product.h"

#define PIECE (24 * BLOCK)
#define TILE 6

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

INLINE void pack_block(const ints quads[BLOCK / 4], int half, struct packed *packed) {
  UNROLLED for (int quad = 0; quad < BLOCK / 4; quad++) {
    packed->pairs[2 * quad][half] = _mm256_srai_epi16(_mm256_slli_epi16(quads[quad], 8), 8);
    packed->pairs[2 * quad + 1][half] = _mm256_srai_epi16(quads[quad], 8);
  }
}

INLINE void multiply_tile(const struct packed *panel, const struct token *tokens, const int count, int length,
                          struct ahead *ahead, floats sums[][2]) {
  EACH_OUTPUT { sums[token][half] = spread(0); }
  for (int block = 0; block < length / BLOCK; block++) {
    read_ahead(ahead);
    ints whole[TILE][2] = {0};
    UNROLLED for (int pair = 0; pair < BLOCK / 2; pair++) {
      EACH_OUTPUT {
        ints values = spread_4_bytes(tokens[token].values + block * BLOCK + 2 * pair);
        whole[token][half] =
            _mm256_add_epi32(whole[token][half], _mm256_madd_epi16(values, panel[block].pairs[pair][half]));
        IN_A_REGISTER(whole[token][half]);
      }
    }
    floats scales[2] = {load_halves(panel[block].scales), load_halves(panel[block].scales + LANES)};
    EACH_OUTPUT {
      sums[token][half] = multiply_add(_mm256_cvtepi32_ps(whole[token][half]), scales[half], sums[token][half]);
    }
  }
  EACH_OUTPUT { sums[token][half] *= spread(tokens[token].scale); }
}
