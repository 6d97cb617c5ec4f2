#include "trace/torch_cache.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <span>

#include "trace/log.hpp"

namespace kg::trace {
namespace {

// The cache tells PyTorch's profiler of every block through c10::reportMemoryUsageToProfiler, whether or not
// a profiler runs. That function is in another library, so its calls can be redirected.
constexpr const char* kCacheLibrary = "libc10_cuda.so";
constexpr const char* kReport = "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE";
using Report = void (*)(void* block, std::int64_t bytes, std::size_t allocated, std::size_t reserved,
                        std::uint16_t device);

Report torch_report = nullptr;

// `bytes` is negative for a block that is taken back.
void log_block(void* block, std::int64_t bytes, std::size_t allocated, std::size_t reserved,
               std::uint16_t device) {
  Event event = here(bytes > 0 ? EventKind::cache_allocation : EventKind::cache_release);
  event.start = reinterpret_cast<std::uint64_t>(block);
  event.amount = static_cast<std::uint64_t>(std::abs(bytes));
  log(event);
  torch_report(block, bytes, allocated, reserved, device);
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers
std::uintptr_t dynamic_entry(const link_map& library, std::int64_t tag) {
  for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The slot of the library's global offset table through which it calls that function, or null.
Report* slot_of(const link_map& library, std::string_view function) {
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(dynamic_entry(library, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(library, DT_STRTAB));
  for (const auto& [table, bytes] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    const std::span relocations{reinterpret_cast<const Elf64_Rela*>(dynamic_entry(library, table)),
                                dynamic_entry(library, bytes) / sizeof(Elf64_Rela)};
    for (const Elf64_Rela& relocation : relocations) {
      if (names + symbols[ELF64_R_SYM(relocation.r_info)].st_name == function)
        return reinterpret_cast<Report*>(library.l_addr + relocation.r_offset);
    }
  }
  return nullptr;
}

// Unlike dlopen, it searches no folder for a library that is not loaded.
bool is_loaded(std::string_view name) {
  const auto has_name = [](dl_phdr_info* library, std::size_t /*size*/, void* wanted) {
    return std::string_view{library->dlpi_name}.ends_with(*static_cast<std::string_view*>(wanted)) ? 1 : 0;
  };
  return dl_iterate_phdr(has_name, &name) != 0;
}

bool redirect_reports(void* handle) {
  link_map* library = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0) return false;
  torch_report = reinterpret_cast<Report>(dlsym(handle, kReport));
  Report* slot = slot_of(*library, kReport);
  if (torch_report == nullptr || slot == nullptr) return false;
  const auto page_bytes = static_cast<std::uintptr_t>(getpagesize());
  auto* page = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(slot) / page_bytes * page_bytes);
  if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0) return false;
  *slot = log_block;
  return true;
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

void watch_torch_cache() {
  static std::atomic<bool> is_found{false};
  if (is_found || !is_loaded(kCacheLibrary)) return;
  void* handle = dlopen(kCacheLibrary, RTLD_LAZY | RTLD_NOLOAD);
  if (is_found.exchange(true)) return;
  if (handle == nullptr || !redirect_reports(handle)) log(here(EventKind::memory_is_hidden));
}

}  // namespace kg::trace
