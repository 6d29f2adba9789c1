// Compiles a file with NVRTC, which has no include path. Any diagnostic is a failure.
#include <nvrtc.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

int main(int argc, char** argv) {
  std::ifstream file(argv[1]);
  const std::string source(std::istreambuf_iterator<char>(file), {});
  nvrtcProgram program;
  nvrtcCreateProgram(&program, source.c_str(), "source.cu", 0, nullptr, nullptr);
  const nvrtcResult result = nvrtcCompileProgram(program, argc - 2, argv + 2);

  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string text(size, '\0');
  nvrtcGetProgramLog(program, text.data());
  std::cerr << text.c_str();
  if (result != NVRTC_SUCCESS || size > 1) return 1;

  nvrtcGetPTXSize(program, &size);
  text.resize(size);
  nvrtcGetPTX(program, text.data());
  std::cout << text.c_str();
}
