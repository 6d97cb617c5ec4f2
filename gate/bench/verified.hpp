// The reference is slow, and a benchmark is measured in several processes. They share the checksums of the
// results that it has accepted, so a process runs it only if its own results are new.
#pragma once

#include <set>
#include <string>

namespace kg::detail {

// None unless kernelgate has started this process.
std::set<std::string> verified_checksums(const std::string& benchmark);
// Results that cannot have a checksum have "", which is not kept.
void note_as_verified(const std::string& benchmark, const std::string& checksum);

}  // namespace kg::detail
