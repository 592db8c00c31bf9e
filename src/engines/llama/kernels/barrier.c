// ggml's threads spin while they wait for each other, which beside other work keeps the late one from its core. Loaded
// before ggml's CPU backend, this takes the place of its barrier, and yields.
#include <pthread.h>
#include "team.h"

// The start of ggml's thread pool.
struct pool {
  pthread_mutex_t mutex;
  pthread_cond_t condition;
  void *graph, *plan;
  // The low 16 bits count the threads.
  atomic_int state;
  struct meeting meeting;
};

void ggml_barrier(struct pool *pool) {
  int threads = atomic_load(&pool->state) & 0xffff;
  if (threads > 1) meet(&pool->meeting, threads);
}
