// Q8_0 on AVX-512 VNNI, with activations in blocks of bytes like the weights'. The instruction needs one side
// unsigned, so 128 is added to every weight, and each sum starts from what takes that off again.
#pragma once
#include "product.h"

#define PIECE (24 * BLOCK)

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
          packed->quads[at / 4 + column][half] = columns[column] ^ _mm512_set1_epi8(INT8_MIN);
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
    UNROLLED for (int token = 0; token < count; token++) {
      whole[token][0] = whole[token][1] = _mm512_set1_epi32(tokens[token].offsets[block]);
    }
    UNROLLED for (int quad = 0; quad < BLOCK / 4; quad++) {
      UNROLLED for (int token = 0; token < count; token++) {
        ints values = spread_4_bytes(tokens[token].values + block * BLOCK + 4 * quad);
        whole[token][0] = _mm512_dpbusd_epi32(whole[token][0], panel[block].quads[quad][0], values);
        whole[token][1] = _mm512_dpbusd_epi32(whole[token][1], panel[block].quads[quad][1], values);
      }
    }
    UNROLLED for (int half = 0; half < 2; half++) {
      floats scales = load_halves(panel[block].scales + half * LANES);
      UNROLLED for (int token = 0; token < count; token++) {
        floats both = scales * spread(tokens[token].scales[block]);
        sums[token][half] = multiply_add(_mm512_cvtepi32_ps(whole[token][half]), both, sums[token][half]);
      }
    }
  }
}

static void multiply_q8(const void *panel, const void *tokens, int count, int length, struct ahead *ahead,
                        floats sums[][2]) {
#define TILE(count) multiply_tile(panel, tokens, count, length, ahead, sums)
  WITH_CONSTANT(count, TILE)
}

static const struct method Q8_0 = {
    .piece = PIECE,
    .tile = 6,
    .token_bytes = sizeof(struct token),
    .prepare = prepare_q8,
    .pack = pack_q8,
    .multiply = multiply_q8,
};
