// Child processes that end at a time limit, and with their parent.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include "model/variables.hpp"
#include "support/files.hpp"

namespace kg::gate {

enum class Output : std::uint8_t {
  log,  // standard output and error together; of a very long one, the end is kept
  data  // standard output alone, and whole or else an InputError
};

struct Command {
  std::vector<std::string> arguments;
  // Set on top of our own environment. The settings of GoogleTest and Google Benchmark are not inherited, nor
  // are those by which git names a repository.
  std::map<std::string, std::string> environment;
  Overrides inherited;  // changes to what it inherits
  std::chrono::duration<double> limit = std::chrono::minutes{1};
  Output output = Output::log;
  std::filesystem::path directory;                  // to run in, if not ours
  int shared_descriptor = -1;                       // stays open in it
  std::function<void(const std::string&)> on_line;  // sees its output as it comes, and takes it if it is data
};

struct Exit {
  std::optional<int> code;  // none if it was killed
  std::string status;       // "exited with code 3", "was killed by signal 11 (Segmentation fault)"
  std::string output;
  bool timed_out = false;
  std::string errors;  // standard error, where the output is data

  [[nodiscard]] bool ok() const { return code == 0; }
  // Its status and its last lines.
  [[nodiscard]] std::string describe() const;
  // Its status and the errors in a build's long output.
  [[nodiscard]] std::string describe_errors() const;
};

// A running command. Whatever it starts ends with this object, or with our process, even if that is killed.
class Child {
 public:
  explicit Child(const Command& command);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Until it ends, or its limit has passed. Throws Cancelled.
  Exit wait();
  // Takes what it has printed, so that it cannot stall on a full pipe. False once its limit has passed.
  bool attend();
  bool has_ended();
  [[nodiscard]] int id() const { return process_; }

 private:
  // Reads what is there, waiting up to `patience`. Returns whether anything came.
  bool read_output(std::chrono::milliseconds patience);
  void stop(int signal);

  std::chrono::duration<double> limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::function<void(const std::string&)> on_line_;
  std::string name_;
  std::size_t shown_ = 0;
  Descriptor lifeline_{-1};
  Descriptor output_{-1};
  Descriptor errors_{-1};  // a file in memory, where the output is data
  int group_ = 0;
  int process_ = 0;
  std::optional<int> status_;
  std::string printed_;
};

Exit execute(const Command& command);

}  // namespace kg::gate
