#include "measure/cards/card_slots.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "formats/probe.hpp"
#include "measure/cards/cards.hpp"
#include "store/verdicts.hpp"
#include "support/signals.hpp"

namespace kg::gate {
namespace {

constexpr int kMostTestsOnACard = 8;

}  // namespace

// A test spends most of its time on the host, so the card's memory is the limit.
int tests_at_once(const Card& card) {
  constexpr long kMibPerTest = 9000;
  const long room = std::strtol(value_of(card.identity, "gpu_memory_mib").c_str(), nullptr, 10) / kMibPerTest;
  return card.exclusive ? 1 : static_cast<int>(std::clamp<long>(room, 4, kMostTestsOnACard));
}

void note_cards(const Suite& suite, const std::vector<Card>& cards) {
  write_file(RunFiles{suite}.cards(), format_probe({.cards = cards}));
}

CardSlot::CardSlot(const Suite& suite, bool is_under_ctest) {
  const std::string noted = is_under_ctest ? bytes_if_present(RunFiles{suite}.cards()) : "";
  const std::vector<Card> cards =
      noted.empty() ? find_cards(suite, Purpose::correctness) : parse_probe(noted).cards;
  const std::filesystem::path folder = suite.work_dir() / "slots";
  std::filesystem::create_directories(folder);
  const auto take = [&](const Card& card, int slot) {
    const std::filesystem::path file = folder / fmt::format("{}-{}", card.uuid(), slot);
    lock_.reset(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock_.get() >= 0 && flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) throw InputError{file.string(), std::strerror(errno)};
    return false;
  };
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds{20})) {
    throw_if_cancelled();
    for (int slot = 0; slot < kMostTestsOnACard; ++slot) {
      for (const Card& card : cards) {
        if (slot >= tests_at_once(card) || !take(card, slot)) continue;
        card_ = card;
        return;
      }
    }
  }
}

}  // namespace kg::gate
