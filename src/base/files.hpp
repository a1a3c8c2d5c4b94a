#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace driftgate::inline base {

/// The value of an environment variable; empty where it is not set.
std::string environment(const std::string& name);

/// The bytes of a file, a pipe or, for "-", standard input. Throws an Error that names the path.
std::string read_file(const std::filesystem::path& path);
/// Readers see the old content or the new, never a part.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// The system's words for the last failed call.
std::string last_system_error();

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

/// A file that exists only in memory: how secrets reach a child process without touching its
/// command line or a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content);

  /// Valid in this process, and in a child that was given the file.
  std::string path() const;
  int descriptor() const { return descriptor_.number(); }

 private:
  Descriptor descriptor_;
};

/// A private folder, removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace driftgate::inline base
