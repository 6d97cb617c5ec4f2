#include "report/sentences.hpp"

namespace kg::gate::report {

const char* sentence_of(Why why) {
  switch (why) {
    // Any item
    case Why::quotation:
    case Why::list: return "{}";
    case Why::waived: return "waived until {}: {}";
    case Why::waiver_expired: return "its waiver expired on {} ({})";
    case Why::accepted_in_this_change: return "accepted in this change: {}";
    case Why::software_changed_too: return "{} changed too";
    case Why::environments_share:
      return "the baseline's commit does no better today, so the new software is the cause";

    // A benchmark
    case Why::skip_without_reason: return "no reason was given";
    case Why::skip_replaces_a_time:
      return R"(the baseline has a time for it, and the policy does not say "may_skip")";
    case Why::only_in_the_baseline: return "it is in the baseline, but did not run";
    case Why::only_in_a_programs_baseline: return "it is in the baseline of the program {}, but did not run";
    case Why::only_in_the_base: return "only the base build has it";
    case Why::may_be_a_rename:
      return R"(if this is "{}" under a new name, its time changed by {}; to have that judged, run: kernelgate rename {} {})";
    case Why::base_gave_an_error: return "the base gave no time, but an error: {}";
    case Why::never_paired: return "no pair of processes has it on both sides";
    case Why::timed_differently: return "the baseline timed it {}, and it is now timed {}";
    case Why::time_converted:
      return "the earlier time is converted, because Google Benchmark 1.9 stopped dividing by the threads";
    case Why::unrecorded_mode:
      return "the baseline does not say how it was timed; if that was by manual time, this is only the "
             "launch";
    case Why::unrecorded_timer: return "the baseline does not say whether its timer was {} too";
    case Why::unrecorded_thread_division:
      return "Google Benchmark 1.9 stopped dividing by the threads, and the baseline does not say which "
             "version it is from";
    case Why::slowdown_could_hide: return "a slowdown of {} could hide: {}";
    case Why::noise_is: return "the noise is ±{}";
    case Why::other_sm_clock: return "the SM clock was {:.0f} MHz, and {:.0f} MHz for the baseline";
    case Why::other_memory_clock: return "the memory clock was {:.0f} MHz, and {:.0f} MHz for the baseline";
    case Why::cards_own_time: return "this card's own time is {} from the baseline's";
    case Why::cards_differ: return "cards of this model differ by {}";
    case Why::probably_slower: return "probably slower, but there are too few runs to be sure";
    case Why::beyond_tolerance_within_noise: return "beyond the tolerance, but within this runner's noise";
    case Why::outliers_left_out:
      return "{} of {} runs were far slower and are left out; with all, the change is {}";
    case Why::heavier_tail:
      return "some calls are far slower than the median: the mean is {:.2f} times the median and was {:.2f}, "
             "so the mean changed by {}";
    case Why::unjudged_tail:
      return "some calls are far slower than the median: the mean is {:.2f} times the median, and no "
             "reference says whether that is new";
    case Why::drifted:
      return "accepted steps have drifted {} from the best time, {}; accept that with --accept-drift";
    case Why::above_its_best: return "{} above its best accepted time";
    case Why::slower_but: return "slower, but {}";
    case Why::measured_without_slices:
      return "measured a process at a time, which was steadier than slices; those read {}";
    case Why::left_to_no_budget: return "it is left to budgets, but none matches it";
    case Why::against_the_baseline_because: return "against its baseline, because {}";
    case Why::against_the_edited_baseline: return "against its baseline, which this change edits";
    case Why::baseline_too_coarse: return "its baseline cannot rule out the paired tolerance of {}";
    case Why::shares: return "{} since the baseline: environment {}, code {}";
    case Why::other_card_same_kernels:
      return "this is another card than the baseline's, and its kernels and launches are the same";
    case Why::other_card_unknown_kernels:
      return "this is another card than the baseline's, and nothing says whether the code changed";
    case Why::iterations_changed:
      return "the iteration count went from {} to {}; each iteration changed by {}";
    case Why::tuned_differently: return "the autotuner of {} chose ({}) before, and now ({})";

    // Why a benchmark is slower
    case Why::cannot_tell_whose_kernels:
      return "no cause is sought, because a trace of its command cannot tell its slower benchmarks apart";
    case Why::no_time_to_explain: return "not looked into, for lack of time";
    case Why::no_time_for_counters: return "there was no time to read its counters";
    case Why::part_takes_longer: return "{0} take {1} longer, for the same bytes";
    case Why::more_of_a_part: return "{2}, which takes {1}";
    case Why::idle_for_longer: return "the host leaves the GPU idle for {1} longer between the same calls";
    case Why::idle_through_calls: return "{2}: the GPU is idle for {1} longer";
    case Why::more_calls: return "it makes {}";
    case Why::lost_overlap: return "work that ran side by side now takes turns, for {1} longer";
    case Why::lost_on_the_host:
      return "the GPU does the same work in the same time, so the {} are lost on the host";
    case Why::kernel_is_new: return "it is new, and takes {}";
    case Why::launched_more_often: return "it is launched {} times, up from {}";
    case Why::replaces_a_faster_kernel: return "it runs in place of {}, which was faster";
    case Why::fewer_fit_an_sm: return "{} per SM, down from {}, through {}";
    case Why::through_registers: return "registers ({} -> {})";
    case Why::through_shared_memory: return "shared memory ({} -> {} bytes)";
    case Why::through_its_block_size: return "its block size ({} -> {} threads)";
    case Why::grid_has_a_tail:
      return "its last wave leaves SMs idle: {:.0f} blocks make {:.3f} waves, and made {:.3f}";
    case Why::grid_is_small:
      return "too few threads to fill the GPU: {:.0f} blocks of {}, where there were {:.0f} of {}";
    case Why::blocks_are_smaller:
      return "the same code has more blocks to start: {:.0f} of {} threads, where it had {:.0f} of {}";
    case Why::grid_is_larger: return "the same code has more to do: {:.0f} blocks, up from {:.0f}";
    case Why::lost_tensor_cores: return "it has lost its Tensor Core instructions";
    case Why::spills_to_local_memory: return "it now spills to local memory, with {} registers";
    case Why::spills_more_often: return "it spills more: {:.1f} times as many {}";
    case Why::computes_in_fp64: return "it now computes in FP64";
    case Why::divides: return "it now divides, which takes many instructions";
    case Why::executes_more_of_a_kind: return "it executes {:.1f} times as many {}";
    case Why::sleeps: return "it now sleeps";
    case Why::waits_at_a_fence: return "it now waits at a memory fence";
    case Why::uses_atomics: return "it now uses atomics";
    case Why::narrower_access: return "{} are narrower, {:.0f} bytes where they were {:.0f}";
    case Why::lost_unrolling:
      return "a loop has lost unrolling: its code holds {:.0f} loads and operations, down from {:.0f}";
    case Why::no_longer_coalesced: return "{} are no longer coalesced, {:.1f} sectors where 1.0 is ideal";
    case Why::less_coalesced:
      return "{} are less coalesced, {:.1f} sectors where they took {:.1f} and 1.0 is ideal";
    case Why::bank_conflicts:
      return "bank conflicts in shared memory, {:.1f} passes where it took {:.1f} and 1.0 is ideal";
    case Why::diverges: return "its warps diverge: {:.1f} of 32 threads are active, down from {:.1f}";
    case Why::more_traffic: return "more traffic: it moves {} to and from memory, up from {}";
    case Why::more_cache_misses:
      return "the same accesses miss the caches more: it moves {} to and from memory, up from {}";
    case Why::more_instructions: return "it executes {} more instructions, above all {}";
    case Why::stalls_more: return "its warps wait more for {}: {} of their time, up from {}";

    // Pairing with the baseline's commit. Each cause has the change from the stored time.
    case Why::beside_the_baselines_commit: return "paired with the baseline's commit, because {}";
    case Why::could_not_be_paired:
      return "only the baseline's commit can judge it, because {}, and that could not be paired with";
    case Why::guessed_commit_may_be_slower:
      return "the recorded commit is gone, and the one in its place may be as much slower";
    case Why::paired_as_far_slower: return "it read {} against a stored time that depends on the host";
    case Why::paired_for_other_kernels:
      return "its kernels or launches are not the baseline's ({} against the stored time)";
    case Why::paired_at_night: return "this is the nightly tier ({} against the stored time)";
    case Why::paired_on_another_host:
      return "this host seems faster than the baseline's ({} against the stored time)";
    case Why::paired_on_another_card: return "it read {} on another card than the baseline's";
    case Why::paired_for_new_software: return "it read {} under other software than the baseline's";
    case Why::paired_as_undecided: return "the baseline left it undecided at {}";

    // A ratio rule or a budget
    case Why::ratio_undecided: return "the ratio lies between {:.3f} and {:.3f}";
    case Why::counter_undecided: return "its mean lies between {} and {}";
    case Why::one_side_unmeasured: return "one side could not be measured";
    case Why::one_side_skipped: return "one side was skipped";
    case Why::one_side_missing: return "one program must give the {} of both {} and {} ({})";
    case Why::other_builds_ratio: return "the base build's ratio on this card is {:.3f}";
    case Why::base_is_no_better: return "the base is as far beyond it";
    case Why::baselines_commit_does_better:
      return "the baseline's commit does better today, so the code is the cause";
    case Why::beyond_the_limit_but: return "beyond it, but {}";
    case Why::benchmark_skipped: return "the benchmark was skipped";
    case Why::memory_not_counted:
      return "some of its memory cannot be counted, such as that in a pool of CuPy, JAX or RMM";
    case Why::no_counters:
      return "it does not report a number for {} in every process, and has no other counters";
    case Why::counter_lacking:
      return "it does not report a number for {} in every process; its other counters are: {}";
    case Why::could_not_be_traced: return "it could not be traced: {}";
    case Why::number_of_calls_varies:
      return "its MinTime or MinWarmUpTime lets the number of calls vary, so it has no exact counts";
    case Why::no_reference_yet: return "it has no reference yet";
    case Why::counter_not_recorded: return "the baseline has not recorded it";
    case Why::counter_new_since_the_base: return "the base does not report it";
    case Why::in_the_base: return "in the base, {}";

    // The card
    case Why::card_was_throttled: return "the card was throttled: {}";
    case Why::card_stopped_answering: return "the GPU stopped answering";
    case Why::one_other_process: return "1 other process is using the GPU";
    case Why::other_processes: return "{} other processes are using the GPU";
    case Why::card_is_busy: return "something else keeps the GPU {}% busy";
    case Why::card_was_shared: return "Another process was using the GPU during this run.";
    case Why::pairs_were_diluted:
      return "No pair can pass while {}. That work is timed on both sides, and makes a slowdown look "
             "smaller.";
    case Why::unfit_to_be_timed: return "not fit to be timed";
    case Why::card_has_other_users: return "{}: {}.";
    case Why::free_the_card:
      return "Find the other user with nvidia-smi and stop it, or give the gate a card of its own with "
             "CUDA_VISIBLE_DEVICES.";
    case Why::card_is_throttled: return "{} is throttled: {}.";
    case Why::check_the_cooling:
      return "Check the card's cooling and power supply: nvidia-smi -q -d PERFORMANCE,TEMPERATURE,POWER";
    case Why::at_its_power_cap:
      return "{} is at its power cap. That is allowed: its clocks are compared with the baseline's.";
    case Why::one_process_at_a_time: return "{} takes one process at a time, so tests run one after another.";
    case Why::nvml_does_not_answer:
      return R"({}: NVML does not answer ({}), so driver, clocks and other users are unknown. In a container, add the driver capability "utility".)";
    case Why::no_baseline_for_this_hardware: return "There is no baseline for this hardware.";
    case Why::record_one: return "Record one: {}";
    case Why::runner_is_fit: return "Nothing to do. The runner is fit.";

    // A program as a whole
    case Why::no_baseline: return "There is no baseline for this GPU, so no time was judged.";
    case Why::other_hardware: return "The baseline is from other hardware, so no time was judged: {}.";
    case Why::baseline_names_no_gpu: return "No time was judged, because the baseline names no GPU.";
    case Why::results_name_no_gpu: return "No time was judged, because the results name no GPU.";
    case Why::other_host: return "No time was judged, because no GPU is named, and the host is another: {}.";
    case Why::no_gpu_named: return "The results name no GPU, and nothing says that the machine is another.";
    case Why::changed_since_the_baseline: return "Changed since the baseline: {}.";
    case Why::nothing_timed: return "No benchmark was timed.";
    case Why::nothing_compared:
      return "No time of {} was compared: it has none of the base's benchmarks, timed in the same way.";
    case Why::base_failed: return "No time was compared. {}";
    case Why::baseline_stands_in: return "The base cannot judge {}, so its baseline does. {}";
    case Why::base_alone_decided:
      return "This card has no baseline, so the base alone decided. To record one: {}";
    case Why::baseline_has_moved:
      return "As fast as the base but slower than the baseline, so the runner or the base has moved: {}.";
    case Why::baseline_is_stale:
      return "The baseline is stale: it would let the faster benchmarks slow down again unseen.";
    case Why::new_benchmarks_are_not_gated: return "New benchmarks are not gated until they have a baseline.";
    case Why::baselines_commit_failed: return "The baseline's commit could not be paired with. {}";
    case Why::baselines_commit_is_gone:
      return "The baseline's commit ({}) is not in this repository. Used {}, which added that recording.";
    case Why::could_not_trace_the_cause: return "{} could not be traced for the cause: {}";
    case Why::no_disassembler:
      return "Causes in the machine code need nvdisasm. Install it with the CUDA Toolkit, and put it on "
             "PATH.";
    case Why::disassembler_failed: return "The machine code could not be read: nvdisasm {}";
    case Why::no_profiler:
      return "Causes such as uncoalesced access need Nsight Compute. Install it, and put ncu on PATH.";
    case Why::counters_are_forbidden:
      return "Causes such as uncoalesced access need the GPU's counters, which this user may not read. Load "
             "the nvidia module with NVreg_RestrictProfilingToAdminUsers=0, or give the container SYS_ADMIN.";
    case Why::profiler_failed:
      return "Causes such as uncoalesced access need Nsight Compute, which failed: {}";
    case Why::no_line_information:
      return "The slower kernel has no line information. Compile it with -lineinfo, which leaves its machine "
             "code as it is.";
    case Why::run_did_not_end: return "The run was stopped before its end. This is what it had found.";
    case Why::same_error_in: return "The same in {} more: {}";
    case Why::other_errors_in: return "{} more failed in other ways: {}";
    case Why::more_in_the_report: return "{} more rows and notes are in the report.";
    case Why::give_it_more_time: return "Run it again, with time to finish.";
    case Why::not_in_slices:
      return "{} was measured a process at a time, which is noisier than taking turns: {}.";
    case Why::never_waits: return "the tracer found no wait for the GPU at which to pause it";
    case Why::slower_in_turns: return "its times grow when the tracer pauses it";
    case Why::fails_in_turns: return "it fails when it takes turns";
    case Why::several_processes: return "several of its processes use the GPU";
    case Why::several_cards: return "it uses several cards";
    case Why::base_cannot_take_turns: return "not every benchmark of the base can take turns";
    case Why::card_is_exclusive: return "the card is in exclusive-process mode";
    case Why::no_room_for_two: return "the card has no room for two";
    case Why::another_order: return "the change runs its benchmarks in another order";
    case Why::trace_has_no_range:
      return "{} marks no NVTX range, so its time is that of the whole program, with its set-up. Put a range "
             "around the work that matters. A script that calls do_bench needs none: gate python3 -m "
             "kernelgate --out {{out}} SCRIPT.";

    // What to do about a program
    case Why::nothing_to_do: return "Nothing to do.";
    case Why::fix_what_is_listed: return "Fix what is listed above, and run it again.";
    case Why::fix_the_errors: return "Fix the benchmarks that ended in an error.";
    case Why::fix_or_record: return "Fix the slowdown, or accept it: {} --reason '...'";
    case Why::fix_or_waive: return "Fix the slowdown, or add a waiver to the policy.";
    case Why::fix_waive_or_record:
      return "Fix the slowdown, waive it in the policy, or accept it: {} --reason '...'";
    case Why::fix_before_updating:
      return "Fix what the code lost before you update the baseline, or the update will hide it.";
    case Why::restore_or_record: return "Restore the benchmark, or accept it: {} --reason '...'";
    case Why::restore_or_filter: return "Restore the benchmark, or leave it out with --filter.";
    case Why::restore_or_give_reason:
      return R"(Restore the benchmark, or say why it goes: update with --reason, or add to "reasons" in the policy.)";
    case Why::keep_budget_or_record: return "Keep to the budget, or accept the change: {} --reason '...'";
    case Why::keep_budget_or_waive:
      return "Keep to the budget, or accept the change: add a waiver to the policy.";
    case Why::keep_budget_or_give_reason:
      return R"(Keep to the budget, or accept the change: add to "reasons" in the policy.)";
    case Why::keep_or_change_the_budget:
      return "Keep to the budget, or change it in the policy and record the reason there.";
    case Why::restore_the_ratio:
      return "Restore the ratio, or change the rule in the policy and record the reason there.";
    case Why::settle_the_limit:
      return "It is too close to its limit for this runner's noise. Move it clear of the limit, measure on a "
             "quieter runner, or raise KERNELGATE_BUDGET_SECONDS.";
    case Why::remove_the_gap: return "Remove what keeps it from being counted, which is named above.";
    case Why::use_a_working_base: return "Compare with a base that builds and runs.";
    case Why::use_the_baselines_gpu: return "Use the baseline's GPU, or record a baseline for this one: {}";
    case Why::name_the_gpu: return "Name the GPU in both, as --benchmark_context=gpu_name=NAME does.";
    case Why::fetch_or_add_the_card:
      return "Fetch the baseline's commit, or check it out and take this card in: {} --add-card";
    case Why::fetch_or_record: return "Fetch the baseline's commit, or commit a new baseline: {}";
    case Why::add_the_card: return "So that this card is known next time: {} --add-card";
    case Why::add_the_card_with_a_reason:
      return "So that this card is known next time: {} --add-card --reason '...'";
    case Why::change_the_limit:
      return "The code is no worse. Change the limit in the policy and record the reason there, or go back "
             "to the old software.";
    case Why::accept_the_environments_share:
      return "The code is not slower. Accept the environment's share: {} --reason '...'";
    case Why::attribute_then_record:
      return "Tell the new software's share from the code's with {}, then accept it: {} --reason '...'";
    case Why::record_the_counters: return "Record what the budgets ask for: {}";
    case Why::record_the_skips: return "If they cannot run on this GPU, record that: {}";
    case Why::record_the_replacements: return "Record them, so that they are gated: {} {} --reason '...'";
    case Why::record_if_timed_as_meant: return "If it is timed as you mean it, record it: {}";
    case Why::record_them: return "Record them: {}";
    case Why::keep_the_gain: return "Keep the gain: {}";
    case Why::measure_on_a_quiet_runner:
      return "Measure again on a quiet runner; kernelgate doctor and kernelgate calibrate show what disturbs "
             "it.";

    // The base
    case Why::base_is: return "The base is commit {}.";
    case Why::base_is_the_merge_base: return "The base is commit {}, the merge base of HEAD and {}.";
    case Why::builds_differ_in_options: return "The two builds differ in their options: {}.";
    case Why::earlier_commit_judges: return "The base does not build, so the earlier commit {} judges. {}";
    case Why::baselines_stand_in: return "The base cannot judge, so the baselines do. {}";
    case Why::may_read_what_changed: return "These count as changed, because they may read {}: {}.";
    case Why::unexplained_settings:
      return "The base was given these settings of this build, which neither the command line nor a preset "
             "explains: {}.";
    case Why::everything_ran: return "Everything ran, because the change gives tests another environment.";
    case Why::base_has_none_of_these:
      return "No time was compared: the base build has none of these benchmarks.";
    case Why::use_a_base_that_has_them: return "Compare with a base that has them.";
    case Why::program_only_in_the_other_build:
      return "The program {} is missing: only the base build has it.";
    case Why::restore_or_name_programs: return "Restore the program, or name the programs to compare.";
    case Why::left_out_without_baseline: return "{} has no baseline for this hardware, and was left out.";
    case Why::columns_of_attribute:
      return "The baseline column is the baseline's code, measured today. So the change column is the code's "
             "share.";

    // Tests
    case Why::ctest_says_it_failed: return "CTest says that it failed.\n{}";
    case Why::test_is_disabled: return "it is disabled, or says that it skips";
    case Why::killed: return "It started, but was killed before it ended.";
    case Why::test_process_failed: return "It {}";
    case Why::no_case_ran: return "No test ran. It {}";
    case Why::undeclared_skips: return "{} skipped without a declared reason; use KERNELGATE_REQUIRE.";
    case Why::rerun_failed_tests:
      return "Fix the failed tests. Rerun them with: ctest --rerun-failed --output-on-failure";
    case Why::test_is_gone: return "The test {} is gone: the base runs it, and this change does not.";
    case Why::cases_are_gone: return "The base runs these cases, and this change does not: {}";
    case Why::pytest_failed: return "No case failed, but pytest {}";
    case Why::make_pytest_pass: return "Make pytest pass with those arguments.";
    case Why::every_case_skipped: return "Every case was skipped, so nothing was checked.";
    case Why::no_case_passes_anywhere: return "No case passes, and the same ones fail in the base.";
    case Why::make_a_case_run: return "Give the runner what the cases need, which their messages name.";
    case Why::rerun_one_pytest_case: return "Fix the failed tests. Rerun the first with: pytest {}";
    case Why::no_results_from:
      return "No results came from {}: its runner is offline, or its job was cancelled or died.";
    case Why::bring_the_runner_back: return "Bring the {} runner back, and run its job again.";
    case Why::results_are_partial: return "The results from {} are partial. They lack {}.";
    case Why::packed: return "Nothing has run yet. The builds are in {}.";
    case Why::run_the_pack: return "Run them on a machine with the GPU: kernelgate ci --from {}";
    case Why::run_the_rest:
      return "Run the rest too. A test that pull requests need not run takes the label nightly.";
    case Why::rerun_one_test: return "Fix the failed tests. Rerun one with: {} --gtest_filter={}";
    case Why::no_test_ran: return "No test ran.";
    case Why::enable_testing: return "Call enable_testing() in the top CMakeLists.txt.";
    case Why::ctest_itself_failed: return "No test failed, but ctest {}";
    case Why::read_ctests_output: return "Read what ctest printed.";
    case Why::ctest_did_not_run: return "CTest did not run {}.";
    case Why::remove_what_stops_ctest: return "Remove what stops it from the test preset, such as showOnly.";
    case Why::runs_on_a_newer_card:
      return "The {} build runs on {} here. That checks its results, not its times or its limits.";

    // The sanitizer
    case Why::sanitizer_found_errors: return "{} found errors:\n{}";
    case Why::no_clean_summary: return "The sanitizer gave no clean summary. It {}";
    case Why::unreported_faults:
      return "{} hit an illegal address that memcheck did not report, in {} of {}.";
    case Why::unreported_faults_excused:
      return "{} hit an illegal address that memcheck did not report, in {} of {}. The sanitizer "
             "itself can cause that, and the last was clean.";
    case Why::unreported_faults_unsettled:
      return "{0} hit an illegal address that memcheck did not report, in {1} of {2}. The time ran "
             "out before more could tell whether the sanitizer caused it.";
    case Why::sanitizer_not_installed: return "compute-sanitizer is not installed";
    case Why::sanitizer_lacks_the_card: return "compute-sanitizer does not support this card";
    case Why::no_case_ended_in_time: return "no case ran to its end under the sanitizer";
    case Why::sanitizer_was_clean:
      return "The sanitizer found {} of the changed programs clean. initcheck and synccheck are left for the "
             "night.";
    case Why::sanitizer_left_for_the_night:
      return "memcheck or racecheck, for lack of time in the sanitizer's {:g} s";
    case Why::sanitizer_because: return "memcheck and racecheck, because {}";
    case Why::sanitizer_saw_no_cuda: return "{}, because it saw the test make no CUDA call";
    case Why::fails_under_the_sanitizer: return "{}, because the test fails under it with nothing found";
    case Why::hazard_in_a_library:
      return "racecheck, because it first finds hazards in kernels without line information";
    case Why::left_out_of_racecheck: return "racecheck, because the name says MemcheckOnly";
    case Why::left_out_of_delays: return "races, because the name says NoDelays";
    case Why::not_sanitized: return "races and the sanitizer, because the program lacks SANITIZE";
    case Why::rerun_under_the_sanitizer:
      return "Fix what failed under the sanitizer. To see it again: KERNELGATE_SANITIZER={0} "
             "compute-sanitizer --tool {0} {1}";

    // Races
    case Why::delays_need_nvcc: return "nvcc is not installed, and the delays must be compiled for the card";
    case Why::patch_does_not_compile: return "nvcc could not compile the delays. It {}";
    case Why::cannot_be_patched: return "Compute Sanitizer cannot patch this test on this card: {}";
    case Why::races_because: return "races, because {}";
    case Why::some_races_because: return "races in some kernels, because {}";
    case Why::races_within_unpatched: return "races inside kernels without line information: {}";
    case Why::no_time_for_races: return "races, for lack of time in {:g} s";
    case Why::no_time_for_all_schedules: return "some schedules of delays, for lack of time in {:g} s";
    case Why::fails_by_itself: return "it fails without delays";
    case Why::launches_nothing: return "it launches no kernel and queues no copy";
    case Why::copies_in_a_graph:
      return "a missing edge after a copy or a fill in a graph, because only its kernels can be delayed";
    case Why::first_run_never_ended: return "Its first run did not end, and was stopped.";
    case Why::runs_differ: return "it launches other code in each run, so no delay met its kernel";
    case Why::no_run_was_delayed: return "no test ran under delays";
    case Why::nothing_to_delay:
      return "It passed, but launched no kernel and queued no copy, so nothing could be delayed.";
    case Why::sites_not_reached: return "It reaches none of these sites, so the code may have changed: {}";
    case Why::name_a_test_with_kernels:
      return "Give a command that launches kernels, and leave out --site after an edit.";
    case Why::race_found: return "It passes without delays. {}\n{}";
    case Why::race_between_warps: return "It fails when some warps of {} are late at\n{}";
    case Why::race_between_lanes:
      return "It fails when this load of {} overtakes another lane's store, as it may without "
             "__syncwarp:\n{}";
    case Why::race_between_streams:
      return "It fails when {} is late on its stream, so something does not wait for that.";
    case Why::race_without_a_site: return "It fails when its kernels are slowed, at no one site: {}";
    case Why::replay_the_race: return "Fix the race. To see it again: {}";
    case Why::failure_not_repeated:
      return "It failed under delays, but too seldom to tell whether they are the cause:\n{}";
    case Why::search_for_longer: return "Search for longer: {}";
    case Why::fails_without_delays: return "It fails without any delay:\n{}";
    case Why::make_it_pass_first: return "Make it pass by itself first: {}";
    case Why::hangs_under_delays: return "It ran far longer than delays can explain, and was stopped.";
    case Why::look_for_a_deadlock: return "Look for a wait that never ends when some warps are late.";
    case Why::fails_only_in_company:
      return "{} failed only beside other runs, so it went on one run at a time.";
    case Why::passed_under_delays: return "{} passed under delays on streams and in {}: {}.";
    case Why::passed_under_stream_delays: return "{} passed under delays on streams.";
    case Why::passed_at_those_sites: return "{} passed under delays at {}.";
    case Why::sanitizer_library_not_installed:
      return "compute-sanitizer and its libsanitizer-public.so are not installed";

    // Coverage
    case Why::kernels_not_timed: return "No benchmark timed these changed kernels: {}.";
    case Why::cover_the_kernels:
      return "Give those kernels a test and a benchmark, or excuse them under \"coverage\" in the policy.";
    case Why::coverage_of_unreadable:
      return "which kernels changed in {}, because nvcc was given no --no-compress or no real architecture";
    case Why::kernels_share_a_symbol: return "several kernels are called {}";
    case Why::only_ci_sees_launches: return "only kernelgate ci sees what the project's own tests launch";
    case Why::failed_beside_other_cases:
      return "{} passes in a process of its own, but failed after its program's earlier cases. They may "
             "leave state behind.";
    case Why::coverage_of_children: return "launches from the device are not seen";
    case Why::coverage_is_needed: return "The policy demands coverage, but the gate could not see {}.";
    case Why::let_launches_be_seen: return "Remove that cause, and run kernelgate ci again.";
    case Why::coverage_unseen: return "which changed kernels were {}, because {}";
    case Why::coverage_no_longer_required: return "its changed kernels no longer have to be {}";
    case Why::kernels_not_tested: return "No test launched these changed kernels: {}.";

    // Kernels' resources
    case Why::kernel_on_architecture: return "{} on {}: {}";
    case Why::resource_regression: return "{} ({})";
    case Why::now_spills: return "it now spills";
    case Why::spills_more: return "it spills more";
    case Why::lost_occupancy: return "it lost occupancy";
    case Why::kernel_needs_more: return "a kernel needs more of the SM than before";
    case Why::resources_by_the_base:
      return "There is no resource baseline {}, so the base's build was the reference.";
    case Why::resources_without_reference:
      return "There is no resource baseline {} and no base, so differences do not block.";
    case Why::resources_by_another_nvcc:
      return "There is no resource baseline {} and no base, so differences do not block. Shown against {}.";
    case Why::block_does_not_fit:
      return "a block of {} threads with {} registers and {} shared bytes does not fit an SM";
    case Why::new_kernel: return "new, with {} registers and {} spill bytes";
    case Why::may_have_lost_occupancy:
      return "it may have lost occupancy, since this architecture's limits are not known ({})";
    case Why::no_longer_built: return "no longer built";
    case Why::record_the_resources: return "Record today's resources: {}";
    case Why::reduce_or_accept_resources:
      return "Bring the kernel's needs back down, or accept them: {} --reason '...'";
    case Why::resources_need_a_reason:
      return "Nothing was written. To accept a spill or lost occupancy, add --reason '...'";

    // Updating baselines
    case Why::needs_a_reason: return "needs a reason";
    case Why::would_drift: return "it would be {} from its best accepted time, past the limit of {}";
    case Why::rule_no_longer_holds:
      return R"({}: the rule "{}" no longer holds, at {:.3f}. If that is expected, set "at_least" to {} and add a reason.)";
    case Why::limit_is_not_met: return "{}: the limit on {} is not met, and no baseline changes that.";
    case Why::runs_spread_too_far:
      return "The runs of {} spread so far that a slowdown of {} would hide in them.";
    case Why::runner_is_noisy:
      return "This runner is noisy, so the baselines of {} are less precise than their tolerance. The worst "
             "would hide {}.";
    case Why::times_cannot_be_a_baseline: return "These times cannot be a baseline: {}.";
    case Why::more_than_cards_differ_by: return "that is more than cards differ by";
    case Why::code_may_differ: return "its code may not be the baseline's";
    case Why::nothing_written: return "Nothing was written. {}";
    case Why::fix_errors_and_skips:
      return "Fix the benchmarks that ended in an error or skipped without a reason.";
    case Why::retry_on_a_cool_card: return "Try again when the card is cool and idle.";
    case Why::retry_or_accept_the_clocks:
      return "Try again when the card is cool and idle, or accept its other clocks with --reason '...'";
    case Why::win_back_or_accept_drift: return "Win the time back, or add --accept-drift --reason '...'";
    case Why::add_a_reason: return "To accept what is slower or gone, add --reason '...'";
    case Why::record_on_a_quieter_runner:
      return R"(Record on a quieter runner, or if the host decides that time, give it "gate": "ratio".)";
    case Why::add_the_card_at_its_commit:
      return "Nothing was written. Add the card at the baseline's commit, or accept it with --reason '...'";
    case Why::nothing_recorded:
      return R"(Nothing was recorded. A baseline needs runs in which every benchmark works. An error that only means a skip can be declared with "skip_message" in a --policy: the whole message, with * for what varies.)";
    case Why::answer_below: return "Check the table, and answer below.";
    case Why::nothing_moved: return "Nothing to do. Nothing moved, so the baselines stay as they are.";
    case Why::wrote: return "Wrote {}";
    case Why::review_and_commit: return "Review the diff, and commit it.";
    case Why::update_not_accepted: return "The update was not accepted, so nothing was written.";
    case Why::run_again_with_yes: return "To accept it, run it again with --yes.";
    case Why::no_correctness_tests: return "The build has no test labelled correctness.";

    // How a change loosens its gate
    case Why::loosened_without_reason: return "{}: {}. No reason is recorded.";
    case Why::loosened_with_reason: return "{}: {}. Reason: {}";
    case Why::gate_loosened_without_reason: return "{}. No reason is recorded.";
    case Why::gate_loosened_with_reason: return "{}. Reason: {}";
    case Why::record_why:
      return R"(Record why: update with --reason, or add {{"match": ..., "reason": ...}} to "reasons" in the policy.)";
    case Why::baseline_removed: return "its baseline is removed";
    case Why::baseline_passes_more: return "its baseline goes from {} to {}, and passes up to {} more";
    case Why::recorded_timing_changed: return "it is timed {}, no longer {}";
    case Why::recorded_clocks_raised: return "its recorded clocks are raised, which excuses a slower time";
    case Why::recorded_tail_grew: return "its mean goes from {:.2f} to {:.2f} times its median";
    case Why::best_time_reset: return "its best time is reset from {} to {}";
    case Why::recorded_counter_removed: return "its recorded {} is removed";
    case Why::recorded_counter_worse: return "its recorded {} goes from {} to {}";
    case Why::budget_removed: return "its budget for {} is removed";
    case Why::budget_moved: return "its budget for {} goes to {}";
    case Why::budget_tolerates_more: return "its budget for {} may tolerate more";
    case Why::budget_of_no_worse: return "no worse {}";
    case Why::budget_of_at_most: return "{} of at most {}";
    case Why::budget_of_at_least: return "{} of at least {}";
    case Why::rule_no_longer_binds: return "the rule no longer binds on {}";
    case Why::rule_lowered: return "the rule goes from {} to {}";
    case Why::waived_until: return "waived until {}";
    case Why::renamed_into_a_waiver: return "its new name is under a waiver";
    case Why::is_new_but: return "{} is new; {}.";
    case Why::resource_baseline_removed: return "the resource baseline is removed";
    case Why::kernel_line_removed: return "its line is removed";
    case Why::in_the_file: return "in {}, {}";
    case Why::tolerance_raised: return "its tolerance goes from {} to {}";
    case Why::floor_raised: return "its floor rises to {}";
    case Why::paired_tolerance_raised: return "its paired tolerance goes from {} to {}";
    case Why::must_see_raised: return "a slowdown of {} may now hide";
    case Why::drift_limit_raised: return "its drift limit rises to {}";
    case Why::time_no_longer_gated: return "its time is no longer gated";
    case Why::may_now_skip: return "it may now skip";
    case Why::error_now_a_skip: return R"(the error "{}" now counts as a skip)";
    case Why::renamed: return "{} is renamed to {}.";
    case Why::not_reviewed: return "This could not be reviewed: {}";
    case Why::outcome_read_otherwise: return "{}: CTest is told to read its outcome otherwise";
    case Why::gate_no_longer_runs: return "{}: it no longer runs on a pull request";
    case Why::program_only_in_the_base: return "The program {} is missing: only the base has it";
    case Why::definition_changed: return "{}: {}, so it may do less work than the base's";
    case Why::no_longer_sanitized: return "{}: the sanitizer no longer runs it on a pull request";
    case Why::preset_environment_changed:
      return "The test preset {}: its environment changes in {}, and both sides run in the new one";
    case Why::preset_leaves_out: return "The test preset {}: its filter now leaves out {}";
    case Why::undo_or_give_reason:
      return R"(Undo it, or add {{"match": "{}", "reason": ...}} to "reasons" in the policy.)";

    // The audit
    case Why::unknown_gpu:
      return R"({}: "gpus" holds "{}", which is no preset and has no baselines; those are {})";
    case Why::misspelt_gpu:
      return R"({}: "gpus" holds "{}", which is no preset and has no baselines; those are {}. Write "{}")";
    case Why::correct_the_policy: return "Correct the policy.";
    case Why::empty_gpus: return R"({}: it has an empty "gpus", so it binds nowhere; "*" names all)";
    case Why::unmatched_so_far: return "{} that is known so far; {} names its benchmarks only by running";
    case Why::program_of_baseline_missing:
      return "{} is missing: {} is its baseline, but the build has no such program.";
    case Why::restore_the_program:
      return "Restore the program, or delete its baseline and record the reason in the policy.";
    case Why::baseline_in_wrong_folder:
      return "{}: no runner reads it, because its GPU's baselines are in the folder {}";
    case Why::move_the_file: return "Move the file.";
    case Why::unread_file: return "{}: the gate does not read it; a baseline is GPU/PROGRAM.json";

    // Bisection
    case Why::loss_between_commits: return "{} changed by {} from the good commit to the bad one";
    case Why::loss_is_noise: return "{}, which is no slowdown beyond the noise.";
    case Why::loss_has_a_culprit: return "{}. The culprit is {}, with {} beside its parent.";
    case Why::loss_among_broken_commits:
      return "{}. The {} lie after {} and up to {}. The commits between them do not build or run.";
    case Why::loss_is_spread:
      return "{}. The loss is spread over several commits, after {} and up to {}. Half of it is reached at "
             "{}, which adds {}.";
    case Why::hang_has_a_culprit: return "{} runs past its time limit at the bad commit. The culprit is {}.";
    case Why::hang_began_in_a_range:
      return "{} runs past its time limit at the bad commit. That began after {} and up to {}.";
    case Why::read_the_change: return "Read the change: git diff {} {}";
    case Why::name_other_commits:
      return "Name other commits. If the driver or the card may be the cause, try kernelgate attribute.";
    case Why::bisect_parts: return "Bisect parts of that range to find each step.";
    case Why::stepped_round: return "Stepped round {}: {}";

    // Files and arguments
    case Why::correct_the_input: return "Correct that file or argument, and run it again.";
    case Why::correct_the_filter: return "Correct the filter.";
    case Why::no_such_baseline: return "{} does not exist.";
    case Why::unmatched_in_these_files: return "{} in these files";
    case Why::different_commits: return "These verdicts are of different commits: {}.";
    case Why::remove_earlier_verdicts: return "Remove those that an earlier job left.";
    case Why::read_the_jobs_log: return "Read that job's log.";
    case Why::no_verdicts: return "There are no verdicts in {}.";
    case Why::run_the_gate_first: return "Run the gate first.";
    case Why::job_failed: return "The job {} ended in '{}'.";
    case Why::trace_incomplete: return "The trace is not complete: {}.";
    case Why::trace_again: return "Remove that cause, and trace it again.";
  }
  return "";
}

}  // namespace kg::gate::report
