#include <unistd.h>

#include <filesystem>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "kube/connection.hpp"
#include "redact/redactor.hpp"

namespace driftgate::kube {
namespace {

/// The cluster as a credential plugin is told of it.
Json cluster_info(const Connection& connection) {
  const net::HttpOptions& http = connection.http;
  Json info = {{"server", connection.server}, {"certificate-authority-data", base64_encode(http.ca_pem)}};
  if (!http.server_name.empty()) info["tls-server-name"] = http.server_name;
  if (!http.verify) info["insecure-skip-tls-verify"] = true;
  if (const std::string proxy = http.proxy.value_or(""); !proxy.empty()) info["proxy-url"] = proxy;
  for (const Json& named : list_at(connection.cluster_extensions, {})) {
    if (text_at(named, {"name"}) == "client.authentication.k8s.io/exec") info["config"] = at(named, {"extension"});
  }
  return info;
}

void run_credential_plugin(const Json& exec, const Deadline& deadline, Connection& connection) {
  Json request = {{"apiVersion", at(exec, {"apiVersion"})}, {"kind", "ExecCredential"}};
  request["spec"]["interactive"] = false;
  if (flag_at(exec, {"provideClusterInfo"})) request["spec"]["cluster"] = cluster_info(connection);
  // A person has to see the code or the link of a login in the browser.
  Command command{.program = text_at(exec, {"command"}),
                  .arguments = strings_at(exec, {"args"}),
                  .shows_errors = isatty(STDERR_FILENO) == 1};
  for (const Json& variable : list_at(exec, {"env"}))
    command.environment[text_at(variable, {"name"})] = text_at(variable, {"value"});
  command.environment["KUBERNETES_EXEC_INFO"] = to_text(request);

  const CommandResult result = run_command(command, deadline);
  const Json status = at(parse_json_or_null(result.out), {"status"});
  connection.token = text_at(status, {"token"});
  if (const std::string certificate = text_at(status, {"clientCertificateData"}); !certificate.empty()) {
    connection.http.client_certificate_pem = certificate;
    connection.http.client_key_pem = text_at(status, {"clientKeyData"});
  }
  if (result.status != 0 || (connection.token.empty() && connection.http.client_key_pem.empty())) {
    redact::Redactor redactor;
    redactor.learn_defaults(at(exec, {"env"}));
    throw Error("the credential plugin " + std::filesystem::path(command.program).filename().string() +
                    " did not sign in" + (result.err.empty() ? "" : ": ") +
                    shorten(redactor.scrub(trim(result.err)), 300),
                "Sign in first, for instance by running kubectl once.");
  }
}

}  // namespace

Connection with_fresh_credentials(Connection connection, const Deadline& deadline) {
  if (const std::string file = text_at(connection.renewal, {"tokenFile"}); !file.empty()) {
    connection.token = trim(to_utf8(read_file(file)));
  } else if (connection.renewal.contains("exec")) {
    run_credential_plugin(at(connection.renewal, {"exec"}), deadline, connection);
  }
  // As kubectl does, never send a token in the clear.
  if (!connection.server.starts_with("https:")) connection.token.clear();
  return connection;
}

}  // namespace driftgate::kube
