// Causes, from made-up machine code and counters in the forms that nvdisasm and Nsight Compute print.
#include <fmt/format.h>

#include "explain/explain.hpp"
#include "formats/ncu.hpp"
#include "formats/nvdisasm.hpp"
#include "gate/support.hpp"
#include "model/counts.hpp"
#include "model/kernel_names.hpp"
#include "report/wording.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using testing::ElementsAre;

// `copies` of one instruction, on a source line of their own, with the counts for each execution.
struct Op {
  std::string opcode;
  int copies = 1;
  int executed = 1000;
  int threads = 32;
  int sectors = 0;
  int ideal_sectors = 0;
  int wavefronts = 0;
  std::string stall = "long_scoreboard";
  int samples = 0;
};
using Ops = std::vector<Op>;

const Op kLoad{.opcode = "LDG.E", .sectors = 4, .ideal_sectors = 4, .samples = 1000};
const Op kStore{.opcode = "STG.E", .sectors = 4, .ideal_sectors = 4};
const Op kLoop{"BRA `(.L_x_0)"};
const Kernel kUsualLaunch{
    .name = "k", .launches = 1, .grid = "13200x1x1", .block = "256x1x1", .registers = 32};

KernelSide side_of(const Ops& ops, bool is_counted, const Kernel& launch = kUsualLaunch,
                   int dram_bytes = 1000) {
  std::string text = ".L_x_0:\n";
  std::map<std::string, std::string> cells;
  int offset = 0;
  int line = 0;
  for (const Op& op : ops) {
    text += fmt::format("\t//## File \"/a/k.cu\", line {}\n", ++line);
    for (int copy = 0; copy < op.copies; ++copy, offset += 16) {
      text += fmt::format("        /*{:04x}*/   @!P0 {} R1, R2 ;\n", offset, op.opcode);
      for (const auto& [metric, value] : std::map<std::string, int>{
               {"inst_executed", op.executed},
               {"thread_inst_executed_true", op.executed * op.threads},
               {"memory_l2_theoretical_sectors_global", op.executed * op.sectors},
               {"memory_l2_theoretical_sectors_global_ideal", op.executed * op.ideal_sectors},
               {"memory_l1_wavefronts_shared", op.executed * op.wavefronts},
               {"memory_l1_wavefronts_shared_ideal", op.wavefronts == 0 ? 0 : op.executed},
               {"smsp__pcsamp_warps_issue_stalled_" + op.stall, op.samples}})
        cells[metric] +=
            fmt::format("{}{:#x}: {}", cells[metric].empty() ? "0 (" : "; ", 0x7F000 + offset, value);
    }
  }
  std::string names = R"("dram__bytes_read.sum","sm__warps_active.sum")";
  std::string values = fmt::format(R"("{}","{}")", dram_bytes, launch.registers > 32 ? "1,000" : "2,000");
  for (const auto& [name, cell] : cells) {
    names += ",\"" + name + '"';
    values += ",\"" + cell + ")\"";
  }
  KernelSide side{launch};
  if (is_counted) side.profile = parse_profile("==PROF== Connected\n" + names + "\n\"byte\"\n" + values);
  const Disassembly code = parse_listing(text);
  side.code =
      Code{code, lines_behind({code, code}, {"/", "/"}).changed, side.profile ? &*side.profile : nullptr, 90};
  return side;
}

std::string cause_for(const KernelSide& before, const KernelSide& after, double loss = 0.3) {
  Explanation explanation;
  explain_kernel({before, after, loss, 90, 132}, explanation);
  return report::describe_cause(explanation) + (explanation.place.empty() ? "" : " at " + explanation.place);
}

struct Planted {
  Ops before;
  Ops after;
  std::string cause;
  bool needs_counters = false;
};

