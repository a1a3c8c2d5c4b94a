// Each filter that an answer goes through is spelled as letters, and the letters must make up a known idiom.
//
//   h  drops the header          f  keeps the first line       2  keeps the first two lines   l  keeps the last line
//   n  keeps the chart's rows    c  keeps the second column    s  sorts by version            r  sorts in reverse
//   j  gives each .version       k  gives the one .version     q  finds "version":"..."       d  cuts out that value
//   v  keeps "version:" lines that are not indented            w  keeps those that are
//   x  keeps both                                              u  keeps "app_version:" too

#include "cronjob/newest.hpp"

#include <regex.h>

#include "base/text.hpp"

namespace driftgate::cronjob {
namespace {

/// The pattern's groups, if it matches the whole text.
std::optional<Strings> match_whole(const std::string& text, const std::string& pattern) {
  regex_t compiled;
  if (regcomp(&compiled, ("^" + pattern + "$").c_str(), REG_EXTENDED) != 0) throw Error("bad pattern " + pattern);
  std::vector<regmatch_t> groups(compiled.re_nsub + 1);
  const bool matches = regexec(&compiled, text.c_str(), groups.size(), groups.data(), 0) == 0;
  regfree(&compiled);
  if (!matches) return std::nullopt;
  return mapped(groups, [&](const regmatch_t& group) {
    return group.rm_so < 0 ? "" : std::string(text.begin() + group.rm_so, text.begin() + group.rm_eo);
  });
}

std::string letters_in(const std::string& text, std::initializer_list<std::pair<std::string, const char*>> table) {
  for (const auto& [pattern, letters] : table) {
    if (match_whole(text, "(" + pattern + ")")) return letters;
  }
  return "?";
}

/// Of the lines that a regular expression selects.
std::string selection_by(const std::string& pattern, const std::string& chart) {
  const std::string space = R"(( |\\s|\[\[:space:]]))";
  const std::string key = "version:?(" + space + "[*+]?)?";
  const auto name = match_whole(replace_all(pattern, "\\/", "/"), R"(\^?([^ \[]+)()" + space + "[*+]?)?");
  if (name && (("/" + chart).ends_with("/" + (*name)[1]) || (*name)[1].ends_with("/" + chart))) return "n";
  return letters_in(pattern, {{"\\^" + key, "v"},
                              {"(\\^ )? " + key + "|\\^" + space + "\\+" + key, "w"},
                              {"\\^" + space + "\\*" + key, "x"},
                              {key, "u"}});
}

std::string letters_of_awk(const std::string& program, const std::string& chart) {
  const auto parts = match_whole(program, R"( *(.*[^ ])? *\{ *print \$(2|NF) *(; *exit)?;? *} *)");
  if (!parts) return letters_in(program, {{"NR *== *2", "2l"}, {"NR *> *1", "h"}});
  const std::string& condition = (*parts)[1];
  std::string rows =
      letters_in(condition, {{"", ""}, {"NR *== *2", "2l"}, {"NR *> *1", "h"}, {R"(\$1 *== *"version:")", "x"}});
  if (replace_all(condition, " ", "") == "$1==\"" + chart + "\"") rows = "n";
  if (const auto pattern = match_whole(condition, "/(.*)/")) rows = selection_by((*pattern)[1], chart);
  if ((*parts)[2] == "NF" && !contains_any(rows, {"v", "w", "x", "u"})) return "?";
  return rows + ((*parts)[3].empty() ? "c" : "cf");
}

std::string letters_of(const Strings& filter, const std::string& chart) {
  constexpr size_t kLongestIdiom = 300;
  const std::string command = join(filter, " ");
  if (command.size() > kLongestIdiom) return "?";
  if (filter[0] == "awk" && filter.size() == 2) return letters_of_awk(filter[1], chart);
  if (const auto query = match_whole(command, "[jy]q( -r| -e| -er| -re| --raw-output| e| eval)* ([.fm].*)")) {
    const std::string own = "|select(.name==\"" + chart + "\")|";
    const std::string only_own = "map(select(.name==\"" + chart + "\"))";
    std::string path = replace_all(replace_all((*query)[2], " ", ""), own, "");
    path = replace_all(replace_all(path, only_own + "|", ""), only_own, ".");
    const std::string version = R"(\|?\.version(//(empty|""))?(-r)?-?)";
    return letters_in(path, {{R"((\.\[0]|first))" + version, "jf"}, {R"(\.\[])" + version, "j"}, {version, "k"}});
  }
  std::string own = letters_in(command, {{"head (-n ?|-)1|sed -n 1p", "f"},
                                         {"head (-n ?|-)2", "2"},
                                         {"tail (-n ?|-)1", "l"},
                                         {"sed -n 2p", "2l"},
                                         {R"(tail -n ?\+2|sed 1d|grep -v \^?NAME)", "h"},
                                         {R"(cut (-d ?[ :] )?-f ?2|awk -F ?: ? \{ *print \$2 *})", "c"},
                                         {R"(sed s/(\^| \*|\.\*)*version: ?\*?//)", "c"},
                                         {R"(grep -o "version":"\[\^"]\*")", "q"},
                                         {R"(cut -d ?" -f ?4)", "d"},
                                         {"sort -V", "s"},
                                         {"sort (-rV|-Vr|-r -V|-V -r)", "r"},
                                         {R"(tr -d ([ "']|\\[nr]|\[:space:])+|xargs)", ""}});
  if (own != "?") return own;
  if (const auto sed = match_whole(command, "sed -n s/([^/]*)//p")) return selection_by((*sed)[1], chart) + "c";
  const bool stops = is_listed("-m1", filter);
  const bool is_grep = filter[0] == "grep" &&
                       filter.size() == 2U + (stops || is_one_of(filter.at(filter.size() / 2), {"-E", "-w"}) ? 1U : 0U);
  return is_grep ? selection_by(filter.back(), chart) + (stops ? "f" : "") : "?";
}

std::string letters_of_filters(const shell::ShellWord& version, const std::string& chart) {
  std::string letters;
  for (size_t i = 1; i < version.pipeline.size(); ++i) letters += letters_of(version.pipeline[i], chart);
  return letters;
}

/// The letters that take the newest version from this query's answer.
std::string idioms_for(const helm::HelmLine& query) {
  if (!query.starts_with({"search"})) return "v[fl]?c[fl]?|[xu]l?cl?|k";
  const std::string format = query.flag("--output").value_or(shell::ShellWord{"table"}).text;
  // Without --versions a chart has one row, which holds no version of the chart but the newest.
  if (!query.flag("--versions") && !query.flag("-l")) {
    return format == "table" ? "[hn2fl]*c?[h2fl]*" : "(j|qf?d|[wx]f?c)[fl]?|[wxu]l?cl?";
  }
  // Helm lists the newest first. To `sort -V`, a pre-release comes after its release.
  const bool can_sort = !query.flag("--devel") && !contains(query.text_of("--version"), "-");
  const std::string first = can_sort ? "(f|sl|rf)" : "f";
  if (format == "table") return "([hn]+c|ch)" + first + "|([hn]+f|2[lh])c|c2l";
  return "(j|qd|[wx]c)" + first + "|qfd|[wx]fc";
}

}  // namespace

std::optional<helm::HelmLine> query_for_newest(const shell::ShellWord& version) {
  if (version.pipeline.empty() || !version.text.empty()) return std::nullopt;
  helm::HelmLine query = helm::parse_helm_line(
      {mapped(version.pipeline[0], [](const std::string& word) { return shell::ShellWord{word}; })});
  const bool asks = query.starts_with({"search", "repo"}) || query.starts_with({"show", "chart"}) ||
                    query.starts_with({"inspect", "chart"});
  if (!asks || query.arguments.size() != 3) return std::nullopt;
  const std::string letters = letters_of_filters(version, query.arguments[2].text);
  if (!match_whole(letters, "(" + idioms_for(query) + ")")) return std::nullopt;
  return query;
}

bool may_take_other_chart(const shell::ShellWord& version, const std::string& other) {
  const auto query = query_for_newest(version);
  if (!query || !query->starts_with({"search"})) return false;
  const std::string& keyword = query->arguments[2].text;
  const std::string chart = keyword.substr(keyword.rfind('/') + 1);
  bool starts_with_chart = keyword != chart;
  for (size_t i = 1; i < version.pipeline.size(); ++i) {
    for (const std::string& word : version.pipeline[i]) {
      // A filter may spell out where the name starts, and where it ends.
      starts_with_chart |= word.find("/" + chart, 1) != std::string::npos;
      if (starts_with_chart && contains_any(word, {chart + "\"", chart + " ", chart + "\\s", chart + "[[:space:]]"}))
        return false;
    }
  }
  // Helm lists by name, and puts last what matches only in its description.
  const bool takes_first = match_whole(letters_of_filters(version, keyword), "(c?2[lh]|[^2lsr]*f).*").has_value();
  if (starts_with_chart) return !takes_first && other.starts_with(chart);
  return !takes_first || (contains(other, chart) && other < chart);
}

}  // namespace driftgate::cronjob
