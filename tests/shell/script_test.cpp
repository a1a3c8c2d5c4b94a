#include "shell/script.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {
namespace {

using ScriptCases = std::vector<std::pair<std::string, std::string>>;

shell::VariableLookup lookup_in(std::map<std::string, std::string> entries) {
  return [entries = std::move(entries)](const std::string& name) {
    return entries.contains(name) ? std::optional(entries.at(name)) : std::nullopt;
  };
}

shell::ShellSurroundings script_surroundings() {
  return {lookup_in({{"NAME", "web"}, {"FLAGS", "-a -b"}, {"EMPTY", ""}, {"HELM_DRIVER", "secret"}}),
          lookup_in({{"/m/site.env", "F=site\n"},
                     {"/m/values.yaml", "a: 1\n"},
                     {"/m/run.sh", "#!/bin/sh\nhelm \"$@\" ${F:-none}\n"},
                     {"/m/main.sh", ". \"$(cd \"$(dirname \"$0\")\" && pwd)/site.env\"\nhelm $F\n"},
                     {"/m/run.py", "#!/usr/bin/env python3\nos.system('helm upgrade')\n"}}),
          [] { return Strings{"HELM_DRIVER"}; },
          {"POD"}};
}

std::vector<shell::HelmRun> runs_in_script(const std::string& script, const std::string& shell = "sh") {
  return shell::find_helm_runs({shell, "-c", script}, script_surroundings());
}

/// An unknown word ends in "?", or in "*" if it may split.
std::string spelled_word(const shell::ShellWord& word) {
  if (word.is_known()) return word.text;
  return word.text + (word.may_split ? "*" : "?");
}

std::string spelled_command(const shell::ShellCommand& words) { return join(mapped(words, spelled_word), "|"); }

void check_scripts(const ScriptCases& cases, const std::string& shell = "sh") {
  for (const auto& [script, expected] : cases) {
    CAPTURE(script);
    const auto spelled = [](const shell::HelmRun& run) { return spelled_command(run.words); };
    CHECK(join(mapped(runs_in_script(script, shell), spelled), "; ") == expected);
  }
}

}  // namespace

TEST_CASE("a script's words are read as a shell would read them") {
  check_scripts({
      {"helm a \\\n  b # c", "a|b"},
      {R"(helm '$NAME' "$NAME x" \$NAME "" b#c)", "$NAME|web x|$NAME||b#c"},
      {R"(helm $FLAGS "$FLAGS" $EMPTY)", "-a|-b|-a -b"},
      {"helm ${EMPTY:-b} ${EMPTY-c} ${NAME:+d} ${NAME:?e} ${OTHER:-$NAME} ${NAME%b}", "b|d|web|web|we"},
      {"helm a >log 2>&1 b <in", "a|b"},
      {"cat <<-'END'\nhelm upgrade\n\tEND\nhelm a", "a"},
      {": ${X:=$NAME-1}; helm $X", "web-1"},
      {"export NAME=b OTHER; declare -r X=c; helm $NAME $X", "b|c"},
      {"NAME=b c; helm $NAME", "web"},
      {R"x(helm $OTHER "$(b)" --v="`c`" "${POD:-a}" '$(POD)')x", "*|?|--v=?|?|?"},
      {"helm /m/*.yaml a[0].b=c a={b,c} 1.2.* ~1.2 ~/a", "/m/*|a[0].b=c|a={b,c}|1.2.*|~1.2|?"},
      {R"x(helm "$(cat /m/values.yaml)" $(echo a b))x", "a: 1|a|b"},
  });
}

TEST_CASE("functions, arguments and loops are followed") {
  check_scripts({
      {"F=a; go() { helm $F; }; F=b; go", "b"},
      {"never() { helm a; }", ""},
      {R"(f() { local F=$1; shift; helm "$F" "$@"; }; F=z; f a "b c"; helm $F)", "a|b c; z"},
      {R"(set -- a; set -- "$@" b; helm "$@" $#)", "a|b|2"},
      {R"(set -- a b; F=" c  d"; helm "$@"$F)", "*"},
      {"for r in a b; do helm $r; done", "a; b"},
      {"for r in $(list); do helm \"$r\"; done", "?"},
      {R"(retry() { n=0; until "$@"; do n=$((n+1)); [ $n -lt 3 ] || return 1; done; }; retry helm get $NAME)",
       "get|web"},
      {"set -- -x 1; while [ $# -gt 0 ]; do case $1 in -x) X=$2; shift;; esac; shift; done; helm $X", "1"},
      {"helm() { command helm -n a \"$@\"; }; helm b", "-n|a|b"},
      {"exit; helm a", ""},
  });
}

