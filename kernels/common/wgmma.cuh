// Hopper's asynchronous Tensor Core products. Four warps make one together, for 64 rows and 32 bytes of
// depth. Each warp holds 16 of the rows, laid out as in mma.cuh.
#pragma once

#include "common/hopper.cuh"

namespace kernels {

inline constexpr int kWarpsPerGroup = 4;
inline constexpr int kGroupThreads = kWarpsPerGroup * kWarpSize;
inline constexpr int kGroupRows = kWarpsPerGroup * kFragmentRows;
inline constexpr int kStepBytes = 2 * kVectorBytes;
inline constexpr int kStepsPerPanel = kPanelBytes / kStepBytes;

// In a block of one loading warpgroup and two or three that compute, the first calls this and the others the
// next.
template <int ComputingGroups>
__device__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(ComputingGroups == 2 ? 40 : 32));
}

template <int ComputingGroups>
__device__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(ComputingGroups == 2 ? 232 : 160));
}

// A warp's share of a left operand in registers.
using HeldOperand = Fragment<kFragmentRows, kStepBytes / kVectorBytes>;

// Names an operand that lies in swizzled panels.
class Operand {
 public:
  // `panel_stride` matters only to a transposed operand that is wider than one panel.
  __device__ explicit Operand(const void* panel, std::uint32_t panel_stride = kVectorBytes)
      : low_(shared_address(panel) % kAddressRange / kVectorBytes | panel_stride / kVectorBytes << 16) {}

  // The descriptor of the part that starts so many bytes in.
  __device__ std::uint64_t at(int bytes) const {
    constexpr std::uint64_t kSwizzle128 = std::uint64_t{1} << 62;
    constexpr std::uint64_t kEightRows = std::uint64_t{kPanelAlignment / kVectorBytes} << 32;
    return kSwizzle128 | kEightRows | (low_ + bytes / kVectorBytes);
  }

 private:
  // In a cluster, the bits above this give the block's rank.
  static constexpr std::uint32_t kAddressRange = 1U << 18;
  std::uint32_t low_;
};

// Keeps the compiler from moving a use of the sums across the start or the end of the products.
template <int Count>
__device__ void pin(float (&sums)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

template <int Count>
__device__ void pin(std::int32_t (&sums)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; ++i) asm volatile("" : "+r"(sums[i])::"memory");
}

template <class Sums>
__device__ void begin_products(Sums& sums) {
  pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Closes a batch.
__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all but the newest `InFlight` batches.
template <int InFlight>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(InFlight) : "memory");
}

// Inline PTX has no arrays, so every sum is an operand of its own.
#define KERNELS_4(kind, sums, i) kind(sums[i]), kind(sums[i + 1]), kind(sums[i + 2]), kind(sums[i + 3])
#define KERNELS_16(kind, sums, i)                                                       \
  KERNELS_4(kind, sums, i), KERNELS_4(kind, sums, i + 4), KERNELS_4(kind, sums, i + 8), \
      KERNELS_4(kind, sums, i + 12)
#define KERNELS_32(kind, sums, i) KERNELS_16(kind, sums, i), KERNELS_16(kind, sums, i + 16)
#define KERNELS_64(kind, sums, i) KERNELS_32(kind, sums, i), KERNELS_32(kind, sums, i + 32)
#define KERNELS_FIRST_32                                                   \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19," \
  "%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define KERNELS_FIRST_64                                              \
  KERNELS_FIRST_32                                                    \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define KERNELS_FIRST_128                                                        \
  KERNELS_FIRST_64                                                               \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"            \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,"             \
  "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

// sums = a * b' (+ sums), 256 columns wide, with both operands in shared memory. T is float for TF32.
template <class T>
__device__ void wgmma(Accumulator<T> (&sums)[128], std::uint64_t a, std::uint64_t b, bool add) {
#define KERNELS_WGMMA(form, kind, signs_and_transposes)                                     \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned." form \
               " {" KERNELS_FIRST_128 "}, %128, %129, p" signs_and_transposes "; }"         \
               : KERNELS_64(kind, sums, 0), KERNELS_64(kind, sums, 64)                      \
               : "l"(a), "l"(b), "r"(int{add}))
  if constexpr (std::is_same_v<T, __half>) {
    KERNELS_WGMMA("m64n256k16.f32.f16.f16", "+f", ", 1, 1, 0, 0");
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    KERNELS_WGMMA("m64n256k16.f32.bf16.bf16", "+f", ", 1, 1, 0, 0");
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    KERNELS_WGMMA("m64n256k32.s32.s8.s8", "+r", "");
  } else if constexpr (std::is_same_v<T, __nv_fp8_e4m3>) {
    KERNELS_WGMMA("m64n256k32.f32.e4m3.e4m3", "+f", ", 1, 1");
  } else {
    KERNELS_WGMMA("m64n256k8.f32.tf32.tf32", "+f", ", 1, 1");
  }
#undef KERNELS_WGMMA
}

// The same in half precision, 128 columns wide.
__device__ inline void wgmma(float (&sums)[64], std::uint64_t a, std::uint64_t b, bool add) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
      "{" KERNELS_FIRST_64 "}, %64, %65, p, 1, 1, 0, 0; }"
      : KERNELS_64("+f", sums, 0)
      : "l"(a), "l"(b), "r"(int{add}));
}

// sums += a * b in half precision, 64 or 128 columns wide, with `a` in registers.
template <int Count>
__device__ void wgmma(float (&sums)[Count], const HeldOperand& a, std::uint64_t b) {
  if constexpr (Count == 32) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" KERNELS_FIRST_32
                 "}, {%32, %33, %34, %35}, %36, 1, 1, 1, 1;"
                 : KERNELS_32("+f", sums, 0)
                 : KERNELS_4("r", a.words, 0), "l"(b));
  } else {
    static_assert(Count == 64);
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" KERNELS_FIRST_64
                 "}, {%64, %65, %66, %67}, %68, 1, 1, 1, 1;"
                 : KERNELS_64("+f", sums, 0)
                 : KERNELS_4("r", a.words, 0), "l"(b));
  }
}

#undef KERNELS_4
#undef KERNELS_16
#undef KERNELS_32
#undef KERNELS_64
#undef KERNELS_FIRST_32
#undef KERNELS_FIRST_64
#undef KERNELS_FIRST_128

}  // namespace kernels