TEST(KernelCauses, NameEachKindAndItsLineAndGuessNothingWithoutCounters) {
  const Ops plain{kLoad, {"FMUL", 8}, kStore};
  for (const Planted& each : std::vector<Planted>{
           {plain, {kLoad, {"DMUL", 8}, {"F2F.F32.F64", 8}, kStore}, "it now computes in FP64 at /a/k.cu:3"},
           {plain,
            {kLoad, {"FMUL", 8}, {"MUFU.RCP", 4}, kStore},
            "it now divides, which takes many instructions at /a/k.cu:3"},
           {plain,
            {kLoad, {"FMUL", 8}, {"STL", 2}, kStore},
            "it now spills to local memory, with 32 registers at /a/k.cu:3"},
           {plain, {kLoad, {"FMUL", 8}, {"RED.E.ADD"}}, "it now uses atomics at /a/k.cu:3"},
           {plain,
            {kLoad, {"FMUL", 8}, kStore, {.opcode = "NANOSLEEP", .stall = "sleeping", .samples = 500}},
            "it now sleeps at /a/k.cu:4"},
           {{kLoad, {"HMMA.16816.F32", 4}},
            {kLoad, {"FFMA", 64}},
            "it has lost its Tensor Core instructions at /a/k.cu:2"},
           {{{.opcode = "LDG.E.128", .sectors = 16, .ideal_sectors = 16}},
            {{.opcode = "LDG.E", .copies = 4, .sectors = 16, .ideal_sectors = 4}},
            "loads are narrower, 4 bytes where they were 16 at /a/k.cu:1"},
           {{{"LDS", 8}, kLoop},
            {{"LDS", 1, 8000}, {kLoop.opcode, 1, 8000}},
            "a loop has lost unrolling: its code holds 1 loads and operations, down from 8 at /a/k.cu:1"},
           {plain,
            {kLoad, {"FMUL", 8}, {.opcode = "STG.E", .sectors = 32, .ideal_sectors = 4}},
            "stores are no longer coalesced, 8.0 sectors where 1.0 is ideal at /a/k.cu:3",
            true},
           {{kLoad, {.opcode = "LDS", .wavefronts = 1}},
            {kLoad, {.opcode = "LDS", .wavefronts = 8}},
            "bank conflicts in shared memory, 8.0 passes where it took 1.0 and 1.0 is ideal at /a/k.cu:2",
            true},
           {plain,
            {kLoad, {"FMUL", 8, 2000, 16}, kStore},
            "its warps diverge: 17.8 of 32 threads are active, down from 32.0 at /a/k.cu:2",
            true},
           {plain,
            {kLoad, {"FMUL", 16}, kStore},
            "it executes 80.0% more instructions, above all floating-point instructions at /a/k.cu:2",
            true},
           {{kLoad, {"BAR.SYNC"}},
            {kLoad, {.opcode = "BAR.SYNC", .stall = "barrier", .samples = 1000}},
            "its warps wait more for a barrier: 50.0% of their time, up from 0.0% at /a/k.cu:2",
            true}}) {
    EXPECT_EQ(cause_for(side_of(each.before, true), side_of(each.after, true)), each.cause);
    EXPECT_EQ(cause_for(side_of(each.before, false), side_of(each.after, false)),
              each.needs_counters ? "no cause found" : each.cause);
    EXPECT_EQ(cause_for(side_of(each.after, true), side_of(each.after, true)), "no cause found")
        << each.cause;
  }
  EXPECT_THAT(
      cause_for(side_of(plain, true), side_of({kLoad, kLoad, {"FMUL", 8}, kStore}, true, kUsualLaunch, 1500)),
      HasSubstr("more traffic: it moves 1.5 kB"));
}

TEST(KernelCauses, MustBeAbleToAccountForTheLoss) {
  const Ops before{kLoad, {"FMUL", 400}, kStore};
  const Ops after{kLoad, {"FMUL", 400}, kStore, {"DMUL", 4}};
  EXPECT_THAT(cause_for(side_of(before, true), side_of(after, true), 0.02), HasSubstr("FP64"));
  EXPECT_EQ(cause_for(side_of(before, true), side_of(after, true), 0.3), "no cause found");
  // It is in the code, but never runs.
  EXPECT_EQ(cause_for(side_of(before, true), side_of({kLoad, {"FMUL", 400}, {"DMUL", 400, 0}}, true)),
            "no cause found");
}