TEST_CASE("a test of known values is decided, and the branches of any other are joined") {
  check_scripts({
      {R"(F=a; if [ -n "$NAME" ]; then F="$F --x"; fi; helm $F)", "a|--x"},
      {R"(F=a; [ "${DEBUG:-}" = true ] && F=b; helm $F)", "a"},
      {"case $NAME in db) F=a;; w*|x) F=b;; *) F=c;; esac; helm $F", "b"},
      {"[ -f /m/values.yaml ] && F=a; helm $F", "a"},
      {"if b; then F=--x=1; else F=--x=2; fi; helm \"$F\"", "--x=?"},
      {"F=a; if b; then F=c; exit 1; fi; helm $F", "a"},
      {"F=a; (F=b); b $(F=c); F=d | F=e; helm $F", "a"},
      {R"(set -- a b; c && set -- a b c; helm "$@"; helm "$@"x)", "a|b|*; *"},
      {"F=a; while b; do helm \"$F\"; F=c; done", "a; c"},
  });
}

TEST_CASE("mounted scripts and nested shells are followed") {
  check_scripts({
      {"F=a; . /m/site.env; helm $F", "site"},
      {"cd /m; . ./site.env; helm $F", "site"},
      {"F=a; /m/run.sh b; export F; sh -eu /m/run.sh c", "b|none; c|a"},
      {"/m/main.sh", "site"},
      {"PATH=/m:$PATH; run.sh a", "a|none"},
      {"F=a sh -c 'helm $F $1' name b", "a|b"},
      {"sh <<END\nhelm $NAME\nEND", "web"},
      {"F='helm a'; eval \"$F b\"", "a|b"},
  });
}

TEST_CASE("the arrays and tests of bash are read where the shell is bash") {
  check_scripts({{R"(A=(a "b c"); [[ $NAME == w* && -z $EMPTY ]] && A+=(d); helm "${A[@]}" ${#A[@]})", "a|b c|d|3"},
                 {R"(IFS=$'\n\t'; F=a; F+=b; helm $FLAGS $F)", "-a -b|ab"},
                 {"A=(a); A[1]=b; helm \"${A[@]}\"", "*"},
                 {"helm a={b,c}", "a=*"},
                 {"f() { export F; }; F=a; F=b f; helm \"$F\"", "?"}},
                "bash");
}

TEST_CASE("a variable is unknown once the script may have changed it") {
  for (const std::string change :
       {"if b; then NAME=c; fi", "b && NAME=c", "b ||\n NAME=c", "NAME+=c", "NAME=$(b)", "read -r NAME",
        "for NAME in $(b); do c; done", "while IFS= read NAME; do b; done", ". ./site.env", "eval \"$(b)\"",
        "printf -v NAME c", "trap 'NAME=c' DEBUG; NAME=d", "alias b='NAME=c'\nb", ": $((NAME=1))", "IFS=e",
        "export $(b)", "declare -n R=NAME; R=c", ". /lib.sh; NAME=c; from_lib", "NAME=c :"}) {
    CAPTURE(change);
    CHECK(spelled_command(runs_in_script(change + "\nhelm $NAME").back().words) == "*");
  }
  CHECK(runs_in_script(". ./site.env; helm $F").at(0).words.at(0).unresolved == "$F, which ./site.env may set");
}

