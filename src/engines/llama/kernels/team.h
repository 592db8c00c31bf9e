// What the threads of one llama.cpp context share while they run a kernel.
#pragma once
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

// ggml's own limit.
#define MOST_THREADS 512
// Some tens of microseconds. A thread that is later than that has probably lost its core.
#define SPINS 1000

struct meeting {
  _Alignas(64) atomic_int arrived;
  _Alignas(64) atomic_int held;
};

static inline void meet(struct meeting *meeting, int threads) {
  int before = atomic_load(&meeting->held);
  if (atomic_fetch_add(&meeting->arrived, 1) == threads - 1) {
    atomic_store(&meeting->arrived, 0);
    atomic_fetch_add(&meeting->held, 1);
  }
  for (int spins = 0; spins < SPINS && atomic_load(&meeting->held) == before; spins++) __builtin_ia32_pause();
  while (atomic_load(&meeting->held) == before) sched_yield();
}

struct team {
  struct meeting meeting;
  struct {
    _Alignas(64) atomic_int taken;
  } shares[MOST_THREADS];
};

struct member {
  struct team *team;
  int index, count;
};

static inline void begin_jobs(struct member self) {
  atomic_store(&self.team->shares[self.index].taken, 0);
  meet(&self.team->meeting, self.count);
}

// A thread works through its own share in order, which lets it read ahead, and then helps the others. -1 at the end.
static inline int next_job(struct member self, int jobs) {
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
