#include "formats/presets.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "formats/json.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

using PresetsByName = std::map<std::string, Json>;

// What `preset` leaves open, it takes from `parent`. Null is a value: it unsets a variable.
void inherit(Json& preset, const Json& parent) {
  for (const auto& [key, value] : parent.items()) {
    if (!preset.contains(key)) {
      preset[key] = value;
    } else if (value.is_object() && preset[key].is_object()) {
      inherit(preset[key], value);
    }
  }
}

// Each preset is taken out as it is used, so that a circle ends.
Json with_parents(PresetsByName& presets, const std::string& name) {
  auto found = presets.extract(name);
  if (found.empty()) return Json::object();
  Json preset = std::move(found.mapped());
  for (const Json& parent : Json(member(preset, "inherits")))
    inherit(preset, with_parents(presets, parent.get<std::string>()));
  return preset;
}

struct Macros {
  Variables known;
  const Variables& settings;
  Json environment = Json::object();  // of the preset

  [[nodiscard]] std::string value_for(const std::string& kind, const std::string& name) const {
    if (kind == "env" && member(environment, name).is_string()) {
      Macros others = *this;
      others.environment.erase(name);
      return others.expand(environment.at(name));
    }
    const Variables& values = kind.empty() ? known : settings;
    return values.contains(name) ? values.at(name) : "";
  }

  [[nodiscard]] std::string expand(std::string text) const {
    for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
      const std::size_t open = text.find('{', at);
      const std::size_t close = text.find('}', open);
      const std::string kind = text.substr(at + 1, open - at - 1);
      if (close == std::string::npos || (!kind.empty() && kind != "env" && kind != "penv")) {
        ++at;
        continue;
      }
      const std::string value = value_for(kind, text.substr(open + 1, close - open - 1));
      text.replace(at, close + 1 - at, value);
      at += value.size();
    }
    return text;
  }
};

std::vector<std::string> filter_options(const Json& filter, const Macros& macros) {
  std::vector<std::string> options;
  for (const auto& [place, option] : {std::pair{"/include/name", "-R"},
                                      {"/include/label", "-L"},
                                      {"/include/index", "-I"},
                                      {"/exclude/name", "-E"},
                                      {"/exclude/label", "-LE"},
                                      {"/exclude/fixtures/any", "-FA"},
                                      {"/exclude/fixtures/setup", "-FS"},
                                      {"/exclude/fixtures/cleanup", "-FC"}}) {
    const Json value = filter.value(Json::json_pointer{place}, Json{});
    if (value.is_string() && !macros.expand(value).empty()) {
      options.insert(options.end(), {option, macros.expand(value)});
    } else if (value.is_object()) {
      std::vector<std::string> numbers;
      for (const char* key : {"start", "end", "stride"})
        numbers.push_back(value.contains(key) ? value.at(key).dump() : "");
      for (const Json& number : member(value, "specificTests")) numbers.push_back(number.dump());
      options.insert(options.end(), {option, join(numbers, ",")});
    }
  }
  if (filter.value(Json::json_pointer{"/include/useUnion"}, false))
    options.insert(options.end(), {"-U", "ON"});
  return options;
}

TestPreset resolve(const Json& test, const Json& configure, Macros macros) {
  macros.environment = test.value("environment", Json::object());
  if (test.value("inheritConfigureEnvironment", true))
    inherit(macros.environment, configure.value("environment", Json::object()));
  macros.known["generator"] = configure.value("generator", "");
  TestPreset preset{.filter = filter_options(test.value("filter", Json::object()), macros)};
  for (const auto& [name, value] : macros.environment.items())
    preset.environment[name] =
        value.is_string() ? std::optional{macros.value_for("env", name)} : std::nullopt;
  return preset;
}

}  // namespace

Presets parse_presets(const fs::path& source_dir, const std::string& name, const Variables& settings,
                      const std::function<std::string(const fs::path&)>& read) {
  Macros macros{.known = {{"sourceDir", source_dir},
                          {"sourceParentDir", source_dir.parent_path()},
                          {"sourceDirName", source_dir.filename()},
                          {"presetName", name},
                          {"hostSystemName", "Linux"},
                          {"dollar", "$"},
                          {"pathListSep", ":"}},
                .settings = settings};
  Presets presets{.files = {source_dir / "CMakeUserPresets.json", source_dir / "CMakePresets.json"}};
  PresetsByName tests;
  PresetsByName configures;
  for (std::size_t i = 0; i < presets.files.size(); ++i) {
    const fs::path file = presets.files[i];
    const std::string bytes = read(file);
    if (bytes.empty()) continue;
    const Json document = parse_json(bytes, file);
    within(file, [&] {
      macros.known["fileDir"] = file.parent_path();
      for (const Json& included : member(document, "include")) {
        const fs::path path = (file.parent_path() / macros.expand(included)).lexically_normal();
        if (std::ranges::count(presets.files, path) == 0) presets.files.push_back(path);
      }
      for (const auto& [key, by_name] :
           {std::pair{"testPresets", &tests}, {"configurePresets", &configures}}) {
        for (Json preset : member(document, key)) {
          // A preset that another inherits keeps its own file's folder.
          if (preset.contains("environment")) {
            for (Json& value : preset.at("environment")) {
              if (value.is_string())
                value = boost::replace_all_copy(value.get<std::string>(), "${fileDir}",
                                                file.parent_path().string());
            }
          }
          by_name->emplace(field<std::string>(preset, "name"), preset);
        }
      }
    });
  }
  if (!tests.contains(name)) return presets;
  within("the test preset " + name, [&] {
    const Json test = with_parents(tests, name);
    presets.test = resolve(test, with_parents(configures, test.value("configurePreset", "")), macros);
  });
  return presets;
}

}  // namespace kg::gate
