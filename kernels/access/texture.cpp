#include "access/access.hpp"
#include "kernelgate/cuda/error.hpp"

namespace kernels {

Texture::Texture(const float* data, std::size_t count) {
  if (count == 0) return;
  cudaResourceDesc resource{.resType = cudaResourceTypeLinear};
  resource.res.linear.devPtr = const_cast<float*>(data);  // a texture only reads
  resource.res.linear.desc = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
  resource.res.linear.sizeInBytes = count * sizeof(float);
  const cudaTextureDesc sampling{.readMode = cudaReadModeElementType};
  KG_CUDA(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr));
}

Texture::~Texture() {
  if (texture_ != 0) kg::check_cuda_release(cudaDestroyTextureObject(texture_), "cudaDestroyTextureObject");
}

}  // namespace kernels
