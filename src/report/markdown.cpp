#include "report/document.hpp"

namespace driftgate::report::doc {
namespace {

/// All text outside code passes here, so that none from the cluster becomes markup, a link or a mention.
std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(trim(text))) {
    if (contains("\\`*_[]<>|#!&~@$", std::string_view(&c, 1))) escaped += '\\';
    escaped += c;
  }
  // A list or a rule can only begin a line.
  const size_t first = escaped.find_first_not_of("0123456789");
  if (first != std::string::npos && contains(first == 0 ? "-+=" : ".)", escaped.substr(first, 1)) &&
      (first == 0 || first + 1 == escaped.size() || escaped[first + 1] == ' ')) {
    escaped.insert(first, "\\");
  }
  return replace_all(replace_all(escaped, "://", "\\://"), "www.", "www\\.");
}

std::string markdown_heading(size_t level, const std::string& text) {
  return std::string(level, '#') + " " + markdown_text(text) + "\n\n";
}

std::string markdown_paragraph(const std::string& text) { return text.empty() ? "" : markdown_text(text) + "\n\n"; }

std::string markdown_code(const std::string& language, const Strings& lines) {
  std::string body;
  for (const std::string& line : lines) body += printable(line) + "\n";
  std::string fence = "```";
  while (contains(body, fence)) fence += '`';
  return fence + language + "\n" + body + fence + "\n\n";
}

std::string markdown(const Blocks& blocks);

std::string markdown(const Gap& /*gap*/) { return ""; }
std::string markdown(const Picture& /*picture*/) { return ""; }
std::string markdown(const Paragraph& paragraph) { return markdown_paragraph(paragraph.text); }
std::string markdown(const Advice& advice) { return markdown_paragraph(advice.lead + join(advice.lines, " ")); }
std::string markdown(const Command& command) { return markdown_code("sh", {command.line}); }
std::string markdown(const Diff& diff) { return markdown_code("diff", diff.lines); }

std::string markdown(const Headline& headline) {
  return markdown_heading(1, headline.verdict + (headline.verdict.empty() ? "" : ": ") + headline.title);
}

std::string markdown(const Card& card) {
  return markdown_heading(2, name_of(card.tone) + ": " + card.title) + markdown(card.body);
}

std::string markdown(const WaysOut& ways) {
  std::string out;
  for (const WayOut& way : ways) {
    out += markdown_paragraph(way.label + (way.label.empty() ? "" : ": ") + way.prose) +
           (way.command.empty() ? "" : markdown_code("sh", {way.command})) + markdown_paragraph(way.aside);
  }
  return out;
}

std::string markdown(const Table& table) {
  if (table.rows.empty()) return "";
  const auto row = [](const Strings& cells) { return "| " + join(mapped(cells, markdown_text), " | ") + " |\n"; };
  return markdown_paragraph(table.title) + row(table.columns) + "| " +
         join(Strings(table.columns.size(), "---"), " | ") + " |\n" + join(mapped(table.rows, row), "") + "\n";
}

std::string markdown(const ThreeVersions& versions) {
  const auto one = [](const std::string& label, const Json& value) {
    return label + (value.is_null() ? ": absent.\n\n" : ":\n\n" + markdown_code("", value_lines(value)));
  };
  return one("Shipped", versions.shipped) + one("Live", versions.live) + one("After", versions.after);
}

std::string markdown(const Blocks& blocks) {
  std::string out;
  for (const Block& block : blocks) out += std::visit([](const auto& one) { return markdown(one); }, block.content);
  return out;
}

}  // namespace

std::string write_markdown(const Document& document) {
  Document shown = seen_in(kMarkdown, document);
  std::string out;
  for (Article& article : shown.articles) {
    // A card has a heading of its own. So the cards stay in their order, and come before the sections.
    for (Block& block : article.blocks) {
      if (std::holds_alternative<Card>(block.content)) block.section.clear();
    }
    for (const auto& [heading, blocks] : sections_of(article)) {
      const std::string body = markdown(blocks);
      out += (heading.empty() || body.empty() ? "" : markdown_heading(2, heading)) + body;
    }
  }
  out += markdown(shown.closing);
  if (out.ends_with("\n\n")) out.pop_back();
  return out;
}

}  // namespace driftgate::report::doc
