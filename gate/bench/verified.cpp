#include "bench/verified.hpp"

#include <cstdlib>
#include <fstream>
#include <map>

#include "model/run.hpp"

namespace kg::detail {
namespace {

const char* file_of_checksums() {
  const char* file = std::getenv(gate::kVerifiedVariable);
  return file == nullptr ? "" : file;
}

std::map<std::string, std::set<std::string>> read_checksums() {
  std::map<std::string, std::set<std::string>> checksums;
  std::ifstream in{file_of_checksums()};
  for (std::string checksum, benchmark; std::getline(in, checksum, ' ') && std::getline(in, benchmark);)
    checksums[benchmark].insert(checksum);
  return checksums;
}

}  // namespace

std::set<std::string> verified_checksums(const std::string& benchmark) {
  // Read once, so that a benchmark never vouches for its namesake in the same process.
  static std::map<std::string, std::set<std::string>> checksums = read_checksums();
  return checksums[benchmark];
}

void note_as_verified(const std::string& benchmark, const std::string& checksum) {
  if (!checksum.empty())
    std::ofstream{file_of_checksums(), std::ios::app} << checksum << ' ' << benchmark << '\n';
}

}  // namespace kg::detail
