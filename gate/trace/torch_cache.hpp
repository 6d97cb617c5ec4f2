// PyTorch keeps the memory of freed tensors and hands it out again, which the driver does not see.
#pragma once

namespace kg::trace {

// If PyTorch is loaded, logs from now on each block that its cache hands out or takes back. Where that cannot
// be done, it logs that memory is hidden. Call it after each allocation from the driver.
void watch_torch_cache();

}  // namespace kg::trace
