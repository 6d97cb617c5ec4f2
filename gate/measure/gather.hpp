// The one loop that measures: it does what `next` asks for, and holds no opinion.
#pragma once

#include "judge/next.hpp"

namespace kg::gate {

// Where evidence comes from: a card, or in tests a simulation.
class Runner {
 public:
  virtual ~Runner() = default;

  // Comes before each request for runs, and does not count towards the time limit. Throws BaseFailed.
  virtual void prepare(const Request& request, Sample& sample) = 0;
  // One more process, or pair of processes. Throws BaseFailed if the other build fails, and Stop if this one
  // does.
  virtual void add_run(const Request& request, Sample& sample) = 0;
  virtual OtherUsers other_users() = 0;
  // Since any fixed moment.
  virtual double seconds() = 0;
};

// Every run is kept, so a slow kernel cannot pass on one lucky process.
void gather(Evidence& evidence, const Policy& policy, Runner& runner,
            const std::function<void()>& after_a_run = nullptr);

}  // namespace kg::gate
