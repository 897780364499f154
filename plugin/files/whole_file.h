#pragma once

// Files that are either there in full or not at all.

#include <filesystem>
#include <fstream>
#include <string>

namespace UQDeepONet {

/// Throws with the cause if the file cannot be read.
std::ifstream open_for_reading(const std::filesystem::path &path);

/// The file as UTF-8 with Unix line ends and no byte-order mark, from UTF-8 or marked UTF-16.
std::string read_text(const std::filesystem::path &path,
                      std::size_t most_bytes = std::size_t{16} << 20U);

/// A temporary file beside the target, which commit() puts in its place. Otherwise it is removed.
class PendingFile {
public:
  /// Throws at once if the folder cannot be written.
  explicit PendingFile(std::filesystem::path target);
  ~PendingFile();
  PendingFile(const PendingFile &) = delete;
  PendingFile &operator=(const PendingFile &) = delete;

  const std::filesystem::path &path() const { return temporary; }
  const std::filesystem::path &name() const { return target; }
  /// Throws unless the file could now grow to this size.
  void require_room(std::uintmax_t size) const;
  void append(std::string_view bytes) const;

  /// Appends the trailer that verify_seal() checks.
  void seal() const;
  void commit();

  /// Gives the file another name than its target, unless that name is taken.
  bool commit_as_new(const std::filesystem::path &name);

private:
  std::filesystem::path target;
  std::filesystem::path temporary;
  int descriptor;
};

/// Removes, from a folder and below, the temporary files of this host's processes that have died.
void remove_abandoned_files(const std::filesystem::path &directory);

void write_text(const std::filesystem::path &path, const std::string &content);

/// Throws unless the file ends in a trailer with its length and CRC-32. HDF5 can crash on a damaged
/// file, so this comes before opening one. Returns the length.
std::uintmax_t verify_seal(const std::filesystem::path &path);

/// Eight hexadecimal digits of a text's CRC-32.
std::string short_hash(const std::string &text);

/// The size and the CRC-32 of a file, in words.
std::string describe_content(const std::filesystem::path &path);

void create_folder(const std::filesystem::path &directory);

/// Creates a folder, and keeps other processes that take this lock out of it.
class DirectoryLock {
public:
  /// What to do if another holds the lock.
  enum class Busy { refuse, wait };

  explicit DirectoryLock(const std::filesystem::path &directory, Busy busy = Busy::refuse);
  ~DirectoryLock();
  DirectoryLock(const DirectoryLock &) = delete;
  DirectoryLock &operator=(const DirectoryLock &) = delete;

private:
  int descriptor;
};

} // namespace UQDeepONet
