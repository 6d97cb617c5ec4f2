// Planted faults in memory that the code allocates, in shapes, and in where the buffers lie.
#include <atomic>
#include <list>

#include "gate/planted/layout_faults.hpp"
#include "gate/planted/twins.hpp"

namespace planted {
namespace {

using Layouts = kg::GpuTest;

// Without a destructor, it is freed only where a test says so.
float* from_the_pool(cudaStream_t stream) {
  void* memory = nullptr;
  KG_CUDA(cudaMallocAsync(&memory, kCount * sizeof(float), stream));
  return static_cast<float*>(memory);
}

void with_a_pooled_workspace(Twin twin, const Arrays& arrays) {
  float* workspace = from_the_pool(arrays.stream);
  adds_to_a_workspace(twin, arrays, workspace);
  KG_CUDA(cudaFreeAsync(workspace, arrays.stream));
}

TEST_F(Layouts, AWorkspaceFromThePoolIsPoisoned) {
  expect_caught<Map>(HasFault(Fault::read_unwritten, "memory that the launch allocates"),
                     with_a_pooled_workspace);
}

struct MapWithAPlan : Map {
  kg::DeviceBuffer<float> workspace{kCount};

  void launch(cudaStream_t stream) {
    adds_to_a_workspace(twin, {in.device(), out.device(), n, stream}, workspace.data());
  }
};

TEST_F(Layouts, AWorkspaceFromTheConstructorIsPoisoned) {
  EXPECT_THAT(kg::check_all(MapWithAPlan{{nullptr, Twin::correct}}), kg::IsCorrect());
  EXPECT_THAT(kg::check_all(MapWithAPlan{{nullptr, Twin::broken}}), HasFault(Fault::wrong_value, "NaN"));
}

// The correct twin keeps a ring of twenty, as a cache does.
struct MapThatKeepsMemory : Map {
  std::list<kg::DeviceBuffer<float>> kept;

  void launch(cudaStream_t stream) {
    if (twin == Twin::broken || kept.size() < 20) kept.emplace_back(kCount);
    adds_to_a_workspace(Twin::correct, {in.device(), out.device(), n, stream}, kept.back().data());
  }
};

TEST_F(Layouts, ALeakFailsAndACacheDoesNot) {
  EXPECT_THAT(kg::run(MapThatKeepsMemory{{nullptr, Twin::correct}, {}}), kg::IsCorrect());
  EXPECT_THAT(kg::run(MapThatKeepsMemory{{nullptr, Twin::broken}, {}}),
              HasFault(Fault::leak, "each launch keeps 40028 bytes"));
}

struct MapThatTakesSlabs : Map {
  std::list<kg::DeviceBuffer<float>> slabs;
  int launches = 0;

  void launch(cudaStream_t stream) {
    if (launches++ % 8 == 0 && (twin == Twin::broken || slabs.size() < 3)) slabs.emplace_back(kCount);
    adds_to_a_workspace(Twin::correct, {in.device(), out.device(), n, stream}, slabs.back().data());
  }
};

TEST_F(Layouts, ALeakOfEveryEighthLaunchFails) {
  EXPECT_THAT(kg::check_all(MapThatTakesSlabs{{nullptr, Twin::correct}, {}}), kg::IsCorrect());
  EXPECT_THAT(kg::check_all(MapThatTakesSlabs{{nullptr, Twin::broken}, {}}), HasFault(Fault::leak));
}

void forgets_an_array(Twin twin, const Arrays& arrays) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
  cudaArray_t array = nullptr;
  KG_CUDA(cudaMallocArray(&array, &format, 64, 64));
  if (twin == Twin::correct) KG_CUDA(cudaFreeArray(array));
  clears_its_output(Twin::correct, arrays);
}

TEST_F(Layouts, ALeakOfAnArrayFails) {
  EXPECT_THAT(kg::run(Map{forgets_an_array, Twin::correct}), kg::IsCorrect());
  EXPECT_THAT(kg::run(Map{forgets_an_array, Twin::broken}), HasFault(Fault::leak, "16384 bytes"));
}

// From its second launch on, it gets one element wrong, or is expected to give other results.
struct LargeMap {
  enum class Later : std::uint8_t { same, one_is_wrong, reference_moves } later;
  kg::Input<float> in{1'000'003, kg::Uniform{1, 2}};
  kg::Output<float> out{in.size()};
  int launches = 0;
  mutable std::atomic<std::size_t> references = 0;

