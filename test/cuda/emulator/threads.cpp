// Each thread of a block is a fiber. It runs until it must wait, and each warp gets as far ahead of
// the next as barriers allow, which is the schedule that a race is least likely to survive.
#include "threads.hpp"

#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

dim3 threadIdx, blockIdx, blockDim;

namespace emulator {
namespace {

constexpr unsigned WARP = 32, MOST_THREADS = 1024;
constexpr size_t STACK_BYTES = 1 << 17;

enum class State {
  ready, paused, at_block_barrier, done,
  at_warp_barrier, at_shuffle,                  // NVIDIA's
  at_wavefront_barrier, at_permute, at_ballot,  // AMD's
};

// swapcontext makes a system call each time; the built-in jumps make none.
using Place = void* [5];

struct Fiber {
  Place place;
  char* stack;
  State state;
  unsigned mask, source_lane;
  unsigned long long sent, received;
};

Fiber fibers[MOST_THREADS];
Place scheduler;
const void* scheduler_stack;
size_t scheduler_stack_bytes;
const std::function<void()>* body;

unsigned setting(const char* name) {
  const char* const text = std::getenv(name);
  return text ? std::atoi(text) : 0;
}

const unsigned block_cap = setting("EMULATOR_BLOCKS");
const bool backwards = setting("EMULATOR_BACKWARDS");
const unsigned lane_count = setting("EMULATOR_LANES") ? setting("EMULATOR_LANES") : WARP;

unsigned in_order(unsigned step, unsigned count) { return backwards ? count - 1 - step : step; }

[[gnu::noinline]] void jump(Place to) { __builtin_longjmp(to, 1); }

[[gnu::noinline]] void suspend(State state) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.state = state;
  void* frames;
  __sanitizer_start_switch_fiber(&frames, scheduler_stack, scheduler_stack_bytes);
  if (!__builtin_setjmp(fiber.place)) jump(scheduler);
  __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
}

// A fiber serves the same thread of every later block.
void enter() {
  __sanitizer_finish_switch_fiber(nullptr, &scheduler_stack, &scheduler_stack_bytes);
  for (;;) (*body)(), suspend(State::done);
}

[[gnu::noinline]] void begin(Fiber& fiber) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fiber.stack, 0, STACK_BYTES};
  makecontext(&context, enter, 0);
  setcontext(&context);
}

[[gnu::noinline]] void resume(unsigned thread) {
  Fiber& fiber = fibers[threadIdx.x = thread];
  const bool is_new = fiber.stack == nullptr;
  if (is_new) fiber.stack = static_cast<char*>(std::malloc(STACK_BYTES));
  void* frames;
  __sanitizer_start_switch_fiber(&frames, fiber.stack, STACK_BYTES);
  if (!__builtin_setjmp(scheduler)) is_new ? begin(fiber) : jump(fiber.place);
  __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
}

// Frees the lanes that wait with `lane`, once all that its mask names have come or ended.
bool release(Fiber* lanes, unsigned lane) {
  const State state = lanes[lane].state;
  const unsigned mask = lanes[lane].mask;
  if (state != State::at_warp_barrier && state != State::at_shuffle) return false;
  unsigned present = 0;
  for (unsigned at = 0; at < WARP; ++at) {
    if (!(mask >> at & 1) || lanes[at].state == State::done) continue;
    if (lanes[at].state != state || lanes[at].mask != mask) return false;
    present |= 1u << at;
  }
  for (unsigned at = 0; at < WARP; ++at) {
    if (!(present >> at & 1)) continue;
    const unsigned source = lanes[at].source_lane;
    if (source >= WARP || !(present >> source & 1)) fail("a shuffle reads a lane that takes no part");
    lanes[at].received = lanes[source].sent;
    lanes[at].state = State::ready;
  }
  return true;
}

