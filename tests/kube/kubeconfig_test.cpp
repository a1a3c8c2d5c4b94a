#include <cstdlib>

#include "base/files.hpp"
#include "kube/connection.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::kube {
namespace {

constexpr std::string_view kTwoContexts = R"(
current-context: one
clusters: [{name: c, cluster: {server: "https://cluster.invalid/", certificate-authority: ca.pem}}]
users:
  - {name: ana, user: {token: first}}
  - {name: ben, user: {tokenFile: token, client-key-data: a2V5}}
contexts:
  - {name: one, context: {cluster: c, user: ana}}
  - {name: 2, context: {cluster: c, user: ben, namespace: lab}}
)";

class KubeconfigFolder {
 public:
  KubeconfigFolder() {
    write("ca.pem", "authority");
    write("token", "second\n");
  }

  std::string write(const std::string& name, std::string_view content) const {
    write_file_atomically(folder_.path() / name, content);
    return folder_.path() / name;
  }

  Connection connect(std::string_view config, const std::string& context = "") const {
    return sign_in({.kubeconfig = write("config", config), .context = context}, Deadline(std::chrono::seconds(30)));
  }

 private:
  TemporaryFolder folder_;
};

/// Sets variables of this process while it lives.
class ScopedEnvironment {
 public:
  explicit ScopedEnvironment(const std::map<std::string, std::string>& variables) {
    for (const auto& [name, value] : variables) {
      earlier_[name] = environment(name);
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ~ScopedEnvironment() {
    for (const auto& [name, value] : earlier_) setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  std::map<std::string, std::string> earlier_;
};

}  // namespace

TEST_CASE("the current context is used unless another is named, with paths relative to the kubeconfig") {
  const KubeconfigFolder folder;
  const Connection current = folder.connect(kTwoContexts);
  CHECK(current.server == "https://cluster.invalid");
  CHECK(current.http.ca_pem == "authority");
  CHECK(current.http.verify);
  CHECK(current.token == "first");
  const Connection named = folder.connect(kTwoContexts, "2");
  CHECK(named.token == "second");
  CHECK(named.http.client_key_pem == "key");
  CHECK(named.default_namespace == "lab");
}

TEST_CASE("of several kubeconfigs the first to name an entry wins") {
  const KubeconfigFolder folder;
  const Strings files = {folder.write("a", "users: [{name: ana, user: {token: mine}}]"),
                         folder.write("b", kTwoContexts)};
  CHECK(read_kubeconfig(files, "", "").token == "mine");
}

TEST_CASE("a pod's API server is reached directly where a kubeconfig's is reached through the proxy") {
  const KubeconfigFolder folder;
  folder.write("ca.crt", "authority");
  const std::filesystem::path account = std::filesystem::path(folder.write("namespace", "lab")).parent_path();
  const ScopedEnvironment pod({{"KUBECONFIG", account / "missing"},
                               {"KUBERNETES_SERVICE_HOST", "10.96.0.1"},
                               {"KUBERNETES_SERVICE_PORT", "443"},
                               {"DRIFTGATE_SERVICE_ACCOUNT_DIR", account},
                               {"HTTPS_PROXY", "http://proxy.invalid:3128"},
                               {"NO_PROXY", ".svc"}});
  const Connection own = sign_in({}, Deadline(std::chrono::seconds(30)));
  CHECK(own.http.proxy == "");
  CHECK(contains(as_kubeconfig(own), R"("proxy-url":"")"));
  CHECK(folder.connect(kTwoContexts).http.proxy == "http://proxy.invalid:3128");
}

TEST_CASE("a context with no namespace means that of the pod, if this is one") {
  const KubeconfigFolder folder;
  const std::filesystem::path account = std::filesystem::path(folder.write("namespace", "pods\n")).parent_path();
  const auto found = [&](const std::string& host, const std::string& variable, std::string_view config) {
    const ScopedEnvironment pod({{"KUBERNETES_SERVICE_HOST", host},
                                 {"KUBERNETES_SERVICE_PORT", "443"},
                                 {"POD_NAMESPACE", variable},
                                 {"DRIFTGATE_SERVICE_ACCOUNT_DIR", account}});
    return folder.connect(config).default_namespace;
  };
  CHECK(found("127.0.0.1", "", kTwoContexts) == "pods");
  CHECK(found("127.0.0.1", "given", kTwoContexts) == "given");
  CHECK(found("", "given", kTwoContexts) == "default");
  CHECK(found("127.0.0.1", "given", replace_all(kTwoContexts, "user: ana}", "user: ana, namespace: default}")) ==
        "default");
  std::filesystem::remove(account / "token");
  CHECK(found("127.0.0.1", "given", kTwoContexts) == "default");
}

TEST_CASE("a token that is given outright is not replaced by the kubeconfig's source of tokens") {
  const KubeconfigFolder folder;
  const SignInOptions options{.kubeconfig = folder.write("config", kTwoContexts), .context = "2", .token = "given"};
  CHECK(folder.connect(as_lasting_kubeconfig(sign_in(options, Deadline(std::chrono::seconds(30))))).token == "given");
}

TEST_CASE("a token that is given outright needs nothing of the kubeconfig's user") {
  const KubeconfigFolder folder;
  for (const char* user : {"{exec: {command: not-installed}}", "{exec: {command: 'false'}}", "{tokenFile: absent}",
                           "{auth-provider: {name: gcp}}"}) {
    CAPTURE(user);
    SignInOptions options{folder.write("config", replace_all(kTwoContexts, "{token: first}", user))};
    CHECK_THROWS_AS(sign_in(options, Deadline(std::chrono::seconds(30))), Error);
    options.token = "given";
    CHECK(sign_in(options, Deadline(std::chrono::seconds(30))).token == "given");
  }
}

TEST_CASE("a missing context is refused with those that exist") {
  CHECK(error_of([] { KubeconfigFolder().connect(kTwoContexts, "three"); }).cure() == "It has: 2, one.");
}

TEST_CASE("a token is dropped where the server has no TLS") {
  CHECK(KubeconfigFolder().connect(replace_all(std::string(kTwoContexts), "https:", "http:")).token.empty());
}

TEST_CASE("a credential plugin supplies the token, or its complaint is shown") {
  const auto with_plugin = [](const std::string& script) {
    const Json user = {{"exec", {{"command", "sh"}, {"args", Strings{"-c", script}}}}};
    return KubeconfigFolder().connect(replace_all(std::string(kTwoContexts), "{token: first}", to_text(user)));
  };
  CHECK(with_plugin(R"(echo '{"status": {"token": "fresh"}}')").token == "fresh");
  CHECK(error_of([&] { with_plugin("echo expired >&2; exit 1"); }).cause() ==
        "the credential plugin sh did not sign in: expired");
}

TEST_CASE("the kubeconfig made for helm has the same cluster and identity") {
  const KubeconfigFolder folder;
  Connection connection = folder.connect(kTwoContexts, "2");
  connection.impersonated_user = "upgrader";
  const Connection again = folder.connect(as_kubeconfig(connection));
  CHECK(again.server == connection.server);
  CHECK(again.token == "second");
  CHECK(again.http.ca_pem == "authority");
  CHECK(again.impersonated_user == "upgrader");
}

}  // namespace driftgate::kube
