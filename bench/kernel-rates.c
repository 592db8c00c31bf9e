// Times one variant of the kernels on one core, against what that core does in a loop of nothing but their arithmetic.
#include <time.h>
#include "../test/engines/llama/kernels/nodes.h"

#define TURNS 2000000
#define CHAINS 12

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

// Rates are in multiplications a second.
static double float_peak(void) {
  floats sums[CHAINS] = {0}, factor = spread(uniform());
  double start = now();
  for (int turn = 0; turn < TURNS; turn++) {
    UNROLLED for (int chain = 0; chain < CHAINS; chain++) {
      sums[chain] = multiply_add(factor, factor, sums[chain]);
      IN_A_REGISTER(sums[chain]);
    }
  }
  return (double)TURNS * CHAINS * LANES / (now() - start);
}

static double product_peak(void) {
  double start = now();
#ifdef __AMX_BF16__
  configure_tiles();
  for (int turn = 0; turn < TURNS; turn++) {
    _tile_dpbf16ps(0, 4, 6);
    _tile_dpbf16ps(1, 4, 7);
    _tile_dpbf16ps(2, 5, 6);
    _tile_dpbf16ps(3, 5, 7);
  }
  return 4.0 * TURNS * 16 * 16 * 32 / (now() - start);
#else
  ints sums[CHAINS] = {0}, factor = SIMD(set1_epi32)(draw());
  for (int turn = 0; turn < TURNS; turn++) {
    UNROLLED for (int chain = 0; chain < CHAINS; chain++) {
      IN_A_REGISTER(factor);
#if LANES == 16
      sums[chain] = _mm512_dpbusd_epi32(sums[chain], factor, factor);
#else
      sums[chain] = _mm256_add_epi32(sums[chain], _mm256_madd_epi16(factor, factor));
#endif
      IN_A_REGISTER(sums[chain]);
    }
  }
  return (double)TURNS * CHAINS * (LANES == 16 ? 64 : 16) / (now() - start);
#endif
}

static double byte_peak(void) {
  ints sums[CHAINS] = {0}, factor = SIMD(set1_epi32)(draw());
  double start = now();
  for (int turn = 0; turn < TURNS; turn++) {
    UNROLLED for (int chain = 0; chain < CHAINS; chain++) {
      IN_A_REGISTER(factor);
      sums[chain] = SIMD(add_epi16)(sums[chain], SIMD(maddubs_epi16)(factor, factor));
      IN_A_REGISTER(sums[chain]);
    }
  }
  return (double)TURNS * CHAINS * 4 * LANES / (now() - start);
}

// A node for each layer, so that weights and cells come from memory as they do in a model.
static void report(const char *name, struct tensor **nodes, int layers, double multiplications, double (*peak)(void)) {
  struct kernels *kernels = open_kernels(PRODUCT, ATTENTION, CUSTOM);
  double rate = 0, most = 0;
  for (int round = 0; round < 5; round++) {
    double start = now();
    run_nodes(kernels, nodes, layers, 1);
    rate = fmax(rate, layers * multiplications / (now() - start));
    most = fmax(most, peak());
  }
  printf("| %s | %.0f | %.0f | %.0f%% |\n", name, rate / 5e8, most / 5e8, 100 * rate / most);
  close_kernels(kernels);
}

static void time_product(const char *kind, int type, int width, int height, int tokens) {
  int layers = divide_up(100000000, width * height);
  struct tensor *nodes[layers], *input = filled(tensor(TYPE_F32, width, tokens, 1, 1), 1);
  for (int layer = 0; layer < layers; layer++) {
    nodes[layer] = product_node(filled(tensor(type, width, height, 1, 1), 1), input);
    nodes[layer]->data = nodes[0]->data;
  }
  char name[80];
  snprintf(name, sizeof name, "%s, %d × %d weights, %d tokens", kind, height, width, tokens);
  report(name, nodes, layers, (double)width * height * tokens, type == TYPE_Q8_0 ? product_peak : byte_peak);
}

static void time_attention(const char *name, struct pass pass) {
  struct tensor *nodes[12];
  for (int layer = 0; layer < 12; layer++) seed = 1, nodes[layer] = attention_node(pass);
  struct tensor *mask = nodes[0]->source[MASK];
  double seen = 0;
  for (size_t at = 0; at < mask->stride[3] * mask->size[3] / 2; at++) seen += !((uint16_t *)mask->data)[at];
  report(name, nodes, 12, 2 * seen * pass.head_size * pass.heads * pass.group, float_peak);
}

int main(void) {
  time_product("Q8_0", TYPE_Q8_0, 576, 1536, 64);
  time_product("Q8_0", TYPE_Q8_0, 2048, 8192, 8);
  time_product("Q8_0", TYPE_Q8_0, 2048, 8192, 64);
  time_product("Q8_0", TYPE_Q8_0, 8192, 2048, 512);
  time_product("Q4_K", TYPE_Q4_K, 2048, 8192, 64);
  time_product("Q6_K", TYPE_Q6_K, 2048, 8192, 64);
  time_attention("Attention, 135M, 512 prompt tokens", (struct pass){64, 3, 3, 4, 800, 200, 128});
  time_attention("Attention, 135M, 48 replies", (struct pass){64, 3, 3, 48, 800, 200, 1});
  time_attention("Attention, 1.7B, 48 replies", (struct pass){64, 32, 1, 48, 800, 200, 1});
}
