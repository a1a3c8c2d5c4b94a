#include "helm/values_arguments.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::helm {

TEST_CASE("--set flags come to the assignments that Helm makes") {
  const std::vector<std::pair<ValuesSources, const char*>> cases = {
      {{{"--set", "a=1,b=TRUE,c=null,d=007,e=1.5,f=,g=+5"}}, R"(a=1 b=true c=null d="007" e="1.5" f="" g=5)"},
      {{{"--set", R"(a\.b=c\,d=e)"}}, R"(a\.b="c,d=e")"},
      {{{"--set", "a={b,2},c=3"}}, R"(a=[] a[0]="b" a[1]=2 c=3)"},
      {{{"--set", "a.b=1,ab=1"}, {"--set", "a=2"}}, "ab=1 a=2"},
      {{{"--set-string", "a=1"}, {"--set", "a=2"}}, R"(a="1")"},
      {{{"--set-literal", "a=b,c={d}"}}, R"(a="b,c={d}")"},
      {{{"--set-literal", R"(a\.b,c[0]=d\)"}}, R"(a\\.b\,c[0]="d\\")"},
      {{{"--set", R"(a[00]=x,b\/c=y,a[+0]=1,b/c=2,d=e\)"}}, R"(a[0]=1 b/c=2 d="e")"},
      {{{"--set-json", "a=,b="}}, "a=null b=null"},
      {{{"--set-json", R"(a={"b.c":[1,2]},d=3)"}}, R"(a={} a.b\.c=[] a.b\.c[0]=1 a.b\.c[1]=2 d=3)"},
      {{{"--set-json", "a.b=1"}, {"--set-json", R"({"a":{"c":2}})"}}, "a.b=1 a.c=2"},
  };
  for (const auto& [sources, expected] : cases) {
    Strings made;
    for (const Assignment& one : assignments_of(sources)) made.push_back(one.key + "=" + to_text(one.value));
    CHECK(join(made, " ") == expected);
  }
}

TEST_CASE("a malformed --set is refused without its value being quoted") {
  for (const ValuesSource& source : ValuesSources{{"--set", "hunter2"},
                                                  {"--set", "a=b,hunter2"},
                                                  {"--set", "a={hunter2"},
                                                  {"--set", "a[hunter2]=b"},
                                                  {"--set-json", "a=hunter2"}}) {
    CHECK_THROWS_AS(assignments_of({source}), Error);
    CHECK_FALSE(contains(error_of([&] { assignments_of({source}); }).cause(), "hunter2"));
  }
}

TEST_CASE("a key of --set that would overflow the stack is refused") {
  const std::string key = join(Strings(100000, "a"), ".");
  CHECK(contains(error_of([&] { values_of({{"--set", key + "=1"}}); }).cause(), "nested more than 200 levels"));
}

TEST_CASE("no string reaches helm's command line") {
  Command command;
  add_values_arguments({{"--values", "a: hunter2"}, {"--set", "b=hunter2,keys={hunter2},replicas=3,port=8080"}},
                       command);
  const std::string line = join(command.arguments, " ");
  CHECK_FALSE(contains(line, "hunter2"));
  CHECK(contains(line, "--set=replicas=3 --set=port=8080"));
  CHECK(read_file(command.files.at(1).path()) == "hunter2");
}

TEST_CASE("a suggested command repeats a --set, but for each value that may be secret") {
  CHECK(repeatable_words({"--set", "replicas=3,image.tag=1.2"}) == Strings{"--set", "replicas=3,image.tag=1.2"});
  CHECK(repeatable_words({"--set", "replicas=3,token=hunter2,pin=1234"}) ==
        Strings{"--set-json", "replicas=3", "--set-string", "token=VALUE", "--set-string", "pin=VALUE"});
}

}  // namespace driftgate::helm
