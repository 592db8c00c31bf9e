// What the threads of one llama.cpp context share while they run a kernel.
#pragma once
#include <sched.h>
#include <stdatomic.h>
#include "vectors.h"

// ggml's own limit.
#define MOST_THREADS 512
// Some tens of microseconds. A thread that is later than that has probably lost its core.
#define SPINS 1000

struct team {
  _Alignas(LINE) atomic_int arrived;
  _Alignas(LINE) atomic_uint meetings;
  struct {
    _Alignas(LINE) atomic_int taken;
  } shares[MOST_THREADS];
};

struct member {
  struct team *team;
  int index, count;
};

static void wait_for_all(struct member self) {
  struct team *team = self.team;
  unsigned before = atomic_load(&team->meetings);
  if (atomic_fetch_add(&team->arrived, 1) == self.count - 1) {
    atomic_store(&team->arrived, 0);
    atomic_store(&team->meetings, before + 1);
  }
  for (int spins = 0; atomic_load(&team->meetings) == before;) {
    if (spins == SPINS) {
      sched_yield();
    } else {
      spins++;
      _mm_pause();
    }
  }
}

static void begin_jobs(struct member self) {
  atomic_store(&self.team->shares[self.index].taken, 0);
  wait_for_all(self);
}

// A thread works through its own share in order, which lets it read ahead, and then helps the others. -1 at the end.
static int next_job(struct member self, int jobs) {
  for (int turn = 0; turn < self.count; turn++) {
    int owner = (self.index + turn) % self.count;
    int start = (int64_t)jobs * owner / self.count, end = (int64_t)jobs * (owner + 1) / self.count;
    atomic_int *taken = &self.team->shares[owner].taken;
    if (start + atomic_load(taken) >= end) continue;
    int job = start + atomic_fetch_add(taken, 1);
    if (job < end) return job;
  }
  return -1;
}
