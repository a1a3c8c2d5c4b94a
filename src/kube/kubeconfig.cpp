#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "base/yaml.hpp"
#include "kube/connection.hpp"

namespace driftgate::kube {
namespace {

/// A cluster, user or context. Its paths are relative to the file that it stands in.
struct KubeconfigEntry {
  Json fields;
  std::filesystem::path folder;

  std::string text(std::string_view key) const { return text_at(fields, {key}); }

  std::string pem(const std::string& key) const {
    if (text(key + "-data").empty()) return text(key).empty() ? "" : to_utf8(read_file(folder / text(key)));
    const auto decoded = base64_decode(trim(text(key + "-data")));
    if (!decoded) throw Error("the kubeconfig's " + key + "-data is not base64", "Fetch the kubeconfig again.");
    return *decoded;
  }
};

class Kubeconfig {
 public:
  explicit Kubeconfig(const Strings& files) : files_(join(files, ", ")) {
    for (const std::string& file : files) {
      const Json config = parse_yaml(read_file(file), file);
      if (current_.empty()) current_ = name_at(config, "current-context");
      for (const std::string kind : {"cluster", "user", "context"}) {
        for (const Json& named : list_at(config, {kind + "s"})) {
          entries_[kind].emplace(name_at(named, "name"),
                                 KubeconfigEntry{at(named, {kind}), std::filesystem::absolute(file).parent_path()});
        }
      }
    }
  }

  /// An unquoted name may have been read as a number.
  static std::string name_at(const Json& map, std::string_view key) {
    return at(map, {key}).is_null() ? "" : plain_text(at(map, {key}));
  }

  const std::string& current() const { return current_; }

  const KubeconfigEntry& context(const std::string& wanted) {
    if (wanted.empty() && current_.empty()) throw Error(files_ + " has no current-context", "Pass --context NAME.");
    return entry("context", wanted.empty() ? current_ : wanted);
  }

  const KubeconfigEntry& entry(const std::string& kind, const std::string& name) {
    const auto& named = entries_[kind];
    if (const auto found = named.find(name); found != named.end()) return found->second;
    Strings names;
    for (const auto& [known, ignored] : named) names.push_back(known);
    throw Error(files_ + " has no " + kind + " named \"" + name + "\"",
                names.empty() ? "Check that it is a kubeconfig." : "It has: " + join_some(names, 10) + ".");
  }

 private:
  std::string files_;
  std::string current_;
  std::map<std::string, std::map<std::string, KubeconfigEntry>> entries_;
};

/// The user's `exec`, fit to be run from any folder, by driftgate or by Helm.
Json credential_plugin(const KubeconfigEntry& user) {
  const Json& given = at(user.fields, {"exec"});
  const std::string name = text_at(given, {"command"});
  const auto program = find_program(contains(name, "/") ? (user.folder / name).string() : name);
  if (!program) {
    const std::string hint = trim(text_at(given, {"installHint"}));
    throw Error("the kubeconfig signs in with " + name + ", which was not found", hint.empty() ? "Install it." : hint);
  }
  Json exec = given;
  exec["command"] = std::filesystem::absolute(*program).string();
  // Helm is given another KUBECONFIG, and a plugin may keep its own state beside the user's.
  exec["env"] = Json::array({Json{{"name", "KUBECONFIG"}, {"value", environment("KUBECONFIG")}}});
  for (const Json& variable : list_at(given, {"env"}))
    exec["env"].push_back({{"name", text_at(variable, {"name"})}, {"value", Kubeconfig::name_at(variable, "value")}});
  return exec;
}

void read_user(const KubeconfigEntry& user, Connection& connection) {
  connection.http.client_certificate_pem = user.pem("client-certificate");
  connection.http.client_key_pem = user.pem("client-key");
  connection.impersonated_user = user.text("as");
  connection.impersonated_groups = strings_at(user.fields, {"as-groups"});
  connection.impersonated_uid = Kubeconfig::name_at(user.fields, "as-uid");
  connection.impersonated_extra = at(user.fields, {"as-user-extra"});
  if (!connection.token.empty()) return;

  connection.token = trim(user.text("token"));
  const std::filesystem::path token_file = user.folder / user.text("tokenFile");
  std::error_code ignored;
  if (!user.text("tokenFile").empty() && (connection.token.empty() || exists(token_file, ignored))) {
    connection.renewal = {{"tokenFile", token_file.string()}};
    return;
  }
  if (connection.token.empty()) connection.token = text_at(user.fields, {"auth-provider", "config", "id-token"});
  const bool has_certificate =
      !connection.http.client_certificate_pem.empty() && !connection.http.client_key_pem.empty();
  if (!connection.token.empty() || has_certificate) return;

  // As for Helm and kubectl, a plugin is the last resort.
  if (at(user.fields, {"exec"}).is_object()) {
    connection.renewal = {{"exec", credential_plugin(user)}};
  } else if (const std::string provider = text_at(user.fields, {"auth-provider", "name"}); !provider.empty()) {
    // Else the server would take the caller for nobody, and complain of a missing right.
    throw Error(
        "the kubeconfig signs in with the auth-provider " + provider + ", and holds no id-token",
        "Fetch the kubeconfig again, or convert it to a credential plugin, as kubectl has required since 1.26.");
  }
}

}  // namespace

Connection read_kubeconfig(const Strings& files, const std::string& context, const std::string& token) {
  Kubeconfig config(files);
  const Json& chosen = config.context(context).fields;
  const KubeconfigEntry& cluster = config.entry("cluster", Kubeconfig::name_at(chosen, "cluster"));

  Connection connection{.server = cluster.text("server"),
                        .http = {.ca_pem = cluster.pem("certificate-authority"),
                                 .server_name = cluster.text("tls-server-name"),
                                 .verify = !flag_at(cluster.fields, {"insecure-skip-tls-verify"})},
                        .token = token,
                        .cluster_extensions = at(cluster.fields, {"extensions"}),
                        .context = context.empty() ? config.current() : context,
                        .user_name = Kubeconfig::name_at(chosen, "user")};
  if (!cluster.text("proxy-url").empty()) connection.http.proxy = cluster.text("proxy-url");
  connection.default_namespace = Kubeconfig::name_at(chosen, "namespace");
  if (!connection.user_name.empty()) read_user(config.entry("user", connection.user_name), connection);
  return connection;
}

}  // namespace driftgate::kube
