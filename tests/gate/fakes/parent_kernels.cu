// Kernels that launch work from the device, and one that does not.
extern "C" __global__ void child() {}

__device__ __noinline__ void launch_child() {
  child<<<1, 1>>>();
}

extern "C" __global__ void parent() {
  launch_child();
}

extern "C" __global__ void graph_parent(cudaGraphExec_t graph) {
  cudaGraphLaunch(graph, cudaStreamGraphTailLaunch);
}
