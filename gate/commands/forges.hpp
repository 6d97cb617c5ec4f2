// Comments, and GitHub through gh. Every failure is an InputError that names the call.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kg::gate::commands {

// Opens the comment that is ours.
inline constexpr std::string_view kCommentMark = "<!-- kernelgate -->";

std::string comment_body(const std::string& report, const std::string& commit);

// A variable that the CI system must have set. `meaning` is for the error.
std::string required_setting(const char* variable, const char* meaning);

// Runs gh, git or curl, and returns what it printed.
std::string call(const std::vector<std::string>& arguments);

// On each open pull request whose head is `commit`.
void comment_on_github(const std::string& body, const std::string& commit);

}  // namespace kg::gate::commands
