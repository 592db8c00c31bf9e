// Graph nodes with seeded contents, and a way to run one as ggml would. Each tensor is allocated to the byte, so that
// AddressSanitizer sees a kernel that strays.
#pragma once
#include <math.h>
#include <pthread.h>
#include "../../../../src/engines/llama/kernels/kernels.c"

enum { PRODUCT = 1, ATTENTION, CUSTOM, TYPE_I32 = 26 };

static _Thread_local uint32_t seed = 1;
static uint32_t draw(void) { return (seed = seed * 1664525 + 1013904223) >> 8; }
static float uniform(void) { return draw() / (float)(1 << 23) - 1; }

static struct tensor *tensor(int type, int first, int second, int third, int fourth) {
  struct tensor *made = calloc(1, sizeof *made);
  *made = (struct tensor){.type = type, .size = {first, second, third, fourth}};
  int k_bytes = type == TYPE_Q4_K ? Q4_K_BYTES : type == TYPE_Q6_K ? Q6_K_BYTES : 0;
  int bytes = type == TYPE_Q8_0 ? sizeof(struct block) : type == TYPE_F16 || type == TYPE_BF16 ? 2 : 4;
  made->stride[0] = k_bytes ? k_bytes : bytes;
  made->stride[1] = made->stride[0] * (first / (k_bytes ? K_BLOCK : type == TYPE_Q8_0 ? BLOCK : 1));
  made->stride[2] = made->stride[1] * second;
  made->stride[3] = made->stride[2] * third;
  made->data = malloc(made->stride[3] * fourth);
  return made;
}

static struct tensor *filled(struct tensor *made, float size) {
  for (size_t at = 0; at < made->stride[3] * made->size[3] / made->stride[0]; at++) {
    if (made->type == TYPE_F32) ((float *)made->data)[at] = size * uniform();
    if (made->type == TYPE_F16) ((uint16_t *)made->data)[at] = _cvtss_sh(size * uniform(), 0);
    if (made->type == TYPE_BF16) ((uint16_t *)made->data)[at] = 0x3e00 + (draw() & 0x81ff);
    if (made->type == TYPE_Q4_K || made->type == TYPE_Q6_K) {
      uint16_t *words = (uint16_t *)(made->data + at * made->stride[0]);
      for (size_t word = 0; word < made->stride[0] / 2; word++) {
        bool is_scale = made->type == TYPE_Q4_K ? word < 2 : word == 104;
        words[word] = is_scale ? _cvtss_sh(size * uniform() / 512, 0) : draw();
      }
    }
    if (made->type != TYPE_Q8_0) continue;
    struct block *block = (struct block *)made->data + at;
    block->scale = _cvtss_sh(size * uniform() / 127, 0);
    for (int weight = 0; weight < BLOCK; weight++) block->weights[weight] = draw();
  }
  return made;
}

// As llama.cpp permutes queries, keys and values.
static struct tensor *swapped(struct tensor *made) {
  struct tensor before = *made;
  made->size[1] = before.size[2], made->size[2] = before.size[1];
  made->stride[1] = before.stride[2], made->stride[2] = before.stride[1];
  return made;
}

static struct tensor *product_node(struct tensor *weights, struct tensor *input) {
  struct tensor *node = tensor(TYPE_F32, weights->size[1], input->size[1], input->size[2], 1);
  node->operation = PRODUCT, node->source[0] = weights, node->source[1] = input;
  return node;
}

// Sequences with `prefix` positions in common, then up to `own` of their own or of an earlier one's, then `width` new.
struct pass {
  int head_size, heads, group, sequences, prefix, own, width;
};

static struct tensor *attention_node(struct pass pass) {
  int longest = 256 * divide_up(pass.prefix + pass.own + pass.width, 256), used = pass.prefix;
  struct tensor *node = tensor(TYPE_F32, pass.head_size, pass.heads * pass.group, pass.width, pass.sequences);
  struct tensor *cells = node->source[CELLS] = tensor(TYPE_I32, longest, pass.sequences, 1, 1);
  struct tensor *mask = node->source[MASK] = tensor(TYPE_F16, longest, pass.width, 1, pass.sequences);
  int before[MOST_SEQUENCES];
  for (int sequence = 0; sequence < pass.sequences; sequence++) {
    int32_t *list = (int32_t *)row_of(cells, sequence, 0, 0);
    int old = before[sequence] = pass.prefix + draw() % (pass.own + 1), other = sequence ? draw() % sequence : 0;
    int copied = sequence && draw() % 2 ? draw() % (least(old, before[other]) + 1) : 0;
    for (int at = 0; at < longest; at++)
      list[at] = at < pass.prefix        ? at
                 : at < copied           ? ((int32_t *)row_of(cells, other, 0, 0))[at]
                 : at < old + pass.width ? used++
                                         : -1;
    for (int token = 0; token < pass.width; token++)
      for (int at = 0; at < longest; at++)
        ((uint16_t *)row_of(mask, token, 0, sequence))[at] = at > old + token ? MASKED : 0;
  }
  node->source[QUERY] = swapped(filled(tensor(TYPE_F32, pass.head_size, node->size[1], pass.width, pass.sequences), 4));
  for (int part = KEYS; part <= VALUES; part++)
    node->source[part] = swapped(filled(tensor(TYPE_F16, pass.head_size, pass.heads, used, 1), 2));
  node->operation = ATTENTION;
  memcpy(node->parameters, &(float){1 / sqrtf(pass.head_size)}, sizeof(float));
  return node;
}

struct call {
  struct tensor **nodes;
  int count, thread, threads;
};

static void *run_thread(void *given) {
  struct call *call = given;
  for (int at = 0; at < call->count; at++) {
    struct custom custom;
    memcpy(&custom, call->nodes[at]->parameters, sizeof custom);
    custom.run(call->nodes[at], call->thread, call->threads, custom.kernels);
  }
  return NULL;
}

static void run_nodes(struct kernels *kernels, struct tensor **nodes, int count, int threads) {
  for (int at = 0; at < count; at++) {
    take_over(nodes[at], true, kernels);
    if (nodes[at]->operation != CUSTOM) fputs("a node was left to llama.cpp\n", stderr), exit(1);
  }
  pthread_t ids[threads];
  struct call calls[threads];
  for (int thread = 0; thread < threads; thread++) {
    calls[thread] = (struct call){nodes, count, thread, threads};
    pthread_create(&ids[thread], NULL, run_thread, &calls[thread]);
  }
  for (int thread = 0; thread < threads; thread++) pthread_join(ids[thread], NULL);
}