  void launch(cudaStream_t stream) {
    clears_its_output(Twin::correct, {in.device(), out.device(), in.size(), stream});
    if (++launches > 1 && later == Later::one_is_wrong)
      KG_CUDA(cudaMemsetAsync(out.device() + 123'457, 0, sizeof(float), stream));
  }
  [[nodiscard]] kg::Check verify() const {
    const float shift = launches > 1 && later == Later::reference_moves ? 1 : 0;
    return kg::compare(out, [&](std::size_t i) { return ++references, 2 * in[i] + shift; }, kg::Bitwise{});
  }
};

TEST_F(Layouts, OnlyAResultThatHasPassedIsSparedItsReference) {
  LargeMap same{LargeMap::Later::same};
  EXPECT_THAT(kg::run(same), kg::IsCorrect());
  EXPECT_THAT(same.references.load(), testing::AllOf(testing::Ge(same.in.size()), testing::Lt(1'100'000U)));
  EXPECT_THAT(kg::run(LargeMap{LargeMap::Later::one_is_wrong}), HasFault(Fault::wrong_value, "123457"));
  EXPECT_THAT(kg::run(LargeMap{LargeMap::Later::reference_moves}), HasFault(Fault::wrong_value));
}

void forgets_to_free(Twin twin, const Arrays& arrays) {
  float* workspace = from_the_pool(arrays.stream);
  adds_to_a_workspace(Twin::correct, arrays, workspace);
  if (twin == Twin::correct) KG_CUDA(cudaFreeAsync(workspace, arrays.stream));
}

TEST_F(Layouts, ALeakFromThePoolFails) {
  expect_caught<Map>(HasFault(Fault::leak), forgets_to_free);
}

struct Layers {
  decltype(&grid_y_cut_off) kernel;
  Twin twin;
  kg::Volume volume;
  kg::Input<float> in{volume.layers * volume.rows * volume.columns, kg::Uniform{-1, 1}};
  kg::Output<float> out{in.size()};

  void launch(cudaStream_t stream) { kernel(twin, {in.device(), out.device(), in.size(), stream}, volume); }
  [[nodiscard]] kg::Check verify() const {
    return kg::compare(out, [&](std::size_t i) { return doubled(in, i); }, kg::Bitwise{});
  }
};

template <class Sweep, class Make>
void expect_sweep_catches(const Sweep& sweep, const Make& make, Fault fault) {
  kg::Check correct;
  kg::Check broken;
  for (const auto& size : sweep) {
    correct &= kg::run(make(Twin::correct, size));
    broken &= kg::run(make(Twin::broken, size));
  }
  EXPECT_THAT(correct, kg::IsCorrect());
  EXPECT_THAT(broken, HasFault(fault));
}

TEST_F(Layouts, ShapesCrossTheGridsHeightWhenABlockTakesSeveralRows) {
  const auto make = [](Twin twin, kg::Shape shape) {
    return Layers{grid_y_cut_off, twin, {1, shape.rows, shape.columns}};
  };
  expect_sweep_catches(kg::awkward_shapes(), make, Fault::never_written);
}

TEST_F(Layouts, VolumesCrossTheGridsDepth) {
  const auto make = [](Twin twin, kg::Volume volume) { return Layers{grid_z_cut_off, twin, volume}; };
  expect_sweep_catches(kg::awkward_volumes(), make, Fault::never_written);
}

struct Multiplication {
  Twin twin;
  kg::Product size;
  kg::Input<float> a{size.m * size.k, kg::Uniform{-1, 1}};
  kg::Input<float> b{size.k * size.n, kg::Uniform{-1, 1}};
  kg::Output<float> c{size.m * size.n};

  void launch(cudaStream_t stream) {
    drops_the_rest_of_k(twin, {a.device(), c.device(), c.size(), stream}, b.device(), size);
  }
  [[nodiscard]] kg::Check verify() const {
    const auto dot = [&](std::size_t i) {
      double sum = 0;
      for (std::size_t k = 0; k < size.k; ++k)
        sum += a.value(i / size.n * size.k + k) * b.value(k * size.n + i % size.n);
      return sum;
    };
    return kg::compare(c, dot, kg::RelativeL2{1e-5});
  }
};

TEST_F(Layouts, ProductsAreRaggedInKAndANormSeesThat) {
  const auto make = [](Twin twin, kg::Product size) { return Multiplication{twin, size}; };
  expect_sweep_catches(kg::awkward_products(), make, Fault::wrong_value);
}

struct PitchedRows {
  decltype(&ignores_the_pitch) kernel;
  Twin twin;
  kg::Shape shape{37, 101};
  kg::Input<float> in{shape.rows * shape.columns, kg::AnyFinite{-1, 1}, {"in", 0, shape.columns, 112}};
  kg::Output<float> out{in.size(), {"out", 0, shape.columns, 128}};

  void launch(cudaStream_t stream) {
    kernel(twin, {in.device(), out.device(), in.size(), stream}, shape, in.pitch(), out.pitch());
  }
  [[nodiscard]] kg::Check verify() const {
    const std::vector<float> some = in.download(150, 300);
    return kg::compare(
               out, [&](std::size_t i) { return doubled(in, i); }, kg::Bitwise{}) &
           kg::compare(some, [&](std::size_t i) { return in[150 + i]; }, kg::Bitwise{});
  }
};

TEST_F(Layouts, ThePaddingOfRowsIsGuarded) {
  expect_caught<PitchedRows>(HasFault(Fault::write_past_end, "111 elements of padding"), writes_the_padding);
  expect_caught<PitchedRows>(HasFault(Fault::read_past_end, "the padding of"), ignores_the_pitch);
}

TEST_F(Layouts, ListedValuesGetAPitchToo) {
  const std::vector<int> values{1, 2, 3, 4, 5, 6};
  const kg::Input<int> rows{values, {"rows", 0, 3, 5}};
  EXPECT_EQ(rows.download(), values);
  int first_of_the_second_row = 0;
  KG_CUDA(cudaMemcpy(&first_of_the_second_row, rows.device() + 5, sizeof(int), cudaMemcpyDeviceToHost));
  EXPECT_EQ(first_of_the_second_row, 4);
  EXPECT_THROW((kg::Input<int>{values, {"rows", 0, 4, 5}}), std::invalid_argument);
}

TEST_F(Layouts, EachBufferGetsAnOffsetOfItsOwn) {
  const auto offsets_of = [](Twin twin) {
    return kg::check_offsets([=] { return Map{takes_the_output_for_aligned, twin}; });
  };
  EXPECT_THAT(offsets_of(Twin::correct), kg::IsCorrect());
  EXPECT_THAT(offsets_of(Twin::broken), HasFault(Fault::write_before_start, "shifted by 0, 1 elements"));
}

TEST_F(Layouts, AKernelRunsInPlace) {
  EXPECT_THAT(kg::check_all(Map{clears_its_output, Twin::broken}), kg::IsCorrect());
  EXPECT_THAT(kg::check_in_place(Map{clears_its_output, Twin::correct}), kg::IsCorrect());
  EXPECT_THAT(kg::check_in_place(Map{clears_its_output, Twin::broken}, "in"),
              HasFault(Fault::wrong_value, "with input in (float[10007]) in the place of output out"));
  EXPECT_THAT(kg::check_in_place(Map{clears_its_output, Twin::correct}, "other"),
              HasFault(Fault::nothing_checked));
}

struct MapWithKeptAddresses : Map {
  std::optional<Arrays> plan;

  void launch(cudaStream_t stream) {
    if (!plan) plan = {in.device(), out.device(), n, stream};
    kernel(twin, {plan->in, plan->out, n, stream});
  }
};

TEST_F(Layouts, AnAddressThatIsKeptFromTheFirstLaunchIsToldOf) {
  testing::internal::CaptureStderr();
  EXPECT_THAT(kg::check_bounds(MapWithKeptAddresses{{clears_its_output, Twin::correct}, {}}),
              kg::IsCorrect());
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("not checked: stray accesses"));
}

// It copies its indices to memory of its own, and the broken twin does that on another stream.
struct CopiesListedIntegers {
  Twin twin;
  kg::Input<int> in{std::vector<int>{3, 1, 2}};
  kg::Output<int> out{3};
  kg::DeviceBuffer<int> own{3};
  kg::Stream other{cudaStreamNonBlocking};

  void launch(cudaStream_t stream) {
    KG_CUDA(cudaMemcpyAsync(own.data(), in.device(), own.bytes(), cudaMemcpyDefault,
                            twin == Twin::broken ? other.get() : stream));
    if (twin == Twin::broken) other.synchronize();
    KG_CUDA(cudaMemcpyAsync(out.device(), own.data(), own.bytes(), cudaMemcpyDefault, stream));
  }
  [[nodiscard]] kg::Check verify() const { return kg::compare(out, in.host(), kg::Bitwise{}); }
};

TEST_F(Layouts, ListedIntegersArriveLateToo) {
  EXPECT_THAT(kg::check_stream_use(CopiesListedIntegers{Twin::correct}), kg::IsCorrect());
  EXPECT_THAT(kg::check_stream_use(CopiesListedIntegers{Twin::broken}), HasFault(Fault::wrong_stream));
}

}  // namespace
}  // namespace planted
