#include "redact/redactor.hpp"

#include "base/encoding.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::redact {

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
      {"PASSWORD=$(cat /a) --use-token --next", "PASSWORD=$(cat /a) --use-token --next"},
      {"curl -u me:hunter2 x", "curl -u me:(redacted) x"},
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

TEST_CASE("a Secret's data is found inside longer base64, at any alignment, wrapped, and encoded twice") {
  for (const std::string secret : {"sunshine-river", "otter", "a?b>c?d>e?"}) {
    Redactor redactor;
    redactor.learn(secret);
    for (const std::string& before : Strings{"me:", "you:", "user:", std::string(53, 'x') + ":"}) {
      const std::string encoded = base64_encode(before + secret + "@host");
      const std::string wrapped = encoded.size() > 76 ? encoded.substr(0, 76) + "\n  " + encoded.substr(76) : encoded;
      for (const std::string& form : {encoded, wrapped, "/v/" + encoded, base64_encode("auth: " + encoded),
                                      replace_all(replace_all(encoded, "/", "_"), "+", "-")})
        CHECK(redactor.without_secrets("Basic " + form + " next") == "Basic (redacted) next");
      const std::string other = base64_encode(before + "moonlight@host");
      CHECK(redactor.without_secrets(other) == other);
    }
  }
}

TEST_CASE("a chart's advice stays whole, and loses only the secrets that it repeats") {
  Redactor redactor;
  redactor.learn_defaults(yaml("{secretKeys: {userPasswordKey: password}}"));
  redactor.learn_overrides(yaml("{options: 'level=3 token=otter77', db: 'postgres://me:Lantern@db'}"));
  redactor.learn_live(yaml("{apiVersion: v1, env: [{name: DB_PASSWORD, value: sunshine}]}"), nullptr);
  const std::string advice = "password: must be set. export PASSWORD=$(kubectl get secret), or pass --set password=x";
  CHECK(redactor.scrub_error(advice, Reader::kAnyone) == advice);
  CHECK(redactor.scrub_error("otter77, Lantern, sunshine") == "(redacted), (redacted), (redacted)");
}

TEST_CASE("an image and a duration are readable whatever they look like, unless a Secret has them") {
  const Json container = yaml(
      "{image: registry.example/web:3f73ebf0a1b2c3d4e5f60718293a4b5c6d7e8f90, env: [{name: TOKEN_TTL, value: 600s}]}");
  Redactor redactor;
  CHECK(redactor.scrub_value(container, "") == container);
  CHECK(redactor.scrub_value("600", "TOKEN") == kRedacted);
  redactor.learn("600s");
  CHECK(redactor.scrub_value("600s", "TOKEN_TTL") == kRedacted);
}

TEST_CASE("ordinary messages and image digests are left readable") {
  for (const std::string& text : Strings{"secrets \"db\" not found", "templates/secret.yaml:3: bad",
                                         "oci://host/chart@sha256:" + sha256_hex("")}) {
    CHECK(Redactor().scrub(text) == text);
  }
}

TEST_CASE("of the user's values a person reads all but those under a secret's name, and anyone only the typed ones") {
  Redactor redactor;
  redactor.learn_overrides(
      yaml("{client: acme, login: otter77, wait: 600s, image: {tag: stable}, auth: {port: 4711}}"));
  redactor.learn_defaults(yaml("{greeting: hello, dbPassword: changeme}"));
  const char* text = "acme ACME otter77 600s stable 4711 hello changeme";
  CHECK(redactor.scrub(text) == "acme ACME otter77 600s stable (redacted) hello (redacted)");
  CHECK(redactor.scrub(text, Reader::kAnyone) ==
        "(redacted) (redacted) (redacted) 600s stable (redacted) hello (redacted)");
}

TEST_CASE("a name stays, whatever has the same text") {
  Redactor redactor;
  redactor.learn_overrides(yaml("{team: trainer}"));
  redactor.learn("postgres");
  redactor.learn_name("trainer-postgresql");
  CHECK(redactor.scrub("trainer-postgresql: trainer postgres", Reader::kAnyone) ==
        "trainer-postgresql: (redacted) (redacted)");
}

TEST_CASE("only what the live object alone has is kept from a message for anyone") {
  Redactor redactor;
  const char* shipped = R"({apiVersion: v1, data: {file: "listen address\nworkers several\n", same: shipped-text}})";
  const char* live =
      R"({apiVersion: v1, data: {file: "listen address\nlogin=sunshine\n", same: shipped-text, wait: 90s}})";
  redactor.learn_live(yaml(live), yaml(shipped));
  const char* message = "listen address, shipped-text, 90s, sunshine";
  CHECK(redactor.scrub(message) == message);
  CHECK(redactor.scrub(message, Reader::kAnyone) == "listen address, shipped-text, 90s, (redacted)");
}

