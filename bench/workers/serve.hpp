// The side of harness/contest.ts that runs in a C++ contestant.
#include <algorithm>
#include <cstring>
#include <ctime>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <vector>

using Bytes = std::vector<unsigned char>;
using Count = unsigned long long;
using Task = std::function<void(const void* src, void* dst, Count count)>;

const double round_nanoseconds = 6e6;
const Count batch_elements = 1 << 18;

Bytes repeated(const std::string& path, int repeats) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::size_t size = file.tellg();
  Bytes bytes(size * repeats);
  for (int copy = 0; copy < repeats; ++copy) {
    file.seekg(0).read(reinterpret_cast<char*>(&bytes[copy * size]), size);
  }
  return bytes;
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
  Bytes src, dst;
  Count count = 0;
  Task task;
  const auto run = [&] { task(src.data(), dst.data(), count); };
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string> words;
    std::istringstream stream(line);
    for (std::string word; std::getline(stream, word, '\t');) words.push_back(word);

    if (words[0] == "time") {
      std::cout << best_time(run, count) << std::endl;
    } else if (tasks.count(words[1]) == 0) {
      std::cout << "unsupported" << std::endl;
    } else {
      task = tasks.at(words[1]);
      count = std::stoull(words[2]);
      src = repeated(words[4], std::stoi(words[3]));
      Bytes expected = repeated(words[5], std::stoi(words[3]));
#ifdef TIME_COPY
      if (src.size() < expected.size()) src = expected;
      expected = src;
#endif
      dst.assign(expected.size(), 0);
      run();
      std::cout << (dst == expected ? "right" : "wrong") << std::endl;
    }
  }
}
