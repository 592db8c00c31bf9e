// A node of a ggml graph, as ggml.h lays it out. The check at start would find a field that has moved.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { TYPE_F32 = 0, TYPE_F16 = 1, TYPE_Q8_0 = 8, TYPE_Q4_K = 12, TYPE_Q6_K = 14, TYPE_BF16 = 30 };
enum { Q4_K_BYTES = 144, Q6_K_BYTES = 210 };

struct tensor {
  int32_t type;
  void *buffer;
  int64_t size[4];
  // In bytes.
  size_t stride[4];
  int32_t operation;
  int32_t parameters[16];
  int32_t flags;
  struct tensor *source[10];
  struct tensor *view_of;
  size_t view_offset;
  char *data;
};

#define BLOCK 32

// Q8_0: a scale in F16, and the integers that it multiplies.
struct block {
  uint16_t scale;
  int8_t weights[BLOCK];
};

static inline char *row_of(const struct tensor *tensor, int64_t second, int64_t third, int64_t fourth) {
  return tensor->data + second * tensor->stride[1] + third * tensor->stride[2] + fourth * tensor->stride[3];
}
