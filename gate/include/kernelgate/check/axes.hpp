// One declaration of options x types x sizes, which serves the test and the benchmark:
//
//   inline const kg::Cases kScale = kg::cases(
//       "scale",
//       [](Version v, auto type, std::size_t n) { return Scale<kg::TypeOf<decltype(type)>>{v, n}; },
//       kg::options<Version>({{"naive", Version::naive}, {"tuned", Version::tuned}}),
//       kg::Types<float, __half>{},
//       kg::sizes(kg::awkward_sizes(), {64 << 20}));
//
// KERNELGATE_TESTS(kScale) makes tests such as scale.tuned_half, which run kg::check_all at each size.
// KERNELGATE_BENCHMARKS(kScale) makes benchmarks such as scale/tuned/half/64M.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "kernelgate/check/sweeps.hpp"
#include "kernelgate/check/workload.hpp"

#define KERNELGATE_JOIN_TOKENS(left, right) left##right
#define KERNELGATE_JOIN(left, right) KERNELGATE_JOIN_TOKENS(left, right)

namespace kg {

namespace detail {

// A step along one axis.
struct Point {
  std::string name;
  bool is_size = false;
  bool tested = true;
  bool timed = true;
};

template <class T>
struct TypeTag {
  using Type = T;
};

std::string short_name(ElementType type);

}  // namespace detail

template <class Value>
using Axis = std::vector<std::pair<detail::Point, Value>>;

template <class... Elements>
struct Types {};

// The type that an argument from the axis of types stands for.
template <class Tag>
using TypeOf = typename Tag::Type;  // NOLINT(readability-redundant-typename): C++17 needs it

Axis<std::size_t> sizes(const std::vector<std::size_t>& tested, const std::vector<std::size_t>& timed);
Axis<Shape> shapes(const std::vector<Shape>& tested, const std::vector<Shape>& timed);
Axis<Volume> volumes(const std::vector<Volume>& tested, const std::vector<Volume>& timed);
Axis<Product> products(const std::vector<Product>& tested, const std::vector<Product>& timed);

template <class Value>
Axis<Value> options(const std::vector<std::pair<std::string, Value>>& named) {
  Axis<Value> axis;
  for (const auto& [name, value] : named) axis.emplace_back(detail::Point{name}, value);
  return axis;
}

struct Case {
  std::string name;  // the family and a part for each axis, joined by slashes
  std::string test;  // the parts that are no sizes, as an identifier
  bool tested;
  bool timed;
  WorkloadFactory factory;
};

class Cases {
 public:
  explicit Cases(std::string family) : family_(std::move(family)) {}

  // Throws std::invalid_argument if the name is taken.
  void add(const std::vector<detail::Point>& points, WorkloadFactory factory);
  // The family, as an identifier.
  [[nodiscard]] std::string suite() const;
  [[nodiscard]] const std::vector<Case>& all() const { return cases_; }

 private:
  std::string family_;
  std::vector<Case> cases_;
};

namespace detail {

// Binds the arguments of `make` one axis at a time.
struct Expansion {
  Cases cases;
  std::vector<Point> path;

  template <class Make>
  void along(const Make& make) {
    cases.add(path, make);
  }
  template <class Make, class Value, class... Rest>
  void along(const Make& make, const Axis<Value>& axis, const Rest&... rest) {
    for (const auto& [point, value] : axis) through(point, value, make, rest...);
  }
  template <class Make, class... Elements, class... Rest>
  void along(const Make& make, Types<Elements...> /*axis*/, const Rest&... rest) {
    (through({short_name(element_type<Elements>())}, TypeTag<Elements>{}, make, rest...), ...);
  }
  template <class Value, class Make, class... Rest>
  void through(const Point& point, const Value& value, const Make& make, const Rest&... rest) {
    path.push_back(point);
    along([make, value](const auto&... later) { return make(value, later...); }, rest...);
    path.pop_back();
  }
};

}  // namespace detail

// Every combination. `make` takes an argument from each axis, in order, and returns a workload. It is called
// only when a case runs.
template <class Make, class... Axes>
Cases cases(std::string family, Make make, const Axes&... axes) {
  detail::Expansion expansion{Cases{std::move(family)}, {}};
  expansion.along(make, axes...);
  return std::move(expansion.cases);
}

}  // namespace kg
