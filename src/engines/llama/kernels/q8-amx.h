// Q8_0 on AMX. Weights and activations become BF16, so that no sum has to stop for a block's scale.
#pragma once
#include <sys/syscall.h>
#include <unistd.h>
#include "product.h"

#define PIECE (48 * BLOCK)
#define TILE_ROWS 16
#define TILE (2 * TILE_ROWS)

// The compiler is not told that tile instructions touch memory.
#define MEMORY_IS_USED __asm__ volatile("" ::: "memory")

struct token {
  _Alignas(LINE) uint16_t values[PIECE];
  // A tile's rows would otherwise all fall in one set of the cache.
  char stagger[LINE];
};

struct packed {
  ints pairs[2][BLOCK / 2];
  uint16_t scales[PANEL];
};

static bool may_use_tiles(void) {
  enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
  return syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
}

static void configure_tiles(void) {
  static const struct {
    _Alignas(LINE) uint8_t palette;
    uint8_t reserved[15];
    uint16_t row_bytes[16];
    uint8_t rows[16];
  } shapes = {.palette = 1, .row_bytes = {64, 64, 64, 64, 64, 64, 64, 64}, .rows = {16, 16, 16, 16, 16, 16, 16, 16}};
  _tile_loadconfig(&shapes);
}

static void release_tiles(void) { _tile_release(); }

INLINE ints to_bf16(floats first, floats second) { return (ints)_mm512_cvtne2ps_pbh(second, first); }

static void prepare_q8(const float *values, int length, void *into) {
  struct token *token = into;
  for (int at = 0; at < length; at += BLOCK)
    _mm512_store_si512(token->values + at, to_bf16(load(values + at), load(values + at + LANES)));
}

INLINE floats byte_of(ints quads, const int byte) {
  return _mm512_cvtepi32_ps(_mm512_srai_epi32(_mm512_slli_epi32(quads, 24 - 8 * byte), 24));
}

INLINE void pack_block(const ints quads[BLOCK / 4], int half, struct packed *packed) {
  static const uint16_t alternating[] = {0, 16, 1, 17, 2,  18, 3,  19, 4,  20, 5,  21, 6,  22, 7,  23,
                                         8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31};
  floats scales = load_halves(packed->scales + half * LANES);
  UNROLLED for (int pair = 0; pair < BLOCK / 2; pair++) {
    floats first = byte_of(quads[pair / 2], pair % 2 * 2), second = byte_of(quads[pair / 2], pair % 2 * 2 + 1);
    packed->pairs[half][pair] =
        _mm512_permutexvar_epi16(_mm512_loadu_si512(alternating), to_bf16(first * scales, second * scales));
  }
}

// Tiles 0 to 3 hold sums, 4 and 5 tokens, and 6 and 7 weights.
INLINE void multiply_tile(const struct packed *panel, const struct token *tokens, int count, int length,
                          struct ahead *ahead, floats sums[][2]) {
  MEMORY_IS_USED;
  _tile_zero(0);
  _tile_zero(1);
  _tile_zero(2);
  _tile_zero(3);
  for (int block = 0; block < length / BLOCK; block++) {
    read_ahead(ahead);
    _tile_loadd(4, tokens[0].values + block * BLOCK, sizeof *tokens);
    _tile_loadd(6, panel[block].pairs[0], sizeof(ints));
    _tile_dpbf16ps(0, 4, 6);
    _tile_loadd(7, panel[block].pairs[1], sizeof(ints));
    _tile_dpbf16ps(1, 4, 7);
    if (count <= TILE_ROWS) continue;
    _tile_loadd(5, tokens[TILE_ROWS].values + block * BLOCK, sizeof *tokens);
    _tile_dpbf16ps(2, 5, 6);
    _tile_dpbf16ps(3, 5, 7);
  }
  _tile_stored(0, &sums[0][0], sizeof sums[0]);
  _tile_stored(1, &sums[0][1], sizeof sums[0]);
  _tile_stored(2, &sums[TILE_ROWS][0], sizeof sums[0]);
  _tile_stored(3, &sums[TILE_ROWS][1], sizeof sums[0]);
  MEMORY_IS_USED;
}
