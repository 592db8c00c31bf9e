// The product with Q4_K and Q6_K weights, which make up a Q4_K_M file. Weights this narrow can be multiplied as bytes,
// and several products summed in 16 bits.
#pragma once
#include "product.h"

#define K_BLOCK 256
#define K_PIECE (4 * K_BLOCK)
#define K_TILE 4
// The weights that share a scale in Q6_K. In Q4_K two such groups do.
#define GROUP 16
#define GROUPS (K_BLOCK / GROUP)

struct k_token {
  _Alignas(LINE) int8_t values[K_PIECE];
  int16_t group_sums[K_PIECE / GROUP];
  float scales[K_PIECE / K_BLOCK];
};

// A weight is scale × its group's factor × its byte, less offset_scale × its group's offset.
struct k_packed {
  ints quads[K_BLOCK / 4][2];
  // A lane holds a factor twice, and the offsets of two groups.
  ints factors[GROUPS][2], offsets[GROUPS / 2][2];
  floats scale[2], offset_scale[2];
};

static void prepare_k(const float *values, int length, void *into) {
  struct k_token *token = into;
  for (int block = 0; block < length / K_BLOCK; block++) {
    float largest = largest_magnitude(values + block * K_BLOCK, K_BLOCK);
    __m256 inverse = _mm256_set1_ps(largest > 1e-30f ? INT8_MAX / largest : 0);
    token->scales[block] = largest / INT8_MAX;
    for (int at = block * K_BLOCK; at < (block + 1) * K_BLOCK; at += GROUP) {
      __m256i words = _mm256_packs_epi32(_mm256_cvtps_epi32(_mm256_loadu_ps(values + at) * inverse),
                                         _mm256_cvtps_epi32(_mm256_loadu_ps(values + at + 8) * inverse));
      __m128i bytes = _mm_packs_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
      _mm_store_si128((__m128i *)(token->values + at), _mm_shuffle_epi32(bytes, 0xd8));
      __m128i halves = _mm_sad_epu8(bytes ^ _mm_set1_epi8(INT8_MIN), _mm_setzero_si128());
      token->group_sums[at / GROUP] = _mm_extract_epi16(halves, 0) + _mm_extract_epi16(halves, 4) - GROUP * 128;
    }
  }
}

INLINE ints bits_of(ints words, int shift, int mask) { return SIMD(srli_epi32)(words, shift) & SIMD(set1_epi32)(mask); }
INLINE ints twice(ints values) { return values | SIMD(slli_epi32)(values, 16); }

// Two scales in F16, eight factors and offsets of 6 bits each, and 128 bytes of two weights each.
INLINE void pack_q4(const char *const *rows, size_t offset, int half, struct k_packed *packed) {
  ints head[4], bytes[4];
  load_columns(rows, offset, head);
  split_halves(head[0], &packed->scale[half], &packed->offset_scale[half]);
  UNROLLED for (int byte = 0; byte < 4; byte++) {
    packed->factors[2 * byte][half] = twice(bits_of(head[1], 8 * byte, 63));
    packed->offsets[byte][half] = twice(bits_of(head[2], 8 * byte, 63));
    packed->factors[8 + 2 * byte][half] = twice(bits_of(head[3], 8 * byte, 15) | bits_of(head[1], 8 * byte + 2, 48));
    packed->offsets[4 + byte][half] = twice(bits_of(head[3], 8 * byte + 4, 15) | bits_of(head[2], 8 * byte + 2, 48));
  }
  for (int part = 0; part < 8; part++) {
    load_columns(rows, offset + 16 + 16 * part, bytes);
    UNROLLED for (int column = 0; column < 4; column++) {
      int quad = part / 2 * 16 + part % 2 * 4 + column;
      packed->quads[quad][half] = bits_of(bytes[column], 0, 0x0f0f0f0f);
      packed->quads[quad + 8][half] = bits_of(bytes[column], 4, 0x0f0f0f0f);
    }
  }
}

