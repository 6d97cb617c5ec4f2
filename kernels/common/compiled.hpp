// Which instructions the running code has. The card alone does not say: an sm_75 build runs on Hopper too.
#pragma once

namespace kernels {

// The architecture that the current device's code was compiled for: 75 for the t4 build on any card.
int compiled_architecture();

// Only sm_90a code has wgmma. Plain sm_90 code does not.
bool compiled_with_wgmma();

// Why a variant or a type is skipped.
inline constexpr const char* kNeedsSm80 = "BF16 and TF32 need code for sm_80 or later";
inline constexpr const char* kNeedsSm90a = "wgmma needs code for sm_90a";

}  // namespace kernels
