#include "trace/race/run.hpp"

#include <unistd.h>

#include <cstdio>
#include <memory>

namespace kg::trace {
namespace {

// Streams of the C++ library would need its locales, and the program may bring another such library.
struct Close {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Close>;

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string draft = path + '.' + std::to_string(getpid());
  File file{std::fopen(draft.c_str(), "wbe")};
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) return;
  if (std::fclose(file.release()) == 0) static_cast<void>(std::rename(draft.c_str(), path.c_str()));
}

void take_marks(RaceTarget& target) {
  for (const std::span<const gate::SiteKind> marks : target.marks) {
    for (std::uint32_t i = 0; i < marks.size(); ++i) {
      if (marks[i] != gate::SiteKind::unreached) target.sites[i * gate::kInstructionBytes] = marks[i];
    }
  }
}

}  // namespace

RaceRun::RaceRun(std::string folder) : folder_(std::move(folder)) {
  const File file{std::fopen((folder_ + '/' + gate::kScheduleFile).c_str(), "rbe")};
  is_a_survey_ = !file;
  for (gate::ScheduledDelay next; file && std::fread(&next, sizeof next, 1, file.get()) == 1;)
    schedule_[next.target].push_back(next);
}

RaceTarget& RaceRun::kernel(std::uint64_t code, const std::string& symbol) {
  return target(code ^ std::hash<std::string>{}(symbol), symbol, false);
}

RaceTarget& RaceRun::call(const std::string& name) {
  return target(std::hash<std::string>{}(name), name, true);
}

RaceTarget& RaceRun::target(std::uint64_t key, const std::string& name, bool is_a_call) {
  const auto [place, is_new] = targets_.try_emplace(key);
  if (is_new) {
    place->second = {.key = key, .is_a_call = is_a_call, .name = name};
    by_first_use_.push_back(&place->second);
    is_news_ = true;
  }
  return place->second;
}

const gate::Delay* RaceRun::next_delay(RaceTarget& target) {
  const std::uint64_t use = target.uses++;
  const auto found = schedule_.find(target.key);
  if (found == schedule_.end()) return nullptr;
  const std::vector<gate::ScheduledDelay>& delays = found->second;
  const std::uint64_t every = delays.front().every;
  // One of each `every`, but at no fixed step, which could miss every second kind of launch.
  constexpr std::uint64_t kStirring = 0x9E3779B97F4A7C15;
  const std::uint64_t turn = use / every;
  const std::uint64_t chosen = ((turn + delays.front().delay.salt) * kStirring >> 32U) % every;
  return use % every == chosen ? &delays[turn % delays.size()].delay : nullptr;
}

std::size_t RaceRun::number_of_stream(const void* stream) {
  return streams_.try_emplace(stream, streams_.size()).first->second;
}

std::string RaceRun::save_code(std::uint64_t code, std::string_view cubin) const {
  std::string name = std::to_string(code) + ".cubin";
  if (is_a_survey_) replace_file(folder_ + '/' + name, cubin);
  return name;
}

void RaceRun::note_at_once(const std::string& line) {
  if (notes_.insert(line).second) write();
}

void RaceRun::write_if_due() {
  if (is_news_ || std::chrono::steady_clock::now() - written_ > std::chrono::milliseconds{200}) write();
}

void RaceRun::write() {
  using std::to_string;
  std::string text = "delays " + to_string(delays_) + "\nstreams " + to_string(streams_.size()) + '\n';
  for (const std::string& line : notes_) text += line + '\n';
  for (RaceTarget* target : by_first_use_) {
    take_marks(*target);
    text += (target->is_a_call ? "call " : "kernel ") + to_string(target->key) + ' ' +
            to_string(target->uses) + ' ' + (target->cubin.empty() ? "-" : target->cubin) + ' ' +
            target->name + '\n';
    std::map<std::uint32_t, std::string> reached;
    for (const auto& [offset, kind] : target->sites) {
      text += "site " + to_string(offset) + ' ' + to_string(static_cast<int>(kind)) + '\n';
      if (const auto next = target->callees.upper_bound(offset); next != target->callees.begin())
        reached.insert(*std::prev(next));
    }
    for (const auto& [offset, symbol] : reached) text += "callee " + to_string(offset) + ' ' + symbol + '\n';
  }
  replace_file(folder_ + '/' + to_string(getpid()) + gate::kActivityExtension, text);
  is_news_ = false;
  written_ = std::chrono::steady_clock::now();
}

void RaceRun::forget_marks() {
  for (RaceTarget* target : by_first_use_) {
    take_marks(*target);
    target->marks.clear();
  }
}

}  // namespace kg::trace
