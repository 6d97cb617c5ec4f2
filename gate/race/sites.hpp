// The source lines and the names of the places that can be delayed.
#pragma once

#include "race/changed_lines.hpp"
#include "race/diagnose.hpp"

namespace kg::gate {

class Sites {
 public:
  // Without nvdisasm, `disassembler` is empty and no site has a line.
  Sites(std::string disassembler, ChangedLines changes)
      : disassembler_(std::move(disassembler)), changes_(std::move(changes)) {}

  // Its own line, and then those that it is inlined at. CUDA's and Triton's own helpers are left out.
  std::vector<SourceLine> lines_at(const Target& kernel, std::uint32_t offset);
  // As --site takes it: "scan.cu:41", or "scan+0x570" without line information, or "launch:scan" or
  // "cuMemcpyAsync" for a call.
  std::string name_of(const Target& target, std::uint32_t offset);
  Interest interest_in(const Target& target, std::uint32_t offset);

 private:
  using Lines = std::map<std::uint64_t, std::vector<SourceLine>>;  // by offset

  const Lines& lines_in(const Target& kernel);
  bool is_a_helper(const std::string& file);

  std::string disassembler_;
  ChangedLines changes_;
  std::map<std::uint64_t, Lines> lines_;
  std::map<std::string, bool> is_a_helper_;
  std::map<std::uint64_t, bool> may_have_changed_;
};

// Without namespaces or template arguments.
std::string plain_name(const std::string& symbol);

}  // namespace kg::gate
