// Python projects. Their work is on the host here, and a clock that only their code moves gives its time.
#include "gate/commands/checkout.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Pytest : public Checkout {
 protected:
  Pytest() {
    write("project/.gitignore", "build*/\n__pycache__/\n");
    write("project/tests/conftest.py", R"(import time
time.spent = 0.0
def perf_counter(): return time.spent
time.perf_counter = perf_counter)");
    set_cost("100");
    write("project/tests/test_gelu.py", R"(import pytest
from library import ops

@pytest.mark.parametrize("size", [1, 2])
def test_result(size):
    assert ops.gelu() == 7, "gelu is wrong"

def test_speed(benchmark):
    assert benchmark(ops.gelu) == 7
)");
    declare("kernelgate_add_pytest(ops ARGS tests)", "");
  }
  // In microseconds, as Python text.
  void set_cost(const std::string& cost, const std::string& result = "7") const {
    write("project/library/__init__.py", "");
    write(
        "project/library/ops.py",
        fmt::format("import os, time\nCOST = {}\ndef gelu():\n    time.spent += 1e-6 * COST\n    return {}\n",
                    cost, result));
  }
  // Python would take an edit within a second for the file that it has compiled.
  [[nodiscard]] Exit gate(const std::string& command = "ci --base main --verbose") const {
    return run(
        "export PATH=$BUILD/python/bin:$PATH PYTEST_DISABLE_PLUGIN_AUTOLOAD=1; rm -rf library/__pycache__; "
        "kernelgate " +
        command);
  }
};

TEST_F(Pytest, TakesTurnsWithTheBaseAndReportsEachCase) {
  commit();
  set_cost("200");
  EXPECT_THAT(gate(), AllOf(is_twice_as_slow(), exits(1, "tests/test_gelu.py::test_speed"),
                            Not(exits(1, "a process at a time"))));
  EXPECT_THAT(summary().tests,
              testing::Contains(testing::Field(&TestRow::name, "tests/test_gelu.py::test_result[2]")));

  set_cost("50", "8");
  EXPECT_THAT(gate(), exits(1));
  EXPECT_THAT(
      text_of(summary()),
      testing::StartsWith("fail: tests/test_gelu.py::test_result[1]\n    AssertionError: gelu is wrong"));
  EXPECT_EQ(row_named(summary(), "tests/test_gelu.py::test_speed").status, Status::error);
  EXPECT_THAT(gate("update --yes --build build"), exits(1, "has tests that fail"));
}

TEST_F(Pytest, NeverRunsBytecodeFromUnderAPrefix) {
  commit();
  const auto gate_with = [&](const std::string& cost) {
    set_cost(cost);
    // The same size and the same time are all that Python asks of its bytecode.
    EXPECT_THAT(run("touch -d 2030-01-01 library/ops.py"), exits(0));
    return run(
        "export PATH=$BUILD/python/bin:$PATH PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE= "
        "PYTHONPYCACHEPREFIX=$HERE/prefix; "
        "kernelgate ci --base main --verbose");
  };
  EXPECT_THAT(gate_with("101"), exits(0));
  EXPECT_FALSE(fs::exists(path("project/library/__pycache__")));
  EXPECT_THAT(gate_with("200"), is_twice_as_slow());
}

TEST_F(Pytest, IsUnchangedOnlyIfNothingThatItImportedOrReadDiffers) {
  set_cost("int(open('data/cost').read()) * (2 if os.path.exists('tuning/slow') else 1)");
  for (const char* file : {"data/cost", "docs/old.md", "library/other.py", "tuning/old"})
    write("project/" + std::string{file}, "100");
  commit();
  for (const char* file : {"docs/old.md", "docs/new.md", "library/other.py"})
    write("project/" + std::string{file}, "200");
  EXPECT_THAT(gate(), exits(0, "Unchanged, so not run: perf.ops"));
  write("project/tuning/slow", "");
  EXPECT_THAT(gate(), is_twice_as_slow());
  prepare("rm tuning/slow && echo 'def test_new(): assert 0' >tests/test_new.py");
  EXPECT_THAT(gate(), exits(1, "tests/test_new.py::test_new"));
}

TEST_F(Pytest, RunsIfAnotherProcessReadsWhatDiffers) {
  set_cost("int(os.popen('cat data/tuned 2>/dev/null || cat data/cost').read())");
  write("project/data/cost", "100");
  commit();
  write("project/data/tuned", "200");
  EXPECT_THAT(gate(), is_twice_as_slow());
}

