// GitLab's API, through curl. Every failure is an InputError that names the call.
#pragma once

#include <string>
#include <vector>

#include "formats/json.hpp"
#include "support/files.hpp"

namespace kg::gate::commands {

// Paths are those of the API, such as /projects/3/merge_requests/7.
class GitLab {
 public:
  // Takes the address, the token and the certificate authority from the job's variables.
  GitLab();

  [[nodiscard]] std::string download(const std::string& path) const { return send("GET", path); }
  [[nodiscard]] Json get(const std::string& path) const;
  // All pages of a list.
  [[nodiscard]] std::vector<Json> list(const std::string& path) const;

  // Writes our one note on a merge request, or brings it up to date.
  void keep_note(const std::string& request, const std::string& body) const;

 private:
  [[nodiscard]] std::string send(const std::string& method, const std::string& path,
                                 const std::string& body = "") const;

  std::string api_;
  TemporaryFolder folder_;
  Json account_;
};

}  // namespace kg::gate::commands
