#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <utility>

#include "check/gtest_printer.hpp"
#include "check/rig.hpp"
#include "check/sampling.hpp"
#include "kernelgate/test.hpp"

namespace kg {
namespace {

std::string current_test_name() {
  const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
  return test == nullptr ? "*" : fmt::format("{}.{}", test->test_suite_name(), test->name());
}

std::string rerun_command(const Check& check) {
  const std::string sampling = detail::sample_seed_setting();
  const bool sampled = check.describe().find(sampling) != std::string::npos;
  std::error_code unknown;
  return fmt::format("KERNELGATE_SEED={} {}{} --gtest_filter='{}'", seed(), sampled ? sampling + ' ' : "",
                     std::filesystem::read_symlink("/proc/self/exe", unknown).string(), current_test_name());
}

class CorrectMatcher : public ::testing::MatcherInterface<const Check&> {
 public:
  bool MatchAndExplain(const Check& check, ::testing::MatchResultListener* listener) const override {
    if (check.ok()) return true;
    const std::string explanation = "\nrerun: " + rerun_command(check);
    *listener << explanation;
    detail::announce_failure(
        check.findings().empty() ? Fault::nothing_checked : check.findings().front().fault, explanation);
    return false;
  }
  void DescribeTo(std::ostream* out) const override { *out << "is correct"; }
};

class FaultMatcher : public ::testing::MatcherInterface<const Check&> {
 public:
  FaultMatcher(Fault fault, std::string words) : fault_(fault), words_(std::move(words)) {}
  bool MatchAndExplain(const Check& check, ::testing::MatchResultListener* /*listener*/) const override {
    return check.has(fault_) && check.describe().find(words_) != std::string::npos;
  }
  void DescribeTo(std::ostream* out) const override {
    *out << "has the fault \"" << fault_ << '"';
    if (!words_.empty()) *out << " and says \"" << words_ << '"';
  }

 private:
  Fault fault_;
  std::string words_;
};

// Such as of a plan that a workload makes and never destroys.
Check leaks_of(const Case& one) {
  return detail::check_for_leaks("each workload that is made, launched and destroyed", [&] {
    one.factory.with_workload([](const Workload& workload) {
      detail::Rig rig{workload, detail::Purpose::test};
      rig.execute(rig.all(detail::Shade::nan));
    });
  });
}

class SizesTest : public GpuTest {
 public:
  explicit SizesTest(std::vector<Case> cases) : cases_(std::move(cases)) {}

 private:
  void TestBody() override {
    std::string lacking;
    for (const Case& one : cases_) {
      try {
        const std::size_t before = detail::allocated_bytes();
        one.factory.with_workload(
            [&](const Workload& workload) { EXPECT_THAT(check_all(workload), IsCorrect()) << one.name; });
        if (!HasFailure() && detail::allocated_bytes() > before) {
          EXPECT_THAT(leaks_of(one), IsCorrect()) << one.name;
        }
      } catch (const Unsupported& unsupported) {
        lacking = unsupported.what();
      }
      if (!first_sticky_fault().empty()) return;
    }
    KERNELGATE_REQUIRE(lacking.empty() || HasFailure(), lacking);
  }

  std::vector<Case> cases_;
};

}  // namespace

bool register_tests(const Cases& cases, const char* file, int line) {
  std::map<std::string, std::vector<Case>> tests;
  for (const Case& one : cases.all()) {
    if (one.tested) tests[one.test].push_back(one);
  }
  if (tests.empty()) throw std::invalid_argument(fmt::format("{} has no case to test", cases.suite()));
  for (const auto& test : tests) {
    ::testing::RegisterTest(cases.suite().c_str(), test.first.c_str(), nullptr, nullptr, file, line,
                            [sizes = test.second]() -> GpuTest* { return new SizesTest{sizes}; });
  }
  return true;
}

// CUDA starts here and not in SetUpTestSuite, where a failure would be reported as a skip.
void GpuTest::SetUp() {
  if (const std::string fault = first_sticky_fault(); !fault.empty()) {
    GTEST_SKIP() << "not run, because the CUDA context was broken by " << fault;
  }
  set_current_activity(current_test_name());
  KG_CUDA(cudaFree(nullptr));
  // From here on, since a workload's constructor may allocate too.
  static const detail::AllocationWatch watch;
}

void GpuTest::TearDown() {
  if (IsSkipped()) return;
  if (const std::string fault = first_sticky_fault(); !fault.empty()) {
    // The tests that follow are skipped, so this one must not pass even if it swallowed the error.
    if (!HasFailure()) ADD_FAILURE() << "the CUDA context was broken by " << fault;
    return;
  }
  if (HasFatalFailure() && cudaFree(nullptr) == cudaErrorInsufficientDriver) return;
  KG_CUDA(cudaGetLastError());
  KG_CUDA(cudaDeviceSynchronize());
}

::testing::Matcher<const Check&> IsCorrect() {
  return ::testing::MakeMatcher(new CorrectMatcher);
}

::testing::Matcher<const Check&> HasFault(Fault fault, std::string words) {
  return ::testing::MakeMatcher(new FaultMatcher{fault, std::move(words)});
}

}  // namespace kg
