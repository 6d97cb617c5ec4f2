#include "kernelgate/check/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "check/numbers.hpp"

namespace kg {
namespace {

std::string as_identifier(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

std::string size_name(std::size_t size) {
  constexpr std::size_t kMega = std::size_t{1} << 20U;
  return size != 0 && size % kMega == 0 ? fmt::format("{}M", size / kMega) : std::to_string(size);
}

std::string size_name(const Shape& shape) {
  return fmt::format("{}x{}", shape.rows, shape.columns);
}

std::string size_name(const Volume& volume) {
  return fmt::format("{}x{}x{}", volume.layers, volume.rows, volume.columns);
}

std::string size_name(const Product& product) {
  return fmt::format("{}x{}x{}", product.m, product.n, product.k);
}

template <class Size>
Axis<Size> axis_of(const std::vector<Size>& tested, const std::vector<Size>& timed) {
  Axis<Size> axis;
  const auto point_of = [&](const Size& size) -> detail::Point& {
    const std::string name = size_name(size);
    const auto found = std::ranges::find_if(axis, [&](const auto& step) { return step.first.name == name; });
    return found != axis.end() ? found->first
                               : axis.emplace_back(detail::Point{name, true, false, false}, size).first;
  };
  for (const Size& size : tested) point_of(size).tested = true;
  for (const Size& size : timed) point_of(size).timed = true;
  return axis;
}

}  // namespace

std::string detail::short_name(ElementType type) {
  return as_identifier(type_name(type));
}

Axis<std::size_t> sizes(const std::vector<std::size_t>& tested, const std::vector<std::size_t>& timed) {
  return axis_of(tested, timed);
}

Axis<Shape> shapes(const std::vector<Shape>& tested, const std::vector<Shape>& timed) {
  return axis_of(tested, timed);
}

Axis<Volume> volumes(const std::vector<Volume>& tested, const std::vector<Volume>& timed) {
  return axis_of(tested, timed);
}

Axis<Product> products(const std::vector<Product>& tested, const std::vector<Product>& timed) {
  return axis_of(tested, timed);
}

void Cases::add(const std::vector<detail::Point>& points, WorkloadFactory factory) {
  Case added{family_, "", true, true, std::move(factory)};
  for (const detail::Point& point : points) {
    added.name += '/' + point.name;
    if (!point.is_size) added.test += (added.test.empty() ? "" : "_") + as_identifier(point.name);
    added.tested = added.tested && point.tested;
    added.timed = added.timed && point.timed;
  }
  if (added.test.empty()) added.test = "all_sizes";
  if (std::ranges::find(cases_, added.name, &Case::name) != cases_.end()) {
    throw std::invalid_argument(fmt::format("two cases are named {}", added.name));
  }
  cases_.push_back(std::move(added));
}

std::string Cases::suite() const {
  return as_identifier(family_);
}

}  // namespace kg
