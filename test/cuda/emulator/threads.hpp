// The threads of a grid, run one at a time.
#pragma once
#include <functional>

struct dim3 {
  unsigned x;
  dim3(unsigned x = 1) : x(x) {}
};

extern dim3 threadIdx, blockIdx, blockDim;
#define gridDim emulator::grid_size()

namespace emulator {

[[noreturn]] void fail(const char* reason);

dim3 grid_size();

// EMULATOR_BLOCKS caps the grid of a kernel that asks for its size, which makes it stride.
// EMULATOR_BACKWARDS starts with the last thread: a missing barrier shows in one order or the other.
void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel);

void await_block();
void await_warp(unsigned mask);

// Gives the value that `lane` of this warp passed.
unsigned long long exchange(unsigned mask, unsigned long long value, unsigned lane);

// An AMD wavefront has EMULATOR_LANES lanes, 32 or 64. Its operations take no mask and wait for no lane in
// particular: they act on the lanes that are there once no other can go on.
unsigned wavefront_size();
void await_wavefront();
unsigned long long permute(unsigned long long value, unsigned lane);
unsigned long long ballot(bool vote);

// Lets the other threads run.
void pause();

}  // namespace emulator
