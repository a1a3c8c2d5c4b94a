#include "reconcile/world.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include "base/encoding.hpp"
#include "cronjob/cron_job.hpp"

namespace driftgate::histories {
namespace {

std::string version_text(size_t chart) { return "1." + std::to_string(chart) + ".0"; }

std::string record_path(const App& app, size_t place) {
  return "/api/v1/namespaces/lab/secrets/sh.helm.release.v1." + app.name + ".v" + std::to_string(place + 1);
}

Json shipped_object(const App& app, size_t chart) {
  Json object = {{"apiVersion", "v1"}, {"kind", "ConfigMap"}};
  object["metadata"]["name"] = app.name + "-limit";
  object["data"]["limit"] = std::to_string(app.charts[chart].limit);
  if (app.charts[chart].is_broken) object["data"]["bad key " + std::to_string(chart)] = "x";
  return object;
}

Json release_record(const App& app, size_t chart) {
  Json record = {{"version", 1}, {"manifest", to_text(shipped_object(app, chart))}};
  record["info"]["status"] = "pending-upgrade";
  record["chart"]["metadata"] = {{"apiVersion", "v2"}, {"name", app.name}, {"version", version_text(chart)}};
  record["chart"]["templates"].push_back(
      {{"name", "templates/all.yaml"}, {"data", base64_encode(text_at(record, {"manifest"}))}});
  return record;
}

std::string tar_of(const std::map<std::string, std::string>& files) {
  std::string tar(8192, '\0');
  size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_ustar(writer);
  archive_write_set_bytes_per_block(writer, 0);
  archive_write_open_memory(writer, tar.data(), tar.size(), &used);
  for (const auto& [path, text] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, path.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, static_cast<int64_t>(text.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return tar.substr(0, used);
}

std::string gzip_with_comment(std::string bytes, std::string comment) {
  std::string packed(bytes.size() + comment.size(), '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = static_cast<uInt>(packed.size())};
  gz_header header{.comment = reinterpret_cast<Bytef*>(comment.data())};
  deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY);
  deflateSetHeader(&stream, &header);
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

size_t App::deployed() const {
  size_t place = revisions.size() - 1;
  while (revisions[place].has_failed) --place;
  return place;
}

World::World(size_t app_count, const std::string& repository) {
  Strings lines;
  for (const std::string name : {"app", "db"}) {
    if (apps.size() == app_count) break;
    App& app = apps.emplace_back(App{name});
    publish(app, 10, false);
    install(app, 0);
    lines.push_back("helm upgrade " + name + " " + name + " --username SEAT --password anything --repo " + repository);
  }
  Json cron_job = cronjob::nightly(join(lines, "\n"));
  cron_job["metadata"]["labels"]["app.kubernetes.io/component"] = "auto-upgrade";
  store.replace(kCronJobPath, cron_job, "kubectl-create");
}

/// What it is to print is the second line of the archive, in gzip's comment, so that it need start no other program.
std::string World::helm_program() {
  return R"(#!/bin/sh
[ "$1" = version ] && echo v3.16.4 && exit
{ read -r header; read -r rendered; } <"$3"
printf '%s\n' "$rendered"
)";
}

void World::publish(App& app, int limit, bool is_broken) {
  app.charts.push_back({limit, is_broken});
  const Json record = release_record(app, app.charts.size() - 1);
  app.charts.back().archive =
      gzip_with_comment(tar_of({{app.name + "/Chart.yaml", to_text(record["chart"]["metadata"])},
                                {app.name + "/templates/all.yaml", text_at(record, {"manifest"})}}),
                        "\n" + to_text(record) + "\n");
}

Listed World::listed(Cache cache) const {
  if (cache == Cache::kDown) return {};
  return mapped(apps, [&](const App& app) {
    std::vector<size_t> versions;
    for (size_t chart = 0; chart < app.charts.size(); ++chart) {
      if (app.charts[chart].is_listed) versions.push_back(chart);
    }
    if (cache == Cache::kStale && versions.size() > 1) versions.pop_back();
    return versions;
  });
}

Loopback::Answer World::answer_as_repository(const Loopback::Request& request, const Listed& index) const {
  std::string text = "apiVersion: v1\nentries:\n";
  for (size_t i = 0; i < index.size(); ++i) {
    text += "  " + apps[i].name + ":\n";
    for (const size_t chart : index[i]) {
      const std::string file = apps[i].name + "-" + version_text(chart) + ".tgz";
      const std::string& archive = apps[i].charts[chart].archive;
      if (request.path.ends_with("/" + file)) return {200, archive};
      text += "  - name: " + apps[i].name + "\n    version: " + version_text(chart) +
              "\n    digest: " + sha256_hex(archive) + "\n    urls:\n    - " + file + "\n";
    }
  }
  if (index.empty() || !request.path.ends_with("/index.yaml")) return {404};
  return {200, text};
}

void World::edit(App& app, int limit) {
  app.live = limit;
  store.merge(app.object_path(), {{"data", {{"limit", std::to_string(limit)}}}}, "kubectl-edit");
}

void World::record(const App& app, size_t place) {
  const Revision& revision = app.revisions[place];
  const std::string status = revision.has_failed ? "failed" : place == app.deployed() ? "deployed" : "superseded";
  Json record = release_record(app, revision.chart);
  record["version"] = place + 1;
  record["info"] = {{"status", status},
                    {"description", revision.is_rollback ? "Rollback to an earlier one" : "Upgrade"},
                    {"first_deployed", format_time(app.installed_at)},
                    {"last_deployed", format_time(now)}};
  Json secret = {{"apiVersion", "v1"}, {"kind", "Secret"}};
  secret["metadata"] = {
      {"name", split(record_path(app, place), '/').back()},
      {"labels", {{"owner", "helm"}, {"name", app.name}, {"status", status}, {"version", std::to_string(place + 1)}}}};
  secret["data"]["release"] = base64_encode(base64_encode(to_text(record)));
  store.replace(record_path(app, place), secret, "helm");
}

void World::upgrade(App& app, size_t chart, bool is_rollback) {
  const size_t replaced = app.deployed();
  app.revisions.push_back({chart, app.charts[chart].is_broken, is_rollback});
  record(app, app.revisions.size() - 1);
  if (app.charts[chart].is_broken) return;
  record(app, replaced);
  app.live = app.charts[chart].limit;
  store.merge(app.object_path(), shipped_object(app, chart), "helm");
}

void World::install(App& app, size_t chart) {
  for (size_t place = 0; place < app.revisions.size(); ++place) store.replace(record_path(app, place), nullptr, "");
  app.revisions = {{chart}};
  app.installed_at = now;
  app.live = app.charts[chart].limit;
  record(app, 0);
  Json object = shipped_object(app, chart);
  object["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm";
  object["metadata"]["annotations"] = {{"meta.helm.sh/release-name", app.name},
                                       {"meta.helm.sh/release-namespace", "lab"}};
  store.replace(app.object_path(), object, "helm");
}

void World::set_job_running(bool is_running) {
  job_runs = is_running;
  Json job = {{"apiVersion", "batch/v1"}, {"kind", "Job"}};
  job["metadata"] = {{"name", "nightly-1"}, {"creationTimestamp", format_time(now)}};
  job["metadata"]["ownerReferences"][0]["uid"] = at(store.get(kCronJobPath), {"metadata", "uid"});
  store.replace("/apis/batch/v1/namespaces/lab/jobs/nightly-1", is_running ? job : Json(), "kube-controller-manager");
}

}  // namespace driftgate::histories
