// What an object file does, apart from where and when it was compiled.
#pragma once

#include <string>

namespace kg::machine {

// The same for two objects only if their host code, device code and data are the same. Debug and line
// information do not count. What it cannot look into, such as compressed code, counts byte for byte.
std::string digest_of_code(std::string object);

// Whether its host code or data hold that text. What cannot be read may.
bool holds_text(std::string_view object, std::string_view text);

// Whether it has device code that kernels_in cannot see: compressed, or only PTX.
bool has_unreadable_kernels(std::string_view object);

}  // namespace kg::machine
