// Q8_0 on AVX-512 VNNI, with activations in blocks of bytes like the weights'. The instruction needs one side
// unsigned, so 128 is added to every weight, and each sum starts from what takes that off again.
#pragma once
#include "product.h"

#define PIECE (24 * BLOCK)
#define TILE 6

struct token {
  _Alignas(LINE) int8_t values[PIECE];
  int32_t offsets[PIECE / BLOCK];
  float scales[PIECE / BLOCK];
};

struct packed {
  ints quads[BLOCK / 4][2];
  uint16_t scales[PANEL];
};

static void prepare_q8(const float *values, int length, void *into) {
  struct token *token = into;
  for (int block = 0; block < length / BLOCK; block++) {
    float largest = largest_magnitude(values + block * BLOCK, BLOCK);
    floats inverse = spread(largest > 1e-30f ? INT8_MAX / largest : 0);
    ints total = _mm512_setzero_si512();
    for (int at = block * BLOCK; at < (block + 1) * BLOCK; at += LANES) {
      ints rounded = _mm512_cvtps_epi32(load(values + at) * inverse);
      _mm_store_si128((__m128i *)(token->values + at), _mm512_cvtepi32_epi8(rounded));
      total = _mm512_add_epi32(total, rounded);
    }
    token->offsets[block] = _mm512_reduce_add_epi32(_mm512_mullo_epi32(total, _mm512_set1_epi32(-128)));
    token->scales[block] = largest / INT8_MAX;
  }
}

INLINE void pack_block(const ints quads[BLOCK / 4], int half, struct packed *packed) {
  UNROLLED for (int quad = 0; quad < BLOCK / 4; quad++) {
    packed->quads[quad][half] = quads[quad] ^ _mm512_set1_epi8(INT8_MIN);
  }
}

INLINE void multiply_tile(const struct packed *panel, const struct token *tokens, const int count, int length,
                          struct ahead *ahead, floats sums[][2]) {
  memset(sums, 0, count * sizeof sums[0]);
  for (int block = 0; block < length / BLOCK; block++) {
    read_ahead(ahead);
    ints whole[TILE][2];
    EACH_OUTPUT { whole[token][half] = _mm512_set1_epi32(tokens[token].offsets[block]); }
    UNROLLED for (int quad = 0; quad < BLOCK / 4; quad++) {
      EACH_OUTPUT {
        ints values = spread_4_bytes(tokens[token].values + block * BLOCK + 4 * quad);
        whole[token][half] = _mm512_dpbusd_epi32(whole[token][half], panel[block].quads[quad][half], values);
      }
    }
    floats scales[2] = {load_halves(panel[block].scales), load_halves(panel[block].scales + LANES)};
    EACH_OUTPUT {
      floats both = scales[half] * spread(tokens[token].scales[block]);
      sums[token][half] = multiply_add(_mm512_cvtepi32_ps(whole[token][half]), both, sums[token][half]);
    }
  }
}
