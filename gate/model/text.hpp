// Users' names and messages, made safe to match, join and print.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kg::gate {

std::string join(const std::vector<std::string>& parts, const char* separator = ", ");
std::vector<std::string> lines_of(const std::string& text, char separator = '\n');
std::size_t occurrences(const std::string& text, std::string_view part);

// `*` stands for any text. Nothing else is special, because benchmark names hold brackets and question marks.
bool matches(std::string_view pattern, std::string_view name);

// Valid UTF-8 without control characters, apart from line breaks if they are wanted.
std::string printable(std::string_view text, bool keep_lines = false);
// At most `bytes`, cut between characters and marked with an ellipsis.
std::string shortened(std::string text, std::size_t bytes);
// A runner's log is searched for workflow commands: "::" at the start of a line, and "##[" anywhere. All that
// is printed goes through this.
std::string defused(std::string text);
// Quoted for a shell, if it needs that.
std::string shell_word(const std::string& word);
std::string shell_line(const std::vector<std::string>& words);

// Sixteen hex digits that stand for the bytes, the same in every release.
std::string digest(std::string_view bytes);

}  // namespace kg::gate
