// The side of harness/contest.ts that runs in a C++ contestant.
#include <algorithm>
#include <cstring>
#include <ctime>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <new>
#include <sstream>
#include <string>
#include <vector>

// Gives every array the same alignment.
template <typename T>
struct OnPage {
  using value_type = T;
  static constexpr std::align_val_t page{4096};
  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), page)); }
  void deallocate(T* start, std::size_t) { operator delete(start, page); }
  bool operator==(OnPage) const { return true; }
  bool operator!=(OnPage) const { return false; }
};

using Bytes = std::vector<unsigned char, OnPage<unsigned char>>;
using Count = unsigned long long;
using Task = std::function<void(const void* src, void* dst, Count count)>;

const double round_nanoseconds = 6e6;
const Count batch_elements = 1 << 18;

void read_repeated(const std::string& path, int repeats, Bytes& bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::size_t size = file.tellg();
  bytes.resize(size * repeats);
  for (int copy = 0; copy < repeats; ++copy) {
    file.seekg(0).read(reinterpret_cast<char*>(&bytes[copy * size]), size);
  }
}

double nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

double best_time(const std::function<void()>& run, Count count) {
  const Count calls = (batch_elements + count - 1) / count;
  double best = 1e300;
  for (double spent = 0; spent < round_nanoseconds;) {
    const double start = nanoseconds();
    for (Count call = 0; call < calls; ++call) run();
    const double time = nanoseconds() - start;
    best = std::min(best, time);
    spent += time;
  }
  return best / (calls * count);
}

void serve(const std::map<std::string, Task>& tasks) {
  Bytes src, dst, expected;
  Count count = 0;
  Task task;
  const auto run = [&] { task(src.data(), dst.data(), count); };
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string> words;
    std::istringstream stream(line);
    for (std::string word; std::getline(stream, word, '\t');) words.push_back(word);

    if (words[0] == "time") {
      std::cout << best_time(run, count) << std::endl;
      continue;
    }
#ifndef TIME_COPY
    if (tasks.count(words[1]) == 0) {
      std::cout << "unsupported" << std::endl;
      continue;
    }
    task = tasks.at(words[1]);
#endif
    count = std::stoull(words[2]);
    read_repeated(words[4], std::stoi(words[3]), src);
    read_repeated(words[5], std::stoi(words[3]), expected);
#ifdef TIME_COPY
    if (src.size() < expected.size()) src = expected;
    expected = src;
    task = [size = src.size()](const void* from, void* to, Count) { std::memcpy(to, from, size); };
#endif
    dst.assign(expected.size(), 0);
    run();
    std::cout << (std::memcmp(dst.data(), expected.data(), dst.size()) == 0 ? "right" : "wrong") << std::endl;
  }
}
