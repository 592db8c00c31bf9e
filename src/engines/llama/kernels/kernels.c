// Puts docot's kernels into llama.cpp's graphs. A context asks `take_over` about every node before a pass runs, and a
// node that is made a custom operation then runs here, on ggml's own threads.
#include <stdio.h>
#include "attention.h"
#include "k-quants.h"
#include "logits.h"
#include "q8.h"

// llama.cpp's own limit.
#define MOST_SEQUENCES 256

// One for each context.
struct kernels {
  struct team team;
  // ggml's numbers for these operations. One that is left to llama.cpp has -1.
  int product, attention, custom;
  char *scratch;
  size_t scratch_bytes;
  // The tensor of cells that `sequences` lists. All layers of a pass have the same.
  const struct tensor *listed;
  struct sequence sequences[MOST_SEQUENCES];
};

typedef void operation(struct tensor *, int thread, int threads, void *kernels);

// The parameters of ggml's custom operation, and one of attention's that they would overwrite.
struct custom {
  operation *run;
  int threads;
  void *kernels;
  float scale;
};

static const struct method *method_for(const struct tensor *node) {
  const struct tensor *weights = node->source[0], *input = node->source[1];
  // A product with the cache, as in attention without flash, is of a view.
  bool is_matrix = !weights->view_of && !weights->operation && weights->size[2] * weights->size[3] == 1;
  if (!is_matrix || input->type != TYPE_F32 || input->stride[0] != sizeof(float)) return NULL;
  if (weights->type == TYPE_Q8_0) return &Q8_0;
  if (weights->type == TYPE_Q4_K) return &Q4_K;
  if (weights->type == TYPE_Q6_K) return &Q6_K;
  return weights->type == TYPE_F32 || weights->type == TYPE_F16 || weights->type == TYPE_BF16 ? &FLOATS : NULL;
}

static bool is_plain_attention(const struct tensor *node) {
  struct tensor *const *source = node->source;
  int64_t size = node->size[0];
  bool has_alibi_or_soft_cap = node->parameters[1] || node->parameters[2];
  return !has_alibi_or_soft_cap && !source[SINKS] && source[CELLS] && source[CELLS]->size[1] <= MOST_SEQUENCES &&
         source[CELLS]->size[0] % CHUNK == 0 && source[MASK]->size[2] == 1 && source[QUERY]->type == TYPE_F32 &&
         source[KEYS]->type == TYPE_F16 && source[VALUES]->type == TYPE_F16 && source[KEYS]->size[0] == size &&
         size % 64 == 0 && size <= MOST_HEAD_SIZE;
}

static void run_product(struct tensor *node, int thread, int threads, void *context) {
  struct kernels *kernels = context;
  struct member self = {&kernels->team, thread, threads};
  product(method_for(node), node, self, kernels->scratch);
}

static void run_attention(struct tensor *node, int thread, int threads, void *context) {
  struct kernels *kernels = context;
  struct member self = {&kernels->team, thread, threads};
  struct custom custom;
  memcpy(&custom, node->parameters, sizeof custom);
  if (thread == 0 && kernels->listed != node->source[CELLS]) {
    kernels->listed = node->source[CELLS];
    list_sequences(kernels->listed, kernels->sequences);
  }
  attention(node, custom.scale, kernels->sequences, self, kernels->scratch);
}

static void replace(struct tensor *node, operation *run, struct kernels *kernels, size_t scratch_bytes) {
  if (scratch_bytes > kernels->scratch_bytes) {
    free(kernels->scratch);
    kernels->scratch_bytes = (scratch_bytes + LINE - 1) / LINE * LINE;
    kernels->scratch = aligned_alloc(LINE, kernels->scratch_bytes);
    if (!kernels->scratch) {
      fputs("docot's kernels are out of memory\n", stderr);
      abort();
    }
    memset(kernels->scratch, 0, kernels->scratch_bytes);
  }
  struct custom custom = {.run = run, .threads = -1, .kernels = kernels};
  memcpy(&custom.scale, node->parameters, sizeof custom.scale);
  memcpy(node->parameters, &custom, sizeof custom);
  node->operation = kernels->custom;
}

// A context's `cb_eval`. It never asks to see a result, so the graph is not split.
bool take_over(struct tensor *node, bool is_asked, struct kernels *kernels) {
  if (!is_asked) return true;
  kernels->listed = NULL;
  if (node->operation == kernels->product && method_for(node))
    replace(node, run_product, kernels, product_scratch(method_for(node), node));
  else if (node->operation == kernels->attention && is_plain_attention(node))
    replace(node, run_attention, kernels, attention_scratch(node));
  return false;
}

// Null if the system does not allow them.
struct kernels *open_kernels(int product, int attention, int custom) {
#ifdef __AMX_BF16__
  if (!may_use_tiles()) return NULL;
#endif
  struct kernels *kernels = aligned_alloc(LINE, sizeof *kernels);
  if (kernels) *kernels = (struct kernels){.product = product, .attention = attention, .custom = custom};
  return kernels;
}

void close_kernels(struct kernels *kernels) {
  free(kernels->scratch);
  free(kernels);
}
