#include "report/builders.hpp"
#include "report/wording.hpp"

namespace driftgate::report::doc {
namespace {

std::string fact_cell(const Json& value) {
  const bool is_words = value.is_array() && !value.empty() && std::ranges::all_of(list_at(value, {}), &Json::is_string);
  if (is_words) return join(strings_at(value, {}), ", ");
  return value.is_null() ? "" : plain_text(value);
}

bool is_list_of_records(const Json& value) {
  return value.is_array() && !value.empty() && std::ranges::all_of(list_at(value, {}), &Json::is_object);
}

Table records_table(const std::string& title, const Json& records) {
  Table table{title};
  for (const Json& record : records) {
    for (const auto& [key, value] : map_at(record, {})) {
      if (!is_listed(key, table.columns)) table.columns.push_back(key);
    }
  }
  // JSON keys come in alphabetical order, and what names a row reads best first.
  std::ranges::stable_partition(table.columns, [](const std::string& column) {
    return is_one_of(column, {"key", "name", "object", "path", "version"});
  });
  for (const Json& record : records) {
    Strings& row = table.rows.emplace_back();
    for (const std::string& column : table.columns) row.push_back(fact_cell(at(record, {column})));
  }
  return table;
}

std::string ports_label(const Json& flow) {
  const Strings ports = mapped(list_at(flow, {"ports"}), [&](const Json& port) {
    return text_at(port, {"protocol"}) + (port.contains("port") ? "/" + plain_text(port["port"]) : "") +
           (port.contains("endPort") ? "-" + plain_text(port["endPort"]) : "");
  });
  return (ports.empty() ? "any port" : join_some(ports, 4)) + (list_at(flow, {"except"}).empty() ? "" : ", in part");
}

Picture::Box box_of(const Json& end) { return {text_at(end, {"text"}), join_some(strings_at(end, {"workloads"}), 2)}; }

WaysOut ways_out(const Finding& finding, bool with_acceptance) {
  WaysOut ways;
  for (const Remedy& remedy : finding.remedy) {
    if (with_acceptance || !remedy.accepts())
      ways.push_back({remedy.label, remedy.prose, typed(remedy.commands), remedy.aside});
  }
  return ways;
}

}  // namespace

std::vector<Table> fact_tables(const Json& facts) {
  if (is_list_of_records(facts)) return {records_table("", facts)};
  std::vector<Table> tables;
  Table singles{"", {"fact", "value"}};
  for (const auto& [name, value] : map_at(facts, {})) {
    if (is_list_of_records(value)) {
      tables.push_back(records_table(name, value));
    } else if (!value.empty()) {
      singles.rows.push_back({name, fact_cell(value)});
    }
  }
  if (!singles.rows.empty()) tables.push_back(std::move(singles));
  return tables;
}

Blocks values_of(const Finding& finding, const Extras& extras, Views views) {
  const auto& patch = finding.patch;
  if (!extras.values || !patch || finding.path.empty() || (patch->shipped.is_null() && patch->live.is_null()))
    return {};
  return {Block{views, ThreeVersions{patch->shipped, patch->live, patch->after}}};
}

Blocks evidence_of(const Finding& finding, const Extras& extras, Views views) {
  Blocks blocks = values_of(finding, extras, views);
  for (const Table& table : fact_tables(finding.facts)) blocks.push_back({views, table});
  return blocks;
}

Paragraph finding_label(const Finding& finding, const Subject& subject) {
  const std::string place =
      (finding.object ? finding.object->describe(subject.namespace_name) + " " : "") + finding.path;
  return {finding.id + " · " + std::string(finding.rule.name) + (place.empty() ? "" : " · " + place),
          Paragraph::Style::kAside};
}

Card finding_card(const Finding& finding, const Subject& subject, const Extras& extras, bool is_next_step) {
  const std::string rule(finding.rule.name);
  Blocks body = {Block{kMarkdown, Paragraph{"Finding " + finding.id + ", rule " + rule + "."}}};
  Table connections{"", {"change", "connection"}};
  for (const ConnectionChange& change : finding.connections) {
    connections.rows.push_back({to_string(change.kind), change.text()});
    // The summary names a single connection already.
    if (finding.connections.size() > 1)
      body.push_back({kVerbose, Paragraph{"  " + join(connections.rows.back(), "  ")}});
  }
  if (!finding.detail.empty()) body.push_back({kEssential, Paragraph{finding.detail}});
  if (!finding.policy_reason.empty())
    body.push_back({kEssential, Paragraph{"Policy (" + to_string(finding.action) + "): " + finding.policy_reason}});
  if (finding.acceptance) body.push_back({kEssential, Paragraph{acceptance_note(*finding.acceptance)}});
  body.push_back({kVerbose, Paragraph{"Rule: " + rule}});
  if (!is_next_step) body.push_back({kPage, finding_label(finding, subject)});
  body.push_back({kMarkdown, connections});
  append(body, evidence_of(finding, extras, is_next_step ? kDetail & ~kPage : kDetail));
  if (finding.action != Action::kInfo) {
    // The text accepts all blocking findings with one command, below them.
    body.push_back({kTerminal, ways_out(finding, !finding.blocks())});
    body.push_back({kBackground, ways_out(finding, true)});
  }
  const std::array tones = {Tone::kHold, Tone::kUnknown, Tone::kWarn, Tone::kInfo};
  return {tones.at(static_cast<size_t>(finding.action)), finding.id, finding.summary, std::move(body)};
}

Picture picture_of(const Plan& plan) {
  std::vector<const ConnectionChange*> changes;
  std::set<std::string> seen;
  for (const Finding& finding : plan.findings) {
    for (const ConnectionChange& change : finding.connections) {
      if (seen.insert(to_string(change.kind) + change.text()).second) changes.push_back(&change);
    }
  }
  std::ranges::stable_sort(changes, {}, &ConnectionChange::kind);
  return {mapped(changes, [](const ConnectionChange* change) {
    const Json& flow = change->flow;
    return Picture::Arrow{box_of(at(flow, {"from"})), box_of(at(flow, {"to"})), ports_label(flow),
                          to_string(change->kind)};
  })};
}

}  // namespace driftgate::report::doc