// Lanes that took different paths go on in turn, so this frees those of one kind of operation.
bool release_active(Fiber* lanes) {
  const Fiber* leader = nullptr;
  for (unsigned step = 0; step < lane_count; ++step) {
    const Fiber& each = lanes[in_order(step, lane_count)];
    if (each.state == State::paused) return false;
    if (!leader && each.state >= State::at_wavefront_barrier) leader = &each;
  }
  if (!leader) return false;
  const State state = leader->state;
  unsigned long long active = 0, votes = 0;
  for (unsigned at = 0; at < lane_count; ++at) {
    if (lanes[at].state == state) active |= 1ull << at, votes |= (lanes[at].sent & 1) << at;
  }
  for (unsigned at = 0; at < lane_count; ++at) {
    if (!(active >> at & 1)) continue;
    const unsigned source = lanes[at].source_lane;
    if (!(active >> source & 1)) fail("a shuffle reads a lane that takes no part");
    lanes[at].received = state == State::at_ballot ? votes : lanes[source].sent;
    lanes[at].state = State::ready;
  }
  return true;
}

void run_warp(unsigned first) {
  Fiber* const lanes = fibers + first;
  for (bool can_go_on = true; can_go_on;) {
    for (unsigned step = 0; step < lane_count; ++step) {
      const unsigned lane = in_order(step, lane_count);
      if (lanes[lane].state == State::ready) resume(first + lane);
    }
    can_go_on = release_active(lanes);
    for (unsigned lane = 0; lane < WARP; ++lane) can_go_on |= release(lanes, lane);
  }
}

void run_block() {
  const unsigned warps = (blockDim.x + lane_count - 1) / lane_count;
  Fiber* const end = fibers + warps * lane_count;
  const auto any_is = [&](State state) {
    return std::any_of(fibers, end, [&](const Fiber& each) { return each.state == state; });
  };
  for (Fiber* each = fibers; each != end; ++each) {
    each->state = each < fibers + blockDim.x ? State::ready : State::done;
  }
  while (any_is(State::ready)) {
    for (unsigned step = 0; step < warps; ++step) run_warp(in_order(step, warps) * lane_count);
    const bool is_paused = any_is(State::paused);
    if (!is_paused && (any_is(State::at_warp_barrier) || any_is(State::at_shuffle))) {
      fail("the lanes of a warp wait for each other in different places");
    }
    const State freed = is_paused ? State::paused : State::at_block_barrier;
    for (Fiber* each = fibers; each != end; ++each) {
      if (each->state == freed) each->state = State::ready;
    }
  }
}

unsigned long long meet(State state, unsigned mask, unsigned long long value, unsigned lane) {
  Fiber& fiber = fibers[threadIdx.x];
  if (!(mask >> threadIdx.x % WARP & 1)) fail("a mask leaves out the lane that passes it");
  fiber.mask = mask, fiber.sent = value, fiber.source_lane = lane;
  suspend(state);
  return fiber.received;
}

unsigned long long join(State state, unsigned long long value, unsigned lane) {
  return meet(state, ~0u, value, lane % lane_count);
}

}  // namespace

void fail(const char* reason) {
  std::fprintf(stderr, "emulator: %s\n", reason);
  std::abort();
}

static dim3 grid;
static bool was_grid_asked;

dim3 grid_size() { return was_grid_asked = true, grid; }

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel) {
  if (blocks == 0 || blocks >> 31 || threads == 0 || threads > MOST_THREADS) {
    fail("no device has a grid or a block of this size");
  }
  grid = block_cap ? std::min(blocks, block_cap) : blocks;
  was_grid_asked = false;
  blockDim = threads;
  body = &kernel;
  for (unsigned step = 0; step < (was_grid_asked ? grid.x : blocks); ++step) {
    blockIdx = step < grid.x ? in_order(step, grid.x) : step;
    run_block();
  }
  body = nullptr;
}

void await_block() { suspend(State::at_block_barrier); }

void await_warp(unsigned mask) { meet(State::at_warp_barrier, mask, 0, threadIdx.x % WARP); }

unsigned long long exchange(unsigned mask, unsigned long long value, unsigned lane) {
  return meet(State::at_shuffle, mask, value, lane);
}

unsigned wavefront_size() { return lane_count; }

void await_wavefront() { join(State::at_wavefront_barrier, 0, threadIdx.x); }

unsigned long long permute(unsigned long long value, unsigned lane) { return join(State::at_permute, value, lane); }

unsigned long long ballot(bool vote) { return join(State::at_ballot, vote, threadIdx.x); }

void pause() {
  if (body) suspend(State::paused);
}

}  // namespace emulator
