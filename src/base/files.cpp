#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/error.hpp"

namespace driftgate::inline base {
namespace {

constexpr size_t kLargestFile = size_t{256} << 20U;

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0) return false;
    content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

}  // namespace

std::string environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::string last_system_error() { return std::generic_category().message(errno); }

std::string read_file(const std::filesystem::path& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto failure = [&](const std::string& why) {
    return Error("cannot read " + path.string() + ": " + why, "Check the path and its permissions.");
  };
  if (file.number() < 0) throw failure(last_system_error());
  std::string content;
  std::array<char, 65536> buffer{};
  while (const ssize_t size = read(file.number(), buffer.data(), buffer.size())) {
    if (size < 0) throw failure(last_system_error());
    content.append(buffer.data(), static_cast<size_t>(size));
    if (content.size() > kLargestFile) throw failure("it is larger than 256 MiB");
  }
  return content;
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft = path.parent_path() / fmt::format(".{}.{}", path.filename().string(), getpid());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  if (file.number() >= 0 && write_all(file.number(), content) && fsync(file.number()) == 0 &&
      rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const std::string why = last_system_error();
  unlink(draft.c_str());
  throw Error("cannot write " + path.string() + ": " + why, "Check that the folder is writable and has room.");
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

MemoryFile::MemoryFile(std::string_view content) : descriptor_(memfd_create("driftgate", MFD_CLOEXEC)) {
  // Helm warns of a kubeconfig that others may read.
  if (descriptor() < 0 || fchmod(descriptor(), 0600) != 0 || !write_all(descriptor(), content) ||
      lseek(descriptor(), 0, SEEK_SET) != 0) {
    throw Error("cannot make a file in memory: " + last_system_error());
  }
}

std::string MemoryFile::path() const { return "/proc/self/fd/" + std::to_string(descriptor()); }

TemporaryFolder::TemporaryFolder() {
  const std::string parent = environment("TMPDIR").empty() ? "/tmp" : environment("TMPDIR");
  std::string name = parent + "/driftgate-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("cannot make a folder in " + parent + ": " + last_system_error(), "Set TMPDIR to a writable folder.");
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace driftgate::inline base
