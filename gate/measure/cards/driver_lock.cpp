#include "measure/cards/driver_lock.hpp"

#include <fcntl.h>

#include <boost/crc.hpp>

#include "machine/nvml.hpp"

namespace kg::gate {
namespace {

// A lock may lie beyond the file's end.
off_t first_byte_for(const std::string& uuid) {
  boost::crc_32_type hash;
  hash.process_bytes(uuid.data(), uuid.size());
  return 2 * off_t{hash.checksum()};
}

}  // namespace

DriverLock::DriverLock(const std::string& uuid)
    : file_(open(machine::Library{machine::kNvmlLibrary}.path().c_str(), O_RDONLY | O_CLOEXEC)),
      sharers_byte_(first_byte_for(uuid)) {}

// Each claims its byte before it looks at the others, so of two that come at once, one at least sees the
// other.
bool DriverLock::try_lock(bool alone) {
  const off_t alone_byte = sharers_byte_ + 1;
  const off_t own_byte = alone ? alone_byte : sharers_byte_;
  set(own_byte, F_RDLCK);
  if (!another_holds(alone_byte) && !(alone && another_holds(sharers_byte_))) return true;
  set(own_byte, F_UNLCK);
  return false;
}

void DriverLock::set(off_t byte, short type) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  fcntl(file_.get(), F_OFD_SETLK, &range);
}

bool DriverLock::another_holds(off_t byte) const {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return fcntl(file_.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace kg::gate