TEST_CASE("what cannot be read spoils nothing that it cannot reach") {
  for (const std::string harmless :
       {"trap 'code=$?; exit $code' ERR", "trap 'echo no' ERR", "read X",
        "T=$(mktemp -d /tmp/helm.XXX); trap \"rm -r $T\" EXIT",
        "curl -s https://example.invalid/helm/helm/get-helm-3 | bash", "exec > >(tee log) 2>&1", "/in/the/image.sh",
        "IFS=, read -r X Y", "readonly X=1; N=$((N+1))"}) {
    const std::string script = "main() { helm $NAME; }\n" + harmless + "\nmain";
    check_scripts({{script, "web"}});
    CHECK(runs_in_script(script).at(0).doubt.empty());
  }
}

TEST_CASE("helm is found behind wrappers and variables, and not in messages") {
  for (const std::string start :
       {"/bin/helm3", "exec timeout 60 helm", "LOG_LEVEL=debug helm", "env A=b helm", "retry 3 helm", "log_info helm",
        "${HELM:-helm}", "H=$(command -v helm); $H", "\"$HOME/bin/helm\""}) {
    check_scripts({{start + " upgrade a", "upgrade|a"}});
  }
  for (const char* script : {"echo helm upgrade", "A=/bin/helm b", "helmfile apply", "command -v helm", "apk add helm",
                             "kubectl get secret -l owner=helm"}) {
    check_scripts({{script, ""}});
  }
}

TEST_CASE("a run of helm that cannot be read is reported as unknown") {
  check_scripts({{"eval \"helm upgrade $(b)\"", "*"},
                 {"b | xargs helm upgrade a", "upgrade|*"},
                 {"echo \"helm upgrade $(b)\" | sh", "*"},
                 {"echo 'helm upgrade a' >/tmp/a.sh; sh /tmp/a.sh", "*"},
                 {"su -c 'helm upgrade a'", "*"},
                 {"$PROGRAM upgrade a", "*"},
                 {"/m/run.py", "*"},
                 {"b && cd /m; ./run.sh", "*"},
                 {"helm a\nselect x in b; do helm c; done", "a; *"}});
  CHECK_FALSE(runs_in_script("up() { helm a; }; b && F=up; helm b; $F").at(0).doubt.empty());
}

TEST_CASE("a run has the variables, the directory and the input that helm would get") {
  const auto variables = [](const std::string& script) {
    Strings all;
    const shell::HelmRun run = runs_in_script(script).at(0);
    for (const auto& [name, value] : run.environment) all.push_back(name + "=" + spelled_word(value));
    return join(all, " ");
  };
  CHECK(variables("HELM_A=1; export HELM_B=2; KUBECONFIG=3 env HELM_DRIVER=4 helm") ==
        "HELM_B=2 HELM_DRIVER=4 KUBECONFIG=3");
  CHECK(variables("set -a; HELM_A=1; unset HELM_DRIVER; helm") == "HELM_A=1");
  CHECK(variables("b && export HELM_A=1; helm") == "HELM_A=? HELM_DRIVER=secret");
  CHECK(runs_in_script("helm; . /etc/site").at(0).doubt == "/etc/site");
  CHECK(runs_in_script("helm").at(0) == shell::HelmRun{.environment = {{"HELM_DRIVER", {"secret"}}}});
  CHECK(runs_in_script("cd /m/a; cd ..; helm").at(0).directory == shell::ShellWord{"/m"});
  CHECK_FALSE(runs_in_script("b && cd /m; helm").at(0).directory.is_known());
  CHECK(runs_in_script("helm <<END\na: $NAME\nEND").at(0).input == shell::ShellWord{"a: web\n"});
  CHECK(runs_in_script("helm </m/values.yaml").at(0).input == shell::ShellWord{"a: 1\n"});
  CHECK_FALSE(runs_in_script("b | helm").at(0).input.value().is_known());
}