TEST_CASE("a Secret's data goes as a number, as a key and as a part of a path") {
  Redactor redactor;
  redactor.learn("47110");
  redactor.learn("hand-otter");
  CHECK(redactor.without_secrets_in(yaml("{hand-otter: [47110, 47111], port: /run/hand-otter}")) ==
        yaml("{(redacted): [(redacted), 47111], port: /run/(redacted)}"));
}

TEST_CASE("the start of a value that Helm's YAML parser quotes is removed") {
  Redactor redactor;
  redactor.learn("otter77-in-the-river");
  CHECK(redactor.scrub_error("cannot unmarshal !!str `otter77...` into") == "cannot unmarshal !!str `(redacted)` into");
}

TEST_CASE("a set of texts finds just what a plain search finds") {
  Dice dice(14);
  for (int round = 0; round < 300; ++round) {
    const std::string secret = "k" + dice.text({"a", "b", "ab", "-"}, 120) + "abababk";
    const std::string before = dice.text({"a", "b", " "}, 20);
    const std::string after = dice.text({"a", "b", " "}, 20);
    Redactor redactor;
    redactor.learn(secret);
    CHECK(redactor.without_secrets(before + secret + after) == before + "(redacted)" + after);
    CHECK(redactor.without_secrets(before + after) == before + after);
  }
}

TEST_CASE("a value is typed by its form, or by where it stands in one of Kubernetes' own kinds") {
  for (const char* value : {"3", "'30'", "512Mi", "100m", "'1.5'", "1h30m", "600s", "25%", "true", "65535"})
    CHECK(is_measure(yaml(value)));
  for (const char* value : {"fast", "'4711'", "123456", "12abc", "1234567s", "s1"})
    CHECK_FALSE(is_measure(yaml(value)));
  const Json object = yaml("{image: a, type: b, selector: {c: d}, args: [e, 5s], data: {image: f}, user: 1000660000}");
  CHECK(FieldPosition::top_of("apps/v1").typed_part_of(object) ==
        yaml("{image: a, type: b, selector: {c: d}, args: [(redacted), 5s], data: {image: (redacted)}, user: "
             "1000660000}"));
  CHECK(
      FieldPosition::top_of("example.test/v1").typed_part_of(object) ==
      yaml("{image: a, type: (redacted), selector: {c: (redacted)}, args: [(redacted), 5s], data: {image: (redacted)}, "
           "user: (redacted)}"));
}

TEST_CASE("a value is hidden by the name of its key, variable or flag") {
  const Json value = yaml("{env: [{name: DB_PASS, value: a}], args: [--api-key, b, c], secretName: d, key: e}");
  CHECK(Redactor().scrub_value(value, "") ==
        yaml("{env: [{name: DB_PASS, value: (redacted)}], args: [--api-key, (redacted), c], secretName: d, key: e}"));
}

TEST_CASE("a key is harmless by its last word, and only while its value is one word") {
  const auto is_in_log = [](const char* key, const std::string& value) {
    Redactor redactor;
    redactor.learn_overrides({{key, value}});
    return redactor.scrub(value, Reader::kAnyone) == value;
  };
  for (const char* key : {"tag", "targetPort", "LOG_LEVEL", "pull-policy", "fullnameOverride", "storageClassName"})
    CHECK(is_in_log(key, "otter"));
  for (const char* key : {"hashtag", "passport", "TRANSPORT", "configOverride"}) CHECK_FALSE(is_in_log(key, "otter"));
  CHECK(is_in_log("schedule", "*/5 * * * *"));
  for (const char* text : {"allow otter", "{otter}", "user=otter"}) CHECK_FALSE(is_in_log("policy", text));
}

TEST_CASE("what stands beside a name and a value in the user's values is theirs too") {
  Redactor redactor;
  redactor.learn_overrides(yaml("{users: [{name: reader, value: otter, note: lantern, password: sunshine}]}"));
  CHECK(redactor.scrub("reader otter lantern sunshine") == "reader otter lantern (redacted)");
  CHECK(redactor.scrub("reader otter lantern", Reader::kAnyone) == "reader (redacted) (redacted)");
}

TEST_CASE("an ordinary word of the user's values stays in our own words, and goes from those that we quote") {
  Redactor redactor;
  redactor.learn_overrides(yaml("{a: chart, b: helm, c: otter77}"));
  CHECK(redactor.error_line("Helm cannot get the chart otter77: no chart", Reader::kAnyone) ==
        "Helm cannot get the chart (redacted): no (redacted)");
  CHECK(redactor.error_line("the chart depends on `ls chart`", Reader::kAnyone) ==
        "the chart depends on `ls (redacted)`");
}

}  // namespace driftgate::redact
