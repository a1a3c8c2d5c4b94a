#include <span>
#include <utility>

#include "embedded/report_style.hpp"
#include "report/document.hpp"
#include "report/markup.hpp"
#include "report/picture.hpp"

namespace driftgate::report::doc {
namespace {

constexpr std::string_view kPageStart = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";

Markup html_card(const Markup& content) { return content.empty() ? content : Markup("div.card", content); }

/// Shows the words in backticks as a command.
Markup html_prose(const std::string& text) {
  const Strings pieces = split(text, '`');
  if (pieces.size() % 2 == 0) return Markup(text);
  Markup prose;
  for (size_t i = 0; i < pieces.size(); ++i) prose += i % 2 == 0 ? Markup(pieces[i]) : Markup("kbd", pieces[i]);
  return prose;
}

Markup html(const Blocks& blocks);

Markup html(const Gap& /*gap*/) { return {}; }
Markup html(const Picture& picture) { return connection_picture(picture); }
Markup html(const ThreeVersions& versions) { return three_versions(versions); }

Markup html(const Headline& headline) {
  const Markup verdict = headline.verdict.empty() ? Markup() : Markup("span.verdict", headline.verdict) + Markup(" ");
  return {"h1", verdict + Markup(replace_all(headline.title, " -> ", " → "))};
}

Markup html(const Paragraph& paragraph) {
  return {paragraph.style == Paragraph::Style::kAside ? "p.aside" : "p", paragraph.text};
}

Markup html(const Advice& advice) {
  return {"p", (advice.lead.empty() ? Markup() : Markup("b", advice.lead)) + html_prose(join(advice.lines, " "))};
}

Markup html(const WaysOut& ways) {
  Markup list;
  for (const WayOut& way : ways) {
    const Markup command = way.command.empty() ? Markup() : Markup("code", way.command);
    list += Markup("dt", way.label) + Markup("dd", Markup(way.prose) + command + Markup(way.aside));
  }
  return list.empty() ? list : Markup("dl.ways", list);
}

Markup html(const Command& command) { return html(WaysOut{{.label = command.label, .command = command.line}}); }

Markup html(const Table& table) {
  if (table.rows.empty()) return {};
  const auto row = [](const char* tag, const Strings& cells) {
    Markup all;
    for (const std::string& cell : cells) all += Markup(tag, cell);
    return Markup("tr", all);
  };
  Markup rows = (table.title.empty() ? Markup() : Markup("caption", table.title)) + row("th", table.columns);
  for (const Strings& cells : table.rows) rows += row("td", cells);
  return {"div.scroll", Markup("table", rows)};
}

Markup html(const Diff& diff) {
  // A stored report has no lines.
  if (diff.lines.empty()) return {"div", diff.title};
  Markup lines;
  for (const std::string& line : diff.lines)
    lines += Markup(line.starts_with('+') ? "ins" : line.starts_with('-') ? "del" : "span", line);
  return {"details", Markup("summary", diff.title) + Markup("pre.diff", lines)};
}

Markup html(const Card& card) {
  const std::string tone = name_of(card.tone);
  const Markup tag = tone.empty() ? Markup() : Markup("span.tag." + tone, tone) + Markup(" ");
  return Markup("h3", tag + Markup(card.title)) + html(card.body);
}

Markup html(const Block& block) {
  return std::visit([](const auto& content) { return html(content); }, block.content);
}

Markup html(const Blocks& blocks) {
  Markup all;
  for (const Block& block : blocks) all += html(block);
  return all;
}

/// A Card or a Table gets a frame of its own, an aside gets none, and other neighbours share one.
Markup framed(const Blocks& blocks) {
  Markup done;
  Markup shared;
  for (const Block& block : blocks) {
    const auto* paragraph = std::get_if<Paragraph>(&block.content);
    const bool is_aside = paragraph != nullptr && paragraph->style == Paragraph::Style::kAside;
    if (is_aside || std::holds_alternative<Card>(block.content) || std::holds_alternative<Table>(block.content)) {
      done += html_card(std::exchange(shared, {})) + (is_aside ? html(block) : html_card(html(block)));
    } else {
      shared += html(block);
    }
  }
  return done + html_card(shared);
}

Tone tone_of_headline(const Article& article) {
  for (const Block& block : article.blocks) {
    if (const auto* headline = std::get_if<Headline>(&block.content)) return headline->tone;
  }
  return Tone::kNone;
}

Markup html_article(const Article& article) {
  const std::vector<Section> sections = sections_of(article);
  Markup all("header." + name_of(tone_of_headline(article)), html(sections.front().blocks));
  for (const auto& [heading, blocks] : std::span(sections).subspan(1)) {
    const Markup cards = framed(blocks);
    all += heading.empty() || cards.empty() ? cards : Markup("section", Markup("h2", heading) + cards);
  }
  return {"article", all};
}

}  // namespace

std::string write_html(const Document& document) {
  Document shown = seen_in(kPage, document);
  // A page is read from the top, so the gravest comes first, and with it what is said of the whole run.
  std::ranges::stable_sort(shown.articles, std::greater<>(), tone_of_headline);
  if (!shown.articles.empty()) append(shown.articles.front().blocks, shown.closing);
  Markup body;
  for (const Article& article : shown.articles) body += html_article(article);
  return std::string(kPageStart) + Markup("title", shown.title + " · driftgate").html() + "\n<style>\n" +
         std::string(embedded::report_style) + "</style></head>\n" + Markup("body", Markup("main", body)).html() +
         "</html>\n";
}

}  // namespace driftgate::report::doc
