#include "chart/notes.hpp"

#include "support/catch.hpp"

namespace driftgate::chart {

TEST_CASE("the notes on a new major version are the headings that name it") {
  const ChartFiles files{
      {{"README.md",
        "# App\n### To 4.0.0\n### To 3.1.0\n### From 2.x to 3.x\n### From 1.x to 2.x\n```\n# 3.0.0\n```\n## Step 3"},
       {"UPGRADING.md", "## v3\r\n## [5.0.0] - 2024-01-01"},
       {"charts/db/README.md", "## To 3.0.0"},
       {"values.yaml", "# 3.0.0"}}};
  const auto found = notes_on_majors(files, {2, 5, 0}, {4, 0, 1});
  CHECK(mapped(found, [](const Notes& notes) { return notes.file + ": " + join(notes.headings, ", "); }) ==
        Strings{"README.md: To 4.0.0, From 2.x to 3.x", "UPGRADING.md: v3"});
}

}  // namespace driftgate::chart
