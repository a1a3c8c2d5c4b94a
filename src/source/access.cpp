#include "source/access.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "net/url.hpp"
#include "redact/urls.hpp"

namespace driftgate::source {

void add_access_of_line(const helm::HelmLine& line, const helm::FileLookup& files, chart::Access& access) {
  const auto given = [&](std::string_view flag) {
    const auto word = line.flag(flag);
    return word && word->is_known() ? word->text : "";
  };
  if (!given("--username").empty() && !given("--password").empty()) {
    access.username = given("--username");
    access.password = given("--password");
  }
  const auto take_file = [&](std::string_view flag, std::string& into) {
    if (!given(flag).empty()) into = files(given(flag)).value_or(into);
  };
  take_file("--ca-file", access.tls.ca_pem);
  take_file("--cert-file", access.tls.client_certificate_pem);
  take_file("--key-file", access.tls.client_key_pem);
  const auto is_on = [&](std::string_view flag) { return helm::parse_switch(given(flag)).value_or(false); };
  access.plain_http |= is_on("--plain-http");
  access.pass_credentials |= is_on("--pass-credentials");
  if (is_on("--insecure-skip-tls-verify")) access.tls.verify = false;
}

void add_access_of_request(const Request& request, bool with_login, chart::Access& access) {
  const auto flag_or = [](const std::string& flag, const char* variable) {
    return flag.empty() ? environment(variable) : flag;
  };
  access.plain_http |= request.plain_http;
  add_access_of_line(request.upgrade_flags, nullptr, access);
  if (const std::string path = flag_or(request.repository_ca_file, "DRIFTGATE_REPO_CA_FILE"); !path.empty()) {
    access.tls.ca_pem = to_utf8(read_file(path));
    if (!contains(access.tls.ca_pem, "-----BEGIN CERTIFICATE-----")) {
      throw Error("the repository's CA file " + path + " holds no certificate", "Give it in PEM format.");
    }
  }
  if (!with_login) return;
  const std::string username = trim(flag_or(request.repository_username, "DRIFTGATE_REPO_USERNAME"));
  const std::string& file = request.repository_password_file;
  std::string password = file.empty() ? environment("DRIFTGATE_REPO_PASSWORD") : to_utf8(read_file(file));
  password.erase(password.find_last_not_of("\r\n") + 1);
  if (!username.empty()) access.username = username;
  if (!password.empty()) {
    access.password = password;
    // The upgrader may pass on its own login, but not driftgate's.
    access.pass_credentials = request.upgrade_flags.has_switch("--pass-credentials");
  }
  if (!password.empty() && access.username.empty()) {
    throw Error("the repository has a password but no user", "Pass --username, or set DRIFTGATE_REPO_USERNAME.");
  }
  if (!username.empty() && access.password.empty()) {
    throw Error("the repository has a user but no password", "Pass --password-file, or set DRIFTGATE_REPO_PASSWORD.");
  }
}

void take_access_of_url(std::string& url, chart::Access& access) {
  if (!contains(url, "://")) return;
  url = redact::as_one_word(url);
  const auto parsed = net::parse_url(url);
  if (!parsed || parsed->user.empty()) return;
  access.username = parsed->user;
  access.password = parsed->password;
  url = parsed->text;
}

std::string origin_of(const std::string& url) {
  const auto parsed = net::parse_url(url);
  return parsed ? parsed->scheme + "://" + parsed->host + (parsed->port.empty() ? "" : ":" + parsed->port) : "";
}

}  // namespace driftgate::source
