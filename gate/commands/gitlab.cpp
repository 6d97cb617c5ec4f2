#include "commands/gitlab.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <tuple>

#include "commands/forges.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {

GitLab::GitLab() : api_(required_setting("CI_API_V4_URL", "the address of GitLab's API")) {
  // In a file, because any user of the machine can read a command line.
  write_file(
      folder_.path() / "header",
      "PRIVATE-TOKEN: " +
          required_setting("KERNELGATE_GITLAB_TOKEN",
                           "an access token with the api scope; a job's own token cannot write notes"));
  account_ = member(get("/user"), "id");
}

Json GitLab::get(const std::string& path) const {
  const std::string answer = download(path);
  return within(api_ + path, [&] { return Json::parse(answer); });
}

std::vector<Json> GitLab::list(const std::string& path) const {
  constexpr int kMostPages = 1000;
  constexpr std::size_t kPageSize = 100;
  const char separator = path.find('?') == std::string::npos ? '?' : '&';
  std::vector<Json> all;
  for (int page = 1; page <= kMostPages; ++page) {
    const Json found = get(fmt::format("{}{}per_page={}&page={}", path, separator, kPageSize, page));
    // A short page need not be the last: GitLab drops what the token may not see.
    if (found.empty()) break;
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

void GitLab::keep_note(const std::string& request, const std::string& body) const {
  // A line that starts with a slash would be a quick action, such as /merge. GitLab trims a note's end.
  const std::string text = boost::trim_right_copy(boost::replace_all_copy(body, "\n/", "\n /"));
  for (const Json& note : list(request + "/notes")) {
    const auto old_text = field<std::string>(note, "body");
    if (member(member(note, "author"), "id") != account_ || !old_text.starts_with(kCommentMark)) continue;
    if (old_text != text) {
      std::ignore = send("PUT", fmt::format("{}/notes/{}", request, field<std::int64_t>(note, "id")), text);
      tell("updated the note on " + request);
    }
    return;
  }
  std::ignore = send("POST", request + "/notes", text);
  tell("wrote the note on " + request);
}

std::string GitLab::send(const std::string& method, const std::string& path, const std::string& body) const {
  std::vector<std::string> command{"curl",
                                   api_ + path,
                                   "--request",
                                   method,
                                   "--silent",
                                   "--show-error",
                                   "--fail-with-body",
                                   "--header",
                                   '@' + (folder_.path() / "header").string()};
  // The runner hands over the authority that it trusts for this server, which may be a private one.
  if (const std::string authority = setting("CI_SERVER_TLS_CA_FILE"); !authority.empty())
    command.insert(command.end(), {"--cacert", authority});
  if (!body.empty()) {
    write_file(folder_.path() / "body", body);
    command.insert(command.end(), {"--data-urlencode", "body@" + (folder_.path() / "body").string()});
  }
  return call(command);
}

}  // namespace kg::gate::commands