TEST_F(Pytest, IsNeverGreenWithoutACaseThatRan) {
  write("project/tests/test_gelu.py", "def test_result(): pass");
  commit();
  EXPECT_THAT(gate("ci"), exits(0));
  const std::map<std::string, std::pair<int, std::string>> endings{
      {"import pytest\ndef test_result(): pytest.skip('no CUDA')", {3, "Every case was skipped"}},
      {"import no_such_module", {1, "No module named 'no_such_module'"}},
      {"", {1, "pytest exited with code 5"}},
      {"import os\ndef test_result(): os._exit(0)", {1, "did not finish its tests"}}};
  for (const auto& [source, ending] : endings) {
    write("project/tests/test_gelu.py", source);
    EXPECT_THAT(gate("run --build build"), exits(ending.first, ending.second));
  }
}

TEST_F(Pytest, InstallsEachSidesOwnPackage) {
  // pytest then puts the checkout first on the path, where the package lacks what the build adds.
  write("project/tests/__init__.py", "");
  // A build that needs no other package. It doubles the cost if a file of the sources says so.
  write("project/pyproject.toml",
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n");
  write("project/factor", "1");
  write("project/backend.py", R"(import importlib.util, zipfile
def build_wheel(folder, *settings, **more):
    assert not importlib.util.find_spec("pytest"), "the shared packages have leaked into an isolated build"
    with zipfile.ZipFile(folder + "/library-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("library/__init__.py", "")
        wheel.writestr("library/ops.py", open("library/ops.py").read() + "COST *= " + open("factor").read())
        for name, text in {"METADATA": "Metadata-Version: 2.1\nName: library\nVersion: 1", "RECORD": "",
                           "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true"}.items():
            wheel.writestr("library-1.dist-info/" + name, text)
    open("litter", "w")
    return "library-1-py3-none-any.whl"
)");
  write("project/README.md", "");
  declare("kernelgate_add_pytest(ops ARGS tests INSTALL --no-index -e .)", "");
  commit();
  write("project/README.md", "more");
  EXPECT_THAT(gate(), AllOf(exits(0, "Unchanged, so not run: perf.ops"), exits(0, "installing")));
  write("project/README.md", "still more");
  EXPECT_THAT(gate(),
              AllOf(exits(0), Not(exits(0, "installing")), Not(exits(0, "running the base's tests"))));
  write("project/factor", "2");
  EXPECT_THAT(gate(), is_twice_as_slow());
  EXPECT_THAT(run("git status --short").output, " M README.md\n M factor\n");
}

TEST_F(Pytest, RefusesACopyOfTheProjectThatBothSidesShare) {
  prepare("mkdir -p ../site-packages/library-1.dist-info && mv library ../site-packages");
  write("site-packages/library-1.dist-info/METADATA", "Name: Library\n");
  write("site-packages/library-1.dist-info/RECORD", "library/ops.py,,\n");
  write("project/pyproject.toml", "[project]\nversion = '1'\nname = 'library'\n");
  commit();
  EXPECT_THAT(
      run("PYTHONPATH=$HERE/site-packages PATH=$BUILD/python/bin:$PATH kernelgate ci --base main --all"),
      exits(3, "add INSTALL . to kernelgate_add_pytest"));
}

TEST_F(Pytest, RefusesACompiledModuleThatTheBaseHasNotBuilt) {
  write("project/.gitignore", "build*/\n__pycache__/\n*.so\n");
  set_cost("100 if __import__('ctypes').CDLL('library/fast.so') else 0");
  prepare("cp $BUILD/fake_driver/libcuda.so.1 library/fast.so && commit && echo -O0 >flags");
  EXPECT_THAT(gate(), exits(3, "imported library/fast.so"));
}

TEST_F(Pytest, DoesNotBlameTheChangeIfNothingPassesOnEitherSide) {
  write("project/tests/test_gelu.py", "import no_such_module");
  commit();
  EXPECT_THAT(gate("ci --base main --all"), exits(3, "the same ones fail in the base"));
}

TEST_F(Pytest, TwoCommandsTakeSlicesToo) {
  set_cost("int(os.environ['COST'])");
  const std::string rest = " python3 -m kernelgate --out {out} -m pytest -q tests'";
  EXPECT_THAT(gate("paired --base-command 'COST=100" + rest + " --command 'COST=200" + rest),
              AllOf(is_twice_as_slow(), Not(exits(1, "a process at a time"))));
}

}  // namespace
