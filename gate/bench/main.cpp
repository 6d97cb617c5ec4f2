#include "kernelgate/benchmark.hpp"

int main(int argc, char** argv) {
  return kg::benchmark_main(argc, argv);
}