TEST(KernelCauses, TellWhatLimitsTheWarpsAtWork) {
  const auto cause_with = [](const Kernel& before, const Kernel& after, double loss = 0.3) {
    return cause_for({before}, {after}, loss);
  };
  const Kernel wide{.grid = "9000x1x1", .block = "384x1x1", .registers = 72};
  EXPECT_EQ(cause_with(wide, {.grid = wide.grid, .block = wide.block, .registers = 94}),
            "1 block per SM, down from 2, through registers (72 -> 94)");
  EXPECT_EQ(cause_with(wide, {.grid = wide.grid, .block = wide.block, .registers = 94}, 3), "no cause found");
  EXPECT_EQ(cause_with(wide, {.grid = wide.grid, .block = wide.block, .registers = 80}), "no cause found");
  EXPECT_EQ(
      cause_with(wide, {.grid = wide.grid, .block = wide.block, .registers = 72, .shared_bytes = 150000}),
      "1 block per SM, down from 2, through shared memory (0 -> 150000 bytes)");
  EXPECT_EQ(cause_with(kUsualLaunch, {.grid = "105600x1x1", .block = "32x1x1", .registers = 32}),
            "32 warps per SM, down from 64, through its block size (256 -> 32 threads)");
  EXPECT_EQ(cause_with({.grid = "262144x1x1", .block = "256x1x1", .registers = 12, .code = "a"},
                       {.grid = "1048576x1x1", .block = "64x1x1", .registers = 12, .code = "a"}, 1.74),
            "the same code has more blocks to start: 1048576 of 64 threads, where it had 262144 of 256");
  EXPECT_EQ(cause_with({.grid = "262144x1x1", .block = "32x8x1", .registers = 12, .code = "a"},
                       {.grid = "1048576x1x1", .block = "4x16x1", .registers = 12, .code = "a"}, 1.74),
            "no cause found");
  EXPECT_THAT(cause_with({.grid = "264x1x1", .block = "1024x1x1"}, {.grid = "265x1x1", .block = "1024x1x1"}),
              HasSubstr("265 blocks make 1.004 waves"));
  EXPECT_THAT(cause_with(kUsualLaunch, {.grid = "16x1x1", .block = "256x1x1"}), HasSubstr("too few threads"));
}

std::string lines_for(double ratio, const Measured& before, const Measured& after, const char* mode = "cold",
                      Known known = Known::one_call) {
  Row row{.baseline_us = 100, .ratio = ratio};
  const Loss loss = share_out(row, mode, {before, after}, known);
  row.explanation = loss.suspect ? explained(loss, suspect_of(loss, {})) : loss.explanation;
  return join(report::describe_why(row), "|");
}

Measured traced_work(const std::map<std::string, double>& spent_us,
                     const Counters& counters = {{"waits", 0}}) {
  Measured work{.counters = counters, .spent_us = spent_us};
  for (const auto& [name, time] : spent_us) {
    if (name != kIdleGaps && name != kToHost) work.kernels.push_back({.name = name, .launches = 1});
  }
  return work;
}

TEST(LostTime, GoesToWhatMovedAndNeverContradictsTheRow) {
  const Measured before = traced_work({{"a", 60}, {"b", 30}, {"c", 10}});
  EXPECT_EQ(lines_for(1.2, before, traced_work({{"a", 60}, {"b", 50}, {"c", 10}})), "b: no cause found");
  EXPECT_EQ(lines_for(1.2, before, traced_work({{"a", 65}, {"b", 45}, {"c", 10}})),
            "b: no cause found|of the lost time: b 75%, a 25%");
  EXPECT_EQ(lines_for(1.2, before, traced_work({{"a", 58}, {"b", 31}, {"c", 10}})), "no cause found");
  EXPECT_EQ(lines_for(1.2, before, traced_work({{"a", 60}, {"b", 30}, {"c", 10}, {"d", 20}})),
            "d: it is new, and takes 20.00 µs");
  EXPECT_EQ(lines_for(1.2, before, traced_work({{"a", 60}, {"d", 50}, {"c", 10}})),
            "d: it runs in place of b, which was faster");
  Measured twice = traced_work({{"a", 60}, {"b", 60}, {"c", 10}});
  twice.kernels.at(1).launches = 2;
  EXPECT_EQ(lines_for(1.3, before, twice), "b: it is launched 2 times, up from 1");
}