// 128 bytes of low bits, 64 of high bits, 16 signed factors, and a scale in F16. Every weight is 32 too high.
INLINE void pack_q6(const char *const *rows, size_t offset, int half, struct k_packed *packed) {
  ints low[4], high[4], tail[4];
  for (int part = 0; part < 4; part++) {
    load_columns(rows, offset + 128 + 16 * part, high);
    UNROLLED for (int side = 0; side < 2; side++) {
      load_columns(rows, offset + part / 2 * 64 + part % 2 * 16 + 32 * side, low);
      UNROLLED for (int column = 0; column < 4; column++) UNROLLED for (int nibble = 0; nibble < 2; nibble++) {
        packed->quads[part / 2 * 32 + part % 2 * 4 + column + 8 * side + 16 * nibble][half] =
            bits_of(low[column], 4 * nibble, 0x0f0f0f0f) |
            SIMD(slli_epi32)(bits_of(high[column], 2 * side + 4 * nibble, 0x03030303), 4);
      }
    }
  }
  load_columns(rows, offset + 192, tail);
  UNROLLED for (int pair = 0; pair < GROUPS / 2; pair++) {
    ints factor[2];
    UNROLLED for (int second = 0; second < 2; second++) {
      ints top = SIMD(slli_epi32)(tail[pair / 2], 24 - 8 * (pair % 2 * 2 + second));
      factor[second] = bits_of(SIMD(srai_epi32)(top, 24), 0, 0xffff);
      packed->factors[2 * pair + second][half] = twice(factor[second]);
    }
    packed->offsets[pair][half] = factor[0] | SIMD(slli_epi32)(factor[1], 16);
  }
  floats unused;
  load_columns(rows, offset + 194, tail);
  split_halves(tail[3], &unused, &packed->scale[half]);
  packed->offset_scale[half] = packed->scale[half] * spread(32);
}

static void pack_k(const char *const rows[PANEL], int type, int start, int length, void *panel) {
  for (int half = 0; half < 2; half++)
    for (int block = 0; block < length / K_BLOCK; block++) {
      struct k_packed *packed = (struct k_packed *)panel + block;
      if (type == TYPE_Q4_K)
        pack_q4(rows + half * LANES, (start / K_BLOCK + block) * Q4_K_BYTES, half, packed);
      else
        pack_q6(rows + half * LANES, (start / K_BLOCK + block) * Q6_K_BYTES, half, packed);
    }
}

// `run` is how many products of four weights fit in a 16-bit sum.
INLINE void multiply_k(const struct k_packed *panel, const struct k_token *tokens, const int count, const int run,
                       int length, struct ahead *ahead, floats sums[][2]) {
  EACH_OUTPUT { sums[token][half] = spread(0); }
  for (int block = 0; block < length / K_BLOCK; block++) {
    const struct k_packed *packed = panel + block;
    ints whole[K_TILE][2] = {0}, part[K_TILE][2];
    for (int first = 0; first < K_BLOCK / 4; first += 8) {
      read_ahead(ahead);
      UNROLLED for (int step = 0; step < 8; step++) {
        EACH_OUTPUT {
          ints values = spread_4_bytes(tokens[token].values + block * K_BLOCK + 4 * (first + step));
          ints products = SIMD(maddubs_epi16)(packed->quads[first + step][half], values);
          part[token][half] = step % run ? SIMD(add_epi16)(part[token][half], products) : products;
          IN_A_REGISTER(part[token][half]);
        }
        if ((step + 1) % run) continue;
        EACH_OUTPUT {
          ints factors = packed->factors[first / 4 + step / run * run / 4][half];
          whole[token][half] = SIMD(add_epi32)(whole[token][half], SIMD(madd_epi16)(part[token][half], factors));
        }
      }
    }
    EACH_OUTPUT { part[token][half] = SIMD(set1_epi32)(0); }
    UNROLLED for (int pair = 0; pair < GROUPS / 2; pair++) {
      EACH_OUTPUT {
        ints group_sums = spread_4_bytes(tokens[token].group_sums + block * GROUPS + 2 * pair);
        part[token][half] =
            SIMD(add_epi32)(part[token][half], SIMD(madd_epi16)(packed->offsets[pair][half], group_sums));
        IN_A_REGISTER(part[token][half]);
      }
    }
    EACH_OUTPUT {
      floats offset = SIMD(cvtepi32_ps)(part[token][half]) * packed->offset_scale[half];
      floats sum = multiply_add(SIMD(cvtepi32_ps)(whole[token][half]), packed->scale[half], -offset);
      sums[token][half] = multiply_add(sum, spread(tokens[token].scales[block]), sums[token][half]);
    }
  }
}

static void multiply_q4(const void *panel, const void *tokens, int count, int length, struct ahead *ahead,
                        floats sums[][2]) {
  if (count > 2)
    multiply_k(panel, tokens, K_TILE, 8, length, ahead, sums);
  else
    multiply_k(panel, tokens, 2, 8, length, ahead, sums);
}

static void multiply_q6(const void *panel, const void *tokens, int count, int length, struct ahead *ahead,
                        floats sums[][2]) {
  if (count > 2)
    multiply_k(panel, tokens, K_TILE, 2, length, ahead, sums);
  else
    multiply_k(panel, tokens, 2, 2, length, ahead, sums);
}

#define K_METHOD                                                                                                   \
  .block = K_BLOCK, .piece = K_PIECE, .tile = K_TILE, .token_bytes = sizeof(struct k_token), .prepare = prepare_k, \
  .pack = pack_k
static const struct method Q4_K = {K_METHOD, .multiply = multiply_q4}, Q6_K = {K_METHOD, .multiply = multiply_q6};
