// The vector operations that the kernels share, at the width that the compiler's flags allow.
#pragma once
#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
// Keeps the compiler from regrouping a sum or loading a value again, either of which would slow a kernel.
#define IN_A_REGISTER(vector) __asm__ volatile("" : "+v"(vector))
// A line of the processor's cache, in bytes.
#define LINE 64
#define LOG2_E 1.44269504f

#ifdef __AVX512F__
#define LANES 16
#define SIMD(operation) _mm512_##operation
typedef __m512 floats;
typedef __m512i ints;
#else
#define LANES 8
#define SIMD(operation) _mm256_##operation
typedef __m256 floats;
typedef __m256i ints;
#endif

INLINE int least(int a, int b) { return a < b ? a : b; }
INLINE int divide_up(int a, int b) { return (a + b - 1) / b; }

INLINE floats load(const float *at) { return SIMD(loadu_ps)(at); }
INLINE void store(float *at, floats values) { SIMD(storeu_ps)(at, values); }
INLINE floats spread(float value) { return SIMD(set1_ps)(value); }
INLINE floats multiply_add(floats a, floats b, floats sum) { return SIMD(fmadd_ps)(a, b, sum); }
INLINE __m128i load_16_bytes(const char *at) { return _mm_loadu_si128((const __m128i *)at); }

INLINE ints spread_4_bytes(const void *at) {
  int32_t bytes;
  memcpy(&bytes, at, sizeof bytes);
  return SIMD(set1_epi32)(bytes);
}

#if LANES == 16
INLINE floats load_halves(const void *at) { return _mm512_cvtph_ps(_mm256_loadu_si256(at)); }
INLINE bool any_over(floats a, floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ); }
INLINE bool all_at_most(floats a, floats b) { return !_mm512_cmp_ps_mask(a, b, _CMP_NLE_UQ); }

INLINE floats zero_where_over(floats values, floats a, floats b) {
  return _mm512_mask_mov_ps(values, _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ), spread(0));
}

INLINE void split_halves(ints pairs, floats *first, floats *second) {
  *first = _mm512_cvtph_ps(_mm512_cvtepi32_epi16(pairs));
  *second = _mm512_cvtph_ps(_mm512_cvtepi32_epi16(_mm512_srli_epi32(pairs, 16)));
}

INLINE ints load_every_fourth(const char *const *rows, size_t offset) {
  ints joined = _mm512_castsi128_si512(load_16_bytes(rows[0] + offset));
  joined = _mm512_inserti32x4(joined, load_16_bytes(rows[4] + offset), 1);
  joined = _mm512_inserti32x4(joined, load_16_bytes(rows[8] + offset), 2);
  return _mm512_inserti32x4(joined, load_16_bytes(rows[12] + offset), 3);
}
#else
INLINE floats load_halves(const void *at) { return _mm256_cvtph_ps(load_16_bytes(at)); }
INLINE bool any_over(floats a, floats b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ)); }
INLINE bool all_at_most(floats a, floats b) { return !_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NLE_UQ)); }

INLINE floats zero_where_over(floats values, floats a, floats b) {
  return _mm256_andnot_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ), values);
}

INLINE void split_halves(ints pairs, floats *first, floats *second) {
  const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  ints sorted = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(pairs, _mm256_broadcastsi128_si256(order)), 0xd8);
  *first = _mm256_cvtph_ps(_mm256_castsi256_si128(sorted));
  *second = _mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1));
}

INLINE ints load_every_fourth(const char *const *rows, size_t offset) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_16_bytes(rows[0] + offset)),
                                 load_16_bytes(rows[4] + offset), 1);
}
#endif

// Takes 16 bytes from each of LANES rows. Lane i of column j gets row i's jth group of four bytes.
INLINE void load_columns(const char *const *rows, size_t offset, ints columns[4]) {
  ints a = load_every_fourth(rows, offset), b = load_every_fourth(rows + 1, offset);
  ints c = load_every_fourth(rows + 2, offset), d = load_every_fourth(rows + 3, offset);
  ints ab_low = SIMD(unpacklo_epi32)(a, b), ab_high = SIMD(unpackhi_epi32)(a, b);
  ints cd_low = SIMD(unpacklo_epi32)(c, d), cd_high = SIMD(unpackhi_epi32)(c, d);
  columns[0] = SIMD(unpacklo_epi64)(ab_low, cd_low);
  columns[1] = SIMD(unpackhi_epi64)(ab_low, cd_low);
  columns[2] = SIMD(unpacklo_epi64)(ab_high, cd_high);
  columns[3] = SIMD(unpackhi_epi64)(ab_high, cd_high);
}

// Compares bits, so that a NaN is the largest and reaches the result.
INLINE float largest_magnitude(const float *values, int count) {
  ints most = SIMD(set1_epi32)(0);
  for (int at = 0; at < count; at += LANES)
    most = SIMD(max_epi32)(most, (ints)load(values + at) & SIMD(set1_epi32)(INT32_MAX));
  int32_t lanes[LANES], bits = 0;
  memcpy(lanes, &most, sizeof lanes);
  for (int lane = 0; lane < LANES; lane++) bits = lanes[lane] > bits ? lanes[lane] : bits;
  float magnitude;
  memcpy(&magnitude, &bits, sizeof magnitude);
  return magnitude;
}

// For exponents up to 0. The polynomial is a least-squares fit on ±1/2, and is within 1e-7 there.
INLINE floats power_of_two(floats exponent) {
  const float terms[] = {1.32669704e-3f, 9.67545975e-3f, 5.55074262e-2f, 2.40221218e-1f, 6.93146949e-1f, 1.00000007f};
  const floats lowest = spread(-80), bounded = SIMD(max_ps)(lowest, exponent);
  ints whole = SIMD(cvtps_epi32)(bounded);
  floats fraction = bounded - SIMD(cvtepi32_ps)(whole), power = spread(terms[0]);
  UNROLLED for (int term = 1; term < 6; term++) { power = multiply_add(power, fraction, spread(terms[term])); }
  floats rest = (floats)SIMD(slli_epi32)(SIMD(add_epi32)(whole, SIMD(set1_epi32)(127)), 23);
  return zero_where_over(power * rest, lowest, exponent);
}

// Loops unroll into registers only for a constant count, so each count gets its own copy of `call`.
#define WITH_CONSTANT(count, call) \
  switch (count) {                 \
    case 1: call(1); break;        \
    case 2: call(2); break;        \
    case 3: call(3); break;        \
    case 4: call(4); break;        \
    case 5: call(5); break;        \
    default: call(6);              \
  }
