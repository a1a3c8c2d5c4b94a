#include "chart/repository.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <thread>

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::chart {
namespace {

/// Answers HTTP on a loopback address. A page is a status with any further headers, and a body; the others are missing.
class LoopbackSite {
 public:
  struct Page {
    std::string head;
    std::string body;
  };

  LoopbackSite(const std::string& host, std::map<std::string, Page> pages)
      : pages_(std::move(pages)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {inet_addr(host.c_str())}};
    auto* generic = static_cast<sockaddr*>(static_cast<void*>(&address));  // NOLINT(bugprone-casting-through-void)
    socklen_t size = sizeof address;
    REQUIRE((bind(listener_, generic, size) == 0 && listen(listener_, 4) == 0 &&
             getsockname(listener_, generic, &size) == 0));
    url_ = "http://" + host + ":" + std::to_string(ntohs(address.sin_port));
    thread_ = std::jthread([this] {
      for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0; close(client)) answer(client);
    });
  }
  LoopbackSite(const LoopbackSite&) = delete;
  LoopbackSite& operator=(const LoopbackSite&) = delete;
  ~LoopbackSite() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  const std::string& url() const { return url_; }
  bool saw_login() const { return saw_login_; }

 private:
  void answer(int client) {
    std::string request;
    for (char c = 0; !request.ends_with("\r\n\r\n") && read(client, &c, 1) == 1;) request += c;
    saw_login_ = contains(request, "Authorization: Basic");
    const auto found = pages_.find(between(request, "GET ", " ").value_or(""));
    const Page page = found == pages_.end() ? Page{"404 Not Found"} : found->second;
    const std::string response = "HTTP/1.1 " + page.head + "\r\nConnection: close\r\n\r\n" + page.body;
    send(client, response.data(), response.size(), MSG_NOSIGNAL);
  }

  std::map<std::string, Page> pages_;
  int listener_;
  std::string url_;
  std::atomic<bool> saw_login_ = false;  ///< In the last request.
  std::jthread thread_;
};

LoopbackSite::Page provenance_page() { return {"200 OK", "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n"}; }

bool finds_provenance(const std::string& repository, const std::string& archive, bool pass_credentials = false) {
  Downloads downloads;
  const Access access{.username = "ana", .password = "pw", .tls = {.proxy = ""}, .pass_credentials = pass_credentials};
  return Repository({repository, "app", access}, downloads, Deadline(std::chrono::seconds(30)))
      .has_provenance({"1.0.0", archive});
}

}  // namespace

TEST_CASE("a provenance file is asked for where Helm asks for it, and a fault is not its absence") {
  const LoopbackSite site("127.0.0.1", {{"/signed.tgz.prov", provenance_page()},
                                        {"/signed.tgz.prov?key=1", provenance_page()},
                                        {"/signed.tgz?key=1.prov", {"200 OK", "the archive"}},
                                        {"/closed.tgz.prov", {"403 Forbidden"}}});
  CHECK(finds_provenance(site.url(), "signed.tgz"));
  CHECK_FALSE(finds_provenance(site.url(), "plain.tgz"));
  CHECK_FALSE(finds_provenance(site.url() + "?key=1", "signed.tgz"));
  CHECK(contains(error_of([&] { finds_provenance(site.url(), "closed.tgz"); }).cause(), "HTTP status 403"));
}

TEST_CASE("--pass-credentials takes the login to a host that the index names, and not on through its redirect") {
  const LoopbackSite storage("127.0.0.3", {{"/a", provenance_page()}});
  const LoopbackSite mirror("127.0.0.2", {{"/a.tgz.prov", {"302 Found\r\nLocation: " + storage.url() + "/a"}}});
  const LoopbackSite home("127.0.0.1", {});
  for (const bool pass_credentials : {false, true}) {
    CHECK(finds_provenance(home.url(), mirror.url() + "/a.tgz", pass_credentials));
    CHECK(mirror.saw_login() == pass_credentials);
    CHECK_FALSE(storage.saw_login());
  }
}

}  // namespace driftgate::chart