TEST_CASE("a run skips a version only where a comparison of the installed with the published one decides it") {
  const std::string last = R"x("$(printf '%s\n' "$A" "$B" | sort -V | tail -n 1)")x";
  const std::map<std::string, Strings> cases = {
      {"same",
       {R"([ "$A" = "$B" ] && exit; helm upgrade)", R"(if [ "$A" != "$B" ]; then helm upgrade; fi)",
        R"(N=no; [ "$A" = "$B" ] || N=yes; [ $N = no ] || helm upgrade)",
        R"(same() { [ "$1" = "$2" ]; }; same "$A" "$B" || helm upgrade)", R"(helm list | grep -q "$B" || helm upgrade)",
        R"(case $A in *"$B") exit;; esac; helm upgrade)", R"([ "$B" \> "$A" ] && helm upgrade)",
        R"([ "${B##*.}" -le "${A##*.}" ] || helm upgrade)", R"(dpkg --compare-versions "$A" gt "$B" && helm upgrade)",
        R"([ "$B" = )" + last + " ] || helm upgrade", R"x([ "$(compare "$B" "$A")" = 0 ] || helm upgrade)x",
        R"([ "$A" = "$B" ] && exit; [ "$A" = )" + last + " ] && echo older; helm upgrade"}},
      {"older", {R"([ "$B" = )" + last + " ] && helm upgrade"}},
      {"same older",
       {R"([ "$A" = )" + last + " ] || helm upgrade",
        R"([ "$A" = "$B" ] && exit; N=)" + last + R"(; if [ "$N" != "$B" ]; then exit; fi; helm upgrade)",
        R"(N=no; [ "$A" = )" + last + " ] || N=yes; [ $N = yes ] && helm upgrade",
        R"x(gt() { test "$(printf '%s\n' "$@" | sort -V | head -1)" != "$1"; }; gt "$B" "$A" && helm upgrade)x",
        R"(any_name "$B" "$A" || exit 0; helm upgrade)", R"x([ "$(semver compare "$B" "$A")" = 1 ] && helm upgrade)x",
        R"x(C=$(compare "$B" "$A"); [ $C -le 0 ] && exit; helm upgrade)x",
        R"(dpkg --compare-versions "$B" gt "$A" && helm upgrade)"}},
      {"",
       {"helm repo update && helm upgrade",
        "helm status x || helm upgrade",
        R"([ -n "$B" ] || exit; helm upgrade)",
        R"([ "$A" = "$B" ] && echo same; helm upgrade)",
        R"([ "$ON" = true ] && helm upgrade)",
        "helm list | grep -q web && helm upgrade",
        R"(echo "$A $B" && helm upgrade)",
        R"(is_newer "$B" 1.0 && helm upgrade)",
        R"(is_current "$A" "$B" || helm upgrade)",
        R"(tell "$A" "$B"; helm upgrade)",
        R"(tell "from $A" "to $B" && helm upgrade)",
        R"x([ "$(semver diff "$B" "$A")" = patch ] && helm upgrade)x",
        R"x([ "$(compare "$B" "$A")" -lt 1 ] || helm upgrade)x",
        R"x([ "$A" = "$(curl x)" ] || helm upgrade)x",
        R"([ "$A" = "$B" ] && helm upgrade)",
        R"(R=$(pick); helm list | grep -q "$R" && helm upgrade)",
        R"([ -z "$A" -o -z "$B" ] && exit; helm upgrade)",
        R"([ "${A%%.*}" = "${B%%.*}" ] && helm upgrade)",
        R"([ "${B%%.*}" -gt "${A%%.*}" ] && exit; helm upgrade)",
        R"(if [ "$A" != "$B" ] || [ "$A" = 1.0 ]; then helm upgrade; fi)",
        R"x([ "$(helm get values x)" = "$(curl x/values.yaml)" ] || helm upgrade)x"}}};
  for (const auto& [expected, scripts] : cases) {
    for (const std::string& script : scripts) {
      CAPTURE(script);
      const shell::HelmRun run =
          runs_in_script("A=$(helm list | cut -f9); B=$(helm search repo x | cut -f2)\n" + script).back();
      CHECK(trim(std::string(run.skips_same_version ? "same" : "") + (run.skips_older_version ? " older" : "")) ==
            expected);
    }
  }
}

TEST_CASE("a file that the script writes is known until anything else may have written it") {
  const std::string write = "cat >/tmp/v <<END\na: $NAME\nEND\n";
  for (const auto& [script, expected] :
       ScriptCases{{write, "a: web\n"},
                   {write + "echo b: 1 >>/tmp/v; helm repo update; date >/tmp/w; cd /tmp", "a: web\nb: 1\n"},
                   {"cd /tmp; { echo a; echo b; } >./v", "a\nb\n"},
                   {write + "sed -i s/a/b/ /tmp/v", "?"},
                   {write + "X=$(echo b >/tmp/v)", "b\n"},
                   {write + "echo b >\"$(pick)\"", "?"},
                   {write + "/in/the/image", "?"},
                   {write + "sh /in/the/image", "?"},
                   {write + ". /etc/site", "?"},
                   {write + "date | tee /tmp/v", "?"},
                   {"if [ \"$POD\" ]; then\n" + write + "fi", "?"},
                   {"echo a >>/tmp/v", "?"},
                   {"helm get values a >/tmp/v", "?"},
                   {"echo a >/tmp/v 2>&1", "?"},
                   {"exec >/tmp/v", "?"}}) {
    CAPTURE(script);
    CHECK(spelled_word(runs_in_script(script + "\nhelm -f /tmp/v").back().written.at("/tmp/v")) == expected);
  }
}

TEST_CASE("the example chart's script is read") {
  const std::vector<shell::HelmRun> runs = shell::find_helm_runs(
      {"sh", "-c", read_file(DRIFTGATE_SOURCE_DIR "/examples/trainer/files/upgrade.sh")},
      {lookup_in({{"RELEASE_NAME", "r"}, {"RELEASE_NAMESPACE", "n"}, {"CHART_NAME", "c"}, {"REPO_URL", "u"}}),
       lookup_in({})});
  CHECK(spelled_command(runs.at(2).words) == "upgrade|r|c|--repo|u|--version|?|--namespace|n|--reuse-values");
  CHECK((runs.at(2).skips_same_version && runs.at(2).skips_older_version));
}

TEST_CASE("an annotation's words may span lines, and a quoted one reads back as itself") {
  const shell::VariableLookup variables = script_surroundings().variable;
  CHECK(spelled_command(shell::split_shell_words("a \\\n $FLAGS\r\n'b c' # d\n\"$OTHER\"", variables)) ==
        "a|-a|-b|b c|?");
  CHECK_THROWS_AS(shell::split_shell_words("a; b", variables), Error);
  Dice dice(7);
  for (int i = 0; i < 300; ++i) {
    const std::string word = dice.text({"a", " ", "'", "\"", "$NAME", "\\", "\n", "#", ";", "`", ">", "*"}, 6);
    REQUIRE(shell::split_shell_words(shell_quote(word), variables) == shell::ShellCommand{{word}});
  }
}

TEST_CASE("no jumble of shell syntax hangs the reader or hides an earlier command") {
  const Strings pieces = {"a", "1",  " ", "\n", "'", "\"", "\\", "$",    "$(",   "${",        "(",     ")",
                          "{", "}",  "`", "<<", ">", "&",  "=",  ":-",   "for ", "function ", "[[ ",   " ]]",
                          ";", "$@", "[", "]",  "~", "|",  "-",  "env ", "sh ",  "local ",    "trap ", "exec "};
  Dice dice(8);
  for (int i = 0; i < 2000; ++i) {
    const std::string script = "helm first\n" + dice.text(pieces, 12);
    CAPTURE(script);
    REQUIRE(spelled_command(runs_in_script(script).at(0).words) == "first");
  }
}

TEST_CASE("a script that is too large to follow is refused") {
  const auto times = [](size_t count, const std::string& text) {
    return replace_all(std::string(count, 'x'), "x", text);
  };
  std::string doubling = "f0() { :; }\n";
  for (int i = 1; i < 40; ++i) doubling += fmt::format("f{}() {{ f{}; f{}; }}\n", i, i - 1, i - 1);
  for (const std::string& script :
       {times(5000, "$("), times(5000, "{ "), times(5000, "env ") + "helm", "X=a\n" + times(60, "X=$X$X\n"),
        doubling + "f39", std::string("f() { f a \"$@\"; }; f"), times(300'000, "a\n")}) {
    CAPTURE(script.substr(0, 40));
    CHECK(error_of([&] { runs_in_script(script); }).cause().starts_with("its script "));
  }
}

}  // namespace driftgate
