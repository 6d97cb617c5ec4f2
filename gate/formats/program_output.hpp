// The JSON in what a program printed, a block at a time, so that a large file is never held whole.
#pragma once

#include <functional>
#include <streambuf>
#include <string>

namespace kg::gate {

// Gives a file's bytes in pieces, and "" at its end.
using Pieces = std::function<std::string()>;

// Starts at the JSON object, after any log lines. Lines keep their numbers. Throws InputError.
class ProgramOutput : public std::streambuf {
 public:
  explicit ProgramOutput(Pieces pieces);

  // Call it after the object. Log lines may follow, but no other document.
  void require_only_one_document();

 protected:
  int_type underflow() override;

 private:
  // Whole lines of UTF-8, or "" at the end.
  std::string next_lines();
  void serve(std::string_view lines);

  Pieces pieces_;
  std::string unfinished_line_;
  bool started_ = false;
  std::string served_;
};

}  // namespace kg::gate
