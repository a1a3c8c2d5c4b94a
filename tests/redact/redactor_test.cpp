#include "redact/redactor.hpp"

#include "base/encoding.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("a learnt secret is removed in every form that repeats it") {
  const std::string secret = "hunter\"2 &co";
  Redactor redactor;
  redactor.learn_object({{"kind", "Secret"}, {"data", {{"a", base64_encode(secret)}}}});
  for (const std::string& form : {secret, base64_encode(secret), url_encode(secret), std::string("hunter\\\"2 &co")}) {
    CHECK(redactor.scrub("got " + form + ".") == "got (redacted).");
  }
}

TEST_CASE("a short secret is removed only as a whole word") {
  Redactor redactor;
  redactor.learn("admin");
  CHECK(redactor.scrub("admin, administrator") == "(redacted), administrator");
}

TEST_CASE("what has the look of a secret is removed without being learnt") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"https://me:a/b@host/x", "https://(redacted)@host/x"},
      {"https://h/?mode=verify-full&t=ab12-cd34-ef56&x", "https://h/?mode=verify-full&t=(redacted)&x"},
      {"https://h/?ab12cd34ef56 next", "https://h/?(redacted) next"},
      {"passwords:\n- hunter2\nnext: 1", "passwords:\n(redacted)\nnext: 1"},
      {"oci://me:pw@host/chart@sha256:1", "oci://(redacted)@host/chart@sha256:1"},
      {"run --token=abc now", "run --token=(redacted) now"},
      {"password: a b\nnext", "password: (redacted)\nnext"},
      {"Bearer abc", "Bearer (redacted)"},
      {"id a1b2c3d4e5f6a7b8c9d0e1f2a3", "id (redacted)"},
      {"root:pw1@tcp(db)/app", "root:(redacted)@tcp(db)/app"},
      {"STRIPE_SK=sk_live_abcdefgh", "STRIPE_SK=(redacted)"},
      {"mysql -phunter2 db", "mysql -p(redacted) db"},
      {"curl -u me:hunter2 x", "curl -u me:(redacted) x"},
      {"https://hooks.example/T1/B2", "https://hooks.example(redacted)"},
      {"password: |\n  hunter2\nnext: 1", "password: (redacted)\n  (redacted)\nnext: 1"},
      {"- name: DB_PASSWORD\n  value: hunter2", "- name: DB_PASSWORD\n  value:(redacted)"},
  };
  for (const auto& [text, shown] : cases) CHECK(Redactor().scrub(text) == shown);
}

TEST_CASE("an operator's value that is also a word of the chart leaves Helm's error readable") {
  Redactor redactor;
  redactor.learn("metrics");
  CHECK(redactor.scrub("metrics/templates/a.yaml:3 at <.Values.metrics.port>: metrics") ==
        "metrics/templates/a.yaml:3 at <.Values.metrics.port>: (redacted)");
}

TEST_CASE("a secret is removed as Go's templates escape it") {
  Redactor redactor;
  redactor.learn("a&b <c>'d");
  for (const char* form : {R"(a\u0026b \u003cc\u003e'd)", "a&amp;b &lt;c&gt;'d", "a&b <c>''d", "a%26b+%3Cc%3E%27d"}) {
    CHECK(redactor.scrub(form) == kRedacted);
  }
}

TEST_CASE("an error that quotes the greater part of a secret loses that too") {
  Redactor redactor;
  redactor.learn("*open-sesame");
  redactor.learn("a long template of words");
  redactor.learn("database-primary");
  CHECK(redactor.scrub_error("no database: (open-ses)") == "no database: ((redacted))");
  CHECK(redactor.scrub_error("template: unknown anchor 'open-sesame'") == "template: unknown anchor '(redacted)'");
}

TEST_CASE("all that is nested under a secret's name is hidden, but for references") {
  CHECK(Redactor().scrub_value(yaml("{credentials: {db: {url: a}}, secret: {secretName: b, defaultMode: 256}}"), "") ==
        yaml("{credentials: {db: {url: (redacted)}}, secret: {secretName: b, defaultMode: 256}}"));
  CHECK(Redactor().scrub_value(yaml("{key: a, replicas: 2, resources: {limits: {cpu: 1}}}"), "oauth") ==
        yaml("{key: (redacted), replicas: 2, resources: {limits: {cpu: 1}}}"));
}

TEST_CASE("what a message says after the name of a known object is left readable") {
  Redactor redactor;
  redactor.learn_object(yaml("{kind: Secret, metadata: {name: api-token}}"));
  CHECK(redactor.scrub("cannot read Secret api-token: forbidden") == "cannot read Secret api-token: forbidden");
  CHECK(redactor.scrub("api-token: hunter2") == "api-token: (redacted)");
}

TEST_CASE("ordinary messages and image digests are left readable") {
  for (const std::string& text : Strings{"secrets \"db\" not found", "templates/secret.yaml:3: bad",
                                         "oci://host/chart@sha256:" + sha256_hex("")}) {
    CHECK(Redactor().scrub(text) == text);
  }
}

TEST_CASE("an operator's values are all secret but for harmless keys, and defaults only by their name") {
  Redactor redactor;
  redactor.learn_overrides(yaml("{client: acme, image: {tag: stable}, auth: {port: 4711}}"));
  redactor.learn_defaults(yaml("{greeting: hello, dbPassword: changeme}"));
  CHECK(redactor.scrub("acme stable 4711 hello changeme") == "(redacted) stable (redacted) hello (redacted)");
}

TEST_CASE("a value is hidden by the name of its key, variable or flag") {
  const Json value = yaml("{env: [{name: DB_PASS, value: a}], args: [--api-key, b, c], secretName: d, key: e}");
  CHECK(Redactor().scrub_value(value, "") ==
        yaml("{env: [{name: DB_PASS, value: (redacted)}], args: [--api-key, (redacted), c], secretName: d, key: e}"));
}

}  // namespace driftgate