TEST(LostTime, GoesToTheHostOnlyIfThatWasTimed) {
  const Measured before = traced_work({{"a", 90}, {kIdleGaps, 10}});
  const Measured idle = traced_work({{"a", 90}, {kIdleGaps, 30}});
  EXPECT_THAT(lines_for(1.2, before, idle, "wall"), HasSubstr("leaves the GPU idle for 20.00 µs longer"));
  EXPECT_EQ(lines_for(1.2, before, idle), "no cause found");
  EXPECT_EQ(lines_for(1.2, before, traced_work(idle.spent_us, {{"waits", 3}}), "wall"),
            "3 more waits: the GPU is idle for 20.00 µs longer");
  EXPECT_THAT(lines_for(1.2, before, before, "wall"), HasSubstr("the 20.00 µs are lost on the host"));
  // A whole program's set-up is no part of its time.
  EXPECT_EQ(lines_for(1.2, traced_work({{"a", 90}, {kToHost, 900}}),
                      traced_work({{"a", 108}, {kToHost, 1200}}), kManualTime, Known::whole_program),
            "a: no cause found");
  Measured side_by_side = traced_work({{"a", 100}, {"b", 100}});
  Measured in_turn = side_by_side;
  side_by_side.runs_us = {100};
  in_turn.runs_us = {200};
  EXPECT_THAT(lines_for(2, side_by_side, in_turn),
              HasSubstr("ran side by side now takes turns, for 100.0 µs"));
}

class SourceLines : public CommandTest {};

TEST_F(SourceLines, AreThoseOfTheChangedFileInTheRepository) {
  for (const std::string side : {"base", "change"}) {
    write(side + "/src/helper.cuh", "load();\n");
    write(side + "/src/k.cu", (side == "base" ? "" : "// new\r\n") + std::string{"  helper();\r\n"});
  }
  ASSERT_THAT(shell("cd change && git init -q && git add -A && cp -r src installed"), exits(0));
  const auto code_in = [&](const std::string& folder, int line) {
    return parse_listing(
        fmt::format(R"(//## File "/toolkit/intrinsics.h", line 9 inlined at "{0}/helper.cuh", line 1
      //## File "{0}/helper.cuh", line 1 inlined at "{0}/k.cu", line {1}
      //## File "{0}/k.cu", line {1}
      /*0000*/ LDG.E R1, [R2] ;)",
                    path(folder), line));
  };
  const auto lines =
      lines_behind({code_in("base/src", 1), code_in("change/installed", 2)}, {path("base"), path("change")});
  EXPECT_THAT(lines.changed,
              ElementsAre(testing::FieldsAre(testing::EndsWith("/change/src/k.cu:2"), "helper();")));
  EXPECT_EQ(lines.base.at(0).key(), lines.changed.at(0).key());
  const Disassembly same = code_in("change/src", 2);
  EXPECT_EQ(lines_behind({same, same}, {path("change"), path("change")}).changed.at(0).text, "load();");
}

TEST(KernelNames, KeepWhatTellsThemApart) {
  const auto shortened_names = [](const std::set<std::string>& names) {
    std::vector<std::string> shown;
    for (const auto& [name, brief] : short_names(names)) shown.push_back(brief);
    return shown;
  };
  const std::string padding(60, 'x');
  const auto instance = [&](const std::string& functor) {
    return "at::native::elementwise<4, ns::" + padding + ", at::" + functor + "<float>, ns::" + padding + '>';
  };
  EXPECT_THAT(shortened_names({instance("Add")}), ElementsAre("elementwise"));
  EXPECT_THAT(shortened_names({instance("AddFunctor"), instance("MulFunctor"), "a::window<true>"}),
              ElementsAre("window<true>", "elementwise<… AddFunctor …>", "elementwise<… MulFunctor …>"));
  EXPECT_THAT(shortened_names({"a::k", "b::k"}), ElementsAre("a::k", "b::k"));
}

}  // namespace
