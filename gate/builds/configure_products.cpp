#include "builds/configure_products.hpp"

#include <algorithm>

#include "builds/options.hpp"

namespace kg::gate {

ConfigureProducts find_configure_products(const Workspace& own, const Folders& base,
                                          const std::function<void()>& configure,
                                          const std::filesystem::path& scratch) {
  namespace fs = std::filesystem;
  const auto has = [&](const Folders& side, const fs::path& file) {
    return fs::is_regular_file(own.folders.moved(file, side));
  };
  const auto is_alike = [&](const Folders& side, const fs::path& file) {
    const fs::path theirs = own.folders.moved(file, side);
    const fs::path bases = own.folders.moved(file, base);
    const auto is_small = [](const fs::path& one) { return fs::file_size(one) <= kLargestTextFile; };
    return has(side, file) && has(base, file) &&
           (have_same_bytes(theirs, bases) ||
            (is_small(theirs) && is_small(bases) &&
             side.marked(read_file(theirs)) == base.marked(read_file(bases))));
  };
  std::vector<fs::path> files;
  std::ranges::copy_if(own.local.copied(), std::back_inserter(files), [&](const fs::path& file) {
    std::error_code absent;
    return fs::is_regular_file(fs::symlink_status(file, absent)) && !own.local.is_essential(file) &&
           !has(base, file);
  });
  ConfigureProducts products;
  if (files.empty()) return products;
  configure();
  for (const fs::path& file : files) {
    if (!has(base, file)) continue;
    products.made.insert(file);
    products.depends_on_the_change = products.depends_on_the_change || !is_alike(own.folders, file);
  }
  // Either the change makes it otherwise, or the user has put their own in its place.
  if (products.depends_on_the_change) {
    const Folders copy = copy_work_tree(own, scratch, LocalFiles::Which::essential);
    configure_like(own, copy, {});
    std::ranges::copy_if(files, std::inserter(products.withheld, products.withheld.end()),
                         [&](const fs::path& file) { return has(copy, file) && !is_alike(copy, file); });
    remove_tree(scratch);
  }
  for (const fs::path& file : products.made) {
    if (!products.withheld.contains(file)) fs::remove(own.folders.moved(file, base));
  }
  return products;
}

}  // namespace kg::gate
