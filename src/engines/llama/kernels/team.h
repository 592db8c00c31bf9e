// What the threads of one llama.cpp context share while they run a kernel.
#pragma once
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "vectors.h"

// ggml's own limit.
#define MOST_THREADS 512
// Some tens of microseconds. A thread that is later than that has probably lost its core.
#ifndef SPINS
#define SPINS 1000
#endif

struct team {
  _Alignas(LINE) atomic_int arrived;
  _Alignas(LINE) atomic_uint meetings;
  atomic_int asleep;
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
    if (atomic_load(&team->asleep)) syscall(SYS_futex, &team->meetings, FUTEX_WAKE_PRIVATE, MOST_THREADS);
  }
  for (int spins = 0; spins < SPINS && atomic_load(&team->meetings) == before; spins++) _mm_pause();
  while (atomic_load(&team->meetings) == before) {
    atomic_fetch_add(&team->asleep, 1);
    syscall(SYS_futex, &team->meetings, FUTEX_WAIT_PRIVATE, before, NULL);
    atomic_fetch_sub(&team->asleep, 1);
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
