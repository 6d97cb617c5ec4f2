#include <kernelgate/benchmark.hpp>

#include "workloads/graphs.hpp"

namespace {

using workloads::FilterPath;

workloads::Filter filter(FilterPath path) {
  return {path, 4096, 25};
}

KERNELGATE_BENCHMARK("graphs/one_stream/100", filter(FilterPath::one_stream));
KERNELGATE_BENCHMARK("graphs/forked/100", filter(FilterPath::forked));
KERNELGATE_BENCHMARK("graphs/captured/100", filter(FilterPath::captured));
KERNELGATE_BENCHMARK("graphs/built/100", filter(FilterPath::built));
KERNELGATE_BENCHMARK("graphs/rebuilt/100", filter(FilterPath::rebuilt));
KERNELGATE_BENCHMARK("graphs/updated/100", filter(FilterPath::updated));
KERNELGATE_BENCHMARK("graphs/patched/100", filter(FilterPath::patched));
KERNELGATE_BENCHMARK("graphs/clip_on_host/64K", workloads::Clip{false, 65536, 0.5F});
KERNELGATE_BENCHMARK("graphs/clip_if_node/64K", workloads::Clip{true, 65536, 0.5F});

}  // namespace
